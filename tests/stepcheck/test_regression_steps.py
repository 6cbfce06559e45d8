"""Steps about OLS, true and false, judged with the book's notation and worlds."""

import ast
import re
import sys
from pathlib import Path

import pytest

from chalkbook.content.derivations.blocks import Block, derivation_steps
from chalkbook.content.derivations.citations import Results
from chalkbook.content.derivations.verdicts import judge_page
from support import oracle
from support.steps import ROOT, book, cases, problem

RIVAL = r"let c_i with \sum_i c_i = 0, \sum_i c_i x_i = 1 ;; \tilde\beta_1 := \sum_i c_i y_i ;; "

TRUE = r"""
\sum_{i=1}^n \hat u_i = 0 @ 3
\sum_i x_i \hat u_i = 0
\bar{\hat u} = 0
\overline{\hat y} = \bar y
\overline{x^2} - \bar x^2 = SST_x / n
\hat\beta_1 = \frac{\overline{xy} - \bar x \bar y}{\overline{x^2} - \bar x^2}
\hat\beta_1 = \sum (x_i - \bar x) y_i / \sum (x_i - \bar x)^2
\hat\beta_1 = \operatorname{cov}_n(x, y) / \operatorname{var}_n(x)
\hat\beta_1 = \frac{\sum_{i<j} (x_i - x_j)(y_i - y_j)}{\sum_{i<j} (x_i - x_j)^2}
SST_x = \frac{1}{2n} \sum_{i,j} (x_i - x_j)^2
\left(\sum_i u_i\right)^2 = \sum_i u_i^2 + \sum_{i \ne j} u_i u_j
\left(\sum_i u_i\right)^2 = \sum_i u_i^2 + \sum_i \sum_{j \neq i} u_i u_j
n \bar u = u_i + \sum_{j \ne i} u_j
n \bar u = u_i + \sum_{j=1, j \ne i}^n u_j
\sum_{i=2}^n (x_i - x_{i-1}) = x_n - x_1
\sum_i h_i = 2
h_{ij} := 1/n + w_i (x_j - \bar x) ;; \hat y_i = \sum_j h_{ij} y_j ;; h_{ii} = h_i ;; h_{i,1} = h_{1i}
\sum_{1 \le i < j \le n} (x_i - x_j)^2 = n SST_x
\sum_{i=1}^n \sum_{\substack{j=1 \\ j \ne i}}^n w_i w_j = -1/SST_x
\sum_{j: j \ne i} w_j = -w_i
\hat\beta_1 = w_1 y_1 + w_2 y_2 + \cdots + w_n y_n
\hat\beta_1^{EP} := (y_n - y_1) / (x_n - x_1) ;; Var(\hat\beta_1^{\mathrm{EP}} | \mathbf x) \ge \sigma^2 / SST_x @ 125
E[|\hat\beta_1 - \beta_1| \mid \mathbf x] \le \operatorname{se}(\hat\beta_1) @ 124
1/n \le h_i \le 1
SST_x > 0 @ 3
SSR = \sum_i (u_i - \bar u)^2 - SST_x (\hat\beta_1 - \beta_1)^2 @ 1
SSR \le \sum_i u_i^2 @ 1
\hat u_i = u_i - (\hat\beta_0 - \beta_0) - (\hat\beta_1 - \beta_1) x_i @ 1
E[u_i] = 0 @ 4
E[u \mid x] = 0 @ 4
E[y \mid x] = \beta_0 + \beta_1 x @ 14
E[x_i u_i] = E[x_i E[u_i \mid x_i]] ;; = 0 @ 4
\operatorname{Cov}(x, u) = 0 @ 4
E[u_i \mid x_1, \dots, x_n] = E[u_i \mid x_i] @ 2
E[u_i u_j \mid \mathbf{x}] = 0 \quad (i \ne j) @ 24
\operatorname{Cov}(u_i, u_j \mid \mathbf{x}) = 0, \quad \text{for } i \ne j @ 2
E[u_i^2 \mid x_i] = \sigma^2 \quad \text{for all } i @ 45
E[u_i \mid \mathbf{x}] = 0, \qquad i = 1, \dots, n. @ 24
\operatorname{Var}(u) = \sigma^2 @ 45
E[u_i^3 \mid x_i] = 0 @ 6
\sigma_i^2 = \sigma^2 @ 5
E[\bar y] = E[y] @ 2
\operatorname{Var}(\bar y) = \operatorname{Var}(y) / n @ 2
let integer m with 1 \le m \le n ;; \operatorname{Var}(\frac1m \sum_{i=1}^m y_i) = \operatorname{Var}(y) / m @ 2
E[\hat\beta_1] = E[E[\hat\beta_1 \mid \mathbf{x}]] ;; = \beta_1 @ 124
E[\hat\beta_0 \mid \mathbf{x}] = \beta_0 @ 1234
\operatorname{Var}(\hat\beta_1 \mid \mathbf{x}) = \sigma^2 / SST_x @ 125
\operatorname{Var}(\hat\beta_1) = \sigma^2 E[1 / SST_x] @ 1245
\operatorname{Var}(\hat\beta_1 \mid \mathbf{x}) = \sum_i (x_i - \bar x)^2 \sigma_i^2 / SST_x^2 @ 12
\operatorname{Var}(\hat\beta_0 \mid \mathbf{x}) = \sigma^2 (1/n + \bar x^2 / SST_x) @ 125
\operatorname{Cov}(\hat\beta_0, \hat\beta_1 \mid \mathbf{x}) = -\sigma^2 \bar x / SST_x @ 125
\operatorname{Var}(\hat u_i \mid \mathbf{x}) = \sigma^2 (1 - h_i) @ 125
E[SSR \mid \mathbf{x}] = \sum_i (1 - h_i) \sigma_i^2 @ 124
E[\hat\sigma^2] = \sigma^2 @ 1245
E[\hat\sigma \mid \mathbf{x}] \le \sqrt{E[\hat\sigma^2 \mid \mathbf{x}]} ;; = \sigma @ 1245
\operatorname{se}(\hat\beta_1) = \sigma / \sqrt{SST_x} @ 125
\widehat{\operatorname{se}}(\hat\beta_1) = \hat\sigma \, SST_x^{-1/2}
E[\widehat{\operatorname{Var}}_{HC2}(\hat\beta_1) \mid \mathbf{x}] = \sigma^2 / SST_x @ 1245
\widehat{Var}_{HC0}(\hat\beta_1) \le \widehat{Var}_{HC2}(\hat\beta_1) \le \widehat{Var}_{HC3}(\hat\beta_1)
E[1 / SST_x] \ge 1 / E[SST_x]
E[1 / SST_x] \ne 1 / E[SST_x]
E\left[\frac{y_n - y_1}{x_n - x_1} \,\middle|\, \mathbf{x}\right] = \beta_1 @ 124
let c ;; E[(c \hat\beta_1 - \beta_1)^2 \mid \mathbf{x}] = c^2 \sigma^2 / SST_x + (1 - c)^2 \beta_1^2 @ 1245
let c_i with \sum_i c_i = 1, \sum_i c_i x_i = 0 ;; \sum_i c_i^2 \ge 1/n + \bar x^2 / SST_x
let z_i depend on \mathbf{x} ;; E[z_i u_i \mid \mathbf{x}] = z_i E[u_i \mid \mathbf{x}]
let function g ;; E[g(\mathbf{x}) u_i] = 0 @ 24
let random e_i with E[e_i \mid \mathbf{x}] = 0 ;; E[\sum_i w_i (y_i + e_i) \mid \mathbf{x}] = \beta_1 @ 124
let independent e ;; \operatorname{Var}(u_1 + e) = \operatorname{Var}(u_1) + \operatorname{Var}(e)
let a ;; x_i := a x_i ;; \sum_i w_i x_i = 1
fix x ;; E[\hat\beta_1] = \beta_1 @ 14
fix x ;; \operatorname{Var}(\hat\beta_1) = \sigma^2 / SST_x @ 125
SST_x := \sum_i x_i^2 - n \bar x^2
\operatorname{var}_n(z) := \overline{z^2} - \bar z^2
"""

FALSE = r"""
\bar u = 0 @ 1245
E[\hat u_i^2 \mid \mathbf{x}] = \sigma^2 @ 12345
E[1 / SST_x] = 1 / E[SST_x] @ 12345
\operatorname{Var}(\hat\beta_1) = \sigma^2 / SST_x @ 12345
\operatorname{Var}(\hat\beta_1) = \sigma^2 / E[SST_x] @ 12345
E[SSR \mid \mathbf{x}] = (n - 1) \sigma^2 @ 12345
E[SSR \mid \mathbf{x}] = \sigma^2 @ 12345
E[\hat\sigma \mid \mathbf{x}] = \sigma @ 12345
E[\hat\sigma \mid \mathbf{x}] \ge \sigma @ 12345
\operatorname{Cov}(\hat u_i, \hat u_j \mid \mathbf{x}) = 0 \quad (i \ne j) @ 12345
E[u_i u_j \mid \mathbf{x}] = 0 @ 12345
E[u_i^4 \mid x_i] = \sigma^4 + E[u_i^3 \mid x_i]^2 / \sigma^2 @ 1245
E[u_i^4 \mid x_i] = E[u_i^4] @ 1245
E[x_i] = \bar x @ 2
\operatorname{Cov}(\hat\beta_0, \hat\beta_1 \mid \mathbf{x}) \le 0 @ 125
\hat\beta_1 = \beta_1 @ 12345
\hat\sigma \le \hat\sigma^2
\hat\sigma \ge \hat\sigma^2
\sigma^2 \ge 1/100
SST_x \ge 1/100 @ 3
SST_x \le 10^6
SSR > 0
a_{ij} := x_i y_j ;; a_{ij} = a_{ji}
h_i < 1
h_i > 1/n
\sum_i x_i^2 \ge \sum_i x_i
\frac{n - 2}{n} \le 0.8
\beta_1 \ge 0
\beta_1 \le 0
\sqrt{\beta_1^2} = \beta_1
\sqrt{\bar x^2} = -\bar x
\widehat{Var}(\hat\beta_1) \le \widehat{Var}_{HC1}(\hat\beta_1)
\widehat{Var}(\hat\beta_1) \ge \widehat{Var}_{HC1}(\hat\beta_1)
\sum_i \hat u_i \ne 0
let c with 0 < c < 1 ;; E[(c \hat\beta_1 - \beta_1)^2 \mid \mathbf{x}] \le \sigma^2 / SST_x @ 1245
let c with 0 < c < 1 ;; E[(c \hat\beta_1 - \beta_1)^2 \mid \mathbf{x}] \ge \sigma^2 / SST_x @ 1245
let c_i with \sum_i c_i = 0 ;; \sum_i c_i^2 \ge 1 / SST_x
let integer m with 1 \le m \le n ;; \frac1m \sum_{i=1}^m y_i = \bar y
let z_i depend on \mathbf{x} ;; E[z_i u_i^2] = z_i E[u_i^2]
let random z_i ;; E[z_i u_i \mid \mathbf{x}] = z_i E[u_i \mid \mathbf{x}]
let random z_i ;; let random v_i with E[v_i \mid \mathbf{x}, \mathbf{z}] = 0 ;; \sum_i w_i v_i = 0
let random z_i ;; let random v_i with E[v_i \mid z_i] = 0 ;; E[v_i \mid \mathbf{z}] = 0
SST_x := \sum_i x_i^2
\operatorname{var}_n(z) := \overline{z^2}
"""


@pytest.mark.parametrize("lines", cases(TRUE))
def test_true_steps_pass_with_just_their_citations(lines):
    assert problem(lines) == ""


@pytest.mark.parametrize("lines", cases(FALSE))
def test_false_steps_fail(lines):
    assert problem(lines).startswith("this step is false")


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        (r"\ge \sigma^2 / SST_x", True),
        (r"> \sigma^2 / SST_x", False),
        (r"\ge 1.000001 \sigma^2 / SST_x", False),
        (r"\le 1000 \sigma^2 / SST_x", False),
    ],
)
def test_gauss_markov_is_sharp(claim, holds):
    assert (problem(rf"{RIVAL}Var(\tilde\beta_1 \mid \mathbf x) {claim} @ 125") == "") == holds


@pytest.mark.parametrize(
    ("lines", "lacking"),
    [
        (r"Var(\hat\beta_1 \mid \mathbf{x}) = \sigma^2 / SST_x @ 1234", "SLR.5"),
        (r"E[u_i \mid \mathbf{x}] = 0 @ 4", "SLR.2"),
        (r"E[u_i \mid \mathbf{x}] = 0", "SLR.2 and SLR.4"),
        (r"E[u_i^2 \mid x_i] = \sigma^2 @ 5", "SLR.4"),
        (r"Var(u_i \mid \mathbf{x}) = \sigma^2 @ 5", "SLR.2"),
        (r"Var(\bar y) = Var(y) / n", "SLR.2"),
        (r"E[x_i] = E[x_j]", "SLR.2"),
        (r"\bar y = \beta_0 + \beta_1 \bar x + \bar u", "SLR.1"),
        (r"Var(y_i \mid x_i) = \sigma_i^2", "SLR.1"),
        (r"SST_x > 0", "SLR.3"),
        (r"E[u_i^3 \mid x_i] = 0 @ 1245", "SLR.6"),
        (r"Var(y_i \mid x_i) \ge \sigma^2 @ 5", "SLR.1"),
        (r"Var(y_i \mid x_i) \le \sigma^2 @ 5", "SLR.1"),
        (r"Var(\hat\beta_1 \mid \mathbf{x}) \ge \sigma^2 / SST_x @ 12", "SLR.5"),
        (r"Var(\hat\beta_1 \mid \mathbf{x}) \le \sigma^2 / SST_x @ 12", "SLR.5"),
        (r"Var(\hat\beta_1 \mid \mathbf{x}) \ge \sigma^2 / SST_x @ 15", "SLR.2"),
        (r"Var(\hat\beta_1 \mid \mathbf{x}) \le \sigma^2 / SST_x @ 15", "SLR.2"),
        (r"E[\hat\beta_1 \mid \mathbf{x}] \ge \beta_1 @ 12", "SLR.4"),
        (r"E[\hat\beta_1 \mid \mathbf{x}] \le \beta_1 @ 12", "SLR.4"),
        (r"E[y_i \mid x_i] \ge \beta_0 + \beta_1 x_i @ 4", "SLR.1"),
        (r"E[u_i \mid \mathbf{x}] \ge 0 @ 4", "SLR.2"),
        (r"E[u_i \mid \mathbf{x}] \le 0 @ 4", "SLR.2"),
        (RIVAL + r"Var(\tilde\beta_1 | \mathbf x) \ge Var(\hat\beta_1 | \mathbf x) @ 12", "SLR.5"),
    ],
)
def test_a_missing_citation_is_named(lines, lacking):
    assert f"needs {lacking}, which it does not cite" in problem(lines)


@pytest.mark.parametrize(
    ("lines", "needless"),
    [
        (r"Var(\hat\beta_1 \mid \mathbf{x}) = \sigma^2 / SST_x @ 1245", "SLR.4"),
        (r"E[u_i] = 0 @ 24", "SLR.2"),
        (r"\sum_i \hat u_i = 0 @ 1", "SLR.1"),
        (r"\sum_i (x_i - \bar x) = 0 @ 3", "SLR.3"),
        (r"Var(\bar y) = Var(y) / n @ 23", "SLR.3"),
        (r"n - 2 < n @ 5", "SLR.5"),
    ],
)
def test_a_needless_citation_is_named(lines, needless):
    assert f"cites {needless}, but holds without it" in problem(lines)


def test_without_homoskedasticity_the_example_can_be_worked_by_hand():
    checker = book().checker.copy()
    claims = checker.read(r"Var(\hat\beta_1 \mid \mathbf{x}) = \sigma^2 / SST_x")
    example = checker.without(claims, ["SLR.1", "SLR.2", "SLR.5"], "SLR.5")
    # x = (0, 2), so the slope is 2 + (u_2 - u_1)/2, and u_1 = ±1, u_2 = ±3.
    assert [row[-1] for row in example.table[1:]] == ["3", "0", "4", "1"]
    assert (example.left, example.right) == ("5/2", "1/2")


def test_without_variation_the_example_has_none():
    checker = book().checker.copy()
    claims = checker.read(r"\widehat{Var}_{HC2}(\hat\beta_1) \ge 0")
    example = checker.without(claims, ["SLR.3"], "SLR.3")
    assert "(x₁, x₂, x₃) = (1, 1, 1)" in example.givens
    assert "divides by zero" in example.conclusion


def test_every_derivation_in_the_manual_passes():
    manual = (ROOT / "docs/derivations.md").read_text(encoding="utf-8")
    examples = re.findall(r"```\{derivation\}\n(?::.*\n)*((?s:.*?))```", manual)
    assert len(examples) > 5
    for example in examples:
        blocks = [Block("derivation", derivation_steps(example.splitlines(), 1))]
        verdicts = judge_page(book().checker, Results({}).tasks(blocks, strict=True))
        assert [verdict["problem"] for verdict in verdicts if verdict["problem"]] == []


def last_claim(lines):
    checker, (tex, _, numbers) = book().checker.copy(), lines.partition(" @ ")
    claims = [claim for line in tex.split(" ;; ") for claim in checker.read(line)]
    return claims[-1], {f"SLR.{k}" for k in numbers}


PIVOT = r"(\hat\beta_1 - \beta_1) / \widehat{\operatorname{se}}(\hat\beta_1) \mid \mathbf{x}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        *(line for line in cases(FALSE) if not re.search(r"\\[lg]e|[<>]", line)),
        r"E[u_i^3 \mid x_i] = 0 @ 1245",
        r"let iid Z_i ;; D := Z_1 - E[Z_1] ;; E[D^4] = E[D^2]^2 + E[D^3]^2 / E[D^2]",
        r"let independent Z_i ;; E[Z_1] = E[Z_2]",
        PIVOT + r" \sim t_{n-1} @ 123456",
        PIVOT + r" \sim N(0, 1) @ 123456",
        PIVOT + r" \sim t_{n-2} @ 12345",
        PIVOT + r" \sim t_{n-2} @ 13456",
        PIVOT + r" \sim t_{n-2} @ 23456",
    ],
)
def test_the_second_evaluator_of_the_mutation_test_rejects_false_equations(lines):
    assert not oracle.is_true(*last_claim(lines))


def test_the_second_evaluator_imports_only_the_classes_of_the_nodes():
    tree = ast.parse(Path(oracle.__file__).read_text(encoding="utf-8"))
    imported = [
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    allowed = {*sys.stdlib_module_names, "numpy", "scipy"} - {"importlib"}
    ours = [name for name in imported if name.split(".")[0] not in allowed]
    assert ours
    assert [
        name for name in ours if not re.fullmatch(r"stepcheck\.operators\.\w+\.[A-Z][a-z]\w*", name)
    ] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        RIVAL + r"Var(\tilde\beta_1 \mid \mathbf x) \ge \sigma^2 / SST_x @ 125",
        r"let iid Z_i ;; let random X with E[X] = 0 ;; Var(\bar Z) + E[X] = Var(Z_1) / n",
        PIVOT + r" \sim t_{n-2} @ 1236",
        r"SSR / \sigma^2 \sim \chi^2_{n-2} @ 1236",
    ],
)
def test_the_second_evaluator_accepts_true_steps_and_runs_none_of_the_checkers_code(lines):
    claim, holding = last_claim(lines)
    modules, before = set(), sys.getprofile()
    sys.setprofile(lambda frame, *_: modules.add(frame.f_globals.get("__name__", "")))
    try:
        assert oracle.is_true(claim, holding)
    finally:
        sys.setprofile(before)
    assert oracle.__name__ in modules
    assert [name for name in modules if name.split(".")[0] in ("stepcheck", "slr")] == []
