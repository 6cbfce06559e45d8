"""A case against a claim, set out so that a reader can follow it. All of it is plain text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal, DecimalException
from typing import Any, NamedTuple

from stepcheck.arithmetic.matrices import Matrix, entries
from stepcheck.arithmetic.values import Exact, Values
from stepcheck.errors import Undefined, Unmet, Unreadable
from stepcheck.operators.algebra import SIZE, Bound, Number, Root
from stepcheck.operators.moments import Mean
from stepcheck.operators.node import ANY, Node, working
from stepcheck.operators.sums import At, OverIndex, term
from stepcheck.operators.symbols import Apply, Data, Normal
from stepcheck.reading.statements import Claim
from stepcheck.search.testing import Case
from stepcheck.tex.layout import Row
from stepcheck.tex.parser import parse
from stepcheck.tex.plaintext import plain

MOST_ROWS, MOST_TERMS, MOST_DIGITS = 16, 5, 3
LONGEST_NAME = 40
WIDEST = 36  # characters of a table that fit on a phone, beside the chances
TOO_LONG = "The case that shows this is too large to work by hand."


@dataclass(frozen=True)
class Counterexample:
    """A small case in which a claim is false, in words and numbers for the reader.

    >>> from stepcheck import Checker
    >>> example = Checker().check("2n = n").counterexample
    >>> print(example.text())
    Take n = 2.
    The left side, 2n, is 4, but the right side, n, is 2.
    """

    story: str  # how the world works
    givens: list[str]  # such as "n = 3"
    table: list[list[str]]  # a heading, then one row for each possible sample; may be empty
    findings: list[str]  # the moments that follow from the table
    left: str  # the value of the claim's left side
    right: str
    conclusion: str

    @staticmethod
    def in_words(conclusion: str) -> Counterexample:
        """A failure for which there is no small case to show."""
        return Counterexample("", [], [], [], "", "", conclusion)

    @property
    def has_case(self) -> bool:
        return bool(self.story or self.givens or self.table or self.left)

    def givens_sentence(self, markup: Callable[[str], str] = str) -> str:
        """Such as "Take n = 3, a = 1.", or nothing. `markup` is applied to each item."""
        return _sentence("Take", self.givens, markup)

    def findings_sentence(self, markup: Callable[[str], str] = str) -> str:
        """Such as "Then E[X] = 1.", or nothing. `markup` is applied to each item."""
        return _sentence("Then", self.findings, markup)

    def text(self) -> str:
        """The whole counterexample, for a terminal."""
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        rows = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in self.table]
        lines = [self.story, self.givens_sentence(), *rows, self.findings_sentence()]
        return "\n".join([*filter(None, lines), self.conclusion])


def _sentence(start: str, items: list[str], markup: Callable[[str], str]) -> str:
    if not items:
        return ""
    punctuated = [f"{item}," for item in items[:-1]] + [f"{items[-1]}."]
    return " ".join([start, *map(markup, punctuated)])


class Quantity(NamedTuple):
    """A symbol or moment whose value the counterexample shows."""

    label: str
    values: list[Any]  # one, or one for each observation
    is_moment: bool = False
    each: Sequence[str] = ()  # the label of each value
    is_derived: bool = False  # whether it can be worked out from the others

    def lines(self, outcome: int) -> list[str]:
        pairs = [(self.label, self.at(outcome))]
        if self.is_moment and len(set(self.each)) in (2, 3):
            pairs = [(a, _text(b, outcome)) for a, b in zip(self.each, self.values, strict=True)]
        return [f"{label} = {value}".replace("= ≈", "≈") for label, value in pairs]

    @property
    def varies(self) -> bool:
        return any(len(set(one.keys())) > 1 for value in self.values for one in entries(value))

    def at(self, outcome: int) -> str:
        text = ", ".join(_text(value, outcome) for value in self.values)
        return text if len(self.values) == 1 else f"({text})"


def _text(value: Values | Matrix | list[Values], outcome: int) -> str:
    if isinstance(value, list):
        return f"({', '.join(_text(each, outcome) for each in value)})"
    if isinstance(value, Matrix):
        rows = (", ".join(_text(entry, outcome) for entry in row) for row in value.rows)
        return f"[{'; '.join(rows)}]"
    number = value.at(outcome)
    decimal = Decimal(number.numerator) / number.denominator
    if not isinstance(value, Exact) and number.limit_denominator(100) != round(number, 20):
        return "≈ " + format(decimal, ".6g").replace("-", "−")
    number = number if isinstance(value, Exact) else number.limit_denominator(100)
    is_decimal = number.denominator > 99 and 10**12 % number.denominator == 0
    if max(abs(number.numerator), number.denominator) > 10**12:
        return "≈ " + format(decimal, ".6g").replace("-", "−")
    return (f"{decimal:f}" if is_decimal else str(number)).replace("-", "−")


def _is_data(node: Node) -> bool:
    return isinstance(node, Data) or (isinstance(node, At | Root) and _is_data(node.args[0]))


def _terms(claim: Claim, case: Case, name: str) -> range:
    """The values that an index takes: those of a sum over it, or else 1 to n."""
    for node in claim.nodes:
        limits = node.args[2:4] if isinstance(node, OverIndex) and node.args[1] == name else ()
        if limits and not any(limit.indices for limit in limits):
            first, last = (case.evaluator.whole(limit, {}) for limit in limits)
            return range(first, last + 1)
    return range(1, case.evaluator.space.n + 1)


def _quantities(claim: Claim, case: Case) -> list[Quantity]:
    """The world's data, then each symbol and moment that the claim names."""
    data = [node for node in claim.nodes if isinstance(node, Data)]
    order = list(case.evaluator.space.world.samples[0][1])
    data.sort(key=lambda node: order.index(node.name))
    named: list[tuple[Row, Node, dict[str, int]]] = [
        (parse(node.name), term(node, ANY, Bound("i")), {}) for node in data
    ]
    named += [(row, node, case.indices) for row, node in claim.parts if not _is_data(node)]
    found: dict[str, Quantity] = {}
    for row, node, known in named:
        open_indices = [name for name in node.indices if name not in known]
        parts = working([node])
        if any(part.random and part not in claim.nodes for part in parts):
            continue  # its means have been replaced by integrals
        is_fixed = not node.drawn and not any(part.random for part in parts) and SIZE not in parts
        if (
            node is SIZE
            or isinstance(node, Number)
            or is_fixed
            or node.passing
            or len(open_indices) > 2
        ):
            continue
        if len(open_indices) == 2:  # a term of a double sum: show only the pair (1, 2)
            known, open_indices = known | dict(zip(open_indices, (1, 2), strict=True)), []
        try:
            own = open_indices and not any(part.random for part in parts)
            places = list(case.evaluator.every(open_indices))
            places = (
                [{open_indices[0]: k} for k in _terms(claim, case, open_indices[0])[:9]]
                if own
                else places
            )
            values = [case.evaluator.value(node, known | one) for one in places]
        except (Undefined, Unmet):
            continue
        is_moment = any(isinstance(part, Mean) for part in parts) and not _is_symbol(row)
        label, each = plain(row, known), [plain(row, known | one) for one in places]
        if len(row) == 1 and not row[0].inside[1:] and len(set(each)) in (2, 3):
            label = f"({', '.join(each)})"
        is_derived = not is_moment and not _is_data(node) and (not node.drawn or len(row) > 1)
        if values:
            found.setdefault(label, Quantity(label, values, is_moment, each, is_derived))
    return list(found.values())


def _is_symbol(row: Row) -> bool:
    return len(row) == 1 and not row[0].inside


def describe(claim: Claim, case: Case) -> Counterexample | None:
    """Put a case into words. None if it is too large to work by hand, or cannot be shown whole."""
    try:
        return _described(claim, case)
    except (OverflowError, DecimalException, Unreadable):
        return None


def _described(claim: Claim, case: Case) -> Counterexample | None:
    space, outcome = case.evaluator.space, case.outcome
    if any(isinstance(n, Apply) and case.evaluator.smooth for n in claim.nodes):
        return None
    names = [plain(row, case.indices) for row in claim.rows]
    quantities = [q for q in _quantities(claim, case) if not (q.is_moment and q.label in names)]
    averages = any(isinstance(node, Mean) for node in claim.nodes) and not case.undefined
    if any(isinstance(node, Normal) for node in claim.nodes):
        quantities = [quantity for quantity in quantities if not quantity.varies]
    columns = [quantity for quantity in quantities if averages and quantity.varies]
    while _width(columns) > WIDEST and (derived := [q for q in columns if q.is_derived]):
        columns.remove(widest := max(derived, key=lambda each: _width([each])))
        quantities.remove(widest)
    rows: Counter[tuple[str, ...]] = Counter()
    for k, weight in enumerate(space.weights if columns and len(space.weights) < 300 else []):
        rows[tuple(column.at(k) for column in columns)] += weight
    if len(rows) > MOST_ROWS or (columns and not rows):
        return None
    table = [["Chance", *(column.label for column in columns)]] * bool(columns)
    table += [[_text(Exact([rows[row]], rows.total()), 0), *row] for row in rows]

    givens = [f"n = {space.n}"] if SIZE in claim.nodes or claim.indices or space.world.story else []
    givens += [f"{name} = {value}" for name, value in case.indices.items() if name != ANY]
    givens += [f"observation {case.indices[ANY]}"] if ANY in case.indices else []
    findings: list[str] = []
    for quantity in (q for q in quantities if q not in columns):
        (findings if quantity.is_moment else givens).extend(quantity.lines(outcome))
    if case.undefined:
        conclusion, left, right = f"The step {case.undefined}.", "", ""
    else:
        sides = [
            Quantity("", [case.evaluator.value(s, case.indices)]) for s in claim.relation.args[1:]
        ]
        left, right = (side.at(outcome) for side in sides)
        start = "The"
        if columns and any(side.varies for side in sides):
            start = f"In row {list(rows).index(tuple(c.at(outcome) for c in columns)) + 1}, the"
        conclusion = f"{start} left side{_aside(names[0], left)} is {left}, "
        conclusion += f"but the right side{_aside(names[1], right)} is {right}."
        conclusion = conclusion.replace("is ≈", "is about")
    example = Counterexample(space.world.story, givens, table, findings, left, right, conclusion)
    # A claim about one or two numbers can be checked on a calculator, whatever they are.
    is_brief = not table and len(givens) < 3 and all(len(q.values) == 1 for q in quantities)
    numbers = re.sub(r"≈ [−\d.e+]+", "", str([givens, table, findings, left, right]))
    is_small = not re.search(rf"\d{{{MOST_DIGITS + 1}}}", numbers)
    is_short = all(len(quantity.values) <= MOST_TERMS for quantity in quantities)
    return example if is_brief or (is_small and is_short) else None


def _width(columns: list[Quantity]) -> int:
    return sum(max(len(column.label), len(column.at(0))) + 2 for column in columns)


def _aside(name: str, value: str) -> str:
    """A side's name between commas, unless it is too long or only repeats the value."""
    return "" if name in (value, "") or len(name) > LONGEST_NAME else f", {name},"
