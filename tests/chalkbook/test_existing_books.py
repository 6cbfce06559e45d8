"""Books that were written for stock Jupyter Book build unchanged."""

import re
import shutil

import pytest
from bs4 import BeautifulSoup

from support.project import Project, differing, each_place, run

pytestmark = pytest.mark.slow


def reading(site):
    """Each page's text, links and number of pictures. Maths is typeset in one and not the other."""
    pages = {}
    for path in site.glob("*.html"):
        page = BeautifulSoup(path.read_bytes(), "html.parser")
        for node in page.select(".math, script"):
            node.decompose()
        words = re.sub(r" at 0x\S+", "", page.get_text()).split()
        links = [link["href"] for link in page.select("a[href]")]
        pages[path.name] = (words, links, len(page.select("img")))
    return pages


def test_what_jupyter_book_create_writes(tmp_path):
    stock, book = tmp_path / "stock", Project(tmp_path / "ours")
    assert run("jupyter-book", "create", stock).returncode == 0
    shutil.rmtree(book.root)
    shutil.copytree(stock, book.root)
    assert run("jupyter-book", "build", "-W", stock).returncode == 0
    book.build()
    assert len(reading(book.site)) == 7
    assert reading(book.site) == reading(stock / "_build" / "html")

    book.write("markdown.md", (book.root / "markdown.md").read_text().replace("Whether", "If"))
    assert "writing 1 of 4 pages" in book.build()
    rebuilt = shutil.copytree(book.site, tmp_path / "rebuilt")
    book.build("--clean")
    assert differing(rebuilt, book.site) == []


def test_a_page_outside_the_contents_is_built_if_it_is_marked_as_an_orphan(project):
    project.pages(index="# Home\n\n[More](extra/more.md)\n\n{doc}`extra/more`\n")
    project.write("extra/more.md", "# More\n")
    project.write(".venv/pyvenv.cfg", "")
    project.write(".venv/other.md", "---\norphan: true\n---\n# Not ours\n")
    printed = each_place(project.fail())
    for line in (3, 5):
        assert f"index.md:{line}: WARNING: `extra/more` is not built: list it" in printed

    project.write("extra/more.md", "---\norphan: true\n---\n# More\n")
    project.write("404.rst", ":orphan:\n\nLost\n====\n")
    project.build()
    assert 'href="extra/more.html"' in project.html("index")
    assert "Lost" in project.html("404")
    assert not list(project.site.rglob("other.*"))


def test_an_extension_that_insists_on_the_stock_builder(project):
    project.write(
        "strict.py",
        "from sphinx.builders.html import StandaloneHTMLBuilder\n"
        "def finish(app, error):\n"
        "    if type(app.builder) is StandaloneHTMLBuilder:\n"
        "        (app.outdir / 'old.html').write_text('Moved')\n"
        "def setup(app):\n"
        "    app.connect('build-finished', finish)\n",
    )
    project.configure(sphinx={"local_extensions": {"strict": "."}})
    project.build()
    assert project.html("old") == "Moved"


def test_pages_that_autosummary_writes(project):
    project.write("_toc.yml", "format: jb-book\nroot: index\nchapters:\n- file: api\n")
    project.write("api.rst", "API\n===\n\n.. autosummary::\n   :toctree: made\n\n   tool.add\n")
    project.write("tool.py", 'def add():\n    """Add up."""\n\n\ndef setup(app):\n    pass\n')
    project.configure(
        sphinx={
            "extra_extensions": ["sphinx.ext.autodoc", "sphinx.ext.autosummary"],
            "local_extensions": {"tool": "."},
            "config": {"suppress_warnings": ["etoc.toctree"]},
        }
    )
    project.build()
    assert "Add up." in project.html("made/tool.add")
    project.write("tool.py", (project.root / "tool.py").read_text().replace("Add up", "Sum up"))
    project.build()
    assert "Sum up." in project.html("made/tool.add")


# As sphinx-exercise does, it adds to one list at each reading, and changes another as it writes.
KEEPER = """
def read(app, doctree):
    env = vars(app.env)
    gates = env.setdefault("sphinx_exercise_gated_registry", {})
    gates.setdefault(app.env.docname, []).append(len(doctree.astext()))
    env.setdefault("kept", {})[app.env.docname] = "Secret" in doctree.astext()

def written(app, doctree, page):
    app.env.kept[page] = ["written", app.env.kept[page]]

def setup(app):
    app.connect("doctree-read", read)
    app.connect("doctree-resolved", written)
"""


def test_an_extension_that_changes_its_data_as_pages_are_written(project):
    project.write("keeper.py", KEEPER)
    project.configure(sphinx={"local_extensions": {"keeper": "."}})
    project.pages(one="# One\n\nText\n")
    project.build()
    project.write("one.md", "# One\n\nLonger text\n")
    assert "writing 1 of 2 pages" in project.build()
    project.write("one.md", "# One\n\nSecret\n")
    assert "writing 2 of 2 pages" in project.build()
