"""What a page asks to have run: its cells and inline expressions, and nothing of its prose."""

from __future__ import annotations

import re
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from myst_nb.core.config import NbParserConfig
from nbformat import NotebookNode

from chalkbook.core.storage import digest
from chalkbook.execution.expressions import expressions

# For each cell of a page, by its index, the {eval} expressions that it shows.
Shown = dict[int, list[str]]


@dataclass(frozen=True)
class Step:
    source: str
    may_raise: bool = False
    is_expression: bool = False


@dataclass(frozen=True)
class Job:
    page: str
    steps: tuple[Step, ...]
    kernel: str = "python3"
    timeout: float | None = None
    in_temporary_folder: bool = False
    # Under `execute_notebooks: force`, the page's text: any edit to it runs it again.
    forced_by: str = ""
    # Code that a directive asked to have run, apart from the page's own cells.
    is_snippet: bool = False

    @cached_property
    def key(self) -> str:
        return digest(astuple(self))

    @cached_property
    def code(self) -> str:
        return "\n".join(step.source for step in self.steps)


def seconds(timeout: float | None) -> float | None:
    return timeout if timeout and timeout > 0 else None


def expressions_in(config: NbParserConfig) -> re.Pattern[str]:
    """What {eval} may hold: any expression, unless the book sets its own `eval_regex`."""
    chosen = config.eval_name_regex != NbParserConfig().eval_name_regex
    return re.compile(config.eval_name_regex if chosen else "")


def expected(notebook: NotebookNode) -> Shown:
    found = {index: expressions(cell) for index, cell in enumerate(notebook.cells)}
    return {index: texts for index, texts in found.items() if texts}


def steps_with_cells(
    notebook: NotebookNode, shown: Shown, allow_errors: bool = False
) -> list[tuple[Step, int]]:
    """Each step, with the index of the cell that it comes from."""
    steps = []
    for index, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags") or []
        if cell.cell_type == "code" and cell.source.strip() and "skip-execution" not in tags:
            steps.append((Step(cell.source, allow_errors or "raises-exception" in tags), index))
        # A failed expression is reported where it is shown.
        steps += [(Step(text, True, True), index) for text in shown.get(index, [])]
    return steps


def is_executed(notebook: NotebookNode, path: Path, config: NbParserConfig) -> bool:
    if any(map(PurePosixPath(path.as_posix()).match, config.execution_excludepatterns)):
        return False
    if config.execution_mode == "auto":
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        return not all(cell.outputs for cell in cells) or not cells
    return config.execution_mode != "off"


def job_for(notebook: NotebookNode, path: Path, config: NbParserConfig, shown: Shown) -> Job | None:
    """The work for a page, as Jupyter Book's `execute` settings define it; None if it has none."""
    own = notebook.metadata.get("execution") or {}
    allow_errors = own.get("allow_errors", config.execution_allow_errors)
    steps = steps_with_cells(notebook, shown, allow_errors)
    if not steps or not is_executed(notebook, path, config):
        return None
    forced = config.execution_mode == "force"
    return Job(
        page=str(path),
        steps=tuple(step for step, _ in steps),
        kernel=(notebook.metadata.get("kernelspec") or {}).get("name", "python3"),
        timeout=seconds(own.get("timeout", config.execution_timeout)),
        in_temporary_folder=config.execution_in_temp,
        forced_by=digest([cell.source for cell in notebook.cells]) if forced else "",
    )
