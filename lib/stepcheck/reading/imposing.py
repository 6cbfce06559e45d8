"""Making a constraint or an assumption true, by transforming one of the symbols in it.

For example, X - E[X] + 3 can be any random variable whose mean is 3. After all the
transformations, the constraints are tested again, in case a later one has undone an earlier one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import (
    EACH,
    ONE,
    TWO,
    ZERO,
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
from stepcheck.operators.matrices import factor_of, sizes, transpose
from stepcheck.operators.moments import Distributed, Event, Mean, covariance
from stepcheck.operators.node import Node, Shape, substitute, walk
from stepcheck.operators.sums import bare, term
from stepcheck.operators.symbols import Constant, Independent, Normal
from stepcheck.reading.events import complement, event, is_event
from stepcheck.reading.reader import Reader
from stepcheck.reading.scope import Scope, index_letter, index_letters, name_key, symbol_key
from stepcheck.reading.statements import SIGNS, Claim, claim, statements
from stepcheck.tex.layout import Atom, Row, spelling, split
from stepcheck.tex.parser import parse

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


def reshaped(variable: Node, test: Node) -> Node | None:
    """`variable`, transformed so that `test` holds; None if no rule here does that."""
    if isinstance(test, Distributed):
        return _normal_like(variable, test)
    sign, left, target = test.args
    if left is not variable and target is variable:
        flipped = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", "=": "="}
        return (
            reshaped(variable, Relation(flipped[sign], target, left)) if sign in flipped else None
        )
    if variable in walk([target]):
        return None
    if left is variable and sign in ("<", ">", r"\le", r"\ge"):
        gap = (
            reciprocal(Absolute(variable)) if sign in "<>" else Absolute(variable)
        )  # 1/x is never 0
        return add(target, gap) if sign in (">", r"\ge") else subtract(target, gap)
    if sign != "=":
        return None
    if left is variable:
        return target
    givens = dict.fromkeys(node.args[1:] for node in walk([left]) if isinstance(node, Mean))
    for given in (each for each in givens if variable not in walk(each)):
        if changed := _with_moment(variable, left, target, given):
            return changed
    return None


def _with_moment(variable: Node, left: Node, target: Node, given: Sequence[Node]) -> Node | None:
    mean = Mean(variable, *given)
    if left is mean:
        return add(subtract(variable, mean), target)
    if variable.shape and variable.shape[1] is not ONE:
        return None
    scale = (
        multiply(factor_of(target), whole(factor_of(left), -1))
        if left.shape[:1] == left.shape[1:]
        else ONE
    )
    if left is covariance(variable, variable, given):
        return add(mean, multiply(scale, subtract(variable, mean)))
    if left in (
        Mean(multiply(variable, transpose(variable)), *given),
        _mean_square(variable, given),
    ):
        return multiply(scale, variable)
    for other in walk([left], stop=lambda node: node is variable):
        if (
            variable in walk([other])
            or (other.shape and other.shape[1] is not ONE)
            or not _random_in(other)
        ):
            continue
        centre = Mean(other, *given)
        for moment, direction in (
            (lambda a, b: covariance(a, b, given), subtract(other, centre)),
            (lambda a, b: Mean(multiply(a, transpose(b)), *given), other),
        ):
            # Add the multiple of the other variable that gives the moment its value.
            for found, turn in (
                (moment(variable, other), multiply),
                (moment(other, variable), transpose),
            ):
                if left is found:
                    slope = multiply(turn(subtract(target, left)), whole(moment(other, other), -1))
                    return add(variable, multiply(slope, direction))
    return None


def _mean_square(variable: Node, given: Sequence[Node]) -> Node | None:
    return None if variable.shape else Mean(whole(variable, 2), *given)


def _random_in(node: Node) -> set[Node]:
    """The random symbols that an expression depends on."""
    if isinstance(node, Mean):
        return {symbol for given in node.args[1:] for symbol in _random_in(given)}
    return {node} if node.random else {s for each in node.operands for s in _random_in(each)}


def _normal_like(variable: Node, test: Distributed) -> Node | None:
    if test.args[0] is not variable or test.args[1] != "normal":
        return None
    if variable.indices or not _random_in(variable):  # that would not say how its terms are related
        return None
    standard = Normal(min(str(node.args[0]) for node in _random_in(variable)), *sizes(variable))
    return _normal(standard, *test.parameters)


def _normal(standard: Node, mean: Node, variance: Node) -> Node:
    return add(multiply(factor_of(variance), standard), mean)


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
        for name in numbers if len(index_letters(names[0])) < 2 else ():
            variable = Reader(scope).symbol(name)
            if meaning := _imposed(variable, tests):
                if is_independent and not _random_in(meaning) <= _random_in(variable):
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
    letter = index_letter(name)
    give(scope, name, term(meaning, letter, EACH) if letter else meaning)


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
        meanings.append(free if variance is None else _normal(standard, mean, variance))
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


def assumed(scope: Scope, one: Claim, assumptions: Sequence[str]) -> Claim:
    """The claim, in a model that makes these assumptions true. Each is TeX, read in this scope."""
    if not all(each.signs for tex in assumptions for each in statements(parse(tex))):
        raise Unreadable("there is a part with no relation, such as = or <")
    stated = [
        claim(scope, statement.sides[k], sign, statement.sides[k + 1], statement.conditions)
        for tex in assumptions
        for statement in statements(parse(tex))
        for k, sign in enumerate(statement.signs)
    ]
    # An equation such as y = Xβ + u comes first, so that y follows what the others do to u.
    stated.sort(key=lambda each: not any(node is each.relation.args[1] for _, node in each.parts))
    tests = [each.relation for each in stated]
    for each in stated:
        test = each.relation
        symbols = [node for row, node in each.parts if len(row) == 1 and node.drawn]
        # Only a declared symbol can be changed, and a sequence only in all its terms at once.
        declared = {scope.meanings[key] for key in scope.sources}
        symbols = [
            node
            for node in symbols
            if node in each.nodes
            and (bare(node) in declared or isinstance(node, Constant))
            and (node.indices or not bare(node).indices)
        ]
        for variable in symbols if not each.conditions else ():
            if len(variable.indices) < 2 and (meaning := reshaped(variable, test)):
                if one.differentiates and test.args[1] is variable and not _random_in(variable):
                    raise Unreadable("an equation cannot be assumed under a derivative: use :=")
                if _is_tied(variable, meaning):
                    raise Unreadable("an assumption cannot tie independent variables together")
                change = {bare(variable): _as_sequence(meaning, variable)}
                one, tests = one.substituted(change), [substitute(t, change) for t in tests]
                break
        else:
            if not isinstance(test, Relation) or each.conditions:
                raise Unreadable("the checker has no way to make this assumption hold")
    for law in (test for test in tests if isinstance(test, Distributed)):
        others = {node for node in one.nodes if node.random} - {*walk([law])}
        if others and any(isinstance(node, Normal) for node in one.nodes):
            raise Unreadable("the normal variable must be given every other random symbol")
    kept = [test for test in tests if isinstance(test, Relation) and {*walk([test])} & {*one.nodes}]
    met = Relation("=", Guarded(ZERO, *kept), ZERO)
    return replace(one, conditions=(*one.conditions, met)) if kept else one


def _is_tied(variable: Node, meaning: Node) -> bool:
    """Whether this meaning would take away the independence, or the law, that was declared."""
    own = [node for node in _random_in(variable) if isinstance(node, Independent | Normal)]
    shares_a_law = any(isinstance(n, Independent) and n.name[1] and not n.indices for n in own)
    return bool(own) and (shares_a_law or not _random_in(meaning) <= _random_in(variable))


def _as_sequence(meaning: Node, variable: Node) -> Node:
    return term(meaning, variable.indices[0], EACH) if variable.indices else meaning
