"""A build fails for what makes a page wrong or incomplete, and reports each fault once."""

import pytest

from support.project import NOTEBOOK, cell, run

pytestmark = pytest.mark.slow

STYLE = (
    "## Starts low\n\n#### Skips\n\n```nonesuch\nx\n```\n\nText[^a].\n\n[^a]: A.\n[^b]: B.\n\n---\n"
)
LABELLED = "(twice)=\n# Title\n\n"


def test_style_is_noted_once_and_fails_nothing(project):
    project.configure(banana=1, allow_errors=False, sphinx={"extra_extensions": ["chalkbook"]})
    project.pages(
        **dict.fromkeys("abc", STYLE), d=LABELLED, e=LABELLED + "[Data](ftp://example.org)"
    )
    printed = project.build()
    assert "note: duplicate label twice" in printed
    assert 'href="ftp://example.org"' in project.html("e")
    assert printed.count("headings start at H2") == 1 and "(6 of this kind)" in printed
    assert "a.md:1: note: " in printed and "`banana` is not a setting" in printed
    assert "WARNING" not in printed and "ERROR" not in printed
    assert "Skips" in project.html("c")
    assert run("jupyter-book", "build", project.root).returncode == 0
    assert run("jupyter-book", "build", "--all", "-W", "--keep-going", project.root).returncode == 1


def test_a_footnote_that_bibtex_makes_is_no_fault(project):
    project.write("refs.bib", "@book{k, author={Gauss, C.}, title={T}, publisher={P}, year={1809}}")
    project.configure(bibtex_bibfiles=["refs.bib"])
    project.pages(a="# A\n\nSee {footcite}`k`.\n\n```{footbibliography}\n```\n")
    project.build()
    assert "1809" in project.html("a")


def test_a_fault_that_repeats_is_reported_once_with_its_count(project):
    pages = {f"p{n}": NOTEBOOK + "# P\n" + cell(f"x = {n}\nimport nonesuch") for n in range(5)}
    project.pages(other=NOTEBOOK + "# O\n" + cell("1 / 0"), **pages)
    printed = project.fail()
    assert printed.count("Traceback") == 2
    assert "p0.md:10: ERROR: the cell raised ModuleNotFoundError" in printed
    assert "This occurs 5 times, also at p1.md:10, p2.md:10, p3.md:10, p4.md:10" in printed


def test_an_unknown_command_is_one_fault_and_a_repeated_label_in_use_is_another(project):
    project.pages(a=LABELLED + r"$\odd x$", b=LABELLED + "{ref}`twice`\n\n$\\odd y$")
    printed = project.fail()
    assert printed.count("bad TeX") == 1 and "This occurs 2 times, also at b.md:6" in printed
    assert "WARNING: duplicate label twice" in printed


def test_an_unreadable_condition_around_html_is_reported_with_its_line(project):
    project.pages(text="# Text\n\n```{only} html and\n<b>Bold</b>\n```\n")
    assert "text.md:3: WARNING: exception while evaluating only" in project.fail()
