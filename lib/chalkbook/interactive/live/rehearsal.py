"""Try code at build time as the browser will run it: alone, with few packages and no files."""

from __future__ import annotations

import builtins
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from chalkbook.execution.kernel.tracking import SCRATCH
from chalkbook.interactive.live import runner

if TYPE_CHECKING:
    from sphinx.environment import BuildEnvironment

# Beside the standard library. hatch_build.py fetches them.
PACKAGES = ["altair", "mpmath", "numpy"]


class KernelError(Exception):
    """The code hung, or ended its process."""


def in_kernel(env: BuildEnvironment, function: Any, *arguments: Any) -> Callable[[], Any]:
    """Start one of our functions in a clean kernel, through the cache. Both ways go as JSON.

    Call the result to wait for the function's value.
    """
    from chalkbook.execution.pages import start

    root = os.path.relpath(env.srcdir, os.path.dirname(env.doc2path(env.docname)))  # noqa: PTH120
    code = (
        f"import json, os, sys\nsys.path.append(os.path.abspath({root!r}))\n"
        f"from {function.__module__} import {function.__name__} as function\n"
        f"arguments = json.loads({json.dumps(arguments)!r})\n"
        "value = function(*arguments)\n"
        "display({'application/json': {'value': json.dumps(value)}}, raw=True)"
    )
    outputs = start(env, code)
    return lambda: _value_in(outputs())


def _value_in(outputs: list[Any]) -> Any:
    for output in outputs:
        if output["output_type"] == "error":
            raise KernelError(f"{output['ename']}: {output['evalue']}")
        if "application/json" in output.get("data", {}):
            return json.loads(output["data"]["application/json"]["value"])
    raise KernelError("it gave no result")


@contextmanager
def like_the_browser(own: list[str]) -> Iterator[None]:
    """Hide the page's folder, and refuse the author's code any import that the browser lacks."""
    available = {*sys.stdlib_module_names, *PACKAGES, *own}
    plain_import = builtins.__import__

    def guarded(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        importer = (globals or {}).get("__name__", "").partition(".")[0]
        package = name.partition(".")[0]
        if level == 0 and importer in ("__main__", *own) and package not in available:
            raise ModuleNotFoundError(name=package)
        return plain_import(name, globals, locals, fromlist, level)

    runner.forget(own)
    with (
        patch.object(sys, "path", [os.path.abspath(folder) for folder in sys.path]),  # noqa: PTH100
        patch.object(builtins, "__import__", guarded),
        # Anywhere else, this folder would count among the files that the check writes.
        tempfile.TemporaryDirectory(dir=os.environ.get(SCRATCH)) as empty,
        chdir(empty),
    ):
        yield


def errors_of(cells: list[str], own: list[str]) -> list[str]:
    """For each cell, the error that a reader would meet, or an empty string."""

    def error_of(code: str) -> str:
        shown = {}
        with like_the_browser(own):
            runner.run(lambda kind, content: shown.update({kind: content}), code)
        return shown.get("error", "")

    return [error_of(code) for code in cells]
