"""Comments are the author's notes to self, in HTML, in MyST or in TeX."""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import NodeMatcher

from chalkbook.content.markdown.raw_html import html_in
from chalkbook.content.maths.pages import formulas_with
from chalkbook.core import order
from chalkbook.core.conditions import applies

logger = logging.getLogger(__name__)

# In each pattern, the first choices step over text in which the mark starts no comment.
HTML = re.compile(
    r"""<(script|style|textarea)\b.*?</\1|<[a-z](?:"[^"]*"|'[^']*'|[^"'<>])*>"""
    r"|(?P<comment><!--.*?(?:-->|\Z))",
    re.DOTALL | re.IGNORECASE,
)
TEX = re.compile(r"\\(?:text[a-z]*|mbox|url|href)\s*\{[^{}\n]*\}|\\.|(?P<comment>%.*)")
# The second form is a link that nothing uses, as in `[//]: # (a note)`.
IN_MARKDOWN = re.compile(r"(?m)(?s:<!--(?!`).*?-->)|^[ \t]*\[[^]\n]*\]:\s*(?:#|<>)\s+[(\"'].*")
ONLY = re.compile(r"(?ms)^[ \t]*(`{3,}|:{3,})\{only\}(?P<condition>[^\n]*).*?^[ \t]*\1[ \t]*$")


def cut_from_html(html: str) -> str:
    return _without(HTML, html) if "<!--" in html else html


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "" if found["comment"] else found[0], text)


def _commented_formulas(document: nodes.document) -> list[nodes.Element]:
    return formulas_with(document, lambda node: "%" in node.astext())


class RemoveFromHtml(SphinxTransform):
    default_priority = order.REMOVE_HTML_COMMENTS

    def apply(self, **kwargs: Any) -> None:
        for node in html_in(self.document):
            if "<!--" in (text := node.astext()):
                comments = [one["comment"] for one in HTML.finditer(text) if one["comment"]]
                if comments and not comments[-1].endswith("-->"):
                    logger.warning("this comment never ends: close it with `-->`", location=node)
                node[:] = [nodes.Text(cut_from_html(text))]


class RemoveFromTex(SphinxPostTransform):
    """KaTeX drops them, but the search index and MathJax are given the TeX as it was typed."""

    default_priority = order.REMOVE_TEX_COMMENTS

    def run(self, **kwargs: Any) -> None:
        for node in _commented_formulas(self.document):
            node[:] = [nodes.Text(_without(TEX, node.astext()))]


class Comments:
    """Cuts a page's comments from the Markdown that it was made of."""

    def __init__(self, document: nodes.document) -> None:
        self.app = document.settings.env.app
        code = NodeMatcher[nodes.Element](nodes.literal, nodes.literal_block).findall(document)
        self.listings = "".join(_squeezed(node.astext()) for node in code)
        # A percent sign starts a comment in some places only, so we go by what the parser found.
        self.patterns: dict[str, str] = {}
        for node in document.findall(nodes.comment):
            for line in filter(None, map(str.strip, node.astext().splitlines())):
                self.patterns[rf"(?m)^([ \t>*+\d.-]*%)[% \t]*{re.escape(line)}[ \t]*$"] = r"\1"
            words = r"\s+".join(map(re.escape, node.astext().split()))
            self.patterns[rf"(?m)^([ \t]*\.\.)\s+{words}[ \t]*$"] = r"\1"  # in reStructuredText
        for node in _commented_formulas(document):
            for line in map(str.strip, node.astext().splitlines()):
                if (kept := _without(TEX, line)) != line:
                    self.patterns[re.escape(line)] = kept.replace("\\", r"\\") + "%"

    def cut_from(self, markdown: str) -> str:
        markdown = markdown.replace("\r\n", "\n")  # a notebook keeps the line ends of pasted text
        markdown = IN_MARKDOWN.sub(self._if_listed, ONLY.sub(self._if_shown, markdown))
        for pattern, replacement in self.patterns.items():
            markdown = re.sub(pattern, replacement, markdown)
        return markdown

    def _if_listed(self, comment: re.Match[str]) -> str:
        return comment[0] if _squeezed(comment[0]) in self.listings else ""

    def _if_shown(self, block: re.Match[str]) -> str:
        return block[0] if applies(self.app, block["condition"]) else self._if_listed(block)


def _squeezed(text: str) -> str:
    """Without the indents and quotation marks that a line may have in one place and not another."""
    return re.sub(r"[\s>]+", "", text)
