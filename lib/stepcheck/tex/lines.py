"""The form of a step: TeX, then % and a reason, then citations in brackets."""

import re
from typing import NamedTuple

COMMENT = re.compile(r"(?<!\\)%")
CITATIONS = re.compile(r"\[([\w\s.,:;-]*)\]\.?\s*$")


class Line(NamedTuple):
    """The three parts of a step.

    >>> split_line("E[u_i] = 0 % by iterated expectations [SLR.4]")
    Line(tex='E[u_i] = 0', reason='by iterated expectations', citations=['SLR.4'])
    """

    tex: str
    reason: str
    citations: list[str]


def split_line(line: str) -> Line:
    """Split a step into its parts. The reason and the citations may be empty.

    >>> split_line("a + a = 2a")
    Line(tex='a + a = 2a', reason='', citations=[])
    """
    tex, reason = (COMMENT.split(line, maxsplit=1) + [""])[:2]
    found = CITATIONS.search(reason)
    citations = re.findall(r"[^\s,;]+", found[1]) if found else []
    reason = reason[: found.start()] if found else reason
    return Line(tex.strip(), reason.strip(), list(dict.fromkeys(citations)))
