"""What the project's files and the installed packages are right now, by content."""

import hashlib
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from chalkbook.core.paths import INSTALLED, signature
from chalkbook.core.storage import Store, digest

FOLDER = "folder"
Snapshot = dict[str, str | None]
Hook = Callable[[str], None]

# What tools and editors leave lying about. A page that does read one is still followed, by use.
LITTER = re.compile(
    r"_build|__pycache__|node_modules|\.(git|hg|svn|idea|vscode|tox|ipynb_checkpoints|DS_Store)"
    r"|\.chalkbook.*|\.\w+_cache|\.coverage|Thumbs\.db|.*~|\..*\.sw[a-p]|\.?#.*|4913"
    r"|.*\.(tmp|crswap)|.*___jb_\w+___|\.goutputstream-.*"
)
# A file system's clock may tick this slowly, so a newer file can change again without a trace.
CLOCK_TICK_NS = 2 * 10**9
# Opening a file, and saving one entry of our list, take about as long as hashing this many bytes.
BYTES_PER_FILE, BYTES_PER_ENTRY = 20_000, 1_000
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
LOGS = (".log", "nohup.out")

_is_litter = lru_cache(maxsize=4096)(LITTER.fullmatch)


def is_code_or_prose(path: str) -> bool:
    """Python reads such a file itself, where we can see it. A C library may open any other."""
    return path.lower().endswith((".py", ".md", ".rst", ".ipynb", *LOGS))


def is_environment(folder: str | Path) -> bool:
    return any(os.access(f"{folder}/{name}", os.F_OK) for name in ENVIRONMENT_MARKS)


class Fingerprints:
    """Hashes of files. One is remembered only while the file provably has not been written."""

    def __init__(self, store: Store, skipped: set[str]) -> None:
        self.store = store
        self.skipped = skipped
        self.known: dict[str, list] = store.get("fingerprints") or {}
        self.unsaved_bytes = 0

    def save(self) -> None:
        """Save the list, unless hashing its new files again would be quicker."""
        if self.unsaved_bytes > BYTES_PER_ENTRY * len(self.known):
            self.store.put("fingerprints", self.known)
            self.unsaved_bytes = 0

    def of(self, path: str) -> str | None:
        """A file's content; for a path that ends in a slash, the names in that folder."""
        try:
            if path.endswith("/"):
                names = os.listdir(path)  # noqa: PTH208 (pathlib is slow)
                return digest(sorted(name for name in names if not LITTER.fullmatch(name)))
            current = signature(path)
            if (known := self.known.get(path)) and known[0] == current:
                return known[1]
            if current is None:
                return None
            if not stat.S_ISREG(Path(path).stat().st_mode):
                return FOLDER
            settled = time.time_ns() - max(current[1:3]) > CLOCK_TICK_NS
            with Path(path).open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()[:20]
        except OSError:
            return None
        if settled:
            self.known[path] = [current, content]
            self.unsaved_bytes += BYTES_PER_FILE + current[0]
        return content

    def tree(self, root: str | Path, before_reading: Hook = lambda path: None) -> Snapshot:
        """Every file and folder under root."""
        return dict(self._walk(str(root), [os.path.realpath(root)], before_reading))

    def _walk(
        self, folder: str, above: list[str], before_reading: Hook
    ) -> Iterator[tuple[str, str | None]]:
        """`above` has the real path of each folder on the way here, so that no link leads round."""
        try:
            entries = list(os.scandir(folder))
        except OSError:
            return
        for entry in entries:
            if _is_litter(entry.name) or entry.path in self.skipped:
                continue
            before_reading(entry.path)
            if not entry.is_dir():
                yield entry.path, self.of(entry.path)
            elif not is_environment(entry.path):
                yield entry.path, FOLDER
                # On Windows, a folder may also be a junction, which does not count as a link.
                is_plain = os.name == "posix" and not entry.is_symlink()
                real = f"{above[-1]}/{entry.name}" if is_plain else os.path.realpath(entry.path)
                if real not in above:
                    yield from self._walk(entry.path, [*above, real], before_reading)

    def packages(self) -> str:
        """Python and its packages. RECORD also tells two builds of one version apart."""
        found = {}
        for folder in filter(os.path.isdir, sys.path):
            for entry in os.scandir(folder):
                if entry.name.endswith((".dist-info", ".egg-info")):
                    found[entry.name] = self.of(f"{entry.path}/RECORD")
        return digest([sys.version, os.environ.get("PYTHONPATH"), found])

    def code(self, paths: list[str]) -> str:
        """The content of some modules and package folders."""
        return digest([self.tree(path) or self.of(path) for path in paths])


def differences(then: Snapshot, now: Snapshot) -> list[tuple[str, str]]:
    return [
        (path, "appeared" if path not in then else "went" if path not in now else "changed")
        for path in sorted({path for path, _ in then.items() ^ now.items()})
    ]


def editable_code() -> list[str]:
    """The imported packages and modules that are not installed, and so may be edited."""
    paths = set()
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None)
        if name.startswith("__") or not file or file.startswith(INSTALLED):
            continue
        # A package stands for all that is in it, but a folder with no __init__.py has no file.
        if not getattr(sys.modules.get(name.rpartition(".")[0]), "__file__", None):
            paths.add(str(Path(file).parent) if hasattr(module, "__path__") else file)
    return sorted(paths)
