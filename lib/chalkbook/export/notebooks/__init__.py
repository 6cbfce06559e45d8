"""A Jupyter notebook for each chapter: its own cells and outputs, and its prose as Markdown."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.core.workspace import executed_notebook
from chalkbook.export.common import add_to_site, contents, wants
from chalkbook.export.notebooks.setup_cells import name_if_incomplete

logger = logging.getLogger(__name__)


def _number_cells(app: Sphinx, doctree: nodes.document) -> None:
    if wants(app, "notebooks"):
        for node in doctree.findall(nodes.container):
            if "published_index" in node:
                node["classes"].append(f"cell-number-{node['published_index']}")


def _make(app: Sphinx, written: list[str]) -> None:
    if not wants(app, "notebooks"):
        return
    from chalkbook.export.common.page import Page
    from chalkbook.export.notebooks.cells import notebook

    chapters = contents.chapters(app)
    pages = [page for page in written if page in chapters]
    for page in pages:
        text = notebook(app, Page(app, page), executed_notebook(app.env, page))
        add_to_site(app, {contents.notebook(chapters[page]): text.encode()})
    if pages:
        logger.info(f"writing {len(pages)} of {len(chapters)} notebooks")


def setup(app: Sphinx) -> None:
    app.add_config_value("chalkbook_notebook_setup", "", "env", str)
    app.connect("chalkbook-cells-removed", name_if_incomplete)
    app.connect("doctree-read", _number_cells)
    app.connect("chalkbook-make-outputs", _make)
