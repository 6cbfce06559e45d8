"""Comments are the author's notes to self, in HTML, in MyST or in TeX."""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from chalkbook.privacy.missed_comments import removed_comments

logger = logging.getLogger(__name__)

# In each pattern, the first choices step over text in which the mark starts no comment.
HTML = re.compile(
    r"""<(script|style|textarea)\b.*?</\1|<[a-z](?:"[^"]*"|'[^']*'|[^"'<>])*>"""
    r"|(?P<comment><!--.*?(?:-->|\Z))",
    re.DOTALL | re.IGNORECASE,
)
TEX = re.compile(r"\\(?:text[a-z]*|mbox|url|href)\s*\{[^{}\n]*\}|\\.|(?P<comment>%.*)")


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "" if found["comment"] else found[0], text)


def _commented_formulas(document: nodes.document) -> list[nodes.Element]:
    formulas = (n for n in document.findall(nodes.Element) if n.tagname in ("math", "math_block"))
    return [node for node in formulas if "%" in node.astext()]


class RemoveFromHtml(SphinxTransform):
    default_priority = 5  # before anything copies or reads the page's HTML

    def apply(self, **kwargs: Any) -> None:
        removed = removed_comments(self.env.temp_data)
        for node in self.document.findall(nodes.raw):
            if "html" in node.get("format", "") and "<!--" in (text := node.astext()):
                comments = [one["comment"] for one in HTML.finditer(text) if one["comment"]]
                if comments and not comments[-1].endswith("-->"):
                    logger.warning("this comment never ends: close it with `-->`", location=node)
                removed += comments
                node[:] = [nodes.Text(_without(HTML, text))]


class RemoveFromTex(SphinxPostTransform):
    """KaTeX drops them, but the search index and MathJax are given the TeX as it was typed."""

    default_priority = 900

    def run(self, **kwargs: Any) -> None:
        for node in _commented_formulas(self.document):
            node[:] = [nodes.Text(_without(TEX, node.astext()))]


class Comments:
    """The comments that the parser found in a page, to be cut from the Markdown that held them."""

    def __init__(self, document: nodes.document) -> None:
        in_html = removed_comments(document.settings.env.temp_data)
        # In a list or a quotation, each line of the source has more before it than the parser kept.
        self.patterns = {r"[\s>]*".join(map(re.escape, one.split())): "" for one in in_html}
        for node in document.findall(nodes.comment):
            for line in filter(None, map(str.strip, node.astext().splitlines())):
                self.patterns[rf"(?m)^([ \t>*+\d.-]*%)[% \t]*{re.escape(line)}[ \t]*$"] = r"\1"
        for node in _commented_formulas(document):
            for line in map(str.strip, node.astext().splitlines()):
                if (kept := _without(TEX, line)) != line:
                    self.patterns[re.escape(line)] = kept.replace("\\", r"\\") + "%"

    def cut_from(self, markdown: str) -> str:
        for pattern, replacement in self.patterns.items():
            markdown = re.sub(pattern, replacement, markdown)
        return markdown
