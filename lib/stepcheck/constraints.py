"""Drawing free symbols so that they meet their constraints.

The symbols are first drawn with no constraint, and that point is projected onto the solutions of
the linear equations. If it then breaks an inequality, it is drawn again (rejection sampling).
The arithmetic is on random variables, so if an equation involves the sample, the solution does too.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from stepcheck import draws
from stepcheck.errors import Unreadable
from stepcheck.tree import (
    FREE_SYMBOLS,
    MINUS_ONE,
    Node,
    add,
    covariance,
    make,
    multiply,
    power,
    subtract,
    walk,
)
from stepcheck.values import Values

if TYPE_CHECKING:
    from stepcheck.evaluate import Evaluator

ATTEMPTS = 400
Point = list[Values]


def solve(
    outer: Evaluator, kind: str, unknowns: Sequence[Node], tests: Sequence[Node]
) -> dict[Any, Values]:
    """Values of the `unknowns` that satisfy all the relations in `tests`."""
    space = outer.space
    keys = [(u.args[0], *one.values()) for u in unknowns for one in outer.every(u.indices)]

    def evaluate(point: Point, nodes: Sequence[Node]) -> list[Any]:
        inner = type(outer)(space, outer.draw, dict(zip(keys, point, strict=True)))
        return [inner.value(node, one) for node in nodes for one in inner.every(node.indices)]

    residuals = [subtract(*test.args[1:]) for test in tests if test.args[0] == "="]
    # Finding the coefficients is the slow part, so they are cached: for one draw if they involve
    # other free symbols, and otherwise for all draws.
    known = outer.drawn if _uses_other_symbols(residuals) else space.known
    if (*unknowns, *residuals, "equations") not in known:
        units = [[Values([int(key == one)]) for key in keys] for one in (None, *keys)]
        known[(*unknowns, *residuals, "equations")] = _orthogonal_equations(
            [evaluate(unit, residuals) for unit in units]
        )
    draw: Any = draws.integer if kind == "integer" else draws.constant
    for attempt in range(ATTEMPTS):
        point = [Values.of([draw(space, outer.draw, key[0], key[1:], attempt)]) for key in keys]
        for normal, offset, scale in known[(*unknowns, *residuals, "equations")]:
            point = _subtract_multiple(point, (_dot(normal, point) + offset) * scale, normal)
        if any(any(each.signs()) for each in evaluate(point, residuals)):
            raise Unreadable("equations that constrain a symbol must be linear in it, and agree")
        if all(all(holds) for holds in evaluate(point, [t for t in tests if t.args[0] != "="])):
            return dict(zip(keys, point, strict=True))
    raise Unreadable("no values could be found that meet the constraints of a `let` line")


def reshaped(variable: Node, sign: str, left: Node, target: Node) -> Node | None:
    """`variable`, transformed so that `left sign target` holds; None if no rule here does that.

    For example, X - E[X] + 3 satisfies E[X] = 3. Other rules set a bound, variance or covariance.
    """
    if variable in walk([target]):
        return None
    if left is variable and sign in ("<", ">", r"\le", r"\ge"):
        size = make("absolute", variable)
        gap = power(size, MINUS_ONE) if sign in "<>" else size  # a reciprocal is never zero
        return add(target, gap) if sign in (">", r"\ge") else subtract(target, gap)
    if sign != "=":
        return None
    if left.op == "mean" and left.args[0] is variable and variable not in walk(left.args[1:]):
        return add(subtract(variable, left), target)
    if left is covariance(variable, variable, []):
        mean, scale = make("mean", variable), make("root", multiply(target, power(left, MINUS_ONE)))
        return add(mean, multiply(scale, subtract(variable, mean)))
    for other in walk([left]):
        pairs = covariance(variable, other, []), covariance(other, variable, [])
        if left in pairs and variable not in walk([other]):
            slope = multiply(subtract(target, left), power(covariance(other, other, []), MINUS_ONE))
            return add(variable, multiply(slope, subtract(other, make("mean", other))))
    return None


def _uses_other_symbols(nodes: Sequence[Node]) -> bool:
    return any(node.op in FREE_SYMBOLS - {"unknown"} or node.op == "solved" for node in walk(nodes))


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
            normal, offset = (
                _subtract_multiple(normal, overlap, other),
                offset - overlap * other_offset,
            )
        length = _dot(normal, normal)
        if any(length.numerators) or (equations and any(offset.numerators)):
            equations.append((normal, offset, length.reciprocal()))
    return equations


def _dot(left: Point, right: Point) -> Values:
    return sum((a * b for a, b in zip(left, right, strict=True)), Values([0]))


def _subtract_multiple(point: Point, distance: Values, direction: Point) -> Point:
    return [a - distance * b for a, b in zip(point, direction, strict=True)]
