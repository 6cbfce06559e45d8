"""The whole book as one PDF: `assemble` joins the pages, and `printing` has Chromium print them."""

import sys
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

from chalkbook.export.chromium import SETTING, find_chromium
from chalkbook.export.common import add_to_site, contents, wants

logger = logging.getLogger(__name__)


def _check_for_chromium(app: Sphinx, config: Config) -> None:
    if "pdf" not in config.chalkbook_outputs:
        return
    if program := find_chromium():
        # Record the browser as a setting, so that changing or removing it rebuilds the site.
        config.overrides["chalkbook_chromium"] = config.chalkbook_chromium = _identity(program)
        return
    config.chalkbook_outputs = [name for name in config.chalkbook_outputs if name != "pdf"]
    advice = f"Install one, or set {SETTING} to its path."
    print(
        f"No PDF: it needs Chromium, Chrome or Edge, and none was found. {advice}", file=sys.stderr
    )


def _identity(program: str) -> list[str]:
    status = Path(program).stat()
    return [program, f"{status.st_size} {status.st_mtime_ns}"]


def _make(app: Sphinx, written: list[str]) -> None:
    if not wants(app, "pdf"):
        return
    from chalkbook.export.pdf.assemble import Book
    from chalkbook.export.pdf.printing import PrintingFailed, print_book

    try:
        add_to_site(app, {contents.PDF: print_book(app, Book(app))})
    except PrintingFailed as error:
        logger.error(f"the PDF could not be made: {error}\nSet {SETTING} to use another browser.")


def setup(app: Sphinx) -> None:
    app.add_config_value("chalkbook_chromium", [], "", list)
    app.connect("config-inited", _check_for_chromium)
    app.connect("chalkbook-make-outputs", _make)
