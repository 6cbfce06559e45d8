"""Which names have which meanings at one place in a book."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from stepcheck.layout import Atom, Row, spelling, split
from stepcheck.tree import SIZE, Node

INDEX_LETTERS = ("i", "j", "k", "l")
BARS = (r"\mid", "|")


@dataclass
class Scope:
    lenient: bool  # whether a letter that was never declared is any constant
    meanings: dict[str, Node] = field(default_factory=lambda: {"n": SIZE})
    words: set[str] = field(
        default_factory=lambda: {"Var", "Cov", "Corr"}
    )  # names of several letters
    book_wide: frozenset[str] = frozenset()  # the names that the whole book shares
    redefined_data: dict[Node, Node] = field(default_factory=dict)  # as by y_i := …
    fixed: bool = False  # whether a `fix` line has made the regressor non-random

    def copy(self) -> Scope:
        return replace(
            self,
            meanings=dict(self.meanings),
            words=set(self.words),
            redefined_data=dict(self.redefined_data),
        )

    def give(self, key: str, meaning: Node) -> None:
        self.meanings[key] = meaning
        self.book_wide -= {key}
        if word := re.match("[a-zA-Z][a-zA-Z0-9]+", key):
            self.words.add(word[0])


def symbol_key(atom: Atom) -> str:
    return spelling((atom._replace(sup=()),))


def sequence_key(atom: Atom) -> str:
    return spelling((atom._replace(sub=(), sup=()),)) + "_{i}"


def pair_key(atom: Atom) -> str:
    """The key of a symbol with two indices."""
    return sequence_key(atom)[:-1] + "j}"


def subscripts(atom: Atom) -> list[Row]:
    rows = split(atom.sub, ",")
    return rows if len(rows) > 1 else [(one,) for one in atom.sub]


def index_letter(atom: Atom) -> str | None:
    return spelling(atom.sub) if spelling(atom.sub) in INDEX_LETTERS else None


def arguments(bracket: Atom) -> list[Row]:
    return split(bracket.inside[0], ",", *BARS)


def function_key(name: Atom, bracket: Atom) -> str:
    """A function's name with the separators of its arguments: f(a, b) has the key "f(,)"."""
    marks = (atom.text for atom in bracket.inside[0] if atom.text in (",", *BARS))
    return f"{symbol_key(name)}({''.join(marks)})".replace(r"\mid", "|")


def compound_key(name: Atom, bracket: Atom) -> str:
    """The key of a symbol that looks like a function's value, such as se(b)."""
    return f"{symbol_key(name)}[{spelling(bracket.inside[0])}]".replace(r"\mid", "|")
