"""Reading events. Each is read as its indicator: 1 where it happens, and 0 elsewhere."""

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import ONE, ZERO, Relation, multiply, subtract
from stepcheck.operators.moments import Event
from stepcheck.operators.node import ANY, Node
from stepcheck.operators.sums import Product, term
from stepcheck.operators.symbols import SCALAR, DependentEvent
from stepcheck.reading.scope import is_name, sequence_key, symbol_key, unprimed
from stepcheck.reading.state import Reading
from stepcheck.reading.sums import over_index
from stepcheck.tex.layout import BRACKETS, Atom, Row, spelling, split
from stepcheck.tex.plaintext import plain
from stepcheck.tex.sentences import RELATIONS

OR, AND, MINUS = (r"\cup", "or"), (r"\cap", ",", "and"), (r"\setminus", "-")
SET_SIGNS = (r"\cup", r"\cap", r"\setminus", r"\bigcup", r"\bigcap", r"\emptyset")
COMPLEMENT = ("c", "C", r"\complement")


def is_event(reader: Reading, row: Row) -> bool:
    """Whether a row is plainly an event, and not a number."""
    if any(atom.text in SET_SIGNS for atom in row):
        return True
    if len(row) == 1 and unprimed(row[0])[0].text in (*BRACKETS, r"\bar"):
        inside = row[0].inside[0]
        return is_event(reader, inside) or any(atom.text in RELATIONS for atom in inside)
    return bool(row) and all(isinstance(_meaning(reader, unprimed(a)[0]), Event) for a in row)


def _meaning(reader: Reading, atom: Atom) -> Node | None:
    meanings = reader.scope.meanings
    sequence = meanings.get(sequence_key(atom)) if atom.sub else None
    return meanings.get(symbol_key(atom), sequence)


def complement(event: Node) -> Node:
    return subtract(ONE, event)


def event(reader: Reading, row: Row, position: int) -> Node:
    if not row:
        raise Unreadable("an event is missing here", position)
    signs = {atom.text for atom in row}
    if signs & {*OR} and signs & {*AND, r"\setminus"}:
        raise Unreadable("which comes first, the union or the rest? Add brackets", row[0].position)
    if signs & {*OR}:
        return complement(
            multiply(*(complement(event(reader, r, position)) for r in split(row, *OR)))
        )
    if signs & {*AND}:
        return multiply(*(event(reader, part, position) for part in split(row, *AND)))
    if signs & {*RELATIONS}:
        return multiply(*reader.chain(row))
    if signs & {*MINUS}:
        first, *others = (event(reader, part, position) for part in split(row, *MINUS))
        return multiply(first, *map(complement, others))
    if row[0].text == r"\bigcap":
        return over_index(reader, Product, row[0], lambda: event(reader, row[1:], position))
    if row[0].text == r"\bigcup":
        none = over_index(
            reader, Product, row[0], lambda: complement(event(reader, row[1:], position))
        )
        return complement(none)
    return multiply(*(_one_event(reader, atom) for atom in row))


def _one_event(reader: Reading, atom: Atom) -> Node:
    name, primes = unprimed(atom)
    if atom.sup and spelling(atom.sup) not in COMPLEMENT:
        raise Unreadable("an event has no powers; its complement is A^c", atom.position)
    meaning = _meaning(reader, name)
    if name.text in BRACKETS and not name.sub:
        value = event(reader, name.inside[0], name.position)
    elif isinstance(meaning, Event):
        is_term = name.sub and meaning is reader.scope.meanings.get(sequence_key(name))
        value = (
            term(meaning.args[0], ANY, reader.subscript(name.sub)) if is_term else meaning.args[0]
        )
        reader.parts.append(((name._replace(sup=()),), value))
    elif name.text == r"\bar":
        value = complement(event(reader, (*name.inside[0][:-1], _under(name)), name.position))
    elif meaning is None and name.text in (r"\emptyset", r"\Omega") and not name.sub:
        value = ONE if name.text == r"\Omega" else ZERO
    else:
        value = _undeclared(reader, name, meaning)
    return complement(value) if (primes + bool(atom.sup)) % 2 else value


def _under(bar: Atom) -> Atom:
    if not bar.inside[0]:
        raise Unreadable("an event is missing here", bar.position)
    last = bar.inside[0][-1]
    return last._replace(sub=bar.sub or last.sub)


def _undeclared(reader: Reading, name: Atom, meaning: Node | None) -> Node:
    row = (name._replace(sup=()),)
    is_capital = is_name(name) and name.text.isupper() and len(name.text) == 1 and not name.sub
    if meaning is not None or not reader.scope.lenient or not is_capital:
        message = f"{plain(row)} is not an event: declare it with let event, or write a relation"
        raise Unreadable(message, name.position)
    reader.taken[plain(row)] = "any event"
    reader.parts.append((row, value := DependentEvent(symbol_key(name), *SCALAR)))
    return value


def compared(sign: Atom, left: Node, right: Node) -> Node:
    """The claim that two events are the same, or that one is inside the other."""
    signs = {"=": "=", r"\ne": r"\ne", r"\subset": r"\le", r"\supset": r"\ge"}
    if sign.text not in signs:
        raise Unreadable(r"events are compared with = or \subset", sign.position)
    return Relation(signs[sign.text], left, right)
