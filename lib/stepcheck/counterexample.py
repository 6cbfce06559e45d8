"""A case against a claim, set out so that a reader can follow it. All of it is plain text."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from stepcheck.errors import Undefined
from stepcheck.layout import Row, parse
from stepcheck.plaintext import plain
from stepcheck.search import Case
from stepcheck.statements import Claim
from stepcheck.tree import ANY, SIZE, Node, at, make, walk
from stepcheck.values import Values

MOST_ROWS = 16
LONGEST_NAME = 40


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
    values: list[Values]  # one, or one for each observation
    is_moment: bool = False
    each: Sequence[str] = ()  # the label of each value

    def lines(self, outcome: int) -> list[str]:
        pairs = [(self.label, self.at(outcome))]
        if self.is_moment and len(set(self.each)) in (2, 3):
            numbers = (_number(value.at(outcome), value.exact) for value in self.values)
            pairs = list(zip(self.each, numbers, strict=True))
        return [f"{label} = {value}".replace("= ≈", "≈") for label, value in pairs]

    @property
    def varies(self) -> bool:
        return any(len(set(value.numerators)) > 1 for value in self.values)

    def at(self, outcome: int) -> str:
        text = ", ".join(_number(value.at(outcome), value.exact) for value in self.values)
        return text if len(self.values) == 1 else f"({text})"


def _number(value: Fraction, exact: bool) -> str:
    if exact and max(abs(value.numerator), value.denominator) < 10**6:
        return str(value).replace("-", "−")
    return "≈ " + format(Decimal(value.numerator) / value.denominator, ".6g").replace("-", "−")


def _is_data(node: Node) -> bool:
    return node.op == "data" or (node.op in ("at", "root") and _is_data(node.args[-1]))


def _quantities(claim: Claim, case: Case) -> list[Quantity]:
    """The world's data, then each symbol and moment that the claim names."""
    data = [node for node in claim.nodes if node.op == "data"]
    order = list(case.evaluator.space.world.samples[0][1])
    data.sort(key=lambda node: order.index(node.args[0]))
    named: list[tuple[Row, Node, dict[str, int]]] = [
        (parse(node.args[0]), at(ANY, make("index", "i"), node), {}) for node in data
    ]
    named += [(row, node, case.indices) for row, node in claim.parts if not _is_data(node)]
    found: dict[str, Quantity] = {}
    for row, node, known in named:
        open_indices = [name for name in node.indices if name not in known]
        if node is SIZE or node.op == "number" or len(open_indices) > 2:
            continue
        if len(open_indices) == 2:  # a term of a double sum: show only the pair (1, 2)
            known, open_indices = known | dict(zip(open_indices, (1, 2), strict=True)), []
        try:
            places = list(case.evaluator.every(open_indices))
            values = [v for one in places for v in case.evaluator.columns([node], known | one)]
        except Undefined:
            continue
        is_moment = any(part.op == "mean" for part in walk([node]))
        label, each = plain(row, known), [plain(row, known | one) for one in places]
        if len(row) == 1 and not row[0].inside[1:] and len(set(each)) in (2, 3):
            label = f"({', '.join(each)})"
        found.setdefault(label, Quantity(label, values, is_moment, each))
    return list(found.values())


def describe(claim: Claim, case: Case) -> Counterexample:
    """Put a case into words, with a table of the possible samples if the claim takes a mean."""
    space, outcome = case.evaluator.space, case.outcome
    names = [plain(row, case.indices) for row in claim.rows]
    quantities = [q for q in _quantities(claim, case) if not (q.is_moment and q.label in names)]
    averages = any(node.op == "mean" for node in claim.nodes) and not case.undefined
    columns = [quantity for quantity in quantities if averages and quantity.varies]
    rows: Counter[tuple[str, ...]] = Counter()
    for k, weight in enumerate(space.weights if columns else []):
        rows[tuple(column.at(k) for column in columns)] += weight
    if len(rows) > MOST_ROWS:
        columns = []
    table = [["Chance", *(column.label for column in columns)]] * bool(columns)
    table += [[str(Fraction(rows[row], rows.total())), *row] for row in rows if columns]

    givens = [f"n = {space.n}"] if SIZE in claim.nodes or claim.indices or space.world.story else []
    givens += [f"{name} = {value}" for name, value in case.indices.items() if name != ANY]
    givens += [f"observation {case.indices[ANY]}"] if ANY in case.indices else []
    findings: list[str] = []
    for quantity in (q for q in quantities if q not in columns):
        (findings if quantity.is_moment else givens).extend(quantity.lines(outcome))
    if case.undefined:
        return Counterexample(
            space.world.story, givens, [], [], "", "", f"The step {case.undefined}."
        )

    sides = [Quantity("", [case.evaluator.value(s, case.indices)]) for s in claim.relation.args[1:]]
    left, right = (side.at(outcome) for side in sides)
    start = "The"
    if columns and any(side.varies for side in sides):
        start = f"In row {list(rows).index(tuple(c.at(outcome) for c in columns)) + 1}, the"
    conclusion = f"{start} left side{_aside(names[0], left)} is {left}, "
    conclusion += f"but the right side{_aside(names[1], right)} is {right}."
    conclusion = conclusion.replace("is ≈", "is about")
    return Counterexample(space.world.story, givens, table, findings, left, right, conclusion)


def _aside(name: str, value: str) -> str:
    """A side's name between commas, unless it is too long or only repeats the value."""
    return "" if name == value or len(name) > LONGEST_NAME else f", {name},"
