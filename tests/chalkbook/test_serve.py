import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest
from playwright.sync_api import expect

from chalkbook.commands.serve.builds import Builds
from chalkbook.core.processes import is_alive
from support.project import NOTEBOOK, cell
from support.serving import serving, serving_warm, wait_for

pytestmark = pytest.mark.slow

FILLER = "\nA line.\n" * 200


def test_the_page_reloads_in_place_and_shows_an_error_until_it_is_mended(
    project, browser, tmp_path
):
    def save(code):
        project.write("a.md", NOTEBOOK + "# A\n" + cell(f"import model\n{code}") + FILLER)

    project.configure(sphinx={"config": {"html_theme": "chalkbook"}})
    project.pages(a="")
    project.write("model.py", "WORD = 'one'")
    save("print(model.WORD * 2)")
    with serving(project.root, tmp_path / "log") as server, browser.new_context() as context:
        server.wait_for("a.html", "oneone")
        page = context.new_page()
        page.goto(server.url + "a.html")
        page.evaluate("scrollTo({top: 1500, behavior: 'instant'})")
        project.write("model.py", "WORD = 'two'")
        expect(page.locator("body")).to_contain_text("twotwo", timeout=60_000)
        page.wait_for_function("Math.abs(scrollY - 1500) < 5")

        save("raise ValueError('<i>bad</i>')")
        errors = page.locator("#chalkbook-errors")
        expect(errors).to_contain_text("a.md:10: ERROR", timeout=60_000)
        expect(errors).to_contain_text("<i>bad</i>")
        assert "a.md:10: ERROR" in server.printed()

        save("print(model.WORD * 3)")
        expect(page.locator("body")).to_contain_text("twotwotwo", timeout=60_000)
        expect(errors).to_have_count(0)
        family = psutil.Process(server.process.pid).children(recursive=True)
    _, left = psutil.wait_procs(family, timeout=15)
    assert [process for process in left if is_alive(process.pid)] == []


def test_it_outlives_bad_settings_and_other_builds(project, tmp_path):
    project.write("_config.yml", "title: [open\n")
    with serving_warm(project.root, tmp_path / "log") as server:
        server.wait_for("index.html", "_config.yml:2: this is not valid YAML")
        project.configure(title="Mended")
        assert "chalkbook-errors" not in server.wait_for("index.html", "Mended")
        project.build("--clean")
        project.write("index.md", "# Home\n\nAfterwards {ref}`nowhere`.\n")
        assert "index.md:3" in server.wait_for("index.html", "Afterwards")
        project.write("index.md", "# Home\n\nAt last.\n")
        assert "chalkbook-errors" not in server.wait_for("index.html", "At last")

        assert "data-build" in server.get("?highlight=last")
        assert server.get("../../_config.yml") == "HTTP 404"
        elsewhere = urllib.request.Request(server.url, headers={"Host": "book.example"})
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(elsewhere)


def test_a_new_save_stops_an_endless_loop_and_the_page_keeps_its_folds(project, browser, tmp_path):
    def save(code, before=""):
        folds = "".join(f"\n```{{toggle}}\n{word}\n```\n" for word in ("First", "Second"))
        project.write("a.md", NOTEBOOK + "# A\n" + before + cell(code) + "\n## Folds\n" + folds)

    project.configure(execute={"timeout": -1}, sphinx={"config": {"html_theme": "chalkbook"}})
    project.pages(a="")
    save("print('at', 'first')")
    with serving_warm(project.root, tmp_path / "log") as server, browser.new_context() as context:
        server.wait_for("a.html", "at first")
        page = context.new_page()
        page.goto(server.url + "a.html")
        page.locator("summary").last.click()
        save("while True: pass")
        expect(page.locator("#chalkbook-status")).to_contain_text("running a.md", timeout=60_000)
        latecomer = context.new_page()
        latecomer.goto(server.url + "a.html")
        expect(latecomer.locator("#chalkbook-status")).to_contain_text("running a.md")

        save("print('at', 'last')", before="\n```{toggle}\nNew\n```\n")
        for tab in (page, latecomer):
            expect(tab.locator("body")).to_contain_text("at last", timeout=60_000)
        folds = page.locator("details").evaluate_all("folds => folds.map((fold) => fold.open)")
        assert folds == [False, False, True]


def test_it_comes_to_rest_though_its_log_and_its_cells_write_in_the_book(project):
    wait = "import time; time.sleep(0.3)"
    writes = ["%%writefile helper.py\nA = 1", wait, "%%writefile -a helper.py\nB = 2", wait]
    writes += ["!echo hello > run-$$.txt", "print('at', 'rest')"]
    project.write("helper.py", "")
    project.write("_static/own.css", "old")
    project.write("extra.md", "---\norphan: true\n---\n# Extra\n")
    project.pages(a=NOTEBOOK + "# A\n" + "".join(map(cell, writes)))
    with serving_warm(project.root, project.root / "serve.log") as server:
        assert "at rest" in server.get("a.html")
        server.wait_for_site()
        at_rest = server.printed()
        server.wait_for_site()
        assert server.printed() == at_rest

        project.write("extra.md", "# Extra\n")
        assert server.get("extra.html") == "HTTP 404"
        project.write("_static/own.css", "new")
        assert server.get("_static/own.css") == "new"


def test_mending_a_data_file_stops_the_loop_that_it_caused(project, tmp_path):
    started = tmp_path / "started"
    code = f"n = int(open('n.txt').read())\nopen({str(started)!r}, 'w')\nwhile n: pass\n'done' * 2"
    project.configure(execute={"timeout": -1})
    project.write("n.txt", "1")
    project.pages(a=NOTEBOOK + "# A\n" + cell(code))
    with serving_warm(project.root, tmp_path / "log") as server:
        wait_for(started.exists)
        project.write("n.txt", "0")
        assert "donedone" in server.get("a.html")


def test_a_page_is_served_before_its_scripts_are_ready_but_they_wait():
    builds = Builds()
    with ThreadPoolExecutor() as pool:
        for _ in range(2):
            builds._hear({"building": True})
            builds._hear({"draft": "folder"})
            folder = pool.submit(builds.wait_for_assets)
            is_waiting = wait([folder], timeout=0.1).not_done
            builds._hear({"shipped": True})
            assert is_waiting
            assert folder.result() == "folder"
