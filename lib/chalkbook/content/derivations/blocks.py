"""What the checker needs to know of a page: its displays, theorems and headings, in order."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from chalkbook.content.theorems import PROVABLE
from stepcheck import declaration, split_line

UNTESTABLE = re.compile(r"not testable\b[:\s]*", re.IGNORECASE)


class Step(NamedTuple):
    """A line of a derivation, or a whole display.

    Its `kind` is one of:

        step          a claim to test
        statement     the claim of a theorem, tested under the theorem's assumptions
        definition    a line with :=
        declaration   a `let` or `fix` line
        assumption    counted, but not tested
        convention    marked `% definition`: counted, but not read
        untestable    marked `% not testable`
        unmarked      a display with none of these marks
    """

    kind: str
    line: int
    tex: str
    reason: str = ""
    citations: tuple[str, ...] = ()


@dataclass
class Block:
    kind: str  # derivation, display, heading, or a numbered statement such as theorem
    steps: list[Step] = field(default_factory=list)
    label: str = ""
    source: str = ""  # the file, which may be one that the page includes
    theorem: str = ""  # the label of the theorem that it states or proves
    in_proof: bool = False
    assumes: tuple[str, ...] = ()  # for an assumption or its display, its own tag
    anchor: str = ""  # a numbered statement's id in the HTML
    title: tuple[tuple[bool, str], ...] = ()  # pieces of text, and whether each is maths

    @property
    def states_a_theorem(self) -> bool:
        return self.kind == "display" and bool(self.theorem) and not self.in_proof


class Context(NamedTuple):
    """Where on a page a block is. `markdown` and `doctree` both make their blocks through this."""

    inside: str = ""  # "proof", or the kind of the nearest enclosing numbered statement
    theorem: str = ""  # the label of the theorem that is being stated or proved
    tags: tuple[str, ...] = ()  # the tag of the assumption that is being stated

    @staticmethod
    def of_statement(statement: Block) -> "Context":
        if statement.kind in PROVABLE:
            return Context(statement.kind, statement.label)
        return Context(statement.kind, tags=statement.assumes * (statement.kind == "assumption"))

    @staticmethod
    def of_proof(theorem: str) -> "Context":
        return Context("proof", theorem)

    def derivation(self, steps: list[Step], label: str, source: str) -> Block:
        return self._block("derivation", steps, label, source)

    def display(self, tex: str, line: int, label: str, source: str) -> Block:
        return self._block("display", [display_step(tex, line, self.inside)], label, source)

    def _block(self, kind: str, steps: list[Step], label: str, source: str) -> Block:
        return Block(
            kind, steps, label.lower(), source, self.theorem, self.inside == "proof", self.tags
        )


def derivation_steps(lines: list[str], first_line: int) -> list[Step]:
    steps = []
    for number, line in enumerate(lines, first_line):
        tex, reason, citations = split_line(line)
        tex = tex.removesuffix("\\\\").rstrip()
        if not tex:
            continue
        kind = "definition" if _defines(tex) else "step"
        if declaration(tex):
            kind = "declaration"
        elif mark := UNTESTABLE.match(reason):
            kind, reason = "untestable", reason[mark.end() :]
        steps.append(Step(kind, number, tex, reason, tuple(citations)))
    return steps


def display_step(tex: str, line: int, inside: str) -> Step:
    """`inside` is the kind of the nearest numbered statement or proof round the display."""
    lines = [split_line(text) for text in tex.split("\n")]
    line += next((k for k, each in enumerate(lines) if each.tex), 0)
    tex = "\n".join(each.tex for each in lines).strip()
    mark = " ".join(each.reason for each in lines).strip()
    citations = tuple(citation for each in lines for citation in each.citations)
    if found := UNTESTABLE.match(mark):
        return Step("untestable", line, tex, mark[found.end() :], citations)
    marks = {"checked": "step", "definition": "convention", "assumption": "assumption"}
    kind = marks.get(re.split(r"\W", mark.lower())[0])
    if kind is None and inside in PROVABLE:
        kind = "statement"
    elif kind is None and _defines(tex):
        kind = "definition"
    elif kind is None:
        kind = "assumption" if inside == "assumption" else "unmarked"
    return Step(kind, line, tex, mark, citations)


def _defines(tex: str) -> bool:
    return ":=" in tex or r"\coloneqq" in tex


def definitions(blocks: list[Block]) -> list[str]:
    """The lines with which a notation page gives symbols their meanings."""
    kinds = ("definition", "declaration")
    return [step.tex for block in blocks for step in block.steps if step.kind in kinds]
