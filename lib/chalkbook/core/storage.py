"""Content hashes, and files written so that a killed build leaves none half done."""

import hashlib
import json
import os
import threading
from functools import cache
from pathlib import Path
from typing import Any


def digest(value: Any) -> str:
    """A short hash of bytes, or of anything that JSON can hold."""
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:20]


@cache
def code_digest(*files: Path) -> str:
    """A hash of some of our own files, for the key of a cache whose values they make."""
    return digest([digest(file.read_bytes()) for file in files])


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.{threading.get_ident()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


class Store:
    """JSON values on disk, by key. The key must cover everything that the value depends on.

    Each file starts with a hash of the rest, so one that was damaged counts as missing.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: Any) -> Any:
        return json.loads(self.get_bytes(key) or "null")

    def has(self, key: Any) -> bool:
        return self.get_bytes(key) is not None

    def put(self, key: Any, value: Any) -> None:
        self.put_bytes(key, json.dumps(value).encode())

    def get_bytes(self, key: Any) -> bytes | None:
        try:
            check, _, data = (self.folder / digest(key)).read_bytes().partition(b"\n")
        except FileNotFoundError:
            return None
        return data if check == digest(data).encode() else None

    def put_bytes(self, key: Any, data: bytes) -> None:
        write_whole(self.folder / digest(key), digest(data).encode() + b"\n" + data)


def cache_folder(build: Path) -> Path:
    """The one folder in which everything is ours, and may be deleted."""
    return build / ".chalkbook"
