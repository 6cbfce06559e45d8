"""Formulas within raw HTML, such as a <center> block or a DataFrame's column names."""

import html
import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from chalkbook.content.markdown import faults, raw_html
from chalkbook.content.markdown.delimiters import Formula, formulas
from chalkbook.core import order

# pandas sets these classes when it is told not to use MathJax.
NO_MATHS = re.compile(r"""class=["'][^"']*(?:tex2jax|mathjax)_ignore""")


class FindMaths(SphinxTransform):
    default_priority = order.FIND_MATHS_IN_HTML

    def apply(self, **kwargs: Any) -> None:
        _find_maths(self.document)


class FindGluedMaths(SphinxPostTransform):
    default_priority = order.FIND_GLUED_MATHS

    def run(self, **kwargs: Any) -> None:
        _find_maths(self.document)


def _find_maths(document: nodes.document) -> None:
    for node in raw_html.html_in(document):
        markup = node.astext()
        if node.get("searched") or not re.search(r"[$\\]", markup) or NO_MATHS.search(markup):
            continue
        node["searched"] = True
        pieces: list[nodes.Node] = []
        done = 0
        for start, text in raw_html.texts(markup):
            found = list(formulas(text, wary=True))
            if not raw_html.is_output(node):  # a table of data may hold any text
                _report_raw_tex(node, start, text, found)
            for formula in found:
                pieces += [_raw(markup[done : start + formula.start]), _math(node, start, formula)]
                done = start + formula.end
        if pieces or r"\$" in markup:
            node.parent.replace(node, list(_wrapped(node, [*pieces, _raw(markup[done:])])))


def _raw(markup: str) -> nodes.raw:
    """HTML without formulas. As in Jupyter, an escaped dollar sign loses its backslash."""
    for start, text in reversed(list(raw_html.texts(markup))):
        if r"\$" in text:
            markup = markup[:start] + text.replace(r"\$", "$") + markup[start + len(text) :]
    return nodes.raw("", markup, format="html", searched=True)


def _math(node: nodes.raw, start: int, formula: Formula) -> nodes.Element:
    # Only a whole entity is decoded, since `&not` and `&part` may be two cells of a matrix.
    tex = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), formula.tex)
    math: nodes.Element = nodes.math(tex, tex)
    if formula.is_display:
        math = nodes.math_block(tex, tex, nowrap=False, number=None)
    math.source, math.line = raw_html.place(node, start + formula.start)
    return math


def _wrapped(node: nodes.raw, pieces: list[nodes.Node]) -> Iterator[nodes.Node]:
    """The pieces, in the element that Sphinx would have written for the node's classes."""
    tag = "span" if isinstance(node.parent, nodes.TextElement) else "div"
    if node["classes"]:
        yield _raw(f'<{tag} class="{" ".join(node["classes"])}">')
    yield from pieces
    if node["classes"]:
        yield _raw(f"</{tag}>")


def _report_raw_tex(node: nodes.raw, start: int, text: str, found: list[Formula]) -> None:
    if fault := faults.first_raw_tex(text, found):
        at, message = fault
        faults.report(message, "{}:{}".format(*raw_html.place(node, start + at)))
