"""The process that keeps one Sphinx application alive, and rebuilds when a file changes.

The server passes on each request for a page. This process lets it through once it has looked for
changes, found none, and written that page. When anything changes that the application may have
taken in as it started, the process exits and the server starts another.
"""

import gc
import io
import json
import logging
import os
import sys
import threading
import time
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chalkbook.commands.serve.changes import POLL_SECONDS, Changes
from chalkbook.core import processes
from chalkbook.core.fingerprints import Fingerprints
from chalkbook.core.platforms import print_any_character
from chalkbook.core.storage import Store, cache_folder
from chalkbook.core.tree import Tree
from chalkbook.patches import jupyter_cache

if TYPE_CHECKING:
    from sphinx.application import Sphinx

RESTART = 3


class Watcher(logging.Handler):
    """As a log handler, it passes the build's progress on to the open pages."""

    def __init__(self, root: Path, server: Connection) -> None:
        super().__init__(logging.INFO)
        self.root, self.server = root, server
        self.errors = io.StringIO()
        files = Fingerprints(Store(cache_folder(root / "_build") / "state"), set())
        self.changes = Changes(Tree(root, files))
        # The requests that wait for an answer: each one's number, and the file that it is for.
        self.asked: dict[int, str] = {}
        self.last_asked_at = 0.0

    def tell(self, **news: Any) -> None:
        self.server.send_bytes(json.dumps(news).encode())

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.INFO:
            self.tell(doing=record.getMessage())

    def hear(self, seconds: float = 0) -> None:
        while self.server.poll(seconds):
            number, name = json.loads(self.server.recv_bytes())
            self.asked[number], seconds = name, 0
            self.last_asked_at = time.perf_counter()

    def answer(self, numbers: list[int]) -> None:
        if numbers:
            self.tell(ready=numbers)
            self.asked = {
                number: name for number, name in self.asked.items() if number not in numbers
            }

    def run(self) -> None:
        from chalkbook.commands.project import describe, open_book
        from chalkbook.commands.serve.rebuilder import Rebuilder
        from chalkbook.site.rebuild.folder import unlock

        logging.getLogger("sphinx.chalkbook").addHandler(self)
        try:
            with open_book(self.root, errors=self.errors) as app:
                Rebuilder(app, self).run()
        except Exception as error:
            unlock(self.root / "_build")
            self.tell(errors=self.errors.getvalue() + describe(error, self.root / "_build"))
            self.wait_for_change()
            self.changes.accept()

    def wait_for_change(self) -> None:
        """Meanwhile, let each request through that finds nothing changed."""
        while not self.changes.find(self.last_asked_at if self.asked else 0):
            self.answer(list(self.asked))
            self.hear(POLL_SECONDS)
        self.tell(building=True)

    def tell_outcome(self, app: "Sphinx") -> None:
        """Notes on style go to the terminal alone."""
        printed = self.errors.getvalue()
        if not app.statuscode:
            print(printed, end="", file=sys.stderr, flush=True)
        self.tell(errors=printed if app.statuscode else "")


def _leave_with_server(pid: int) -> None:
    """This polls, because on Windows a thread that waits on a pipe hangs `import numpy`."""
    while processes.is_alive(pid):
        time.sleep(0.2)
    processes.kill_family(os.getpid())


def main() -> None:
    root, address, server_pid = sys.argv[1:]
    print_any_character()
    jupyter_cache.leave_unloaded()
    gc.set_threshold(200_000)
    threading.Thread(target=_leave_with_server, args=[int(server_pid)], daemon=True).start()
    processes.start_early()
    Watcher(Path(root), Client(address)).run()
    sys.exit(RESTART)
