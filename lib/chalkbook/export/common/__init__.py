"""What slides, the PDF and notebooks share. docs/outputs.md is the author's manual.

Each is made from the finished HTML of the pages. By then every extension has run, every cell has
its output and every reference has its number.
"""

from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.core import order
from chalkbook.core.reporting import report
from chalkbook.core.storage import Store, write_whole
from chalkbook.core.workspace import folders
from chalkbook.export.common import contents

logger = logging.getLogger(__name__)


def wants(app: Sphinx, output: str) -> bool:
    return output in app.config.chalkbook_outputs and app.builder.name == "html"


def bodies(app: Sphinx) -> Store:
    """The HTML of each page's body, as it was last written."""
    return Store(folders(app).draft / "bodies")


def add_to_site(app: Sphinx, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        write_whole(Path(app.outdir, name), content)


def _downloads(app: Sphinx, page: str) -> list[tuple[str, str]]:
    links = [("Book as PDF", contents.PDF)] if wants(app, "pdf") else []
    if page in (chapters := contents.chapters(app)):
        links[:0] = [("Notebook", contents.notebook(chapters[page]))] * wants(app, "notebooks")
        links[:0] = [("Slides", contents.deck(app, chapters[page]))] * wants(app, "slides")
    return links


def _keep_and_link(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.Node | None
) -> None:
    if not app.config.chalkbook_outputs or app.builder.name != "html" or doctree is None:
        return
    bodies(app).put(page, context["body"])
    links = [(text, context["pathto"](path, True)) for text, path in _downloads(app, page)]
    if app.config.html_theme == "chalkbook":
        context["downloads"] = links
    elif links:
        anchors = " · ".join(f'<a href="{escape(href)}">{text}</a>' for text, href in links)
        block = f'<p class="downloads">{anchors}</p>'
        above, heading_end, below = context["body"].partition("</h1>")
        context["body"] = above + heading_end + block + below


def _make(app: Sphinx, error: Exception | None) -> None:
    """Make the outputs, unless the build failed. The next good build will then make them."""
    written = getattr(app.builder, "written", [])
    if written and app.config.chalkbook_outputs and not error and not report(app).faults:
        app.emit("chalkbook-make-outputs", written)


def setup(app: Sphinx) -> None:
    app.add_config_value("chalkbook_outputs", [], "env", list)
    app.add_config_value("chalkbook_back_matter", [], "env", list)
    app.add_event("chalkbook-make-outputs")
    app.connect("html-page-context", _keep_and_link, priority=order.KEEP_PAGE_FOR_EXPORT)
    app.connect("build-finished", _make, priority=order.MAKE_OUTPUTS)
