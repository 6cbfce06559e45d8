"""Giving symbols their meanings with `let` and `fix` lines."""

import re
from dataclasses import dataclass

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import Magnitude, Root
from stepcheck.operators.constraints import Constraints, Solved, Unknown
from stepcheck.operators.moments import Event
from stepcheck.operators.node import Node, Shape
from stepcheck.operators.symbols import (
    SCALAR,
    Constant,
    Data,
    Dependent,
    DependentEvent,
    Dimension,
    Independent,
    IndependentEvent,
    Integer,
    Part,
    applied,
)
from stepcheck.reading import constraining
from stepcheck.reading.matrix_kinds import ADJECTIVES, shaped
from stepcheck.reading.moments import given
from stepcheck.reading.reader import Reader
from stepcheck.reading.scope import (
    AnyFunction,
    Scope,
    index_letters,
    is_name,
    name_key,
    sequence_key,
    stored_indices,
    symbol_key,
)
from stepcheck.tex.layout import Atom, Row, as_word, atoms_in, spelling, split
from stepcheck.tex.parser import LONGEST, parse

RANDOM = ("random", "independent", "iid", "normal")
NOUNS = ("integer", "function", "event", "partition", "matrix", "vector")
KIND = "|".join((*RANDOM, *ADJECTIVES, *NOUNS))
DECLARATION = re.compile(
    rf"\s*(?:let\s+(?P<kind>(?:(?:{KIND})\s+)*)|(?P<fix>fix)\s+)"
    r"(?P<names>.+?)(?:\s+depends?\s+on\s+(?P<on>.+?))?"
    r"(?:,?\s+with\s+(?:shape|length)\s+(?P<shape>[^,]+?))?"
    r"(?:(?:,?\s+with\s|(?(shape)(?:,|\sand\s)|(?!)))\s*(?P<constraints>.+?))?\s*",
    re.DOTALL,
)


@dataclass(frozen=True)
class Declaration:
    """A `let` or `fix` line, in pieces of TeX, for showing to the reader.

    >>> declaration("let random X, Y with X > 0")
    Declaration(kind='random', names='X, Y', depends_on='', constraints='X > 0', shape='')
    """

    kind: str
    names: str
    depends_on: str
    constraints: str
    shape: str = ""


def declaration(line: str) -> Declaration | None:
    """The pieces of a `let` or `fix` line, or None for any other line.

    >>> declaration("let a, b").names, declaration("a = b")
    ('a, b', None)
    """
    found = DECLARATION.fullmatch(" ".join(line[: LONGEST + 1].split()))
    if not found:
        return None
    kind = found["fix"] or found["kind"].strip() or "constant"
    return Declaration(
        kind, *(found[part] or "" for part in ("names", "on", "constraints", "shape"))
    )


def one_name(row: Row) -> Atom:
    row = as_word(row)
    if len(row) != 1 or not is_name(row[0]) or spelling(row[0].sup) not in ("", "2"):
        message = "this should be one symbol, a sequence such as c_i, or a function such as f(a)"
        raise Unreadable(message, row[0].position if row else 0)
    return row[0]


def give(scope: Scope, name: Atom, meaning: Node) -> None:
    """Declaring σ² gives σ the meaning of its root."""
    scope.give(name_key(name), Root(meaning) if name.sup else meaning)


def supply(scope: Scope, symbol: str) -> None:
    """Make one of the worlds' symbols known."""
    name = one_name(parse(symbol))
    give(scope, name, Data(symbol, *SCALAR, *stored_indices(name)))


def declare(scope: Scope, line: str, fixable: str) -> None:
    """Apply a `let` or `fix` line to the scope. `fixable` is the one symbol that `fix` may name."""
    parse(line)  # refuses what is too long
    found = DECLARATION.fullmatch(line)
    if not found:
        raise Unreadable("this declaration cannot be read")

    def part(group: str) -> Row:
        """Parse one part, padded with spaces so that errors point into the whole line."""
        return parse(" " * found.start(group) + found[group]) if found[group] else ()

    names = [one_name(row) for row in split(part("names"), ",")]
    if found["fix"]:
        if not fixable or list(map(sequence_key, names)) != [sequence_key(parse(fixable)[0])]:
            raise Unreadable(f"only {fixable or 'data'} can be fixed", found.start("names"))
        scope.fixed = True
        return
    kind, position = " ".join(found["kind"].split()), found.start("names")
    shape = _shape(scope, kind, part("shape"), position)
    known = [given(Reader(scope), r, Atom("()", position)) for r in split(part("on"), ",") if r]
    rows = [row for row in split(part("constraints"), ",", "and") if row]
    nouns = [word for word in kind.split() if word in NOUNS]
    if (known and (rows or kind)) or (rows and kind == "function") or len(nouns) > 1:
        raise Unreadable("these two kinds of declaration cannot be combined", found.end("names"))
    if "normal" in kind.split():
        constraining.declare_normal(scope, names, shape, rows, give)
    else:
        _declare_free(scope, kind, names, shape, known, rows)
    scope.sources |= {name_key(name): name for name in names if len(index_letters(name)) < 2}


def _declare_free(
    scope: Scope, kind: str, names: list[Atom], shape: Shape, known: list[Node], rows: list[Row]
) -> None:
    solved = bool(rows) and kind in ("", "integer", "matrix", "vector")
    leaves = [
        Unknown(name_key(a), *shape, *stored_indices(a)) if solved else _leaf(kind, a, names, shape)
        for a in names
    ]
    for name, leaf in zip(names, leaves, strict=True):
        leaf = applied(name_key(name), *stored_indices(name), *known) if known else leaf
        give(scope, name, Magnitude(leaf) if name.sup else leaf)
    if solved:
        tests = constraining.relations(scope, rows)
        problem = Constraints(kind == "integer", len(leaves), *leaves, *tests)
        for name, leaf in zip(names, leaves, strict=True):
            give(
                scope, name, Magnitude(Solved(problem, leaf)) if name.sup else Solved(problem, leaf)
            )
    elif rows:
        constraining.constrain(scope, kind, names, rows, give)


def _shape(scope: Scope, kind: str, row: Row, position: int) -> Shape:
    """The rows and columns. A letter in them that has no meaning yet becomes any whole number."""
    count = 2 if "matrix" in kind else 1 if "vector" in kind else 0
    sides = split(row, r"\cdot") if row else []
    if len(sides) != count or (not count and any(word in kind for word in ADJECTIVES)):
        message = r"write let matrix A with shape n \times k, or let vector b with length k"
        raise Unreadable(message, position)
    for atom in atoms_in(row):
        key = symbol_key(atom)
        if is_name(atom) and isinstance(scope.meanings.get(key), Constant | Integer | None):
            scope.give(key, Dimension(key, *SCALAR))
    sizes = [Reader(scope).expression(side, position) for side in sides]
    return (*sizes, *SCALAR)[:2]


def _leaf(kind: str, name: Atom, together: list[Atom], shape: Shape) -> Node:
    words, key, indices = kind.split(), name_key(name), stored_indices(name)
    leaf: Node
    if "function" in words:
        return AnyFunction(key)
    if "partition" in words:
        if len(indices) != 1:
            raise Unreadable("a partition is a sequence, such as B_i", name.position)
        return Event(Part(key, *SCALAR, *indices))
    if "iid" in words or "independent" in words:
        # The terms of a sequence share a distribution, and so do the other names on one line.
        law = None if "iid" not in words else key if indices else name_key(together[0])
        leaf = (IndependentEvent if "event" in words else Independent)((key, law), *shape, *indices)
    elif "event" in words:
        leaf = DependentEvent(key, *shape, *indices)
    else:
        usual = Integer if "integer" in words else Constant
        return shaped(
            kind,
            lambda tag, *size: (Dependent if "random" in words else usual)(
                key + tag, *size, *indices
            ),
            shape,
        )
    if any(word in kind for word in ADJECTIVES):
        raise Unreadable("these two kinds of declaration cannot be combined", name.position)
    return Event(leaf) if "event" in words else leaf
