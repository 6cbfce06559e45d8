"""Giving a symbol its meaning with `:=`."""

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import EACH, ONE, Bound
from stepcheck.operators.constraints import Solved
from stepcheck.operators.moments import Event, Mean
from stepcheck.operators.node import ANY, Node, substitute, walk
from stepcheck.operators.sums import term
from stepcheck.operators.symbols import SCALAR, Apply, Constant, Data, Dependent, Parameter, Symbol
from stepcheck.reading.declarations import give, one_name
from stepcheck.reading.events import event, is_event
from stepcheck.reading.moments import given
from stepcheck.reading.reader import Reader
from stepcheck.reading.scope import (
    Scope,
    arguments,
    compound_key,
    function_key,
    index_letter,
    index_letters,
    is_name,
    name_key,
    pair_key,
    sequence_key,
    symbol_key,
)
from stepcheck.reading.statements import Claim, claim
from stepcheck.tex.layout import BRACKETS, Atom, Row, spelling


def define(scope: Scope, left: Row, sign: Atom, right: Row) -> list[Claim]:
    """Define a symbol. If the whole book already shares it, claim that the two meanings agree."""
    equals = sign._replace(text="=")
    if len(left) > 1 and left[-1].text in BRACKETS and not left[-1].scripted:
        return _define_function(scope, one_name(left[:-1]), left[-1], equals, right)
    name = one_name(left)
    letters = index_letters(name)
    if len(letters) == 2 and not name.sup:
        if pair_key(name) in scope.book_wide:
            return [claim(scope, left, equals, right, [])]
        body = _body(Reader(scope, free=letters), right, sign)
        for k, each in enumerate(letters):
            body = term(body, each, Bound(f"{k} of {pair_key(name)}"))
        _refuse_unbound_indices(body, [f"{k} of {pair_key(name)}" for k in (0, 1)], right)
        scope.give(pair_key(name), body)
        return []
    letter, key = index_letter(name), name_key(name)
    old = scope.meanings.get(key)
    redefines_data = isinstance(old, Data) and letter is not None
    if key in scope.book_wide and not redefines_data:
        return [claim(scope, left, equals, right, [])]
    body = _body(Reader(scope, free=[letter or ""]), right, sign)
    if not letter and len(body.indices) == 1 and _is_moment_of_one_term(body):
        # Σ := E[x_i x_i'] is that of the first term, and claims that every term has the same.
        give(scope, name, term(body, body.indices[0], ONE))
        return [claim(scope, left, equals, right, [])]
    _refuse_unbound_indices(body, [letter or ANY], right)
    if letter and isinstance(body, Event):
        body = Event(term(body.args[0], letter, EACH))
    elif letter:
        body = term(body, letter, EACH)
    if old is not None and redefines_data:
        scope.redefined_data[old] = substitute(body, scope.redefined_data)
    else:
        give(scope, name, body)
    return []


def _body(reader: Reader, right: Row, sign: Atom) -> Node:
    if is_event(reader, right):
        return Event(event(reader, right, sign.position))
    body = reader.expression(right, sign.position)
    reader.finish()
    reader.scope.taken |= reader.undeclared
    return body


def _is_moment_of_one_term(body: Node) -> bool:
    outside = walk([body], lambda node: isinstance(node, Mean) and not node.args[1:])
    differing = [n for n in walk([body]) if isinstance(n, Dependent) and n.indices]
    return (
        body.indices[0] != ANY
        and not differing
        and not any(isinstance(node, Bound) for node in outside)
    )


def _refuse_unbound_indices(body: Node, allowed: list[str], right: Row) -> None:
    """Refuse a definition whose right side has an index that its left side lacks."""
    # Callers allow ANY, as in Var(y): the symbol is then tested at every observation.
    unbound = set(body.indices) - set(allowed)
    if unbound:
        name = min(unbound)[0].replace(ANY, "of a sequence with no subscript")
        message = f"the index {name} is on the right side only; a sequence is named as in d_i"
        raise Unreadable(message, right[0].position)


def _define_function(
    scope: Scope, name: Atom, bracket: Atom, equals: Atom, right: Row
) -> list[Claim]:
    rows = arguments(bracket)
    slots = [k for k, row in enumerate(rows) if _is_parameter(scope, row)]
    key = function_key(name, bracket) if slots else compound_key(name, bracket)
    inner = scope.copy()
    parameters: dict[int, Node] = {}
    for k in slots:
        declared = scope.meanings.get(symbol_key(rows[k][0]))
        shape = declared.shape if declared and declared.shape else SCALAR
        parameters[k] = Parameter(k, *shape, EACH)
        generic = Dependent(symbol_key(rows[k][0]), *shape, EACH)
        meaning = generic if key in scope.book_wide else parameters[k]
        inner.give(symbol_key(rows[k][0]), meaning)
        if not rows[k][0].sub:
            inner.give(sequence_key(rows[k][0]), meaning)
    if key in scope.book_wide or (not slots and function_key(name, bracket) in scope.book_wide):
        return [claim(inner, (name, bracket), equals, right, [])]
    for k, row in enumerate(rows):
        if slots and k not in slots and [atom.text for atom in row] != [r"\mathbf"]:
            message = "either all the arguments have meanings already, or none does"
            raise Unreadable(message, bracket.position)
    body = _body(Reader(inner, suffix=" of " + key), right, equals)
    scope.taken |= inner.taken
    for k in slots:
        body = Reader(scope).captured(body, symbol_key(rows[k][0]), parameters[k])
    _refuse_unbound_indices(body, [ANY], right)
    # A bold argument, such as the x in MSE(Z | x), is a parameter too.
    bold = [k for k in range(len(rows)) if slots and k not in slots]
    wanted = [given(Reader(scope), rows[k], bracket) for k in bold]
    body = substitute(
        body, {w: Parameter(k, *SCALAR, EACH) for k, w in zip(bold, wanted, strict=True)}
    )
    scope.give(key, body)
    scope.parameters[key] = list(map(spelling, rows))
    is_number = slots == [0] and symbol_key(rows[0][0]).islower() and not rows[0][0].inside
    has_own_variable = any(node.random and node.free for node in walk([body]))
    scope.pointwise = scope.pointwise - {key} | ({key} if is_number and has_own_variable else set())
    letters = {parameters[k]: symbol_key(rows[k][0]) for k in slots}
    if slots and not bold and (scope.lenient or {*letters.values()} <= scope.meanings.keys()):
        own = {slot: scope.meanings.get(x) or Constant(x, *SCALAR) for slot, x in letters.items()}
        # After Q(b) := …, a bare Q in a derivative such as dQ/db means Q(b).
        scope.give(symbol_key(name) + "(own)", substitute(body, own))
    return []


def _is_parameter(scope: Scope, row: Row) -> bool:
    if len(row) != 1 or not is_name(row[0]) or row[0].sup:
        return False
    if row[0].text == r"\mathbf" and symbol_key(row[0]) not in scope.meanings:
        return False
    meaning = scope.meanings.get(symbol_key(row[0])) or scope.meanings.get(sequence_key(row[0]))
    return meaning is None or (isinstance(meaning, Symbol | Solved | Apply) and meaning.drawn)
