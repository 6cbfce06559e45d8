"""Shorthands, each rewritten as the row that it stands for."""

from stepcheck.errors import Unreadable
from stepcheck.tex.layout import Atom, Row, spelling, split
from stepcheck.tex.plaintext import greek

UNSEEN_INDEX = "ι"


def expanded(row: Row) -> Row:
    """The row with its bars paired, its integrals closed, and its dots written as a sum."""
    for bar in (r"\|", "|"):
        row = _pair_bars(row, bar)
    return _expand_dots(_close_integrals(row))


def _pair_bars(row: Row, bar: str) -> Row:
    """Read |a| as one atom. A bar with both scripts is left: it evaluates between two points."""
    paired: list[Atom] = []
    opened: list[int] = []
    for atom in row:
        if atom.text != bar or (atom.sub and atom.sup and not opened):
            paired.append(atom)
        elif opened and paired[-1].text not in ("+", "-", bar):
            start = opened.pop()
            opening, *inside = paired[start:]
            if opening.scripted:
                raise Unreadable("this bar cannot have a subscript or a power", opening.position)
            closed = atom._replace(text=bar * 2, position=opening.position, inside=(tuple(inside),))
            paired[start:] = [closed]
        else:
            opened.append(len(paired))
            paired.append(atom)
    return tuple(paired)


def _close_integrals(row: Row) -> Row:
    r"""Make one atom of each \int … dx, with its integrand and its variable inside."""
    while starts := [k for k, atom in enumerate(row) if atom.text == r"\int" and not atom.inside]:
        sign, rest = row[starts[-1]], row[starts[-1] + 1 :]
        for k, atom in enumerate(rest):
            top = atom.inside[0] if atom.text == r"\frac" else ()
            if variable := _differential(rest[k : k + 2]):
                body, after = rest[:k], rest[k + 2 :]
                break
            if variable := _differential(top[-2:]):  # as in \frac{dx}{x}
                fraction = atom._replace(inside=(top[:-2] or (Atom("1", 0),), atom.inside[1]))
                body, after = (*rest[:k], fraction), rest[k + 1 :]
                break
        else:
            raise Unreadable("this integral needs its dx", sign.position)
        closed = sign._replace(inside=(body or (Atom("1", sign.position),), variable))
        row = (*row[: starts[-1]], closed, *after)
    return row


def _differential(pair: Row) -> Row:
    """The x of dx, or nothing."""
    if len(pair) == 2 and spelling(pair[:1]) == "d" and not pair[1].sup:
        return pair[1:] if pair[1].text.isalpha() or greek(pair[1].text) else ()
    return ()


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


def _expand_dots(row: Row) -> Row:
    """Read a_1 + a_2 + ... + a_n as a sum."""
    dots = next((atom for atom in row if atom.text == r"\dots"), None)
    if dots is None:
        return row
    *first, last = split(row, "+")
    pattern = [spelling(_renamed(last, str(k))) for k in range(1, len(first))] + [r"\dots"]
    if len(first) < 2 or list(map(spelling, first)) != pattern or _renamed(last, "1") == last:
        raise Unreadable(r"dots can be read only as in a_1 + \dots + a_n", dots.position)
    sign = Atom(r"\sum", dots.position, sub=(Atom(UNSEEN_INDEX, dots.position),))
    return sign, Atom("()", dots.position, (_renamed(last, UNSEEN_INDEX),))
