"""Comments that a browser would hide, but that Markdown's own rules would print.

Markdown misses a comment that has `--` inside a line of text, and one that starts inside a
paragraph or a <div> and goes on past a blank line. Each is emptied before the text is parsed.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it.rules_core import StateCore, block

OPENING = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|\\.|(?P<comment><!--)", re.DOTALL)
PLAIN = re.compile(r"<!--(?![->])(?:(?!--).)*-->", re.DOTALL)
ANY = re.compile(r"<!--.*?-->", re.DOTALL)


def _missed(state: StateCore) -> Iterator[re.Match[str]]:
    trial = StateCore(state.src, state.md, {})
    trial.inlineMode = state.inlineMode
    block(trial)
    starts = [0, *accumulate(len(line) + 1 for line in state.src.split("\n"))]
    for token in trial.tokens:
        if token.type not in ("inline", "html_block") or not token.map:
            continue
        start, end = starts[token.map[0]], starts[-1 if state.inlineMode else token.map[1]]
        for opening in OPENING.finditer(state.src, start, end):
            if opening["comment"] and (found := ANY.match(state.src, opening.start())):
                is_unusual = token.type == "inline" and not PLAIN.fullmatch(found[0])
                if is_unusual or found.end() > end:
                    yield found


def empty_then_parse(state: StateCore) -> None:
    while "<!--" in state.src and (found := next(_missed(state), None)):
        empty = "<!-- -->" + "\n" * found[0].count("\n")  # so that later lines keep their numbers
        state.src = state.src[: found.start()] + empty + state.src[found.end() :]
    block(state)
