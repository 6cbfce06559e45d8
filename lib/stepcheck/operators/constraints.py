"""Free symbols that must meet constraints.

Constants are drawn with no constraint, and that point is projected onto the solutions of the
linear equations. If it then breaks an inequality, it is drawn again (rejection sampling). The
arithmetic is on random variables, so if an equation involves the sample, the solution does too.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from fractions import Fraction
from typing import Any

from stepcheck.arithmetic.values import Exact, Values, exactly
from stepcheck.cases.draws import Key
from stepcheck.errors import Undefined, Unmet, Unreadable
from stepcheck.operators.algebra import Degree, constant_value, subtract, table
from stepcheck.operators.node import Evaluator, Indices, Linear, Node, Shape, degrees, walk
from stepcheck.operators.symbols import Symbol, integers

ATTEMPTS = 200
Point = list[Values]


class Unknown(Symbol):
    """A constant inside its own constraints."""

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        return _look_up(case.unknowns, (self.name, *place, *cell))


def _look_up(values: Any, key: Key) -> Values:
    if key not in values:
        raise Undefined(f"asks for term {key[-1]} of a sequence that does not have it")
    return values[key]


class Solved(Node):
    """Solved(constraints, unknown): a constant that meets its constraints."""

    @property
    def operands(self) -> list[Node]:
        return [self.args[1]]

    def free_indices(self) -> set[str]:
        return {*self.args[1].indices}

    def find_shape(self) -> Shape:
        return self.args[1].shape

    @property
    def label(self) -> str:
        return self.args[1].label

    def degree(self, of: Degree) -> float:
        return 0

    def value(self, case: Evaluator, at: Indices) -> Any:
        problem, unknown = self.args
        solution, key = case.value(problem, {}), (unknown.name, *unknown.place(case, at))
        if not self.shape:
            return _look_up(solution, key)
        return table(case, at, self.shape, lambda *cell: _look_up(solution, (*key, *cell)))


class Constraints(Node):
    """Constraints(whether whole numbers, how many unknowns, *unknowns, *relations)"""

    def free_indices(self) -> set[str]:
        return set()

    def find_shape(self) -> Shape:
        degree = degrees(lambda node: isinstance(node, Unknown) and node in self.args)
        if any(max(map(degree, test.children)) > 1 for test in self.equations):
            raise Unreadable("equations that constrain a symbol must be linear in it")
        return ()

    @property
    def equations(self) -> list[Node]:
        return [test for test in self.args[2 + self.args[1] :] if test.args[0] == "="]

    @property
    def has_free_coefficients(self) -> bool:
        return any(node.free and not isinstance(node, Unknown) for node in walk(self.equations))

    def value(self, case: Evaluator, at: Indices) -> dict[Key, Values]:
        is_whole, count, *nodes = self.args
        unknowns, tests = nodes[:count], nodes[count:]
        keys = [key for unknown in unknowns for key in _keys(case, unknown)]

        def evaluate(point: Point, nodes: Sequence[Node]) -> list[Values]:
            inner = copy(case)
            inner.drawn, inner.unknowns = {}, dict(zip(keys, point, strict=True))
            found = [inner.columns([n], one) for n in nodes for one in inner.every(n.indices)]
            case.work = inner.work
            return [value for values in found for value in values]

        residuals = [subtract(*test.args[1:]) for test in self.equations]
        bounds = [test for test in tests if test.args[0] != "="]
        # Finding the coefficients is the slow part, so they are cached: for one draw if they
        # involve other free symbols, and otherwise for all draws.
        known = case.drawn if self.has_free_coefficients else case.known
        if (self, "equations") not in known:
            units: list[Point] = [[Exact([int(k == one)]) for k in keys] for one in (None, *keys)]
            found = [evaluate(unit, residuals) for unit in units] if residuals else [[]]
            known[self, "equations"] = _orthogonal_equations(found)
        near = sorted({x for node in walk(bounds) if (x := constant_value(node)) is not None})
        pinned = all(_drawn_as(key, is_whole) in case.draw.pinned for key in keys)
        for attempt in range(1 if pinned else ATTEMPTS):
            point: Point = [exactly(_draw(case, key, is_whole, attempt, near)) for key in keys]
            for normal, offset, scale in known[self, "equations"]:
                point = _subtract_multiple(point, (_dot(normal, point) + offset) * scale, normal)
            if any(any(each.signs()) for each in evaluate(point, residuals)):
                if not case.draw.generic:
                    raise Unmet
                raise Unreadable("the equations that constrain a symbol do not agree")
            if is_whole and any(each.at(0).denominator > 1 for each in point):
                continue
            try:
                if all(0 not in holds.signs() for holds in evaluate(point, bounds)):
                    return dict(zip(keys, point, strict=True))
            except Undefined:
                continue
        raise Unmet


def _keys(case: Evaluator, unknown: Unknown) -> list[Key]:
    """A key for each number in an unknown, which may be a sequence or a matrix."""
    cells: list[Key] = [()]
    if unknown.shape:
        height, width = (case.whole(size, {}) for size in unknown.shape)
        cells = [(r + 1, c + 1) for r in range(height) for c in range(width)]
    case.spend(len(cells) ** 2)
    places = [unknown.place(case, one) for one in case.every(unknown.indices)]
    return [(unknown.name, *place, *cell) for place in places for cell in cells]


def _drawn_as(key: Key, is_whole: bool) -> Key:
    return (key[0], "whole" if is_whole else "constrained", *key[1:])


def _draw(case: Evaluator, key: Key, is_whole: bool, attempt: int, near: list[Fraction]) -> Any:
    if not is_whole:
        return case.draw.number(_drawn_as(key, is_whole), attempt, near)
    options: Sequence[int] = integers(case, attempt)
    if near and attempt > 40 and attempt % 2:
        options = [int(mark) + step for mark in near for step in range(-3, 4)]
    return case.draw.whole(_drawn_as(key, is_whole), options, attempt)


class Guarded(Linear):
    """Guarded(value, *relations): the value, in a case where the relations hold everywhere."""

    def free_indices(self) -> set[str]:
        return {*self.args[0].indices}

    @property
    def operands(self) -> list[Node]:
        return [self.args[0]]

    def find_shape(self) -> Shape:
        return self.args[0].shape

    def value(self, case: Evaluator, at: Indices) -> Any:
        for test in self.args[1:]:
            if any(0 in case.value(test, one).signs() for one in case.every(test.indices)):
                raise Unmet
        return case.value(self.args[0], at)


def _orthogonal_equations(residuals: list[Point]) -> list[tuple[Point, Values, Values]]:
    """Orthogonalise linear equations by Gram–Schmidt, so that each can be imposed separately.

    `residuals` holds each equation's left side minus its right: at zero, then at each unit vector.
    Each result is (normal, offset, 1 / |normal|²), for the equation normal · point + offset = 0.
    """
    equations: list[tuple[Point, Values, Values]] = []
    for offset, *at_units in zip(*residuals, strict=True):
        normal = [value - offset for value in at_units]
        for other, other_offset, scale in equations:
            overlap = _dot(normal, other) * scale
            normal = _subtract_multiple(normal, overlap, other)
            offset = offset - overlap * other_offset
        length = _dot(normal, normal)
        if any(length.signs()) or (equations and any(offset.signs())):
            equations.append((normal, offset, length.power(-1)))
    return equations


def _dot(left: Point, right: Point) -> Values:
    return sum((a * b for a, b in zip(left, right, strict=True)), Exact([0]))


def _subtract_multiple(point: Point, distance: Values, direction: Point) -> Point:
    return [a - distance * b for a, b in zip(point, direction, strict=True)]
