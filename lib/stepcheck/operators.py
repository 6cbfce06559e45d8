"""Reading sums, averages, moments and derivatives."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepcheck import tree
from stepcheck.errors import Unreadable
from stepcheck.layout import Atom, Row, spelling, split
from stepcheck.plaintext import OVER_AN_INDEX
from stepcheck.scope import BARS, INDEX_LETTERS, Scope, sequence_key, symbol_key
from stepcheck.tree import ANY, MINUS_ONE, ONE, SIZE, Node, make

if TYPE_CHECKING:
    from stepcheck.reader import Reader

MOMENTS = {"E": "E", "Var": "Var", "var": "Var", "Cov": "Cov", "cov": "Cov", "Corr": "Corr"}
LIMITS = r"write the limits as in \sum_{i=1}^n or \sum_{j \ne i}"
RELATIONS = ("=", "<", ">", r"\le", r"\ge", r"\ne")


def summation(reader: Reader, sign: Atom, body: Row) -> Node:
    """Read a sum, product, maximum or minimum. The limits are the scripts of `sign`."""
    op = OVER_AN_INDEX[sign.text]
    reader.uses.add(op)
    if op == "largest" and not any(atom.text in INDEX_LETTERS for atom in sign.sub):
        raise Unreadable(rf"{sign.text} must run over an index, as in {sign.text}_i", sign.position)
    if not sign.sub:
        return _unmarked_sum(reader, op, sign, body)
    letters: list[str] = []
    start, conditions = ONE, []
    for row in split(sign.sub, ",", ":", "\\\\"):
        sides = split(row, *RELATIONS)
        if len(sides[0]) == 1 and sides[0][0].text.isalpha() and spelling(row[1:2]) in ("", "="):
            letters.append(row[0].text)
            start = reader.subscript(row[2:]) if row[1:] else start
        elif len(sides) > 1 and all(sides):
            conditions.append(row)
        else:
            raise Unreadable(LIMITS, sign.position)
    may_be_single = not letters and spelling(sign.sub[1:-1]) == r"\ne"
    if not letters:
        # In "i \ne j", the sum runs over whichever indices do not have a value yet.
        named = list(dict.fromkeys(a.text for a in sign.sub if a.text in INDEX_LETTERS))
        known = {*reader.bound, *reader.free}
        letters = [letter for letter in named if letter + reader.suffix not in known] or named[:1]
    if not letters:
        raise Unreadable(LIMITS, sign.position)
    end = reader.subscript(sign.sup) if sign.sup else SIZE
    names = [letter + reader.suffix for letter in letters]
    reader.bound += names
    tests = [test for row in conditions for test in chain(row, reader.subscript)]
    value = reader.product(body, sign.position)
    del reader.bound[-len(names) :]
    if may_be_single and names[0] in value.indices and names[-1] not in value.indices:
        names = names[:1]  # as in \sum_{j \ne i} x_j
    reader.summed.update(names)
    if op == "largest" and tests and len(names) > 1:
        message = rf"which index does this run over? Write {sign.text}_{{j: j \ne i}}"
        raise Unreadable(message, sign.position)
    flip = [MINUS_ONE] * (sign.text == r"\min")
    value = tree.multiply(*flip, value)
    for name in reversed(names):
        value, tests = make(op, name, start, end, value, *tests), []
    return tree.multiply(*flip, value)


def _unmarked_sum(reader: Reader, op: str, sign: Atom, body: Row) -> Node:
    """A sum with no limits runs from 1 to n, over the one free index of its body."""
    value = reader.product(body, sign.position)
    names = [name for name in value.indices if name not in reader.bound] or list(value.indices)
    if not names:
        names = ["i" + reader.suffix]
    if len(names) > 1 or names == [ANY] or sign.sup:
        raise Unreadable(r"which index does this run over? Write \sum_{i=1}^n", sign.position)
    reader.summed.add(names[0])
    return make(op, names[0], ONE, SIZE, value)


def chain(row: Row, read: Callable[[Row], Node]) -> list[Node]:
    """The separate relations in a chain: 0 < c < 1 gives 0 < c and c < 1."""
    signs = [atom.text for atom in row if atom.text in RELATIONS]
    if not signs:
        raise Unreadable("a condition needs a relation, such as = or <", row[0].position)
    sides = [read(side) for side in split(row, *RELATIONS)]
    return [make("relation", sign, *sides[k : k + 2]) for k, sign in enumerate(signs)]


def average(reader: Reader, bar: Atom) -> Node:
    """Read a bar that has no definition of its own as the sample mean of what is under it."""
    inner = bar.inside[0]
    if (
        reader.scope.lenient
        and len(inner) == 1
        and symbol_key(inner[0]) not in reader.scope.meanings
    ):
        inner = (inner[0]._replace(sub=(Atom("i", bar.position),)),)
        value = tree.at("i" + reader.suffix, tree.EACH, reader.expression(inner))
    else:
        shown = len(reader.parts)
        value = reader.argument(inner, bar.position)
        del reader.parts[shown:]
    if ANY not in value.indices:
        raise Unreadable("a bar needs a sequence under it, with no subscript", bar.position)
    return tree.multiply(make("sum", ANY, ONE, SIZE, value), tree.power(SIZE, MINUS_ONE))


def given(reader: Reader, row: Row, bracket: Atom) -> Node:
    """Read an argument or a conditioning variable: an expression, or a whole sequence in bold."""
    if len(row) == 1 and row[0].text == r"\mathbf" and len(row[0].inside[0]) == 1:
        key = sequence_key(row[0].inside[0][0])
        if key in reader.scope.meanings and not row[0].scripted:
            return make("whole", reader.scope.meanings[key])
    return reader.argument(row, bracket.position)


def _all_given(reader: Reader, row: Row, bracket: Atom) -> list[Node]:
    rows = split(row, ",")
    if len(rows) > 2 and spelling(rows[-2]) == r"\dots" and rows[0]:
        key = sequence_key(rows[0][0])
        listed = [spelling(item) for item in (rows[0], rows[-1])]
        if key in reader.scope.meanings and listed == [key[:-2] + "1}", key[:-2] + "n}"]:
            return [make("whole", reader.scope.meanings[key])]
    return [given(reader, item, bracket) for item in rows]


def moment(reader: Reader, name: Atom, bracket: Atom) -> Node:
    """Read E, Var, Cov or Corr, with its arguments and whatever it is conditioned on."""
    kind, row = MOMENTS[name.text], bracket.inside[0]
    if name.text.islower() and name.text in reader.scope.words:
        message = f"is this a population's moment or a sample's? Write {kind}, or add the subscript"
        raise Unreadable(message, name.position)
    if kind == "E" and bracket.sup and bracket.text == "()":
        message = "is the power inside the mean or outside? Write E[X^2] or (E[X])^2"
        raise Unreadable(message, bracket.sup[0].position)
    bars = [atom.text for atom in row if atom.text in BARS]
    pieces = split(row, r"\mid" if r"\mid" in bars or len(bars) % 2 == 0 else "|")
    if len(pieces) > 2:
        raise Unreadable(r"which bar means 'given'? Write \mid, once", bracket.position)
    rows = split(pieces[0], ",")
    if len(rows) != (2 if kind in ("Cov", "Corr") else 1):
        count = "two arguments" if kind in ("Cov", "Corr") else "one argument"
        raise Unreadable(f"{kind} takes {count}", bracket.position)
    values = [reader.argument(item, bracket.position) for item in rows]
    reader.parts += zip(rows, values, strict=True)
    known = _all_given(reader, pieces[1], bracket) if len(pieces) == 2 else []
    if any(ANY in g.indices for g in known) and not any(ANY in v.indices for v in values):
        message = r"given one observation or all of them? Write x_i or \mathbf{x}"
        raise Unreadable(message, pieces[1][0].position)
    if reader.undeclared.intersection(tree.walk(values + known)):
        message = "which of these symbols are random? Declare each with let or let random"
        raise Unreadable(message, bracket.position)
    reader.uses.add(kind)
    if kind == "E":
        return make("mean", values[0], *known)
    covariance = tree.covariance(values[0], values[-1], known)
    if kind == "Corr":
        spread = make("root", tree.multiply(*(tree.covariance(v, v, known) for v in values)))
        return tree.multiply(covariance, tree.power(spread, MINUS_ONE))
    return covariance


def is_derivative(scope: Scope, atom: Atom) -> bool:
    if atom.text != r"\frac" or not all(atom.inside):
        return False
    numerator, denominator = atom.inside[0][0], atom.inside[1][0]
    if (
        numerator.text != denominator.text
        or numerator.sub
        or denominator.scripted
        or len(atom.inside[1]) < 2
    ):
        return False
    return numerator.text == r"\partial" or (numerator.text == "d" and "d" not in scope.meanings)


def derivative(reader: Reader, fraction: Atom, rest: Row) -> tuple[Node, Row]:
    (sign, *numerator), denominator = fraction.inside
    variables = []
    for row in split(denominator[1:], sign.text):
        order = spelling(row[0].sup) or "1" if len(row) == 1 else ""
        variable = reader.symbol(row[0]) if order in ("1", "2", "3", "4") else SIZE
        if variable.op not in ("constant", "solved", "parameter"):
            message = "a derivative must be with respect to one constant declared with let"
            raise Unreadable(message, denominator[0].position)
        variables += [variable] * int(order)
    if (spelling(sign.sup) or "1") != str(len(variables)) or fraction.scripted:
        raise Unreadable("the orders of this derivative do not agree", fraction.position)
    if not numerator:
        value, rest = reader.product(rest, fraction.position), ()
    elif len(numerator) == 1 and symbol_key(numerator[0]) + "(own)" in reader.scope.meanings:
        value = reader.scope.meanings[symbol_key(numerator[0]) + "(own)"]
    else:
        value = reader.product(tuple(numerator), fraction.position)
    reader.uses.add("derivative")
    for variable in variables:
        value = tree.derivative(value, variable)
    return value, rest
