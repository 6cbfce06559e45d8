"""A throwaway book, built through the command that authors type."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from support import warm

NOTEBOOK = "---\nfile_format: mystnb\nkernelspec:\n  name: python3\n---\n"


def cell(code, options=""):
    return f"\n```{{code-cell}} python\n{options}{code}\n```\n"


def run(*arguments, env=None, **options):
    """Run a Python module, or jupyter-book, as a command. Its stdout holds both streams."""
    start = [Path(sys.executable).parent / arguments[0]]
    if arguments[0] != "jupyter-book":
        start = ["-m", arguments[0]]
    return subprocess.run(
        warm.python(*start, *map(str, arguments[1:])),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | (env or {}),
        **options,
    )


class Project:
    def __init__(self, root):
        self.root = root
        self.site = root / "_build" / "html"
        self.configure()
        self.pages()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def configure(self, **settings):
        self.write("_config.yml", yaml.safe_dump({"title": "Test", **settings}))

    def pages(self, **pages):
        """Write the pages and a table of contents that lists them after `index`."""
        pages = {"index": "# Home\n", **pages}
        for name, text in pages.items():
            self.write(f"{name}.md", text)
        chapters = [{"file": name} for name in pages if name != "index"]
        toc = {"format": "jb-book", "root": "index"}
        if chapters:
            toc |= {"options": {"numbered": True}, "chapters": chapters}
        self.write("_toc.yml", yaml.safe_dump(toc))

    def build(self, *options, env=None):
        """Build, expect success, and return what was printed."""
        result = run("chalkbook", "build", self.root, *options, env=env)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def fail(self, *options):
        """Build, expect a failure with no traceback of ours, and return what was printed."""
        result = run("chalkbook", "build", self.root, *options)
        assert result.returncode != 0, result.stdout
        assert "lib/chalkbook/" not in result.stdout, result.stdout
        return result.stdout

    def html(self, page):
        return (self.site / f"{page}.html").read_text(encoding="utf-8")


def contents(folder):
    """Every file under a folder, by its path there."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def differing(one, other):
    """The files that are not the same in two folders."""
    return sorted({name for name, _ in contents(one).items() ^ contents(other).items()})


def each_place(printed):
    """What was printed, with a repeated fault's first line given again for each of its places."""
    repeated = (
        r"(?m)^\S.*?:\d+: ((?:ERROR|WARNING): .*)\n(?:(?!\S.*:\d+: [EW]).*\n)*?.*also at (.*)"
    )
    again = [
        f"{place}: {message}\n"
        for message, places in re.findall(repeated, printed)
        for place in places.split(", ")
    ]
    return printed + "".join(again)


def ran(printed):
    """The pages that a build says it executed."""
    return sorted(set(re.findall(r"\bran (\S+?)\.(?:md|ipynb)\b", printed)))
