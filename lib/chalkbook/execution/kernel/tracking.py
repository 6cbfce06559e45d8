"""Record the files that a page's code reads, lists, looks for and writes.

The kernel, and each Python process that it starts, adds what it does to one journal.
"""

import contextlib
import functools
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from chalkbook.core.paths import INSTALLED, imported_files, signature
from chalkbook.execution.kernel import mentions

# Audit events, with the positions of the arguments that name a file.
WRITES = {
    "os.mkdir": [0],
    "os.remove": [0],
    "os.rmdir": [0],
    "os.truncate": [0],
    "os.rename": [0, 1],
    "os.link": [1],
    "os.symlink": [1],
}
COMMANDS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.exec"}
SPAWNS = COMMANDS | {"os.fork", "os.forkpty", "_winapi.CreateProcess"}
SCRATCH = "CHALKBOOK_SCRATCH"


def read_journal(scratch: str) -> dict[str, dict[str, Any]]:
    """For each kind of entry, its paths, with the signature that each had when first met."""
    kinds = ("used", "listed", "globbed", "searched", "wrote", "database", "command")
    found: dict[str, dict[str, Any]] = {kind: {} for kind in kinds}
    with contextlib.suppress(FileNotFoundError):
        *lines, _ = Path(scratch, "journal").read_text(encoding="utf-8").split("\n")
        for kind, path, then in map(json.loads, lines):
            found[kind].setdefault(path, then)
    return found


class Tracker:
    def __init__(self, scratch: str) -> None:
        self.scratch = scratch
        self.journal = f"{scratch}{os.sep}journal"
        self.ignored = (*INSTALLED, scratch, "/proc/", "/sys/", "/dev/", "\\\\.\\")
        self.noted: set[tuple[str, str]] = set()
        self.strings: set[str] = set()
        self.is_guessing = False

    def start(self) -> None:
        # Python's own start, or an IPython profile, may already have imported from the project.
        self._note("used", *imported_files())
        self._note("searched", ".", *sys.path, *sys.path_importer_cache)
        sys.addaudithook(self._audit)
        # Python has no audit event for asking whether a file exists.
        for name in ("stat", "lstat", "access"):
            setattr(os, name, self._watched(getattr(os, name)))
        # On Windows these ask the system directly.
        for name in ("exists", "isfile", "isdir") if os.name == "nt" else ():
            setattr(os.path, name, self._watched(getattr(os.path, name)))

    def follow_children(self) -> None:
        folders = [str(Path(__file__).with_name("children")), os.environ.get("PYTHONPATH")]
        os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, folders)))
        os.environ[SCRATCH] = self.scratch

    def note_values(self, namespace: dict[str, Any]) -> None:
        for name, value in list(namespace.items()):
            if not name.startswith("_") and name not in ("In", "Out"):
                self.strings.update(mentions.strings_in(value))

    def report(self) -> dict[str, Any]:
        strings = self.strings | set(read_journal(self.scratch)["command"])
        self.is_guessing = True
        named, folders = mentions.paths_named(strings)
        # "/" or ".." is seldom a folder of data, and the temporary folder changes all the time.
        ours = {*Path.cwd().parents, Path.cwd(), *Path(self.scratch).parents}
        self._note("listed", *(one for one in folders if Path(one).resolve() not in ours))
        self.is_guessing = False
        # SQLite keeps a database's newest rows in a file beside it.
        self._note(
            "used", *named, *(f"{path}-wal" for path in read_journal(self.scratch)["database"])
        )
        found = read_journal(self.scratch)
        changed = {path for path, then in found["database"].items() if signature(path) != then}
        return {
            "used": found["used"],
            "listed": sorted({*found["listed"], *found["globbed"]}),
            "globbed": sorted(found["globbed"].keys() - found["listed"]),
            "searched": sorted(found["searched"]),
            "wrote": sorted({*found["wrote"], *changed}),
            "spawned": bool(found["command"]),
            "variables": sorted(mentions.variables_named(strings)),
        }

    def _note(self, kind: str, *names: Any) -> None:
        for name in names:
            if isinstance(name, str | bytes | os.PathLike):
                path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100 (pathlib calls os.stat)
                if not (path + os.sep).startswith(self.ignored):
                    self._write(kind, path)

    def _write(self, kind: str, text: str) -> None:
        if (kind, text) not in self.noted:
            self.noted.add((kind, text))
            with open(self.journal, "ab", buffering=0) as journal:  # noqa: PTH123
                journal.write(json.dumps([kind, text, signature(text)]).encode() + b"\n")

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def watched(path: Any, *arguments: Any, **options: Any) -> Any:
            if not self.is_guessing:
                self._note("used", path)
            return function(path, *arguments, **options)

        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if function in supported:
                supported.add(watched)
        return watched

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            name, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_RDWR):
                self._note("wrote", name)
            if not flags & os.O_WRONLY:
                self._note("used", name)
        elif event in WRITES:
            self._note("wrote", *(arguments[at] for at in WRITES[event]))
        elif event in ("os.listdir", "os.scandir"):
            # Every import lists the page's folder; that is not the page asking what is there.
            is_import = "importlib" in sys._getframe(1).f_code.co_filename
            kind = "searched" if is_import else "globbed" if self.is_guessing else "listed"
            self._note(kind, arguments[0] or ".")
        elif event == "sqlite3.connect":
            self._note("used", database := _database_file(arguments[0]))
            self._note("database", database)
        elif event == "exec":
            if not getattr(arguments[0], "co_filename", "<").startswith(("<", *INSTALLED)):
                self.strings.update(mentions.strings_in(arguments[0]))
        elif event in SPAWNS:
            for text in (event, *mentions.strings_in(arguments[:2] if event in COMMANDS else ())):
                self._write("command", text)


def _database_file(name: Any) -> Any:
    """SQLite also takes an address, such as file:prices.db?mode=ro or file:///C:/prices.db."""
    if not (isinstance(name, str) and name.startswith("file:")):
        return name
    path = unquote(urlsplit(name).path)
    return path[1:] if os.path.splitdrive(path[1:])[0] else path
