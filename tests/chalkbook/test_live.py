import json
import zipfile

import pytest
from playwright.sync_api import expect

from chalkbook.interactive.live import runner
from chalkbook.interactive.live.cells import without_seeds
from support.browser import accessibility_violations, sideways_scroll
from support.live import PATIENCE, press, run_cell, wait_for_python
from support.project import NOTEBOOK, Project, cell
from support.serving import serving_warm, wait_for

LIVE = ":tags: [live]\n"
SETTINGS = {"config": {"chalkbook_live_packages": ["course"], "html_theme": "chalkbook"}}
FIGURE = """---
tags: [live, hide-input]
mystnb:
  figure:
    name: fig-bars
    caption: Two bars.
---
"""
CHART = """import altair as alt
rows = alt.Data(values=[{"k": "a", "v": 1}, {"k": "b", "v": 2}])
alt.Chart(rows, description="Two bars").mark_bar().encode(x="k:N", y="v:Q")"""
SAMPLE = "import numpy as np\nrng = np.random.default_rng(5)\nprint(rng.normal(size=9).mean())"
PAGE = (
    f"{NOTEBOOK}# Cells\n"
    + cell("import course\nprint('<b>hello</b>')\ncourse.greeting()", LIVE)
    + cell(SAMPLE, LIVE)
    + cell(SAMPLE, ":tags: [live, fresh]\n")
    + cell(CHART, FIGURE)
)


def with_package(project, **pages):
    project.configure(sphinx=SETTINGS)
    project.write("course/words.txt", "café")
    project.write(
        "course/__init__.py",
        "from pathlib import Path\n"
        "def greeting():\n"
        "    return Path(__file__).with_name('words.txt').read_text(encoding='utf-8')\n"
        "def table():\n"
        "    import pandas\n",
    )
    project.pages(**pages)
    return project


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    project = with_package(Project(tmp_path_factory.mktemp("live") / "my café"), cells=PAGE)
    project.build()
    return project


def shown(code):
    outputs = []
    runner.run(lambda kind, content: outputs.append((kind, content)), code)
    return outputs


def text_of(code):
    return "".join(content for _, content in shown(code))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("", ""),
        ("print(1)\n'a'", "1\n'a'\n"),
        ("1\n2;", ""),
        ("x = 2\ndisplay(x, 3)\nNone", "2\n3\n"),
        ("def f():\n    return 1 / 0\nf()", "Line 3: f()\nLine 2: return 1 / 0\nZeroDivisionError"),
        ("import sys\nsys.exit(3)", "Line 2: sys.exit(3)\nSystemExit: 3"),
    ],
)
def test_output_is_a_notebooks(code, text):
    assert text_of(code).partition(": division")[0] == text


def test_a_flood_of_output_is_cut_short():
    text = text_of("for i in range(100_000): print(i)")
    assert len(text) < runner.MOST_CHARACTERS + 100
    assert text.endswith("not shown.]\n")


@pytest.mark.parametrize(
    "call", ["np.random.default_rng(12)", "np.random.default_rng(seed=int('3'))"]
)
def test_a_fresh_cell_loses_its_seed_and_nothing_else(call):
    code = "s = 'é default_rng(1)'; rng = {}  # draws\nrng.normal(1)"
    assert without_seeds(code.format(call)) == code.format("np.random.default_rng()")


@pytest.mark.slow
def test_cells_run_alone_and_download_only_what_they_import(book, visit):
    page = visit(book.site, "cells.html", width=360)
    first, seeded, fresh, figure = page.locator(".tag_live").all()
    expect(first.get_by_role("button", name="Run")).to_be_visible()
    assert {name for name in page.server.sent if name.startswith("_live/")} == {
        f"_live/{name}" for name in ("live.css", "cells.js", "console.js", "python.js")
    }

    assert run_cell(first) == "<b>hello</b>\n'café'\n"
    expect(first.locator(".cell_output")).to_be_hidden()
    assert "_live/numpy.zip" not in page.server.sent

    printed = seeded.locator(".cell_output").locator("pre").text_content().strip()
    assert float(run_cell(seeded)) == pytest.approx(float(printed), rel=1e-12)
    assert len({printed, run_cell(fresh).strip(), run_cell(fresh).strip()}) == 3
    assert "NameError" in run_cell(first, "rng")
    assert "pandas is not available in the browser" in run_cell(first, "import pandas")
    assert "Error" in run_cell(first, "input()")
    assert "SyntaxError" in run_cell(first, "1 +")
    run_cell(first, "import course\ncourse.greeting = None")
    press(first, "Reset")
    expect(first.locator(".cell_output")).to_be_visible()
    assert run_cell(first).endswith("'café'\n")

    assert "_live/altair.zip" not in page.server.sent
    assert run_cell(figure) == ""
    expect(figure.locator("figure .live-chart .mark-rect path")).to_have_count(2)
    expect(figure.locator("img")).to_be_hidden()
    expect(figure.get_by_text("Two bars.")).to_be_visible()
    assert sideways_scroll(page) == 0
    page.evaluate("scrollTo({top: 0, behavior: 'instant'})")  # or the header may cover a button
    assert accessibility_violations(page) == []


@pytest.mark.slow
def test_an_endless_loop_can_be_stopped_while_another_cell_waits(book, visit):
    page = visit(book.site, "cells.html")
    first, second, third, _ = page.locator(".tag_live").all()
    first.get_by_role("textbox").fill("while True: print('again')")
    press(first, "Run")
    expect(first.locator(".live-output")).to_contain_text("not shown", timeout=PATIENCE)
    second.get_by_role("textbox").fill("6 * 7")
    press(second, "Run")
    press(third, "Run")
    press(third, "Stop")
    expect(second.get_by_role("status")).to_contain_text("Waiting")
    press(first, "Stop")
    expect(first.get_by_role("status")).to_have_text("Stopped.")
    wait_for_python(second)
    expect(second.locator(".live-output")).to_have_text("42")
    expect(third.locator(".live-output")).to_be_empty()

    run_cell(second, "import os\nos._exit(1)")
    expect(second.get_by_role("status")).to_contain_text("stopped unexpectedly")
    visit.faults.clear()


@pytest.mark.slow
def test_a_failed_download_says_so_and_can_be_tried_again(book, visit):
    page = visit(book.site, "cells.html")
    target = page.locator(".tag_live").first
    lost = ["worker.js", "packages.json", "pyodide.asm.mjs", "pyodide.asm.wasm", "mpmath.zip"]
    for name in lost:
        file = book.site / "_live" / name
        away = file.rename(file.with_suffix(".away"))
        try:
            run_cell(target, "import mpmath\n1 + 1")
        finally:
            away.rename(file)
        expect(target.get_by_role("status")).to_contain_text("could not be downloaded")
    assert run_cell(target) == "2\n"
    page.server.missing.clear()
    visit.faults.clear()


@pytest.mark.slow
def test_the_editor_lets_the_keyboard_go_and_needs_javascript(book, visit):
    page = visit(book.site, "cells.html")
    editor = page.get_by_role("textbox", name="Python code").first
    editor.fill("if True:")
    editor.press("Enter")
    expect(editor).to_have_value("if True:\n    ")
    editor.press("Tab")
    expect(page.get_by_role("button", name="Run").first).to_be_focused()

    plain = visit(book.site, "cells.html", js=False).locator(".tag_live").first
    expect(plain.locator(".cell_input")).to_contain_text("course.greeting()")
    expect(plain.locator(".cell_output")).to_contain_text("café")
    expect(plain.get_by_role("button")).to_have_count(0)

    page.goto((book.site / "cells.html").as_uri())
    note = "getComputedStyle(document.querySelector('.live-cell'), '::before').content"
    assert "from a web server" in page.evaluate(note)
    visit.faults.clear()  # The browser has refused the script.


@pytest.mark.slow
def test_a_cell_that_would_fail_in_the_browser_fails_the_build(project):
    cells = {
        "NameError": cell("print(earlier)", LIVE),
        "scipy is not available": cell("import scipy", LIVE),
        "pandas is not available": cell("import course\ncourse.table()", LIVE),
        "FileNotFoundError": cell("open('index.md').close()", LIVE),
        "no default_rng(seed)": cell("1", ":tags: [live, fresh]\n"),
        "must show its code": cell("2", ":tags: [live, remove-input]\n"),
    }
    text = f"{NOTEBOOK}# Cells\n{cell('earlier = 1')}{''.join(cells.values())}"
    reports = with_package(project, cells=text).fail().split("cells.md:")
    for cause, source in cells.items():
        line = text[: text.index(source) + len(source)].count("\n") - 1
        assert any(part.startswith(f"{line}:") and cause in part for part in reports), cause


@pytest.mark.slow
def test_the_site_has_python_only_while_it_is_needed_and_never_stale(project):
    def package():
        manifest = json.loads((project.site / "_live/packages.json").read_bytes())
        (file,) = project.site.glob("_live/course-*")
        assert file.name == manifest["packages"]["course"]
        return file

    with_package(project, cells=f"{NOTEBOOK}# Cells\n{cell('1', LIVE)}").build()
    original = package().read_bytes()
    assert zipfile.ZipFile(package()).namelist() == ["course/__init__.py", "course/words.txt"]
    runtime = project.site / "_live/pyodide.asm.wasm"
    copied = runtime.stat().st_ctime_ns
    with serving_warm(project.root, project.root.parent / "log") as server:
        project.write("index.md", "# Home\n\nMore words.\n")
        assert "_live" not in server.wait_for("index.html", "More words")
        server.wait_for_site()
        assert runtime.stat().st_ctime_ns == copied

        old = package().name
        project.write("course/words.txt", "thé")
        wait_for(lambda: "course-" in (now := server.get("_live/packages.json")) and old not in now)
        server.wait_for_site()
    assert zipfile.ZipFile(package()).read("course/words.txt").decode() == "thé"
    project.write("course/words.txt", "café")
    project.build()
    assert package().read_bytes() == original

    project.write("cells.md", f"{NOTEBOOK}# Cells\n{cell('1')}")
    project.build()
    assert not (project.site / "_live").exists()
