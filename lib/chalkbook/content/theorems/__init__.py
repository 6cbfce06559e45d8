"""Theorems, definitions, assumptions, proofs and key points, numbered per chapter."""

from sphinx.application import Sphinx

from chalkbook.content.directives import offer
from chalkbook.content.theorems.directives import DIRECTIVES, PROVABLE
from chalkbook.content.theorems.numbering import FillInNames, Statements, assumption_link, numbered

__all__ = ["PROVABLE", "Statements", "assumption_link", "numbered"]


def setup(app: Sphinx) -> None:
    app.add_domain(Statements)
    app.add_post_transform(FillInNames)
    offer(app, DIRECTIVES)
