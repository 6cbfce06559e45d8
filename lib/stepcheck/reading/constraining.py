"""The `with` of a `let` line, for random variables and events.

The constraints are imposed in order and then tested, in case a later one has undone an earlier one.
"""

from collections.abc import Callable, Sequence

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import (
    EACH,
    ONE,
    TWO,
    Absolute,
    Bound,
    Relation,
    add,
    multiply,
    reciprocal,
    subtract,
    whole,
)
from stepcheck.operators.constraints import Guarded
from stepcheck.operators.matrices import factor_of
from stepcheck.operators.moments import Distributed, Event, Mean, covariance
from stepcheck.operators.node import Node, Shape, substitute
from stepcheck.operators.sums import bare, term
from stepcheck.operators.symbols import Constant, Normal
from stepcheck.reading.events import complement, event, is_event
from stepcheck.reading.imposing import normal_with, random_in, reshaped
from stepcheck.reading.reader import Reader
from stepcheck.reading.scope import Scope, index_letters, name_key, stored_indices, symbol_key
from stepcheck.reading.statements import claim
from stepcheck.tex.layout import Atom, Row, spelling, split
from stepcheck.tex.sentences import SIGNS

Give = Callable[[Scope, Atom, Node], None]


def relations(scope: Scope, rows: Sequence[Row]) -> list[Node]:
    """Read constraints. Any undeclared letter in them is a constant from now on."""
    found = []
    for row in rows:
        signs, sides = [atom for atom in row if atom.text in SIGNS], split(row, *SIGNS)
        if not signs or any(sign.text == ":=" for sign in signs):
            raise Unreadable("a condition needs a relation, such as = or <", row[0].position)
        for k, sign in enumerate(signs):
            one = claim(scope, sides[k], sign, sides[k + 1], [])
            found.append(one.relation)
            for leaf in (bare(node) for _, node in one.parts):
                if isinstance(leaf, Constant) and len(leaf.indices) < 2:
                    scope.meanings.setdefault(leaf.name, leaf)
    return found


def constrain(scope: Scope, kind: str, names: list[Atom], rows: list[Row], give: Give) -> None:
    """Impose each constraint on the last of the names that allows it."""
    is_independent = "iid" in kind or "independent" in kind
    for row in rows:
        if not is_independent and _constrain_event(scope, names, row, give):
            continue
        tests = relations(scope, [row])
        if any(isinstance(test, Distributed) for test in tests):
            raise Unreadable("declare a normal variable with let normal", row[0].position)
        numbers = [a for a in reversed(names) if not isinstance(scope.meanings[name_key(a)], Event)]
        for name in numbers:
            variable = Reader(scope).symbol(name)
            if meaning := _imposed(variable, tests):
                if is_independent and not random_in(meaning) <= random_in(variable):
                    raise Unreadable(
                        "a constraint cannot tie independent variables together", row[0].position
                    )
                # Names that share a distribution share its constraints.
                shares = "iid" in kind and not index_letters(name)
                for other in [a for a in names if not index_letters(a)] if shares else [name]:
                    _redefine(
                        scope,
                        other,
                        substitute(meaning, {variable: Reader(scope).symbol(other)}),
                        give,
                    )
                break
        else:
            if any(not isinstance(t, Relation) or t.args[0] == "=" for t in tests):
                message = (
                    "a random variable's constraint must be its mean, variance, covariance or a "
                    r"bound, as in E[v_i \mid x_i] = 0, Cov(X, Y) = 0 or X > 0"
                )
                raise Unreadable(message, row[0].position)
    guard(scope, names, rows, give)


def _imposed(variable: Node, tests: list[Node]) -> Node | None:
    if len(tests) == 1:
        return reshaped(variable, tests[0])
    if len(tests) == 2 and tests[0].args[2] is variable is tests[1].args[1]:
        # Between two bounds: 2|X| / (1 + X²) can be any variable from 0 to 1.
        start, end = tests[0].args[1], tests[1].args[2]
        share = multiply(TWO, Absolute(variable), reciprocal(add(ONE, whole(variable, 2))))
        return add(start, multiply(subtract(end, start), share))
    return None


def guard(scope: Scope, names: list[Atom], rows: list[Row], give: Give) -> None:
    tests = [test for test in relations(scope, rows) if isinstance(test, Relation)]
    for name in names if tests else ():
        meaning = scope.meanings[name_key(name)]
        if isinstance(meaning, Event):
            scope.give(name_key(name), Event(Guarded(meaning.args[0], *tests)))
        else:
            give(scope, name, Guarded(meaning.args[0] if name.sup else meaning, *tests))


def _redefine(scope: Scope, name: Atom, meaning: Node, give: Give) -> None:
    for letter, stored in zip(index_letters(name), stored_indices(name), strict=True):
        meaning = term(meaning, letter, stored)
    give(scope, name, meaning)


def _constrain_event(scope: Scope, names: list[Atom], row: Row, give: Give) -> bool:
    r"""Impose A \subset B or A \cap B = \emptyset, by taking outcomes out of A."""
    sides, reader = split(row, "=", r"\subset"), Reader(scope)
    if len(sides) != 2 or not is_event(reader, sides[0]):
        return False
    if spelling(sides[1]) == r"\emptyset":
        forbidden = event(reader, sides[0], row[0].position)
    else:
        inner, outer = (event(reader, side, row[0].position) for side in sides)
        forbidden = multiply(inner, complement(outer))
    name = next((name for name in names if symbol_key(name) == symbol_key(row[0])), None)
    if name is None or name.sub and index_letters(name):
        raise Unreadable(r"write this as A \subset B or A \cap B = \emptyset", row[0].position)
    give(scope, name, Event(multiply(event(reader, (name,), 0), complement(forbidden))))
    return True


def declare_normal(
    scope: Scope, names: list[Atom], shape: Shape, rows: list[Row], give: Give
) -> None:
    """Each is a mean plus a multiple of a standard normal. What `rows` do not say is free."""
    for name in names:
        give(scope, name, Normal(name_key(name), *shape, *[EACH] * len(index_letters(name))))
    tests = {row: relations(scope, [row])[0] for row in rows}
    meanings = []
    for name in names:
        standard = Reader(scope).symbol(name)
        key, indices = name_key(name), list(map(Bound, standard.indices))
        mean: Node = Constant(f"mean of {key}", *shape, *indices)
        spread = Constant(f"spread of {key}", shape[0], shape[0], *indices)
        variance = None
        for row, test in list(tests.items()):
            if isinstance(test, Distributed) and test.args[:2] == (standard, "normal"):
                mean, variance = test.parameters
            elif test.args[:2] == ("=", Mean(standard)):
                mean = test.args[2]
            elif test.args[:2] == ("=", covariance(standard, standard)):
                variance = test.args[2]
            else:
                continue
            del tests[row]
        free = add(multiply(spread, standard), mean)
        meanings.append(free if variance is None else normal_with(standard, mean, variance))
    for name, meaning in zip(names, meanings, strict=True):
        _redefine(scope, name, meaning, give)
    if any(not isinstance(test, Relation) or test.args[0] != "=" for test in tests.values()):
        raise Unreadable(
            "a normal variable can have a stated mean, variance or covariance", rows[0][0].position
        )
    if tests:
        _correlate(scope, names, list(tests), give)
        guard(scope, names, rows, give)


def _correlate(scope: Scope, names: list[Atom], rows: list[Row], give: Give) -> None:
    """Give two normal variables a covariance, and leave their means and variances as they are."""
    for row in rows:
        test = relations(scope, [row])[0]
        for name in reversed(names):
            variable = Reader(scope).symbol(name)
            if moved := reshaped(variable, test):
                centred = subtract(variable, Mean(variable))
                shift = subtract(moved, variable)
                before, added = covariance(variable, variable), covariance(shift, shift)
                scale = multiply(factor_of(subtract(before, added)), whole(factor_of(before), -1))
                _redefine(scope, name, add(Mean(variable), multiply(scale, centred), shift), give)
                break
