"""What cells show: as in JupyterLab, the same in each build, and with nothing from another host.

`prepare` rewrites outputs before myst-nb reads them, whether they were just made or were saved
in a notebook. `renderer` then sees only those that the page really shows.
"""

from collections.abc import Iterable
from typing import Any

from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.content import figures
from chalkbook.content.displays import (
    assets,
    bundles,
    latex,
    pictures,
    progress,
    renderer,
    terminal,
    widgets,
)
from chalkbook.patches.myst_nb import extend_output_renderer

logger = logging.getLogger(__name__)


def prepare(app: Sphinx, outputs: list[NotebookNode], metadata: dict[str, Any], line: int) -> None:
    """Rewrite one cell's outputs in place. The metadata is the notebook's."""
    for each in [outputs, *widgets.outputs_within(outputs, metadata)]:
        for output, fault in figures.convert(app, each):
            if "scrapbook" in output["metadata"]:  # any page may show what is glued
                logger.warning("%s", fault, location=(app.env.docname, line))
            else:
                # The renderer never sees what a widget holds, so the widget bears its fault.
                views = (one for one in outputs if widgets.VIEW in one.get("data", {}))
                bearer = output if each is outputs else next(views)
                bearer["metadata"][bundles.FAULT] = fault
        each[:] = progress.as_text(terminal.settle(each), metadata)
    outputs[:] = [output for output in outputs if bundles.adapt(app, output, metadata)]


def share(app: Sphinx, glued: Iterable[NotebookNode]) -> None:
    """Another page can take only text or HTML from glue, so give it each picture as HTML."""
    for output in glued:
        data = output["data"]
        if "text/html" in data:
            assets.require(app.env, data["text/html"])
        elif image := pictures.embedded(output):
            data["text/html"] = image


def setup(app: Sphinx) -> None:
    app.connect("chalkbook-outputs", prepare)
    app.connect("chalkbook-glued", share)
    extend_output_renderer(renderer.Additions)
    app.add_post_transform(latex.SplitLatex)
    assets.connect(app)
    pictures.connect(app)
