"""A reveal.js deck for each chapter. `outline` chooses what is shown; deck.js fills the slides."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook import VENDOR
from chalkbook.export.common import add_to_site, contents, wants

logger = logging.getLogger(__name__)

HERE = Path(__file__).parent
REVEAL = VENDOR / "reveal"


def _make(app: Sphinx, written: list[str]) -> None:
    if not wants(app, "slides"):
        return
    from chalkbook.export.common.assets import assets
    from chalkbook.export.common.page import Page
    from chalkbook.export.slides.deck import ASSETS, deck

    shared = assets(
        [REVEAL / "reveal.css", HERE / "deck.css"],
        [REVEAL / "reveal.js", REVEAL / "notes.js", HERE / "deck.js"],
    )
    shared["LICENSE-reveal"] = (REVEAL / "LICENSE").read_bytes()
    add_to_site(app, {f"{ASSETS}/{name}": content for name, content in shared.items()})
    chapters = contents.chapters(app)
    paths = {page: contents.deck(app, chapters[page]) for page in written if page in chapters}
    for page, path in paths.items():
        add_to_site(app, {path: deck(app, Page(app, page), path).encode()})
    if paths:
        logger.info(f"writing {len(paths)} of {len(chapters)} decks")


def setup(app: Sphinx) -> None:
    app.connect("chalkbook-make-outputs", _make)
