"""A box that starts closed: a native <details> in HTML, and a plain admonition elsewhere."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


class chalkbook_fold(nodes.admonition):
    """Its first child is a chalkbook_summary."""


class chalkbook_summary(nodes.title):
    """The part of a fold that always shows."""


def _open_fold(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(writer.starttag(node, "details", CLASS="admonition"))


def _close_fold(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append("</details>\n")


def _open_summary(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(writer.starttag(node, "summary", "", CLASS="admonition-title"))


def _close_summary(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append("</summary>\n")


def setup(app: Sphinx) -> None:
    app.add_node(chalkbook_fold, html=(_open_fold, _close_fold))
    app.add_node(chalkbook_summary, html=(_open_summary, _close_summary))
