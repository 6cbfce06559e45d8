"""Python in the reader's browser, and the cells that can be edited and run with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    app.setup_extension("chalkbook.interactive.live.shipping")
    app.setup_extension("chalkbook.interactive.live.cells")
