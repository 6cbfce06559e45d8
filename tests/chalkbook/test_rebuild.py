"""Any rebuild equals a clean build, byte for byte."""

import copy
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.project import NOTEBOOK, Project, cell, contents, differing
from support.serving import serving_warm

pytestmark = pytest.mark.slow

CODE = """import altair as alt, model
from myst_nb import glue
value = model.SCALE * int(open("data.txt").read()) + {number}
glue("value", value, display=False)
points = alt.Data(values=[{{"x": 0}}, {{"x": value}}])
alt.Chart(points).mark_bar(clip=True).encode(x="x:Q", color="x:Q")"""
FIGURE = "---\nmystnb:\n  figure:\n    name: figure-{key}\n    caption: {caption}\n---\n"
THEOREM = "\n```{{theorem}}\n{options}It holds.\n```\n"
EDITS = "prose cell module data title toc config delete rename undo theorem style"
EDITS += " heading label reference caption import"


class Book:
    """A small book whose pages refer to one another, and the edits that an author makes."""

    def __init__(self, rng, theme):
        self.rng = rng
        chapters = [
            {"key": key, "file": key, "title": key, "words": "words", "number": 1, "theorems": 0}
            | {"headings": 0, "label": key, "refers_to": "a", "caption": "A chart.", "extra": 0}
            for key in "abcd"
        ]
        self.now = {"chapters": chapters, "scale": 2, "data": 3, "title": "Book", "style": 0}
        self.theme = theme
        self.history = []

    def edit(self, kind):
        if kind == "undo":
            self.now = self.history.pop() if self.history else self.now
            return
        self.history.append(copy.deepcopy(self.now))
        chapters, fresh = self.now["chapters"], self.rng.randrange(10, 10**6)
        chapter = self.rng.choice(chapters)
        targets = [one["key"] for one in chapters[1:] if one["key"] != chapter["refers_to"]]
        if kind == "toc":
            chapters.append(chapters.pop(0))
        elif kind == "delete":
            chapters.remove(chapter)
        else:
            part, key, value = {
                "prose": (chapter, "words", f"word{fresh}\n\n" * self.rng.randint(1, 3)),
                "cell": (chapter, "number", fresh),
                "title": (chapter, "title", f"Title {fresh}"),
                "rename": (chapter, "file", f"page{fresh}"),
                "theorem": (chapter, "theorems", chapter["theorems"] + 1),
                "heading": (chapter, "headings", chapter["headings"] + 1),
                "label": (chapter, "label", fresh),
                "reference": (chapter, "refers_to", self.rng.choice(targets)),
                "caption": (chapter, "caption", f"Chart {fresh}."),
                "import": (chapter, "extra", fresh),
                "module": (self.now, "scale", fresh),
                "data": (self.now, "data", fresh),
                "config": (self.now, "title", f"Book {fresh}"),
                "style": (self.now, "style", fresh),
            }[kind]
            part[key] = value

    def files(self):
        chapters = self.now["chapters"]
        config = {"title": self.now["title"], "sphinx": {"config": {"html_theme": self.theme}}}
        listed = [{"file": chapter["file"]} for chapter in chapters]
        toc = {"format": "jb-book", "root": "index", "options": {"numbered": True}}
        files = {
            "_config.yml": yaml.safe_dump(config),
            "_toc.yml": yaml.safe_dump(toc | {"chapters": listed}),
            "_static/own.css": f"p {{ z-index: {self.now['style']} }}",
            "index.md": "# Home\n\n```{tableofcontents}\n```\n",
            "model.py": f"SCALE = {self.now['scale']}\n",
            "data.txt": str(self.now["data"]),
        }
        for chapter in chapters:
            key, first = chapter["key"], chapters[0]
            other = next((one for one in chapters if one["key"] == chapter["refers_to"]), first)
            files[f"extra_{key}.py"] = f"import model\nVALUE = model.SCALE + {chapter['extra']}\n"
            files[f"{chapter['file']}.md"] = (
                f"{NOTEBOOK}(chapter-{key})=\n# {chapter['title']}\n\n{chapter['words']} $x^2$\n"
                + "".join(f"\n## Added {number}\n" for number in range(chapter["headings"]))
                + cell(CODE.format(**chapter), FIGURE.format(**chapter))
                + cell(f"import extra_{key}\nextra_{key}.VALUE") * bool(chapter["extra"])
                + THEOREM.format(options="") * chapter["theorems"]
                + THEOREM.format(options=f":label: theorem-{key}\n")
                + f"\n(part-{chapter['label']})=\n## Part\n\n"
                + f"$$y = 1$$ (equation-{key})\n\nHere {{eval}}`value`. See "
                + "{{ref}}`chapter-{key}`, {{ref}}`theorem-{key}`, {{numref}}`figure-{key}`, "
                "{{eq}}`equation-{key}` and {{glue}}`{file}.md::value`.\n".format(**first)
                + "\n{{numref}}`part-{label}`, {{ref}}`figure-{key}`, {{doc}}`{file}`.\n".format(
                    **other
                )
            )
        return files

    def save(self, root):
        files = self.files()
        for old in root.glob("*.md"):
            if old.name not in files:
                old.unlink()
        for name, text in files.items():
            path = root / name
            path.parent.mkdir(exist_ok=True)
            if not path.exists() or path.read_text() != text:
                path.write_text(text)


def clean_site(book, folder):
    shutil.rmtree(folder, ignore_errors=True)
    clean = Project(folder)
    book.save(clean.root)
    clean.build()
    return clean.site


@pytest.mark.parametrize(("seed", "theme"), [(1, "sphinx_book_theme"), (2, "chalkbook")])
def test_random_edits_under_build_and_under_serve(tmp_path, seed, theme):
    rng = random.Random(seed)
    book, built, served = (
        Book(rng, theme),
        Project(tmp_path / "built"),
        Project(tmp_path / "served"),
    )
    for project in (built, served):
        book.save(project.root)
    built.build()
    kinds = EDITS.split()
    rng.shuffle(kinds)
    with serving_warm(served.root, tmp_path / "log") as server:
        for kind in kinds:
            server.get("index.html")
            before = book.files()
            # `serve` first starts on another edit, which is taken back in the middle of its build.
            book.edit(rng.choice(["prose", "cell", "heading", "theorem", "title"]))
            book.save(served.root)
            time.sleep(rng.uniform(0, 0.5))
            book.edit("undo")
            book.edit(kind)
            assert book.files() != before, f"{kind} changed nothing"
            for project in (built, served):
                book.save(project.root)
            first = server.get(f"{book.now['chapters'][0]['file']}.html")
            built.build()
            clean = clean_site(book, tmp_path / "clean")
            assert differing(built.site, clean) == [], kind
            page = (clean / f"{book.now['chapters'][0]['file']}.html").read_text(encoding="utf-8")
            assert first.startswith(page), f"the first answer after {kind} was an old page"
            server.wait_for_site()
            assert differing(served.site, clean) == [], kind


def test_an_edit_writes_only_the_pages_that_it_reaches(project):
    book = Book(random.Random(3), "chalkbook")
    book.save(project.root)
    project.build()
    book.edit("prose")
    book.save(project.root)
    assert "writing 1 of 5 pages" in project.build()
    assert "writing" not in project.build()
    # Only the last chapter has a new heading, and only the third looks at its numbers.
    book.now["chapters"][2]["refers_to"] = "d"
    book.save(project.root)
    project.build()
    book.now["chapters"][3]["headings"] = 1
    book.save(project.root)
    assert "writing 3 of 5 pages" in project.build(), "those two, and the table of contents"
    assert "Section 4.2" in project.html("c")
    project.write("README.md", "Read me.")
    project.build()
    project.write("README.md", "Read me again.")
    assert "writing" not in project.build()


def test_a_sidebar_of_titles_follows_a_second_title_but_not_a_heading(project):
    project.pages(a="# A\n\n## One\n", b="# B\n")
    project.build()
    project.write("a.md", "# A\n\n## One\n\n## Two\n")
    assert "writing 1 of 3 pages" in project.build()

    # Jupyter Book's theme drops a page's second title, so we need a sidebar of our own.
    project.write("_templates/page.html", "{{ toctree(titles_only=True, includehidden=True) }}")
    project.configure(sphinx={"config": {"html_theme": "basic", "templates_path": ["_templates"]}})
    project.build()
    for title in ("Second", "Renamed"):
        project.write("a.md", f"# A\n\n## One\n\n# {title}\n")
        project.build()
        assert title in project.html("b")


def test_a_build_killed_at_any_moment_does_no_harm(project, tmp_path):
    rng = random.Random(4)
    book = Book(rng, "chalkbook")
    book.save(project.root)
    command = [sys.executable, "-m", "chalkbook", "build", project.root]
    started = time.monotonic()
    subprocess.run(command, check=True)
    usual = time.monotonic() - started
    for kind in ("module", "title", "cell", "rename"):
        book.edit(kind)
        book.save(project.root)
        build = subprocess.Popen(command)
        time.sleep(rng.uniform(0.2, 0.9) * usual)
        build.kill()
        build.wait()
        project.build()
        assert differing(project.site, clean_site(book, tmp_path / "clean")) == [], kind


def test_two_builds_at_once(project, tmp_path):
    book = Book(random.Random(5), "chalkbook")
    book.save(project.root)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: project.build(), range(2)))
    assert differing(project.site, clean_site(book, tmp_path / "clean")) == []


def test_the_same_bytes_anywhere(tmp_path):
    unsteady = [
        "import warnings, os\nwarnings.warn('careful')\nprint(os.getcwd(), {'a', 'b', 'c', 'd'})",
        "%config InlineBackend.figure_format = 'svg'\nimport matplotlib.pyplot as plt\n"
        "plt.plot([1, 2], 'o')",
        "import datetime\nprint(datetime.datetime.fromtimestamp(0))",
        "import pandas as pd\npd.DataFrame([[1]]).style.highlight_max()",
    ]
    page = (
        NOTEBOOK + "# Unsteady\n" + "".join(map(cell, unsteady))
        + cell("import json, model\njson.loads('{')", ":tags: [raises-exception]\n")
        + "\n\\begin{equation}\na = b\n\\end{equation}\n\n{nb-download}`a.ipynb`\n"
    )  # fmt: skip
    sites = []
    for folder, zone, workers in [
        ("one", "Asia/Tokyo", "1"),
        ("an other/two", "America/Lima", "3"),
    ]:
        project = Project(tmp_path / folder)
        Book(None, "").save(project.root)
        project.write("a.md", (project.root / "a.md").read_text() + page.split("# Unsteady")[1])
        extensions = ["amsmath", "dollarmath"]
        project.configure(parse={"myst_enable_extensions": extensions})
        project.build(env={"TZ": zone, "CHALKBOOK_WORKERS": workers})
        sites.append(project.site)
    assert differing(*sites) == []
    for name, data in contents(sites[0]).items():
        assert not any(path.encode() in data for path in (str(tmp_path), sys.prefix)), name


def test_a_warning_fails_every_build_until_it_is_mended(project):
    project.pages(a="(here)=\n# A\n", b="# B\n\n{ref}`here`\n")
    project.build()
    project.write("a.md", "# A\n")
    for _ in range(2):
        assert "b.md:3: WARNING: undefined label: 'here'" in project.fail()
    project.write("b.md", "(here)=\n# B\n\n{ref}`here` {ref}`gone`\n")
    project.write("index.md", "# Home\n\nMore.\n")
    for _ in range(2):
        assert "b.md:4: WARNING: undefined label: 'gone'" in project.fail()
    project.write("b.md", "(here)=\n# B\n")
    project.build()
    assert not (project.site / "BUILD-INCOMPLETE.txt").exists()


def test_jupyter_book_gives_the_same_site_and_the_same_failures(tmp_path):
    def stock_command(project):
        command = "from jupyter_book.cli.main import main; main()"
        arguments = [sys.executable, "-c", command, "build", project.root]
        return subprocess.run(arguments, capture_output=True, text=True)

    ours, theirs = Project(tmp_path / "ours"), Project(tmp_path / "theirs")
    for project in (ours, theirs):
        Book(None, "").save(project.root)
        project.configure(sphinx={"extra_extensions": ["chalkbook"]})
    ours.build()
    assert stock_command(theirs).returncode == 0
    assert differing(ours.site, theirs.site) == []
    theirs.write("model.py", "SCALE = 1 / 0")
    result = stock_command(theirs)
    assert result.returncode == 1
    assert "a.md:18: ERROR: the cell raised ZeroDivisionError" in result.stderr


def test_a_damaged_site_is_rebuilt(project):
    project.pages(a="# A\n")
    project.build()
    whole = contents(project.site)
    (project.site / "a.html").unlink()
    project.build()
    assert contents(project.site) == whole


def test_litter_in_the_draft_is_not_published(project):
    project.build()
    project.write("_build/.chalkbook/draft/site/notes.tmp", "private")
    project.build()
    assert not (project.site / "notes.tmp").exists()


def test_a_link_follows_a_heading_inside_a_box(project):
    boxed = "# A\n\n```{{note}}\n## {}\n\nWords.\n```\n"
    project.configure(sphinx={"config": {"myst_heading_anchors": 2}})
    project.pages(a=boxed.format("Least squares"), b="# B\n\n[](a.md#least-squares)\n")
    project.build()
    project.write("a.md", boxed.format("Least Squares"))
    project.build()
    assert "Least Squares" in project.html("b")


def test_a_page_called_line_is_not_taken_for_a_line_number(project):
    project.pages(line="# Before\n")
    project.build()
    project.write("line.md", "# Afterwards\n")
    project.build()
    assert "Afterwards" in project.html("index")


def test_a_folder_goes_with_its_last_page_wherever_the_book_lies(tmp_path):
    project = Project(tmp_path / "me.github.io")
    project.pages(**{"part/a": "# A\n"})
    project.build()
    project.pages()
    project.build()
    assert not (project.site / "part").exists()


WEB = """
class Part:
    pass

def keep(app):
    parts = [Part() for _ in range(40)]
    for part in parts:
        part.others = parts
    app.env.web = parts[0]

def setup(app):
    app.connect("builder-inited", keep)
"""


def test_what_an_edit_withdraws_leaves_the_site(project):
    project.write("web.py", WEB)
    project.write("dot.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>")
    project.configure(
        repository={"url": "https://github.com/me/book"},
        launch_buttons={"binderhub_url": "https://binder.example"},
        sphinx={"local_extensions": {"web": "."}},
    )
    project.pages(a="# A\n\n![Dot](dot.svg)\n", b=NOTEBOOK + "# B\n" + cell("1"), c="")
    (project.root / "c.md").unlink()
    project.write("c.rst", "C\n=\n\nThe answer.\n")
    project.build()
    withdrawn = {"_images/dot.svg", "_sources/b.ipynb", "_sources/c.rst"}
    assert withdrawn <= contents(project.site).keys()
    project.write("a.md", "# A\n\n```{only} latex\n![Dot](dot.svg)\n```\n")
    project.write("c.rst", "C\n=\n\n.. The answer.\n")
    assert "writing 2 of 4" in project.build()
    assert withdrawn & contents(project.site).keys() == {"_sources/b.ipynb"}
    project.write("b.md", "# B\n")
    project.build()
    assert withdrawn.isdisjoint(contents(project.site))


def test_a_repeated_label_fails_once_an_included_file_refers_to_it(project):
    project.write("part.md", "Words.")
    project.pages(a="(twice)=\n# A\n", b="(twice)=\n# B\n", c="# C\n```{include} part.md\n```")
    project.build()
    project.write("part.md", "{ref}`twice`")
    assert "duplicate label twice" in project.fail()
