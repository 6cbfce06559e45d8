"""Files beyond the book's folder that shape a build, though no page is seen to read them."""

import os
from functools import cache
from pathlib import Path

from sphinx.application import Sphinx

from chalkbook.core.fingerprints import LITTER, editable_code
from chalkbook.core.workspace import fingerprints
from chalkbook.patches.sphinx import written_settings

# How the settings that name folders end. Any setting may name a file.
FOLDER_SETTINGS = ("_path", "_dirs")


class Toolchain:
    """The packages, editable code and outside files with which one application was started."""

    def __init__(self, app: Sphinx) -> None:
        self.files = fingerprints(app)
        self.paths = editable_code() + named_in_settings(app)
        self.at_start = self._hashes()

    def _hashes(self) -> list[str]:
        return [self.files.packages(), self.files.code(self.paths + personal_settings())]

    def has_changed(self) -> bool:
        return self.at_start != self._hashes()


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
