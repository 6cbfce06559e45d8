"""Two facts about paths that both the build and its kernels need."""

import os
import site
import sysconfig

_FOLDERS = [
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
]
# The folders that hold Python's own library and the installed packages.
INSTALLED = tuple({path + os.sep for one in _FOLDERS for path in (one, os.path.realpath(one))})

_stat = os.stat  # a kernel replaces os.stat, to hear which files its page looks for


def signature(path: str) -> list[int] | None:
    """Something that differs after any write to the file. Unlike mtime, ctime cannot be set."""
    try:
        status = _stat(path)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
