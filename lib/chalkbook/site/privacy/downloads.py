"""The copies of a page that readers can download: its executed notebook, and its source."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from docutils import nodes
from sphinx.application import Sphinx

from chalkbook.core.storage import Store, write_whole
from chalkbook.core.workspace import executed_notebook, folders
from chalkbook.patches.sphinx import stop_copying_sources
from chalkbook.site.privacy.cells import Cell, published_cell, published_notebook, shows_code
from chalkbook.site.privacy.comments import Comments

# A page's front matter, or a cell's options.
YAML = re.compile(r"(?s)((?:\A|\{code-cell\}[^\n]*\n)---+[ \t]*\n)(.*?\n)(?=---)")
REMOVED_BREAK = re.compile(r"(?im)^\+\+\+.*remove.cell.*")


def _sources(app: Sphinx) -> Store:
    return Store(folders(app).draft / "sources")


def prepare(app: Sphinx, doctree: nodes.document) -> None:
    page, comments = app.env.docname, Comments(doctree)
    executed, path = executed_notebook(app.env, page), Path(app.env.doc2path(page))
    text, has_removed_cells = app.env.temp_data["chalkbook_source"], False
    if executed.exists():
        notebook = json.loads(executed.read_bytes())
        removed = _cut_notebook(app, doctree, notebook, comments)
        has_removed_cells = bool(removed)
        if path.suffix == ".md" and "source_map" in notebook["metadata"]:
            text, has_removed_cells = _without_cells(text, notebook, removed), False
    if not app.config.html_copy_source:
        return
    # In another format we could not cut out what is private, so such a page offers no source.
    is_private = has_removed_cells or comments.patterns or "<!--" in text
    if path.suffix == ".ipynb":
        source = executed.read_bytes()
    elif path.suffix == ".md" and not has_removed_cells:
        source = YAML.sub(_without_yaml_comments, comments.cut_from(text)).encode()
    else:
        source = b"" if is_private else path.read_bytes()
    _sources(app).put_bytes(page, source)


def _cut_notebook(
    app: Sphinx, doctree: nodes.document, notebook: dict[str, Any], comments: Comments
) -> set[int]:
    """Rewrite the executed notebook's file. Returns the cells whose text is not published."""
    containers = doctree.findall(nodes.container)
    shown = {n["cell_index"]: n for n in containers if n.get("nb_element") == "cell_code"}
    cells: list[Cell | None] = []
    removed, count = set(), 0
    for index, cell in enumerate(notebook["cells"]):
        cells.append(published_cell(cell, shown.get(index), comments))
        is_code = cell["cell_type"] == "code"
        if not cells[-1] or (is_code and not shows_code(cell, shown.get(index))):
            removed.add(index)
        if index in shown and cells[-1]:
            shown[index]["published_index"] = count
        count += bool(cells[-1])
    app.emit("chalkbook-cells-removed", notebook["cells"], removed)
    text = json.dumps(published_notebook(notebook, cells), indent=1, ensure_ascii=False)
    write_whole(executed_notebook(app.env, app.env.docname), text.encode() + b"\n")
    return removed


def _without_cells(text: str, notebook: dict[str, Any], removed: set[int]) -> str:
    lines = text.splitlines(keepends=True)
    # myst-nb gives the line after a fence, but the first line of Markdown.
    places = zip(notebook["metadata"]["source_map"], notebook["cells"], strict=True)
    starts = [line - (cell["cell_type"] != "markdown") for line, cell in places] + [len(lines)]
    cut = {line for index in removed for line in range(starts[index], starts[index + 1])}
    kept = "".join(line for at, line in enumerate(lines) if at not in cut or line[:3] == "+++")
    return REMOVED_BREAK.sub("+++", kept)


def _without_yaml_comments(front: re.Match[str]) -> str:
    if "#" not in front[2]:
        return front[0]
    try:
        return front[1] + yaml.safe_dump(yaml.safe_load(front[2]), sort_keys=False)
    except yaml.YAMLError:
        return front[1]


def publish_source(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    stop_copying_sources(app)
    if not context.get("sourcename"):
        return
    # A theme may have added the page's notebook, when the page still had cells.
    for name in (context["sourcename"], f"{page}.ipynb"):
        Path(app.outdir, "_sources", name).unlink(missing_ok=True)
    if source := _sources(app).get_bytes(page):
        write_whole(Path(app.outdir, "_sources", context["sourcename"]), source)
    else:
        context["sourcename"] = ""
