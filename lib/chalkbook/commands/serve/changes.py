"""Notice saves, by polling. It sees what the cache sees, on any file system."""

import time
from collections.abc import Callable

from chalkbook.core.fingerprints import LOGS, Fingerprints, Snapshot, differences

TOOLS = "the packages, the extensions or a file that a setting names"
POLL_SECONDS = 0.02
# The tools are many files, and seldom change.
TOOLS_SECONDS = 0.5


class Changes:
    """Compares the book's inputs with those that the last build started from."""

    def __init__(self, root: str, files: Fingerprints) -> None:
        self.root, self.files = root, files
        self.seen = files.tree(root)
        # Inputs that the walk through the project does not reach.
        self.outside: Snapshot = {}
        self.tools_have_changed: Callable[[], bool] = lambda: False
        self.tools_due = self.due = 0.0

    def _look(self, at_tools: bool) -> Snapshot:
        now = self.files.tree(self.root) | {path: self.files.of(path) for path in self.outside}
        return now | {TOOLS: "changed"} if at_tools and self.tools_have_changed() else now

    def _differences(self, now: Snapshot) -> dict[str, str]:
        """A log that no page reads may be our own, which grows with each build."""
        return {
            path: how
            for path, how in differences(self.seen | self.outside, now)
            if how != "changed" or path in self.outside or not path.endswith(LOGS)
        }

    def find(self, urgently: bool = False) -> dict[str, str]:
        """Each input that differs, and how. Unless urgent, looking takes a tenth of the time."""
        started = time.monotonic()
        if started < self.due and not urgently:
            return {}
        at_tools = urgently or started > self.tools_due
        now, seen = self._look(at_tools), self.seen | self.outside
        ended = time.monotonic()
        if at_tools:
            self.tools_due = ended + TOOLS_SECONDS
        self.due = ended + (POLL_SECONDS if at_tools else max(POLL_SECONDS, 10 * (ended - started)))
        return {} if now == seen else self._differences(now)

    def accept(self) -> dict[str, str]:
        """Wait until the editor has finished writing, and take the files as they then are."""
        last, now = None, self._look(at_tools=False)
        while now != last:
            time.sleep(0.005)
            last, now = now, self._look(at_tools=False)
        changed = self._differences(now)
        self.seen = {path: content for path, content in now.items() if path not in self.outside}
        self.outside = {path: now[path] for path in self.outside}
        return changed | {TOOLS: "changed"} if self.tools_have_changed() else changed
