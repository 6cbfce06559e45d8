"""stepcheck on its own, with no worlds."""

from random import Random

import pytest

from stepcheck import Checker
from support.steps import cases, problem

TRUE = r"""
(a + b)^2 = a^2 + 2ab + b^2
a(b + c) = ab + ac
-a^2 = -(a^2)
a - b - c = a - (b + c)
a / b / c = \frac{a}{bc}
a \cdot -b = -ab
\frac12 a = 0.5a = a / 2
a^{-2} = \frac{1}{a^2}
2^{10} = 1024
{a + b}^2 = a + b^2
\sqrt{a^2} = |a| = \lvert -a \rvert
\sqrt{2} \sqrt{8} = 4
\sqrt[3]{8a^3} = 2a
\log n^2 = 2 \log n
let a with a > 0 ;; a^b a = a^{b + 1}
\sqrt{a^2 + b^2} \le |a| + |b|
2ab \le a^2 + b^2
let a, b with a > 0, b > 0 ;; \sqrt{ab} \le (a + b) / 2
let a_i with a_i > 0 ;; \sum_i a_i \sum_j 1 / a_j \ge n^2
\left(\sum_i a_i b_i\right)^2 \le \sum_i a_i^2 \sum_i b_i^2
\sum_{i=1}^n i = n(n + 1) / 2
\sum_{t=0}^{n} r^t = \frac{1 - r^{n+1}}{1 - r}
\sum_i (a_i - \bar a) = 0
\sum_i c = nc
\prod_i (c a_i) = c^n \prod_i a_i
let integer m ;; a^m a^2 = a^{m + 2}
let x ;; \frac{d}{dx} (x^3 + a x) = 3x^2 + a
let x ;; f(x) := 1 / (1 + x^2) ;; \frac{df}{dx} = -2x f(x)^2
let x, y ;; \frac{\partial^2}{\partial x \partial y} x^2 y^3 = 6 x y^2
let a, b ;; let random X, Y ;; Var(aX + bY) = a^2 Var(X) + b^2 Var(Y) + 2ab Cov(X, Y)
let random X, Y ;; Var(Y) = E[Var(Y \mid X)] + Var(E[Y \mid X])
let random X, Y, Z ;; E[E[Y \mid X, Z] \mid X] = E[Y \mid X]
let random X, Y ;; Cov(X, Y)^2 \le Var(X) Var(Y)
let independent X, Y ;; E[XY] = E[X] E[Y] ;; E[Y \mid X] = E[Y]
let random X, Y ;; let independent W ;; E[Y \mid X, W] = E[Y \mid X]
let iid Z_i ;; Var(\bar Z) = Var(Z_1) / n
let \mu ;; let random X with E[X] = \mu ;; E[X - \mu] = 0
a = \begin{aligned} a + b \\ &- b \end{aligned}
"""

FALSE = r"""
(a + b)^2 = a^2 + b^2
\sqrt{a^2} = a
\sqrt[3]{n} = 1
\log n = 1
|a + b| = |a| + |b|
a^2 > 0
a^2 \ge a
(a - b)^2 > 0
a \le 1000000
a^2 + b^2 \ge 2.001 ab
\sqrt{2} = 1.41421356237309504880168872420969807856967
\sum_i a_i b_i = \sum_i a_i \sum_i b_i
\sum_i c = 3c
\sum_{i=1}^n i = 2n
a_i = a_j
a_i = a_i \quad \text{for } i \ne j, \quad a_i = 1
let x ;; \frac{d}{dx} x^3 = 3x
let random X ;; E[X^2] = E[X]^2
let random X ;; E[X] \ge 0
let random X, Y ;; Var(X + Y) = Var(X) + Var(Y)
let random X, Y ;; Var(X + Y) \ge Var(X)
let random X, Y ;; E[Y \mid X] = Y
let random X, Y, Z ;; E[Y \mid X, Z] = E[Y \mid X]
let random X, Y ;; Var(Y \mid X) \le Var(Y)
let random X ;; let function g ;; E[g(X)] = g(E[X])
let independent Z_i ;; Var(\bar Z) = Var(Z_1) / n
let iid Z_i ;; E[Z_i Z_j] = E[Z_i] E[Z_j]
"""


@pytest.mark.parametrize("lines", cases(TRUE))
def test_true(lines):
    assert problem(lines, Checker()) == ""


@pytest.mark.parametrize("lines", cases(FALSE))
def test_false(lines):
    assert problem(lines, Checker()).startswith("this step is false")


def test_random_polynomials_equal_their_expansions_and_nothing_near_them():
    rng, checker = Random(1), Checker()
    for _ in range(40):
        p, q, r, s = (rng.randint(1, 30) for _ in range(4))
        terms = [p * r, p * s + q * r, q * s]
        step = "({}a + {}b)({}a + {}b) = {}a^2 + {}ab + {}b^2"
        assert checker.check(step.format(p, q, r, s, *terms)).holds
        terms[rng.randrange(3)] += 1
        assert not checker.check(step.format(p, q, r, s, *terms)).holds


def test_a_counterexample_is_small_and_the_same_every_time():
    first, second = (Checker().check("(a + b)^2 = a^2 + b^2").counterexample for _ in range(2))
    a, b = (int(given.split(" = ")[1]) for given in first.givens)
    assert first == second
    assert max(a, b) <= 3
    assert (first.left, first.right) == (str((a + b) ** 2), str(a**2 + b**2))


def test_division_by_zero_is_not_true():
    assert "divides by zero" in Checker().check("a / (b - b) = a / (b - b)").counterexample.text()


def test_checking_a_line_declares_nothing():
    checker = Checker()
    assert checker.check(r"c := 2a, \quad c = a + a").holds
    assert not checker.check("c = a + a").holds
