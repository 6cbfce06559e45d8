"""Slides, the PDF and notebooks, from small books. tests/book checks those of the real book."""

import json
import re
import shutil
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from pypdf import PdfReader

from chalkbook.export.chromium import SETTING, find_chromium
from support.outputs import bookmarks, broken_links, needs_chromium, open_deck, slide_faults
from support.project import NOTEBOOK, Project, cell, differing, ran

pytestmark = pytest.mark.slow

CHART = """import altair as alt
points = alt.Data(values=[{"x": 1, "y": 2}, {"x": 2, "y": 3}])
alt.Chart(points, description="Two points").mark_point().encode(
    x=alt.X("x:Q", title="Abscissa"), y="y:Q"
)"""
FIGURE = "---\ntags: [hide-input]\nmystnb:\n  figure: {name: fig-two, caption: Both rise.}\n---\n"
STEPS = "\n".join(f"&= \\frac{{{6 * k}}}{{{k}}} % scale by {k}" for k in range(2, 16))
FIRST = f"""{NOTEBOOK}
# Sums \\<b> & $\\alpha$

Opening words.
{cell("total = 6 * 7", ":tags: [remove-cell, notebook-setup]" + chr(10))}
(adding)=
## Adding

Spoken only: it costs $5 or $10, and the total is {{eval}}`total`.

See {{ref}}`later` and $\\R$.

:::{{theorem}} Six
:label: six
$$2 + 4 = 6$$ (the-sum)
:::

:::{{proof}} Scale it.
:folded:
```{{derivation}}
2 + 4 &= 6 % count
{STEPS}
```
:::

:::{{keypoint}}
Remember {{ref}}`six`.
:::
{cell("print('total', total)")}{cell(CHART, FIGURE)}
:::{{exercise}}
:label: ex-six
:kind: choice
Which is even?

Right: Six.
Wrong: Five.
Why: It leaves a remainder.

Hint: Halve it.

Solution: Twice three.
:::
"""
ROWS = "\n".join(f"| row {k} | full |" for k in range(25))
ITEMS = "\n".join(f"{k}. item {k}" for k in range(1, 26))
SECOND = f"""# Plain

(later)=
## Later

First sentence, of $x$. Second sentence, about {{numref}}`fig-two` and {{eq}}`the-sum`.

A table follows.

| Name | Value |
| --- | --- |
{ROWS}

{ITEMS}

$$\\frac{{{" + ".join(f"x_{{{k}}}" for k in range(22))}}}{{2}}$$

![A square](square.svg)

````{{tab-set}}
```{{tab-item}} One
Open tab.
```
```{{tab-item}} Two
Closed tab.
```
````
"""
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0H9V9H0"/></svg>'
MACROS = {"mathjax3_config": {"tex": {"macros": {"R": r"\mathbb{R}"}}}}


def write_book(project):
    project.configure(sphinx={"config": MACROS})
    project.pages(first=FIRST, second=SECOND)
    project.write("square.svg", SQUARE)
    return project


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """Under the stock theme, with every output."""
    project = write_book(Project(tmp_path_factory.mktemp("outputs") / "my café"))
    project.printed = project.build("--to", "all")
    return project


def test_chapters_link_to_their_outputs_and_no_link_is_dead(book):
    for target in ("slides/first.html", "notebooks/first.ipynb"):
        assert f'href="{target}"' in book.html("first")
    assert ('href="book.pdf"' in book.html("index")) == bool(find_chromium())
    assert "slides/" not in book.html("index")
    assert broken_links(book.site) == []
    assert "Traceback" not in book.printed
    assert book.printed.count("ran first.md") == 1


def test_a_deck_shows_statements_and_keeps_prose_for_the_speaker(book, visit):
    page = open_deck(visit, book.site, "slides/first.html")
    shown = " ".join(page.locator(".body").all_text_contents())
    notes = " ".join(page.locator("section > aside.notes").all_text_contents())
    assert all(text in shown for text in ("Theorem 1.1", "Remember", "total 42", "Both rise."))
    assert "Spoken only" in notes and "the total is 42" in notes and "Opening words" in notes
    assert "Spoken only" not in shown
    assert "Which is even" not in shown + notes and "alt.Chart" not in shown + notes
    assert page.locator("h1").text_content().startswith("1. Sums <b> & ")
    assert slide_faults(page) == []


def test_a_long_derivation_comes_a_step_at_a_time_over_several_slides(book, visit):
    page = open_deck(visit, book.site, "slides/first.html#/adding")
    assert "Theorem 1.1" in page.locator("section.present").inner_text()
    assert page.locator("section:has(.derivation)").count() > 1
    seen = [set()]
    for _ in range(22):
        page.keyboard.press("Space")
        visible = page.locator(".present .step:is(.visible, :not(.fragment)) .reason")
        seen.append(seen[-1] | set(visible.all_text_contents()))
    assert {len(after - before) for before, after in zip(seen, seen[1:], strict=False)} == {0, 1}
    assert len(seen[-1]) == 15
    # Each further slide starts from the chain's left side and the line that it had reached.
    assert set(page.locator(".carried .step-left .katex-html").all_text_contents()) == {"2+4"}


def test_a_chapter_with_no_key_points_still_makes_a_deck(book, visit):
    page = open_deck(visit, book.site, "slides/second.html")
    shown = " ".join(page.locator(".body").all_text_contents())
    assert "First sentence" in shown and "A table" in shown and "Second sentence" not in shown
    assert re.findall(r"row (\d+)", shown) == [str(k) for k in range(25)]
    assert page.locator("table").count() == page.locator("thead").count() > 1
    starts = page.eval_on_selector_all(".body ol", "all => all.map(o => [o.start, o.textContent])")
    assert len(starts) > 1 and all(text.split()[1] == str(start) for start, text in starts)
    assert slide_faults(page) == []


def test_the_speaker_sees_the_notes(book, visit):
    page = open_deck(visit, book.site, "slides/first.html#/adding")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.get_by_text("the total is 42").wait_for()


@needs_chromium
def test_the_pdf_is_a_book(book):
    pdf = PdfReader(book.site / "book.pdf")
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    marks = bookmarks(pdf)
    titles = ["Home", "1 Sums <b> & α", "1.1 Adding", "2 Plain", "2.1 Later", "Solutions"]
    assert list(marks) == titles
    assert all(str(number) in page.split()[:6] for number, page in enumerate(pages[1:], 2))
    for title, index in marks.items():
        assert f"{title} {index + 1}" in pages[1]
        assert title.split()[-1] in pages[index]
    body, back = " ".join(pages[: marks["Solutions"]]), " ".join(pages[marks["Solutions"] :])
    assert "Which is even?" in body and "Twice three" not in body and "Halve it" not in body
    assert "Twice three" in back
    assert "scale by 15" in body and "Closed tab" in body and "alt.Chart" not in body
    assert "\\" not in body
    assert "Abscissa" in body and not any(page.images for page in pdf.pages)  # drawn, not pictured


@needs_chromium
def test_the_pdfs_references_lead_within_it(book):
    pdf = PdfReader(book.site / "book.pdf")
    links = [link.get_object() for link in pdf.pages[bookmarks(pdf)["2.1 Later"]].annotations]
    targets = [pdf.named_destinations[link["/Dest"]] for link in links]
    texts = [pdf.pages[pdf.get_destination_page_number(one)].extract_text() for one in targets]
    assert len(texts) == 2 and "Both rise." in texts[0] and "Theorem 1.1" in texts[1]
    assert not re.search(rb"file:|/tmp/|CreationDate", (book.site / "book.pdf").read_bytes())


def test_a_notebook_reads_as_markdown_and_runs(book, tmp_path):
    notebook = nbformat.read(book.site / "notebooks/first.ipynb", 4)
    nbformat.validate(notebook)
    prose = "\n".join(one.source for one in notebook.cells if one.cell_type == "markdown")
    assert not re.search(r":::|```\{|\{(eval|ref|eq)\}|<span|<div", prose)
    assert r"costs \\$5 or \\$10, and the total is 42." in prose
    assert r"See *Later* and $\R$." in prose
    assert r"\newcommand{\R}{\mathbb{R}}" in notebook.cells[0].source
    assert "`altair`" in notebook.cells[0].source
    assert r"$$2 + 4 = 6 \tag{" in prose and r"= \frac{12}{2}$ | scale by 2 |" in prose
    assert r"| $\displaystyle 2 + 4$ | $\displaystyle {} = 6$ | count |" in prose
    assert re.search(r"(?s)<summary>Solution</summary>.*Twice three.*</details>", prose)
    code = [one for one in notebook.cells if one.cell_type == "code"]
    assert code[1].outputs[0].text == "total 42\n" and "image/png" in code[2].outputs[0].data
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    client.coalesce_streams = True  # a kernel may send one printed line in two parts
    client.execute()
    assert code[1].outputs[0].text == "total 42\n"


def test_a_page_with_no_cells_carries_its_pictures(book):
    cells = json.loads((book.site / "notebooks/second.ipynb").read_bytes())["cells"]
    assert "![A square](attachment:picture-1)" in "".join(cells[-1]["source"])
    assert list(cells[-1]["attachments"]["picture-1"]) == ["image/png"]


def test_rebuilds_equal_a_clean_build_and_a_plain_build_has_no_outputs(book, project):
    write_book(project).write("first.md", FIRST.replace("Opening words", "A draft"))
    project.build("--to", "slides", "--to", "notebooks", "--to", "pdf")
    project.write("first.md", FIRST)
    printed = project.build("--to", "all", env={"TZ": "Asia/Tokyo"})
    assert ran(printed) == [] and "1 of 2 decks" in printed and "1 of 2 notebooks" in printed
    assert differing(project.site, book.site) == []

    assert not re.search("writing|printing", project.build("--to", "all"))
    assert differing(project.site, book.site) == []

    assert ran(project.build()) == []
    assert not {"slides", "notebooks", "book.pdf"} & {path.name for path in project.site.iterdir()}
    assert broken_links(project.site) == []


def test_with_no_browser_the_site_builds_and_says_so(project):
    project.pages(one="# One\n")
    printed = project.build("--to", "all", env={SETTING: "no-such-browser"})
    assert "No PDF" in printed
    assert not (project.site / "book.pdf").exists() and (project.site / "slides/one.html").exists()
    assert broken_links(project.site) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs the program `false`")
def test_a_browser_that_prints_nothing_fails_the_build(project, monkeypatch):
    monkeypatch.setenv(SETTING, shutil.which("false"))
    assert "the PDF could not be made" in project.fail("--to", "pdf")


def test_outputs_suit_a_book_with_mathjax_and_a_folder_named_slides(project):
    project.configure(sphinx={"config": {"mathjax_path": "mathjax.js"}})
    project.pages(one="# One\n\n## Sum\n\n$$a^2$$ (square)\n", **{"slides/one": "# Our own\n"})
    project.build("--to", "slides", "--to", "notebooks")
    assert "Our own" in project.html("slides/one")
    assert 'class="katex"' in project.html("slides/one.deck")
    assert "$$a^2 \\\\tag{" in (project.site / "notebooks/one.ipynb").read_text(encoding="utf-8")
