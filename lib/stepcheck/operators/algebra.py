"""Numbers, arithmetic and comparisons, and the matrices that arithmetic cannot do without."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import inf
from typing import Any

from stepcheck.arithmetic.balls import Ball
from stepcheck.arithmetic.matrices import Matrix, entries
from stepcheck.arithmetic.values import Exact, Rounded, Values, exactly
from stepcheck.errors import OutOfReach, Undefined, Unreadable
from stepcheck.operators.node import ANY, REAL, Evaluator, Indices, Node, Shape, once_for_each_node

Differential = Callable[[Node], Node]
Degree = Callable[[Node], float]
LARGEST_MATRIX = 12
TOO_SMALL = "a term here is too small to be seen at the precision of the tests"

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    r"\le": operator.le,
    r"\ge": operator.ge,
    r"\ne": operator.ne,
}
DEFINITE = {r"\succeq": r"\ge", r"\succ": ">"}  # and what each says of the principal minors


class Number(Node):
    """Number(numerator, denominator)"""

    @property
    def fraction(self) -> Fraction:
        return Fraction(*self.args)

    def value(self, case: Evaluator, at: Indices) -> Values:
        if case.careful and self.args[0]:  # the last digit of a long decimal is a term too
            ball = Ball.of(*self.args)
            return Rounded([Ball(ball.centre, finest=Ball.of(1, self.args[1]).centre)])
        return Exact([self.args[0]], self.args[1])


class Size(Node):
    """The sample size, n."""

    label = "n"

    def value(self, case: Evaluator, at: Indices) -> Values:
        return Exact([case.space.n])


class Bound(Node):
    """Bound(name): an index, or the variable of an integral or a limit."""

    def free_indices(self) -> set[str]:
        return {self.args[0]}

    def value(self, case: Evaluator, at: Indices) -> Values:
        name = self.args[0]
        return at[name] if name[0] == REAL else Exact([at[name]])


def number(value: int | Fraction) -> Node:
    return Number(value.numerator, value.denominator)


ZERO, ONE, TWO, MINUS_ONE, HALF = number(0), number(1), number(2), number(-1), Number(1, 2)
SIZE, EACH = Size(), Bound(ANY)


def size_terms(size: Node) -> Counter[str]:
    """A number of rows or columns as a sum of letters, so that k + 1 equals 1 + k."""
    if isinstance(size, Number) and size.args[1] == 1:
        return Counter({"": size.args[0]})
    terms: Counter[str] = Counter()
    if isinstance(size, Add):
        for term in size.args:
            terms.update(size_terms(term))
    elif isinstance(size, Multiply) and len(size.args) == 2 and isinstance(size.args[0], Number):
        terms.update(
            {name: size.args[0].args[0] * k for name, k in size_terms(size.args[1]).items()}
        )
    else:
        terms[getattr(size, "label", None) or "·".join(map(size_text, size.children))] = 1
    return terms


def size_text(size: Node) -> str:
    terms = sorted(size_terms(size).items(), key=lambda term: (not term[0], -term[1], term[0]))
    text = "".join(f"{k:+}{name}" for name, k in terms if k)
    return re.sub(r"(?<=[+-])1(?=[^\d+-])", "", text).removeprefix("+")  # 1n is n


def shape_text(shape: Shape) -> str:
    sizes = [size_text(size) for size in shape]
    return " × ".join(f"({s})" if {*s} & {*"+-"} else s for s in sizes) or "a number"


def same_size(first: Node, second: Node) -> bool:
    return first is second or size_text(first) == size_text(second)


def matrix_shape(rows: Node, columns: Node) -> Shape:
    """A 1 × 1 matrix is a number."""
    return () if rows is ONE and columns is ONE else (rows, columns)


def square(matrix: Node, action: str) -> Shape:
    if matrix.shape and not same_size(*matrix.shape):
        raise Unreadable(
            f"only a square matrix has {action}, and this is {shape_text(matrix.shape)}"
        )
    return matrix.shape


def table(case: Evaluator, at: Indices, shape: Shape, entry: Callable[[int, int], Values]) -> Any:
    """The matrix of this shape whose entries `entry` gives."""
    if not shape:
        return entry(1, 1)
    height, width = (case.whole(size, at) for size in shape)
    if min(height, width) < 1:
        raise Undefined("has a matrix with no rows or no columns")
    if max(height, width) > LARGEST_MATRIX:
        raise OutOfReach(f"a matrix may have at most {LARGEST_MATRIX} rows and columns")
    case.spend(height * width)
    return Matrix.of(height, width, entry)


class Filled(Node):
    """Filled(rows, columns, the number on the diagonal, the number off it)"""

    def find_shape(self) -> Shape:
        return matrix_shape(*self.args[:2])

    def value(self, case: Evaluator, at: Indices) -> Any:
        return table(case, at, self.shape, lambda r, c: exactly(self.args[2 if r == c else 3]))


class AnyIdentity(Node):
    """I with no subscript. It acts as 1 until it is added to a matrix, which gives its size."""

    def value(self, case: Evaluator, at: Indices) -> Values:
        return Exact([1])


@once_for_each_node
def is_unsized(node: Node) -> bool:
    """Whether it is a multiple of an identity whose size is not known yet."""
    if isinstance(node, Add | Multiply | WholePower):
        return not node.shape and any(map(is_unsized, node.children))
    return isinstance(node, AnyIdentity)


def fitted(node: Node, shape: Shape) -> Node:
    """A 0 or a multiple of I as a matrix of this shape. Anything else is left alone."""
    if shape and node is ZERO:
        return Filled(*shape, 0, 0)
    if shape and is_unsized(node) and same_size(*shape):
        return Multiply(Filled(*shape, 1, 0), node)
    return node


def _common_shape(nodes: list[Node], verb: str) -> Shape:
    first = nodes[0]
    for node in nodes:
        if len(node.shape) != len(first.shape) or not all(map(same_size, node.shape, first.shape)):
            shapes = shape_text(first.shape), shape_text(node.shape)
            raise Unreadable(f"the shapes do not fit: this {verb} {shapes[0]} and {shapes[1]}")
        if is_unsized(node) != is_unsized(first) and ZERO not in (node, first):
            raise Unreadable(f"the shapes do not fit: this {verb} a number and an identity matrix")
    return first.shape


class Add(Node):
    """Add(*terms)"""

    def find_shape(self) -> Shape:
        return _common_shape(self.children, "adds")

    def value(self, case: Evaluator, at: Indices) -> Any:
        terms = [case.value(term, at) for term in self.args]
        return reduce(operator.add, map(watched, terms) if case.careful else terms)

    def derivative(self, d: Differential) -> Node:
        return add(*map(d, self.args))

    def degree(self, of: Degree) -> float:
        return max(map(of, self.args))


def watched(value: Any) -> Any:
    return value.map(watched) if isinstance(value, Matrix) else value.rounded()


class Multiply(Node):
    """Multiply(*factors), of which only the first may be a matrix."""

    def find_shape(self) -> Shape:
        return self.args[0].shape

    def value(self, case: Evaluator, at: Indices) -> Any:
        total = case.value(self.args[0], at)
        for factor in self.args[1:]:
            total = total * case.value(factor, at)
        return total

    def derivative(self, d: Differential) -> Node:
        args = self.args
        changes = [(k, d(factor)) for k, factor in enumerate(args)]
        terms = [Multiply(*args[:k], new, *args[k + 1 :]) for k, new in changes if new is not ZERO]
        return add(*terms) if terms else ZERO

    def degree(self, of: Degree) -> float:
        return sum(map(of, self.args))


class MatrixProduct(Node):
    """MatrixProduct(left, right)"""

    def find_shape(self) -> Shape:
        left, right = (each.shape for each in self.args)
        if not same_size(left[1], right[0]):
            shapes = f"{shape_text(left)} by {shape_text(right)}"
            raise Unreadable(f"the shapes do not fit: this multiplies {shapes}")
        return matrix_shape(left[0], right[1])

    def value(self, case: Evaluator, at: Indices) -> Any:
        left, right = (case.value(each, at) for each in self.args)
        case.spend(len(left.entries) * len(right.rows[0]) // 2)
        result = left @ right
        return result if self.shape else result.rows[0][0]

    def derivative(self, d: Differential) -> Node:
        left, right = self.args
        return add(MatrixProduct(d(left), right), MatrixProduct(left, d(right)))

    def degree(self, of: Degree) -> float:
        return sum(map(of, self.args))


class WholePower(Node):
    """WholePower(base, a fixed whole number)"""

    def find_shape(self) -> Shape:
        return square(self.args[0], "an inverse" if self.args[1] < 0 else "powers")

    def value(self, case: Evaluator, at: Indices) -> Any:
        return whole_power(case, case.value(self.args[0], at), self.args[1])

    def derivative(self, d: Differential) -> Node:
        base, times = self.args
        if not self.shape or not times:
            return multiply(number(times), whole(base, times - 1), d(base)) if times else ZERO
        if times == -1:
            return multiply(MINUS_ONE, self, d(base), self)
        step = 1 if times > 0 else -1
        return d(multiply(whole(base, step), whole(base, times - step)))

    def degree(self, of: Degree) -> float:
        base, times = of(self.args[0]), self.args[1]
        return 0 if not base or not times else inf if times < 0 else base * times


def whole_power(case: Evaluator, base: Any, times: int) -> Any:
    if abs(times) > (64 if isinstance(base, Matrix) else 10**300):
        raise OutOfReach("a power here is too high to compute")
    if not isinstance(base, Matrix):
        return base.power(times)
    case.spend(len(base.rows) ** 3 * (len(base.rows) * (times < 0) + abs(times)) // 2)
    factors = [base.inverse() if times < 0 else base] * abs(times)
    return reduce(operator.matmul, factors) if factors else Matrix.identity(len(base.rows))


class Root(Node):
    """Root(a): the square root of a number."""

    kinked = True

    def value(self, case: Evaluator, at: Indices) -> Values:
        return case.value(self.args[0], at).root()

    def derivative(self, d: Differential) -> Node:
        return multiply(HALF, reciprocal(self), d(self.args[0]))


class Absolute(Node):
    """Absolute(a)"""

    kinked = True

    def value(self, case: Evaluator, at: Indices) -> Values:
        return abs(case.value(self.args[0], at))

    def derivative(self, d: Differential) -> Node:
        return multiply(self.args[0], reciprocal(self), d(self.args[0]))


class Magnitude(Absolute):
    """Makes a declared square, such as σ², positive. What is under it appears nowhere else."""

    kinked = False


class Relation(Node):
    """Relation(sign, left, right): 1 in the outcomes where it holds, and 0 in the others."""

    kinked = True

    def find_shape(self) -> Shape:
        sign, shape = self.args[0], _common_shape(self.children, "compares")
        if sign in DEFINITE:
            square(self.args[1], "a definite sign")
        elif shape and sign not in ("=", r"\ne"):
            raise Unreadable(r"entry by entry, or positive semi-definite? Write \succeq for that")
        return ()

    def gaps(self, case: Evaluator, at: Indices) -> list[tuple[str, Values]]:
        """Numbers that must each stand in a relation to zero. For ≠, they are those for =."""
        sign, left, right = self.args
        sides = case.value(left, at), case.value(right, at)
        gap = watched(sides[0]) - sides[1] if case.careful else sides[0] - sides[1]
        if sign in DEFINITE and isinstance(gap, Matrix):
            symmetry = [("=", entry) for entry in (gap - gap.transposed()).entries]
            return [(DEFINITE[sign], minor) for minor in gap.minors()] + symmetry
        return [
            ("=" if sign == r"\ne" else DEFINITE.get(sign, sign), each) for each in entries(gap)
        ]

    def is_visible(self, case: Evaluator, at: Indices, gaps: list[tuple[str, Values]]) -> bool:
        """Whether no term of either side was too small to survive the rounding."""
        sides = [
            ball for side in case.columns(self.args[1:], at) for ball in side.rounded().numbers
        ]
        scale = max(abs(ball.centre) for ball in sides)
        return all(
            ball.shows_every_term(scale) for _, gap in gaps for ball in gap.rounded().numbers
        )

    def value(self, case: Evaluator, at: Indices) -> Values:
        gaps = self.gaps(case, at)
        if case.careful and not self.passing and not self.is_visible(case, at, gaps):
            raise OutOfReach(TOO_SMALL)
        holds = satisfied(gaps)
        return Exact([int(each != (self.args[0] == r"\ne")) for each in holds])


def is_sharp(node: Node) -> bool:
    """Whether it has a corner or a jump where its argument is zero, as |a| and √(a²) have."""
    if isinstance(node, Root):
        return isinstance(node.args[0], WholePower) and node.args[0].args[1] % 2 == 0
    return node.kinked and isinstance(node, Absolute | Relation)


def satisfied(gaps: list[tuple[str, Values]]) -> list[bool]:
    """For each outcome, whether every gap stands in its relation to zero."""
    count = max(len(gap) for _, gap in gaps)
    holds = [True] * count
    for sign, gap in gaps:
        signs = gap.signs()
        if broken := {each for each in set(signs) if not COMPARISONS[sign](each, 0)}:
            holds = [ok and signs[k % len(signs)] not in broken for k, ok in enumerate(holds)]
    return holds


def _same_shaped(nodes: tuple[Node, ...]) -> list[Node]:
    shape = next((node.shape for node in nodes if node.shape), ())
    return [fitted(node, shape) for node in nodes]


def relation(sign: str, left: Node, right: Node) -> Relation:
    return Relation(sign, *_same_shaped((left, right)))


def add(*terms: Node) -> Node:
    return terms[0] if len(terms) == 1 else Add(*_same_shaped(terms))


def multiply(*factors: Node) -> Node:
    """A product in which matrices keep their order. A run such as x'y counts as a number."""
    numbers = [factor for factor in factors if not factor.shape]
    matrices: list[Node] = []
    for factor in (factor for factor in factors if factor.shape):
        if matrices and same_size(matrices[-1].shape[1], factor.shape[0]):
            factor = MatrixProduct(matrices.pop(), factor)
        (matrices if factor.shape else numbers).append(factor)
    parts = [reduce(MatrixProduct, matrices), *numbers] if matrices else numbers
    return parts[0] if len(parts) == 1 else Multiply(*parts)


def negative(node: Node) -> Node:
    return multiply(MINUS_ONE, node)


def subtract(left: Node, right: Node) -> Node:
    return add(left, right if right is ZERO else negative(right))


def whole(base: Node, times: int) -> Node:
    # Sigma is stored as the root of sigma squared. Cancelling the root keeps even powers exact.
    if isinstance(base, Root) and times % 2 == 0:
        return whole(base.args[0], times // 2)
    return base if times == 1 else WholePower(base, times)


def reciprocal(node: Node) -> Node:
    if node.shape:
        raise Unreadable("one cannot divide by a matrix or a vector; write A^{-1}")
    return whole(node, -1)


@once_for_each_node
def constant_value(node: Node) -> Fraction | None:
    """The value of a number such as -1/2, or None if it has a symbol or is not that plain."""
    if not isinstance(node, Number | Add | Multiply | WholePower):
        return None
    if isinstance(node, Number):
        return node.fraction
    parts = [value for child in node.children if (value := constant_value(child)) is not None]
    if len(parts) < len(node.children):
        return None
    if not isinstance(node, WholePower):
        total = reduce(operator.add if isinstance(node, Add) else operator.mul, parts)
        return total if max(abs(total.numerator), total.denominator) < 10**600 else None
    digits = len(str(parts[0])) * abs(node.args[1])
    return parts[0] ** node.args[1] if parts[0] and digits < 600 else None
