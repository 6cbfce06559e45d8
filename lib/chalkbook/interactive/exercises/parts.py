"""Split an exercise's text into its question and the parts that start with a keyword."""

import re
import textwrap
from typing import NamedTuple

FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,}|:{3,})")
KEYWORD = re.compile(r"([A-Z][a-z]+):(?:\s+|$)")

# For each kind, its parts: "1" is exactly one, "?" at most one, "+" at least one, "*" any number.
KINDS = {
    "choice": {"Right": "1", "Wrong": "+", "Why": "*"},
    "number": {"Python": "1", "Slip": "*"},
    "false-step": {"Steps": "1", "Declare": "?"},
    "next-step": {"Given": "1", "Answer": "1"}
    | dict.fromkeys(("Only", "Uses", "Without", "Declare"), "?"),
    "code": {"Starter": "1", "Model": "1", "Trial": "1", "Without": "?"},
}


class Flaw(Exception):
    """Something that the author must mend, at a line of the exercise's text, counted from 0."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Part(NamedTuple):
    keyword: str
    line: int
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    def rows(self) -> list[tuple[int, str]]:
        """The part's numbered lines, without blank lines at either end or a code fence."""
        rows = list(enumerate(self.lines, self.line))
        filled = [index for index, line in enumerate(self.lines) if line.strip()]
        fenced = bool(FENCE.match(self.lines[filled[0]]))
        return rows[filled[0] + fenced : filled[-1] + 1 - fenced]

    @property
    def code(self) -> str:
        return textwrap.dedent("\n".join(line for _, line in self.rows()))


def split(lines: list[str], kind: str) -> list[Part]:
    counts = {"Question": "1", **KINDS[kind], "Hint": "1", "Solution": "1"}
    keywords = counts.keys() - {"Question"}
    parts = [Part("Question", 0, [])]
    fence = ""
    for number, line in enumerate(lines):
        start = None if fence else KEYWORD.match(line)
        if start and start[1] in keywords:
            parts.append(Part(start[1], number, []))
            line = line[start.end() :]
        elif start and start[1] in ("Right", "Wrong", "Slip", "Python", "Steps", "Starter"):
            raise Flaw(f"an exercise of kind {kind} takes no `{start[1]}:`", number)
        if mark := FENCE.match(line):
            closes = fence and mark[1].startswith(fence) and line.strip() == mark[1]
            fence = "" if closes else fence or mark[1]
        parts[-1].lines.append(line)

    for keyword, count in counts.items():
        found = [part for part in parts if part.keyword == keyword]
        if not found and count in "1+":
            raise Flaw(f"it needs a line that starts with `{keyword}:`")
        if len(found) > 1 and count in "1?":
            raise Flaw(f"it has more than one `{keyword}:`", found[1].line)
    for part in parts:
        if not part.text or not part.rows():
            raise Flaw(f"its {part.keyword.lower()} part is empty", part.line)
    return parts
