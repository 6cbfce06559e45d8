"""Steps whose truth shows only in a corner: a large n, an outlier, a rare value or a tie."""

import pytest

from support.steps import cases, problem

FALSE = r"""
n^2 \le 100 n
(n - 3)(n - 4)(n - 5)(n - 6) = 0
(x_i - \bar x)^2 \le 0.9 SST_x
\hat u_i^2 \le 0.9 SSR
SSR < \sum_i (y_i - \bar y)^2
\widehat{Var}_{HC1}(\hat\beta_1) \le \widehat{Var}_{HC3}(\hat\beta_1)
let c with 0 < c < 1 ;; c(1 - c) < 1/4
E[u_i^4 \mid x_i] \le 100 \sigma^4 @ 45
let random X ;; E[(X - E[X])^4] \le 20 Var(X)^2
let independent X ;; E[(X - E[X])^4] \le 50 Var(X)^2
let random X ;; Var(X) > 0
let random X, Y ;; Corr(X, Y) < 1
let random X, Y ;; Corr(X, Y) > -1
let random X, Y ;; let a ;; Corr(aX, Y) = Corr(X, Y)
let independent X, Y ;; Cov(X, Y \mid X + Y) = 0
let random X, Y ;; E[Y \mid X^2] = E[Y \mid X]
E[x_i \mid u_i] = x_i
E[u_i \mid y_i] = u_i @ 1
let random X, Y with Cov(X, Y) = 0 ;; E[Y \mid X] = E[Y]
let random X, Y with Cov(X, Y) = 0 ;; Cov(X^2, Y) = 0
let random X, Y with E[XY] = 0 ;; Cov(X, Y) = 0
let random X with X \ge 0 ;; X > 0
let random X with X > 0 ;; E[1/X] > 1/E[X]
let iid Z_i with E[Z_i] = 0, Var(Z_i) = 1 ;; E[Z_i^3] = 0
\max_i h_i = h_n
\min_i h_i = 1/n
\sum_{j \ne i} x_j = (n - 1) n \bar x
"""

TRUE = r"""
n - 2 > 0
\max_i h_i \ge 2/n
\min_i x_i \le \bar x \le \max_{1 \le i \le n} x_i
\min_{j \ne i} x_j \ge \min_k x_k
(x_i - \bar x)^2 \le \frac{n - 1}{n} SST_x
Var(\hat\beta_1 \mid \mathbf{x}) \le \frac{\max_i \sigma_i^2}{SST_x} @ 12
m_i := \sum_{j \ne i} x_j ;; m_i + x_i = n \bar x
let random X, Y ;; -1 \le \operatorname{Corr}(X, Y) \le 1
let random X with X > 0 ;; E[1/X] \ge 1/E[X]
let random X with X \le 2 ;; E[X] \le 2
let c ;; let random X, Y with Cov(X, Y) = c ;; Var(X + Y) = Var(X) + Var(Y) + 2c
let random X, Y with E[XY] = 0 ;; E[XY] = 0 ;; Cov(X, Y) = -E[X] E[Y]
let random v_i with E[v_i] = 0, Cov(x_i, v_i) = 0 ;; E[x_i v_i] = 0
let \mu, s ;; let iid Z_i with E[Z_i] = \mu, Var(Z_i) = s^2 ;; E[\bar Z^2] = \mu^2 + s^2/n
let iid Z_i ;; E[Z_1 \mid \bar Z] = \bar Z
E[u_i \mid x_i^2] = 0 @ 4
"""


@pytest.mark.parametrize("lines", cases(FALSE))
def test_false(lines):
    assert problem(lines).startswith("this step is false")


@pytest.mark.parametrize("lines", cases(TRUE))
def test_true(lines):
    assert problem(lines) == ""


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (r"E[u_i \mid x_i^2] = E[u_i \mid x_i]", "needs SLR.4"),
        (
            r"Var(\hat\beta_1 \mid \mathbf{x}) \le \frac{\max_i \sigma_i^2}{SST_x} @ 1",
            "needs SLR.2",
        ),
        (r"let random X with X > 0, E[X] = 0 ;; X = X", "no case could be found"),
        (r"let random X, Y with E[X^3 Y^3] = 0 ;; E[XY] = 0", "must be its mean, variance"),
        (r"let b ;; \min_b b^2 = 1", "must run over an index"),
        (r"\max_{i \ne j} (x_i - x_j) \ge 0", "which index"),
        (r"\bar x_{-i} := \sum_{j \ne i} x_j", "on the right side only"),
    ],
)
def test_the_problem_is_named(lines, message):
    assert message in problem(lines)
