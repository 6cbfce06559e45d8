"""Derivatives, which are symbolic, and integrals, infinite sums and limits, which are numerical."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise
from typing import Any

from stepcheck.arithmetic.balls import INFINITY, Ball, precision
from stepcheck.arithmetic.values import Rounded, Values, exactly, labels
from stepcheck.errors import OutOfDomain, OutOfReach, Undefined, Unreadable
from stepcheck.operators.algebra import (
    ONE,
    ZERO,
    Add,
    Bound,
    Differential,
    Number,
    Relation,
    Root,
    add,
    fitted,
    multiply,
    negative,
    subtract,
)
from stepcheck.operators.functions import Function, Power
from stepcheck.operators.matrices import Entry, Tabulated
from stepcheck.operators.moments import outside_means, refuse_kinks
from stepcheck.operators.node import (
    Evaluator,
    Indices,
    Linear,
    Node,
    Shape,
    substitute,
    walk,
    working,
)

# Where to look for the kinks and peaks of an integrand, as well as evenly across a finite range.
GRID = [
    Decimal(f"{sign}{size}")
    for sign in "+-"
    for size in ["0.031", "0.37", "1.1", "2.9", "7.3", "31", "997", "1e6"]
]
MOST_CUTS = 14


def differential(root: Node, variable: Node, change: Node = ONE) -> Node:
    """How `root` changes when `variable` changes by `change`, to first order."""
    done = {variable: change}

    def d(node: Node) -> Node:
        if node not in done:
            depends = variable in working([node])
            done[node] = fitted(node.derivative(d) if depends else ZERO, node.shape)
        return done[node]

    return d(root)


def derivative(root: Node, variable: Node, transposed: bool = False) -> Node:
    """The derivative by a number, vector or matrix, or by the transpose of one.

    That of a number has the shape of what is under the line. That of a column by a row is the
    Jacobian, and that of a row by a column is its transpose.
    """
    if not variable.shape:
        return differential(root, variable)
    row, column, *cell = (f"{name} of {root.height}" for name in ("row", "column", "r", "c"))
    below = variable.shape[::-1] if transposed else variable.shape
    moved: list[Node] = [Bound(row), Bound(column)]
    entry: list[Node] = []
    shape = below
    if root.shape and root.shape[1] is ONE and below[0] is ONE:
        moved, entry, shape = [ONE, Bound(column)], [Bound(row), ONE], (root.shape[0], below[1])
    elif root.shape and root.shape[0] is ONE and below[1] is ONE:
        moved, entry, shape = [Bound(row), ONE], [ONE, Bound(column)], (below[0], root.shape[1])
    elif root.shape:
        message = r"books lay this derivative out in two ways; put a column over a row, \partial b'"
        raise Unreadable(message)
    tests = map(Relation, "==", map(Bound, cell), moved[::-1] if transposed else moved)
    change = differential(root, variable, Tabulated(multiply(*tests), *cell, *variable.shape))
    return Tabulated(Entry(change, *entry) if entry else change, row, column, *shape)


class Within(Linear):
    """Within(derivative, function): the derivative, but only where the function has a value."""

    def find_shape(self) -> Shape:
        return self.args[0].shape

    @property
    def operands(self) -> list[Node]:
        return [self.args[0]]

    def value(self, case: Evaluator, at: Indices) -> Any:
        try:
            case.value(self.args[1], at)
        except OutOfDomain as error:  # the derivative of log x is claimed only where x > 0
            raise Undefined(str(error)) from None
        return case.value(self.args[0], at)


def within(change: Node, function: Node) -> Node:
    has_domain = any(isinstance(node, Function | Power | Root) for node in working([function]))
    if not has_domain or any(
        isinstance(node, Numerical | Antiderivative) for node in walk([function])
    ):
        return change
    return Within(change, function)


class Antiderivative(Node):
    """Antiderivative(body, variable): an integral with no limits. Only its derivative is known."""

    def value(self, case: Evaluator, at: Indices) -> Values:
        raise Unreadable("an integral with no limits can be added or scaled, and nothing else")

    def derivative(self, d: Differential) -> Node:
        body, variable = self.args
        if d(variable) is ZERO:
            return Antiderivative(d(body), variable)
        return multiply(body, d(variable))


class Infinity(Node):
    """Infinity(1 or -1), as the end of a range."""

    def value(self, case: Evaluator, at: Indices) -> Values:
        raise Unreadable(r"\infty can only be the end of a range, or the value of a limit")


class Numerical(Node):
    """Numerical(body, bound variable, *the rest): it evaluates its body many times."""

    def free_indices(self) -> set[str]:
        body, name, *rest = self.args
        outside = {index for each in rest if isinstance(each, Node) for index in each.indices}
        return {*body.indices} - {name} | outside

    def end(self, case: Evaluator, at: Indices, node: Node) -> Decimal:
        if isinstance(node, Infinity):
            return INFINITY * node.args[0]
        return _ball(case.value(node, at)).centre

    def curve(self, case: Evaluator, at: Indices, node: Node) -> Callable[[Decimal], Ball]:
        return lambda x: _ball(case.value_at(node, at, self.args[1], Rounded([Ball(x)])))


def _ball(values: Values) -> Ball:
    if len(values) > 1 and len(set(values.keys())) > 1:
        raise Unreadable("an integral, a limit or an infinite sum cannot have a random term")
    return values.rounded().numbers[0]


class Integral(Numerical):
    """Integral(body, bound variable, from, to)"""

    def value(self, case: Evaluator, at: Indices) -> Values:
        from stepcheck.arithmetic import analysis  # loads mpmath

        body = self.args[0]
        start, end = (self.end(case, at, each) for each in self.args[2:])
        if start == end:
            return exactly(0)
        cuts = self._cuts(case, at, min(start, end), max(start, end))
        nested = self.passing or any(isinstance(n, Integral) and n.passing for n in walk([body]))
        area = analysis.integral(self.curve(case, at, body), cuts, nested)
        return Rounded([area if start < end else -area])

    def _cuts(self, case: Evaluator, at: Indices, low: Decimal, high: Decimal) -> list[Decimal]:
        """The ends, and each point at which a part of the body is zero: a kink, peak or pole."""
        from stepcheck.arithmetic import analysis

        body, name = self.args[:2]
        nodes = [node for node in walk([body]) if name in node.indices]
        parts: list[Node] = [
            node for node in nodes if isinstance(node, Add | Bound) and node is not body
        ]
        parts += [subtract(*node.args[1:]) for node in nodes if isinstance(node, Relation)]
        parts += [node.args[0] for node in nodes if node.kinked and not isinstance(node, Relation)]
        for bell in (n for n in nodes if isinstance(n, Function) and n.args[1] == "exp"):
            with suppress(Unreadable):
                parts.append(differential(bell.args[0], Bound(name)))
        grid = [x for x in GRID if low < x < high]
        if (high - low).is_finite():
            grid += [low + (high - low) * Decimal(k + 0.0001) / Decimal("8.0002") for k in range(9)]
        else:
            grid += [edge + x for edge in (low, high) for x in GRID if low < edge + x < high]
        cuts = {low, high}
        for part in sorted(dict.fromkeys(parts), key=lambda part: part.height):
            if part.shape or not {*part.indices} <= {*at, name}:
                continue
            curve = self.curve(case, at, part)
            try:
                signs = [(x, curve(x).sign) for x in sorted({*grid, *cuts} - {low, high})]
                for (a, before), (b, after) in pairwise(pair for pair in signs if pair[1]):
                    if before != after:
                        cuts.add(analysis.zero_between(curve, a, b))
            except ArithmeticError:
                continue
        found = sorted(cuts)
        found = found[:1] + [b for a, b in pairwise(found) if b - a > Decimal("1e-25")]
        if len(found) > MOST_CUTS:
            raise OutOfReach("an integrand here turns too often to be integrated accurately")
        return found

    def derivative(self, d: Differential) -> Node:
        body, name, start, end = self.args
        inside = d(body)
        refuse_kinks(body, d)
        terms: list[Node] = [ZERO if inside is ZERO else Integral(inside, name, start, end)]
        for edge, signed in ((end, lambda node: node), (start, negative)):
            if d(edge) is not ZERO:
                terms.append(signed(multiply(substitute(body, {Bound(name): edge}), d(edge))))
        return add(*terms)


class Series(Numerical):
    """Series(body, index name, first): a sum to infinity."""

    def value(self, case: Evaluator, at: Indices) -> Values:
        from stepcheck.arithmetic import analysis

        body, name, first = self.args

        start = case.whole(first, at)
        own = {abs(int(node.fraction)) for node in walk([body]) if isinstance(node, Number)}
        far = [
            k + step
            for k in {10**4, 10**6, *own, *(2 * k for k in own)}
            if k > 100
            for step in (0, 1)
        ]
        # Where the terms are random, it is summed once for each value of the symbols in them.
        random = [node for node in outside_means([body]) if node.random]
        groups = labels(
            [x for n in random for one in case.every(n.indices) for x in case.columns([n], one)]
        )

        def total(outcome: int) -> Ball:
            return analysis.series(
                lambda k: _ball(case.value(body, {**at, name: k}).pick([outcome])), start, far
            )

        outcomes = {group: k for k, group in enumerate(groups or [0])}
        return Rounded(list(map(total, outcomes.values()))).pick(groups or [0])

    def derivative(self, d: Differential) -> Node:
        return Series(d(self.args[0]), *self.args[1:])


class Limit(Numerical):
    """Limit(body, bound variable, point, the sides it is approached from, if by whole numbers)"""

    def value(self, case: Evaluator, at: Indices) -> Values:
        from stepcheck.arithmetic import analysis

        body, name, point, sides, by_whole_numbers = self.args
        # Constants are computed afresh, as those in the caches have too few digits.
        close = Evaluator(case.space, case.draw, careful=True)
        close.smooth, close.careful = True, case.careful

        def curve(x: Decimal) -> Ball:
            exact = exactly(int(x)) if by_whole_numbers else Rounded([Ball(x)])
            return _ball(close.value_at(body, at, name, exact))

        with precision(analysis.LIMIT_DIGITS):
            target = self.end(close, at, point)
        result = analysis.limit(curve, target, sides, by_whole_numbers)
        case.spend(20 * close.work)
        return Rounded([result])
