"""Reading the named functions, such as log and tr, and the calls of an author's own."""

from collections.abc import Callable
from functools import reduce

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import EACH, Bound, Relation, multiply, negative, reciprocal
from stepcheck.operators.calculus import derivative
from stepcheck.operators.functions import FUNCTIONS, larger, log
from stepcheck.operators.matrices import Determinant, Diagonal, Rank, Trace
from stepcheck.operators.moments import OverValues, outside_means
from stepcheck.operators.node import Node, substitute, walk
from stepcheck.operators.symbols import SCALAR, Apply, Parameter, applied
from stepcheck.reading import moments
from stepcheck.reading.calculus import is_derivative
from stepcheck.reading.events import event, is_event
from stepcheck.reading.scope import (
    BARS,
    AnyFunction,
    arguments,
    compound_key,
    function_key,
    is_name,
    symbol_key,
    unprimed,
)
from stepcheck.reading.state import TIMES, Read, Reading
from stepcheck.reading.sums import summation
from stepcheck.tex.layout import BRACKETS, INDICATOR, Atom, Row, spelling, split
from stepcheck.tex.plaintext import greek, plain
from stepcheck.tex.sentences import RELATIONS

NAMED: dict[str, Callable[[Node], Node]] = FUNCTIONS | {
    **dict.fromkeys(("tr", "Tr", "trace"), Trace),
    "det": Determinant,
    "rank": Rank,
    "diag": Diagonal,
}


def is_named(reader: Reading, row: Row) -> bool:
    """Whether the row starts with a named function. A Greek letter is one only before a bracket."""
    name = unprimed(row[0])[0]
    if name.text.lstrip("\\") not in NAMED or symbol_key(name) in reader.scope.meanings:
        return False
    if len(row) > 1 and row[1].text in BRACKETS:
        return function_key(name, row[1]) not in reader.scope.meanings
    return not (name.text[0] == "\\" and greek(name.text))


def named(reader: Reading, atom: Atom, rest: Row) -> Read:
    r"""Read \log(x), \sin 2x, \sin^2 x, \log_2 n and the like."""
    name, primes = unprimed(atom)
    word = name.text.lstrip("\\")
    if spelling(name.sup) == "-1":
        word, name = f"arc{word}", name._replace(sup=())
    if word not in NAMED or (name.sub and word != "log"):
        raise Unreadable(f"{plain((atom,))} cannot be read here", atom.position)
    reader.uses.add(word)
    if greek(name.text):
        reader.taken[plain((name._replace(sup=()),))] = GREEK_FUNCTIONS[word]
    end = _end_of_argument(reader, word, rest, atom.position)
    last = rest[end - 1]
    if end == 1 and unprimed(last)[0].text in BRACKETS and not last.sub:
        argument = reader.argument(last.inside[0], last.position)
    else:
        argument, last = reader.argument(rest[:end], atom.position), Atom("", 0)
    function = NAMED[word]
    if primes:
        function = _primed(function(slot := Parameter("prime", *SCALAR)), slot, primes)
    value = function(argument)
    if name.sub:
        value = multiply(value, reciprocal(log(reader.expression(name.sub))))
    return reader.raised(reader.raised(value, name), last), rest[end:]


GREEK_FUNCTIONS = {
    "Gamma": "the gamma function",
    "Phi": "the standard normal distribution function",
    **dict.fromkeys(("phi", "varphi"), "the standard normal density"),
}


def _primed(body: Node, slot: Node, primes: int) -> Callable[[Node], Node]:
    for _ in range(primes):
        body = derivative(body, slot)
    return lambda argument: substitute(body, {slot: argument})


def _end_of_argument(reader: Reading, word: str, rest: Row, position: int) -> int:
    """How many atoms a function's argument has: one bracket, or a run such as 2x."""
    if not rest:
        raise Unreadable(f"{word} needs an argument", position)
    first = unprimed(rest[0])[0]
    if first.text in BRACKETS:
        if first.sup and word not in ("exp", "det", *GREEK_FUNCTIONS):
            message = rf"is the power inside {word} or outside? Write ({word} x)^2 or {word}(x^2)"
            raise Unreadable(message, first.sup[0].position)
        return 1
    if first.text in (r"\prod", r"\sum"):
        return len(rest)
    end = 0
    if is_named(reader, rest):
        end = 1 + _end_of_argument(reader, first.text.lstrip("\\"), rest[1:], position)
    elif first.inside and not is_name(first):  # as in \ln |x|, or \sin \frac{1}{2} x
        end = 1 + (first.text == r"\frac" and len(rest) > 1 and _is_letter(reader, rest[1:]))
    elif is_name(first) and rest[1:] and call(reader, rest[0], rest[1]):
        end = 2
    else:
        while rest[end:] and (
            _is_letter(reader, rest[end:]) or rest[end].text in (*"0123456789.!",)
        ):
            end += 1
    after = rest[end + (spelling(rest[end : end + 1]) == "/") :]
    if end and not rest[end:]:
        return end
    if (
        end
        and after
        and (
            after[0].text in TIMES
            or is_named(reader, after)
            or is_derivative(reader.scope, after[0])
        )
    ):
        return end
    raise Unreadable(f"where does the argument of {word} end? Put it in brackets", position)


def _is_letter(reader: Reading, row: Row) -> bool:
    return is_name(row[0]) and not is_named(reader, row)


def extreme(reader: Reading, sign: Atom, rest: Row) -> Read:
    r"""Read \max(a, b) or \max\{a_i : 1 \le i \le n\}."""
    if rest and rest[0].text in BRACKETS and len(parts := split(rest[0].inside[0], ":")) == 2:
        value, _ = summation(
            reader, sign._replace(sub=parts[1]), (Atom("()", sign.position, (parts[0],)),)
        )
        return reader.raised(value, rest[0]), rest[1:]
    rows = split(rest[0].inside[0], ",") if rest and rest[0].text in BRACKETS else []
    if len(rows) < 2 or sign.sup:
        raise Unreadable(rf"write {sign.text}(a, b), or {sign.text}_i", sign.position)
    flip = negative if sign.text == r"\min" else multiply
    values = [flip(reader.argument(row, sign.position)) for row in rows]
    return reader.raised(flip(reduce(larger, values)), rest[0]), rest[1:]


def is_indicator(reader: Reading, row: Row) -> bool:
    sign = spelling((row[0]._replace(sub=(), sup=()),))
    if (
        sign not in (INDICATOR, "1", "I", r"\mathbf{1}")
        or symbol_key(row[0]) in reader.scope.meanings
    ):
        return False
    inside = row[0].sub or (row[1].inside[0] if row[1:] and row[1].text in BRACKETS else ())
    return is_event(reader, inside) or any(atom.text in RELATIONS for atom in inside)


def indicator(reader: Reading, sign: Atom, rest: Row) -> Read:
    if sign.sub:
        return reader.raised(event(reader, sign.sub, sign.position), sign), rest
    return reader.raised(event(reader, rest[0].inside[0], sign.position), rest[0]), rest[1:]


def call(reader: Reading, name: Atom, after: Atom) -> Node | None:
    """The meaning of a name with a bracket after it, unless that is just a product."""
    meanings, bracket = reader.scope.meanings, unprimed(after)[0]
    if bracket.text not in BRACKETS:
        return None
    if name.sup or (name.text.endswith("'") and symbol_key(name) not in meanings):
        known = function_key(name, bracket) in meanings and not name.sup
        if not known:
            return _derivative_call(reader, name, bracket)
    key, meaning = symbol_key(name), meanings.get(symbol_key(name))
    has_bar = any(atom.text in BARS[:1] for atom in bracket.inside[0])
    if compound_key(name, bracket) in meanings:
        reader.uses.add(compound_key(name, bracket))
        value = meanings[compound_key(name, bracket)]
    elif function_key(name, bracket) in meanings:
        reader.uses.add(key)
        body = meanings[function_key(name, bracket)]
        given = _arguments(reader, bracket)
        if function_key(name, bracket) in reader.scope.pointwise and _is_random(given[0]):
            with reader.binding(key) as point:  # b(X), where b(x) := E[Y | X = x]
                value = _with_arguments(body, [Bound(point), *given[1:]], bracket)
            value = OverValues(
                multiply(Relation("=", given[0], Bound(point)), value), point, given[0]
            )
        else:
            value = _with_arguments(body, given, bracket)
    elif key in moments.PROBABILITIES and (
        meaning is None or (isinstance(meaning, AnyFunction) and _is_about_events(reader, bracket))
    ):
        value = moments.probability(reader, bracket)
    elif isinstance(meaning, AnyFunction):
        if has_bar:
            message = f"a conditional density is not any function: define {key} with :="
            raise Unreadable(message, name.position)
        reader.uses.add(key)
        value = applied(key, *_arguments(reader, bracket))
    elif meaning is None and name.sub and (partial := _partial_call(reader, name, bracket)):
        value = partial
    elif meaning is None and key in moments.MOMENTS:
        value = moments.moment(reader, name, bracket)
    else:
        return None
    reader.parts.append(((name, bracket._replace(sup=())), value))
    return value


def _partial_call(reader: Reading, name: Atom, bracket: Atom) -> Node | None:
    """Read f_x(x, y) and f_{xy}(1, 2), where f has been defined in x and y."""
    key = function_key(name._replace(sub=()), bracket)
    letters, wanted = reader.scope.parameters.get(key, []), [spelling((each,)) for each in name.sub]
    if not {*wanted} <= {*letters}:
        return None
    body = reader.scope.meanings[key]
    for letter in wanted:
        body = derivative(body, Parameter(letters.index(letter), *SCALAR, EACH))
    return _with_arguments(body, _arguments(reader, bracket), bracket)


def _is_random(node: Node) -> bool:
    return any(part.random for part in outside_means([node]))


def _is_about_events(reader: Reading, bracket: Atom) -> bool:
    names = [atom for atom in bracket.inside[0] if is_name(atom)]
    return is_event(reader, bracket.inside[0]) or all(
        is_event(reader, (atom,))
        or (atom.text.isupper() and symbol_key(atom) not in reader.scope.meanings)
        for atom in names or [Atom("", 0)]
    )


def _arguments(reader: Reading, bracket: Atom) -> list[Node]:
    return [moments.given(reader, row, bracket) for row in arguments(bracket)]


def _with_arguments(body: Node, given: list[Node], bracket: Atom) -> Node:
    slots: dict[Node, Node] = {
        n: given[n.name]
        for n in walk([body])
        if isinstance(n, Parameter) and isinstance(n.name, int)
    }
    if any(bool(slot.shape) != bool(value.shape) for slot, value in slots.items()):
        raise Unreadable(
            "an argument here has another shape than in the definition", bracket.position
        )
    return substitute(body, slots)


def _derivative_call(reader: Reading, name: Atom, bracket: Atom) -> Node | None:
    """Read f'(x), f^{(3)}(x) and f^2(x), where f is a function."""
    base, order = unprimed(name._replace(sup=()))
    is_order = len(name.sup) == 1 and name.sup[0].text == "()"
    meaning = reader.scope.meanings.get(symbol_key(base))
    body = reader.scope.meanings.get(function_key(base, bracket))
    if body is None and not isinstance(meaning, AnyFunction):
        return None
    digits = spelling(name.sup[0].inside[0] if is_order else name.sup)
    if (name.sup and digits not in tuple("123456789")) or (
        order + is_order and len(arguments(bracket)) > 1
    ):
        raise Unreadable(
            f"{plain((name,))} cannot be read as a derivative or a power", name.position
        )
    order += int(digits) if is_order else 0
    given = _arguments(reader, bracket)
    if body is None:
        value: Node = Apply(symbol_key(base), (order, *[0] * (len(given) - 1)), *given)
    else:
        for _ in range(order):
            body = derivative(body, Parameter(0, *SCALAR, EACH))
        value = _with_arguments(body, given, bracket)
    return value if is_order else reader.raised(value, unprimed(name)[0])
