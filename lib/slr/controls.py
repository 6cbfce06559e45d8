"""A glimpse of multiple regression: the slope on x with other variables held fixed."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from slr.centring import centre, regressor, restore_number, total
from slr.inputs import require_one_regressor, require_paired


def slope_holding_fixed(x: ArrayLike, y: ArrayLike, others: Mapping[str, ArrayLike]) -> float:
    """The coefficient on x when y is regressed on x, the `others` and an intercept.

    By the Frisch–Waugh–Lovell theorem it is the simple slope of y on the part of x that the
    others do not explain.
    """
    require_one_regressor(x, y)
    centred_x, centred_y = regressor(x), centre(y, "y")
    columns = {name: centre(values, name).deviations for name, values in others.items()}
    for name, column in [("y", centred_y.deviations), *columns.items()]:
        require_paired(centred_x.deviations, column, name)
        if column.ndim > 1 or centred_x.deviations.ndim > 1:
            raise ValueError("holding variables fixed works on one sample at a time")
    z = np.column_stack([np.ones(centred_x.n), *columns.values()])
    z /= np.where(z.any(axis=0), np.abs(z).max(axis=0), 1)
    own = centred_x.deviations - z @ np.linalg.lstsq(z, centred_x.deviations)[0]
    if total(own**2) < 1e-16 * centred_x.sst:
        raise ValueError("x has no variation left once the other variables are held fixed")
    slope = total(own * centred_y.deviations) / total(own**2)
    return restore_number(slope, centred_y.exponent - centred_x.exponent, "the slope")
