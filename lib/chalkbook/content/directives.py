"""What the features' directives share."""

from collections.abc import Mapping

from docutils import nodes
from docutils.parsers.rst import Directive
from myst_parser.mocking import MockState
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective, is_directive_registered

from chalkbook.core import order


def offer(app: Sphinx, directives: Mapping[str, type[Directive]]) -> None:
    """Register each directive, unless another extension that the book loads has its name."""

    def register(app: Sphinx, config: Config) -> None:
        for name, directive in directives.items():
            if not is_directive_registered(name):
                app.add_directive(name, directive)

    app.connect("config-inited", register, priority=order.OFFER_DIRECTIVES)


def first_content_line(directive: SphinxDirective) -> int:
    # MyST counts the offset from the directive; reStructuredText, from the top of the file.
    start = directive.lineno if isinstance(directive.state, MockState) else 0
    return start + directive.content_offset + 1


def argument(directive: SphinxDirective, style: str) -> list[nodes.Node]:
    """The directive's argument as inline text after a space, or nothing."""
    if not directive.arguments:
        return []
    text, _ = directive.state.inline_text(directive.arguments[0], directive.lineno)
    return [nodes.Text(" "), nodes.inline("", "", *text, classes=[style])]
