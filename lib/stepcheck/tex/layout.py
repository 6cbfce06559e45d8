"""TeX as the reader sees it: rows of atoms, each with its subscript and superscript.

This is syntax only; `reading` gives it a meaning. Spellings that print alike, such as `x_{i}` and
`x_i`, parse to the same row. Braces are invisible in print, so `{a + b}c` is read as `a + bc`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

ACCENTS = {
    r"\hat",
    r"\tilde",
    r"\bar",
    r"\check",
    r"\dot",
    r"\ddot",
    r"\vec",
    r"\mathbf",
    r"\mathcal",
}
BRACKETS = ("()", "[]", r"\{\}")
# The atoms that stand for several spellings. In the first two, each row inside is one line.
MATRIX, CASES, INDICATOR = "a matrix", "a list of cases", "𝟙"
PLIM_ARROW, OTHER_ARROW, REMARK = "→p", "this arrow", "this remark"


class Atom(NamedTuple):
    """A symbol or word; or a bracket, fraction, root or accent, with the rows inside it."""

    text: str
    position: int
    inside: tuple[Row, ...] = ()
    sub: Row = ()
    sup: Row = ()

    @property
    def scripted(self) -> bool:
        return bool(self.sub or self.sup)


Row = tuple[Atom, ...]


def spelling(row: Row) -> str:
    """One TeX spelling for all rows that look alike."""
    text = ""
    for atom in row:
        text += atom.text + "".join(f"{{{spelling(part)}}}" for part in atom.inside)
        text += f"_{{{spelling(atom.sub)}}}" if atom.sub else ""
        text += f"^{{{spelling(atom.sup)}}}" if atom.sup else ""
    return text


def split(row: Row, *separators: str) -> list[Row]:
    cuts = [-1, *(k for k, atom in enumerate(row) if atom.text in separators), len(row)]
    return [row[start + 1 : end] for start, end in zip(cuts, cuts[1:], strict=False)]


def as_word(row: Row) -> Row:
    """Make one atom of a run of letters, such as S, S and T_x. Other rows are left alone."""
    text = "".join(atom.text for atom in row)
    if re.fullmatch("[a-zA-Z][a-zA-Z0-9]*", text) and not any(a.scripted for a in row[:-1]):
        return (row[-1]._replace(text=text, position=row[0].position),)
    return row


def atoms_in(row: Row) -> Iterator[Atom]:
    """Every atom of the row, at any depth."""
    for atom in row:
        yield atom
        for part in (*atom.inside, atom.sub, atom.sup):
            yield from atoms_in(part)
