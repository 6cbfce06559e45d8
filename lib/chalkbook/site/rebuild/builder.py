"""An HTML builder whose every rebuild equals a clean build.

It has two ways to work. If the changed pages show the rest of the book what they showed before,
it writes them alone. Otherwise it reads and writes the whole book again.
"""

import filecmp
import functools
import math
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.util import logging
from sphinx.util.build_phase import BuildPhase
from sphinx.util.parallel import SerialTasks

from chalkbook.core.fingerprints import Snapshot
from chalkbook.core.paths import signature
from chalkbook.core.reporting import report
from chalkbook.core.storage import digest
from chalkbook.core.workspace import BuildStopped, fingerprints, folders
from chalkbook.execution.session import session
from chalkbook.site.rebuild.facts import NUMBERING, outlines, shared_facts, unchanged
from chalkbook.site.rebuild.folder import build_folder
from chalkbook.site.rebuild.repeatable import RepeatableBuilder

logger = logging.getLogger(__name__)


@dataclass
class State:
    """What the site in the build folder was made from."""

    # Files that extensions put in the site as Sphinx started, and will not put there again.
    initial_files: set[str]
    # Of scripts and styles as they were when every page was written, for the links to them.
    checksums: dict[str, str] = field(default_factory=dict)
    project: str | None = None
    # What pages show each other, as it was before and after they were all written.
    facts: tuple[dict[str, str], dict[str, str]] = ({}, {})
    # For each page that was written without a warning, the files that it includes.
    includes: dict[str, Snapshot] = field(default_factory=dict)


def _showing_stock_builder(finisher: Any) -> Any:
    """Some extensions, such as rediraffe, do nothing unless the builder's class is Sphinx's own."""

    @functools.wraps(finisher)
    def finish(app: Any, error: Exception | None) -> None:
        app.builder.__class__ = StandaloneHTMLBuilder
        try:
            finisher(app, error)
        finally:
            app.builder.__class__ = Builder

    return finisher if finisher.__module__.startswith("chalkbook") else finish


class Builder(RepeatableBuilder):
    is_whole = False
    was_stopped = False
    reading_began = math.inf
    written: list[str] = []
    finishers: list[Any] = []

    @property
    def state(self) -> State:
        if "chalkbook_state" not in vars(self.env):
            vars(self.env)["chalkbook_state"] = State(build_folder(self.app).site_files())
        return vars(self.env)["chalkbook_state"]

    def get_outdated_docs(self) -> Any:
        return []  # Sphinx would go by time stamps

    def build(self, docnames: Any, summary: Any = None, method: Any = "update") -> None:  # type: ignore[misc]
        report(self.app).begin()
        build_folder(self.app).begin()
        filecmp.clear_cache()
        self.finishers = self.finishers or [
            one._replace(handler=_showing_stock_builder(one.handler))
            for one in self.events.listeners["build-finished"]
        ]
        self.events.listeners["build-finished"] = self.finishers
        self.is_whole, self.written, self.images = method != "update", [], {}
        self.was_stopped = False
        self.finish_tasks = SerialTasks()
        images = {name for _, name in self.env.images.values()}
        try:
            with logging.pending_warnings() as warnings:
                pages = self._read_changes()
                if pages and not self.is_whole and not unchanged(self.env, *self.state.facts):
                    warnings.clear()  # type: ignore[attr-defined]
                    self.is_whole = True
                    pages = self._read_changes()
        except BuildStopped:
            self.was_stopped = True
            # Other extensions would take this for a finished site, and go on to add to it.
            ours = [one for one in self.finishers if one.handler.__module__ == __package__]
            self.events.listeners["build-finished"] = ours
            return
        if not pages:
            return
        self.written = pages
        self.app.phase = BuildPhase.RESOLVING
        logger.info(f"writing {len(pages)} of {len(self.env.found_docs)} pages")
        if self.is_whole:
            as_read = shared_facts(self.env)
            self.write(None, pages, "all")
            self.finish()
            self.state.facts = as_read, shared_facts(self.env)
            return
        self.events.emit("write-started", self)
        self.prepare_writing(set(pages))
        self._write_serial(pages)
        for name in images - {name for _, name in self.env.images.values()}:
            Path(self.outdir, self.imagedir, name).unlink(missing_ok=True)
        shutil.rmtree(Path(self.outdir, "_downloads"), ignore_errors=True)
        self.copy_download_files()
        self.copy_image_files()
        self.dump_search_index()

    def outdated(self, added: set[str], removed: set[str]) -> set[str]:
        """Called as reading starts, once the cells have run and written their files."""
        self.reading_began = time.time_ns()
        cache, files = session(self.app).cache, fingerprints(self.app)
        project = digest({path: path in cache.text or now for path, now in cache.now.items()})
        if self.is_whole or added or removed or project != self.state.project:
            self.is_whole, self.state.project = True, project
            self.state.includes.clear()
            build_folder(self.app).clear_site(keep=self.state.initial_files)
            # Sphinx forgets a page only as it rereads it, so a label that moved would seem double.
            for page in self.env.found_docs & set(self.env.all_docs):
                self.events.emit("env-purge-doc", self.env, page)
                self.env.clear_doc(page)
        includes = self.state.includes
        return {
            page
            for page in self.env.found_docs
            if page not in includes
            or any(files.of(f) != then for f, then in includes[page].items())
        }

    def note_outcome(self, good: bool) -> None:
        """A page that was written with a warning anywhere is read again, until it is mended."""
        for page in self.written:
            self.state.includes.pop(page, None)
            if good:
                self.state.includes[page] = self.included_in(page)
        if self.is_whole and self.written and not good:
            self.state.project = None

    def included_in(self, page: str) -> Snapshot:
        """The files that a page includes or shows, as they were when it was read."""
        paths = (str(self.srcdir / path) for path in self.env.dependencies.get(page, ()))
        return self.state.includes.get(page) or {path: self._as_read(path) for path in paths}

    def _as_read(self, path: str) -> str | None:
        """An included file's hash. One outside the project was not hashed before it was read."""
        if known := session(self.app).cache.now.get(path):
            return known
        content, (_, saved, *_) = fingerprints(self.app).of(path), signature(path) or [0, 0]
        is_ours = Path(path).resolve().is_relative_to(folders(self.app).cache)
        is_newer = self.reading_began < saved < time.time_ns()
        return "saved since" if is_newer and not is_ours else content

    def _read_changes(self) -> list[str]:
        env = self.env
        before = dict(outlines(env))
        numbering = {name: dict(getattr(env, name)) for name in NUMBERING}
        self.app.phase = BuildPhase.READING
        pages = set(self.read())
        if not pages:
            return []
        vars(env).pop("master_doctree", None)
        env._pickled_doctree_cache.clear()
        # Numbering loads every page of the book, so it is kept when it cannot have changed.
        renumber = self.is_whole or outlines(env) != before
        if not renumber:
            for name, values in numbering.items():
                getattr(env, name).update(values)
        for listener in sorted(self.events.listeners["env-get-updated"], key=lambda x: x.priority):
            owner = getattr(listener.handler, "__self__", None)
            if isinstance(owner, TocTreeCollector):
                if not (self.is_whole and renumber):
                    continue
                owner.__init__()  # type: ignore[misc]  # sphinx-external-toc counts on from last time
            if self.is_whole or not renumber:
                pages |= set(listener.handler(self.app, env) or ()) & env.found_docs
        if self.is_whole or not renumber:
            self.app.phase = BuildPhase.CONSISTENCY_CHECK
            env.check_consistency()
        return sorted(pages)

    def copy_assets(self) -> None:
        super().copy_assets()
        self.state.checksums = {
            name: digest(Path(self.outdir, name).read_bytes())[:8]
            for name in build_folder(self.app).site_files()
            if name.endswith((".css", ".js"))
        }
