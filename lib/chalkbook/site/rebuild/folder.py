"""The build folder: who may write to it, and whether what is in it can be built upon."""

import json
import os
import pickle
import shutil
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout
from sphinx.application import ENV_PICKLE_FILENAME, Sphinx

from chalkbook.config.outside import toolchain
from chalkbook.core.paths import names_in
from chalkbook.core.storage import digest, write_whole
from chalkbook.core.tree import Tree
from chalkbook.core.workspace import EXECUTED, fingerprints, folders
from chalkbook.patches.builder import forget_doctrees
from chalkbook.site.rebuild.delivery import Destination

INCOMPLETE = "BUILD-INCOMPLETE.txt"


@cache
def _lock(build: Path) -> FileLock:
    return FileLock(build / ".chalkbook.lock")


def lock(build: Path) -> None:
    """Wait for any other build of this book. The system frees the lock if a build is killed."""
    try:
        _lock(build.resolve()).acquire(blocking=False)
    except Timeout:
        print("waiting for another build of this book to finish", file=sys.stderr)
        _lock(build.resolve()).acquire()


def unlock(build: Path) -> None:
    _lock(build.resolve()).release(force=True)


class BuildFolder:
    def __init__(self, app: Sphinx) -> None:
        self.app = app
        self.build, self.site = folders(app).build, folders(app).site
        self.draft = folders(app).draft
        self.tree = Tree(self.draft, fingerprints(app))
        self.environment = Path(app.doctreedir, ENV_PICKLE_FILENAME)
        # A hash of the draft, present only when the build that made it ended in order.
        self.seal = folders(app).cache / "seal"

    def open(self) -> None:
        """Start from nothing, unless the last build ended in order and was set up as this one."""
        app, config = self.app, self.app.config
        files = [
            app.srcdir / getattr(config, "external_toc_path", "_toc.yml"),
            app.confdir / "conf.py",
        ]
        given = [config.overrides, sorted(app.tags), app.srcdir, self.site]
        settings = json.dumps(given, sort_keys=True, default=str)
        self.setup = digest(
            [toolchain(app).at_start, [fingerprints(app).of(str(f)) for f in files], settings]
        )
        if not self.is_as_left():
            self.seal.unlink(missing_ok=True)
            shutil.rmtree(self.draft, ignore_errors=True)
            Path(self.app.outdir).mkdir(parents=True, exist_ok=True)
            write_whole(self.draft.parent / ".gitignore", b"*\n")

    def is_as_left(self) -> bool:
        return self.seal.exists() and self.seal.read_bytes() == self._contents()

    def _contents(self) -> bytes:
        listing = self.tree.look()
        # A listing leaves out litter, such as notes.tmp, but in the draft it would be published.
        paths = (
            f"{self.draft}{os.sep}{name.replace('/', os.sep)}" for name in names_in(self.draft)
        )
        rest = {path: self.tree.of(path) for path in paths if path not in listing}
        return digest([self.setup, listing.id, rest]).encode()

    def site_files(self) -> set[str]:
        return names_in(Path(self.app.outdir))

    def clear_site(self, keep: set[str]) -> None:
        for name in self.site_files() - keep:
            Path(self.app.outdir, name).unlink()

    def begin(self) -> None:
        lock(self.build)
        self.seal.unlink(missing_ok=True)
        write_whole(self.site / INCOMPLETE, b"The last build failed or was stopped: build again.\n")

    def deliver(self) -> None:
        """Copy out the site, and the executed notebooks, to where Jupyter Book would put them."""
        site = Destination(self.app, self.site)
        # Other builders make no site, and replace what they made before, as a PDF's sources.
        may_replace = self.app.builder.format != "html" or site.take_over_another_site()
        site.receive(Path(self.app.outdir), self.site_files(), may_replace)
        if self.app.builder.name != "html":
            return
        notebooks = [name for name in names_in(self.draft / EXECUTED) if name.endswith(".ipynb")]
        executed = Destination(self.app, self.build / EXECUTED)
        executed.receive(self.draft / EXECUTED, notebooks, may_replace=True)

    def mark_good(self) -> None:
        (self.site / INCOMPLETE).unlink(missing_ok=True)

    def save(self, environment_changed: bool) -> None:
        if environment_changed:
            forget_doctrees(self.app.env)
            write_whole(self.environment, pickle.dumps(self.app.env, pickle.HIGHEST_PROTOCOL))
        write_whole(self.seal, self._contents())
        fingerprints(self.app).save()
        unlock(self.build)


@cache
def build_folder(app: Sphinx) -> BuildFolder:
    return BuildFolder(app)
