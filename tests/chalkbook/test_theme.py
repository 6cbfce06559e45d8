from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from chalkbook.site.theme.editing import NO_REPOSITORY, edit_url
from support.browser import accessibility_violations, sideways_scroll
from support.project import NOTEBOOK, Project, cell

slow = pytest.mark.slow

THEME = {"config": {"html_theme": "chalkbook"}}
TABS = """\
# Tabs & <i>folds</i> with `a<b`

::::{tab-set}
:::{tab-item} Python
First tab.
:::
:::{tab-item} R
(in-a-tab)=
Second tab.
:::
::::

:::{dropdown} A question
(in-a-dropdown)=
The answer.
:::

:::{proof} The idea.
:folded:
(in-a-proof)=
The details.
:::

:::{note}
:class: dropdown
An aside.
:::
"""
WIDE = " | ".join(f"column{n}" for n in range(12))
CELLS = (
    NOTEBOOK
    + "# The spread of $\\hat\\beta_1$\n\n## Charts\n"
    + cell(
        "import altair as alt, pandas as pd\n"
        "table = pd.DataFrame({f'name_{n}': [1.5, 2.5] for n in range(12)})\n"
        "alt.Chart(table, width=600, description='Two points').mark_point().encode(x='name_0')",
        ":tags: [hide-input]\n",
    )
    + cell("print('long ' * 40)  # a comment\ntable")
    + f"\n## Tables\n\nThe quokka has mean $\\mu_0$.\n\n| {WIDE} |\n{'|-' * 12}|\n| {WIDE} |\n"
    + "\n```{glossary}\nwombat\n  A burrower.\n```\n"
    + "".join(f"\n```{{{kind}}}\nText.\n```\n" for kind in ("warning", "tip", "lemma", "keypoint"))
)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("theme"))
    project.configure(
        title="Q <&> A",
        sphinx={"config": {**THEME["config"], "html_context": {"downloads": [["PDF", "b.pdf"]]}}},
        html={"extra_footer": "<p>Some rights reserved.</p>"},
        repository={"url": "https://github.com/a/b", "branch": "main", "path_to_book": "text"},
    )
    project.pages(tabs=TABS, **{"part/my cells": CELLS})
    project.build()
    return project


def soup(project, page):
    return BeautifulSoup(project.html(page), "html.parser")


def test_the_edit_link_comes_from_the_configuration_or_the_workflow_or_is_absent(monkeypatch):
    book, unset = Path("/checkout/my book").resolve(), {"repository_url": NO_REPOSITORY}
    for name in ("REPOSITORY", "HEAD_REF"):
        monkeypatch.delenv(f"GITHUB_{name}", raising=False)
    assert edit_url(unset, book) == ""

    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.example")
    monkeypatch.setenv("GITHUB_REPOSITORY", "a/b")
    monkeypatch.setenv("GITHUB_REF_NAME", "trunk")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(book.parent))
    assert edit_url(unset, book) == "https://git.example/a/b/edit/trunk/my%20book/"
    assert edit_url(unset, book.parent) == "https://git.example/a/b/edit/trunk/"
    assert edit_url(unset, Path("/elsewhere")) == ""
    named = {"repository_url": "https://gitlab.com/c/d.git", "repository_branch": "main"}
    assert edit_url(named, book) == "https://gitlab.com/c/d/-/edit/main/"


@slow
def test_a_page_has_its_title_links_and_footer(book):
    page = soup(book, "part/my cells")
    assert page.title.text == "2 The spread of β̂₁ · Q <&> A"
    edit = "https://github.com/a/b/edit/main/text/part/my%20cells.md"
    assert page.select_one("a.edit")["href"] == edit
    assert page.select_one(".downloads a[href='b.pdf']").text == "PDF"
    assert "Some rights reserved." in page.footer.text
    assert "Jupyter Book community" not in page.footer.text
    assert "a<b" in page.select_one("#book-contents a[href='../tabs.html']").text
    assert [link.text for link in page.select(".on-this-page a")] == ["2.1 Charts", "2.2 Tables"]


@slow
def test_pages_and_the_site_carry_only_what_is_used(book):
    def assets(page):
        tags = soup(book, page).select("script[src], link[rel=stylesheet]")
        return [tag.get("src", tag.get("href")).split("?")[0] for tag in tags]

    assert assets("index") == ["_static/book.css", "_static/book.js"]
    assert len(assets("tabs")) == 4
    unwanted = ("thebe", "toggle", "copybutton", "clipboard", "mystnb", "sphinx-book")
    names = " ".join(file.name for file in book.site.rglob("*"))
    assert [word for word in unwanted if word in names + book.html("part/my cells")] == []
    assert (book.site / ".nojekyll").is_file()


@slow
@pytest.mark.parametrize("width", [360, 1280])
def test_a_reader_without_javascript_can_turn_pages_and_use_the_contents(book, visit, width):
    page = visit(book.site, "index.html", width=width, js=False)
    page.click("a[rel=next]")
    page.wait_for_url("**/tabs.html")
    if width == 360:
        for button in ("Contents", "Close"):
            page.get_by_role("button", name=button).click()
        assert not page.locator("#book-contents").is_visible()
        page.get_by_role("button", name="Contents").click()
    page.locator("#book-contents").get_by_text("The spread of").click()
    expect(page.locator("h1 .katex")).to_be_visible()
    expect(page.get_by_alt_text("Two points")).to_be_visible()


@slow
@pytest.mark.parametrize("path", ["tabs.html", "part/my cells.html", "search.html?q=quokka"])
@pytest.mark.parametrize(("width", "dark"), [(360, True), (1280, False)])
def test_every_kind_of_content_is_accessible_and_fits(book, visit, path, width, dark):
    page = visit(book.site, path, width=width, dark=dark)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    page.wait_for_load_state("networkidle")
    assert sideways_scroll(page) == 0
    assert accessibility_violations(page) == []


@slow
def test_dark_mode_follows_the_system_until_switched_and_includes_charts(book, visit):
    def is_dark():
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        chart = page.evaluate("getComputedStyle(document.querySelector('img.chart')).filter")
        assert (paper == "rgb(26, 26, 26)") == ("invert" in chart)
        return "invert" in chart

    page = visit(book.site, "part/my cells.html", dark=True)
    assert is_dark()
    page.get_by_role("button", name="Dark mode").click()
    page.reload()
    assert not is_dark()
    page.emulate_media(color_scheme="light")
    page.get_by_role("button", name="Dark mode").click()
    assert is_dark()
    page.emulate_media(media="print")
    assert not is_dark()


@slow
def test_a_chart_holds_its_place_and_scales_to_the_column(book, visit):
    chart = soup(book, "part/my cells").select_one("img.chart")
    shown = visit(book.site, "part/my cells.html", width=360).locator("img.chart").bounding_box()
    assert shown["width"] == 328
    assert shown["height"] == pytest.approx(328 * int(chart["height"]) / int(chart["width"]), abs=1)


@slow
def test_search_leads_to_the_section_and_shows_maths_as_text(book, visit):
    page = visit(book.site, "part/my cells.html")
    page.get_by_role("searchbox").fill("quokkas")
    page.keyboard.press("Enter")
    assert page.locator(".search ul p").inner_text() == "The quokka has mean μ0."
    assert page.locator(".search > li > a").inner_text().endswith("The spread of β̂₁")
    page.click(".search ul a")
    expect(page).to_have_url(page.server.url + "part/my%20cells.html#tables")


@slow
def test_search_gives_the_meaning_of_a_glossary_term(book, visit):
    page = visit(book.site, "search.html?q=wombat")
    assert page.locator(".search ul p").first.inner_text() == "wombat: A burrower."


@slow
def test_tabs_and_folds_work_by_keyboard(book, visit):
    page = visit(book.site, "tabs.html")
    for key in ("Tab", "Enter", "Tab", "Tab", "ArrowRight"):  # by the skip link, past the heading
        page.keyboard.press(key)
    assert page.get_by_text("Second tab.").is_visible()
    for text in ("The answer.", "The details.", "An aside."):
        assert not page.get_by_text(text).is_visible()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.get_by_text(text).is_visible()


@slow
def test_a_link_into_a_closed_tab_or_fold_opens_it(book, visit):
    page = visit(book.site, "tabs.html#in-a-tab")
    assert page.locator("#in-a-tab").is_visible()
    for anchor in ("#in-a-dropdown", "#in-a-proof"):
        assert not page.locator(anchor).is_visible()
        page.evaluate("(anchor) => (location.hash = anchor)", anchor)
        page.locator(anchor).wait_for()


@slow
def test_every_tab_and_fold_prints(book, visit):
    page = visit(book.site, "tabs.html", js=False)
    page.emulate_media(media="print")
    printed = page.inner_text("body")
    for text in ("First tab.", "Second tab.", "The answer.", "The details.", "An aside."):
        assert text in printed
    assert "Previous" not in printed
