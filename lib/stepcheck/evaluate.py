"""The value of an expression in one world, for one draw of its free symbols."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import Any

from stepcheck import draws
from stepcheck.constraints import solve
from stepcheck.errors import Undefined, Unreadable
from stepcheck.tree import ANY, Node
from stepcheck.values import COMPARISONS, Values
from stepcheck.worlds import Space

MOST_TERMS = 100
MOST_WORK = 25_000
Indices = Mapping[str, int]


class Evaluator:
    """Computes and caches values. The operation "add" of `tree` is the method `_add`, and so on."""

    def __init__(self, space: Space, draw: int, unknowns: dict[Any, Values] | None = None) -> None:
        self.space, self.draw, self.unknowns = space, draw, unknowns
        self.drawn = space.known_by_draw.setdefault(draw, {}) if unknowns is None else {}
        self.work = 0

    def value(self, node: Node, indices: Indices) -> Any:
        known = self.drawn if node.drawn else self.space.known
        key = (node, *[indices[name] for name in node.indices]) if node.indices else node
        result = known.get(key)
        if result is None:
            self.work += 1
            if self.work > MOST_WORK:
                raise Unreadable("this has too many terms to compute")
            result = known[key] = getattr(self, "_" + node.op)(indices, *node.args)
        return result

    def every(self, names: Sequence[str]) -> Iterator[dict[str, int]]:
        """Every way to give these indices values from 1 to n."""
        for values in product(range(1, self.space.n + 1), repeat=len(names)):
            yield dict(zip(names, values, strict=True))

    def whole_number(self, node: Node, indices: Indices) -> int:
        if node.op == "index":
            return indices[node.args[0]]
        values = self.value(node, indices)
        if len(values.numerators) > 1 or values.numerators[0] % values.denominator:
            raise Unreadable("an index or a limit must be a whole number; see `let integer`")
        return values.numerators[0] // values.denominator

    def place(self, indices: Indices, index: Sequence[Node]) -> list[int]:
        """Which term of a sequence is meant, as a list of one; empty for other symbols."""
        place = [self.whole_number(node, indices) for node in index]
        if place and not 1 <= place[0] <= self.space.n:
            raise Undefined(f"asks for observation {place[0]} of {self.space.n}")
        return place

    def _number(self, indices: Indices, numerator: int, denominator: int) -> Values:
        return Values([numerator], denominator)

    def _size(self, indices: Indices) -> Values:
        return Values([self.space.n])

    def _index(self, indices: Indices, name: str) -> Values:
        return Values([indices[name]])

    def _data(self, indices: Indices, symbol: str, *index: Node) -> Values:
        return self.space.data(symbol, *self.place(indices, index))

    def _add(self, indices: Indices, first: Node, *terms: Node) -> Values:
        total = self.value(first, indices)
        for term in terms:
            total += self.value(term, indices)
        return total

    def _multiply(self, indices: Indices, first: Node, *factors: Node) -> Values:
        total = self.value(first, indices)
        for factor in factors:
            total *= self.value(factor, indices)
        return total

    def _power(self, indices: Indices, base: Node, exponent: Node) -> Values:
        return self.value(base, indices).power(self.value(exponent, indices))

    def _root(self, indices: Indices, node: Node) -> Values:
        return self.value(node, indices).root()

    def _absolute(self, indices: Indices, node: Node) -> Values:
        return abs(self.value(node, indices))

    def _at(self, indices: Indices, name: str, index: Node, body: Node) -> Values:
        return self.value(body, {**indices, name: self.whole_number(index, indices)})

    def terms(
        self, indices: Indices, name: str, first: Node, last: Node, body: Node, *tests: Node
    ) -> Iterator[Values]:
        start, end = self.whole_number(first, indices), self.whole_number(last, indices)
        if end - start >= MOST_TERMS:
            raise Unreadable(f"a sum may have at most {MOST_TERMS} terms")
        for place in range(start, end + 1):
            inner = {**indices, name: place}
            if not tests or all(all(self.value(test, inner)) for test in tests):
                yield self.value(body, inner)

    def _sum(self, indices: Indices, *args: Any) -> Values:
        return sum(self.terms(indices, *args), Values([0]))

    def _product(self, indices: Indices, *args: Any) -> Values:
        total = Values([1])
        for term in self.terms(indices, *args):
            total *= term
        return total

    def _largest(self, indices: Indices, *args: Any) -> Values:
        terms = list(self.terms(indices, *args))
        if not terms:
            raise Undefined("takes the largest or smallest of no terms")
        return reduce(lambda a, b: (a + b + abs(a - b)) * Values([1], 2), terms)

    def _relation(self, indices: Indices, sign: str, left: Node, right: Node) -> list[bool]:
        difference = self.value(left, indices) - self.value(right, indices)
        return [COMPARISONS[sign](side, 0) for side in difference.signs()]

    def _whole(self, indices: Indices, sequence: Node) -> list[Values]:
        return [self.value(sequence, {**indices, **one}) for one in self.every([ANY])]

    def columns(self, nodes: Sequence[Node], indices: Indices) -> list[Values]:
        found = [self.value(node, indices) for node in nodes]
        return [one for item in found for one in (item if isinstance(item, list) else [item])]

    def _mean(self, indices: Indices, node: Node, *given: Node) -> Values:
        varying = [c.numerators for c in self.columns(given, indices) if len(c.numerators) > 1]
        labels: dict[Any, int] = {}
        groups = [labels.setdefault(key, len(labels)) for key in zip(*varying, strict=True)]
        return self.value(node, indices).mean(self.space.weights, groups or None)

    def _constant(self, indices: Indices, name: str, *index: Node) -> Values:
        place = [self.whole_number(node, indices) for node in index]
        return Values.of([draws.constant(self.space, self.draw, name, place)])

    def _integer(self, indices: Indices, name: str, *index: Node) -> Values:
        return Values([draws.integer(self.space, self.draw, name, self.place(indices, index))])

    def _random(self, indices: Indices, name: str, *index: Node) -> Values:
        return draws.dependent(self.space, self.draw, name, self.place(indices, index))

    def _independent(self, indices: Indices, name: str, *index: Node) -> Values:
        place = self.place(indices, index)
        return draws.independent(self.space, self.draw, (name, *place), f"{name} {place}")

    def _iid(self, indices: Indices, name: str, *index: Node) -> Values:
        place = self.place(indices, index)
        return draws.independent(
            self.space, self.draw, (name, *place), f"iid {len(place) and name}"
        )

    def _apply(self, indices: Indices, name: str, *arguments: Node) -> Values:
        return draws.function(self.space, self.draw, name, self.columns(arguments, indices))

    def _unknown(self, indices: Indices, name: str, *index: Node) -> Values:
        assert self.unknowns is not None
        return self.unknowns[(name, *self.place(indices, index))]

    def _constraints(self, indices: Indices, kind: str, count: int, *nodes: Node) -> Any:
        return solve(self, kind, nodes[:count], nodes[count:])

    def _met(self, indices: Indices, *tests: Node) -> Values:
        if not all(all(self.value(t, one)) for t in tests for one in self.every(t.indices)):
            raise Unreadable("a later constraint of a `let random` line undoes an earlier one")
        return Values([0])

    def _solved(self, indices: Indices, problem: Node, name: str, *index: Node) -> Values:
        return self.value(problem, {})[(name, *self.place(indices, index))]
