"""Notice saves, by polling. It sees what the cache sees, on any file system."""

import time
from collections.abc import Callable

from chalkbook.core.fingerprints import LOGS, Snapshot, differences
from chalkbook.core.listing import Listing
from chalkbook.core.tree import Tree

TOOLS = "the packages, the extensions or a file that a setting names"
POLL_SECONDS = 0.02
# The tools are many files, and seldom change.
TOOLS_SECONDS = 0.5
# An editor has finished writing once nothing has changed for this long.
QUIET_SECONDS = 0.005


class Changes:
    """Compares the book's inputs with those that the last build started from."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.seen = tree.look()
        # Inputs that the walk through the project does not reach.
        self.outside: Snapshot = {}
        self.latest = self.seen, self.outside  # what the last look found
        self.tools_have_changed: Callable[[], bool] = lambda: False
        # When the tools were last found unchanged, and when the next look is due.
        self.tools_checked = self.due = 0.0
        self.last_look_seconds = 0.0

    def _look(self) -> tuple[Listing, Snapshot]:
        self.latest = self.tree.look(), {path: self.tree.of(path) for path in self.outside}
        return self.latest

    def _differences(self, inside: Listing, outside: Snapshot) -> dict[str, str]:
        """A log that no page reads may be our own, which grows with each build."""
        return {
            path: how
            for path, how in inside.changes_since(self.seen).items()
            if path not in outside and (how != "changed" or not path.endswith(LOGS))
        } | dict(differences(self.outside, outside))

    def _check_tools(self) -> dict[str, str]:
        started = time.perf_counter()
        if self.tools_have_changed():
            return {TOOLS: "changed"}
        self.tools_checked = started
        return {}

    def find(self, asked_at: float = 0) -> dict[str, str]:
        """The inputs that differ, and how. None is missed that changed before a request was heard.

        With no request, looking takes about a tenth of the time.
        """
        started = time.perf_counter()
        if started < self.due and not asked_at:
            return {}
        changed = self._differences(*self._look())
        seconds = time.perf_counter() - started
        # One slow look, such as a walk through a watched project, is no reason to rest for long.
        self.due = started + max(POLL_SECONDS, 10 * min(seconds, self.last_look_seconds))
        self.last_look_seconds = seconds
        if self.tools_checked <= (asked_at or started - TOOLS_SECONDS):
            return changed or self._check_tools()
        return changed

    def accept(self) -> dict[str, str]:
        """Wait until the editor has finished writing, and take the files as they then are."""
        last, quiet_at = self.latest, time.perf_counter() + QUIET_SECONDS
        tools = self._check_tools()  # while we must wait anyway
        time.sleep(max(0, quiet_at - time.perf_counter()))
        while (now := self._look())[0].changes_since(last[0]) or now[1] != last[1]:
            time.sleep(QUIET_SECONDS)
            last = now
        changed = self._differences(*now)
        self.seen, self.outside = now
        return changed | tools
