"""Giving symbols their meanings: the worlds' own, `:=` definitions, and `let` and `fix` lines."""

import re
from dataclasses import dataclass

from stepcheck import operators, tree
from stepcheck.constraints import reshaped
from stepcheck.errors import Unreadable
from stepcheck.layout import Atom, Row, as_word, parse, spelling, split
from stepcheck.reader import BRACKETS, Reader, is_name
from stepcheck.scope import (
    INDEX_LETTERS,
    Scope,
    arguments,
    compound_key,
    function_key,
    index_letter,
    pair_key,
    sequence_key,
    subscripts,
    symbol_key,
)
from stepcheck.statements import Claim, claim
from stepcheck.tree import ANY, EACH, Node, make

DECLARATION = re.compile(
    r"\s*(?:let\s+(?:(?P<kind>integer|random|independent|iid|function)\s+)?|(?P<fix>fix)\s+)"
    r"(?P<names>.+?)(?:\s+depends?\s+on\s+(?P<on>.+?))?(?:,?\s+with\s+(?P<constraints>.+?))?\s*",
    re.DOTALL,
)
LEAVES = ("constant", "integer", "random", "independent", "iid", "solved", "apply")


@dataclass(frozen=True)
class Declaration:
    """A `let` or `fix` line, in pieces of TeX, for showing to the reader.

    >>> declaration("let random X, Y with X > 0")
    Declaration(kind='random', names='X, Y', depends_on='', constraints='X > 0')
    """

    kind: str
    names: str
    depends_on: str
    constraints: str


def declaration(line: str) -> Declaration | None:
    """The pieces of a `let` or `fix` line, or None for any other line.

    >>> declaration("let a, b").names, declaration("a = b")
    ('a, b', None)
    """
    found = DECLARATION.fullmatch(line[:2001])
    if not found:
        return None
    kind = found["fix"] or found["kind"] or "constant"
    return Declaration(kind, found["names"], found["on"] or "", found["constraints"] or "")


def _name(row: Row) -> Atom:
    row = as_word(row)
    if len(row) != 1 or not is_name(row[0]) or spelling(row[0].sup) not in ("", "2"):
        message = "this should be one symbol, a sequence such as c_i, or a function such as f(a)"
        raise Unreadable(message, row[0].position if row else 0)
    return row[0]


def _key(name: Atom) -> str:
    return sequence_key(name) if index_letter(name) else symbol_key(name)


def _give(scope: Scope, name: Atom, meaning: Node) -> None:
    scope.give(_key(name), make("root", meaning) if name.sup else meaning)


def _leaf(op: str, key: object, name: Atom) -> Node:
    return make(op, key, EACH) if index_letter(name) else make(op, key)


def supply(scope: Scope, symbol: str) -> None:
    """Make one of the worlds' symbols known."""
    name = _name(parse(symbol))
    _give(scope, name, _leaf("data", symbol, name))


def declare(scope: Scope, line: str, fixable: str) -> None:
    """Apply a `let` or `fix` line to the scope. `fixable` is the one symbol that `fix` may name."""
    parse(line)  # refuses what is too long
    found = DECLARATION.fullmatch(line)
    assert found

    def part(group: str) -> Row:
        """Parse one part, padded with spaces so that errors point into the whole line."""
        return parse(" " * found.start(group) + found[group]) if found[group] else ()

    names = [_name(row) for row in split(part("names"), ",")]
    if found["fix"]:
        if not fixable or [sequence_key(name) for name in names] != [
            sequence_key(parse(fixable)[0])
        ]:
            raise Unreadable(f"only {fixable or 'data'} can be fixed", found.start("names"))
        scope.fixed = True
        return
    kind, bracket = found["kind"] or "constant", Atom("()", found.start("names"))
    known = [operators.given(Reader(scope), r, bracket) for r in split(part("on"), ",") if r]
    rows = [row for row in split(part("constraints"), ",", "and") if row]
    if (known and (rows or kind != "constant")) or (rows and kind == "function"):
        raise Unreadable("these two kinds of declaration cannot be combined", found.end("names"))
    numeric = kind in ("constant", "integer")
    leaves = []
    for name in names:
        leaf = _leaf("unknown" if rows and numeric else kind, _key(name), name)
        leaves.append(make("apply", *leaf.args, *known) if known else leaf)
        _give(scope, name, make("absolute", leaves[-1]) if name.sup else leaves[-1])
    if rows and numeric:
        tests = [test for row in rows for test in operators.chain(row, Reader(scope).expression)]
        problem = make("constraints", kind, len(leaves), *leaves, *tests)
        for name, leaf in zip(names, leaves, strict=True):
            solved = make("solved", problem, *leaf.args)
            _give(scope, name, make("absolute", solved) if name.sup else solved)
    elif rows:
        for row in rows:
            _constrain(scope, names, row)
        tests = [test for row in rows for test in operators.chain(row, Reader(scope).expression)]
        for name in names if len(tests) > 1 else ():
            _redefine(scope, name, tree.add(Reader(scope).symbol(name), make("met", *tests)))


def _redefine(scope: Scope, name: Atom, meaning: Node) -> None:
    letter = index_letter(name)
    _give(scope, name, tree.at(letter, EACH, meaning) if letter else meaning)


def _constrain(scope: Scope, names: list[Atom], row: Row) -> None:
    """Impose a constraint by transforming one of the random variables: the last that allows it."""
    reader = Reader(scope)
    test, *more = operators.chain(row, reader.expression)
    for name in () if more else reversed(names):
        if meaning := reshaped(reader.symbol(name), *test.args):
            return _redefine(scope, name, meaning)
    message = (
        "a random variable's constraint must be its mean, variance, covariance or a bound, "
        r"as in E[v_i \mid x_i] = 0, Cov(X, Y) = 0 or X > 0"
    )
    raise Unreadable(message, row[0].position)


def define(scope: Scope, left: Row, sign: Atom, right: Row) -> list[Claim]:
    """Define a symbol. If the whole book already shares it, claim that the two meanings agree."""
    equals = (sign._replace(text="="),)
    if len(left) > 1 and left[-1].text in BRACKETS and not left[-1].scripted:
        return _define_function(scope, _name(left[:-1]), left[-1], equals, right)
    name = _name(left)
    letters = [spelling(row) for row in subscripts(name)]
    if len({*letters} & {*INDEX_LETTERS}) == len(letters) == 2 and not name.sup:
        if pair_key(name) in scope.book_wide:
            return [claim(scope, left, equals, right, [])]
        body = Reader(scope, free=letters).expression(right, sign.position)
        for k, each in enumerate(letters):
            body = tree.at(each, make("index", f"{k} of {pair_key(name)}"), body)
        _refuse_unbound_indices(body, [f"{k} of {pair_key(name)}" for k in (0, 1)], right)
        scope.give(pair_key(name), body)
        return []
    letter, key = index_letter(name), _key(name)
    old = scope.meanings.get(key)
    redefines_data = old is not None and old.op == "data" and letter is not None
    if key in scope.book_wide and not redefines_data:
        return [claim(scope, left, equals, right, [])]
    body = Reader(scope, free=[letter or ""]).expression(right, sign.position)
    _refuse_unbound_indices(body, [letter or ANY], right)
    body = tree.at(letter, EACH, body) if letter else body
    if old is not None and redefines_data:
        scope.redefined_data[old] = tree.substitute(body, scope.redefined_data)
    else:
        _give(scope, name, body)
    return []


def _refuse_unbound_indices(body: Node, allowed: list[str], right: Row) -> None:
    """Refuse a definition whose right side has an index that its left side lacks."""
    # Callers allow ANY, as in Var(y): the symbol is then tested at every observation.
    unbound = set(body.indices) - set(allowed)
    if unbound:
        name = min(unbound)[0].replace(ANY, "of a sequence with no subscript")
        message = f"the index {name} is on the right side only; a sequence is named as in d_i"
        raise Unreadable(message, right[0].position)


def _define_function(
    scope: Scope, name: Atom, bracket: Atom, equals: Row, right: Row
) -> list[Claim]:
    rows = arguments(bracket)
    slots = [k for k, row in enumerate(rows) if _is_parameter(scope, row)]
    key = function_key(name, bracket) if slots else compound_key(name, bracket)
    inner = scope.copy()
    for k in slots:
        generic = make("random", symbol_key(rows[k][0]), EACH)
        meaning = generic if key in scope.book_wide else make("parameter", k, EACH)
        inner.give(symbol_key(rows[k][0]), meaning)
        if not rows[k][0].sub:
            inner.give(sequence_key(rows[k][0]), meaning)
    if key in scope.book_wide or (not slots and function_key(name, bracket) in scope.book_wide):
        return [claim(inner, (name, bracket), equals, right, [])]
    for k, row in enumerate(rows):
        if slots and k not in slots and [atom.text for atom in row] != [r"\mathbf"]:
            message = "either all the arguments have meanings already, or none does"
            raise Unreadable(message, bracket.position)
    body = Reader(inner, suffix=" of " + key).expression(right, equals[0].position)
    _refuse_unbound_indices(body, [ANY], right)
    # A bold argument, such as the x in MSE(Z | x), is a parameter too.
    bold = [k for k in range(len(rows)) if slots and k not in slots]
    wanted = [operators.given(Reader(scope), rows[k], bracket) for k in bold]
    body = tree.substitute(
        body, {w: make("parameter", k, EACH) for k, w in zip(bold, wanted, strict=True)}
    )
    scope.give(key, body)
    own = {make("parameter", k, EACH): scope.meanings.get(symbol_key(rows[k][0])) for k in slots}
    if slots and not bold and all(own.values()):
        # After Q(b) := …, a bare Q in a derivative such as dQ/db means Q(b).
        scope.give(symbol_key(name) + "(own)", tree.substitute(body, own))  # type: ignore[arg-type]
    return []


def _is_parameter(scope: Scope, row: Row) -> bool:
    if len(row) != 1 or not is_name(row[0]) or row[0].sup or row[0].text == r"\mathbf":
        return False
    meaning = scope.meanings.get(symbol_key(row[0])) or scope.meanings.get(sequence_key(row[0]))
    return meaning is None or meaning.op in LEAVES
