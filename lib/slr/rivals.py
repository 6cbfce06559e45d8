"""Other rules for the slope. Each is linear in y: a weighted sum, Σwᵢyᵢ.

Give a rule's weights to `theory.linear_variance` for its true variance.
"""

import numpy as np
from numpy.typing import ArrayLike

from slr.centring import Centred, centre, regressor, restore, restore_number, total
from slr.inputs import (
    Array,
    Number,
    error_variances,
    numbers,
    require_one_regressor,
    require_paired,
)
from slr.ols import fit


def end_points(x: ArrayLike, y: ArrayLike) -> Number:
    """The slope of the line through the points with the smallest and the largest x."""
    require_one_regressor(x, y)
    return _weighted_sum(end_point_weights(x), y)


def group_means(x: ArrayLike, y: ArrayLike) -> Number:
    """The slope of the line through the means of the lower and the upper half, by x."""
    require_one_regressor(x, y)
    return _weighted_sum(group_mean_weights(x), y)


def wls(x: ArrayLike, y: ArrayLike, sigma2: ArrayLike) -> Number:
    """Weighted least squares: each observation counts in proportion to 1/σᵢ²."""
    require_one_regressor(x, y)
    return _weighted_sum(wls_weights(x, sigma2), y)


def shrunk(x: ArrayLike, y: ArrayLike, c: float) -> Number:
    """c times the OLS slope. With c below 1 it is biased towards zero, and varies less."""
    return float(numbers(c, "c")) * fit(x, y).slope


def end_point_weights(x: ArrayLike) -> Array:
    """The weights of `end_points`."""
    centred = regressor(x)
    return _contrast(centred, _top_minus_bottom(centred, 1))


def group_mean_weights(x: ArrayLike) -> Array:
    """The weights of `group_means`. With n odd, the middle point gets none."""
    centred = regressor(x)
    return _contrast(centred, _top_minus_bottom(centred, centred.n // 2))


def wls_weights(x: ArrayLike, sigma2: ArrayLike) -> Array:
    """The weights of `wls`."""
    centred = regressor(x)
    each = error_variances(sigma2, centred.deviations)
    if (each == 0).any():
        raise ValueError("weighted least squares needs every error variance to be positive")
    precision = each.min(axis=-1, keepdims=True) / each
    # Measure x from the point with the least variance. Its large weight would otherwise magnify
    # the rounding error in its deviation.
    d = np.broadcast_to(centred.deviations, each.shape)
    d = d - np.take_along_axis(d, each.argmin(axis=-1, keepdims=True), axis=-1)
    return _contrast(centred, precision * (d - total(precision * d) / total(precision)))


def _top_minus_bottom(x: Centred, size: int) -> Array:
    rank = x.deviations.argsort(axis=-1, kind="stable").argsort(axis=-1)
    return 1.0 * (rank >= x.n - size) - 1.0 * (rank < size)


def _contrast(x: Centred, z: Array) -> Array:
    """Scale weights that sum to zero so that Σwᵢxᵢ = 1, which makes the rule unbiased."""
    return restore(z / total(z * x.deviations), -x.exponent, "a weight")


def _weighted_sum(weights: Array, y: ArrayLike) -> Number:
    centred = centre(y, "y")
    require_paired(weights, centred.deviations)
    return restore_number(total(weights * centred.deviations), centred.exponent, "the slope")
