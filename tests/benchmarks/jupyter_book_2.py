"""Jupyter Book 2's watch mode beside `chalkbook serve`, from save to served.

It runs without a theme, which it would download, so it serves each page as JSON and makes no HTML.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

import psutil
import yaml

from benchmarks.books import EDITS, middle_page, write_book
from benchmarks.measure import BIN, family, save_to_served, send_to
from benchmarks.table import heading, side_by_side
from support.serving import Serving, serving, wait_for

VERSION = "2.2.0"
OLDEST_NODE = 22
# Its command has the same name as version 1's, so it needs an environment of its own.
VENV = Path(__file__).parents[2] / "_build" / "jupyter-book-2"


def has_node():
    node = shutil.which("node")
    printed = subprocess.check_output([node, "--version"], text=True) if node else "0"
    return int(re.search(r"\d+", printed)[0]) >= OLDEST_NODE


def install():
    """Its cells get the same versions of the libraries as ours."""
    uv = [BIN / "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, VENV], check=True)
    same = [f"{name}=={version(name)}" for name in ("altair", "ipykernel", "numpy", "pandas")]
    packages = [f"jupyter-book=={VERSION}", *same]
    subprocess.run([*uv, "pip", "install", "--compile", "--python", VENV, *packages], check=True)


def write_project(folder, chapters):
    """The same pages as ours, with its settings in place of version 1's."""
    write_book(folder, chapters)
    for name in ("_config.yml", "_toc.yml"):
        (folder / name).unlink()
    theme = folder.with_name("no-theme")
    theme.mkdir(exist_ok=True)
    (theme / "template.yml").write_text("jtex: v1\ntitle: No theme\n")
    toc = [{"file": page.name} for page in [folder / "index.md", *sorted(folder.glob("chapter*"))]]
    settings = {"project": {"title": "Benchmark", "toc": toc}, "site": {"template": str(theme)}}
    (folder / "myst.yml").write_text(yaml.safe_dump({"version": 1, **settings}))


class Watching(Serving):
    """`jupyter-book start`, ready once it has run every page."""

    def __init__(self, root):
        self.log, jupyter = root.with_suffix(".log"), root.with_suffix(".jupyter")
        jupyter.mkdir()
        # Jupyter would refuse to start in a container, where everyone is root.
        (jupyter / "jupyter_server_config.json").write_text('{"ServerApp": {"allow_root": true}}')
        env = os.environ | {
            "PATH": f"{VENV / BIN.name}{os.pathsep}{os.environ['PATH']}",
            "JUPYTER_CONFIG_DIR": str(jupyter),
            "JUPYTER_RUNTIME_DIR": str(jupyter),
        }
        command = [VENV / BIN.name / "jupyter-book", "start", "--execute", "--headless"]
        command += ["--execute-parallel", str(os.cpu_count() + 1)]  # only to be ready sooner
        with self.log.open("w") as output:
            self.process = subprocess.Popen(
                command, cwd=root, env=env, stdout=output, stderr=output
            )

    def wait_until_ready(self):
        def port():
            assert self.process.poll() is None, self.printed()
            return re.search(r"Content server started on port (\d+)", self.printed())

        self.url = f"http://localhost:{wait_for(port, seconds=1800)[1]}/"

    def wait_for_site(self):
        """It does not say when it has finished, so wait until it stops using the processor."""
        while psutil.Process(self.process.pid).cpu_percent(interval=0.3) > 10:
            pass

    def close(self):
        if self.process.poll() is None:
            send_to(family(self), psutil.Process.kill)
        self.process.wait()


def compare(scratch, sizes, repeats):
    if not has_node():
        print(f"\nJupyter Book 2 is left out: it needs Node.js {OLDEST_NODE} or later on PATH.")
        return
    install()
    for chapters in sizes:
        compare_book(scratch, chapters, repeats)


def compare_book(scratch, chapters, repeats):
    ours, theirs = scratch / f"ours{chapters}", scratch / f"two{chapters}"
    page = middle_page(chapters)
    if not ours.exists():  # otherwise it is already built, for the comparison with stock
        write_book(ours, chapters)
    write_project(theirs, chapters)
    with serving(ours, scratch / "log") as server, contextlib.closing(Watching(theirs)) as peer:
        peer.wait_until_ready()
        server.wait_for_site()

        def our_edit(word):
            return save_to_served(server, ours / f"{page}.md", f"{page}.html", word, peer)

        def their_edit(word):
            return save_to_served(peer, theirs / f"{page}.md", f"content/{page}.json", word, server)

        for edit in (our_edit, their_edit):  # a first edit warms each side up
            edit(EDITS["Cell edit"])
        heading(f"{chapters} chapters, save to served", other=f"Jupyter Book {VERSION}")
        for name, word in EDITS.items():
            side_by_side(name, repeats, partial(our_edit, word), partial(their_edit, word))
    shown = (theirs / "_build/site/content" / f"{page}.json").read_text(encoding="utf-8")
    assert re.search(r"revision-[1-9]\d* \d\.\d", shown), "Jupyter Book 2 did not run the cell"
