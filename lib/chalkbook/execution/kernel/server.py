"""A warm process that forks a real IPython kernel for each page.

It imports libraries only, never the project's code, and it ends its kernels when the
build closes its input, which happens however the build ends.
"""

import builtins
import contextlib
import gc
import importlib.util
import json
import os
import signal
import sys
from collections.abc import Callable, Iterable
from multiprocessing import Pipe, process
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from chalkbook.core.paths import GENERATOR, INSTALLED
from chalkbook.execution.kernel import charts
from chalkbook.execution.kernel.bytecode import compile_ahead, distrust_bytecode

KERNEL_MODULES = [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.core.debugger",
    "IPython.core.logger",
    "IPython.core.oinspect",
    "tornado.platform.asyncio",
    "IPython.extensions.storemagic",
    "chalkbook.execution.kernel.inside",
]
# The step checker comes with the generator, even where that is not installed in the usual place.
LIBRARIES = (*INSTALLED, f"{Path(GENERATOR).with_name('stepcheck')}{os.sep}")


def preload(names: list[str]) -> None:
    for name in names:
        package = importlib.util.find_spec(name.partition(".")[0])
        if package and package.origin and package.origin.startswith(LIBRARIES):
            # If it is broken, the page that imports it will say so.
            with contextlib.suppress(Exception):
                importlib.import_module(name)
    gc.freeze()


def warm_up() -> None:
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    # pandas sets its display options on import, by asking whether it is in a kernel.
    vars(builtins)["get_ipython"] = lambda: SimpleNamespace(kernel=None)
    preload(["numpy.random", "pandas", "scipy.special"])
    del vars(builtins)["get_ipython"]
    for name in KERNEL_MODULES:
        importlib.import_module(name)
    import altair as alt
    import pandas as pd

    # The first chart loads Altair's schema and the modules that read a data frame.
    alt.Chart(pd.DataFrame({"x": [0.5]})).mark_point().encode(x="x").to_dict()
    gc.freeze()


def become_kernel(request: dict[str, Any], ready: int) -> NoReturn:
    from ipykernel.kernelapp import IPKernelApp

    try:
        os.setsid()
        sys.dont_write_bytecode = True  # only the server may, since it runs none of the project
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)
        os.chdir(request["folder"])
        # A pool's workers look for the page's modules where multiprocessing was first imported.
        vars(process)["ORIGINAL_DIR"] = str(Path.cwd())
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()  # or every page would draw the same numbers
        gc.enable()
        app = IPKernelApp.instance()
        app.initialize(request["arguments"])
        os.close(ready)
        app.start()
    finally:
        os._exit(1)


def fork_kernel(request: dict[str, Any]) -> int:
    started, ready = os.pipe()
    if (pid := os.fork()) == 0:
        become_kernel(request, ready)
    os.close(ready)
    os.read(started, 1)
    os.close(started)
    return pid


def fork_server(library: str) -> Callable[[Any], Any]:
    """Start a copy of this server that has one more library. Returns a function to ask it."""
    ours, theirs = Pipe()
    if os.fork() == 0:
        ours.close()
        serve(iter(theirs.recv, None), theirs.send, [library])
    theirs.close()

    def ask(request: Any) -> Any:
        ours.send(request)
        return ours.recv()

    return ask


def serve(requests: Iterable[Any], answer: Callable[[Any], None], libraries: list[str]) -> NoReturn:
    """A kernel gets only the libraries that it asks for, since an import may have effects."""
    kernels: set[int] = set()
    servers: dict[str, Callable[[Any], Any]] = {}
    try:
        preload(libraries)
        for request in requests:
            if "ended" in request:
                kernels.discard(request["ended"])
                answer(None)
                for ask in servers.values():
                    ask(request)
                # Other pages may have these charts and modules, as may this one after an edit.
                charts.known_valid.update(request["charts"])
                for path in request["modules"]:
                    compile_ahead(path)
                continue
            if request["preload"]:
                first, *rest = request["preload"]
                servers[first] = servers.get(first) or fork_server(first)
                pid = servers[first](request | {"preload": rest})
            else:
                pid = fork_kernel(request)
            kernels.add(pid)
            answer(pid)
    finally:
        for pid in kernels:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        os._exit(0)


def main() -> None:
    gc.disable()
    distrust_bytecode()
    warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # finished kernels leave no zombies
    serve(map(json.loads, sys.stdin), lambda value: print(json.dumps(value), flush=True), [])
