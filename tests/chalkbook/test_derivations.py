"""Derivations in a real build: what fails it, what the reader gets, and that nothing is stale."""

import os
import re
from types import SimpleNamespace

import pytest

from support.browser import accessibility_violations, sideways_scroll
from support.project import Project, each_place, run

pytestmark = pytest.mark.slow

CONFIG = {"chalkbook_worlds": "slr.worlds", "chalkbook_notation": "notation"}
NOTATION = r"""# Notation

$$
\bar x := \frac1n \sum_i x_i, \quad SST_x := \sum_i (x_i - \bar x)^2
$$

$$
\hat\beta_1 := \sum_i (x_i - \bar x) y_i / SST_x
$$
""" + "".join(f"\n:::{{assumption}}\n:tag: SLR.{k}\nWords.\n:::\n" for k in range(1, 7))
PROOF = r"""# Proof

::::{theorem} The slope $\hat\beta_1$ is unbiased
:label: unbiased
:assumes: SLR.1, SLR.2, SLR.3, SLR.4, SLR.5

$$
E[\hat\beta_1] = \beta_1.
$$
::::

::::{proof} Condition on $x$.
```{derivation}
:label: slope-mean
E[\hat\beta_1 \mid \mathbf{x}] &= \beta_1 + \sum_i (x_i - \bar x) E[u_i \mid \mathbf{x}] / SST_x % given $x$ & so on [SLR.1]
&= \beta_1 % each error has mean zero [SLR.2, SLR.4]
```
::::

$$
u_i \sim N(0, \sigma^2) % not testable: no finite world is normal
$$
"""
LATER = r"""# Later

```{derivation}
let c with c > 0
E[c \hat\beta_1] &= c \beta_1 % by {eq}`slope-mean` [slope-mean, unbiased]
```
"""
REPORT = """# Report

Tested {checked-count}`tested` of {checked-count}`displays`.

```{assumption-table}
```

```{untested-list}
```
"""
PAGES = {"notation": NOTATION, "proof": PROOF, "later": LATER, "report": REPORT}


def regression_book(project, **pages):
    project.configure(sphinx={"config": CONFIG | {"html_theme": "chalkbook"}})
    project.pages(**PAGES | pages)
    return project


def text(html):
    return " ".join(re.sub(r"<[^>]+>", "", html).split())


def site(project):
    files = (path for path in project.site.rglob("*") if path.is_file())
    return {path.relative_to(project.site): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = regression_book(Project(tmp_path_factory.mktemp("derivations")))
    project.build()
    return project


def test_each_step_shows_its_reason_links_and_example_without_javascript(built, visit):
    page = visit(built.site, "proof.html", width=360, js=False)
    first, second = page.locator(".derivation .step.tested").all()
    assert "& so on" in first.locator(".reason").inner_text()
    links = second.locator(".cited a")
    assert links.all_inner_texts() == ["SLR.2", "SLR.4"]
    assert links.last.get_attribute("href").startswith("notation.html#")
    example = second.locator(".without > div").last
    assert not example.is_visible()
    second.get_by_text("without this").last.click()
    assert "Without SLR.4" in example.inner_text()
    assert "is 3, but the right side, β₁, is 2" in example.inner_text()


@pytest.mark.parametrize(("width", "dark"), [(360, False), (1280, True)])
def test_steps_line_up_fit_the_page_and_are_accessible(built, visit, width, dark):
    page = visit(built.site, "proof.html", width=width, dark=dark)
    for summary in page.locator(".without summary").all():
        summary.click()
    assert len({sign.bounding_box()["x"] for sign in page.locator(".step-sign").all()}) == 1
    assert not sideways_scroll(page)
    assert not accessibility_violations(page)


def test_a_cited_result_is_linked(built):
    html = built.html("later")
    assert html.count('href="proof.html#equation-slope-mean"') == 2
    assert 'href="proof.html#unbiased"' in html
    assert 'id="equation-slope-mean"' in built.html("proof")


def test_the_reports_come_from_the_steps(built):
    html = built.html("report")
    assert "Tested 4 of 7." in text(html)
    assert re.findall("[●○]", html) == list("●●●●○")
    assert "no finite world is normal" in html


def test_only_pages_with_something_to_check_load_the_styles(built, worldless):
    assert "_files/" in built.html("proof")
    assert "_files/" in worldless.html["theorems"]  # for the notes under its displays
    assert "_files/" not in built.html("index")


FAULTS = r"""# Faults

```{derivation}
:label: first

SST_x &= \sum_i x_i^2 % expand <- this step is false
E[u_i \mid \mathbf{x}] &= 0 % zero [SLR.4] <- needs SLR.2, which it does not cite
E[u_i] &= 0 % zero [SLR.1, SLR.4] <- cites SLR.1, but holds without it
1/n \sum_i x_i &= \bar x % a mean <- above or below the line
n &= n <- needs a reason
n &= n % why [SLR.9] <- SLR.9 is neither the label of a result nor one of SLR.1
n &= n % why [second] <- argues in a circle
```

```{derivation}
:label: second
n &= n % why [first] <- argues in a circle
```

$$
n = n <- this display is not marked
$$

$$
n = n, \\ % checked
n = \gamma <- has no meaning
$$

$$
SST_x := \sum_i x_i^2 <- this step is false
$$

::::{theorem}
:assumes: SLR.1, SLR.2, SLR.3

$$
Var(\hat\beta_1 \mid \mathbf{x}) = \sigma^2 / SST_x <- needs SLR.5, which it does not assume
$$
::::

::::{proof}
```{derivation}
E[\hat\beta_1] &= \beta_1 % shown before [slope-mean] <- rests on SLR.4, but its theorem
```
::::

::::{lemma}
$$
\hat\beta_1 SST_x = \sum_i (x_i - \bar x) y_i <- rests on SLR.3, but its theorem
$$
::::

```{derivation}
fix x
E[\bar x] &= \bar x % a constant
```

## The regressor is random again

$$
E[\bar x] = \bar x % checked <- needs the `fix` or the redefinition of the data from an earlier section
$$

```{derivation}
y_i := 2 x_i
\hat\beta_1 &= 2 % an exact line
```

## The first model again

```{derivation}
\hat\beta_1 &= 2 % an exact line <- the redefinition of the data from an earlier section, which ended at the next heading
\hat\beta_1 &= 3 % true in neither section <- this step is false
```
"""


def test_each_fault_fails_every_build_with_its_line_and_the_command_agrees(project):
    lines = [line.partition(" <- ") for line in FAULTS.splitlines()]
    regression_book(project, faults="\r\n".join(line[0] for line in lines))
    expected = {number: line[2] for number, line in enumerate(lines, 1) if line[2]}
    command = run("chalkbook", "check", "faults.md", cwd=project.root)
    assert command.returncode == 1
    for output in (each_place(project.fail()), each_place(project.fail()), command.stdout):
        found = {int(line): rest for line, rest in re.findall(r"faults\.md:(\d+): (.*)", output)}
        assert found.keys() == expected.keys()
        assert all(expected[number] in found[number] for number in expected), output
        assert "(x₁, x₂) = (0, 2)" in output
        assert "is 2, but the right side, Σᵢ xᵢ², is 4" in output


def test_verdicts_follow_definitions_and_cited_results_on_other_pages(project):
    regression_book(project).build()
    project.write("later.md", LATER + "\nMore prose.\n")
    assert "writing 1 of" in project.build()

    project.write("notation.md", NOTATION.replace("y_i / SST_x", "y_i / (2 SST_x)"))
    assert "later.md:5: WARNING: this step is false" in project.fail()
    project.write("notation.md", NOTATION)
    project.write("later.md", LATER.replace(", unbiased", ""))
    project.build()

    last_step = r"&= \beta_1 % each error has mean zero [SLR.2, SLR.4]" + "\n"
    project.write("proof.md", PROOF.replace(last_step, ""))
    assert "later.md:5: WARNING: this step needs SLR.2 and SLR.4" in project.fail()

    project.write("proof.md", PROOF)
    project.build()
    project.write("proof.md", PROOF.replace(last_step, last_step + "&= \\beta_1 + 0 % more\n"))
    project.build()
    assert "Tested 5 of 8." in text(project.html("report"))
    rebuilt = site(project)
    project.build("--clean")
    assert site(project) == rebuilt


def test_a_result_that_loses_a_citation_is_listed_before_the_steps_that_cite_it(project):
    proof, later = PROOF.replace("[SLR.2, SLR.4]", "[SLR.2]"), LATER.replace(", unbiased", "")
    regression_book(project, proof=proof, later=later)
    command = run("chalkbook", "check", "later.md", "proof.md", cwd=project.root)
    for output in (project.fail(), command.stdout):
        places = re.findall(r"(\w+\.md:\d+): .*this step needs SLR\.4", output)
        assert places == ["proof.md:16", "later.md:5"], output


COIN = """
from fractions import Fraction
from types import SimpleNamespace

ASSUMPTIONS, SYMBOLS, GIVEN, IMPLICIT = ["A"], ["X_i"], "X_i", "A"

def worlds(holding, reach):
    samples = [(Fraction(1, 2), {"X_i": [side] * 3}) for side in (1, -1)]
    return [SimpleNamespace(name="coin", n=3, story="", samples=samples)]

extremes = examples = worlds
"""


def test_another_subject_brings_its_own_worlds_and_a_change_to_them_is_seen(project):
    project.configure(sphinx={"config": {"chalkbook_worlds": "coin"}})
    project.pages(one="# One\n\n```{derivation}\nE[X_i] &= 0 % a fair coin\n```\n")
    assert "chalkbook_worlds in _config.yml cannot be imported" in project.fail()
    project.write("coin.py", COIN)
    project.build()
    project.write("coin.py", COIN.replace("(1, -1)", "(3, -1)"))
    assert "one.md:4: WARNING: this step is false" in project.fail()


def assert_the_coin_is_followed(project, module, file, text):
    project.configure(sphinx={"config": {"chalkbook_worlds": module}})
    project.pages(one="# One\n\n```{derivation}\nE[X_i] &= 0 % a fair coin\n```\n")
    file.write_text(text)
    project.build()
    file.write_text(text.replace("(1, -1)", "(3, -1)"))
    assert "one.md:4: WARNING: this step is false" in project.fail()


def test_verdicts_follow_a_file_that_the_worlds_read(project):
    reading = "eval(open(__file__.replace('coin.py', 'sides.txt')).read())"
    project.write("coin.py", COIN.replace("(1, -1)", reading))
    assert_the_coin_is_followed(project, "coin", project.root / "sides.txt", "(1, -1)")


def test_verdicts_follow_worlds_in_an_outside_folder_with_no_init(
    project, tmp_path_factory, monkeypatch
):
    library = tmp_path_factory.mktemp("library")
    (library / "subject").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(library), prepend=os.pathsep)
    assert_the_coin_is_followed(project, "subject.coin", library / "subject/coin.py", COIN)


def test_with_no_worlds_algebra_is_checked_and_other_displays_are_left_alone(project):
    page = "# One\n\n$$\n1 = 2\n$$\n\n```{derivation}\n(a + b)^2 &= a^2 + 2ab + b^2 % expand\n```\n"
    project.pages(one=page)
    project.build()
    assert 'class="step tested' in project.html("one")
    project.write("one.md", page.replace("2ab", "ab"))
    assert "one.md:8: WARNING: this step is false" in project.fail()


MODEL = r"""# Model

:::{assumption} Zero conditional mean
:tag: A.1
$$
E[U \mid X] = 0
$$
:::
"""
CITING = r"""# Citing

```{derivation}
let random X, U
E[XU] &= 0 % condition on $X$ [A.1]
```
"""
LETTERS = r"""# Letters

```{derivation}
e^{a + b} &= e^a e^b % exponents add
```
"""
THEOREMS = r"""# Theorems

:::{theorem} True
$$
2 + 2 = 4
$$
:::

:::{lemma} True for any number
$$
(a + 1)^2 = a^2 + 2a + 1
$$
:::

:::{theorem} False as it stands
$$
a^2 + b^2 = c^2
$$
:::

:::{corollary} Unreadable
$$
a \approx b
$$
:::
"""
SIMULATED = r"""# Simulated

```{derivation}
let normal Z with Z \sim N(0, 1)
E[Z^2] &= 1 % its variance
Z^2 &\sim \chi^2_1 % one square
```

$$
Z^2 \sim \chi^2_1 % checked
$$
"""
WORLDLESS = {
    "model": MODEL,
    "citing": CITING,
    "letters": LETTERS,
    "theorems": THEOREMS,
    "simulated": SIMULATED,
}


@pytest.fixture(scope="module")
def worldless(tmp_path_factory):
    """A book with no worlds, and its pages as first built, since one test then edits it."""
    project = Project(tmp_path_factory.mktemp("worldless"))
    project.pages(**WORLDLESS)
    project.build()
    return SimpleNamespace(project=project, html={page: project.html(page) for page in WORLDLESS})


def notes(html, style):
    return [text(each) for each in re.findall(rf'(?s)<p class="{style}">(.*?)</p>', html)]


def test_an_authors_assumption_is_linked_and_shown_to_be_needed(worldless):
    html = worldless.html["citing"]
    assert 'class="step tested' in html
    assert re.search(r'href="model\.html#[^>]*>(<[^>]+>)*A\.1<', html)
    assert "Without A.1." in text(html)


def test_editing_an_authors_assumption_judges_the_citing_page_again(worldless):
    worldless.project.write("model.md", MODEL.replace(r"E[U \mid X]", "E[U]"))
    assert "citing.md:5: WARNING: this step is false" in worldless.project.fail()


def test_the_page_says_how_undeclared_letters_were_taken(worldless):
    (note,) = notes(worldless.html["letters"], "premise")
    assert note.startswith("Tested with ")
    assert "a and b as any numbers" in note
    assert re.search("e as Euler.s number", note)
    assert "Tested with" not in worldless.html["citing"]


def test_with_no_worlds_each_theorem_says_whether_it_was_tested(worldless):
    assert notes(worldless.html["theorems"], "test-note") == [
        "✓ Tested.",
        "✓ Tested with a as any number.",
        "Not tested.",
        "Not tested.",
    ]


def test_what_was_simulated_is_marked(worldless):
    html = worldless.html["simulated"]
    exact, simulated = (each.split() for each in re.findall(r'class="step (tested[^"]*)', html))
    assert "simulated" not in exact
    assert "simulated" in simulated
    assert notes(html, "test-note") == ["≈ Tested by simulation."]


WORLDLESS_FAULTS = r"""# Faults

```{derivation}
let random X, U
E[XU] &= 0 % cited and needed [A.1]
E[XU] &= 0 % condition on $X$ <- this step needs A.1, which it does not cite
E[X + U] &= E[X] + E[U] % means add [A.1] <- this step cites A.1, but holds without it
E[X] &= 0 % no assumption gives this [A.1] <- this step is false
let matrix A, B with shape n \times k
AB &= AB % a product <- the shapes do not fit: this multiplies n × k by n × k
A + B' &= A % a sum <- the shapes do not fit: this adds n × k and k × n
```
"""


def test_with_no_worlds_a_missing_or_needless_assumption_and_a_wrong_shape_are_named(project):
    lines = [line.partition(" <- ") for line in WORLDLESS_FAULTS.splitlines()]
    project.pages(model=MODEL, faults="\n".join(line[0] for line in lines))
    expected = {number: line[2] for number, line in enumerate(lines, 1) if line[2]}
    command = run("chalkbook", "check", "faults.md", cwd=project.root)
    assert command.returncode == 1
    found = {
        int(line): rest for line, rest in re.findall(r"faults\.md:(\d+): (.*)", command.stdout)
    }
    assert found.keys() == expected.keys(), command.stdout
    assert all(expected[number] in found[number] for number in expected), command.stdout
