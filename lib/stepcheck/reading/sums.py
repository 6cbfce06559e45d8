"""Reading sums, products, maxima and averages."""

from collections.abc import Callable
from itertools import pairwise

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import EACH, MINUS_ONE, ONE, Bound, multiply, reciprocal
from stepcheck.operators.calculus import Series
from stepcheck.operators.matrices import Entry
from stepcheck.operators.moments import OverValues
from stepcheck.operators.node import ANY, Node, walk
from stepcheck.operators.sums import Largest, OverIndex, Product, Sum, term
from stepcheck.reading.scope import symbol_key
from stepcheck.reading.state import TIMES, Read, Reading
from stepcheck.tex.layout import Atom, Row, atoms_in, spelling, split
from stepcheck.tex.sentences import INDEX_LETTERS, RELATIONS

LIMITS = r"write the limits as in \sum_{i=1}^n or \sum_{j \ne i}"
WHICH_INDEX = r"which index does this run over? Write \sum_{i=1}^n"
SIGNS: dict[str, type[OverIndex]] = {
    r"\sum": Sum,
    r"\prod": Product,
    r"\max": Largest,
    r"\min": Largest,
}


def summation(reader: Reading, sign: Atom, body: Row) -> Read:
    """Read a sum, product, maximum or minimum. The limits are the scripts of `sign`."""
    kind = SIGNS[sign.text]
    reader.uses.add(kind.__name__.lower())
    signs = next((k for k, atom in enumerate(body) if atom.text != sign.text or atom.sub), 0)
    if not sign.scripted and body[signs:] and body[signs].text == sign.text:
        letters = {atom.text for atom in body[signs].sub} & {*INDEX_LETTERS}
        if len(letters) != signs + 2:
            raise Unreadable(WHICH_INDEX, sign.position)
        return summation(reader, body[signs], body[signs + 1 :])  # as in \sum\sum_{i < j}
    if spelling(sign.sub[:1]) == "all":
        sign = sign._replace(sub=sign.sub[1:])
    if kind is Largest and not any(atom.text in INDEX_LETTERS for atom in sign.sub):
        raise Unreadable(rf"{sign.text} must run over an index, as in {sign.text}_i", sign.position)
    if kind is Sum and not sign.sup and (variable := _random_variable(reader, sign.sub)):
        with reader.binding(spelling(sign.sub)) as name:
            return OverValues(reader.product(body, sign.position), name, variable), ()
    if kind is not Sum and any(a.text == "/" and b.text in SIGNS for a, b in pairwise(body)):
        raise Unreadable(r"is the second inside the first? Use \frac", sign.position)
    # In \prod_i a_i \prod_i b_i, the first product ends where its index is used again.
    again = (
        k
        for k, a in enumerate(body)
        if k and a.text in SIGNS and spelling(a.sub) == spelling(sign.sub)
    )
    end = len(body) if kind is Sum else next(again, len(body))
    end -= end < len(body) and body[end - 1].text in TIMES
    body, rest = body[:end], body[end:]
    flip = [MINUS_ONE] * (sign.text == r"\min")
    value = over_index(
        reader, kind, sign, lambda: multiply(*flip, reader.product(body, sign.position))
    )
    return multiply(*flip, value), rest


def _random_variable(reader: Reading, row: Row) -> Node | None:
    r"""In \sum_x, the random variable X, if there is one."""
    letter = spelling(row)
    if letter.islower() and letter not in INDEX_LETTERS:
        variable = reader.scope.meanings.get(letter.upper())
        if variable and not variable.shape and any(node.random for node in walk([variable])):
            return variable
    return None


def over_index(
    reader: Reading, kind: type[OverIndex], sign: Atom, read: Callable[[], Node]
) -> Node:
    """Bind the indices that the scripts of `sign` name, and call `read` for the body."""
    if not sign.sub:
        return _unmarked(reader, kind, sign, read())
    starts: dict[str, Node | None] = {}
    conditions = []
    for row in split(sign.sub, ",", ":", "\\\\"):
        sides = split(row, *RELATIONS)
        if len(sides[0]) == 1 and sides[0][0].text.isalpha() and spelling(row[1:2]) in ("", "="):
            starts[row[0].text] = reader.subscript(row[2:]) if row[1:] else None
        elif len(sides) > 1 and all(sides):
            conditions.append(row)
        else:
            raise Unreadable(LIMITS, sign.position)
    letters = list(starts)
    may_be_single = not letters and spelling(sign.sub[1:-1]) == r"\ne"
    if not letters:
        # In "i \ne j", the sum runs over whichever indices do not have a value yet.
        named = list(dict.fromkeys(a.text for a in sign.sub if a.text in INDEX_LETTERS))
        known = {*reader.bound, *reader.free}
        letters = [letter for letter in named if letter + reader.suffix not in known] or named[:1]
    if not letters:
        raise Unreadable(LIMITS, sign.position)
    sides = [side for row in conditions for side in split(row, *RELATIONS)]
    if not starts and not {*letters} <= {*map(spelling, sides)}:
        raise Unreadable(LIMITS, sign.position)  # as \sum_{|k| \le n} does not say where k starts
    bounds = {letter: _bounds(reader, conditions, letter, letters) for letter in letters}
    if any(low and not (high or sign.sup or low.indices) for low, high in bounds.values()):
        message = r"give this sum its upper limit, as in \sum_{k=0}^\infty"
        raise Unreadable(message, sign.position)
    # In \sum_{i,j=2}, both start at 2.
    shared = next((each for each in reversed(starts.values()) if each), ONE)
    starts = {letter: starts.get(letter) or bounds[letter][0] or shared for letter in letters}
    infinite = spelling(sign.sup) in (r"\infty", r"+\infty")
    end = reader.subscript(sign.sup) if sign.sup and not infinite else None
    names = [letter + reader.suffix for letter in letters]
    reader.bound += names
    tests = [test for row in conditions for test in reader.chain(row, of_indices=True)]
    value = read()
    del reader.bound[-len(names) :]
    for letter, name in zip(letters, names, strict=True):
        value = reader.captured(value, letter, Bound(name))
    if may_be_single and names[0] in value.indices and names[-1] not in value.indices:
        names = names[:1]  # as in \sum_{j \ne i} x_j
    reader.summed.update(names)
    if kind is Largest and tests and len(names) > 1:
        message = rf"which index does this run over? Write {sign.text}_{{j: j \ne i}}"
        raise Unreadable(message, sign.position)
    if infinite:
        if kind is not Sum or tests or len(names) > 1:
            raise Unreadable("only a sum over one index can run to infinity", sign.position)
        return Series(value, names[0], starts[letters[0]])
    for letter, name in reversed(list(zip(letters, names, strict=False))):
        limits = starts[letter], end or bounds[letter][1] or _last(reader, value, name)
        value, tests = kind(value, name, *limits, *tests), []
    return value


def _bounds(
    reader: Reading, conditions: list[Row], letter: str, letters: list[str]
) -> list[Node | None]:
    r"""The two ends, or None, of the range that a condition such as 0 \le k < 2n gives a letter."""
    ends: list[Node | None] = [None, None]
    for row in conditions:
        signs = {atom.text for atom in row if atom.text in RELATIONS}
        rising, falling = signs <= {"<", r"\le"}, signs <= {">", r"\ge"}
        sides = split(row, *RELATIONS)[:: 1 if rising else -1]
        if (rising or falling) and letter in map(spelling, sides):
            for k, side in enumerate((sides[0], sides[-1])):
                if not any(atom.text in letters for atom in atoms_in(side)):
                    ends[k] = reader.subscript(side)
    return ends


def _last(reader: Reading, body: Node, name: str) -> Node:
    """Where a sum with no upper limit ends: at n, or at the edge of the matrix that it indexes."""
    for node in walk([body]):
        if isinstance(node, Entry) and Bound(name) in node.args[1:]:
            return node.args[0].shape[node.args[1:].index(Bound(name))]
    return reader.size


def _unmarked(reader: Reading, kind: type[OverIndex], sign: Atom, body: Node) -> Node:
    """A sum with no limits runs from 1 to n, over the one free index of its body."""
    indices = [name for name in body.indices if not Bound(name).passing]
    names = [name for name in indices if name not in reader.bound] or indices
    if not names:
        names = ["i" + reader.suffix]
    if len(names) > 1 or names == [ANY] or sign.sup:
        raise Unreadable(WHICH_INDEX, sign.position)
    reader.summed.add(names[0])
    return kind(body, names[0], ONE, _last(reader, body, names[0]))


def average(reader: Reading, bar: Atom) -> Node:
    """Read a bar that has no definition of its own as the sample mean of what is under it."""
    inner, scope = bar.inside[0], reader.scope
    if scope.lenient and len(inner) == 1 and symbol_key(inner[0]) not in scope.meanings:
        inner = (inner[0]._replace(sub=(Atom("i", bar.position),)),)
        value = term(reader.expression(inner), "i" + reader.suffix, EACH)
    else:
        shown = len(reader.parts)
        value = reader.argument(inner, bar.position)
        del reader.parts[shown:]
    if ANY not in value.indices:
        raise Unreadable("a bar needs a sequence under it, with no subscript", bar.position)
    return multiply(Sum(value, ANY, ONE, reader.size), reciprocal(reader.size))
