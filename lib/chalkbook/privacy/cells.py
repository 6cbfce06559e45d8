"""Cut an executed notebook down to what its page shows."""

from typing import Any

from docutils import nodes

from chalkbook.privacy.comments import Comments

Cell = dict[str, Any]

# The tag by which an author lets code that the page removes into the notebook.
SETUP = "notebook-setup"
NO_CODE = "# The book does not publish the code that made this output."
# Other metadata may hold anything, such as the names and parameters that Colab and papermill add.
NOTEBOOK_METADATA = ("kernelspec", "language_info", "jupytext", "widgets")
CELL_METADATA = ("tags", "format", "mystnb", "slideshow")
HIDDEN_GLUE = "application/papermill.record/"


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


def shows_code(cell: Cell, shown: nodes.Element | None) -> bool:
    return "cell_input" in _classes(shown) or SETUP in cell["metadata"].get("tags", ())


def published_cell(cell: Cell, shown: nodes.Element | None, comments: Comments) -> Cell | None:
    """The cell as readers may have it, given the node that the page has for it, if any."""
    metadata, source = cell["metadata"], "".join(cell["source"])
    cell = cell | {"metadata": _only(CELL_METADATA, metadata)}
    if cell["cell_type"] == "code":
        classes = _classes(shown)
        outputs = [output for output in cell["outputs"] if _is_shown(output, classes)]
        if shows_code(cell, shown) or not source.strip():
            return cell | {"outputs": outputs}
        return cell | {"source": NO_CODE, "outputs": outputs} if outputs else None
    if "remove-cell" in metadata.get("tags", ()):
        return None
    if cell["cell_type"] == "raw":
        return cell if metadata.get("format") else None
    cell["source"] = source = comments.cut_from(source)
    if "attachments" in cell and not source.count("attachment:"):
        del cell["attachments"]
    return cell


def published_notebook(notebook: dict[str, Any], cells: list[Cell | None]) -> dict[str, Any]:
    metadata = _only(NOTEBOOK_METADATA, notebook["metadata"])
    return notebook | {"metadata": metadata, "cells": list(filter(None, cells))}
