"""Cut an executed notebook down to what its page shows."""

import re
from typing import Any
from urllib.parse import unquote

from docutils import nodes
from sphinx.application import Sphinx

from chalkbook.execution.steady import COLOUR
from chalkbook.site.privacy.comments import Comments, cut_from_html

Cell = dict[str, Any]

# The tag by which an author lets code that the page removes into the notebook.
SETUP = "notebook-setup"
NO_CODE = "# The book does not publish the code that made this output."
# Other metadata may hold anything, such as the names and parameters that Colab and papermill add.
NOTEBOOK_METADATA = ("kernelspec", "language_info", "jupytext", "widgets")
CELL_METADATA = ("tags", "format", "mystnb", "slideshow")
HIDDEN_GLUE = "application/papermill.record/"
# The arrow and the line number that a traceback puts before a line of code.
AROUND_CODE = re.compile(r"^(?:-*>)?\s*\d+ ")


def _classes(shown: nodes.Element | None) -> set[str]:
    inside = shown.findall(nodes.Element) if shown else ()
    return {name for node in inside for name in node["classes"]}


def _only(keys: tuple[str, ...], metadata: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if key in keys}


def _is_shown(output: dict[str, Any], classes: set[str]) -> bool:
    if output["output_type"] == "stream":
        return {"stdout": "stream"}.get(output["name"], "stderr") in classes
    is_hidden_glue = any(kind.startswith(HIDDEN_GLUE) for kind in output.get("data", ()))
    return "cell_output" in classes and not is_hidden_glue


def _uncommented(output: dict[str, Any]) -> dict[str, Any]:
    for kind in output.get("data", {}).keys() & {"text/html", "text/markdown"}:
        output["data"][kind] = cut_from_html("".join(output["data"][kind])).splitlines(True)
    return output


def hide_quoted_code(app: Sphinx, cells: list[Cell]) -> None:
    """Warnings and tracebacks quote the code that raised them, even if its cell is removed."""
    removed: set[str] = set()
    shown = {""}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        is_removed = {"remove-cell", "remove-input"} & set(cell["metadata"].get("tags", ()))
        (removed if is_removed else shown).update(map(str.strip, cell["source"].splitlines()))
    removed -= shown

    def cut(text: str) -> str:
        lines = text.splitlines(keepends=True)
        return "".join(line for line in lines if AROUND_CODE.sub("", line).strip() not in removed)

    for output in (output for cell in cells if removed for output in cell.get("outputs", ())):
        if output["output_type"] == "error":
            output["traceback"] = [cut(COLOUR.sub("", frame)) for frame in output["traceback"]]
        elif output.get("name") == "stderr":
            output["text"] = cut(output["text"])


def shows_code(cell: Cell, shown: nodes.Element | None) -> bool:
    return "cell_input" in _classes(shown) or SETUP in cell["metadata"].get("tags", ())


def published_cell(cell: Cell, shown: nodes.Element | None, comments: Comments) -> Cell | None:
    """The cell as readers may have it, given the node that the page has for it, if any."""
    metadata, source = cell["metadata"], "".join(cell["source"])
    cell = cell | {"metadata": _only(CELL_METADATA, metadata)}
    if cell["cell_type"] == "code":
        classes = _classes(shown)
        outputs = [_uncommented(output) for output in cell["outputs"] if _is_shown(output, classes)]
        if shows_code(cell, shown) or not source.strip():
            return cell | {"outputs": outputs}
        return cell | {"source": NO_CODE, "outputs": outputs} if outputs else None
    if "remove-cell" in metadata.get("tags", ()):
        return None
    if cell["cell_type"] == "raw":
        return cell | {"source": cut_from_html(source)} if metadata.get("format") else None
    cell["source"] = source = comments.cut_from(source)
    if "attachments" in cell:
        pasted = cell["attachments"].items()
        cell["attachments"] = {name: data for name, data in pasted if name in unquote(source)}
    return cell


def published_notebook(notebook: dict[str, Any], cells: list[Cell | None]) -> dict[str, Any]:
    metadata = _only(NOTEBOOK_METADATA, notebook["metadata"])
    return notebook | {"metadata": metadata, "cells": list(filter(None, cells))}
