"""Nothing is stale when its input lies beside the book."""

import contextlib
import sqlite3
import sys

import pytest

from support.project import NOTEBOOK, cell, ran
from support.serving import serving_warm

pytestmark = pytest.mark.slow

READER = "def read(name):\n    return open(name + '.txt').read()\n"
POOL = """import multiprocessing, reader
with multiprocessing.get_context({!r}).Pool(1) as pool:
    print(pool.map(reader.read, ['../' + 'worker']))"""
QUERY = """import sqlite3
base = sqlite3.connect('file:../' + 'my%20base?mode=ro', uri=True)
print(base.execute('select * from t').fetchall())"""
IN_C = """import ctypes, pathlib
where = pathlib.Path('..') / ('in' + '-c' + '.txt')
c, text = ctypes.CDLL(None), ctypes.create_string_buffer(20)
c.read(c.open(bytes(where), 0), text, 19)
print(text.value)"""
CODE = {
    "database": QUERY,
    "forked": POOL.format("fork"),
    "spawned": POOL.format("spawn"),
    "script": f"!{sys.executable} -c \"import reader; print(reader.read('../' + 'worker'))\"",
    "shell": "name = 'shell'\n!cat ../{name}.txt",
    "library": IN_C,
    "listing": "!ls ../terms",
    "variable": "import os\nprint(os.environ['CHALKBOOK_COURSE'])",
    "quiet": "print(1)",
}


def test_files_that_cells_reach_in_other_ways(project, tmp_path):
    def save(word):
        for name in ("worker", "shell", "in-c"):
            (tmp_path / f"{name}.txt").write_text(word)
        project.write(f"../terms/{word}", "")
        with base:
            base.execute("insert into t values (?)", [word])
        return {"CHALKBOOK_COURSE": word}

    project.write("reader.py", READER)
    project.pages(**{name: NOTEBOOK + f"# {name}\n" + cell(code) for name, code in CODE.items()})
    with contextlib.closing(sqlite3.connect(tmp_path / "my base")) as base:
        base.execute("pragma journal_mode = wal")  # its rows then lie in a second file
        base.execute("create table t (x)")
        project.build(env=save("autumn"))
        assert ran(project.build(env={"CHALKBOOK_COURSE": "autumn"})) == []
        assert "quiet" not in ran(project.build(env=save("spring")))
    assert [name for name in CODE if "spring" not in project.html(name)] == ["quiet"]


def beside(project, word):
    files = {
        "static/shared.css": f"/* {word} */",
        "extra/robots.txt": word,
        "logo.svg": f"<svg xmlns='http://www.w3.org/2000/svg'><title>{word}</title></svg>",
        "part.md": f"Included in {word}.\n",
        f"data/{word}.csv": "",
        "mpl/matplotlibrc": f"font.family: {word}\n",
    }
    return {
        name: lambda n=name, t=text: project.write(f"../{n}", t) for name, text in files.items()
    }


# Where each of those files shows in the site.
SHOWN_IN = {
    "shared.css": "_static/shared.css",
    "robots.txt": "robots.txt",
    "logo.svg": "_static/logo.svg",
    "part.md": "index.html",
    ".csv": "listing.html",
    "matplotlibrc": "plot.html",
}


def test_each_outside_file_under_serve_and_under_build(project, tmp_path, monkeypatch):
    monkeypatch.setenv("MATPLOTLIBRC", str(tmp_path / "mpl"))
    paths = {"html_static_path": ["../static"], "html_extra_path": ["../extra"]}
    project.configure(logo="../logo.svg", sphinx={"config": paths | {"html_theme": "chalkbook"}})
    project.pages(
        index="# Home\n\n```{include} ../part.md\n```\n",
        listing=NOTEBOOK + "# L\n" + cell("import os\nsorted(os.listdir('../data'))"),
        plot=NOTEBOOK + "# P\n" + cell("import matplotlib\nmatplotlib.rcParams['font.family']"),
    )
    for save in beside(project, "autumn").values():
        save()
    with serving_warm(project.root, tmp_path / "log") as server:
        server.wait_for("index.html", "autumn")
        saves = beside(project, "spring").values()
        for save, shown in zip(saves, SHOWN_IN.values(), strict=True):
            assert "spring" not in server.get(shown)
            save()
            server.wait_for(shown, "spring")
        server.wait_for_site()
    for save in list(beside(project, "winter").values())[:3]:
        save()
    assert ran(project.build()) == []
    for shown in list(SHOWN_IN.values())[:3]:
        assert "winter" in (project.site / shown).read_text()


def test_serve_sees_the_arrival_of_an_outside_file_that_was_missing(project, tmp_path):
    project.pages(
        index="# Home\n\n```{include} ../part.md\n```\n",
        a=NOTEBOOK + "# A\n" + cell("print(open('../data.txt').read())"),
    )
    with serving_warm(project.root, tmp_path / "log") as server:
        server.wait_for("a.html", "FileNotFoundError")
        project.write("../data.txt", "arrived")
        server.wait_for("index.html", "file not found")
        project.write("../part.md", "Here now.")
        assert "chalkbook-errors" not in server.wait_for("index.html", "Here now.")
        assert "arrived" in server.get("a.html")
