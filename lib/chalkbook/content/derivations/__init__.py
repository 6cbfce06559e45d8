"""Derivations whose every step is tested. docs/derivations.md is the author's manual.

The modules, in the order in which a page passes through them:

    doctree, markdown   find the page's derivations, displays and theorems (see `blocks`)
    citations           works out which assumptions each step may use
    verdicts            tests each step with stepcheck
    ledger              keeps the results between builds, and reports the problems
    annotate, reports   write the results into the pages

`sources` does the same without Sphinx, for `chalkbook check`.
"""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx.util.docutils import is_role_registered

from chalkbook.content.derivations import ledger, reports
from chalkbook.content.derivations.annotate import AnnotateSteps
from chalkbook.content.derivations.directive import Derivation
from chalkbook.content.derivations.ledger import notation
from chalkbook.content.derivations.verdicts import load_worlds
from chalkbook.content.directives import offer
from chalkbook.core import order

__all__ = ["notation"]

DIRECTIVES = {
    "derivation": Derivation,
    "assumption-table": reports.Report,
    "untested-list": reports.Report,
}


def _configure(app: Sphinx, config: Config) -> None:
    if not is_role_registered("checked-count"):
        app.add_role("checked-count", reports.Count())
    # Import the worlds now, so that they are among the loaded code whose hash keys the caches.
    try:
        load_worlds(config.chalkbook_worlds, Path(app.srcdir))
    except ImportError as error:
        raise ConfigError(str(error)) from None


def setup(app: Sphinx) -> None:
    app.add_config_value("chalkbook_worlds", "", "env", str)
    app.add_config_value("chalkbook_notation", "", "env", str)
    offer(app, DIRECTIVES)
    app.connect("config-inited", _configure, priority=order.CONFIGURE_DERIVATIONS)
    app.connect("env-purge-doc", ledger.forget_page)
    app.connect("doctree-read", ledger.note_page)
    app.connect("env-updated", ledger.check, priority=order.CHECK_STEPS)
    app.add_post_transform(AnnotateSteps)
    app.add_post_transform(reports.FillInReports)
