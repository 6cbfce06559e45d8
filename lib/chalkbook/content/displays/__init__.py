"""What cells show: as in JupyterLab, the same in each build, and with nothing from another host.

`prepare` rewrites outputs before myst-nb reads them, whether they were just made or were saved
in a notebook. `renderer` then sees only those that the page really shows.
"""

from collections.abc import Iterable
from typing import Any

from nbformat import NotebookNode
from sphinx.application import Sphinx

from chalkbook.content import figures
from chalkbook.content.displays import (
    assets,
    bundles,
    pictures,
    progress,
    renderer,
    terminal,
    widgets,
)
from chalkbook.patches.myst_nb import extend_output_renderer


def prepare(app: Sphinx, outputs: list[NotebookNode], metadata: dict[str, Any], line: int) -> None:
    """Rewrite one cell's outputs in place. The metadata is the notebook's."""
    for each in [outputs, *widgets.outputs_within(outputs, metadata)]:
        figures.convert(app, each, line)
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
    assets.connect(app)
    pictures.connect(app)
