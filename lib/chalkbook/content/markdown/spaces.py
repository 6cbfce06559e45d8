"""Pasted text brings spaces that look ordinary, but that Markdown does not take for spaces."""

import re

from markdown_it.rules_block import StateBlock

MARKER = re.compile(r"(?:#{1,6}|[-*+]|\d{1,9}[.)])[\u00a0\u2000-\u200a\u202f\u3000]")


def plain_space_after_marker(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Mend the line and leave it to the other rules. No rule sees the lines of a fence."""
    found = MARKER.match(state.src, state.bMarks[line] + state.tShift[line])
    if found and not state.is_code_block(line):
        state.src = f"{state.src[: found.end() - 1]} {state.src[found.end() :]}"
    return False
