"""Cells give what a stock kernel gives, and a cell that goes wrong stops the build."""

import json
import re
import signal
import subprocess
import sys

import nbformat
import psutil
import pytest

from support.project import NOTEBOOK, Project, cell, each_place, ran, run
from support.serving import wait_for

pytestmark = pytest.mark.slow

KINDS_OF_OUTPUT = [
    "import sys\nprint('out')\nsys.stdout.flush()\nprint('err', file=sys.stderr)",
    "from IPython.display import HTML, Math, display\ndisplay(HTML('<b>rich</b>'), Math('x^2'))",
    "import pandas as pd\npd.DataFrame([range(30)])",
    "import matplotlib.pyplot as plt\nplt.plot([1, 3, 2]);",
    "from myst_nb import glue\nglue('answer', 42)",
    "%%capture hidden\nprint('not shown')",
    "!echo from a shell",
    "%precision 2\n3.14159",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')",
    "handle = display('first', display_id=True)\nhandle.update('second')",
    "__name__, sorted(name for name in globals() if 'chalk' in name)",
]


def line_of(project, name, text):
    lines = (project.root / name).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_outputs_are_those_of_a_stock_kernel(tmp_path):
    def outputs(book):
        notebook = json.loads((book.root / "_build/jupyter_execute/a.ipynb").read_text())
        return [cell.get("outputs") for cell in notebook["cells"]]

    ours, stock = Project(tmp_path / "ours"), Project(tmp_path / "stock")
    for book in (ours, stock):
        book.pages(a=NOTEBOOK + "# A\n" + "".join(map(cell, KINDS_OF_OUTPUT)))
    ours.build()
    command = "from jupyter_book.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", command, "build", stock.root], check=True)
    assert outputs(ours) == outputs(stock)


def test_each_page_starts_clean_and_draws_its_own_numbers(project):
    code = (
        "import numpy as np\nprint('marked', hasattr(np, 'mark'))\nnp.mark = 1\n"
        "print('drew', np.random.random())"
    )
    project.pages(**{name: NOTEBOOK + f"# {name}\n" + cell(code) for name in "abc"})
    project.build(env={"CHALKBOOK_WORKERS": "1"})
    assert all("marked False" in project.html(name) for name in "abc")
    assert len({re.search(r"drew (0\.\d+)", project.html(name))[1] for name in "abc"}) == 3


def test_eval_takes_the_value_at_its_place_and_survives_a_prose_edit(project):
    caption = "---\nmystnb:\n  figure:\n    caption: Caption {eval}`x + 1`.\n---\n"
    page = (
        NOTEBOOK + "# A\n" + cell("x = 1") + "\nFirst {eval}`x`.\n"
        + cell("x = 2", ":tags: [remove-cell]\n")
        + "\n```{note}\nThen {eval}`f\"{x:.1f}'s\"`.\n```\n"
        + cell("x", caption)
        + "\n```md\nQuoted: {eval}`undefined`\n```\n"
    )  # fmt: skip
    project.pages(a=page)
    project.build()
    project.write("a.md", page.replace("First", "At first"))
    assert ran(project.build()) == []
    text = re.sub(r"<[^>]+>", "", project.html("a"))
    assert "At first 1." in text
    assert re.search(r"Then 2\.0['’]s\.", text)
    assert "Caption 3." in text


def test_every_failing_page_is_named_with_its_line_on_every_run(project):
    faults = {
        "raises": "x = 1\n1 / 0  # here",
        "hangs": "while True: pass  # here",
        "exits": "import sys; sys.exit(0)  # here",
        "quits": "exit()  # here",
        "dies": "import os; os._exit(0)  # here",
        "killed": "import os; os.kill(os.getpid(), 9)  # here",
        "asks": "input()  # here",
        "rows": "import altair as alt, pandas as pd  # here\n"
        "alt.Chart(pd.DataFrame({'x': range(6000)})).mark_tick()",
    }
    pages = {
        name: NOTEBOOK + f"# {name}\n\n" + cell("pass") + cell(code, ":tags: [hide-input]\n\n")
        for name, code in faults.items()
    }
    pages["hangs"] = pages["hangs"].replace("file_format", "execution: {timeout: 1}\nfile_format")
    project.pages(**pages)
    for _ in range(2):
        printed = each_place(project.fail())
        for name in faults:
            assert f"{name}.md:{line_of(project, f'{name}.md', '# here')}: ERROR" in printed
    for phrase in ("ZeroDivisionError", "timed out after 1 s", "its own process", "Aggregate"):
        assert phrase in printed
    assert (project.site / "BUILD-INCOMPLETE.txt").exists()


def test_faults_in_the_text_have_their_true_lines(project):
    nested = "\n````{note}\n```{code-cell} python\nprint(1)\n```\n````\n"
    project.pages(
        a="\n\n" + NOTEBOOK + "\n# A\n" + cell("print(6 * 7)") + "\n\nSee {ref}`nowhere`.\n"
        "\nIt is {eval}`missing`.\n" + nested,
        plain="# Plain\n" + cell("print(1)"),
    )
    printed = project.fail()
    assert re.search(rf"a.md:{line_of(project, 'a.md', 'nowhere')}: .*nowhere", printed)
    assert re.search(rf"a.md:{line_of(project, 'a.md', 'missing')}: .*NameError", printed)
    assert re.search(r"a.md:\d+: .*would not run.*top level", printed)
    assert re.search(r"plain.md:3: .*file_format: mystnb", printed)
    assert ">42\n" in project.html("a"), "blank lines before the front matter do not matter"


def test_pages_that_cannot_be_read(project):
    project.pages(a=NOTEBOOK + "# A\n" + cell("1", "---\ntags: [open\n---\n"), b="", c="")
    project.write("b.md", "# B\n\ncafé\n".encode("cp1252"))
    (project.root / "c.md").unlink()
    project.write("c.ipynb", '{\n"cells": [\n')
    printed = project.fail()
    for place in ("a.md:8: ", "b.md:3: ", "c.ipynb:3: "):
        assert place + "ERROR: this page cannot be read" in printed


def test_execute_settings_and_tags(project):
    saved = nbformat.v4.new_code_cell("print('fresh')")
    saved.outputs = [nbformat.v4.new_output("stream", text="saved" + "-output")]
    title = nbformat.v4.new_markdown_cell("# Saved")
    project.pages(
        tags=NOTEBOOK + "# T\n" + cell("1 / 0", ":tags: [raises-exception]\n")
        + cell("raise KeyError", ":tags: [skip-execution]\n")
        + cell("import os\nprint('beside', os.path.exists('_toc.yml'))"),
        skipped=NOTEBOOK + "# S\n" + cell("1 / 0"),
        saved="",
    )  # fmt: skip
    (project.root / "saved.md").unlink()
    project.write("saved.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=[title, saved])))

    project.configure(execute={"exclude_patterns": ["skip*"]})
    assert ran(project.build()) == ["tags"]
    assert "ZeroDivisionError" in project.html("tags")
    assert "beside True" in project.html("tags")
    assert "saved-output" in project.html("saved")

    settings = {"execute_notebooks": "force", "allow_errors": True, "run_in_temp": True}
    project.configure(execute=settings)
    assert ran(project.build()) == ["saved", "skipped", "tags"]
    assert "beside False" in project.html("tags")
    assert "saved-output" not in project.html("saved")

    project.configure(execute={"execute_notebooks": "off"})
    assert ran(project.build()) == []
    assert "ZeroDivisionError" not in project.html("tags")


def test_a_page_that_sets_the_environment_does_so_before_its_imports(project):
    code = "import os, sys\nos.environ['X'] = '1'\nprint('early', 'pandas' in sys.modules)"
    project.pages(a=NOTEBOOK + "# A\n" + cell(code))
    project.build()
    assert "early False" in project.html("a")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_build_leaves_no_process(project, tmp_path, how):
    started = tmp_path / "started"
    code = f"import subprocess\nsubprocess.run('touch {started}; sleep 300', shell=True)"
    project.configure(execute={"timeout": -1})
    project.pages(a=NOTEBOOK + "# A\n" + cell(code))
    command = [sys.executable, "-m", "chalkbook", "build", project.root]
    build = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_for(started.exists)
    family = psutil.Process(build.pid).children(recursive=True)
    assert len(family) >= 3
    build.send_signal(how)
    assert "Traceback" not in build.communicate(timeout=30)[1]
    assert build.returncode != 0

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_for(lambda: not any(map(alive, family)), seconds=15)


def test_a_folder_that_is_not_a_book(tmp_path):
    result = run("chalkbook", "build", tmp_path)
    assert result.returncode == 1
    assert "_toc.yml is missing" in result.stdout
    assert not list(tmp_path.iterdir())
