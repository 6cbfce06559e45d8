"""Shorthands, each rewritten as the row that it stands for."""

from stepcheck.errors import Unreadable
from stepcheck.layout import Atom, Row, spelling, split

UNSEEN_INDEX = "ι"


def pair_bars(row: Row) -> Row:
    """Read |a| as an absolute value."""
    while len(bars := [k for k, atom in enumerate(row) if atom.text == "|"]) > 1:
        start, end = bars[:2]
        if row[start].scripted:
            raise Unreadable("this bar cannot have a subscript or a power", row[start].position)
        pair = row[end]._replace(
            text="||", position=row[start].position, inside=(row[start + 1 : end],)
        )
        row = (*row[:start], pair, *row[end + 1 :])
    return row


def _renamed(row: Row, name: str, in_subscript: bool = False) -> Row:
    """The row with `name` in place of each n in a subscript: a_n becomes a_1, say."""
    return tuple(
        atom._replace(
            text=name if in_subscript and atom.text == "n" else atom.text,
            inside=tuple(_renamed(part, name, in_subscript) for part in atom.inside),
            sub=_renamed(atom.sub, name, True),
        )
        for atom in row
    )


def expand_dots(row: Row) -> Row:
    """Read a_1 + a_2 + ... + a_n as a sum."""
    dots = next((atom for atom in row if atom.text == r"\dots"), None)
    if dots is None:
        return row
    *first, last = split(row, "+")
    pattern = [spelling(_renamed(last, str(k))) for k in range(1, len(first))] + [r"\dots"]
    if len(first) < 2 or list(map(spelling, first)) != pattern or _renamed(last, "1") == last:
        raise Unreadable(r"dots can be read only as in a_1 + \dots + a_n", dots.position)
    sign = Atom(r"\sum", dots.position, sub=(Atom(UNSEEN_INDEX, dots.position),))
    return sign, *_renamed(last, UNSEEN_INDEX)
