"""Typeset all of a page's formulas in one batch, and write them into its HTML."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.util.nodes import NodeMatcher
from sphinx.writers.html5 import HTML5Translator

from chalkbook.content.maths import engine
from chalkbook.content.maths.dialect import without_comments
from chalkbook.content.maths.labels import resolve_references
from chalkbook.core import order
from chalkbook.core.storage import digest
from chalkbook.patches.trees import select

logger = logging.getLogger(__name__)

CLASSES = "math typeset notranslate nohighlight"
PER_CENT = re.compile(r"(\d+(?:\\[,; ])?)%")


def formulas_in(doctree: nodes.Node) -> list[nodes.Element]:
    return list(NodeMatcher(nodes.math, nodes.math_block).findall(doctree))


def formulas_with(page: nodes.document, test: Callable[[Any], object]) -> list[nodes.Element]:
    return select(page, (nodes.math, nodes.math_block), test)


def _tex(node: nodes.Element) -> str:
    return node.get("tex", node.astext())


def _formula(node: nodes.Element) -> engine.Formula:
    return _tex(node), isinstance(node, nodes.math_block)


def _tie_to_punctuation(node: nodes.math) -> None:
    """Browsers would break a line between a formula and a comma or bracket that touches it."""
    siblings = node.parent
    at = siblings.index(node)
    before, after = (
        str(siblings[n]) if 0 <= n < len(siblings) and isinstance(siblings[n], nodes.Text) else ""
        for n in (at - 1, at + 1)
    )
    left, right = before.rstrip("([“‘"), after.lstrip(".,;:!?)]”’-")
    if (left, right) == (before, after):
        return
    opening, closing = before[len(left) :], after.removesuffix(right)
    if before:
        siblings[at - 1] = nodes.Text(left)
    if after:
        siblings[at + 1] = nodes.Text(right)
    siblings[at] = nodes.inline("", opening, node, nodes.Text(closing), classes=["punctuated"])


class Typeset(SphinxPostTransform):
    default_priority = order.TYPESET_MATHS
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        found = resolve_references(self.app, formulas_in(self.document))
        if not found:
            return
        results = engine.render(self.app, list(map(_formula, found)), slot=self.env.docname)
        for node, result in zip(found, results, strict=True):
            node["typeset"] = result
            if "error" in result:
                message = engine.complaint(_formula(node)[0], result)
                logger.warning(message, location=_place(node, result["token"]))
            elif isinstance(node, nodes.math):
                _tie_to_punctuation(node)


class FindPercentages(SphinxPostTransform):
    """To TeX, the rest of the line after 5% is a comment."""

    default_priority = order.FIND_PERCENTAGES

    def run(self, **kwargs: Any) -> None:
        for node in formulas_with(self.document, lambda node: "%" in _tex(node)):
            sign = PER_CENT.search(tex := _tex(node))
            if sign and without_comments(PER_CENT.sub(r"\1\\%", tex)) != without_comments(tex):
                logger.warning(
                    "%s",
                    rf"the % of {sign[0]} starts a comment in TeX, which hides the rest of the "
                    r"line. Write \% for per cent, or put a space before a comment",
                    location=_place(node, sign[0]),
                )


def _place(node: nodes.Element, token: str) -> Any:
    """The line of the fault itself. A node knows only where its paragraph or block starts."""
    source, line = get_source_line(node)
    if not (source and line and Path(source).is_file()):
        return node
    lines = Path(source).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    rows = _tex(node).split("\n")
    row = next((row for row in rows if row.strip() and token in row), "").strip()
    later = (n for n, text in enumerate(lines, 1) if n >= line and row in text)
    return f"{source}:{next(later, line)}"


def _result(writer: HTML5Translator, node: nodes.Element) -> engine.Result:
    if "typeset" in node.attributes:
        return node["typeset"]
    # Another extension made this formula after the page's batch was typeset.
    formula = _formula(node)
    (result,) = engine.render(writer.builder.app, [formula], slot=digest(formula))
    if "error" in result:
        logger.warning(engine.complaint(formula[0], result), location=node)
    return {"html": result.get("html", "")}


def write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    if "tex" in node.attributes and "typeset" not in node.attributes:
        writer.body.append(writer.encode(node.astext()))  # a copy of a title
    else:
        result = _result(writer, node)
        classes = CLASSES + " long" * result.get("long", False)
        writer.body.append(writer.starttag(node, "span", "", CLASS=classes))
        writer.body.append(result.get("html", "") + "</span>")
    raise nodes.SkipNode


def write_display(writer: HTML5Translator, node: nodes.math_block) -> None:
    anchor = f' id="{node["anchor"]}"' if "anchor" in node.attributes else ""
    writer.body.append(writer.starttag(node, "div", "", CLASS=CLASSES))
    writer.body.append(
        f'<div class="formula"{anchor}>{_result(writer, node).get("html", "")}</div>'
    )
    if node.get("number"):
        number = get_node_equation_number(writer, node)
        writer.body.append(f'<a class="eqno" href="#{node["ids"][0]}">({number})</a>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode
