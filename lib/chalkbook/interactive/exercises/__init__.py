"""Exercises that are graded in the page, and problem sets made from them.

In a doctree, an exercise is an admonition of class `exercise`, with four children: a title, and
nodes of class `exercise-question`, `exercise-hint` and `exercise-solution`. Resolving it for HTML
adds a fifth, `exercise-mount`, which only the page's script uses.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    app.setup_extension("chalkbook.interactive.exercises.directive")
    app.setup_extension("chalkbook.interactive.exercises.completion")
    app.setup_extension("chalkbook.interactive.exercises.web")
