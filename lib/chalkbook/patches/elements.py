"""What docutils and Sphinx do for each of a page's thousands of nodes, in fewer steps.

Each function has the effect of the one that it replaces.
"""

import re
import sys
from functools import cache
from typing import Any

from docutils import nodes
from docutils.writers._html_base import HTMLTranslator
from sphinx.util.docutils import SphinxTranslator
from sphinx.writers.html5 import HTML5Translator

SPECIAL = re.compile('[&<">@]')
LISTS = ("ids", "classes", "names", "dupnames", "backrefs")
MOST_TAGS = 2000

_start_element, _walkabout = nodes.Element.__init__, nodes.Node.walkabout
_starttag, _encode = HTMLTranslator.starttag, HTMLTranslator.encode
_tags: dict[Any, str] = {}


def start_element(element: Any, /, rawsource: str = "", *children: Any, **attributes: Any) -> None:
    """Docutils makes each element's five empty lists in a loop, and sets its fields one by one."""
    lists = element.list_attributes
    if lists != LISTS:
        _start_element(element, rawsource, *children, **attributes)
        return
    own: dict[str, Any] = {"ids": [], "classes": [], "names": [], "dupnames": [], "backrefs": []}
    for name, value in attributes.items():
        own[name.lower()] = value[:] if name.lower() in lists else value
    vars(element).update(rawsource=rawsource, children=[], attributes=own)
    if element.tagname is None:
        element.tagname = type(element).__name__
    if children:
        element.extend(children)


def setup_child(parent: nodes.Node, child: Any) -> None:
    """Docutils climbs the tree to the page up to four times for each child."""
    child.parent = parent
    if (page := parent.document) is not None:
        child._document = page
        if child.source is None:
            child.source = page.current_source
        if child.line is None:
            child.line = page.current_line


def walkabout(node: nodes.Node, visitor: nodes.NodeVisitor) -> bool:
    """Docutils composes two lines of its debugging log for each node. True stops the walk."""
    if visitor.document.reporter.debug_flag:
        return _walkabout(node, visitor)
    departs, stops = True, False
    try:
        try:
            visitor.dispatch_visit(node)
        except nodes.SkipNode:
            return False
        except nodes.SkipDeparture:
            departs = False
        try:
            for child in node.children[:]:
                if stops := child.walkabout(visitor):
                    break
        except nodes.SkipSiblings:
            pass
    except nodes.SkipChildren:
        pass
    except nodes.StopTraversal:
        stops = True
    if departs:
        visitor.dispatch_departure(node)
    return stops


def dispatcher(verb: str, otherwise: Any) -> Any:
    """Sphinx spells out a method's name anew for each node, and such a name is slow to find."""

    @cache
    def names(kind: type) -> list[str]:
        return [sys.intern(f"{verb}_{base.__name__}") for base in kind.__mro__]

    def dispatch(writer: SphinxTranslator, node: Any) -> None:
        for name in names(node.__class__):
            if method := getattr(writer, name, None):
                method(node)
                return
        otherwise(writer, node)

    return dispatch


def starttag(writer: Any, node: Any, *tag: Any, **attributes: Any) -> str:
    """Most tags have no id, and are the same as a hundred others."""
    is_plain = all(type(value) is str for value in attributes.values())
    if not is_plain or writer.in_mailto or node.get("ids") or isinstance(node, nodes.table):
        return _starttag(writer, node, *tag, **attributes)
    key = type(writer), tag, *attributes.items(), *node.get("classes", ())
    if key not in _tags:
        if len(_tags) > MOST_TAGS:
            _tags.clear()
        _tags[key] = _starttag(writer, node, *tag, **attributes)
    return _tags[key]


def encode(writer: Any, text: Any) -> str:
    """Docutils looks up each character in a table, though few texts have one to escape."""
    text = str(text)
    is_usual = writer.special_characters is HTMLTranslator.special_characters
    return text if is_usual and not SPECIAL.search(text) else _encode(writer, text)


@cache
def handle_nodes_faster() -> None:
    replacements = [
        (nodes.Element, "__init__", start_element),
        (nodes.Node, "setup_child", setup_child),
        (nodes.Node, "walkabout", walkabout),
        (SphinxTranslator, "dispatch_visit", dispatcher("visit", SphinxTranslator.dispatch_visit)),
        (
            SphinxTranslator,
            "dispatch_departure",
            dispatcher("depart", SphinxTranslator.dispatch_departure),
        ),
        (HTML5Translator, "starttag", starttag),
        (HTML5Translator, "encode", encode),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
