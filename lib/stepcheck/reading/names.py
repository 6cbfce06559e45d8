"""What a name means: what it was declared as or, failing that, what it is usually taken for."""

import re
from collections.abc import Sequence

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import EACH, ONE, ZERO, AnyIdentity, Filled, Root
from stepcheck.operators.functions import EULER, Pi
from stepcheck.operators.matrices import Entry
from stepcheck.operators.moments import Event
from stepcheck.operators.node import ANY, Node
from stepcheck.operators.sums import term
from stepcheck.operators.symbols import SCALAR, Constant
from stepcheck.reading.moments import MOMENTS
from stepcheck.reading.scope import AnyFunction, pair_key, sequence_key, subscripts, symbol_key
from stepcheck.reading.state import Reading
from stepcheck.reading.sums import average
from stepcheck.tex.layout import Atom, Row, atoms_in, spelling
from stepcheck.tex.plaintext import plain
from stepcheck.tex.sentences import INDEX_LETTERS

CONSTANTS = {"e": (EULER, "Euler's number"), r"\pi": (Pi(), "3.14…")}


def is_known(reader: Reading, atom: Atom) -> bool:
    """Whether a name has been given a meaning, here or before."""
    key, meanings = symbol_key(atom), reader.scope.meanings
    if key in reader.variables or key + reader.suffix in (*reader.bound, *reader.free):
        return True
    return any(each in meanings for each in (key, sequence_key(atom), pair_key(atom)))


def meaning(reader: Reading, atom: Atom) -> Node:
    key, meanings = symbol_key(atom), reader.scope.meanings
    stem = symbol_key(atom._replace(sub=()))
    if key + reader.suffix in (*reader.bound, *reader.free) or (
        reader.in_subscript and key in INDEX_LETTERS and key not in {*meanings, *reader.variables}
    ):
        return reader.index(key)
    if key in reader.variables:
        return reader.variables[key]
    if key in meanings and key not in (sequence_key(atom), pair_key(atom)):
        _refuse_hidden_index(atom, reader.bound)
        value = meanings[key]
    elif pair_key(atom) in meanings and len(subscripts(atom)) == 2:
        key, value = pair_key(atom), meanings[pair_key(atom)]
        for k, row in enumerate(subscripts(atom)):
            value = term(value, f"{k} of {key}", reader.subscript(row))
    elif sequence_key(atom) in meanings:
        key, value = sequence_key(atom), _term(reader, atom)
    elif atom.sub and stem in meanings and meanings[stem].shape:
        key, value = stem, entry(reader, meanings[stem], atom)
    elif atom.text == r"\bar" and spelling(atom.sub) in ("", "n"):
        value = average(reader, atom)
    elif known := [
        name for name in meanings if name.startswith((key + "(", key + "[")) and "(own)" not in name
    ]:
        raise Unreadable(f"{plain((atom,))} is defined only as {' or '.join(known)}", atom.position)
    else:
        value = _usual(reader, atom) or _undeclared(reader, atom)
    if isinstance(value, AnyFunction):
        raise Unreadable(f"{key} needs its arguments, in brackets", atom.position)
    if isinstance(meanings.get(key), Event):
        raise Unreadable(rf"{key} is an event: write P({key}) or \mathbb{{1}}_{key}", atom.position)
    reader.uses.add(key)
    squared = isinstance(value, Root) and spelling(atom.sup) in ("2", "4")
    shown = atom._replace(sup=(Atom("2", 0),) if squared else ())
    reader.parts.append(((shown,), value.args[0] if squared else value))
    return value


def _term(reader: Reading, atom: Atom) -> Node:
    sequence = reader.scope.meanings[sequence_key(atom)]
    if not atom.sub and reader.bound and not reader.in_argument:
        raise Unreadable("in a sum, this needs a subscript or a bar", atom.position)
    if [each.text for each in atom.sub] == ["()"]:
        raise Unreadable("order statistics cannot be read; declare this name", atom.position)
    if re.fullmatch("[ijkl][a-z0-9]", spelling(atom.sub)):
        raise Unreadable("this sequence has only one index", atom.position)
    return term(sequence, ANY, reader.subscript(atom.sub)) if atom.sub else sequence


def entry(reader: Reading, matrix: Node, atom: Atom) -> Node:
    r"""Read the subscript of b_i, A_{ij}, A_{i\cdot} or A_{\cdot j}."""
    if matrix.shape[1] is ONE:
        return Entry(matrix, reader.subscript(atom.sub), ONE)
    if len(rows := subscripts(atom)) != 2:
        message = (
            r"is this an entry, a row or another matrix? Write A_{ij} or A_{i\cdot}, or declare it"
        )
        raise Unreadable(message, atom.sub[0].position)
    return Entry(matrix, *(None if spelling(r) == r"\cdot" else reader.subscript(r) for r in rows))


def _usual(reader: Reading, atom: Atom) -> Node | None:
    """e, π, and, once a matrix has been declared, I and the vectors of zeros and of ones."""
    key, stem = symbol_key(atom), symbol_key(atom._replace(sub=()))
    if key in CONSTANTS:
        reader.taken[plain((atom._replace(sup=()),))] = CONSTANTS[key][1]
        return CONSTANTS[key][0]
    if not any(each.shape for each in reader.scope.meanings.values()):
        return None
    if stem in ("I", r"\mathbf{I}"):
        return Filled(*[reader.expression(atom.sub)] * 2, 1, 0) if atom.sub else AnyIdentity()
    if stem == r"\mathbf{1}" and atom.sub:
        return Filled(reader.expression(atom.sub), ONE, 1, 1)
    return ZERO if stem in (r"\mathbf{0}", r"\mathbf{O}") else None


def _undeclared(reader: Reading, atom: Atom) -> Node:
    name = plain((atom._replace(sup=()),))
    accents = {each.text.rstrip("'") for each in atoms_in((atom._replace(sub=(), sup=()),))}
    is_order = len(atom.sup) == 1 and atom.sup[0].text == "()"
    if atom.text in MOMENTS and (atom.text != "E" or not reader.scope.lenient):
        message = f"{atom.text} must have its argument right after it, in brackets"
    elif atom.text == r"\mathbf" and sequence_key(atom.inside[0][0]) in reader.scope.meanings:
        message = f"bold {name} stands for a whole sequence, so it can only follow \\mid"
    elif not reader.scope.lenient or (atom.text.isalpha() and len(atom.text) > 1):
        message = f"{name} has no meaning here: define it with := or declare it with let"
    elif accents & {r"\mathbf", r"\vec"} or spelling(atom.sup) in ("T", r"\top"):
        message = f"is {name} a number, a vector or a matrix? Declare it with let"
    elif "'" in atom.text or accents & {r"\dot", r"\ddot"} or is_order:
        message = f"is {name} a number, a transpose or a derivative? Declare it with let"
    elif any(len(each.text) > 1 and each.text.isupper() for each in atom.sub):
        message = r"are these capitals a name or a product? Declare the name, or write A \cdot B"
    elif atom.text == r"\bar":
        message = f"what is {name} the mean of? Define it with :="
    elif atom.text == "E":
        message = "E must have its argument right after it, in brackets; or declare it with let"
    else:
        return _any_number(reader, atom, name)
    raise Unreadable(message, atom.position)


def _any_number(reader: Reading, atom: Atom, name: str) -> Node:
    indices = (*INDEX_LETTERS, *reader.bound, *reader.variables)
    texts = [each.text for each in atom.sub]
    if re.fullmatch(r"[ijkl][a-z][+-]\d", spelling(atom.sub)):
        raise Unreadable("part the two indices with a comma, as in y_{i,t-1}", atom.position)
    if _has_several_indices(atom, indices):
        places = [
            reader.index(row[0].text) if _is_new_letter(reader, row) else reader.subscript(row)
            for row in subscripts(atom)
        ]
        symbol: Node = Constant(pair_key(atom), *SCALAR, *places)
        value = symbol
    elif texts and all(text.isdigit() or text in ("+", "-", "n", *indices) for text in texts):
        symbol = Constant(sequence_key(atom), *SCALAR, EACH)
        value = term(symbol, ANY, reader.subscript(atom.sub))
    else:
        _refuse_hidden_index(atom, indices)
        value = symbol = Constant(symbol_key(atom), *SCALAR)
    reader.undeclared[symbol], reader.taken[name] = atom, "any number"
    return value


def _has_several_indices(atom: Atom, indices: Sequence[str]) -> bool:
    """Such as x_{it}, a_{i,j+1} and x_{2i}. But a_{2k} has one index, and x_{min} has none."""
    texts = [each.text for each in atom.sub]
    if "," in texts:
        return any(text in indices for text in texts)
    if len(texts) == 2 and texts[0].isdigit():
        return texts[1] in ("i", "j")
    if len(texts) == 2 and all(len(text) == 1 and text.isalnum() for text in texts):
        return any(text in indices for text in texts)
    return len(texts) > 2 and all(text in indices for text in texts)


def _is_new_letter(reader: Reading, row: Row) -> bool:
    return len(row) == 1 and row[0].text.isalpha() and not is_known(reader, row[0])


def _refuse_hidden_index(atom: Atom, indices: Sequence[str]) -> None:
    """A name such as x_{(i)} must not be taken for one number, whatever the value of i."""
    letters = [each.text for each in atoms_in(atom.sub) if each.text.isalpha()]
    if len(letters) < 3 and {*letters} & {*indices}:
        message = "this looks like a term of a sequence: declare that, as x_i or x_{ij}"
        raise Unreadable(message, atom.position)
