"""Code cells tagged `live`: check that each runs alone, and hand its code to the page's script."""

import ast
import re
from collections.abc import Callable
from functools import partial
from html import escape

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.core import files
from chalkbook.execution.pages import finish_later
from chalkbook.interactive import labs
from chalkbook.interactive.live import rehearsal, shipping

logger = logging.getLogger(__name__)

OTHER_LANGUAGE = re.compile(r"\s*%%(R|bash|sh|html|javascript|js|julia|perl|ruby|sql|stata)\b")


def without_seeds(code: str) -> str:
    """The code with the arguments of each `default_rng(...)` call taken out."""
    lines = code.encode().splitlines(keepends=True)  # The parser counts columns in bytes.

    def end_of(node: ast.expr) -> int:
        return sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)

    arguments = [
        (end_of(node.func), end_of(node))
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "default_rng"
    ]
    text = code.encode()
    for start, end in sorted(arguments, reverse=True):
        text = text[:start] + b"()" + text[end:]
    return text.decode()


def _tags(cell: nodes.Element) -> list[str]:
    return cell.get("cell_metadata", {}).get("tags", [])


def _source(cell: nodes.Element) -> nodes.literal_block | None:
    parts = [part for part in cell.findall(nodes.container) if "cell_input" in part["classes"]]
    return parts[0].next_node(nodes.literal_block) if parts else None


def _language(app: Sphinx) -> str:
    """The language of the page being read, as its kernel or its front matter names it."""
    metadata = app.env.metadata[app.env.docname]
    kernel = metadata.get("kernelspec") or {}
    named = (metadata.get("language_info") or {}).get("name") or kernel.get("language")
    return named or ("R" if kernel.get("name") == "ir" else "Python")


def _warn(page: str, cell: nodes.Element, message: str) -> None:
    inside = re.search(r"[Ll]ine (\d+)", message)
    line = (cell.line or 1) + (int(inside[1]) - 1 if inside else 0)
    logger.warning(message, location=(page, line))


def _prepare(app: Sphinx, doctree: nodes.document) -> None:
    warn = partial(_warn, app.env.docname)
    cells, language = [], _language(app)
    for cell in doctree.findall(nodes.container):
        if "live" not in _tags(cell):
            continue
        if not language.lower().startswith(("python", "ipython")):
            warn(cell, f"Live cells are Python, and this page is in {language}: remove the tag.")
        elif (source := _source(cell)) is None:
            warn(cell, "A live cell must show its code: use hide-input, not remove-input.")
        elif magic := OTHER_LANGUAGE.match(source.astext()):
            warn(cell, f"Live cells are Python, and this one is in {magic[1]}: remove the tag.")
        else:
            cells.append((cell, source.astext().rstrip()))
    if not cells:
        return
    trial = rehearsal.in_kernel(
        app.env,
        rehearsal.errors_of,
        [code for _, code in cells],
        app.config.chalkbook_live_packages,
    )
    finish_later(app.env, doctree, partial(_make_live, app.env.docname, cells, trial))
    shipping.require(app.env, "chalkbook.interactive.live.runner")
    files.link(app.env, f"{shipping.FOLDER}/cells.js", script=shipping.MODULE)
    files.require(app.env, labs.FOLDER)  # to draw the charts that a reader's code makes


def _make_live(
    page: str, cells: list[tuple[nodes.container, str]], trial: Callable[[], list[str]]
) -> None:
    warn = partial(_warn, page)
    try:
        errors = trial()
    except rehearsal.KernelError as failure:
        warn(cells[0][0], f"The live cells of this page could not be tried: {failure}")
        return
    for (cell, code), error in zip(cells, errors, strict=True):
        if error and "raises-exception" not in _tags(cell):
            warn(
                cell,
                "This live cell would fail in the browser, where it runs alone, with NumPy, "
                f"Altair and chalkbook_live_packages but no other cell or file:\n{error}",
            )
            continue
        fresh = "fresh" in _tags(cell) and not error
        cell["live_code"] = without_seeds(code) if fresh else code
        if fresh and cell["live_code"] == code:
            warn(cell, "This cell is tagged fresh, but has no default_rng(seed) to unseed.")


def _add_mounts(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for cell in doctree.findall(nodes.container):
        if "live_code" in cell:
            mount = f'<div class="live-cell" data-code="{escape(cell["live_code"])}"></div>'
            cell += nodes.raw("", mount, format="html")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _prepare)
    app.connect("doctree-resolved", _add_mounts)
