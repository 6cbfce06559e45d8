"""The first Python that the worker runs: it fetches packages on import, and takes calls."""

import importlib
import io
import json
import site
import sys
import zipfile
from collections.abc import Callable
from typing import Any


class Downloader:
    """An import hook that unpacks a package when it is first asked for, then steps aside."""

    def __init__(self, packages: list[str], download: Callable[[str], Any]) -> None:
        self.missing = set(packages)
        self.download = download

    def find_spec(self, name: str, *_: Any) -> None:
        if name in self.missing:
            with zipfile.ZipFile(io.BytesIO(self.download(name).to_bytes())) as archive:
                archive.extractall(site.getsitepackages()[0])
            self.missing.remove(name)
            importlib.invalidate_caches()


def start(manifest: str, download: Callable[[str], Any], post: Callable[[str], None]) -> Any:
    """Return the function through which the page calls Python, in JSON."""
    contents = json.loads(manifest)
    sys.meta_path.insert(0, Downloader(contents["packages"], download))  # type: ignore[arg-type]
    sys.dont_write_bytecode = False  # The book's packages are imported again for each run.

    def emit(kind: str, content: Any) -> None:
        post(json.dumps({"kind": kind, "content": content}, allow_nan=False))

    def call(module: str, function: str, arguments: str) -> str:
        importlib.import_module("chalkbook.interactive.live.runner").forget(contents["own"])
        target = getattr(importlib.import_module(module), function)
        return json.dumps(target(emit, **json.loads(arguments)))

    return call
