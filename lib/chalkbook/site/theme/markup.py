"""Small changes to what Sphinx would write: native folds, tables that scroll, sized charts."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.sphinx_ import HideCodeCellNode
from sphinx.application import Sphinx
from sphinx.locale import admonitionlabels
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import NodeMatcher

from chalkbook.content.folds import chalkbook_fold, chalkbook_summary
from chalkbook.core import order

NUMBERED_NAME = re.compile(r"\w+ \w+\.\d+")  # such as Lemma B.1
ARRANGED = (
    nodes.table,
    nodes.image,
    nodes.Admonition,
    nodes.container,
    nodes.reference,
    HideCodeCellNode,
)


class Arrange(SphinxPostTransform):
    default_priority = order.ARRANGE_FOR_THEME
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        self.document["chart_sizes"] = {}
        for node in list(NodeMatcher[Any](*ARRANGED).findall(self.document)):
            if isinstance(node, nodes.table):
                box = nodes.container(classes=["scroll"])
                node.parent.replace(node, box)
                box += node
            elif isinstance(node, nodes.image) and "chart" in node["classes"]:
                self.measure(Path(self.env.srcdir, node["uri"]))
            elif isinstance(node, nodes.Admonition | nodes.container) and (
                {"dropdown", "toggle"} & set(node["classes"])
            ):
                self.fold(node)
            elif isinstance(node, nodes.reference) and NUMBERED_NAME.fullmatch(node.astext()):
                node["classes"].append("unbroken")
            elif isinstance(node, HideCodeCellNode):
                for prompt in ("prompt_show", "prompt_hide"):
                    node[prompt] = node[prompt].replace("code cell source", "code")

    def fold(self, node: nodes.Element) -> None:
        """What sphinx-togglebutton would hide with a script becomes a <details>."""
        summary = chalkbook_summary("", str(admonitionlabels.get(node.tagname, "Show more")))
        if node.children and isinstance(node[0], nodes.title):
            summary[:] = node.pop(0).children
        node.replace_self(chalkbook_fold("", summary, *node.children, classes=[node.tagname]))

    def measure(self, chart: Path) -> None:
        if chart.suffix == ".svg" and chart.is_file():
            size = re.search(rb'<svg[^>]*( width="[\d.]+" height="[\d.]+")', chart.read_bytes())
            self.document["chart_sizes"][chart.name] = size[1].decode() if size else ""


def _size_charts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """A chart that holds its place can wait to load until it is near, and no text jumps."""
    sizes = doctree.get("chart_sizes") if doctree else None
    if not sizes:
        return

    def sized(image: re.Match[str]) -> str:
        size = sizes.get(image[1])
        return f'{image[0]}{size} loading="lazy"' if size else image[0]

    context["body"] = re.sub(r'<img [^>]*src="[^"]*/([^"/]+)"', sized, context["body"])


def _name_cell_folds(
    app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any
) -> None:
    """myst-nb's label hides a fold's own words from screen readers and voice control."""
    if "body" in context:
        context["body"] = context["body"].replace(
            '<summary aria-label="Toggle hidden content">', "<summary>"
        )


def connect(app: Sphinx) -> None:
    app.add_post_transform(Arrange)
    app.connect("html-page-context", _size_charts)
    app.connect("html-page-context", _name_cell_folds)
