"""Interleave a page's executed cells with its prose."""

import re
import sys
from pathlib import Path
from typing import Any

import nbformat
from bs4 import Tag
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx

from chalkbook.content.figures import SVG
from chalkbook.content.maths.dialect import macros
from chalkbook.export.common import contents
from chalkbook.export.common.page import Page, children
from chalkbook.export.notebooks.markdown import Markdown
from chalkbook.export.notebooks.pictures import as_png

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
IMPORT = re.compile(r"(?m)^\s*(?:import|from)\s+(\w+)")


def _macros(mathjax_config: dict[str, Any] | None) -> str:
    definitions = ""
    for command, body, options in macros(mathjax_config):
        brackets = "".join(f"[{option}]" for option in options)
        definitions += rf"\newcommand{{{command}}}{brackets}{{{body}}}"
    return f"${definitions}$" if definitions else ""


def _preface(app: Sphinx, prose: Markdown, code: list[NotebookNode]) -> NotebookNode:
    words = [f"From *{prose.escape(contents.title(app), set())}*.\n"]
    imported = {name for cell in code for name in IMPORT.findall(cell.source)}
    if needed := sorted(imported - sys.stdlib_module_names):
        words.append(f"This notebook imports {', '.join(f'`{one}`' for one in needed)}.")
        words.append(app.config.chalkbook_notebook_setup)
    words.append(_macros(app.config.mathjax3_config))
    return v4.new_markdown_cell("\n".join(filter(None, words)).strip())


def _code(cell: NotebookNode, count: int) -> NotebookNode:
    tags = cell.metadata.get("tags") or []
    made = v4.new_code_cell(cell.source.strip("\n"), execution_count=count)
    if "raises-exception" in tags or "skip-execution" in tags:
        made.metadata.tags = [tag for tag in tags if tag in ("raises-exception", "skip-execution")]
    if FOLDED & set(tags):
        made.metadata.jupyter = {"source_hidden": True}
    for output in cell.outputs:
        if "execution_count" in output:
            output.execution_count = count
        # JupyterLab shows no SVG in a notebook that it has not been told to trust.
        if SVG in output.get("data", {}):
            output.data["image/png"], width = as_png(output.data.pop(SVG))
            output.metadata.update({"image/png": {"width": width}, "needs_background": "light"})
        made.outputs.append(output)
    return made


def _flatten(parent: Tag) -> list[Tag]:
    """The page's blocks in order. Sections and boxes that hold a cell are opened up."""
    blocks = []
    for child in children(parent):
        is_wrapper = child.name == "section" or child.select_one("[class*=cell-number-]")
        blocks += _flatten(child) if is_wrapper else [child]
    return blocks


def notebook(app: Sphinx, page: Page, executed: Path) -> str:
    source = nbformat.read(executed, 4) if executed.exists() else v4.new_notebook()
    numbered = [(at, cell) for at, cell in enumerate(source.cells) if cell.cell_type == "code"]
    waiting = {at: _code(cell, count) for count, (at, cell) in enumerate(numbered, 1)}
    prose = Markdown(app, page)
    cells = [_preface(app, prose, list(waiting.values()))]
    run: list[Tag] = []

    def end_run() -> None:
        if cell := prose.cell(run):
            cells.append(cell)
        run.clear()

    for block in _flatten(page.body):
        number = re.search(r"\bcell-number-(\d+)", " ".join(block.get_attribute_list("class")))
        if (
            number
            or block.css.match("h1, h2, h3, .exercise")
            or run
            and run[0].css.match(".exercise")
        ):
            end_run()
        if number:
            # A removed set-up cell is not in the HTML. It goes before the next cell that is.
            cells += [waiting.pop(at) for at in list(waiting) if at <= int(number[1])]
        run += block.select("figcaption") if number else [block]
    end_run()
    cells += waiting.values()
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    metadata = {key: source.metadata[key] for key in ("widgets",) if key in source.metadata}
    metadata["kernelspec"] = KERNEL | source.metadata.get("kernelspec", {})
    made = v4.new_notebook(metadata=metadata)
    made.cells = cells
    return nbformat.writes(made) + "\n"
