"""Alt text for the pictures that cells output, which would otherwise be their file names."""

import base64
import re
from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from chalkbook.content.figures import SVG
from chalkbook.core import order

PLAIN = "A picture made by this page's code"
UNDESCRIBED = re.compile(r"<img(?![^>]*\salt\s*=)(?=\s)")


def stated_alt(metadata: dict[str, Any]) -> str:
    """What `Image(alt=...)` was given, or what the kernel read from a matplotlib figure."""
    places = [*(value for value in metadata.values() if isinstance(value, dict)), metadata]
    return next((str(place["alt"]) for place in places if place.get("alt")), "")


def with_alts(html: str, metadata: dict[str, Any]) -> str:
    if "<script" in html:  # A tag there may be inside a string, which our quotes would end.
        return html
    return UNDESCRIBED.sub(lambda _: f'<img alt="{escape(stated_alt(metadata) or PLAIN)}"', html)


def embedded(output: dict[str, Any]) -> str:
    """An output's picture as a tag that holds its data. Empty if it has no picture."""
    alt = escape(stated_alt(output["metadata"]) or PLAIN)
    for kind in (SVG, "image/png", "image/gif", "image/jpeg"):
        if data := output["data"].get(kind):
            encoded = base64.b64encode(data.encode()).decode() if kind == SVG else data.strip()
            chart = ' class="chart"' if kind == SVG else ""
            return f'<img{chart} alt="{alt}" src="data:{kind};base64,{encoded}">'
    return ""


def _caption(node: nodes.Element | None) -> str:
    while node is not None and not isinstance(node, nodes.figure):
        node = node.parent
    caption = node.next_node(nodes.caption) if node else None
    return " ".join(caption.astext().split()) if caption else ""


def _describe_the_rest(app: Sphinx, doctree: nodes.document) -> None:
    for container in doctree.findall(nodes.container):
        if container.get("mime_type", "").startswith("image/"):
            for image in container.findall(nodes.image):
                image.setdefault("alt", _caption(image) or PLAIN)


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", _describe_the_rest, priority=order.DESCRIBE_OTHER_PICTURES)
