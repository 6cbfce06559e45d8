"""The project's files at one moment, kept so that a small change is cheap however many they are.

The files are dealt into parts by their paths. Two listings share most of their parts, so only the
others need to be compared, hashed or stored.
"""

import os
import zlib
from collections.abc import Iterable
from functools import cached_property

from chalkbook.core.fingerprints import Snapshot, differences, is_code_or_prose
from chalkbook.core.storage import digest

PARTS = 64


class Part:
    def __init__(self, files: Snapshot) -> None:
        self.files = files
        self.digests: dict[frozenset[str], str] = {}

    @cached_property
    def id(self) -> str:
        return digest(self.files)

    @cached_property
    def code_and_prose(self) -> set[str]:
        return set(filter(is_code_or_prose, self.files))

    def digest_without(self, paths: set[str]) -> str:
        if (omitted := frozenset(self.files.keys() & paths)) not in self.digests:
            kept = {path: content for path, content in self.files.items() if path not in omitted}
            self.digests[omitted] = digest(kept)
        return self.digests[omitted]


class Listing(Snapshot):
    """Each file's hash, by its path. Never change one: `updated` makes another."""

    parts = [Part({})] * PARTS

    @cached_property
    def id(self) -> str:
        return " ".join(part.id for part in self.parts)

    def updated(self, files: Snapshot, gone: Iterable[str] = ()) -> "Listing":
        files = {path: now for path, now in files.items() if self.get(path, "") != now}
        gone = self.keys() & gone
        if not (files or gone):
            return self
        new, touched = Listing(self), {}
        for path in [*files, *gone]:
            if (number := zlib.crc32(os.fsencode(path)) % PARTS) not in touched:
                touched[number] = Part(dict(self.parts[number].files))
            if path in gone:
                del new[path], touched[number].files[path]
            else:
                new[path] = touched[number].files[path] = files[path]
        new.parts = [touched.get(number, part) for number, part in enumerate(self.parts)]
        return new

    def changes_since(self, then: "Listing") -> dict[str, str]:
        """Each path that differs, and whether it appeared, went or changed."""
        pairs = zip(then.parts, self.parts, strict=True)
        return {
            path: how
            for old, new in pairs
            if old is not new and old.id != new.id
            for path, how in differences(old.files, new.files)
        }

    def code_and_prose(self) -> set[str]:
        return {path for part in self.parts for path in part.code_and_prose}

    def digest_without(self, paths: set[str]) -> str:
        return digest([part.digest_without(paths) for part in self.parts])
