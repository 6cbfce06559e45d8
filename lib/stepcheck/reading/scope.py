"""Which names have which meanings at one place in a book."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from stepcheck.operators.algebra import EACH, SIZE, Bound
from stepcheck.operators.node import Node
from stepcheck.tex.layout import ACCENTS, Atom, Row, spelling, split
from stepcheck.tex.plaintext import greek
from stepcheck.tex.sentences import INDEX_LETTERS

BARS = (r"\mid", "|")


@dataclass(eq=False)
class Scope:
    lenient: bool  # whether a letter that was never declared is any constant
    meanings: dict[str, Node] = field(default_factory=lambda: {"n": SIZE})
    words: set[str] = field(
        default_factory=lambda: {"Var", "Cov", "Corr", "SD"}
    )  # several letters each
    book_wide: frozenset[str] = frozenset()  # the names that the whole book shares
    redefined_data: dict[Node, Node] = field(default_factory=dict)  # as by y_i := …
    fixed: bool = False  # whether a `fix` line has made the regressor non-random
    ended: Scope | None = None  # the last section that had either of those two
    # The free symbols, by key, and the undeclared letters that definitions have used.
    sources: dict[str, Atom] = field(default_factory=dict)
    taken: dict[Node, Atom] = field(default_factory=dict)
    parameters: dict[str, list[str]] = field(default_factory=dict)  # each function's letters
    pointwise: frozenset[str] = frozenset()  # functions of a number that take a mean, as F(x) does
    numbers: frozenset[str] = frozenset()  # undeclared letters that have been used as numbers
    integrated: str = ""  # the variable of the last integral, which [F]_a^b then evaluates

    def copy(self) -> Scope:
        return replace(
            self,
            meanings=dict(self.meanings),
            words=set(self.words),
            sources=dict(self.sources),
            taken=dict(self.taken),
            parameters=dict(self.parameters),
            redefined_data=dict(self.redefined_data),
        )

    def give(self, key: str, meaning: Node) -> None:
        self.meanings[key] = meaning
        self.book_wide -= {key}
        self.sources.pop(key, None)
        if word := re.match("[a-zA-Z][a-zA-Z0-9]+", key):
            self.words.add(word[0])


class AnyFunction(Node):
    """AnyFunction(name): the meaning of a name that `let function` declares."""


def is_name(atom: Atom) -> bool:
    text = atom.text.rstrip("'*")
    is_word = text.isalnum() and text[:1].isalpha() and not atom.inside
    return text in ACCENTS or is_word or (text[:1] == "\\" and bool(greek(text)))


def unprimed(atom: Atom) -> tuple[Atom, int]:
    """The atom without its primes, and how many it had."""
    text = atom.text.rstrip("'")
    return atom._replace(text=text), len(atom.text) - len(text)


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


def index_letters(atom: Atom) -> list[str]:
    """The subscripts of a name such as c_i or h_{ij}, if they are all different indices."""
    letters = [spelling(row) for row in subscripts(atom)]
    return letters if len({*letters} & {*INDEX_LETTERS}) == len(letters) < 3 else []


def name_key(atom: Atom) -> str:
    """The key under which a declaration of this name is kept."""
    return (symbol_key, sequence_key, pair_key)[len(index_letters(atom))](atom)


def stored_indices(atom: Atom) -> list[Node]:
    """The indices in which the meaning of a sequence, or of a name with two indices, is kept."""
    count = len(index_letters(atom))
    return [EACH] if count == 1 else [Bound(f"{k} of {name_key(atom)}") for k in range(count)]


def index_letter(atom: Atom) -> str | None:
    return spelling(atom.sub) if spelling(atom.sub) in INDEX_LETTERS else None


def arguments(bracket: Atom) -> list[Row]:
    return split(bracket.inside[0], ",", ";", *BARS)


def function_key(name: Atom, bracket: Atom) -> str:
    """A function's name with the separators of its arguments: f(a, b) has the key "f(,)"."""
    marks = (atom.text for atom in bracket.inside[0] if atom.text in (",", ";", *BARS))
    return f"{symbol_key(name)}({''.join(marks)})".replace(r"\mid", "|")


def compound_key(name: Atom, bracket: Atom) -> str:
    """The key of a symbol that looks like a function's value, such as se(b)."""
    return f"{symbol_key(name)}[{spelling(bracket.inside[0])}]".replace(r"\mid", "|")
