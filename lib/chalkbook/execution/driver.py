"""Run one job's steps in a kernel. nbclient turns the kernel's messages into outputs."""

import contextlib
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import NoSuchKernel
from myst_nb.core.render import strip_ansi
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionComplete

from chalkbook.core.disks import NO_ROOM
from chalkbook.execution.jobs import Job, Step
from chalkbook.execution.kernels import Kernel, KernelError, raise_if_disk_full
from chalkbook.execution.steady import steady


@dataclass
class Failure:
    step: int
    message: str
    line: int = 1


@dataclass
class Run:
    # {"cells": one {"outputs", "execution_count"} for each step, "metadata": the notebook's}
    result: dict[str, Any]
    failure: Failure | None = None
    touched: dict[str, Any] = field(
        default_factory=lambda: {"used": {}, "listed": [], "wrote": [], "spawned": False}
    )


def execute(job: Job, root: Path) -> Run:
    cells: list[Any] = [{"outputs": [], "execution_count": None} for _ in job.steps]
    notebook = nbformat.from_dict({"cells": cells, "metadata": {}})
    run = Run(notebook)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        # A kernel knows its folder by the real path. On macOS, /var is a link to /private/var.
        scratch = str(Path(temporary).resolve())
        folder = Path(scratch, "work") if job.in_temporary_folder else Path(job.page).parent
        folder.mkdir(exist_ok=True)
        try:
            kernel = Kernel(job, folder, Path(scratch))
        except NoSuchKernel:
            run.failure = Failure(0, f"the page asks for a kernel, {job.kernel}, that is not here")
            return run
        except OSError as error:
            if error.errno in NO_ROOM:
                raise
            run.failure = Failure(0, f"the kernel {job.kernel} did not start: {error}")
            return run
        with contextlib.closing(kernel):
            run.failure = _run_steps(job, kernel, notebook)
            run.touched = kernel.report()
        run.result = steady(notebook, root, scratch, salt=job.code)
    return run


def _run_steps(job: Job, kernel: Kernel, notebook: nbformat.NotebookNode) -> Failure | None:
    collector = NotebookClient(notebook, record_timing=False)
    collector.kc = kernel.client  # type: ignore[assignment]
    index, failure = 0, None
    try:
        notebook.metadata["language_info"] = kernel.wait_until_ready()
        kernel.call("begin")
        for index, step in enumerate(job.steps):
            if failure := _run_step(step, index, job.timeout, kernel, collector):
                break
        collector.set_widgets_metadata()
        kernel.call("end")
    except KernelError as error:
        return failure or Failure(index, str(error))
    return failure


def _run_step(
    step: Step, index: int, timeout: float | None, kernel: Kernel, collector: NotebookClient
) -> Failure | None:
    cell = collector.nb.cells[index]
    request = kernel.client.execute(
        step.source, store_history=not step.is_expression, allow_stdin=False, stop_on_error=False
    )
    collector.clear_before_next_output = False
    with contextlib.suppress(CellExecutionComplete):
        for message in kernel.messages(kernel.client.iopub_channel, request, timeout):
            collector.process_message(message, cell, index)
    reply = kernel.reply(request, timeout)
    if any(payload.get("source") == "ask_exit" for payload in reply.get("payload", [])):
        return Failure(index, "the cell ended its own process, with exit() or quit()")
    # IPython shows an error raised while displaying a value, yet calls the cell a success.
    errors = [output for output in cell.outputs if output.output_type == "error"]
    if reply["status"] == "error":
        errors.append(reply)
    for error in errors:
        raise_if_disk_full(error, kernel.folder)
    if step.may_raise or not errors:
        return None
    error = errors[0]
    traceback = strip_ansi("\n".join(error["traceback"])).lstrip("-\n")
    line = re.search(r"In ?\[\d+\], line (\d+)", traceback)
    summary = f"the cell raised {error['ename']}: {error['evalue']}"
    if line is None:  # raised as its value was displayed: none of the author's code is in it
        return Failure(index, summary)
    return Failure(index, f"{summary}\n{traceback}", int(line[1]))
