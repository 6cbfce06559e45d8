"""Operators that bind an index: sums, products, maxima, and the terms of a sequence."""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import Any

from stepcheck.arithmetic.matrices import entries
from stepcheck.arithmetic.values import Exact, Values, whole_number
from stepcheck.errors import OutOfReach, Undefined, Unreadable
from stepcheck.operators.algebra import (
    EACH,
    ZERO,
    Bound,
    Degree,
    Differential,
    Relation,
    Root,
    fitted,
    multiply,
    watched,
)
from stepcheck.operators.node import ANY, Evaluator, Indices, Node, Shape

MOST_TERMS = 2500


class At(Node):
    """At(body, index name, value): the body, with that index set."""

    def free_indices(self) -> set[str]:
        body, name, value = self.args
        return {*body.indices} - {name} | {*value.indices}

    def find_shape(self) -> Shape:
        return self.args[0].shape

    def value(self, case: Evaluator, at: Indices) -> Any:
        body, name, index = self.args
        place = at[index.args[0]] if type(index) is Bound and not index.passing else None
        return case.value(body, {**at, name: case.whole(index, at) if place is None else place})

    def derivative(self, d: Differential) -> Node:
        return term(d(self.args[0]), *self.args[1:])

    def degree(self, of: Degree) -> float:
        return of(self.args[0])


def term(body: Node, name: str, value: Node) -> Node:
    """`body`, with the index `name` set to `value`."""
    if isinstance(body, Root):
        return Root(term(body.args[0], name, value))
    if name not in body.indices or value is Bound(name):
        return body
    inner = body.args[0] if isinstance(body, At) and body.args[2] is EACH else None
    if name == ANY and inner is not None and ANY not in inner.indices:
        return term(inner, body.args[1], value)
    return At(body, name, value)


def bare(node: Node) -> Node:
    """The sequence of which this is a term or the whole, or else the node itself."""
    return bare(node.args[0]) if isinstance(node, At | Whole) else node


class Whole(Node):
    """Whole(sequence): all its terms, as something given or as a function's argument."""

    def free_indices(self) -> set[str]:
        return {*self.args[0].indices} - {ANY}

    def find_shape(self) -> Shape:
        return ()

    def value(self, case: Evaluator, at: Indices) -> list[Values]:
        terms = (case.value(self.args[0], {**at, **one}) for one in case.every([ANY]))
        return [entry for each in terms for entry in entries(each)]

    def degree(self, of: Degree) -> float:
        return of(self.args[0])


class OverIndex(Node):
    """OverIndex(body, index name, first, last, *conditions)"""

    def free_indices(self) -> set[str]:
        body, name, first, last, *tests = self.args
        inside = {index for node in (body, *tests) for index in node.indices}
        return inside - {name} | {*first.indices, *last.indices}

    @property
    def operands(self) -> list[Node]:
        return self.children[:3]

    def terms(self, case: Evaluator, at: Indices) -> Iterator[Any]:
        body, name, first, last, *tests = self.args
        start, end = case.whole(first, at), case.whole(last, at)
        if end - start >= MOST_TERMS:
            raise OutOfReach(f"a sum may have at most {MOST_TERMS} terms")
        for place in range(start, end + 1):
            inner = {**at, name: place}
            met = [whole_number(case.value(test, inner)) for test in tests]
            if None in met:
                raise Unreadable("the condition under a sum must not be random")
            if all(met):
                yield case.value(body, inner)


class Sum(OverIndex):
    def find_shape(self) -> Shape:
        return self.args[0].shape

    def value(self, case: Evaluator, at: Indices) -> Any:
        terms = list(self.terms(case, at)) or [case.value(fitted(ZERO, self.shape), at)]
        return reduce(operator.add, map(watched, terms) if case.careful else terms)

    def derivative(self, d: Differential) -> Node:
        return Sum(d(self.args[0]), *self.args[1:])

    def degree(self, of: Degree) -> float:
        return of(self.args[0])


class Product(OverIndex):
    def value(self, case: Evaluator, at: Indices) -> Values:
        return reduce(operator.mul, self.terms(case, at), Exact([1]))

    def derivative(self, d: Differential) -> Node:
        body, name, *limits = self.args
        other = f"{name} of {self.height}"  # the factor that is differentiated
        changed = [term(each, name, Bound(other)) for each in (d(body), *limits[2:])]
        others = Product(*self.args, Relation(r"\ne", Bound(name), Bound(other)))
        return Sum(multiply(changed[0], others), other, *limits[:2], *changed[1:])


class Largest(OverIndex):
    kinked = True

    def value(self, case: Evaluator, at: Indices) -> Values:
        terms = list(self.terms(case, at))
        if not terms:
            raise Undefined("takes the largest or smallest of no terms")
        return reduce(lambda a, b: (a + b + abs(a - b)) * Exact([1], 2), terms)
