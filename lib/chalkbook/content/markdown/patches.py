"""Every change that this package makes to MyST's own code.

MyST has no hook for adding a rule to its parser, so `create_md_parser` is wrapped in the three
modules that render with it. myst-nb ignores a cell's attachments, so one method is wrapped too.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import myst_nb.core.render
import myst_nb.sphinx_
import myst_parser.parsers.sphinx_
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig

from chalkbook.content.markdown import pictures
from chalkbook.content.markdown.syntax import extend

Factory = Callable[..., MarkdownIt]


def _page_parser(create: Factory, config: MdParserConfig, renderer: Any) -> MarkdownIt:
    return extend(create(config, renderer), config, "dollarmath" not in config.enable_extensions)


def _output_parser(create: Factory, config: MdParserConfig, renderer: Any) -> MarkdownIt:
    """Jupyter shows the maths and tables in a cell's Markdown output. CommonMark has neither."""
    return extend(create(config, renderer), config).enable("table")


@cache
def install() -> None:
    for module, parser in [
        (myst_parser.parsers.sphinx_, _page_parser),
        (myst_nb.sphinx_, _page_parser),
        (myst_nb.core.render, _output_parser),
    ]:
        vars(module)["create_md_parser"] = partial(parser, module.create_md_parser)

    mixin: Any = myst_nb.core.render.MditRenderMixin
    render_cell = mixin.render_nb_cell_markdown

    def render_with_attachments(renderer: Any, token: SyntaxTreeNode) -> None:
        cell = renderer.nb_client.notebook.cells[token.meta["index"]]
        with pictures.attached(renderer.document, cell.get("attachments", {})):
            render_cell(renderer, token)

    mixin.render_nb_cell_markdown = render_with_attachments
