"""What we change in markdown-it, the parser under MyST."""

import re
from collections.abc import Callable, Hashable
from copy import deepcopy
from operator import attrgetter
from typing import Any

from markdown_it import MarkdownIt, parser_core
from markdown_it.ruler import StateBase
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

# A line and its indent. To markdown-it, blanks with no line end after them are no line.
LINE = re.compile(r"^([ \t]*+)(?!\Z).*", re.MULTILINE)
_start_state = StateBlock.__init__
MOST_CHARACTERS = 1_000_000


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


class Memory:
    """The tokens of the texts that were parsed lately."""

    tokens: dict[Hashable, list[Token]] = {}
    characters = 0

    @classmethod
    def keep(cls, key: Hashable, text: str, tokens: list[Token]) -> None:
        cls.characters += len(text)
        if cls.characters > MOST_CHARACTERS:
            cls.tokens, cls.characters = {}, len(text)
        cls.tokens[key] = _copies(tokens)


def remember_tokens(parser: MarkdownIt, settings: Callable[[], Hashable]) -> None:
    """An edit leaves most cells, directives and paragraphs as they were, yet each is parsed again.

    `settings` gives all that the parser's rules depend on. A text that may define or use a link's
    label or a footnote is always parsed, since those reach across the page.
    """

    def remember(step: Any, is_alone: Callable[[str, Any], bool]) -> None:
        parse = step.parse

        def recall(text: str, md: MarkdownIt, env: Any, tokens: list[Token]) -> Any:
            if tokens or not is_alone(text, env):
                return parse(text, md, env, tokens)
            key = text, settings(), *step.ruler.get_active_rules()
            if (known := Memory.tokens.get(key)) is None:
                parse(text, md, env, tokens)
                Memory.keep(key, text, tokens)
            else:
                tokens += _copies(known)
            return tokens

        step.parse = recall

    remember(parser.block, lambda text, env: "]:" not in text)
    remember(parser.inline, lambda text, env: ("[" if "references" in env else "[^") not in text)


def _copies(tokens: list[Token]) -> list[Token]:
    """Later rules and MyST change the tokens that they are given. `deepcopy` alone is slow."""
    return [
        Token(
            one.type,
            one.tag,
            one.nesting,
            one.attrs.copy(),
            None if one.map is None else one.map[:],
            one.level,
            None if one.children is None else _copies(one.children),
            one.content,
            one.markup,
            one.info,
            deepcopy(one.meta) if one.meta else {},
            one.block,
            one.hidden,
        )
        for one in tokens
    ]
