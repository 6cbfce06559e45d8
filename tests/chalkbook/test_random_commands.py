"""Whatever lies in and around the site, and whatever is run, no file is lost and none leaks."""

import os
import random

import pytest

from support import secrets
from support.project import Project, contents, run
from support.serving import serving_warm

pytestmark = pytest.mark.slow

EXERCISE = """# Quiz

```{exercise} Even
:label: even
:kind: choice
Which is even? <!-- secretanswer -->

Right: Two.
Wrong: Three.
Why: One is left over.
Hint: Halve it.
Solution: Two is twice one.
```

````{only} instructor
```{exercise} Odd
:label: odd
:kind: choice
Which is secretexam?

Right: Three.
Wrong: Two.
Why: None is left over.
Hint: Halve it.
Solution: Three is odd.
```
````
"""
# The folders that builds write to, and those in which they keep files of their own.
AROUND = ["", "book", "book/_build", "book/_build/html", "docs", "sets", "book/_build/problems"]
AROUND += ["book/_build/jupyter_execute", "book/_build/.doctrees"]
WITHIN = ["", "_static", "_static/katex", "_images", "_files", "_downloads/x", "_sources", "slides"]
WITHIN += ["notebooks", "part", ".git/refs", "_exercises"]
SITES = ["book/_build/html", "docs"]


class Machine:
    """A book, other people's files, and what we know of both."""

    def __init__(self, top, rng):
        self.top, self.rng = top, rng
        self.book = Project(top / "book")
        self.files, self.links = {}, {}
        if rng.random() < 0.5:
            (top / "public_html").mkdir()
            self.link(self.book.site, top / "public_html")

    def link(self, path, target):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)
        self.links[path] = target

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        self.files[path] = text

    def plant(self):
        rng, name = self.rng, f"mine{self.rng.randrange(10**9)}"
        folder = self.top / rng.choice(AROUND + SITES * 3) / rng.choice(WITHIN)
        elsewhere = self.top / "elsewhere" / name
        self.write(elsewhere / "work.html", name)
        kind = rng.choice(["file", "file", "link to a file", "link to a folder", "linked folder"])
        if kind == "file":
            self.write(folder / f"{name}{rng.choice(['.html', '.css', '.png', ''])}", name)
        elif kind == "linked folder" and not os.path.lexists(folder) and folder.name[0] == "_":
            self.link(folder, elsewhere)  # one that a build will write into
        else:
            self.link(folder / name, elsewhere / "work.html" if "file" in kind else elsewhere)

    def edit(self):
        optional = {"part/plain": "# Plain\n" + secrets.PROSE, "quiz2": "# More\n"}
        pages = {name: text for name, text in optional.items() if self.rng.random() < 0.5}
        self.book.pages(text=secrets.markdown_page(), quiz=EXERCISE, **pages)
        theme = self.rng.choice(["chalkbook", "sphinx_book_theme"])
        self.book.configure(
            repository=secrets.REPOSITORY,
            sphinx={"extra_extensions": ["chalkbook"], "config": {"html_theme": theme}},
        )
        self.write(self.book.root / ".env", "KEY=secretdotenv")
        for name in ("text.md", "quiz.md", "index.md", "_config.yml", "_toc.yml"):
            self.files[self.book.root / name] = (self.book.root / name).read_text()

    def check(self, command):
        assert {path: path.read_text() for path in self.files} == self.files, command
        assert {path: path.readlink() for path in self.links} == self.links, command
        for site in [*SITES, "sets", "elsewhere"]:
            assert secrets.leaks(contents(self.top / site)) == [], (command, site)


@pytest.mark.parametrize("seed", [1, 2])
def test_every_file_stays_and_no_secret_is_published(tmp_path, seed):
    rng = random.Random(seed)
    machine = Machine(tmp_path / "top", rng)
    top, root = machine.top, machine.book.root
    commands = [
        ["chalkbook", "build", root],
        ["chalkbook", "build", root, "--clean"],
        ["chalkbook", "build", root, "--to", "slides", "--to", "notebooks"],
        ["chalkbook", "problems", root, "--seed", seed, "--out", top / "sets"],
        ["jupyter-book", "build", root],
        ["sphinx", root, top / "docs"],
        ["sphinx", root, rng.choice([top, machine.book.site, top / "docs"])],
        ["serve"],
    ]
    rng.shuffle(commands)
    for command in commands:
        for _ in range(15):
            machine.plant()
        machine.edit()
        if command[0] == "serve":
            with serving_warm(root, tmp_path / "log") as server:
                assert "chalkbook-errors" not in server.wait_for("text.html", "shown 42")
                server.wait_for_site()
        else:
            if command[0] == "sphinx":
                assert run("jupyter-book", "config", "sphinx", root).returncode == 0
            result = run(*command)
            assert result.returncode == 0, result.stdout
        machine.check(command)
    assert all((top / site / "text.html").is_file() for site in SITES)
