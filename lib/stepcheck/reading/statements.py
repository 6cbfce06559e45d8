"""From a line of TeX to the claims that it makes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import (
    ONE,
    SIZE,
    ZERO,
    Absolute,
    Bound,
    Relation,
    WholePower,
    add,
    is_sharp,
    reciprocal,
)
from stepcheck.operators.calculus import Antiderivative, Limit, derivative, within
from stepcheck.operators.constraints import Guarded, Solved
from stepcheck.operators.functions import Floor, Function
from stepcheck.operators.moments import Event, Plim
from stepcheck.operators.node import ANY, Node, substitute, walk
from stepcheck.operators.sums import term
from stepcheck.operators.symbols import Constant
from stepcheck.reading import events, moments
from stepcheck.reading.calculus import INFINITIES
from stepcheck.reading.imposing import random_in
from stepcheck.reading.reader import Reader
from stepcheck.reading.scope import Scope, index_letter, symbol_key
from stepcheck.reading.state import related
from stepcheck.tex.layout import OTHER_ARROW, PLIM_ARROW, Atom, Row, spelling, split
from stepcheck.tex.plaintext import plain
from stepcheck.tex.sentences import INDEX_LETTERS

MOST_INDICES = 4


@dataclass(frozen=True)
class Claim:
    """The claim that one relation holds wherever its conditions do."""

    relation: Node
    conditions: tuple[Node, ...]
    rows: tuple[Row, Row]  # the two sides, as written
    parts: tuple[tuple[Row, Node], ...]  # the symbols and moments that a counterexample shows
    fixed: bool  # whether a `fix` line is in force
    taken: tuple[tuple[str, str], ...] = ()  # each undeclared letter, and how it was read
    has_calculus: bool = False

    @property
    def sign(self) -> str:
        return self.relation.args[0] if isinstance(self.relation, Relation) else r"\sim"

    @cached_property
    def nodes(self) -> list[Node]:
        return walk([self.relation, *self.conditions])

    @cached_property
    def indices(self) -> list[str]:
        return sorted({name for node in (self.relation, *self.conditions) for name in node.indices})

    def changed(self, change: Callable[[Node], Node]) -> Claim:
        """The claim with `change` applied to each of its expressions."""
        return replace(
            self,
            relation=change(self.relation),
            conditions=tuple(map(change, self.conditions)),
            parts=tuple((row, change(node)) for row, node in self.parts),
        )

    def substituted(self, replacements: dict[Node, Node]) -> Claim:
        return self.changed(lambda node: substitute(node, replacements)) if replacements else self


def claim(scope: Scope, left: Row, sign: Atom, right: Row, conditions: list[Row]) -> Claim:
    reader = Reader(scope)
    relation = _relation(reader, left, sign, right)
    if relation.indices and reader.uses & {"sum", "product", "largest", *relation.indices}:
        # A free i changes what \sum_{j \ne i} runs over, and an i elsewhere is that index too.
        reader = Reader(scope, free=relation.indices)
        relation = _relation(reader, left, sign, right)
    tests = [test for row in conditions for test in _condition(reader, row, relation)]
    reader.finish()
    if reader.size is not SIZE:  # `let integer n` has given n another meaning
        tests += [Relation(r"\le", Bound(name), reader.size) for name in relation.indices]
    sources, taken = _sources(scope, {*walk([relation])} if relation.drawn else set())
    parts, taken = (*sources, *reader.parts), taken | reader.taken
    result = Claim(
        relation,
        tuple(_everywhere(test) if _is_premise(test, relation) else test for test in tests),
        (left, right),
        parts,
        scope.fixed,
        (*taken.items(),),
        bool(reader.uses & {"derivative", "integral", "limit"}),
    )
    if any(len(node.indices) > MOST_INDICES for node in result.nodes):
        raise Unreadable(f"this has more than {MOST_INDICES} indices at once", sign.position)
    for test in tests:  # no draw would meet "if a = b" by chance
        relates, symbol, value = test.args
        if relates == "=" and isinstance(symbol, Constant) and symbol not in walk([value]):
            if result.has_calculus and value.drawn:
                raise Unreadable(
                    "under a derivative or an integral, define this with :=", sign.position
                )
            result = result.substituted({symbol: value})
    return result.substituted(scope.redefined_data)


def _is_premise(test: Node, relation: Node) -> bool:
    """Whether a condition varies where the claim does not, as in E[X] ≥ 0 if X ≥ 0."""
    is_random = bool(random_in(test)) and not random_in(relation)
    has_symbols = any(node.free or node.random for node in walk([test]))
    return is_random or (has_symbols and not {*test.indices} <= {*relation.indices})


def _everywhere(test: Node) -> Node:
    return Relation("=", Guarded(ZERO, test), ZERO)


def _sources(scope: Scope, nodes: set[Node]) -> tuple[list[tuple[Row, Node]], dict[str, str]]:
    """The free symbols that a claim depends on, even through definitions, and the undeclared."""
    named = [(atom, scope.meanings[key]) for key, atom in scope.sources.items()]
    each = (Atom("i", 0),)
    named += [
        (a._replace(sup=(), sub=each if ANY in n.indices else a.sub), n)
        for n, a in scope.taken.items()
    ]
    parts: list[tuple[Row, Node]] = [
        ((atom,), term(node.args[0] if atom.sup else node, ANY, Bound(index_letter(atom) or "i")))
        for atom, node in named
        if (node.args[0] if atom.sup or isinstance(node, Event) else node) in nodes
    ]
    letters = (
        plain((atom._replace(sup=()),)) for node, atom in scope.taken.items() if node in nodes
    )
    return parts, dict.fromkeys(letters, "any number")


def _condition(reader: Reader, row: Row, relation: Node) -> list[Node]:
    """In a condition, k is an index if the claim uses it as one, and otherwise a number."""
    has_indices = bool({*relation.indices} - {ANY}) or not reader.scope.lenient
    first, *others = split(row, ",")
    if not others:
        return reader.chain(row, has_indices)
    letter, values = first[0], [first[2:], *others]
    is_index = (
        spelling((letter,)) in INDEX_LETTERS and symbol_key(letter) not in reader.scope.meanings
    )
    if letter.text not in relation.indices and not (is_index and letter.text not in reader.uses):
        message = "only an index can have a list of values; declare the range with let integer"
        raise Unreadable(message, letter.position)
    index, texts = Bound(letter.text), list(map(spelling, values))
    if r"\dots" not in texts:
        return [
            Relation(">", add(*(Relation("=", index, reader.subscript(v)) for v in values)), ZERO)
        ]
    start = texts[: texts.index(r"\dots")]
    if not all(map(str.isdigit, start)) or start != [
        str(int(start[0]) + k) for k in range(len(start))
    ]:
        raise Unreadable(r"write the list as in i = 2, \dots, n", letter.position)
    if int(start[0]) < 1 or len(texts) != len(start) + 2:
        raise Unreadable("a free index runs from 1 to n, or over a part of that", letter.position)
    first_value, last = reader.subscript(values[0]), reader.subscript(values[-1])
    if first_value is ONE and last is reader.size:
        return []
    return [Relation(r"\ge", index, first_value), Relation(r"\le", index, last)]


def _refuse_jumps(sides: list[Node], sign: Atom) -> None:
    """Where an antiderivative jumps, as arctan(1/x) does, its derivative does not show it."""
    nodes = walk(sides, lambda node: isinstance(node, Antiderivative))
    logs = {node.args[0] for node in nodes if isinstance(node, Function) and node.args[1] == "log"}
    for node in (node for node in nodes if node.kinked and node not in logs):
        poles = (n for n in walk(node.children) if isinstance(n, WholePower) and n.args[1] < 0)
        if (
            is_sharp(node)
            or isinstance(node, Floor)
            or any(n.drawn and not isinstance(n.args[0], Solved) for n in poles)
        ):
            raise Unreadable(
                "this antiderivative may jump; give the integral its limits", sign.position
            )


def _relation(reader: Reader, left: Row, sign: Atom, right: Row) -> Node:
    if sign.text == OTHER_ARROW:
        raise Unreadable(
            "of the kinds of convergence, only that in probability is tested", sign.position
        )
    if sign.text == r"\sim" and not sign.scripted:
        return moments.distributed(reader, left, sign, right)
    if sign.text.endswith("set") or any(events.is_event(reader, row) for row in (left, right)):
        return events.compared(
            sign, *(events.event(reader, r, sign.position) for r in (left, right))
        )
    first = reader.expression(left, sign.position)
    if sign.text == "=" and spelling(right) in INFINITIES and isinstance(first, Limit):
        # It tends to infinity just when its reciprocal tends to zero, and it has the right sign.
        body = first.args[0]
        wrong_sign = Relation("<" if INFINITIES[spelling(right)] > 0 else ">", body, ZERO)
        return Relation(
            "=", Limit(add(Absolute(reciprocal(body)), wrong_sign), *first.args[1:]), ZERO
        )
    if sign.text == PLIM_ARROW:
        first, sign = Plim(first), sign._replace(text="=")
    sides = [first, reader.expression(right, sign.position)]
    if variables := {node.args[1] for node in walk(sides) if isinstance(node, Antiderivative)}:
        if len(variables) > 1 or sign.text != "=":
            raise Unreadable(
                "an integral with no limits can only be in an equation, in one variable",
                sign.position,
            )
        # The sides are equal up to a constant just when their derivatives are equal.
        _refuse_jumps(sides, sign)
        sides = [within(derivative(side, *variables), side) for side in sides]
    return related(sign, *sides)
