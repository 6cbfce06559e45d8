"""Work that Sphinx and its extensions do on every page, though it seldom changes anything.

Each of these leaves the page as it would have been. A function that wraps a name is cached, because
a process may open many books and must wrap it once.
"""

import logging
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from docutils import nodes, utils
from docutils.transforms.references import DanglingReferencesVisitor
from nbformat.v4 import nbbase
from sphinx import addnodes, events
from sphinx.application import Sphinx
from sphinx.highlighting import PygmentsBridge
from sphinx.transforms import SphinxSmartQuotes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.transforms.post_transforms.code import (
    HighlightLanguageTransform,
    HighlightLanguageVisitor,
)
from sphinx.util import nodes as node_tools
from sphinx.util.nodes import NodeMatcher, is_smartquotable
from sphinx_design import extension as design

from chalkbook.patches.elements import handle_nodes_faster

# What the default setting of smart quotes may replace: quotes, dashes, dots and escapes.
TYPOGRAPHY = re.compile(r"""["'`\\&]|--|\. ?\. ?\.""")
MOST_LISTINGS = 2000
COMPONENT_STEPS = ("AsideHtmlTransform", "DropdownHtmlTransform", "TabSetHtmlTransform")


def stop_describing_events() -> None:
    """For a line of its debugging log, Sphinx takes the `repr` of each page and of each output."""
    vars(events)["repr"] = lambda arguments: ""


def stop_describing_nodes() -> None:
    """For another line of that log, it turns each title and each picture into XML."""
    vars(node_tools)["repr_domxml"] = lambda node: ""


def visit_only_references() -> None:
    """To find the references that lead nowhere, docutils would call on every node of the page."""

    def walk(page: nodes.document, visitor: nodes.NodeVisitor) -> bool:
        if type(visitor) is not DanglingReferencesVisitor:
            return nodes.Node.walk(page, visitor)
        for node in list(page.findall(nodes.Referential)):
            visitor.dispatch_visit(node)
        return False

    nodes.document.walk = walk  # type: ignore[assignment, method-assign]


def match_new_tabs() -> None:
    """sphinx-design asks every node whether its links open a new tab. A matcher need not."""
    vars(design)["_has_new_tab_marker"] = NodeMatcher(nodes.Element, sd_new_tab=True)


@cache
def remember_valid_cells() -> None:
    """nbformat checks each new cell against its schema, though they differ only in their text."""
    validate = nbbase.validate
    valid: set[str] = set()

    def validate_once(part: Any, ref: str | None = None) -> None:
        if ref not in ("code_cell", "markdown_cell"):
            return validate(part, ref)
        if (key := repr({**part, "id": "", "source": type(part["source"])})) not in valid:
            validate(part, ref)
            valid.add(key)
        return None

    vars(nbbase)["validate"] = validate_once


@cache
def skip_plain_paragraphs() -> None:
    """Smart quotes would go through a paragraph that has no quotes, and replace all its texts."""
    tokens_of = SphinxSmartQuotes.get_tokens

    def may_change(text: nodes.Text) -> bool:
        return "\0" in text or bool(TYPOGRAPHY.search(text) and is_smartquotable(text))

    def get_tokens(transform: SphinxSmartQuotes, texts: list[nodes.Text]) -> Iterator[Any]:
        is_plain = transform.smartquotes_action == "qDe" and not any(map(may_change, texts))
        return iter(()) if is_plain else tokens_of(transform, texts)

    SphinxSmartQuotes.get_tokens = get_tokens  # type: ignore[assignment, method-assign]
    # They would also work out the variants of the book's language for each paragraph.
    vars(utils)["normalize_language_tag"] = cache(utils.normalize_language_tag)


@cache
def visit_only_listings() -> None:
    """To give each listing its language, Sphinx would call on every node of the page, twice."""
    visit_all = HighlightLanguageTransform.apply

    def apply(transform: HighlightLanguageTransform, **options: Any) -> None:
        page = transform.document
        if any(NodeMatcher(addnodes.highlightlang, addnodes.start_of_file).findall(page)):
            return visit_all(transform, **options)
        visitor = HighlightLanguageVisitor(page, transform.config.highlight_language)
        for node in (page, *page.findall(nodes.literal_block)):
            visitor.dispatch_visit(node)
        return None

    HighlightLanguageTransform.apply = apply  # type: ignore[assignment, method-assign]


@cache
def remember_listings() -> None:
    """A page's code seldom changes with its prose. A listing that drew a warning is not kept."""
    highlight = PygmentsBridge.highlight_block
    known: dict[str, str] = {}
    warnings: list[logging.LogRecord] = []

    def note(warning: logging.LogRecord) -> bool:
        warnings.append(warning)
        return True

    logging.getLogger("sphinx.sphinx.highlighting").addFilter(note)

    def highlight_block(bridge: Any, *code: Any, **options: Any) -> str:
        key = repr([vars(bridge), code, options | {"location": None}])
        if key in known:
            return known[key]
        warnings.clear()
        listing = highlight(bridge, *code, **options)
        if not warnings and len(known) < MOST_LISTINGS:
            known[key] = listing
        return listing

    PygmentsBridge.highlight_block = highlight_block  # type: ignore[assignment, method-assign]


@cache
def skip_absent_escapes() -> None:
    """Each time that docutils gives out a text, it takes it apart thrice to remove rare escapes."""
    unescaped = nodes.Text.astext

    def astext(text: nodes.Text) -> str:
        return unescaped(text) if "\0" in text else str(text)

    nodes.Text.astext = astext  # type: ignore[assignment, method-assign]


def skip_absent_components(app: Sphinx) -> None:
    """sphinx-design asks every node, three times over, whether it is one of its components."""

    def is_supported(transform: Any) -> bool:
        boxes = NodeMatcher(nodes.container, design_component=Any).findall(transform.document)
        return SphinxPostTransform.is_supported(transform) and any(boxes)

    for step in app.registry.get_post_transforms():
        if step.__module__.startswith("sphinx_design.") and step.__name__ in COMPONENT_STEPS:
            step.is_supported = is_supported  # type: ignore[attr-defined]


def take_all(app: Sphinx) -> None:
    handle_nodes_faster()
    stop_describing_events()
    stop_describing_nodes()
    visit_only_references()
    match_new_tabs()
    remember_valid_cells()
    skip_plain_paragraphs()
    visit_only_listings()
    remember_listings()
    skip_absent_escapes()
    app.connect("builder-inited", skip_absent_components)
