"""The leaves of the tree: the world's data, and the free symbols that `let` declares."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import prod
from random import Random
from typing import Any

from stepcheck.arithmetic.values import Exact, Values, each_outcome, exactly
from stepcheck.cases.draws import Key, Style
from stepcheck.cases.spaces import normal_points
from stepcheck.errors import OutOfReach, Undefined
from stepcheck.operators.algebra import (
    ONE,
    Degree,
    Differential,
    add,
    matrix_shape,
    multiply,
    table,
)
from stepcheck.operators.functions import COST
from stepcheck.operators.node import Evaluator, Indices, Node, Shape

SCALAR = (ONE, ONE)


class Symbol(Node):
    """Symbol(name, rows, columns, *indices). Each subclass says how one entry gets its value."""

    free = True

    @property
    def name(self) -> Any:
        return self.args[0]

    @property
    def label(self) -> str:
        return str(self.name).lstrip("\\")

    def find_shape(self) -> Shape:
        return matrix_shape(*self.args[1:3])

    def place(self, case: Evaluator, at: Indices) -> tuple[int, ...]:
        """Which term of a sequence is meant. A random sequence has only n terms."""
        place = tuple(case.whole(index, at) for index in self.args[3:])
        if self.random and not all(1 <= k <= case.space.n for k in place):
            raise Undefined(f"asks for observation {max(place, key=abs)} of {case.space.n}")
        return place

    def value(self, case: Evaluator, at: Indices) -> Any:
        place = self.place(case, at)
        if not self.shape:
            return self.entry(case, place, ())
        return table(case, at, self.shape, lambda *cell: self.entry(case, place, cell))

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        raise NotImplementedError

    def degree(self, of: Degree) -> float:
        return 0


class Data(Symbol):
    """A symbol that the world supplies."""

    free, random = False, True

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        return case.space.data(self.name, *place)


class Constant(Symbol):
    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        return exactly(case.draw.number((self.name, *place, *cell)))


class Integer(Symbol):
    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        return exactly(case.draw.whole((self.name, "whole", *place), integers(case, 0)))


def integers(case: Evaluator, attempt: int) -> range:
    if case.draw.simple and attempt < 20:
        return range(case.draw.style is Style.SIMPLE, 4)
    if case.draw.style is Style.ORDINARY and attempt % 2 == 0 and attempt < 20:
        return range(2, 9)
    return range(-2, 8 + attempt // 4 + 12 * (case.draw.style is Style.WIDE))


class Dimension(Symbol):
    """A letter in a shape."""

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        sizes = {Style.ORDINARY: [2, 2, 3, 3, 4], Style.SIMPLE: [2]}.get(case.draw.style)
        sizes = sizes or ([1, 2] if case.draw.simple else [1, 2, 3, 4, 5])
        return exactly(case.draw.whole((self.name, "size"), sizes))


class Switch(Symbol):
    """1, but in some draws 0: it gives a declared matrix its degenerate forms."""

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        return Exact([case.draw.pick([0, 1], self.name) if case.draw.style is Style.TIED else 1])


class Parameter(Symbol):
    """Stands for an argument in a function's definition, until the function is called."""

    free = False


class Dependent(Symbol):
    """A random variable that may depend on the sample and on other such variables.

    It takes only a few values, as conditioning on it would otherwise reveal the whole outcome.
    """

    random = True

    def labels(self, case: Evaluator, count: int) -> list[int]:
        """A label for each cell of the space. The variable is a function of it."""
        cells, draw = case.space.cells, case.draw
        if cells <= count and not draw.simple:
            return list(range(cells))
        # In some draws all variables share one binary label, so any two are perfectly correlated.
        shared = draw.style is Style.TIED and draw.pick([True, False], "shared")
        seed, count = ("", 2) if shared else (self.name, count)
        return _dealt(cells, count, f"{draw.seed} {seed}")

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        support, key = case.space.support, (self.name, *place, *cell)
        # A sequence or vector has more values than one entry, or the entry would reveal the rest.
        is_table = bool(self.shape) and ONE not in self.shape  # it is there to be conditioned on
        count = support if is_table or not place + cell else 3 * support
        states = [k % support for k in range(count)]
        if place + cell and case.space.cells > support:
            Random(f"{case.draw.seed} {key}").shuffle(states)
        labels = [states[label] for label in self.labels(case, count)]
        levels = Exact.of([case.draw.level(key, state) for state in range(max(labels) + 1)])
        return levels.pick([labels[k] for k in case.space.cell])


@lru_cache(maxsize=256)
def _dealt(cells: int, count: int, seed: str) -> list[int]:
    """Labels from 0 to `count` - 1, about equally many of each, in a random order."""
    labels = [k % count for k in range(cells)]
    Random(seed).shuffle(labels)
    return labels


class DependentEvent(Dependent):
    """1 where the event happens, and 0 elsewhere."""

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        draw, cells = case.draw, case.space.cells
        chances = [0.4, 0.5, 0.6] if draw.style is Style.ORDINARY else [0.1, 0.3, 0.5, 0.5, 0.9]
        chance = draw.pick(chances, self.name, place)
        rng = Random(f"{draw.seed} {self.name} {place}")
        return Exact([int(rng.random() < chance) for _ in range(cells)]).pick(case.space.cell)


class Part(Dependent):
    """One of n events, of which exactly one happens."""

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        n, draw = case.space.n, case.draw
        parts = [
            k + 1 if draw.generic else draw.pick(range(1, n + 1), self.name, k) for k in range(n)
        ]
        happens = [int(parts[label] == place[0]) for label in self.labels(case, n)]
        return Exact(happens).pick(case.space.cell)


class Independent(Symbol):
    """A variable independent of all others. Its name is (symbol, law).

    Those with the same law have the same distribution. With the law None, each has its own.
    """

    random = True

    def law(self, place: Key) -> Key:
        symbol, law = self.name
        return (symbol, *place) if law is None else (law,)

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        key = (self.name, *place)
        states = range(case.space.sizes[key])
        levels = Exact.of([case.draw.level((*self.law(place), *cell), k) for k in states])
        return levels.pick(case.space.states[key])


class IndependentEvent(Independent):
    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        if not case.draw.generic and not case.draw.simple and not case.draw.pinned:
            sure = case.draw.pick([None, None, 0, 1], self.law(place))
            if sure is not None:
                return Exact([sure])
        return Exact(case.space.states[self.name, *place])


class Normal(Symbol):
    """Independent standard normal variables, or a few points with the same first moments."""

    random = True

    def entry(self, case: Evaluator, place: Key, cell: Key) -> Values:
        key = (self.name, *place, *cell)
        return Exact(list(normal_points(case.space.sizes[key]))).pick(case.space.states[key])


class Apply(Node):
    """Apply(name, how often it is differentiated in each argument, *arguments): any function."""

    free = True

    def find_shape(self) -> Shape:
        return ()

    def value(self, case: Evaluator, at: Indices) -> Values:
        name, orders, *arguments = self.args
        columns = case.columns(arguments, at)
        if case.smooth:
            return self._smooth(case, columns)

        def looked_up(*point: Values) -> Values:
            # Rounded arguments that are equal must find the same entry.
            key = [str(x.at(0)) if isinstance(x, Exact) else _simplest(x) for x in point]
            return exactly(case.draw.number((name, *filter(any, [orders]), *key)))

        return each_outcome(looked_up, *columns)

    def _smooth(self, case: Evaluator, columns: list[Values]) -> Values:
        """A sum of exponentials, which has every derivative and no symmetry."""
        from stepcheck.arithmetic import special

        name, orders, *_ = self.args
        if any(orders) and len(orders) != len(columns):
            raise OutOfReach("a function of a vector cannot be both differentiated and integrated")
        total: Values = Exact([0])
        for k in range(3):
            rates = [
                Fraction(case.draw.pick(range(20, 100), name, k, j), 101)
                * (-1) ** (k + j * (k // 2))
                for j in range(len(columns))
            ]
            weight = case.draw.number((name, k)) * prod(map(pow, rates, orders))
            exponent = sum(
                (x * exactly(r) for x, r in zip(columns, rates, strict=True)), Exact([0])
            )
            total = total + special.apply("exp", exponent, case.careful) * exactly(weight)
        case.spend(3 * COST)
        return total

    def derivative(self, d: Differential) -> Node:
        name, orders, *arguments = self.args
        if any(argument.shape for argument in arguments):
            return super().derivative(d)
        terms = []
        for k, argument in enumerate(arguments):
            raised = tuple(order + (j == k) for j, order in enumerate(orders))
            terms.append(multiply(Apply(name, raised, *arguments), d(argument)))
        return add(*terms)


def _simplest(x: Values) -> str:
    """A rounded number's digits, or the fraction that it cannot be told from."""
    fraction = x.at(0).limit_denominator(10**30)
    return str(x.keys()[0] if (x - exactly(fraction)).signs()[0] else fraction)


def applied(name: str, *arguments: Node) -> Apply:
    return Apply(name, (0,) * len(arguments), *arguments)
