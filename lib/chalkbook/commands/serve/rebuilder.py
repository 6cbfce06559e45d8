"""Build after each save: the page in view first, and nothing that a newer save has outdated."""

import gc
import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sphinx.application import Sphinx

from chalkbook.config.outside import toolchain
from chalkbook.config.scope import ORPHAN
from chalkbook.core.fingerprints import LOGS
from chalkbook.core.reporting import report
from chalkbook.core.workspace import (
    BuildOutdated,
    folders,
    page_files,
    settings_files,
)
from chalkbook.execution.kernels import Kernel
from chalkbook.execution.session import session
from chalkbook.patches.sphinx import remember_page_search
from chalkbook.site.rebuild.builder import Builder
from chalkbook.site.rebuild.folder import build_folder, lock
from chalkbook.site.rebuild.inputs import counts_only_where_used

if TYPE_CHECKING:
    from chalkbook.commands.serve.watcher import Watcher

# How many builds in a row one module or data file may stop.
STOPS = 3


class Rebuilder:
    def __init__(self, app: Sphinx, watcher: "Watcher") -> None:
        self.app, self.watcher, self.changes = app, watcher, watcher.changes
        self.builder = cast(Builder, app.builder)
        self.tree = self.changes.tree = session(app).cache.tree
        self.changes.tools_have_changed = toolchain(app).has_changed
        for tree in (self.tree, build_folder(app).tree):
            tree.watch_if_large()
        seen = self.changes.seen
        self.changes.seen = seen.updated({}, gone=seen.keys() - self.tree.look().keys())
        remember_page_search(until_change_in=lambda: self.tree.layout)
        self.stops = Counter[str]()
        self.is_first_build = True
        self.orphans = set(filter(_is_orphan, page_files(app)))
        app.connect("chalkbook-waiting", self.while_cells_run)
        app.connect("chalkbook-between-pages", self.between_pages)
        app.connect("chalkbook-site-ready", self.site_ready)

    def run(self) -> None:
        """Returns when a new application is needed."""
        folder = build_folder(self.app)
        while True:
            self.has_begun_writing = self.has_shipped = False
            self.watcher.errors.seek(self.watcher.errors.truncate(0))
            self.app.build()
            if self.builder.was_outdated:
                self.watcher.tell(building=True)
            else:
                self.stops.clear()
                self.collect_garbage()
                self.watcher.wait_for_change()
            self.watcher.hear()  # the next look then counts for these requests too
            changed = self.changes.accept()
            lock(folder.build)
            # After a build that was cut short, we have kept the lock and nobody else has built.
            is_as_left = self.builder.was_outdated or folder.is_as_left()
            if not (is_as_left and self.can_go_on_after(changed)):
                return

    def collect_garbage(self) -> None:
        """Setting objects aside speeds up later collections, but they are then never freed."""
        gc.collect()
        if self.is_first_build:
            gc.freeze()
        self.is_first_build = False

    def can_go_on_after(self, changed: dict[str, str]) -> bool:
        if set(changed.values()) - {"changed"}:
            return False
        others = changed.keys() - page_files(self.app)
        if counts_only_where_used(self.app, others) != others:
            return False
        # Which pages outside the contents are built is settled as the application starts.
        return all(_is_orphan(path) == (path in self.orphans) for path in changed)

    def while_cells_run(self, app: Sphinx, running: set[str]) -> None:
        """Stop if a running page has been saved, or a module or data file that it has read."""
        names = sorted(map(session(app).cache.name, running))
        self.watcher.tell(doing=f"running {', '.join(names[:3])}{', …' * (len(names) > 3)}")
        if not (changed := self.changes.find().keys()):
            return
        settings = settings_files(app)
        inputs = (changed & Kernel.inputs_so_far()) - session(app).cache.generated
        # The page itself may be changing such a file unseen, so we give up stopping for it.
        self.stops.update(inputs)
        if changed & (running | settings) or any(self.stops[path] <= STOPS for path in inputs):
            raise BuildOutdated

    def between_pages(self, app: Sphinx) -> str | None:
        """Let through the requests whose pages are written, and name a page that one waits for."""
        watcher, pending = self.watcher, self.builder.state.pending
        self.accept_generated_files()
        watcher.hear()
        pages = {number: self.page_at(name) for number, name in watcher.asked.items()}
        # After a fault, a page waits for the end of the build, which shows it.
        is_written = [number for number, page in pages.items() if page and page not in pending]
        ready = [] if report(app).faults else is_written
        wanted = next((page for page in pages.values() if page in pending), None)
        # A reader who waits for the first page need not wait for a look before it as well as after.
        may_look = ready or not wanted or self.has_begun_writing
        self.has_begun_writing = True
        if may_look and self.changes.find(watcher.last_asked_at if ready else 0):
            raise BuildOutdated
        if ready and not self.has_shipped:
            watcher.tell(draft=str(app.outdir))
        watcher.answer(ready)
        if ready and not self.has_shipped:  # while the browser takes in the page
            app.emit("chalkbook-ship-now")
            watcher.tell(shipped=True)
            self.has_shipped = True
        return wanted

    def page_at(self, name: str) -> str | None:
        page = name.removesuffix(self.builder.out_suffix)
        return page if page in self.app.env.found_docs else None

    def accept_generated_files(self) -> None:
        """What the cells have written is no reason to build again."""
        cache = session(self.app).cache
        written = {path: cache.now[path] for path in cache.now.keys() & cache.generated}
        self.changes.seen = self.changes.seen.updated(written, cache.generated - written.keys())

    def site_ready(self, app: Sphinx) -> None:
        self.accept_generated_files()
        inputs, walked = session(app).inputs(), session(app).cache.now
        for page in app.env.found_docs:
            inputs |= self.builder.included_in(page)
        private = str(folders(app).cache)
        self.changes.outside = {
            path: then
            for path, then in inputs.items()
            if ((usual := os.path.normpath(path)) not in walked or usual.endswith(LOGS))
            and not usual.startswith(private)
        }
        self.tree.in_use = set(map(os.path.normpath, inputs))
        self.watcher.tell_outcome(app)


def _is_orphan(path: str) -> bool:
    return Path(path).is_file() and bool(ORPHAN.search(Path(path).read_bytes()))
