"""What we change in myst-nb, which reads the pages that have cells. It has no hook for any of this.

A function that wraps a name is cached, because a process may open many books and must wrap it once.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any

from docutils import nodes
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.tree import SyntaxTreeNode
from myst_nb import sphinx_
from myst_nb.core import nb_to_tokens, read, render
from myst_nb.core.config import NbParserConfig
from myst_nb.core.execute.base import NotebookClientBase
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode
from sphinx.environment import BuildEnvironment

from chalkbook.patches.myst_parser import AddRules, extend_parsers


def notebook_settings(env: BuildEnvironment) -> NbParserConfig:
    """The book's `nb_` settings, which myst-nb keeps in an attribute that it does not document."""
    return vars(env)["mystnb_config"]


# First myst-nb cuts a Markdown file into cells.


@cache
def recognise_more_notebooks(is_notebook: Callable[[Any], bool]) -> None:
    """myst-nb knows only two spellings of the front matter that makes a page a notebook."""
    original = read.is_myst_markdown_notebook
    vars(read)["is_myst_markdown_notebook"] = lambda text: is_notebook(text) or original(text)


def extend_cell_finder(add_rules: AddRules) -> None:
    """Add rules to the parser that finds the cells, which knows one spelling of a cell's fence."""
    extend_parsers(add_rules, read)


@cache
def wrap_cell_reader(read_cell: Callable[..., tuple[dict[str, Any], list[str]]]) -> None:
    """Change how a cell's options are read. `read_cell` is given myst-nb's own function first."""
    vars(read)["_read_fenced_cell"] = partial(read_cell, read._read_fenced_cell)


def reuse_notebooks(already_read: Callable[[str, str], NotebookNode | None]) -> None:
    """Offer myst-nb the notebook for a path and its text. We have cut the page up, to run it."""

    def create_reader(path: str, *arguments: Any) -> read.NbReader | None:
        if reader := read.create_nb_reader(path, *arguments):
            cut_up = reader.read
            reader.read = lambda text: already_read(str(path), text) or cut_up(text)
        return reader

    vars(sphinx_)["create_nb_reader"] = create_reader


# Then it parses the cells.


def adjust_before_parsing(adjust: Callable[[NotebookNode], NotebookNode]) -> None:
    """Have myst-nb parse an adjusted notebook. This is our only chance to mend its line numbers."""

    def to_tokens(notebook: NotebookNode, *arguments: Any) -> Any:
        return nb_to_tokens.notebook_to_tokens(adjust(notebook), *arguments)

    vars(sphinx_)["notebook_to_tokens"] = to_tokens


def extend_notebook_parser(add_rules: AddRules) -> None:
    """Add rules to the parser of Markdown cells, which is not the one that reads plain pages."""
    extend_parsers(add_rules, sphinx_)


def notebook_parser(config: MdParserConfig) -> MarkdownIt:
    """A parser of Markdown cells, with our rules. MyST's public function would leave them out."""
    return sphinx_.create_md_parser(config, RendererHTML)


# Then it runs them.


def replace_client(
    make_client: Callable[[NotebookNode, Path, NbParserConfig, Any], NotebookClientBase],
) -> None:
    """Supply the cells' results. myst-nb would choose among its own ways of running a notebook."""

    def create_client(
        notebook: NotebookNode, source: str, config: NbParserConfig, logger: Any, _: Any
    ) -> NotebookClientBase:
        return make_client(notebook, Path(source), config, logger)

    vars(sphinx_)["create_client"] = create_client


# Last, it turns the cells and their outputs into a doctree.


def replace_page_renderer(renderer: type[sphinx_.SphinxNbRenderer]) -> None:
    """Render notebooks with a subclass. No event says which cell is being rendered."""
    vars(sphinx_)["SphinxNbRenderer"] = renderer


@cache
def wrap_markdown_cells(
    attach: Callable[[nodes.document, dict[str, Any]], AbstractContextManager[None]],
) -> None:
    """Render each Markdown cell within `attach(document, attachments)`. myst-nb ignores those."""
    mixin: Any = render.MditRenderMixin
    original = mixin.render_nb_cell_markdown

    def render_cell(renderer: Any, token: SyntaxTreeNode) -> None:
        cell = renderer.nb_client.notebook.cells[token.meta["index"]]
        with attach(renderer.document, cell.get("attachments", {})):
            original(renderer, token)

    mixin.render_nb_cell_markdown = render_cell


@cache
def extend_output_renderer(additions: type[render.NbElementRenderer]) -> None:
    """Put a class's methods over those of the renderer of outputs.

    myst-nb takes just one renderer, by entry point, and a book may have chosen its own.
    """

    @cache
    def load_renderer(name: str) -> type:
        return type("Renderer", (additions, render.load_renderer(name)), {})

    vars(sphinx_)["load_renderer"] = load_renderer


def extend_output_parser(add_rules: AddRules) -> None:
    """Add rules to the parser of the Markdown that a cell outputs, which is made separately."""
    extend_parsers(add_rules, render)
