"""From a line of TeX to the claims that it makes."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import SIZE, ZERO, Absolute, Bound, Relation, add, reciprocal
from stepcheck.operators.calculus import Antiderivative, Limit, derivative
from stepcheck.operators.moments import Event, Plim
from stepcheck.operators.node import ANY, Node, substitute, walk
from stepcheck.operators.sums import term
from stepcheck.operators.symbols import Constant
from stepcheck.reading import events, moments
from stepcheck.reading.calculus import INFINITIES
from stepcheck.reading.reader import Reader
from stepcheck.reading.scope import INDEX_LETTERS, Scope, index_letter
from stepcheck.reading.state import RELATIONS, related
from stepcheck.tex.layout import OTHER_ARROW, PLIM_ARROW, REMARK, Atom, Row, spelling, split
from stepcheck.tex.plaintext import plain

MOST_INDICES = 4
SIGNS = (":=", *RELATIONS, r"\sim", PLIM_ARROW, OTHER_ARROW, r"\subset", r"\supset")
SEPARATORS = (r"\quad", "\\\\", ",", ";", "and", "so", "hence")
CONDITION_WORDS = ("for", "forall", "forevery", "foreach", "if", "when", "whenever", r"\forall")


@dataclass(frozen=True)
class Claim:
    """The claim that one relation holds wherever its conditions do."""

    relation: Node
    conditions: tuple[Node, ...]
    rows: tuple[Row, Row]  # the two sides, as written
    parts: tuple[tuple[Row, Node], ...]  # the symbols and moments that a counterexample shows
    fixed: bool  # whether a `fix` line is in force
    taken: tuple[tuple[str, str], ...] = ()  # each undeclared letter, and how it was read
    differentiates: bool = False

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


@dataclass
class Statement:
    """A chain of relations, as written. Its first side is empty if it continues another."""

    row: Row
    conditions: list[Row]

    @property
    def sides(self) -> list[Row]:
        return split(self.row, *SIGNS)

    @property
    def signs(self) -> Row:
        return tuple(atom for atom in self.row if atom.text in SIGNS)


def statements(row: Row) -> list[Statement]:
    if row and row[-1].text == REMARK:
        row = row[:-1]
    found: list[Statement] = []
    was_condition = False
    for chunk, after in _chunks(row):
        if len(chunk) == 1 and chunk[0].text == "()" and found and _relates(chunk[0].inside[0]):
            found[-1].conditions += _conditions([c for c, _ in _chunks(chunk[0].inside[0])])
            continue
        # A chunk that could be either is taken as a claim, because conditions are not tested.
        about_index = spelling(chunk[:1]) in INDEX_LETTERS and _relates(chunk[1:2])
        about_index &= after not in ("so", "hence") and (after != "and" or was_condition)
        is_listed = was_condition and not _conditions([chunk])
        was_condition = bool(found) and (after in CONDITION_WORDS or about_index or is_listed)
        if was_condition:
            found[-1].conditions += _conditions([chunk])
        elif found and after in ("\\\\", r"\quad") and _unfinished(found[-1].row, chunk):
            found[-1].row += chunk
        else:
            found.append(Statement(chunk, []))
    return found


def _relates(row: Row) -> bool:
    return any(atom.text in SIGNS for atom in row)


def _unfinished(before: Row, chunk: Row) -> bool:
    """Whether `chunk` continues the statement `before`, after a line break or a space."""
    if not _relates(before) or _relates(before[-1:]) or before[-1].text in ("+", "-", r"\cdot"):
        return True
    return chunk[0].text in ("+", "-", r"\cdot") and not _relates(chunk)


def _chunks(row: Row) -> list[tuple[Row, str]]:
    """The pieces between separators, each with the separator before it.

    If there are several, a word such as "for" or "if" wins, and otherwise the first.
    """
    chunks: list[tuple[Row, str]] = []
    start, after = 0, ""
    for piece in split(row, *SEPARATORS, *CONDITION_WORDS):
        start += len(piece) + 1
        piece = piece[:-1] if piece and piece[-1].text == "." else piece
        if piece:
            chunks.append((piece, after))
            after = ""
        if start <= len(row) and (
            not after or row[start - 1].text.isalpha() or row[start - 1].text in CONDITION_WORDS
        ):
            after = row[start - 1].text
    return chunks


def _conditions(chunks: list[Row]) -> list[Row]:
    # "for all i" and "i = 1, ..., n" say only what a free index means anyway.
    everywhere = r"[ijkl](=1)?|2|\\dots|n"
    return [chunk for chunk in chunks if not re.fullmatch(everywhere, spelling(chunk))]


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
        tuple(tests),
        (left, right),
        parts,
        scope.fixed,
        (*taken.items(),),
        "derivative" in reader.uses,
    )
    if any(len(node.indices) > MOST_INDICES for node in result.nodes):
        raise Unreadable(f"this has more than {MOST_INDICES} indices at once", sign.position)
    for test in tests:  # no draw would meet "if a = b" by chance
        relates, symbol, value = test.args
        if relates == "=" and isinstance(symbol, Constant) and symbol not in walk([value]):
            result = result.substituted({symbol: value})
    return result.substituted(scope.redefined_data)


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
    return reader.chain(
        row, of_indices=bool({*relation.indices} - {ANY}) or not reader.scope.lenient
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
        sides = [derivative(side, *variables) for side in sides]
    return related(sign, *sides)
