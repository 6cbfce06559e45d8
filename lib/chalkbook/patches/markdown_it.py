"""What we change in markdown-it, the parser under MyST."""

from collections.abc import Callable

from markdown_it import parser_core
from markdown_it.rules_core import StateCore


def replace_block_rule(replacement: Callable[[StateCore], None]) -> None:
    """Replace the step that cuts text into blocks, in every parser that is made from now on.

    MyST, myst-nb and we ourselves each make parsers, and only this private list reaches them all.
    """
    rules = parser_core._rules
    rules[:] = [(name, replacement if name == "block" else rule) for name, rule in rules]
