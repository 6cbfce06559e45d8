"""Facts about paths that both the build and its kernels need."""

import os
import site
import sys
import sysconfig
from pathlib import Path

_FOLDERS = [
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
]
# The folders that hold Python's own library and the installed packages.
INSTALLED = tuple({path + os.sep for one in _FOLDERS for path in (one, os.path.realpath(one))})
GENERATOR = str(Path(__file__).parents[1]) + os.sep

_stat = os.stat  # a kernel replaces os.stat, to hear which files its page looks for


def signature(path: str) -> list[int] | None:
    """Something that differs after any write to the file. Unlike mtime, ctime cannot be set."""
    try:
        status = _stat(path)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def names_in(folder: Path) -> set[str]:
    """Every file under a folder, by its path there."""
    return {
        f"{inner}{os.sep}{name}".removeprefix(f"{folder}{os.sep}").replace(os.sep, "/")
        for inner, _, names in os.walk(folder)
        for name in names
    }


def imported_files() -> set[str]:
    """The files of the imported modules that are not installed, and so may be edited."""
    modules = (module for name, module in list(sys.modules.items()) if not name.startswith("__"))
    files = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
    return {file for file in files if isinstance(file, str) and not file.startswith(INSTALLED)}
