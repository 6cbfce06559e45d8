"""Spellings, refusals and limits."""

from random import Random

import pytest

from stepcheck import Checker, Unreadable, split_line
from support.steps import book, cases, problem

SLOPE_VARIANCE = r"""
Var(\hat\beta_1 | \mathbf{x}) = \sigma^2/SST_x
\operatorname{Var}(\widehat{\beta}_1 \mid \mathbf x) = \frac{\sigma^{2}}{\mathrm{SST}_{x}}
\mathrm{Var}\left(\hat{\beta}_{1} \,\middle|\, \boldsymbol{x}\right) = \dfrac{\sigma^2}{\text{SST}_x}
\text{Var}\bigl[\hat{\beta_1} \bigm| \bm{x}\bigr] &= \sigma^2 \, {SST_x}^{-1}.
\operatorname{Var}\Big\{\widehat{\beta_1} \Big\vert \mathbf{x}\Big\} = \tfrac{1}{\mathit{SST_x}} \times \sigma^2,
Var(\hat β_1 \mid \mathbf{x}) = \displaystyle σ^2 \Big/ \sum\limits_{i=1}^{n} (x_i − \overline{x})^2
\mathbb{E}[(\hat\beta_1 - \mathbb E(\hat\beta_1 | \mathbf x))^2 | \mathbf x] = \boxed{\sigma^2 \sum w_i^2}
Var(\hat\beta_1 \mid \mathbf{x}) = \sigma^2 \underbrace{\sum_j w_j^2}_{= 1/SST_x}
\mathbb{V}\left[\left. \hat\beta_1 \right| \mathbf{x}\right] = \sigma^2 / SST_x \tag{1}
\operatorname*{Var}(\hat\beta_1 \left| \mathbf{x} \right.) = \mathbf{E}[\sigma^2] / SST_x
Var(\hat\beta_1 \mid x_1, \ldots, x_n) = \left( \frac{\sigma}{\sqrt{SST_x}} \right)^2
"""


@pytest.mark.parametrize("tex", cases(SLOPE_VARIANCE))
def test_the_usual_spellings_mean_the_same(tex):
    assert problem(tex + " @ 125") == ""


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("1/n ", r"\sum_i x_i = \bar x", "above or below"),
        (r"\sigma^2/2", "n = 1", "above or below"),
        (r"\sum_i x_i ", "+ y_i = 0", "inside the sum"),
        ("E(u_i)^", "2 = 0", "inside the mean or outside"),
        ("", "E u_i = 0", "in brackets"),
        (r"E[\hat\beta_1 \mid ", r"x] = \beta_1", "one observation or all"),
        ("2", r"\frac{1}{2} = 1", "mixed number"),
        ("n^2", "3 = 1", "part of the one before"),
        ("x_1", "2 = 1", "part of the one before"),
        ("", r"\sum x_i x_j = 0", "which index"),
        (r"\sum_i (x_i - ", "x) = 0", "a subscript or a bar"),
        ("x_1 + x_3 + ", r"\dots + x_n = 0", "dots can be read only"),
        ("", "var(x) = 0", "population's moment or a sample's"),
        ("n + ", r"\gamma = 1", "no meaning"),
        ("", r"\hat\beta_2 = 1", "no meaning"),
        ("", r"\oint n = 1", "cannot be read"),
        (r"\log(n)^", "2 = 1", "inside"),
        ("n ", r"\approx 1 = 1", "cannot be read"),
        ("(n", "] = 1", "does not close"),
        ("(n = 1", "", "ends too soon"),
        ("n", ") = 1", "out of place"),
        ("n = 1 ", "+", "missing"),
        ("n ", "=", "missing"),
        ("x_i", "_j = 1", "doubled"),
        ("", "n + 1", "needs a relation"),
        ("", "= n", "no line before"),
        ("Cov", "(x_i) = 0", "two arguments"),
        ("s := ", "x_i", "on the right side only"),
        ("", r"\mathbf{x} = 1", "whole sequence"),
    ],
)
def test_what_has_no_meaning_or_two_is_refused_with_its_place(before, after, message):
    with pytest.raises(Unreadable, match=message) as caught:
        book().checker.check(before + after)
    assert caught.value.position == len(before)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("E[X^2] = E[X]^2", "which of these symbols are random"),
        ("f(a + b) = f(a) + f(b)", "a function or a number"),
        ("a^b = a^b", "Declare the range"),
        ("let a with a^2 = 2 ;; a = a", "must be linear"),
        ("let a with a > 1, a < 0 ;; a = 7", "no case could be found"),
        (r"a_i = 7 \quad (i \ne i)", "no case"),
        ("(" * 31 + "a" + ")" * 31 + " = a", "more than 30 deep"),
        ("(" * 900 + "a" + ")" * 900 + " = a", "more than 30 deep"),
        ("a + " * 600 + "a = a", "longer than 2000"),
        ("a^{99999999999} = a", "is false"),
        ("9^{9^{9^9}} = a", "too large to compute"),
        ("(((9^{64})^{64})^{64})^{64} = a", "is false"),
        (r"\sum_{i=1}^{10^9} i = a", "at most 2500 terms"),
        (r"\sum_{a=1}^{99} \sum_{b=1}^{99} \sum_{c=1}^{99} (a + b + c) = 1", "too many terms"),
        (r"\sum_a \sum_b \sum_c \sum_d \sum_e abcde = 1", "more than 4 indices"),
    ],
)
def test_limits_and_plain_algebra_refusals(lines, message):
    assert message in problem(lines, Checker())


PIECES = r"""x_i u_j y x n 2 0 . + - / = = \le := ^ _ ^2 ( ) [ ] { } | \mid , ' \sum \sum_i E Var
\sum_{i<j} \frac \sqrt \hat \bar \beta_1 \mathbf{x} \quad \partial \text{for} a f(a)
\frac{d}{da} E[u_i] \operatorname{cov}_n \dots \underbrace \\ with {}"""


def test_any_jumble_gets_a_verdict_or_a_refusal():
    rng, verdicts = Random(1), 0
    for _ in range(3000):
        start = rng.choice(["", "", "n = ", "let ", "let a with ", "f(a) := "])
        tex = start + " ".join(rng.choices(PIECES.split(), k=rng.randint(1, 6)))
        try:
            rng.choice([book().checker, Checker()]).check(tex)
            verdicts += 1
        except Unreadable as error:
            assert 0 <= error.position <= len(tex)
    assert verdicts > 20


def test_uses_names_symbols_however_they_are_spelled():
    uses = book().checker.uses
    assert uses(r"\widehat{\beta}_1 + \overline{x}") == uses(r"\bar x \hat\beta_1")
    assert uses(r"= E[\sum_j w_j u_j]") == {"E", "sum", "w_{i}", "u_{i}"}


def test_a_line_splits_into_tex_reason_and_citations():
    line = r"a &= b % since $E[u]$ is 5% of it [SLR.1, slope-mean]"
    assert split_line(line) == ("a &= b", "since $E[u]$ is 5% of it", ["SLR.1", "slope-mean"])
    assert split_line("a = b % by $E[u]$").citations == []
