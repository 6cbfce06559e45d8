"""What we change in MyST, which reads the pages that have no cells."""

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

from markdown_it import MarkdownIt
from myst_parser.config.main import MdParserConfig
from myst_parser.mdit_to_docutils.sphinx_ import SphinxRenderer
from myst_parser.parsers import sphinx_
from sphinx.environment import BuildEnvironment

AddRules = Callable[[MarkdownIt, MdParserConfig], MarkdownIt]


def markdown_settings(env: BuildEnvironment) -> MdParserConfig:
    """The book's `myst_` settings, which MyST keeps in an attribute that it does not document."""
    return vars(env)["myst_config"]


@cache  # A process may open many books, and must add the rules only once.
def extend_parsers(add_rules: AddRules, module: ModuleType = sphinx_) -> None:
    """Add rules to each parser that a module makes: by default, the one that reads plain pages.

    MyST has no hook for this, so we wrap the module's own copy of the name `create_md_parser`.
    """
    create = module.create_md_parser

    def create_with_rules(config: MdParserConfig, renderer: Any) -> MarkdownIt:
        return add_rules(create(config, renderer), config)

    vars(module)["create_md_parser"] = create_with_rules


def label_equations(make_label: Callable[[SphinxRenderer], str]) -> None:
    """MyST gives each amsmath environment a random label, so no two builds would be the same."""
    SphinxRenderer._random_label = make_label  # type: ignore[assignment, method-assign]
