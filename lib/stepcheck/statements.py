"""From a line of TeX to the claims that it makes."""

import re
from dataclasses import dataclass
from functools import cached_property

from stepcheck import tree
from stepcheck.errors import Unreadable
from stepcheck.layout import Row, spelling, split
from stepcheck.operators import RELATIONS, chain
from stepcheck.reader import Reader
from stepcheck.scope import INDEX_LETTERS, Scope
from stepcheck.tree import Node, make

MOST_INDICES = 4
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

    @property
    def sign(self) -> str:
        return self.relation.args[0]

    @cached_property
    def nodes(self) -> list[Node]:
        return tree.walk([self.relation, *self.conditions])

    @cached_property
    def indices(self) -> list[str]:
        return sorted({name for node in (self.relation, *self.conditions) for name in node.indices})


@dataclass
class Statement:
    """A chain of relations, as written. Its first side is empty if it continues another."""

    row: Row
    conditions: list[Row]

    @property
    def sides(self) -> list[Row]:
        return split(self.row, ":=", *RELATIONS)

    @property
    def signs(self) -> Row:
        return tuple(atom for atom in self.row if atom.text in (":=", *RELATIONS))


def statements(row: Row) -> list[Statement]:
    found: list[Statement] = []
    for chunk, after in _chunks(row):
        if len(chunk) == 1 and chunk[0].text == "()" and found and _relates(chunk[0].inside[0]):
            found[-1].conditions += _conditions([c for c, _ in _chunks(chunk[0].inside[0])])
            continue
        # A chunk that could be either is taken as a claim, because conditions are not tested.
        about_index = spelling(chunk[:1]) in INDEX_LETTERS and _relates(chunk[1:2])
        if found and (after in CONDITION_WORDS or about_index or not _conditions([chunk])):
            found[-1].conditions += _conditions([chunk])
        elif found and after in ("\\\\", r"\quad") and _unfinished(found[-1].row, chunk):
            found[-1].row += chunk
        else:
            found.append(Statement(chunk, []))
    return found


def _relates(row: Row) -> bool:
    return any(atom.text in (":=", *RELATIONS) for atom in row)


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
        if start <= len(row) and (not after or row[start - 1].text in CONDITION_WORDS):
            after = row[start - 1].text
    return chunks


def _conditions(chunks: list[Row]) -> list[Row]:
    # "for all i" and "i = 1, ..., n" say only what a free index means anyway.
    everywhere = r"[ijkl](=1)?|2|\\dots|n"
    return [chunk for chunk in chunks if not re.fullmatch(everywhere, spelling(chunk))]


def claim(scope: Scope, left: Row, sign: Row, right: Row, conditions: list[Row]) -> Claim:
    def read(free: tuple[str, ...]) -> tuple[Reader, Node]:
        reader = Reader(scope, free=free)
        sides = [reader.expression(row, sign[0].position) for row in (left, right)]
        return reader, make("relation", sign[0].text, *sides)

    if sign[0].scripted:
        raise Unreadable("a relation cannot have a subscript or a power", sign[0].position)
    reader, relation = read(())
    if relation.indices and reader.uses & {"sum", "product", "largest"}:
        # A free i changes what \sum_{j \ne i} runs over.
        reader, relation = read(relation.indices)
    tests = [test for row in conditions for test in chain(row, reader.subscript)]
    relation, *tests = (tree.substitute(node, scope.redefined_data) for node in (relation, *tests))
    parts = tuple((row, tree.substitute(node, scope.redefined_data)) for row, node in reader.parts)
    result = Claim(relation, tuple(tests), (left, right), parts, scope.fixed)
    if any(len(node.indices) > MOST_INDICES for node in result.nodes):
        raise Unreadable(f"this has more than {MOST_INDICES} indices at once", sign[0].position)
    return result
