"""A fresh kernel for one page: forked from the warm process where that changes nothing."""

import contextlib
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_client.manager import KernelManager

from chalkbook.core.disks import fault_in, require_room
from chalkbook.core.platforms import folder_for_sockets
from chalkbook.core.processes import CAN_FORK, FORK_SERVER, IN_KERNELS, is_alive, kill_family
from chalkbook.execution.jobs import Job
from chalkbook.execution.kernel import charts
from chalkbook.execution.kernel.tracking import read_journal

STARTUP_SECONDS = 60
LIBRARIES = ("conda-meta", "lib/python*/site-packages", "Lib/site-packages")
# Slow imports, done once in a warm process if a page's code has the word.
PRELOADS = {
    "matplotlib": "matplotlib.pyplot",
    "scipy": "scipy.stats",
    "statsmodels": "statsmodels.api",
    "sympy": "sympy",
    "chalkbook.interactive.exercises": "stepcheck",
}
# Libraries read these as they are imported, which for a forked kernel is too early.
SETS_ENVIRONMENT = re.compile(r"environ\b|putenv|dotenv|%(set_)?env")
READ_ON_IMPORT = {"matplotlibrc", "numpy", "pandas", "altair", "stepcheck", *PRELOADS}


class KernelError(Exception):
    """The kernel died or stopped answering."""


class Kernel:
    running: set["Kernel"] = set()
    interrupted = False

    def __init__(self, job: Job, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch
        manager = KernelManager(kernel_name=job.kernel, connection_file=str(scratch / "k.json"))
        command = manager.format_kernel_cmd()
        self.is_ours = Path(command[0]).parent == Path(sys.executable).parent and (
            "ipykernel_launcher" in command
        )
        # An upgrade changes the names in these folders, in a venv or a conda environment.
        home = Path(shutil.which(command[0]) or command[0]).absolute().parent
        found = (
            path for base in (home, home.parent) for name in LIBRARIES for path in base.glob(name)
        )
        self.libraries = [] if self.is_ours else sorted(map(str, found))
        self.sockets = tempfile.TemporaryDirectory(dir=folder_for_sockets())
        if self.is_ours and os.name == "posix":
            manager.transport, manager.ip = "ipc", str(Path(self.sockets.name, "socket"))
        arguments = ["--HistoryManager.enabled=False"] if manager.ipykernel else []
        assert manager.kernel_spec
        self.is_forked = self.is_ours and not manager.kernel_spec.env and _may_fork(job, folder)
        if self.is_forked:
            manager.write_connection_file()
            request = {
                "folder": str(folder),
                "arguments": ["-f", manager.connection_file, *arguments],
                "preload": [module for word, module in PRELOADS.items() if word in job.code],
            }
            self.pid = FORK_SERVER.ask(request)
        else:
            # A kernel repeats what its cells' programs print, which must stay out of our log.
            with (scratch / "log").open("wb") as log:
                manager.start_kernel(
                    cwd=str(folder),
                    extra_arguments=arguments,
                    env=os.environ | IN_KERNELS,
                    stdout=log,
                    stderr=log,
                )
            self.pid = manager.provisioner.pid  # type: ignore[union-attr]
        self.manager = manager
        self.running.add(self)
        self.client = manager.client()
        self.client.start_channels(hb=False, stdin=False, control=False)

    def wait_until_ready(self) -> dict[str, Any]:
        """Ask until the output channel is heard too, or a cell's first output could be lost."""
        while True:
            try:
                info = self.reply(self.client.kernel_info(), STARTUP_SECONDS)
            except KernelError:
                require_room(self.scratch)
                log = self.scratch / "log"
                said = log.read_text("utf-8", "replace")[-1000:] if log.exists() else ""
                raise KernelError(f"the kernel did not start\n{said}".strip()) from None
            with contextlib.suppress(Empty):
                self.client.get_iopub_msg(timeout=0.02)
                return info["language_info"]

    def messages(self, channel: Any, request: str, timeout: float | None) -> Iterator[dict]:
        started = time.monotonic()
        while timeout is None or time.monotonic() - started < timeout:
            if self.interrupted:
                raise KernelError("the build was interrupted")
            try:
                message = channel.get_msg(timeout=0.1)
            except Empty:
                if not is_alive(self.pid):
                    raise KernelError("the cell ended or killed its own process") from None
            else:
                if message["parent_header"].get("msg_id") == request:
                    yield message
        raise KernelError(
            f"the cell timed out after {timeout:g} s, the limit that `execute: timeout` sets"
        )

    def reply(self, request: str, timeout: float | None) -> dict[str, Any]:
        return next(self.messages(self.client.shell_channel, request, timeout))["content"]

    def call(self, function: str) -> None:
        """Run a function of `kernel.inside`, leaving no name in the page's namespace."""
        if self.is_ours:
            module = "__import__('importlib').import_module('chalkbook.execution.kernel.inside')"
            code = f"{module}.{function}({str(self.scratch)!r})"
            reply = self.reply(self.client.execute(code, silent=True), STARTUP_SECONDS)
            raise_if_disk_full(reply, self.scratch)

    @classmethod
    def inputs_so_far(cls) -> set[str]:
        """The files that running kernels have read, and that none of them has written."""
        journals = [read_journal(str(kernel.scratch)) for kernel in list(cls.running)]
        used = {path for journal in journals for path in journal["used"]}
        return used.difference(*(journal["wrote"] for journal in journals))

    def report(self) -> dict[str, Any]:
        """The files that the page touched. A kernel that we cannot see into may have read any."""
        try:
            return json.loads((self.scratch / "report.json").read_bytes())
        except FileNotFoundError:
            return {"used": {}, "listed": self.libraries, "wrote": [], "spawned": True}

    @classmethod
    @contextlib.contextmanager
    def all_killed(cls) -> Iterator[None]:
        """Within this block, a kernel that is still starting dies at its first wait."""
        cls.interrupted = True
        for kernel in list(cls.running):
            kill_family(kernel.pid)
        yield
        cls.interrupted = False

    def _work_to_share(self) -> dict[str, list[str]]:
        used, valid = read_journal(str(self.scratch))["used"], self.scratch / charts.LIST
        return {
            "modules": [path for path in used if path.endswith(".py")],
            "charts": valid.read_text(encoding="utf-8").split() if valid.exists() else [],
        }

    def close(self) -> None:
        kill_family(self.pid)
        self.running.discard(self)
        self.client.stop_channels()
        if self.is_forked:
            FORK_SERVER.ask({"ended": self.pid, **self._work_to_share()})
        else:
            self.manager.shutdown_kernel(now=True)
        self.sockets.cleanup()


def raise_if_disk_full(error: dict[str, Any], folder: Path) -> None:
    """A full disk is not the page's fault, and must not be kept as the output of a cell."""
    if fault := fault_in(error.get("evalue", ""), str(folder)):
        require_room(folder)  # it may be the temporary folder that is full
        raise fault


def _may_fork(job: Job, folder: Path) -> bool:
    beside = {entry.name.removesuffix(".py") for entry in folder.iterdir()}
    return CAN_FORK and not beside & READ_ON_IMPORT and not SETS_ENVIRONMENT.search(job.code)
