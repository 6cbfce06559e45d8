"""The ordinary steps of a statistics course hold, and a slip in each is called false."""

from pathlib import Path

import pytest

from stepcheck import Checker, Unreadable
from support.steps import book

pytestmark = pytest.mark.slow

LINES = Path(__file__).with_name("course.txt").read_text(encoding="utf-8").splitlines()
STEPS = [line.split(" ~~ ") for line in LINES if line and not line.startswith("#")]
T = r"\frac{\hat\beta_1 - \beta_1}{\widehat{\operatorname{se}}(\hat\beta_1)} \mid \mathbf{x}"


def verdict(text):
    *declarations, step = text.split(" ;; ")
    return Checker(declarations=declarations).check(step)


@pytest.mark.parametrize(("step", "slip"), STEPS)
def test_it_holds_and_its_slip_does_not(step, slip):
    old, new = slip.split(" =>")
    before, found, after = step.rpartition(old)
    assert found
    assert verdict(step).holds
    assert not verdict(before + new.removeprefix(" ") + after).holds


@pytest.mark.parametrize(
    ("step", "numbers", "holds", "simulated"),
    [
        (T + r" \sim t_{n-2}", "126", True, True),
        (T + r" \sim t_{n-1}", "126", False, True),
        (T + r" \sim N(0, 1)", "126", False, True),
        (T + r" \sim t_{n-2}", "16", False, True),
        (T + r" \sim t_{n-2}", "1245", False, False),
        (r"\hat\beta_1 \mid \mathbf{x} \sim N(\beta_1, \sigma^2 / SST_x)", "126", True, False),
        (
            r"\hat\beta_1 \mid \mathbf{x} \sim N(\beta_1, 1.0001 \sigma^2 / SST_x)",
            "126",
            False,
            False,
        ),
        (r"\hat\beta_1 \sim N(\beta_1, \sigma^2 / SST_x)", "126", False, False),
        (r"\operatorname{Var}(SSR \mid \mathbf{x}) = 2 (n - 2) \sigma^4", "126", True, False),
        (r"\operatorname{Var}(SSR \mid \mathbf{x}) = 2 (n - 2) \sigma^4", "1245", False, False),
        (r"\operatorname{plim} \hat\beta_1 = \beta_1", "124", True, True),
        (r"\operatorname{plim} \hat\beta_1 = \beta_1", "12", False, True),
        (r"\operatorname{plim} \hat\beta_1 = \beta_1", "14", False, True),
        (r"\operatorname{plim} \hat\beta_1 = \beta_1 + Cov(x_1, u_1) / Var(x_1)", "12", True, True),
    ],
)
def test_normal_errors_and_large_samples(step, numbers, holds, simulated):
    result = book().checker.check(step, [f"SLR.{k}" for k in numbers])
    assert (result.holds, result.simulated) == (holds, simulated)


@pytest.fixture(scope="module")
def regression():
    checker = Checker(
        declarations=[
            r"let \sigma",
            r"let random matrix X with shape n \times k",
            "let random vector y, u with length n",
            r"let vector \beta with length k",
            "b := (X'X)^{-1} X'y",
        ]
    )
    checker.assume("MLR.1", r"y = X\beta + u")
    checker.assume("MLR.4", r"E[u \mid X] = 0")
    checker.assume("MLR.5", r"\operatorname{Var}(u \mid X) = \sigma^2 I")
    checker.assume("MLR.6", r"u \mid X \sim N(0, \sigma^2 I)")
    return checker


@pytest.mark.parametrize(
    ("step", "numbers"),
    [
        (r"E[b \mid X] = \beta", "14"),
        (r"\operatorname{Var}(b \mid X) = \sigma^2 (X'X)^{-1}", "15"),
        (r"(y - Xb)'(y - Xb) / \sigma^2 \mid X \sim \chi^2_{n-k}", "16"),
    ],
)
def test_several_regressors_need_just_the_assumptions_stated_in_tex(regression, step, numbers):
    names = {f"MLR.{k}" for k in numbers}
    assert regression.check(step, names).holds
    assert not any(regression.check(step, names - {name}).holds for name in sorted(names))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("XX = X", "multiplies n × k by n × k"),
        (r"X + \beta = X", "adds n × k and k × 1"),
        (r"X'y = y", "compares k × 1 and n × 1"),
        ("X^{-1} y = b", "only a square matrix has an inverse, and this is n × k"),
    ],
)
def test_shapes_that_do_not_fit_are_given(regression, step, message):
    with pytest.raises(Unreadable, match=message):
        regression.check(step)
