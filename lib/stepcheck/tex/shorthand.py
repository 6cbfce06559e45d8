"""Shorthands, each rewritten as the row that it stands for."""

import re

from stepcheck.errors import Unreadable
from stepcheck.tex.layout import Atom, Row, atoms_in, spelling, split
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


Gap = tuple[int, Row]  # a digit in one term, and what stands in its place in another


def _expand_dots(row: Row) -> Row:
    r"""Read a_1 + a_2 + \dots + a_n as a sum, and a_1 + a_2 + \dots as an infinite one."""
    dots = next((atom for atom in row if atom.text == r"\dots"), None)
    if dots is None:
        return row
    cut = row.index(dots)
    *earlier, before, empty = [(), *split(row[:cut], "+")]
    is_endless = cut == len(row) - 1
    last, *later = split(row[cut + 2 :], "+")
    gaps: list[Gap] = []
    # The pattern is what the two terms nearest the dots have in common.
    pair = (earlier[-1] if earlier else (), before) if is_endless else (before, last)
    pattern = _common(*pair, gaps)
    start, end = gaps[0] if gaps else (0, ())
    ends = str(start + 1) if is_endless else r"[a-z]([+-]\d)?|\(\)\{[a-z][+-]\d\}"
    if (
        empty
        or pattern is None
        or not re.fullmatch(ends, spelling(end))
        or any((digit, spelling(other)) != (start, spelling(end)) for digit, other in gaps)
        or not (is_endless or row[cut + 1].text == "+")
        or not (is_endless or _leads_up_to(earlier[-1] if earlier else (), before, start, pattern))
    ):
        message = r"dots can be read only as in a_1 + \dots + a_n, or a_1 + a_2 + \dots"
        raise Unreadable(message, dots.position)

    def atom(text: str) -> Atom:
        return Atom(text, dots.position)

    limits = (
        tuple(map(atom, (UNSEEN_INDEX, "=", str(start)))),
        (atom(r"\infty"),) if is_endless else end,
    )
    total = Atom(r"\sum", dots.position, (), *limits), Atom("()", dots.position, (pattern,))
    terms = filter(None, [*earlier[: len(earlier) - is_endless], total, *later])
    return tuple(part for term in terms for part in (atom("+"), *term))[1:]


def _common(first: Row, second: Row, gaps: list[Gap]) -> Row | None:
    """The row that both are, with the unseen index wherever a digit of the first has changed."""
    if spelling(first) == spelling(second):
        return first
    if (
        len(first) == 1
        and spelling(first).isdigit()
        and (len(second) > 1 or not second or not second[0].scripted)
    ):
        gaps.append((int(spelling(first)), second))
        return (Atom(UNSEEN_INDEX, first[0].position),)
    if len(first) != len(second):
        return None
    row = []
    for a, b in zip(first, second, strict=True):
        if a.text != b.text:
            base = (
                _common((a._replace(sub=(), sup=()),), (b._replace(sub=(), sup=()),), gaps)
                if a.text.isdigit()
                else None
            )
        else:
            base = (a,) if len(a.inside) == len(b.inside) else None
        pairs = [(a.sub, b.sub), (a.sup, b.sup), *zip(a.inside, b.inside, strict=False)]
        parts = [part for pair in pairs if (part := _common(*pair, gaps)) is not None]
        if base is None or len(parts) < len(pairs):
            return None
        row.append(base[0]._replace(sub=parts[0], sup=parts[1], inside=tuple(parts[2:])))
    return tuple(row)


def _leads_up_to(previous: Row, term: Row, start: int, pattern: Row) -> bool:
    """Whether the terms plainly go up by one: x_1 + x_3 + … and 1 + 4 + … + n do not."""
    gaps: list[Gap] = []
    if previous and _common(previous, term, gaps) is not None and gaps:
        return all(digit == start - 1 for digit, _ in gaps)
    in_subscript = any(spelling(atom.sub) == UNSEEN_INDEX for atom in atoms_in(pattern))
    return in_subscript or (not previous and start < 2)
