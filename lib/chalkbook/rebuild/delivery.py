"""Copy the finished site to the author's folder. No other code changes or deletes a file there.

That folder may hold anything: a checkout, other web pages, even the book's sources. So it keeps a
list of the files that we put there, with their hashes, and only those are ever deleted.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from sphinx.util import logging

from chalkbook.fingerprints import Fingerprints
from chalkbook.storage import write_whole

logger = logging.getLogger(__name__)

LIST = ".chalkbook-files.json"
DRAFT = ".chalkbook-draft"


class Destination:
    """A folder that receives our files. `kept` receives any other file that they replace."""

    def __init__(self, folder: Path, kept: Path, files: Fingerprints) -> None:
        self.folder, self.kept, self.files = folder, kept, files
        self.listed = _read_list(folder / LIST)

    def is_ours(self, name: str) -> bool:
        """Whether we wrote this file, and nobody has changed it since."""
        path = self.folder / name
        return self.files.of(str(path)) in self.listed.get(name, ()) and not path.is_symlink()

    def holds_another_site(self) -> bool:
        """Whether another Sphinx build has written here, now or before."""
        inventory = "objects.inv"
        is_theirs = (self.folder / inventory).is_file() and not self.is_ours(inventory)
        return is_theirs or self.kept.is_dir()

    def receive(self, source: Path, names: Collection[str], may_replace: bool) -> None:
        """Copy the named files from `source`, and delete those that we no longer make."""
        wanted = {name: self.files.of(str(source / name)) for name in sorted(names)}
        for name in self.listed.keys() - wanted.keys():
            if self.is_ours(name):
                self._delete(name)
        to_copy = [name for name in wanted if self._content(name) != wanted[name]]
        obstacles = {self._obstacle(name, may_replace) for name in to_copy}
        if blocked := sorted(filter(None, obstacles)):
            for path in blocked:
                logger.error(
                    "the site needs this name, but chalkbook did not write what has it: "
                    "move that away, or build into another folder",
                    location=f"{path}:",
                )
            return
        replaced = [name for name in to_copy if self._has_other_work(name)]
        for name in replaced:
            self._set_aside(name)
        if replaced:
            logger.info(
                f"moved {len(replaced)} file(s) that chalkbook had not written, such as "
                f"{replaced[0]}, to {self.kept}"
            )
        ours = wanted.keys() if may_replace else {*to_copy, *self.listed.keys() & wanted.keys()}
        if to_copy:
            # If the build is killed while copying, each file has either its old hash or its new.
            self._write_list({name: [*self.listed.get(name, []), wanted[name]] for name in ours})
        for name in to_copy:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(shutil.copyfile(source / name, self.folder / DRAFT), self.folder / name)
        self._write_list({name: [wanted[name]] for name in ours})

    def _content(self, name: str) -> str | None:
        return self.files.of(str(self.folder / name))

    def _has_other_work(self, name: str) -> bool:
        path = self.folder / name
        has_content = path.is_symlink() or (path.is_file() and path.stat().st_size > 0)
        return has_content and not self.is_ours(name)

    def _obstacle(self, name: str, may_replace: bool) -> Path | None:
        path = self.folder / name
        for parent in path.parents:
            if os.path.lexists(parent) and not parent.is_dir():
                return parent
        is_protected = self._has_other_work(name) and not (may_replace or name in self.listed)
        return path if is_protected or path.is_dir() else None

    def _set_aside(self, name: str) -> None:
        path, place, copies = self.folder / name, self.kept / name, 0
        while os.path.lexists(place):
            copies += 1
            place = self.kept / f"{name}.{copies}"
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, place)

    def _delete(self, name: str) -> None:
        (self.folder / name).unlink()
        with contextlib.suppress(OSError):  # at the first folder that is not empty
            for parent in Path(name).parents[:-1]:
                if (self.folder / parent).is_symlink():
                    break
                (self.folder / parent).rmdir()

    def _write_list(self, listed: dict[str, list[str | None]]) -> None:
        if listed != self.listed:
            write_whole(self.folder / LIST, json.dumps(listed, indent=0, sort_keys=True).encode())
            self.listed = listed


def _read_list(path: Path) -> dict[str, list[str | None]]:
    try:
        listed = json.loads(path.read_bytes())
        return {
            name: list(hashes)
            for name, hashes in listed.items()
            if not Path(name).anchor and ".." not in Path(name).parts
        }
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
