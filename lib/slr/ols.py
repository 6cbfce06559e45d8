"""Ordinary least squares with one regressor, for one sample or ten thousand at once."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slr.centring import centre, regressor, restore, restore_number, total, without_farthest
from slr.inputs import Array, Number, one_variable, plain, require_one_regressor, require_paired

KINDS = ("classical", "HC0", "HC1", "HC2", "HC3")


class Coefficients(NamedTuple):
    """One value for the intercept and one for the slope."""

    intercept: Number
    slope: Number


def degrees_of_freedom(n: int) -> int:
    """The observations left over once the intercept and the slope have each used one."""
    if n < 3:
        raise ValueError(
            f"too few observations: the error variance needs at least 3, and there are {n}, "
            "which leaves no degrees of freedom"
        )
    return n - 2


def variance_terms(kind: str, squares: Array, one_minus_h: Array) -> Array:
    """What each kind of standard error puts in the place of σᵢ², given the squared residuals."""
    if kind not in KINDS:
        raise ValueError(f"unknown kind of standard error {kind!r}; choose from {', '.join(KINDS)}")
    n = squares.shape[-1]
    df = degrees_of_freedom(n)
    if kind == "classical":
        return total(squares) / df
    if kind == "HC0":
        return squares
    if kind == "HC1":
        return squares * n / df
    if (one_minus_h <= 0).any():
        raise ValueError(
            f"{kind} is undefined: an observation has leverage 1, as all the other x's are equal"
        )
    return squares / one_minus_h if kind == "HC2" else squares / one_minus_h / one_minus_h


class Fit:
    """The least-squares line through a sample. Make one with `slr.fit`."""

    def __init__(self, x: ArrayLike, y: ArrayLike) -> None:
        x, y = one_variable(x, "x"), one_variable(y, "y")
        require_one_regressor(x, y)
        # Private values are in the units that `centre` chose; public ones in the data's own.
        self._x, self._y = regressor(x), centre(y, "y")
        require_paired(self._x.deviations, self._y.deviations)
        self._slope = total(self._x.deviations * self._y.deviations) / self._x.sst
        self._slope_exponent = self._y.exponent - self._x.exponent
        self._given = np.array(x), np.array(y)

    def __repr__(self) -> str:
        return f"Fit(intercept={self.intercept}, slope={self.slope}, n={self.n})"

    @property
    def n(self) -> int:
        """The number of observations."""
        return self._x.n

    @property
    def df(self) -> int:
        """The residual degrees of freedom, n − 2."""
        return degrees_of_freedom(self.n)

    @property
    def slope(self) -> Number:
        """β̂₁ = Σ(xᵢ − x̄)(yᵢ − ȳ) / SSTₓ."""
        return restore_number(self._slope, self._slope_exponent, "the slope")

    @property
    def intercept(self) -> Number:
        """β̂₀ = ȳ − β̂₁x̄."""
        x, y = self._x, self._y
        level, tilt, _ = self._second_pass
        scaled = (y.origin - self._slope * x.origin) + (level - tilt * x.mean)
        return plain(restore(scaled, y.exponent, "the intercept")[..., 0])

    @property
    def fitted(self) -> Array:
        """ŷᵢ = β̂₀ + β̂₁xᵢ."""
        scaled = self._y.mean + self._slope * self._x.deviations
        return restore(scaled, self._y.exponent, "a fitted value")

    @property
    def residuals(self) -> Array:
        """ûᵢ = yᵢ − ŷᵢ."""
        return restore(self._residuals, self._y.exponent, "a residual")

    @property
    def leverage(self) -> Array:
        """hᵢ = 1/n + (xᵢ − x̄)² / SSTₓ."""
        return self._x.leverage

    @property
    def sst_x(self) -> Number:
        """SSTₓ = Σ(xᵢ − x̄)²."""
        return restore_number(self._x.sst, 2 * self._x.exponent, "SST_x")

    @property
    def ssr(self) -> Number:
        """SSR = Σûᵢ²."""
        return restore_number(self._ssr, 2 * self._y.exponent, "SSR")

    @property
    def sigma2(self) -> Number:
        """σ̂² = SSR / (n − 2), the estimated error variance."""
        return restore_number(self._ssr / self.df, 2 * self._y.exponent, "the error variance")

    @property
    def sigma(self) -> Number:
        """σ̂, the square root of σ̂²."""
        return restore_number(np.sqrt(self._ssr / self.df), self._y.exponent, "sigma")

    @property
    def r2(self) -> Number:
        """R², the share of the variation in y that the line accounts for."""
        if (self._y.sst == 0).any():
            raise ValueError("y has no variation, so R² is undefined")
        explained = self._slope**2 * self._x.sst
        return plain((explained / (explained + self._ssr))[..., 0])

    def variance(self, kind: str = "classical") -> Coefficients:
        """The estimated variances; the slope's classical one is σ̂² / SSTₓ."""
        intercept, slope = self._variances(kind)
        return Coefficients(
            restore_number(intercept, 2 * self._y.exponent, "the intercept's variance"),
            restore_number(slope, 2 * self._slope_exponent, "the slope's variance"),
        )

    def se(self, kind: str = "classical") -> Coefficients:
        """The standard errors: "classical", or the robust "HC0", "HC1", "HC2" or "HC3"."""
        intercept, slope = self._variances(kind)
        return Coefficients(
            restore_number(np.sqrt(intercept), self._y.exponent, "the intercept's standard error"),
            restore_number(np.sqrt(slope), self._slope_exponent, "the slope's standard error"),
        )

    def t(self, kind: str = "classical", *, intercept: float = 0, slope: float = 0) -> Coefficients:
        """The t statistics, (estimate − hypothesised value) / standard error."""
        se = self.se(kind)
        if np.any(se.intercept == 0) or np.any(se.slope == 0):
            raise ValueError("t is undefined: a standard error is zero, as in a perfect fit")
        return Coefficients(
            (self.intercept - intercept) / se.intercept, (self.slope - slope) / se.slope
        )

    @cached_property
    def _second_pass(self) -> tuple[Array, Array, Array]:
        """Regress y − β̂₁x on x, to remove the rounding error in β̂₁ (iterative refinement)."""
        gaps = self._y.shifted - self._slope * self._x.shifted
        level = total(gaps) / self.n
        gaps -= level
        tilt = total(self._x.slope_weights * gaps)
        return level, tilt, gaps - tilt * self._x.deviations

    @property
    def _residuals(self) -> Array:
        return self._second_pass[2]

    @cached_property
    def _ssr(self) -> Array:
        return total(self._residuals**2)

    def _variances(self, kind: str) -> tuple[Array, Array]:
        residuals, one_minus_h = self._residuals, 1 - self._x.leverage
        weights = self._x.intercept_weights
        if kind in ("HC2", "HC3") and self.n > 2 and (one_minus_h < 1e-4).any():
            farthest = one_minus_h.argmin(axis=-1, keepdims=True)
            far = np.broadcast_to(np.arange(self.n) == farthest, residuals.shape)
            pairs = zip(self._far_point(far), (residuals, one_minus_h, weights), strict=True)
            residuals, one_minus_h, weights = (np.where(far, new, old) for new, old in pairs)
        terms = variance_terms(kind, residuals**2, one_minus_h)
        return total(weights**2 * terms), total(self._x.slope_weights**2 * terms)

    def _far_point(self, far: Array) -> tuple[Array, Array, Array]:
        """One point's ûᵢ, 1 − hᵢ and weight in the intercept, from the line through the others.

        When hᵢ is near 1, the usual formulas subtract nearly equal numbers and lose their digits.
        """
        x, gap_x = without_farthest(self._given[0], far, self._x)
        y, gap_y = without_farthest(self._given[1], far, self._y)
        slope = total(x.deviations * y.deviations) / np.where(x.sst > 0, x.sst, 1)
        one_minus_h = x.n * x.sst / (self.n * self._x.sst)
        weight = (x.sst - x.n * x.mean * gap_x) / (self.n * self._x.sst)
        return one_minus_h * (gap_y - slope * gap_x), one_minus_h, weight


def fit(x: ArrayLike, y: ArrayLike) -> Fit:
    """Regress y on x, with an intercept.

    x and y are lists, arrays, Series or one-column frames, paired by position. Observations run
    along the last axis, so arrays of shape (samples, n) give an estimate for each sample. Where a
    quantity is undefined, asking for it raises a `ValueError` that names the cause.
    """
    return Fit(x, y)
