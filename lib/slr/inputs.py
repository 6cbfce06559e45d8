"""Turn what the caller gives into arrays of finite numbers, or say why that cannot be done."""

from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
# A statistic: a float for one sample, or an array with an entry for each of many samples.
Number: TypeAlias = Any
ONE_REGRESSOR = "`fit` takes one regressor; for more, see `slr.controls.slope_holding_fixed`"


def one_variable(values: Any, name: str) -> ArrayLike:
    """Return a data frame's only column. Anything that is not a frame is returned as it is."""
    if not hasattr(values, "columns"):
        return values
    if (count := len(values.columns)) != 1:
        advice = ONE_REGRESSOR if name == "x" else "it must be one variable"
        raise ValueError(f"{name} is a data frame with {count} columns, but {advice}")
    return np.asarray(values)[:, 0]


def require_one_regressor(x: ArrayLike, y: ArrayLike) -> None:
    """Refuse an x with a row for each y and several columns, as multiple regression has it."""
    try:
        shape, y_shape = np.shape(x), np.shape(y)
    except ValueError:
        return  # Its rows have unequal lengths, which `numbers` explains.
    if len(shape) == 2 and y_shape == shape[:1] and shape[1] not in (1, shape[0]):
        raise ValueError(f"x has {shape[1]} columns, but {ONE_REGRESSOR}")


def numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of finite floats."""
    values = one_variable(values, name)
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked (missing) values; drop those observations first")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"the rows of {name} have unequal lengths") from None
    if array.dtype.kind not in "biuf":
        _require_real_items(array, name)
    try:
        array = array.astype(float)
    except OverflowError:
        raise ValueError(f"{name} has a value too large for floating point") from None
    if np.isnan(array).any():
        raise ValueError(f"{name} contains NaN (a missing value); drop those observations first")
    if np.isinf(array).any():
        raise ValueError(f"{name} contains an infinite value; every value must be finite")
    return array


def _require_real_items(array: Array, name: str) -> None:
    if array.dtype.kind in "mM":
        raise ValueError(f"{name} must hold real numbers, not dates or durations")
    for item in array.ravel().tolist():
        if item is None or type(item).__name__ in ("NAType", "NaTType", "MaskedConstant"):
            raise ValueError(f"{name} has a missing value ({item}); drop those observations first")
        if not isinstance(item, Real | Decimal | np.bool_):
            kind = "text" if isinstance(item, str | bytes) else type(item).__name__
            raise ValueError(f"{name} must hold real numbers, not {kind} such as {item!r:.40}")


def observations(values: ArrayLike, name: str) -> Array:
    """Return one sample, or a stack of samples with the observations on the last axis."""
    array = numbers(values, name)
    if array.ndim == 0:
        raise ValueError(f"{name} is a single number; a line needs at least 2 observations")
    if array.shape[-1] < 2:
        hint = f" (its shape is {array.shape}; they go on the last axis)" * (array.ndim > 1)
        raise ValueError(
            f"too few observations: a line needs at least 2, and {name} has {array.shape[-1]}{hint}"
        )
    return array


def require_paired(x: Array, y: Array, name: str = "y") -> None:
    """Check that each x has its y. One x may serve many samples of y."""
    if x.shape[-1] != y.shape[-1]:
        raise ValueError(f"x and {name} have unequal lengths: {x.shape[-1]} and {y.shape[-1]}")
    try:
        np.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        raise ValueError(
            f"x and {name} hold unequal numbers of samples: shapes {x.shape} and {y.shape}"
        ) from None


def error_variances(values: ArrayLike, x: Array) -> Array:
    """Return a variance for each observation, from a common σ² or from each σᵢ²."""
    array = numbers(values, "the error variance")
    if (array < 0).any():
        raise ValueError("an error variance cannot be negative")
    if array.ndim:
        require_paired(x, array, "the error variances")
    return array * np.ones(x.shape)


def require_count(value: Any, name: str, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}")


def plain(result: Any) -> Number:
    """Convert a scalar to a Python float, so that it prints as 2.0 and not np.float64(2.0)."""
    return float(result) if np.ndim(result) == 0 else result
