"""Deviations from the mean that stay accurate however large, small or far from zero the data are.

Each variable is first divided by a power of two near its largest value. That division is exact
in floating point, and keeps squares from overflowing or underflowing. `restore` undoes it.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from slr.inputs import Array, Number, observations, one_variable, plain

LARGEST_EXACT_INTEGER = 2.0**53
SMALLEST_ACCURATE = 1e-312  # below this a float has fewer than eleven digits


def total(terms: Array) -> Array:
    """Σ over the observations, keeping the axis so that the sum combines with its terms."""
    return terms.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Centred:
    """A variable in units of 2**exponent. Its mean is origin + remainder."""

    exponent: Array
    origin: Array
    shifted: Array  # each value less the origin

    @property
    def n(self) -> int:
        return self.shifted.shape[-1]

    @cached_property
    def remainder(self) -> Array:
        return total(self.shifted) / self.n

    @cached_property
    def deviations(self) -> Array:
        return self.shifted - self.remainder

    @cached_property
    def sst(self) -> Array:
        return total(self.deviations**2)

    @property
    def mean(self) -> Array:
        return self.origin + self.remainder

    @cached_property
    def slope_weights(self) -> Array:
        return self.deviations / self.sst

    @property
    def intercept_weights(self) -> Array:
        return 1 / self.n - self.mean * self.slope_weights

    @property
    def leverage(self) -> Array:
        return 1 / self.n + self.deviations * self.slope_weights


def centre(values: ArrayLike, name: str) -> Centred:
    values = one_variable(values, name)
    floats = observations(values, name)
    _, exponent = np.frexp(np.abs(floats).max(axis=-1, keepdims=True))
    scaled = np.ldexp(floats, -exponent)
    # Subtract the median observation first. Unlike the rounded mean, it leaves exact zeros when
    # the values are all equal.
    middle = floats.shape[-1] // 2
    origin = np.partition(scaled, middle, axis=-1)[..., [middle]]
    shifted = scaled - origin
    if np.asarray(values).dtype.kind != "f" and (np.abs(floats) >= LARGEST_EXACT_INTEGER).any():
        lost = np.ldexp(_lost_to_rounding(values), -exponent)
        shifted += lost - lost[..., :1]
    return Centred(exponent, origin, shifted)


def _lost_to_rounding(values: ArrayLike) -> Array:
    """What conversion to float loses from very long integers, such as times in nanoseconds."""
    lost = np.vectorize(lambda value: float(Fraction(value) - Fraction(float(value))))
    return lost(np.asarray(values).astype(object))


def without_farthest(values: Array, far: Array, whole: Centred) -> tuple[Centred, Array]:
    """Centre the sample without the point that the mask `far` marks, in the units of `whole`.

    Also returns that point's deviation from the mean of the others.
    """
    others = np.broadcast_to(values, far.shape)[~far].reshape(*far.shape[:-1], -1)
    rest = centre(others, "the other points")
    origin, shifted = (
        np.ldexp(part, rest.exponent - whole.exponent) for part in (rest.origin, rest.shifted)
    )
    gap = total(whole.deviations * far) * whole.n / rest.n
    return Centred(whole.exponent, origin, shifted), gap


def regressor(values: ArrayLike) -> Centred:
    """Centre x. Raises ValueError if x is constant, so that SLR.3 fails."""
    x = centre(values, "x")
    constant = x.sst == 0
    if constant.any():
        where = f" in {constant.sum()} of {constant.size} samples" * (constant.size > 1)
        raise ValueError(
            f"x has no variation{where}: it is constant, so the slope is undefined (SLR.3 fails)"
        )
    return x


def restore(scaled: Array, exponent: Array, name: str) -> Array:
    """Return to the data's own units."""
    with np.errstate(over="ignore", under="ignore"):
        result = np.ldexp(scaled, exponent)
    if not np.isfinite(result).all():
        raise ValueError(f"{name} is too large for floating point (overflow); rescale the data")
    return result


def restore_number(scaled: Array, exponent: Array, name: str) -> Number:
    """Like `restore`, for a statistic of each sample. Raises ValueError if it would underflow."""
    result = restore(scaled, exponent, name)
    if ((scaled != 0) & (np.abs(result) < SMALLEST_ACCURATE)).any():
        raise ValueError(f"{name} is too small for floating point (underflow); rescale the data")
    return plain(result[..., 0])
