import numpy as np
import pandas as pd
import pytest

import slr

FRAME = pd.DataFrame({"educ": [8, 12, 12, 16], "exper": [8, 3, 9, 1], "wage": [5.0, 7, 9, 12]})
RULES = [
    lambda x, y: slr.fit(x, y).se("HC3").slope,
    slr.rivals.end_points,
    slr.rivals.group_means,
    lambda x, y: slr.rivals.wls(x, y, 1),
    lambda x, y: slr.controls.slope_holding_fixed(x, y, {"exper": FRAME[["exper"]]}),
]


@pytest.mark.parametrize("rule", RULES)
def test_a_frame_of_one_column_is_that_column(rule):
    assert rule(FRAME[["educ"]], FRAME[["wage"]]) == rule(FRAME.educ, FRAME.wage)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("form", [pd.DataFrame, np.array])
def test_two_regressors_are_refused(rule, form):
    with pytest.raises(ValueError, match="2 columns, but `fit` takes one regressor"):
        rule(form(FRAME[["educ", "exper"]]), FRAME.wage)


def test_two_outcomes_are_refused():
    with pytest.raises(ValueError, match="y is a data frame with 2 columns"):
        slr.fit(FRAME.educ, FRAME[["wage", "exper"]])
