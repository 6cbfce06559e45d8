"""Copy the finished site to the author's folder. No other code changes or deletes a file there.

That folder may hold anything: a checkout, other web pages, even the book's sources. So it keeps a
list of the files that we put there, with their hashes, and only those are ever deleted.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Collection
from functools import cache
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.search import js_index
from sphinx.util import logging

from chalkbook.core.storage import digest, write_whole
from chalkbook.core.workspace import fingerprints, folders, store

logger = logging.getLogger(__name__)

DRAFT = ".chalkbook-draft"
EMPTY = digest(b"")


class Destination:
    """A folder that receives our files. Any other file that they replace goes to `kept`."""

    def __init__(self, app: Sphinx, folder: Path) -> None:
        self.folder, self.files = folder, fingerprints(app)
        self.kept = folders(app).build / "replaced" / folder.name
        # Each builder has its own list, since Jupyter Book sends linkcheck to the site's folder.
        builder = "" if app.builder.name == "html" else f"-{app.builder.name}"
        self.list = folder / f".chalkbook-files{builder}.json"
        self.spare = store(app, "lists")
        self.listed = _read_list(self.list)
        if not self.listed and self.list.exists():  # it is damaged
            self.listed = self.spare.get(str(self.list)) or {}

    def is_ours(self, name: str) -> bool:
        """Whether we wrote this file, and nobody has changed it since."""
        is_unchanged = self._content(name) in self.listed.get(name, ())
        return is_unchanged and not (self.folder / name).is_symlink()

    def take_over_another_site(self) -> bool:
        """Set aside the pages of any other Sphinx build here. Returns whether there ever was one.

        Left in place, a page that the author has since withdrawn would stay published.
        """
        index = self.folder / "searchindex.js"
        if index.is_file() and not self.is_ours(index.name):
            try:
                old = js_index.loads(index.read_text(encoding="utf-8"))
                names = [f"{page}.html" for page in old["docnames"]]
                names += [
                    f"_sources/{file}{end}" for file in old["filenames"] for end in ("", ".txt")
                ]
            except (ValueError, KeyError):
                return self.kept.is_dir()
            self._set_aside([index.name, *filter(_stays_inside, names)])
        return self.kept.is_dir()

    def receive(self, source: Path, names: Collection[str], may_replace: bool) -> None:
        """Copy the named files from `source`, and delete those that we no longer make."""
        wanted = {name: self.files.of(f"{source}/{name}") for name in sorted(names)}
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
        self._set_aside(to_copy)
        # A file that was already there with the right content is not ours: it may be the source.
        ours = {
            *to_copy,
            *(name for name in wanted if name in self.listed or wanted[name] == EMPTY),
        }
        if to_copy:
            # If the build is killed while copying, each file has either its old hash or its new.
            self._write_list({name: [*self.listed.get(name, []), wanted[name]] for name in ours})
        for name in to_copy:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(shutil.copyfile(source / name, self.folder / DRAFT), self.folder / name)
        self._write_list({name: [wanted[name]] for name in ours})

    def _content(self, name: str) -> str | None:
        return self.files.of(f"{self.folder}/{name}")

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

    def _set_aside(self, names: list[str]) -> None:
        moved = list(filter(self._has_other_work, names))
        for name in moved:
            place, copies = self.kept / name, 0
            while os.path.lexists(place):
                copies += 1
                place = self.kept / f"{name}.{copies}"
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.folder / name, place)
        if moved:
            logger.info(
                f"moved {len(moved)} file(s) that chalkbook had not written, such as "
                f"{moved[-1]}, to {self.kept}"
            )

    def _delete(self, name: str) -> None:
        (self.folder / name).unlink()
        with contextlib.suppress(OSError):  # at the first folder that is not empty
            for parent in Path(name).parents[:-1]:
                if (self.folder / parent).is_symlink():
                    break
                (self.folder / parent).rmdir()

    def _write_list(self, listed: dict[str, list[str | None]]) -> None:
        if listed != self.listed:
            self.spare.put(str(self.list), listed)
            lines = json.dumps(listed, separators=(",\n", ": "), sort_keys=True)  # `indent` is slow
            write_whole(self.list, lines.encode())
            self.listed = listed


@cache
def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _read_list(path: Path) -> dict[str, list[str | None]]:
    try:
        listed = json.loads(path.read_bytes())
        return {name: list(hashes) for name, hashes in listed.items() if _stays_inside(name)}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
