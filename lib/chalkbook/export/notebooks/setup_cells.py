"""Tell the author of a notebook that cannot run, because it needs code that the page removes."""

import ast
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager
from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.export.common import contents, wants
from chalkbook.site.privacy.cells import SETUP, Cell

logger = logging.getLogger(__name__)

EVERYTHING = "*"


def name_if_incomplete(app: Sphinx, cells: list[Cell], removed: set[int]) -> None:
    page = app.env.docname
    is_front_page = page == app.config.root_doc and len(app.env.found_docs) > 1
    if (
        not (removed and wants(app, "notebooks"))
        or is_front_page
        or contents.is_back_matter(app, page)
    ):
        return
    hidden: set[str] = set()  # the names that a removed cell was the last to set
    lacking: set[str] = set()
    for index, cell in enumerate(cells):
        for statement in _statements(cell):
            if index in removed:
                hidden |= set(_changed(statement))
            else:
                lacking |= hidden & {EVERYTHING, *_needed(statement)}
                hidden -= set(_bound(statement))
    if lacking:
        names = ", ".join(f"`{name}`" for name in sorted(lacking)).replace("`*`", "`import *`")
        logger.warning(
            f"this page's notebook needs {names} from a cell whose code is removed. "
            f"To publish that code in the notebook, tag the cell `{SETUP}`",
            location=(page, 1),
            type="chalkbook",
            subtype="notebook",
        )


def _statements(cell: Cell) -> list[ast.stmt]:
    if cell["cell_type"] != "code":
        return []
    try:
        return ast.parse(TransformerManager().transform_cell("".join(cell["source"]))).body  # type: ignore[no-untyped-call]
    except SyntaxError:
        return []


def _bound(code: ast.AST) -> Iterator[str]:
    """The names that this code gives a value."""
    if isinstance(code, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield code.name
    elif isinstance(code, ast.alias):
        yield code.asname or code.name.partition(".")[0]
    elif isinstance(code, ast.Name) and isinstance(code.ctx, ast.Store):
        yield code.id
    elif not isinstance(code, ast.comprehension):
        for part in ast.iter_child_nodes(code):
            yield from _bound(part)


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement assigns or alters, as `frame["x"] = 1` alters `frame`."""
    yield from _bound(statement)
    for target in statement.targets if isinstance(statement, ast.Assign) else ():
        if isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
            yield target.value.id


def _needed(statement: ast.stmt) -> set[str]:
    """The names that a statement reads without having set them itself."""
    if isinstance(statement, ast.AugAssign):
        return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    parts = list(ast.walk(statement.value if isinstance(statement, ast.Assign) else statement))
    names = [part for part in parts if isinstance(part, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {part.arg for part in parts if isinstance(part, ast.arg)}
    return {name.id for name in names} - own
