"""Read a page as a notebook, as myst-nb will, and find the true line of each cell."""

import re
from dataclasses import replace
from pathlib import Path

from myst_nb.core.read import create_nb_reader
from nbformat import NotebookNode
from sphinx.application import Sphinx

from chalkbook.execution.forms import mistyped_tags, tidy_cells
from chalkbook.execution.jobs import Job, expected, job_for
from chalkbook.patches.myst_nb import notebook_settings
from chalkbook.patches.myst_parser import markdown_settings

LATE_FRONT_MATTER = re.compile(r"\A((?:[ \t]*\n)+)(---[ \t]*\n\w+:.*?\n---[ \t]*\n)", re.DOTALL)
# Pasted text brings these. myst-nb would count them as lines, and so cut its cells in wrong places.
FALSE_LINE_END = re.compile(r"[\v\f\x1c-\x1e\x85\u2028\u2029]")


class MistypedTag(Exception):
    """Its arguments are a message and a line. No site is made, since it would show too much."""


def tidy_source(text: str) -> str:
    """Front matter counts only on line 1. Blank lines move below it, so later lines stay put."""
    text = LATE_FRONT_MATTER.sub(r"\2\1", text)
    return FALSE_LINE_END.sub(" ", text) if text.startswith("---") else text


def read_text(path: Path) -> str:
    return tidy_source(path.read_text(encoding="utf-8-sig"))


def read_notebook(app: Sphinx, path: Path, text: str) -> NotebookNode | None:
    reader = create_nb_reader(
        str(path), markdown_settings(app.env), notebook_settings(app.env), text
    )
    return tidy_cells(reader.read(text)) if reader else None


def plan(app: Sphinx, path: Path, text: str, notebook: NotebookNode) -> Job | None:
    """The page's job, known before Sphinx reads the page, so that pages can run side by side."""
    for cell, line in zip(notebook.cells, first_lines(notebook, text), strict=True):
        for message in mistyped_tags(cell):
            raise MistypedTag(message, line)
    config = notebook_settings(app.env)
    config = config.copy(**notebook.metadata.get(config.metadata_key, {}))
    job = job_for(notebook, path, config, expected(notebook))
    for pattern, alias in config.kernel_rgx_aliases.items():
        if job and "kernelspec" in notebook.metadata and re.fullmatch(pattern, job.kernel):
            return replace(job, kernel=alias)
    return job


def first_lines(notebook: NotebookNode, text: str) -> list[int]:
    """For each cell, the line of the file on which its source starts."""
    lines = text.splitlines()
    if "source_map" not in notebook.metadata or text.lstrip().startswith("{"):
        found = [at + 2 for at, line in enumerate(lines) if re.match(r'\s*"source": ', line)]
        return found if len(found) == len(notebook.cells) else [1] * len(notebook.cells)
    starts = []
    for cell, near in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        opening = cell.source.partition("\n")[0].strip()
        matches = (at for at in range(near, len(lines)) if lines[at].strip() == opening)
        starts.append(next(matches, near) + 1)
    return starts
