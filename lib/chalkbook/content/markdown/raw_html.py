"""The tags and the text of raw HTML, with their places, so that all else is left as written.

An HTML parser would not do: it takes the `<b` of `$a<b$` for the start of a tag.
"""

import re
from collections.abc import Iterator

from docutils import nodes
from docutils.utils import get_source_line

ATTRIBUTE = re.compile(r"""([^\s"'<>/=$\\]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s"'<>]+))?""")
MARKUP = re.compile(
    r"""
      <!--.*?(?:-->|\Z)
    | <(?P<verbatim>script|style|pre|code|tt|kbd|samp|textarea|svg|math)[\s>]
      .*?(?:</(?P=verbatim)\s*>|\Z)
    | </?(?P<name>[A-Za-z][\w:-]*)(?P<attributes>(?:\s(?:"[^"]*"|'[^']*'|[^"'<>$]|(?<==)\$)*+)?)/?>
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def html_in(document: nodes.Node) -> list[nodes.raw]:
    return [node for node in document.findall(nodes.raw) if "html" in node.get("format", "")]


def texts(markup: str) -> Iterator[tuple[int, str]]:
    """Each run of text between tags, outside code and comments, and where it starts."""
    start = 0
    for found in MARKUP.finditer(markup):
        yield start, markup[start : found.start()]
        start = found.end()
    yield start, markup[start:]


def attributes(markup: str) -> Iterator[tuple[str, str, re.Match[str]]]:
    """Each attribute's tag, its name, and a match whose second group is its value."""
    for tag in MARKUP.finditer(markup):
        if tag["name"]:
            for found in ATTRIBUTE.finditer(markup, *tag.span("attributes")):
                if found[2]:
                    yield tag["name"].lower(), found[1].lower(), found


def is_output(node: nodes.raw) -> bool:
    return "text_html" in node["classes"]


def place(node: nodes.raw, offset: int) -> tuple[str, int]:
    """The file and line of a character. For a cell's output, that is the line of the cell."""
    source, line = get_source_line(node)
    rows = 0 if is_output(node) else node.astext().count("\n", 0, offset)
    if isinstance(node.parent, nodes.paragraph):  # a tag within a line has its paragraph's number
        rows += node.parent.rawsource.partition(node.astext())[0].count("\n")
    return source or "", (line or 1) + rows
