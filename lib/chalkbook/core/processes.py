"""The two long-lived processes that work beside Sphinx: one forks kernels, one draws charts."""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from typing import Any

import psutil

# Sets in one order, undated matplotlib files, and no .pyc that a later edit could leave stale.
STEADY = {"PYTHONHASHSEED": "0", "SOURCE_DATE_EPOCH": "0", "PYTHONDONTWRITEBYTECODE": "1"}
# Linux's allocator would hand each large array or text back, and be slow to get it again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
IN_KERNELS = STEADY | KEEP_MEMORY | {"TZ": "UTC"}
# macOS has fork too, but its system libraries may crash in a child that was forked.
CAN_FORK = sys.platform == "linux"
# Options for Popen that keep Ctrl-C from a process. It goes to the command, which ends the rest.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def python_command(module: str) -> list[str]:
    """Run a module's main(), with no way for a file in the current folder to shadow a library.

    It keeps bytecode if we do. uv installs none, so each start would compile the libraries again.
    """
    prepare = f"import sys; del sys.path[0]; sys.dont_write_bytecode = {sys.dont_write_bytecode}"
    code = f"{prepare}; import {module}; {module}.main()"
    return [sys.executable, "-Xfrozen_modules=off", "-c", code]


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_family(pid: int) -> None:
    """End a process and all that it started. On Windows, a venv's python.exe starts another."""
    family = []
    with contextlib.suppress(psutil.Error):
        family = [child.pid for child in psutil.Process(pid).children(recursive=True)]
    for member in [*family, pid]:
        if sys.platform != "win32":
            # A process whose parent has ended is nobody's child, but it is still in the group.
            with contextlib.suppress(OSError):
                os.killpg(member, signal.SIGKILL)
        with contextlib.suppress(psutil.Error):
            psutil.Process(member).kill()


class Worker:
    """A module run as a process. It answers each line of JSON with one, until its input closes."""

    def __init__(self, module: str, variables: dict[str, str]) -> None:
        self.module, self.variables = module, variables
        self.process: subprocess.Popen[str] | None = None
        self.lock = threading.RLock()
        atexit.register(self.stop)

    def start(self) -> subprocess.Popen[str]:
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                self.process = subprocess.Popen(
                    python_command(self.module),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    encoding="utf-8",
                    env=os.environ | self.variables,
                    **APART,
                )
            return self.process

    def ask(self, request: Any) -> Any:
        with self.lock:
            process = self.start()
            assert process.stdin and process.stdout
            print(json.dumps(request), file=process.stdin, flush=True)
            if answer := process.stdout.readline():
                return json.loads(answer)
            raise ChildProcessError(f"the process {self.module} stopped unexpectedly")

    def stop(self) -> None:
        if self.process and self.process.poll() is None:
            kill_family(self.process.pid)
            self.process.wait()


FORK_SERVER = Worker("chalkbook.execution.kernel.server", IN_KERNELS)
PAINTER = Worker("chalkbook.content.painter", STEADY)


def start_early() -> None:
    """Let both warm up while Sphinx is being imported."""
    if CAN_FORK:
        FORK_SERVER.start()
    PAINTER.start()
