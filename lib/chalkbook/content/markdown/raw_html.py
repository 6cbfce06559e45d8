"""The tags and the text of raw HTML, with their places, so that all else is left as written.

An HTML parser would not do: it takes the `<b` of `$a<b$` for the start of a tag.
"""

import html
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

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
TAGS = {"img", "video", "audio", "source", "track", "embed", "object", "iframe"}
ATTRIBUTES = {"src", "srcset", "poster", "data"}
# The first group of each of these is an address.
WHOLE = re.compile(r"(\S(?:.*\S)?)", re.DOTALL)
IN_SRCSET = re.compile(r"([^\s,]+)[^,]*")
IN_CSS = re.compile(
    r"""/\*.*?\*/ | url\( \s* (?:["']|&quot;|&\#39;|&\#x27;)?
    ( [^"'()]+? \.(?:png|jpe?g|gif|svg|webp|avif) (?:[?\#][^"'()&]*)? ) (?=["'&)\s])""",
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


def value(attribute: re.Match[str]) -> str:
    return html.unescape(attribute[2].strip("\"'"))


def _addresses(markup: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each address of a link or of something shown, and its tag. In CSS, the tag is `style`."""
    for tag, name, found in attributes(markup):
        quote = found[2][0] in "\"'"
        span = found.start(2) + quote, found.end(2) - quote
        if name == "style":
            yield from (("style", one) for one in IN_CSS.finditer(markup, *span))
        elif (tag in TAGS and name in ATTRIBUTES) or (tag, name) == ("a", "href"):
            is_list = name == "srcset" and "data:" not in found[2]
            pattern = IN_SRCSET if is_list else WHOLE
            yield from ((tag, one) for one in pattern.finditer(markup, *span))
    for sheet in MARKUP.finditer(markup):
        if (sheet["verbatim"] or "").lower() == "style":
            yield from (("style", one) for one in IN_CSS.finditer(markup, *sheet.span()))


def change_addresses(node: nodes.raw, change: Callable[[str, str, int], str]) -> None:
    """Replace each address by what `change` makes of it, its tag and its offset."""
    markup = written = node.astext()
    addresses = [(tag, found) for tag, found in _addresses(written) if found[1]]
    for tag, found in sorted(addresses, key=lambda pair: pair[1].start(), reverse=True):
        address, (start, end) = html.unescape(found[1]), found.span(1)
        if (changed := change(address, tag, start)) != address:
            markup = markup[:start] + html.escape(changed) + markup[end:]
    if markup != written:
        node[:] = [nodes.Text(markup)]


def path(address: str) -> str:
    return unquote(re.split("[?#]", address)[0]).replace("\\", "/")


def is_output(node: nodes.raw) -> bool:
    return "text_html" in node["classes"]


def place(node: nodes.raw, offset: int) -> tuple[str, int]:
    """The file and line of a character. For a cell's output, that is the line of the cell."""
    source, line = get_source_line(node)
    rows = 0 if is_output(node) else node.astext().count("\n", 0, offset)
    if isinstance(node.parent, nodes.paragraph):  # a tag within a line has its paragraph's number
        rows += node.parent.rawsource.partition(node.astext())[0].count("\n")
    return source or "", (line or 1) + rows
