"""Files beyond the book's folder that shape a build, though no page is seen to read them."""

import os
import sys
import time
import uuid
from functools import cache
from pathlib import Path
from types import ModuleType

from sphinx.application import Sphinx

from chalkbook.core import order
from chalkbook.core.fingerprints import LITTER, Fingerprints, Snapshot, editable_code
from chalkbook.core.paths import GENERATOR, imported_files, signature
from chalkbook.core.storage import digest
from chalkbook.core.workspace import fingerprints
from chalkbook.patches.sphinx import written_settings

# How the settings that name folders end. Any setting may name a file.
FOLDER_SETTINGS = ("_path", "_dirs")


class Toolchain:
    """The packages, editable code and outside files with which one application was started."""

    def __init__(self, app: Sphinx) -> None:
        self.files = fingerprints(app)
        self.editable = editable_code()
        self.imported = imported_files()
        self.named = named_in_settings(app)
        self.late = LateImports(self.files, self.imported)
        self.at_start = self._hashes()
        app.connect("build-finished", self.late.note, priority=order.NOTE_LATE_IMPORTS)

    def _hashes(self) -> list[str]:
        code: Snapshot = {}
        for path in self.editable:
            code |= self.files.tree(path) or {path: self.files.of(path)}
        # Of another package's modules that we have not imported, only the names count.
        for path in code.keys() - self.imported:
            if path.endswith(".py") and not path.startswith(GENERATOR):
                code[path] = None
        outside = self.files.code(self.named + personal_settings())
        return [self.files.packages(), digest(code), outside, self.late.edition]

    def has_changed(self) -> bool:
        self.late.note()
        return self.late.have_changed() or self.at_start != self._hashes()


class LateImports:
    """The editable modules that this build or an earlier one imported once it was under way.

    No key can hold their hashes, since they are not known in time. So keys hold an `edition`,
    which is replaced when any of these modules changes.
    """

    def __init__(self, files: Fingerprints, early: set[str]) -> None:
        self.files, self.early = files, early
        self.started = time.time_ns()
        self.loaded: list[ModuleType] = []  # all the modules, when they were last noted
        kept = files.store.get("late imports") or ["", {}]
        self.edition: str = kept[0]
        self.modules: Snapshot = kept[1]
        if not self.edition or self.have_changed():
            self.edition, self.modules = uuid.uuid4().hex, {}
            self._save()

    def have_changed(self) -> bool:
        return any(self.files.of(path) != then for path, then in self.modules.items())

    def note(self, *_: object) -> None:
        """Call this before keeping anything that such a module may have helped to make."""
        if (loaded := list(sys.modules.values())) == self.loaded:
            return
        self.loaded = loaded
        new = imported_files() - self.early - self.modules.keys()
        for path in new:
            if not path.startswith(GENERATOR):
                content, now = self.files.of(path), signature(path)
                is_newer = now and self.started < max(now[1:3]) < time.time_ns()
                self.modules[path] = "perhaps saved since its import" if is_newer else content
                self._save()

    def _save(self) -> None:
        self.files.store.put("late imports", [self.edition, self.modules])


@cache
def toolchain(app: Sphinx) -> Toolchain:
    return Toolchain(app)


def personal_settings() -> list[str]:
    """What matplotlib and IPython read as they start, which is before a page's first cell."""
    home, chosen = Path.home(), os.environ.get
    matplotlib = [
        Path(chosen("XDG_CONFIG_HOME") or home / ".config", "matplotlib"),
        Path(chosen("MPLCONFIGDIR") or home / ".matplotlib"),
    ]
    paths = [folder / name for folder in matplotlib for name in ("matplotlibrc", "stylelib")]
    if named := chosen("MATPLOTLIBRC"):
        paths.append(Path(named, "matplotlibrc") if Path(named).is_dir() else Path(named))
    profile = Path(chosen("IPYTHONDIR") or home / ".ipython", "profile_default")
    paths += [*profile.glob("ipython*config.*"), *profile.glob("startup/*.*")]
    return sorted(str(path) for path in paths if path.exists())


def named_in_settings(app: Sphinx) -> list[str]:
    """Such as a logo, a bibliography or a folder of styles that several books share."""
    found = set()
    for name, value in written_settings(app).items():
        for text in value if isinstance(value, list | tuple) else [value]:
            if not (isinstance(text, str) and text and "cache" not in name):
                continue
            path = os.path.abspath(app.confdir / text)  # noqa: PTH100
            is_input = name.endswith(FOLDER_SETTINGS) and not app.srcdir.is_relative_to(path)
            if (is_input or os.path.isfile(path)) and not _is_in_project(path, app):  # noqa: PTH113
                found.add(path)
    return sorted(found)


def _is_in_project(path: str, app: Sphinx) -> bool:
    parts = Path(path).parts[len(app.srcdir.parts) :]
    return Path(path).is_relative_to(app.srcdir) and not any(map(LITTER.fullmatch, parts))
