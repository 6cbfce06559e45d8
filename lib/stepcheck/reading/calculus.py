"""Reading derivatives, integrals and limits."""

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import TWO, Bound, Magnitude, Root, multiply, reciprocal, subtract
from stepcheck.operators.calculus import (
    Antiderivative,
    Infinity,
    Integral,
    Limit,
    derivative,
    within,
)
from stepcheck.operators.constraints import Constraints, Solved
from stepcheck.operators.node import Node, substitute, walk, working
from stepcheck.operators.sums import bare
from stepcheck.operators.symbols import Constant, Parameter, Symbol
from stepcheck.reading.scope import AnyFunction, Scope, is_name, symbol_key, unprimed
from stepcheck.reading.state import Read, Reading
from stepcheck.tex.layout import Atom, Row, atoms_in, spelling, split
from stepcheck.tex.plaintext import plain

OFTEN_FUNCTIONS = "fghuvwyzFGHUVWYZ"
INFINITIES = {r"\infty": 1, r"+\infty": 1, r"-\infty": -1}


def is_derivative(scope: Scope, atom: Atom) -> bool:
    if atom.text != r"\frac" or not all(atom.inside):
        return False
    top, bottom = atom.inside[0][0], atom.inside[1][0]
    if top.text != bottom.text or top.sub or bottom.scripted or len(atom.inside[1]) < 2:
        return False
    return top.text == r"\partial" or (top.text == "d" and "d" not in scope.meanings)


def differentiated(reader: Reading, fraction: Atom, rest: Row) -> Read:
    (sign, *numerator), denominator = fraction.inside
    variables = [
        _variable(reader, row, denominator[0]) for row in split(denominator[1:], sign.text)
    ]
    order = spelling(sign.sup) or "1"
    # In the likelihood's derivative by σ², the 2 is not an order.
    by_square = order != str(sum(times for _, times, _ in variables))
    if by_square and (order != str(len(variables)) or any(t > 2 for _, t, _ in variables)):
        raise Unreadable("the orders of this derivative do not agree", fraction.position)
    own = len(numerator) == 1 and reader.scope.meanings.get(symbol_key(numerator[0]) + "(own)")
    if numerator:
        value = own or reader.product(tuple(numerator), fraction.position)
    else:
        # It covers the product after it, up to any other derivative.
        later = (k for k, atom in enumerate(rest) if k and is_derivative(reader.scope, atom))
        end = next(later, len(rest))
        end -= end > 0 and rest[end - 1].text == r"\cdot"
        value, rest = reader.product(rest[:end], fraction.position), rest[end:]
    reader.uses.add("derivative")
    _refuse_hidden_functions(reader, value, [each[0] for each in variables], sign)
    function = value
    for variable, times, transposed in variables:
        if isinstance(variable, Root) and by_square and times == 2:
            value = derivative(value, variable.args[0])
        elif isinstance(variable, Root):  # σ, declared through σ²
            for _ in range(times):
                value = multiply(derivative(value, variable.args[0]), TWO, variable)
        elif by_square and times == 2:
            value = multiply(derivative(value, variable), reciprocal(multiply(TWO, variable)))
        else:
            for _ in range(times):
                value = derivative(value, variable, transposed)
    value = within(value, function)
    return (reader.raised(value, fraction) if numerator else value), rest


def primed(reader: Reading, name: Atom, primes: int) -> Node | None:
    """Read y', where y has been defined in terms of just one number."""
    key = symbol_key(name)
    value = reader.scope.meanings.get(key + "(own)") or reader.scope.meanings.get(key)
    if value is None or isinstance(value, Symbol | Solved | AnyFunction):
        return None
    nodes = walk([value], lambda node: isinstance(node, Solved))
    variables = [node for node in nodes if isinstance(node, Symbol | Solved)]
    if len(variables) != 1 or any(node.shape or node.random or node.indices for node in variables):
        return None
    reader.uses.add("derivative")
    for _ in range(primes):
        value = within(derivative(value, variables[0]), value)
    return value


def _variable(reader: Reading, row: Row, sign: Atom) -> tuple[Node, int, bool]:
    """One variable under the line, how many times it is there, and whether it is transposed."""
    if len(row) == 1 and is_name(row[0]):
        name, primes = unprimed(row[0])
        transposed = bool(primes) or spelling(name.sup) in ("T", r"\top")
        order = "1" if transposed else spelling(name.sup) or "1"
        variable = reader.symbol(name._replace(sup=()))
        leaf = variable.args[0].args[0] if isinstance(variable, Root) else variable
        is_square = isinstance(variable, Root) and isinstance(variable.args[0], Magnitude)
        is_free = isinstance(leaf, Constant | Solved | Parameter) or leaf.passing
        if is_free and (leaf is variable or is_square) and order in tuple("12345678"):
            if transposed and not variable.shape:
                raise Unreadable("only a vector or a matrix can be transposed", name.position)
            return variable, int(order), transposed
    message = "a derivative must be with respect to one constant declared with let"
    raise Unreadable(message, sign.position)


def _refuse_hidden_functions(
    reader: Reading, value: Node, variables: list[Node], sign: Atom
) -> None:
    """Under d/dx, an undeclared u or y may well be a function of x."""
    nodes, suspects = walk([value]), tuple(OFTEN_FUNCTIONS if sign.text == "d" else "fghuvFGH")
    alone = not any(variable in nodes for variable in variables)
    tied = [node for node in nodes if isinstance(node, Constraints) and node.equations]
    if sign.text == "d" and any({*walk(each.equations)} & {*working(variables)} for each in tied):
        message = (
            r"an equation ties other symbols to this one: define them with :=, or write \partial"
        )
        raise Unreadable(message, sign.position)
    for node in nodes:
        letter = reader.undeclared.get(node)
        if letter and node not in map(bare, variables) and (alone or letter.text in suspects):
            name = plain((letter._replace(sup=()),))
            message = f"is {name} a function or a number? Declare it with let, or let … depend on"
            raise Unreadable(message, letter.position)


def _end(reader: Reading, row: Row) -> Node:
    if spelling(row) in INFINITIES:
        return Infinity(INFINITIES[spelling(row)])
    return reader.expression(row)


def _after_equals(row: Row) -> Row:
    return row[2:] if spelling(row[1:2]) == "=" else row


def integral(reader: Reading, atom: Atom, rest: Row) -> Read:
    if atom.inside and not atom.scripted:
        variable = _variable(reader, atom.inside[1], atom)[0]
        reader.uses.add("integral")
        return Antiderivative(reader.expression(atom.inside[0], atom.position), variable), rest
    if not (atom.sub and atom.sup and atom.inside):
        raise Unreadable(r"an integral needs both its limits, as in \int_a^b", atom.position)
    body, (letter,) = atom.inside
    ends = [_end(reader, _after_equals(row)) for row in (atom.sub, atom.sup)]
    reader.scope.integrated = symbol_key(letter)
    reader.uses.add("integral")
    with reader.binding(symbol_key(letter)) as name:
        value = reader.expression(body, atom.position)
    return Integral(reader.captured(value, symbol_key(letter), Bound(name)), name, *ends), rest


def evaluated(reader: Reading, body: Row, bar: Atom) -> Node:
    """Read [F]_a^b, or F|_a^b, as F(b) - F(a)."""
    letters = {symbol_key(atom) for atom in atoms_in(body) if is_name(atom)}
    named = [symbol_key(bar.sub[0])] if spelling(bar.sub[1:2]) == "=" else []
    likely = [key for key in (reader.scope.integrated,) if key in letters]
    keys = named or likely or sorted(letters & set("xtu")) or sorted(letters - {"e", r"\pi"})
    if len(keys) != 1:
        raise Unreadable("which variable is this evaluated at? Write _{x=a}", bar.position)
    ends = [_end(reader, _after_equals(row)) for row in (bar.sup, bar.sub)]
    with reader.binding(keys[0]) as name:
        value = reader.captured(reader.expression(body, bar.position), keys[0], Bound(name))
    return subtract(
        *(
            Limit(value, name, end, (1,), False)
            if isinstance(end, Infinity)
            else substitute(value, {Bound(name): end})
            for end in ends
        )
    )


def limit(reader: Reading, sign: Atom, rest: Row) -> Read:
    """A limit covers the product after it, up to any other limit."""
    parts = split(sign.sub, r"\to", r"\downarrow", r"\uparrow")
    if len(parts) != 2 or len(parts[0]) != 1 or not parts[1] or sign.sup:
        raise Unreadable(r"write the limit as in \lim_{x \to 0}", sign.position)
    (variable,), target = parts
    side = {r"\downarrow": "+", r"\uparrow": "-"}.get(sign.sub[1].text, spelling(target[-1].sup))
    if spelling(target[-1].sup) in ("+", "-"):
        target = (*target[:-1], target[-1]._replace(sup=()))
    point = _end(reader, target)
    sides = (1,) if isinstance(point, Infinity) else {"+": (1,), "-": (-1,)}.get(side, (1, -1))
    end = next((k for k, atom in enumerate(rest) if k and atom.text == r"\lim"), len(rest))
    end -= end > 0 and rest[end - 1].text in (r"\cdot", "/")
    reader.uses.add("limit")
    with reader.binding(symbol_key(variable)) as name:
        body = reader.product(rest[:end], sign.position)
    body = reader.captured(body, symbol_key(variable), Bound(name))
    ends = body.args[2:] if isinstance(body, Integral) else ()
    if Bound(name) in ends and sum(name in each.indices for each in body.children) == 1 == len(
        sides
    ):
        # This is how an improper integral is defined.
        return Integral(*body.args[:2], *(point if e is Bound(name) else e for e in ends)), rest[
            end:
        ]
    is_whole = isinstance(point, Infinity) and variable.text in tuple("nmkNM")
    return Limit(body, name, point, sides, is_whole), rest[end:]
