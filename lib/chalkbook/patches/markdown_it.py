"""What we change in markdown-it, the parser under MyST."""

import re
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from markdown_it import parser_core
from markdown_it.ruler import StateBase
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore

# A line and its indent. To markdown-it, blanks with no line end after them are no line.
LINE = re.compile(r"^([ \t]*+)(?!\Z).*", re.MULTILINE)
_start_state = StateBlock.__init__


def replace_block_rule(replacement: Callable[[StateCore], None]) -> None:
    """Replace the step that cuts text into blocks, in every parser that is made from now on.

    MyST, myst-nb and we ourselves each make parsers, and only this private list reaches them all.
    """
    rules = parser_core._rules
    rules[:] = [(name, replacement if name == "block" else rule) for name, rule in rules]


def find_lines_faster() -> None:
    """Before it parses a page or a directive, markdown-it looks at each character in turn."""

    def start(state: StateBlock, src: str, *arguments: Any) -> None:
        _start_state(state, "", *arguments)
        lines = list(LINE.finditer(src))
        state.src, state.lineMax = src, len(lines)
        state.bMarks = [*(line.start() for line in lines), len(src)]
        state.eMarks = [*(line.end() for line in lines), len(src)]
        state.tShift = [*(len(line[1]) for line in lines), 0]
        state.sCount = [*(len(line[1].expandtabs(4)) for line in lines), 0]
        state.bsCount = [0] * len(state.bMarks)

    StateBlock.__init__ = start  # type: ignore[assignment, method-assign]
    # Its rules then ask for the text at every turn.
    StateBase.src = vars(StateBase)["src"].getter(attrgetter("_src"))  # type: ignore[method-assign]
