"""We delete only what we wrote, and run only what the author shows."""

import json
import re

import pytest

from support.project import NOTEBOOK, Project, cell, contents, differing, ran, run

pytestmark = pytest.mark.slow

OURS = {"sphinx": {"extra_extensions": ["chalkbook"], "config": {"html_theme": "chalkbook"}}}


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"my own {name}")
    return {name: f"my own {name}".encode() for name in names}


def sphinx_build(book, site):
    assert run("jupyter-book", "config", "sphinx", book).returncode == 0
    return run("sphinx", book, site)


def test_sphinx_build_into_the_folder_above_the_book(tmp_path):
    book = Project(tmp_path / "book")
    book.configure(**OURS)
    book.pages(a="# A\n")
    plant(tmp_path, "thesis.tex", ".git/HEAD", "jupyter_execute/notes.txt")
    before = contents(tmp_path)
    assert f"The HTML pages are in {tmp_path}." in sphinx_build(book.root, tmp_path).stdout
    book.pages()
    before["book/_toc.yml"] = (book.root / "_toc.yml").read_bytes()
    assert sphinx_build(book.root, tmp_path).returncode == 0
    assert before.items() <= contents(tmp_path).items()
    assert (tmp_path / "index.html").exists() and not (tmp_path / "a.html").exists()


def test_a_linked_site_keeps_its_other_files_and_loses_our_old_ones(project, tmp_path):
    public, pictures = tmp_path / "public_html", tmp_path / "pictures"
    names = "cv.pdf _static/mine.css _files/a.txt _downloads/b.txt part/c.html .git/HEAD"
    own = plant(public, *names.split())
    photos = plant(pictures, "cat.png")
    (public / "_images").symlink_to(pictures)
    (public / "empty").mkdir()
    project.site.parent.mkdir()
    project.site.symlink_to(public)
    project.write("dot.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>")
    project.pages(**{"part/a": "# A\n\n![A dot](../dot.svg)\n", "b": "# B\n"})
    project.build()
    assert (pictures / "dot.svg").exists()

    (public / "b.html").write_text("edited by hand")
    project.pages()
    project.build("--clean")
    assert (own | {"b.html": b"edited by hand"}).items() <= contents(public).items()
    assert contents(pictures) == photos and (public / "_images").is_symlink()
    assert (public / "empty").is_dir() and not (public / "part/a.html").exists()


def test_a_file_that_has_the_name_of_one_of_ours(project, tmp_path):
    target = plant(tmp_path, "target.html")
    own = plant(project.site, "index.html", "_static")
    (project.site / "search.html").symlink_to(tmp_path / "target.html")
    printed = project.fail()
    for name in ("index.html", "_static", "search.html"):
        assert f"_build/html/{name}" in printed
    assert own.items() <= contents(project.site).items()
    assert (tmp_path / "target.html").read_bytes() == target["target.html"]

    for name in ("index.html", "_static", "search.html"):
        (project.site / name).unlink()
    project.build()
    (project.site / "index.html").write_text("edited by hand")
    assert "moved 1 file(s)" in project.build()
    assert "Home" in project.html("index")
    assert contents(project.root / "_build/replaced") == {"html/index.html": b"edited by hand"}


def test_a_site_that_stock_jupyter_book_made_is_taken_over(project, tmp_path):
    project.pages(exam="# Exam\n")
    assert run("jupyter-book", "build", project.root).returncode == 0
    stock = project.html("index")
    # This is the author's only copy, and the site is told to take it from where it lies.
    plant(project.site, "syllabus.txt")
    project.pages()
    project.configure(sphinx={"config": {"html_extra_path": ["_build/html/syllabus.txt"]}})
    run("chalkbook", "build", project.root)
    project.configure(**OURS)
    project.build()
    assert (project.site / "syllabus.txt").exists() and not list(project.site.rglob("exam.*"))
    assert "book.css" in project.html("index")
    assert (project.root / "_build/replaced/html/index.html").read_text() == stock


def test_other_uses_of_jupyter_book_leave_the_site_whole(project):
    project.configure(**OURS)
    project.pages(a="# A\n")
    project.build()
    whole = contents(project.site)
    assert run("jupyter-book", "build", project.root, "--builder", "linkcheck").returncode == 0
    assert run("jupyter-book", "build", project.root / "a.md").returncode == 0
    assert whole.items() <= contents(project.site).items()


def test_the_list_of_our_files_cannot_reach_outside_the_site(project):
    project.build()
    listed = json.loads((project.site / ".chalkbook-files.json").read_text())
    project.write("copy.html", (project.site / "index.html").read_bytes())
    for name in ("../../copy.html", str(project.root / "copy.html")):
        listed[name] = listed["index.html"]
    (project.site / ".chalkbook-files.json").write_text(json.dumps(listed))
    project.pages(a="# A\n")
    project.build()
    assert (project.root / "copy.html").exists()

    (project.site / ".chalkbook-files.json").write_bytes(b"")
    project.pages()
    project.build()
    assert not (project.site / "a.html").exists(), "a damaged list has a spare"


def test_a_damaged_cache_heals(project, tmp_path):
    chart = (
        "import altair as alt\nalt.Chart(alt.Data(values=[{'x': 1}])).mark_bar().encode(x='x:Q')"
    )
    steps = "\n```{derivation}\n1 + 1 = 2 % counting\n```\n"
    project.configure(**OURS)
    project.pages(a=NOTEBOOK + "# A\n\n$x$\n" + cell(chart) + steps, b="# B\n")
    project.build("--to", "notebooks")
    whole = contents(project.site)
    for folder, damage in [("_build/.chalkbook", lambda old: old[:-9]), ("_build", lambda _: b"")]:
        for name, old in contents(project.root / folder).items():
            (project.root / folder / name).write_bytes(damage(old))
        project.build("--to", "notebooks")
        assert contents(project.site) == whole
    assert ran(project.build("--to", "notebooks")) == []

    # Only the result and the figure, so that the records which name them stay.
    for path in (project.root / "_build/.chalkbook").glob("*/*"):
        if path.is_file() and re.search(rb'"cells"|"svg"', path.read_bytes()):
            path.write_bytes(b"")
    project.write("a.md", (project.root / "a.md").read_text() + "\nMore.\n")
    assert ran(project.build()) == ["a"]
    rebuilt = Project(tmp_path / "copy")
    project.site.rename(rebuilt.root / "site")
    project.build("--clean")
    assert differing(rebuilt.root / "site", project.site) == []


DIRECTIVES = """
from docutils import nodes
from sphinx.util.docutils import SphinxDirective

class Listing(SphinxDirective):
    has_content = True
    def run(self):
        return [nodes.literal_block("", "\\n".join(self.content))]

class Box(Listing):
    def run(self):
        return self.parse_content_to_nodes()

def setup(app):
    app.add_directive("listing", Listing)
    app.add_directive("box", Box)
"""
NOT_SHOWN = [
    "<!-- ROLE -->",
    "Text <!-- ROLE --> text.",
    "<!--\n\nROLE\n\n```{eval} CALL\n```\n\n-->",
    "Text <!-- a -- ROLE\n\nROLE -->",
    "% ROLE",
    "```{only} latex\nROLE\n```",
    "```text\nROLE\n```",
    "~~~\nROLE\n~~~",
    "`` ROLE ``",
    "    ROLE",
    "```{code-block} md\nROLE\n```",
    "````{note}\n% ROLE\n\n```md\nROLE\n```\n````",
    "- > <!-- ROLE -->",
    "```{listing}\nROLE\n```",
    '+++ {"tags": ["remove-cell"]}\n\nROLE\n\n+++',
]


def test_an_expression_runs_only_if_its_value_is_shown(project):
    hidden = [
        form.replace("ROLE", "{eval}`CALL`").replace("CALL", f"mark({number})")
        for number, form in enumerate(NOT_SHOWN)
    ]
    setup = cell("def mark(number):\n    open(f'ran-{number}', 'w').close()\nx = 6")
    shown = "In {eval}`x * 7`.\n\n```{box}\nBoxed {eval}`x * 8`.\n```\n\n```{include} part.txt\n```"
    project.write("own.py", DIRECTIVES)
    project.write("part.txt", "Included {eval}`x * 9`.\n")
    project.configure(sphinx={"local_extensions": {"own": "."}})
    page = NOTEBOOK + "(a)=\n# A\n" + setup + "\n\nText.\n\n".join(["", *hidden, shown])
    project.pages(a=page)
    project.build()
    assert list(project.root.glob("ran-*")) == []
    text = re.sub(r"<[^>]+>", "", project.html("a"))
    assert "In 42." in text and "Boxed 48." in text and "Included 54." in text
    project.write("a.md", page + "\n\nMore.\n")
    assert ran(project.build()) == []
