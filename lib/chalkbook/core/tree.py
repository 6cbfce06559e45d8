"""Look at the project's files again and again.

A look walks through them all. Under `serve`, a large project on Linux is watched instead, and a
look hashes only the files that were touched. Any other event, or any doubt, means another walk.
"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from chalkbook.core.fingerprints import ENVIRONMENT_MARKS, FOLDER, Fingerprints, Snapshot
from chalkbook.core.listing import Listing

if TYPE_CHECKING:
    from chalkbook.core.inotify import Watches

# Up to this many files, a look at each takes only a few milliseconds.
FEW = 1000


class Tree:
    def __init__(self, root: str | Path, files: Fingerprints) -> None:
        self.root, self.files = str(root), files
        self.listing = Listing()
        # This goes up whenever a file or folder appears or goes.
        self.layout = 0
        self.may_watch = False
        self.watches: Watches | None = None
        # Files to check at every look, since a write through a memory map causes no event.
        self.in_use: set[str] = set()
        # A hash of the names in each watched folder that has been asked for.
        self.names: Snapshot = {}

    def watch_if_large(self) -> None:
        self.may_watch = sys.platform == "linux"

    def look(self) -> Listing:
        """The files as they are now."""
        if (touched := self._touched()) is not None:
            for path in touched:
                self._watch(path)  # an editor may have put a new file in its place
            in_use = self.in_use & self.listing.keys() if len(self.in_use) <= FEW else set()
            found = {path: self.files.of(path) for path in touched | in_use}
            self.listing = self.listing.updated(found)
        else:
            self._walk()
        return self.listing

    def of(self, path: str) -> str | None:
        """As `Fingerprints.of`, but what the last look has shown is not read again."""
        folder = path.removesuffix("/")
        is_walked = folder == self.root or self.listing.get(folder) == FOLDER
        if not (path.endswith("/") and is_walked and self.watches):
            return self.listing.get(path) or self.files.of(path)
        if folder not in self.names:
            self.names[folder] = self.files.of(path)
        return self.names[folder]

    def _touched(self) -> set[str] | None:
        """The listed files that may have changed, or None if more than their content may have."""
        if not self.watches or (paths := self.watches.touched()) is None:
            return None
        for path in paths:
            folder, name = os.path.split(path)
            self.names.pop(folder, None)
            has_come_or_gone = os.path.lexists(path) != (path in self.listing)
            is_folder = self.listing.get(path) == FOLDER or Path(path).is_dir()
            if has_come_or_gone or is_folder or name in ENVIRONMENT_MARKS:
                return None
        return self.listing.keys() & paths

    def _walk(self) -> None:
        self._stop_watching()
        if self.may_watch and len(self.listing) > FEW:
            self._watch(self.root, afresh=True)
        found = self.files.tree(self.root, before_reading=self._watch)
        self.layout += found.keys() != self.listing.keys()
        self.listing = self.listing.updated(found, gone=self.listing.keys() - found.keys())

    def _watch(self, path: str, afresh: bool = False) -> None:
        try:
            if afresh:
                from chalkbook.core.inotify import Watches  # only Linux can import this

                self.watches = Watches()
            if self.watches:
                self.watches.add(path, is_root=afresh)
        except OSError as error:
            print(f"note: cannot watch {self.root}, so saves are slower: {error}", file=sys.stderr)
            self.may_watch = False
            self._stop_watching()

    def _stop_watching(self) -> None:
        if self.watches:
            self.watches.close()
        self.watches, self.names = None, {}
