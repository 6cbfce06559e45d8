"""A result is never stale, and a page is not rerun without cause."""

import os
import py_compile
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.project import NOTEBOOK, cell, ran, run
from support.serving import wait_for

pytestmark = pytest.mark.slow


def pages(project, **code):
    project.pages(**{name: NOTEBOOK + f"# {name}\n" + cell(text) for name, text in code.items()})


def edit(project, name, old, new):
    """Change a file but neither its size nor its time stamp."""
    path = project.root / name
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_only_the_edited_cell_runs(project):
    pages(project, a="print('a', 1)", b="print('b', 1)")
    assert ran(project.build()) == ["a", "b"]
    edit(project, "a.md", "# a", "# A")
    project.configure(title="Another title")
    assert ran(project.build()) == []
    edit(project, "b.md", "1)", "2)")
    assert ran(project.build()) == ["b"]
    assert "b 2" in project.html("b")
    assert ran(project.build("--clean")) == ["a", "b"]


def test_a_module_is_followed_past_its_old_bytecode(project):
    project.write("model.py", "VALUE = 111\n")
    py_compile.compile(project.root / "model.py")
    pages(project, a="import model\nprint(model.VALUE)")
    project.build()
    edit(project, "model.py", "111", "222")
    assert "model.py changed" in project.build()
    assert ">222\n" in project.html("a")
    os.utime(project.root / "model.py")
    assert ran(project.build()) == [], "a new time stamp alone is no change"


OPTIONAL = (
    "try:\n    import {0}\n    print({0}.VALUE)\nexcept (ImportError, AttributeError):\n    pass"
)


def test_source_and_prose_count_only_for_the_pages_that_use_them(project):
    for name in ("README.md", "notes/one.md", "tests/test_one.py", "model.py", "kit/data.txt"):
        project.write(name, "VALUE = 111\n")
    pages(
        project,
        imports="import model\nprint(model.VALUE)",
        reads="print(open('READ' + 'ME.md').read())",
        lists="import os\nprint(sorted(os.listdir('notes')))",
        looks="import os\nprint(os.path.exists('tests/' + 'test_' + 'two.py'))",
        shell="!true",
        starred="print('2*x.sum')",
        missing=OPTIONAL.format("extra"),
        hidden=OPTIONAL.format("mpmath"),
        package=OPTIONAL.format("kit"),
    )
    project.build()
    edit(project, "tests/test_one.py", "111", "222")
    project.write("tests/test_three.py", "")
    project.write("tests/CHANGES.md", "")
    assert ran(project.build()) == ["shell"]

    edit(project, "model.py", "111", "222")
    edit(project, "README.md", "111", "222")
    project.write("notes/two.md", "")
    project.write("tests/test_two.py", "")
    assert ran(project.build()) == ["imports", "lists", "looks", "reads", "shell"]

    project.write("kit/__init__.py", "VALUE = 333\n")
    project.build()
    assert ">333\n" in project.html("package")
    for name in ("extra.py", "mpmath.py"):
        project.write(name, "VALUE = 444\n")
    project.build()
    assert ">444\n" in project.html("missing")
    assert ">444\n" in project.html("hidden")


STAMPS = """
def stamp(app, page, source):
    from kit import late
    source[0] += late.WORD

def setup(app):
    app.connect("source-read", stamp)
"""


def test_an_extension_counts_by_the_modules_that_the_build_imports(project, tmp_path):
    for name, text in {"__init__": STAMPS, "late": "WORD = 'autumn'", "unused": "A = 1"}.items():
        project.write(f"../library/kit/{name}.py", text)
    project.configure(sphinx={"local_extensions": {"kit": str(tmp_path / "library")}})
    project.build()
    edit(project, "../library/kit/unused.py", "1", "2")
    assert "writing" not in project.build()
    edit(project, "../library/kit/late.py", "autumn", "spring")
    project.build()
    assert "spring" in project.html("index")


def test_files_read_listed_or_looked_for(project, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("far-1")
    project.write("data/one.txt", "near-1")
    with sqlite3.connect(project.root / "base.db") as base:
        base.execute("create table t (x)")
    pages(
        project,
        looks="import os\nprint('there', os.path.exists('maybe'))",
        lists="import glob\nprint('count', len(glob.glob('data/*')))",
        shell="!cat data/one.txt",
        base="import sqlite3\nprint('rows', len(list(sqlite3.connect('base.db').execute("
        "'select * from t'))))",
        far=f"print(open({str(outside)!r}).read())",
        page="print('length', len(open('index.md').read()))",
    )
    project.build()
    outside.write_text("far-2")
    assert ran(project.build()) == ["far"]
    assert "far-2" in project.html("far")
    project.write("index.md", "# Longer\n")
    assert ran(project.build()) == ["page", "shell"]
    assert "length 9" in project.html("page")

    (project.root / "maybe").mkdir()
    project.write("data/two.txt", "")
    project.write("data/one.txt", "near-2")
    with base:
        base.execute("insert into t values (1)")
    project.build()
    expected = {"looks": "there True", "lists": "count 2", "shell": "near-2", "base": "rows 1"}
    for name, text in expected.items():
        assert text in project.html(name)
    (project.root / "data/two.txt").unlink()
    assert "went" in project.build()
    assert "count 1" in project.html("lists")


def test_written_files_cause_no_endless_reruns(project):
    pages(
        project,
        log="open('runs.log', 'a').write('run')",
        clock="import time, pathlib\nf = pathlib.Path('t.txt')\nf.write_text(str(time.time()))\n"
        "len(f.read_text()) > 0",
        shell="!date +%N > stamp.txt",
        quiet="print(1)",
    )
    project.build()
    assert ran(project.build()) == []
    (project.root / "t.txt").unlink()
    assert "clock" in ran(project.build())
    assert ran(project.build()) == []


def test_a_page_sees_what_an_earlier_page_wrote(project):
    scratch = "import time\nopen('tmp.txt', 'w').write('{0}' * 3)\ntime.sleep(0.5)\n"
    scratch += "print(open('tmp.txt').read())"
    pages(
        project,
        a="import time\ntime.sleep(0.5)\nout = open('shared.txt', 'w')\nout.write('v' + '1');",
        b="print('got', open('shared.txt').read())",
        c=scratch.format("c"),
        d=scratch.format("d"),
    )
    project.build(env={"CHALKBOOK_WORKERS": "4"})
    assert "got v1" in project.html("b")
    assert "ccc" in project.html("c")
    assert "ddd" in project.html("d")
    edit(project, "a.md", "'1'", "'2'")
    assert ran(project.build()) == ["a", "b"]
    assert "got v2" in project.html("b")
    assert ran(project.build()) == []
    edit(project, "a.md", "'2'", "'1'")
    assert ran(project.build()) == ["a", "b"], "the old result of `a` would not write the file"
    assert "got v1" in project.html("b")


def test_checks_run_side_by_side_and_again_only_for_what_they_use(project, tmp_path):
    def meeting(mine, theirs):
        """In the check, but not in the page's own run, wait for the other page's check."""
        code = (
            "import os, time\nif not os.path.exists('index.md'):\n"
            f"    os.makedirs({str(tmp_path / mine)!r}, exist_ok=True)\n"
            f"    while not os.path.exists({str(tmp_path / theirs)!r}):\n        time.sleep(0.01)"
        )
        return NOTEBOOK + f"# {mine}\n" + cell(code, ":tags: [live]\n")

    project.write("README.md", "Before")
    project.pages(a=meeting("here", "there"), b=meeting("there", "here"))
    assert "[2/2] ran a check" in project.build(env={"CHALKBOOK_WORKERS": "2"})
    assert "data-code" in project.html("a")
    project.write("README.md", "After")
    assert "ran " not in project.build()


CANCELS_THEN_BUILDS = """
import sys
from pathlib import Path
from chalkbook.commands.project import open_book
from chalkbook.core.workspace import BuildOutdated

root = Path(sys.argv[1])
page, text = root / "a.md", (root / "a.md").read_text()

def cancel(app, waiting):
    if waiting == {str(page)} and (root / "../shared.txt").read_text() == "spoilt":
        raise BuildOutdated

with open_book(root) as app:
    app.build()
    listener = app.connect("chalkbook-waiting", cancel)
    page.write_text(text.replace("'good');", "'spoilt')\\nwhile True: pass"))
    (root / "c.md").write_text((root / "c.md").read_text().replace("(1)", "(2)"))
    app.build()
    print("CANCELLED" * app.builder.was_outdated, flush=True)
    app.disconnect(listener)
    page.write_text(text)
    app.build()
"""


def test_a_cancelled_build_keeps_what_had_finished_and_leaves_nothing_stale(project, tmp_path):
    (tmp_path / "shared.txt").write_text("good")
    (tmp_path / "cancels.py").write_text(CANCELS_THEN_BUILDS)
    pages(
        project,
        a="import pathlib\npathlib.Path('../shared.txt').write_text('good');",
        b="print('got', open('../shared.txt').read())",
        c="print(1)",
    )
    printed = run("cancels", project.root, cwd=tmp_path, timeout=100).stdout
    assert ran(printed.partition("CANCELLED")[2]) == ["a", "b"], printed
    assert "got good" in project.html("b")
    assert ">2\n" in project.html("c")


def test_a_file_saved_while_its_page_runs_is_not_missed(project, tmp_path):
    read, saved = tmp_path / "read", tmp_path / "saved"
    project.write("data.txt", "old")
    code = (
        f"import pathlib, time\nprint('value', open('data.txt').read())\nopen({str(read)!r}, 'w')\n"
        f"while not pathlib.Path({str(saved)!r}).exists():\n    time.sleep(0.01)"
    )
    pages(project, a=code)
    with ThreadPoolExecutor() as pool:
        build = pool.submit(project.build)
        wait_for(read.exists)
        project.write("data.txt", "new")
        saved.touch()
        build.result()
    assert "value new" in project.html("a")


def test_results_go_where_the_cache_setting_says(project):
    project.configure(execute={"cache": "kept/cache"})
    pages(project, a="print(1)")
    project.build()
    shutil.rmtree(project.root / "_build")
    assert ran(project.build()) == []
    assert ran(project.build("--clean")) == ["a"]


def test_a_new_package_version_reruns_the_page(project, tmp_path):
    packages = tmp_path / "packages"
    (packages / "thing-1.0.dist-info").mkdir(parents=True)
    env = {"PYTHONPATH": os.pathsep.join([str(packages), *filter(None, sys.path)])}
    pages(project, a="print(1)")
    project.build(env=env)
    (packages / "thing-1.0.dist-info").rename(packages / "thing-1.1.dist-info")
    assert "a package changed" in project.build(env=env)


def test_a_page_does_not_start_with_the_libraries_of_another(project):
    project.write("helper.py", "import sys\nBEFORE = 'matplot' 'lib' in sys.modules\n")
    pages(
        project,
        a="import matplotlib.pyplot",
        b="import helper\nprint('loaded', helper.BEFORE)",
        c="import sys\nprint('loaded', 'matplotlib.pyplot' in sys.modules)",
    )
    project.build(env={"CHALKBOOK_WORKERS": "1"})
    assert "loaded False" in project.html("b")
    assert "loaded True" in project.html("c")


def test_a_loaded_file_that_changes_while_the_cells_run_is_shown_as_it_ends_up(project):
    project.write("snippet.py", "print('old' * 2)")
    project.pages(
        a=NOTEBOOK + "# A\n" + cell("", ":load: snippet.py\n"),
        b=NOTEBOOK + "# B\n" + cell("%%writefile snippet.py\nprint('new' * 2)"),
    )
    project.build()
    assert "newnew" in project.html("a")


def test_a_module_warns_on_every_page_that_imports_it(project):
    project.write("odd.py", "SAME = 1 is 1\n")
    pages(project, a="import odd", b="import odd", c="import odd")
    project.build(env={"CHALKBOOK_WORKERS": "1"})
    assert all("SyntaxWarning" in project.html(page) for page in "abc")
