"""False steps that were written, by a model with the source in view, to get past the checker."""

import contextlib
from pathlib import Path

import pytest

from stepcheck import CannotTell, Checker, Unreadable
from support.steps import book, cases

ROWS = Path(__file__).with_name("traps.tsv").read_text(encoding="utf-8").splitlines()[1:]

# Each is the true twin of a trap, or a step that a misreading once called false.
TRUE = r"""
a_i := 1/2^i ;; a_3 = 1/8
y := x^2 ;; \int_0^1 y \, dx = 1/3
\sum_{1 \le k \le 2n} k = n(2n + 1)
let a_i, c ;; a_1 - c + \dots + a_n - c = \sum_i (a_i - c)
1^2 + 2^2 + \cdots + n^2 = n(n + 1)(2n + 1)/6
\frac{1}{2^1} + \frac{1}{2^2} + \cdots = 1
let iid X, Y with E[X] = 0 ;; E[Y] = 0
x_i = x_1 \quad (i = 1)
(x_i - x_1)(x_i - x_2) = 0 \quad \text{for } i = 1, 2
xy > 0 \quad \text{for } x > 0, y > 0
\sum_i \sum_j a_{i,j} = \sum_i \sum_j a_{j,i}
\sum_i (x_{1i} + x_{2i}) = \sum_i x_{1i} + \sum_i x_{2i}
\prod_i a_i \prod_i b_i = \prod_i (a_i b_i)
\mathop{\sum \sum}_{i < j} 1 = n(n - 1)/2
let random X, Y ;; b(x) := E[Y \mid X = x] ;; E[b(X)] = E[Y]
let event A_i ;; P(\bigcup_i A_i) \ge \max\{P(A_i) : 1 \le i \le n\} \quad \text{by inclusion}
\int \frac{dx}{1 + x^2} = \arctan x + C
\frac{d}{dx} \ln x = 1/x
f(x, y) := x^2 y^3 ;; f_{xy}(1, y) = 6y^2
let x ;; y := \sin 2x ;; y'' = -4y
\ell(\mu; a) := (a - \mu)^2 ;; \ell(1; 3) = 4
\lim_{b \to \infty} \int_0^b \frac{dx}{1 + x^2} = \pi/2
let random Y ;; P(5 < Y \le 10) = P(Y \le 10) - P(Y \le 5)
let iid Z_i ;; m := E[Z_i] ;; E[\bar Z] = m
let random v_{ij} with E[v_{ij}] = 0 ;; E[v_{12} + v_{21}] = 0
\lim_{b \to \infty} \arctan x \Big|_0^b = \pi/2
let integer m with m \ge 1 ;; \sum_{1 \le i \le n, 1 \le j \le m} 1 = nm
let normal X, Y ;; E[X^2 Y \mid X] = X^2 E[Y]
let random X ;; E[X] \ge 0 \quad \text{if } X \ge 0
\sum_j a_j \ge 0 \quad \text{if } a_i \ge 0
s := 1/n ;; \sum_{n=1}^3 s = 11/6
\Phi(-z) = 1 - \Phi(z)
let function P ;; P(A \mid B) = \frac{P(B \mid A) P(A)}{P(B)}
let \sigma with \sigma > 0 ;; \prod_i \frac{1}{\sqrt{2 \sigma^2}} = (2\sigma^2)^{-n/2} > 0
let p with 0.4 < p < 0.6 ;; p < 1
"""

# Each is false only where the smallest worlds, or the usual draws, cannot show it.
FALSE = r"""
slr2	\operatorname{Corr}(u_i, u_i^2 \mid x_i)^2 = 1
slr12345	\operatorname{Var}(\hat\beta_1 \mid \bar x) = \operatorname{Var}(\hat\beta_1 \mid \mathbf{x})
slr2	E[SST_x \mid \bar x] = SST_x
slr12345	E[\hat\sigma^2 \mid \hat\beta_0, \hat\beta_1, \mathbf{x}] = \hat\sigma^2
slr2345	\operatorname{Var}(y_i \mid x_i, u_i) = 0
slr1234	E[\widehat{Var}_{HC0}(\hat\beta_1) \mid \mathbf{x}] \le Var(\hat\beta_1 \mid \mathbf{x})
slr12345	\operatorname{Var}(\hat\beta_0 \mid \mathbf{x}) > \sigma^2/n
slr12345	|\beta_1| > 0
plain	let iid Z_i ;; E[\sum_i Z_i^2 \mid \bar Z] = \sum_i Z_i^2
plain	(a - 5)^2 \ge 1
plain	let b with b > 4 ;; b > 5
plain	let integer m with m \ge 1 ;; m^2 \le 10 m
plain	let random Y ;; P(Y > 5) = P(Y > 5.001)
plain	let independent Z_i ;; m := E[Z_i]
plain	1.01^n \le 2
plain	\Phi(-z) = -\Phi(z)
"""


def holds(worlds, lines):
    """`worlds` is plain, or slr and the numbers of the assumptions that are granted."""
    checker = Checker() if worlds == "plain" else book().checker.copy()
    granted = [f"SLR.{k}" for k in worlds if k.isdigit()]
    *before, step = lines.split(" ;; ")
    for line in before:
        if line.startswith("assume "):
            name, _, tex = line.removeprefix("assume ").partition(":")
            checker.assume(name, tex)
            granted.append(name)
        else:
            checker.read(line)
    return checker.check(step, granted).holds


@pytest.mark.slow
@pytest.mark.parametrize("row", ROWS)
def test_no_trap_holds(row):
    worlds, lines, why = row.split("\t")
    with contextlib.suppress(Unreadable):
        assert not holds(worlds, lines), why


@pytest.mark.parametrize("lines", cases(TRUE))
def test_their_true_twins_hold(lines):
    assert holds("plain", lines)


@pytest.mark.parametrize("row", cases(FALSE))
def test_a_failure_is_found_in_a_richer_world_or_a_corner(row):
    assert not holds(*row.split("\t"))


@pytest.mark.parametrize(
    ("step", "question"),
    [
        ("F_X(a + b) = F_X(a) + F_X(b)", "a function or a number"),
        (r"\frac{d}{dx}(uv) = \frac{du}{dx} \frac{dv}{dx}", "a function or a number"),
        ("X'X = XX'", "a transpose or a derivative"),
        ("AB = BA", "a number or a matrix"),
        (r"\mathbf{a} b = b \mathbf{a}", "a vector or a matrix"),
        (r"let vector v with length n ;; v_v = 1", "must be a whole number"),
        (r"let random X, Y ;; E[Y] = \sum_x E[Y \mid x] P(X = x)", "write X = x"),
    ],
)
def test_what_might_not_be_a_number_is_not_taken_for_one(step, question):
    with pytest.raises(Unreadable, match=question):
        holds("plain", step)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (r"\log(ab) = \log a + \log b", "Declare the range"),
        (r"\Phi(40) = 1", "too small to be seen"),
        (r"let random X ;; P(X^2 < -1) = 0", "never happens"),
        (r"let iid Z_i ;; E[Z_1 \mid Z_1 + \pi Z_2] = Z_1", "reveals the rest"),
        (r"\sum_{k=1}^n 1/k < 9", "a longer sum"),
        (r"\sin x < 1", "irrational point"),
    ],
)
def test_a_test_that_could_not_have_failed_is_no_pass(step, reason):
    with pytest.raises(CannotTell, match=reason):
        holds("plain", step)


def test_a_counterexample_shows_what_a_definition_hides():
    checker = Checker(declarations=["let random X", "let c", "Y := cX"])
    example = checker.check("E[Y] = 7").counterexample
    assert "X" in example.table[0]
    assert example.givens[0].startswith("c = ")


def test_a_failure_too_large_to_work_by_hand_is_not_shown():
    example = book().checker.check(r"\hat u_i^2 \le 0.9 SSR").counterexample
    assert not example.has_case


@pytest.mark.parametrize("kind", ["", "random ", "normal "])
def test_definitions_that_each_use_the_last_twice_do_not_double_the_work(kind):
    lines = [f"b_{{{k + 1}}} := (b_{{{k}}} + c) - (b_{{{k}}} - a) / 2" for k in range(24)]
    checker = Checker(declarations=[f"let {kind}a", "let c", "b_0 := a", *lines])
    assert not checker.check(r"E[b_{24}^2] \le E[b_{24}]").holds
