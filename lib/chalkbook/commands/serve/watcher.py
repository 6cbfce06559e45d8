"""The process that keeps one Sphinx application alive, and rebuilds when a file changes.

It tells the server of each build, a line of JSON at the start and one at the end. When anything
but a page changes it exits, and the server starts another: no warm process runs old code.
"""

import gc
import io
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from chalkbook.core import processes
from chalkbook.core.fingerprints import Fingerprints, Snapshot, differences
from chalkbook.core.platforms import print_any_character
from chalkbook.core.storage import Store, cache_folder

if TYPE_CHECKING:
    from sphinx.application import Sphinx

    from chalkbook.config.outside import Toolchain

RESTART = 3
POLL_SECONDS = 0.02
# Packages, extensions and the files that settings name are many, and seldom change.
TOOLS_SECONDS = 0.5


def wait_for_change(look: Callable[[], Snapshot], before: Snapshot) -> Snapshot:
    """Polling sees what the cache sees, on any file system, and a large book just polls slower."""
    last = before
    while True:
        started = time.perf_counter()
        now = look()
        if now != before and now == last:  # the editor has finished writing
            return now
        last = now
        time.sleep(
            max(POLL_SECONDS, 10 * (time.perf_counter() - started)) if now == before else 0.005
        )


class Watcher:
    def __init__(self, root: Path, server: IO[str]) -> None:
        self.root, self.server = root, server
        self.errors = io.StringIO()
        self.files = Fingerprints(Store(cache_folder(root / "_build") / "state"), set())
        self.seen = self.files.tree(root)
        self.private = str(cache_folder((root / "_build").resolve()))
        self.tools: Snapshot = {}
        self.tools_checked = 0.0

    def tell(self, **news: Any) -> None:
        print(json.dumps(news), file=self.server, flush=True)

    def run(self) -> None:
        from chalkbook.commands.project import describe, open_book
        from chalkbook.site.rebuild.folder import unlock

        try:
            with open_book(self.root, errors=self.errors) as app:
                self.rebuild_until_restart(app)
        except Exception as error:
            unlock(self.root / "_build")
            self.tell(errors=self.errors.getvalue() + describe(error, self.root / "_build"))
            wait_for_change(lambda: self.files.tree(self.root), self.seen)

    def rebuild_until_restart(self, app: "Sphinx") -> None:
        from chalkbook.config.outside import toolchain
        from chalkbook.core.workspace import fingerprints
        from chalkbook.execution.session import session
        from chalkbook.site.rebuild.folder import build_folder, lock

        cache, folder = session(app).cache, build_folder(app)
        self.files = fingerprints(app)
        followed = self.files.tree(self.root)
        self.seen = {path: then for path, then in self.seen.items() if path in followed}
        app.connect("chalkbook-site-ready", self.tell_outcome)
        while True:
            app.build()
            gc.collect()
            gc.freeze()
            outside = self.outside_inputs(app)
            for path in cache.generated:
                self.seen.pop(path, None)
            self.seen |= {path: cache.now[path] for path in cache.generated & set(cache.now)}
            self.seen |= outside
            now = wait_for_change(partial(self.look, outside, toolchain(app)), self.seen)
            self.tell(building=True)
            pages = {str(app.env.doc2path(page)) for page in app.env.found_docs}
            changed = {path for path, _ in differences(self.seen, now)}
            lock(folder.build)
            only_pages = changed <= pages & set(now)
            if not only_pages or toolchain(app).has_changed() or not folder.is_as_left():
                return
            self.seen = {path: content for path, content in now.items() if path not in outside}

    def tell_outcome(self, app: "Sphinx") -> None:
        """Notes on style go to the terminal alone."""
        printed = self.errors.getvalue()
        self.errors.seek(self.errors.truncate(0))
        if not app.statuscode:
            print(printed, end="", file=sys.stderr, flush=True)
        self.tell(errors=printed if app.statuscode else "")

    def look(self, outside: Snapshot, tools: "Toolchain") -> Snapshot:
        if time.monotonic() > self.tools_checked + TOOLS_SECONDS:
            self.tools = {"tools": "changed"} if tools.has_changed() else {}
            self.tools_checked = time.monotonic()
        beyond = {path: self.files.of(path) for path in outside}
        return self.files.tree(self.root) | beyond | self.tools

    def outside_inputs(self, app: "Sphinx") -> Snapshot:
        """What the build read, as it was then, that the walk through the project does not reach."""
        from chalkbook.execution.session import session

        inputs, walked = session(app).inputs(), session(app).cache.now
        for page in app.env.found_docs:
            inputs |= app.builder.included_in(page)  # type: ignore[attr-defined]
        return {
            path: then
            for path, then in inputs.items()
            if (usual := os.path.normpath(path)) not in walked
            and not usual.startswith(self.private)
        }


def _leave_with_server(pid: int) -> None:
    """This polls, because on Windows a thread that waits on a pipe hangs `import numpy`."""
    while processes.is_alive(pid):
        time.sleep(0.2)
    processes.kill_family(os.getpid())


def main() -> None:
    server = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    print_any_character()
    gc.set_threshold(200_000)
    threading.Thread(target=_leave_with_server, args=[int(sys.argv[2])], daemon=True).start()
    processes.start_early()
    Watcher(Path(sys.argv[1]), server).run()
    sys.exit(RESTART)
