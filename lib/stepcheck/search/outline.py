"""What a claim needs of its tests, if they are to be able to fail."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import inf, prod

from stepcheck.cases.draws import Draw
from stepcheck.cases.spaces import PlainWorld, Space
from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import (
    EACH,
    SIZE,
    Add,
    Bound,
    Magnitude,
    MatrixProduct,
    Multiply,
    Number,
    Relation,
    Root,
    WholePower,
    constant_value,
)
from stepcheck.operators.calculus import Infinity, Numerical
from stepcheck.operators.constraints import Constraints
from stepcheck.operators.functions import Power
from stepcheck.operators.moments import Mean, OverValues
from stepcheck.operators.node import Evaluator, Node, degrees, walk, working
from stepcheck.operators.sums import At, OverIndex, Product, Whole, bare
from stepcheck.operators.symbols import SCALAR, Data, Dimension, Integer, Symbol
from stepcheck.reading.statements import Claim
from stepcheck.tex.layout import spelling
from stepcheck.worlds import Worlds

ZERO, ONE = Fraction(0), Fraction(1)


class Outline:
    def __init__(self, claim: Claim, subject: Worlds | None) -> None:
        self.claim = claim
        nodes = claim.nodes
        self.body = working(claim.relation.children)  # the two sides, without their constraints
        self.symbols = [node for node in nodes if isinstance(node, Symbol)]
        self.means = [node for node in nodes if isinstance(node, Mean)]
        self.subject = subject if any(isinstance(each, Data) for each in self.symbols) else None
        self.given = Data(subject.GIVEN, *SCALAR, EACH) if subject else None
        self.least_size = 3 if subject else 2
        self.drawn = any(node.drawn for node in (claim.relation, *claim.conditions))
        self.numerical = any(isinstance(node, Numerical) for node in nodes)
        self.kinks = [node for node in self.body if node.kinked and _is_true_kink(node)]
        # A false identity fails at almost every point, so a few draws find it out. An inequality,
        # or a claim with a kink, may fail only in a corner.
        self.is_inequality = claim.sign not in ("=", r"\ne", r"\sim")
        self.uneven = self.is_inequality or bool(self.kinks)
        # |g| = g and the root of a square are inequalities in disguise.
        sharp = (not isinstance(n, Root | Power) or _is_square(n.args[0]) for n in self.kinks)
        self.compares = self.is_inequality or any(sharp)
        # Whole numbers, and equations that may lose their rank, have special values to try.
        self.discrete = any(
            isinstance(node, Integer | Dimension)
            or (isinstance(node, Constraints) and (node.args[0] or node.has_free_coefficients))
            for node in nodes
        )
        self.uses_n = SIZE in nodes or bool(claim.indices) or any(s.indices for s in self.symbols)
        if claim.fixed or not self.means:
            self.reach = "fixed" if self.means else "sample"
        else:
            is_given = self.given and all(Whole(self.given) in m.args[1:] for m in self.means)
            self.reach = "given" if is_given else "whole"

    @cached_property
    def seed(self) -> str:
        """It depends on the claim's own text, so that no claim can be written to suit its draws."""
        return " ".join(map(spelling, self.claim.rows))

    @cached_property
    def constants(self) -> dict[Node, Fraction]:
        """The value of each part of the claim that has no symbol in it."""
        case = Evaluator(Space(PlainWorld(1)), Draw(""))
        found: dict[Node, Fraction] = {}
        for node in sorted(self.claim.nodes, key=lambda node: node.height):
            if isinstance(node, Number):
                found[node] = node.fraction
            elif _may_be_constant(node) and all(each in found for each in node.children):
                with suppress(ArithmeticError, Unreadable):
                    found[node] = case.value(node, {}).at(0)
        return found

    @cached_property
    def landmarks(self) -> tuple[Fraction, ...]:
        """The claim's own numbers, near which it is most likely to change."""
        sizes = {abs(value) for value in self.constants.values()} - {0, 1, 2}
        return tuple(sign * size for size in sorted(sizes)[:40] for sign in (1, -1))

    @cached_property
    def delicacies(self) -> dict[Node, float]:
        """How large or fine each part's numbers are: 2 for a half, and 1000 for 0.999."""
        found: dict[Node, float] = {}
        self._scaled: set[Node] = set()
        for node in sorted(self.claim.nodes, key=lambda node: node.height):
            if self._is_scaled(node):
                self._scaled.add(node)
            found[node] = self._delicacy(node, [found[each] for each in node.operands])
        return found

    @cached_property
    def delicacy(self) -> float:
        """That of the two sides, and of their powers."""
        powers = [abs(node.args[1]) for node in self.body if isinstance(node, WholePower)]
        return max([*map(self.delicacies.__getitem__, self.body), *powers])

    @cached_property
    def full_delicacy(self) -> float:
        """The same, with the numbers in its conditions and constraints."""
        return max(self.delicacy, *self.delicacies.values())

    def _delicacy(self, node: Node, parts: list[float]) -> float:
        value = self.constants.get(node)
        if value is not None and constant_value(node) is not None:
            return min(max(abs(value.numerator), value.denominator), 10**99)
        if value:  # an irrational number is as delicate as all the numbers that make it
            top, bottom = sorted((abs(value.numerator), value.denominator), reverse=True)
            return min(max(top // bottom + 1, prod(parts)), 10**99)
        if isinstance(node, Add):
            fixed = sum((self.constants.get(each, ZERO) for each in node.args), ZERO)
            repeats = max(map(node.args.count, node.args))
            return max(max(parts) * repeats, min(abs(int(fixed)), 10**99))
        # A coefficient may be spread over the factors of a product.
        pairs = zip(node.operands, parts, strict=True)
        factors = [part for each, part in pairs if each in self._scaled]
        if isinstance(node, WholePower) and factors:
            return min(parts[0], 1e9) ** min(abs(node.args[1]), 10)
        return max([1, *parts, min(prod(factors), 1e99) if isinstance(node, Multiply) else 1])

    def _is_scaled(self, node: Node) -> bool:
        """Whether it has a coefficient other than 1 or -1, given which of its children have."""
        if isinstance(node, Add):  # as in 2(a + 2b), but not 2(n - 2)
            terms = [each for each in node.args if each not in self.constants]
            return len({*terms}) < len(terms) or bool(self._scaled & {*terms})
        is_product = isinstance(node, Multiply | WholePower)
        return abs(self.constants.get(node, ONE)) != 1 or (
            is_product and bool(self._scaled & {*node.children})
        )

    @cached_property
    def first_size(self) -> int:
        """The least n at which all the terms that it names are there, and can be distinct."""
        places = [node.args[2] for node in self.body if isinstance(node, At)]
        for node in self.body:
            places += node.children[1:] if isinstance(node, OverIndex) else []
        places += [test for test in self.claim.conditions if test.indices or SIZE in walk([test])]
        named = [abs(int(self.constants.get(node, ZERO))) for node in walk(places)]
        for total in (node for node in walk(places) if isinstance(node, Add)):
            named.append(abs(int(sum(self.constants.get(each, ZERO) for each in total.args))))
        at_once = [len(node.indices) for node in self.body]
        return int(min(max(3, *at_once, *(size + 1 for size in named)), 10**6))

    @cached_property
    def degree_in_n(self) -> int:
        """A claim of this degree in n could hold by design at this many sample sizes."""
        found: dict[Node, int] = {}
        for node in sorted(self.body, key=lambda node: node.height):
            parts = [found[each] for each in node.operands]
            if node is SIZE or isinstance(node, Bound | Symbol):
                degree = int(not isinstance(node, Symbol))
            elif isinstance(node, At | Product):
                degree = parts[0] * (1 if isinstance(node, At) else 9)
            elif isinstance(node, OverIndex):
                degree = parts[0] + (node.args[1] not in node.args[0].indices)
            elif isinstance(node, WholePower):
                is_average = node.args[1] < 0 and node.args[0] in (SIZE, WholePower(SIZE, 2))
                degree = 0 if is_average else parts[0] * abs(node.args[1])
            elif isinstance(node, Multiply | MatrixProduct):
                degree = sum(
                    part for each, part in zip(node.args, parts, strict=True) if each is not SIZE
                )
            else:
                degree = max(parts, default=0)
            found[node] = degree
        return max(found.values())

    def support(self, is_variable: Callable[[Node], bool]) -> int:
        """How many values these variables must take, for none of the moments to fix another.

        With k values, the moments up to degree 2k - 1 are free, and no polynomial of a degree
        under k vanishes.
        """
        degree = degrees(is_variable)
        inside = [degree(mean.args[0]) for mean in self.means]
        outside = max(map(degree, self.claim.relation.children))
        others = inside.count(inf) + (outside == inf)
        steps = sum(isinstance(node, Relation) and degree(node) > 0 for node in self.kinks)
        needs = [(each + 1) // 2 + 1 for each in inside if each < inf]
        needs += [outside + 1 if outside < inf else 0, bool(others) * max(3, others // 2 + 1)]
        return int(max(2, *needs, steps and steps + 2))

    @cached_property
    def needs_ties(self) -> bool:
        """Whether it conditions on something that irregular values would let reveal everything."""
        givens = {bare(each) for mean in self.means for each in mean.args[1:]}
        tests = [node for node in self.kinks if isinstance(node, Relation) and node.args[0] == "="]
        sums = [node for node in self.body if isinstance(node, OverValues)]
        return bool(tests + sums) or any(
            each is not self.given and (isinstance(each, Data) or not isinstance(each, Symbol))
            for each in givens
        )


def _is_square(node: Node) -> bool:
    if isinstance(node, Multiply):
        return any(map(_is_square, node.args))
    return isinstance(node, WholePower) and node.args[1] % 2 == 0 and isinstance(node.args[0], Add)


def _may_be_constant(node: Node) -> bool:
    is_number = not node.shape and not isinstance(node, Infinity | Constraints | Whole)
    return is_number and not (node.free or node.random or node.indices or node is SIZE)


def _is_true_kink(node: Node) -> bool:
    """The root of a symbol, or of a size, has one formula wherever it has a value."""
    if isinstance(node, Root) and isinstance(bare(node.args[0]), Symbol | Magnitude):
        return False
    return any(part.free or part.random or part is SIZE for part in walk([node])) or node.passing
