"""Deviations from the mean that keep their digits at any offset and any scale.

Each variable is measured in its own unit, a power of two near its largest value. Such a change
of unit is exact, and keeps squares far from overflow and underflow. `restore` undoes it.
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
    # A member of the sample is the origin, so that equal values differ by exactly zero.
    middle = floats.shape[-1] // 2
    origin = np.partition(scaled, middle, axis=-1)[..., [middle]]
    shifted = scaled - origin
    if np.asarray(values).dtype.kind != "f" and (np.abs(floats) >= LARGEST_EXACT_INTEGER).any():
        lost = np.ldexp(_lost_to_rounding(values), -exponent)
        shifted += lost - lost[..., :1]
    return Centred(exponent, origin, shifted)


def _lost_to_rounding(values: ArrayLike) -> Array:
    """The last digits of whole numbers too long for a float, such as times in nanoseconds."""
    lost = np.vectorize(lambda value: float(Fraction(value) - Fraction(float(value))))
    return lost(np.asarray(values).astype(object))


def without_farthest(values: Array, far: Array, whole: Centred) -> tuple[Centred, Array]:
    """All the points but one, in the whole's units, and how far that one is from their mean."""
    others = np.broadcast_to(values, far.shape)[~far].reshape(*far.shape[:-1], -1)
    rest = centre(others, "the other points")
    origin, shifted = (
        np.ldexp(part, rest.exponent - whole.exponent) for part in (rest.origin, rest.shifted)
    )
    gap = total(whole.deviations * far) * whole.n / rest.n
    return Centred(whole.exponent, origin, shifted), gap


def regressor(values: ArrayLike) -> Centred:
    """Centre x, and insist on SLR.3."""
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
    """Return one number a sample to the data's units, never passing a tiny one off as zero."""
    result = restore(scaled, exponent, name)
    if ((scaled != 0) & (np.abs(result) < SMALLEST_ACCURATE)).any():
        raise ValueError(f"{name} is too small for floating point (underflow); rescale the data")
    return plain(result[..., 0])
