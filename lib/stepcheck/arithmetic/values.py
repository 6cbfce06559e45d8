"""A random variable, as one number for each outcome of a finite probability space.

A list of one stands for a value that is the same in every outcome. `Exact` holds fractions.
`Rounded` holds balls, or plain floats in a simulation.
"""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import reduce
from math import gcd, isqrt, lcm, sqrt
from typing import Any

from stepcheck.arithmetic.balls import Ball
from stepcheck.errors import OutOfDomain, Undefined

MOST_BITS = 8000  # a fraction that would be longer than this is rounded


class Exact:
    """The value in outcome k is numerators[k] / denominator, so the work is on plain integers."""

    __slots__ = ("numerators", "denominator")

    def __init__(self, numerators: list[int], denominator: int = 1) -> None:
        self.numerators, self.denominator = numerators, denominator

    @staticmethod
    def of(fractions: Sequence[Fraction | int]) -> Exact:
        denominator = lcm(*{value.denominator for value in fractions})
        numerators = [value.numerator * (denominator // value.denominator) for value in fractions]
        return Exact(numerators[:1] if len(set(numerators)) == 1 else numerators, denominator)

    def __len__(self) -> int:
        return len(self.numerators)

    def at(self, outcome: int) -> Fraction:
        return Fraction(self.numerators[outcome % len(self.numerators)], self.denominator)

    def pick(self, outcomes: Sequence[int]) -> Exact:
        """The values in these outcomes, in this order."""
        if len(self.numerators) == 1:
            return self
        return Exact([self.numerators[k] for k in outcomes], self.denominator)

    def keys(self) -> Sequence[Hashable]:
        """A key for each outcome, equal where the values are equal."""
        return self.numerators

    def signs(self) -> list[int]:
        return [(x > 0) - (x < 0) for x in self.numerators]

    def rounded(self) -> Rounded:
        balls = {x: Ball.of(x, self.denominator) for x in set(self.numerators)}
        return Rounded([balls[x] for x in self.numerators])

    def __add__(self, other: Values) -> Values:
        if not isinstance(other, Exact):
            return other + self
        a, b = self.numerators, other.numerators
        if self.denominator == other.denominator and len(a) == len(b):
            return Exact(list(map(operator.add, a, b)), self.denominator)
        common = gcd(self.denominator, other.denominator)
        p, q = other.denominator // common, self.denominator // common
        if len(b) == 1:
            shift = b[0] * q
            numerators = [x * p + shift for x in a]
        elif len(a) == 1:
            shift = a[0] * p
            numerators = [shift + y * q for y in b]
        else:
            numerators = [x * p + y * q for x, y in zip(a, b, strict=True)]
        total = Exact(numerators, self.denominator * p)
        return total if total.denominator.bit_length() < MOST_BITS else total.reduced()

    def __neg__(self) -> Exact:
        return Exact([-x for x in self.numerators], self.denominator)

    def __sub__(self, other: Values) -> Values:
        return self + -other

    def __mul__(self, other: Values) -> Values:
        if not isinstance(other, Exact):
            return other * self
        a, b = self.numerators, other.numerators
        if len(a) == 1:
            a, b = b, a
        factor = b[0]
        numerators = [x * factor for x in a] if len(b) == 1 else list(map(operator.mul, a, b))
        return Exact(numerators, self.denominator * other.denominator).reduced()

    def __abs__(self) -> Exact:
        return Exact([abs(x) for x in self.numerators], self.denominator)

    def power(self, exponent: int) -> Values:
        if exponent < 0:
            return self._reciprocal().power(-exponent)
        if exponent == 1:
            return self
        largest = max(self.denominator, *map(abs, self.numerators))
        if (largest.bit_length() - 1) * exponent > MOST_BITS:
            return self.rounded().power(exponent)
        return Exact([x**exponent for x in self.numerators], self.denominator**exponent).reduced()

    def _reciprocal(self) -> Values:
        if 0 in self.numerators:
            raise Undefined("divides by zero")
        common = 1
        for x in set(self.numerators):
            common = lcm(common, x)
            if common.bit_length() > MOST_BITS:
                return self.rounded().power(-1)
        return Exact([self.denominator * (common // x) for x in self.numerators], common).reduced()

    def root(self) -> Values:
        squares = [x * self.denominator for x in self.numerators]
        if all(x >= 0 and isqrt(x) ** 2 == x for x in squares):
            return Exact([isqrt(x) for x in squares], self.denominator)
        return self.rounded().root()

    def mean(self, weights: list[int], groups: list[int] | None) -> Values:
        """The mean over all outcomes, or over each outcome's group."""
        if len(self.numerators) == 1:
            return self
        if groups is None:
            total = sum(map(operator.mul, weights, self.numerators))
            return Exact([total], self.denominator * sum(weights)).reduced()
        totals, masses = [0] * (max(groups) + 1), [0] * (max(groups) + 1)
        for group, weight, x in zip(groups, weights, self.numerators, strict=True):
            totals[group] += weight * x
            masses[group] += weight
        means = Exact.of(list(map(Fraction, totals, masses)))
        return Exact(means.numerators, self.denominator * means.denominator).reduced().pick(groups)

    def reduced(self) -> Values:
        """Cancel common factors once the denominator passes 60 bits, and round if that fails."""
        if self.denominator.bit_length() > 60:
            common = gcd(self.denominator, *self.numerators)
            self = Exact([x // common for x in self.numerators], self.denominator // common)
        longest = max(self.denominator.bit_length(), self.numerators[0].bit_length())
        return self.rounded() if longest > 4 * MOST_BITS else self


class Rounded:
    """The value in outcome k is numbers[k]. It has the same methods as `Exact`."""

    __slots__ = ("numbers",)

    def __init__(self, numbers: list[Any]) -> None:
        self.numbers = numbers

    @property
    def simulated(self) -> bool:
        return isinstance(self.numbers[0], float)

    def __len__(self) -> int:
        return len(self.numbers)

    def at(self, outcome: int) -> Fraction:
        number = self.numbers[outcome % len(self.numbers)]
        return Fraction(number) if self.simulated else number.fraction()

    def pick(self, outcomes: Sequence[int]) -> Rounded:
        return self if len(self.numbers) == 1 else Rounded([self.numbers[k] for k in outcomes])

    def keys(self) -> Sequence[Hashable]:
        if self.simulated:
            return self.numbers
        return [f"{x.centre:.60e}" if x.sign else 0 for x in self.numbers]

    def signs(self) -> list[int]:
        return [(x > 0) - (x < 0) if isinstance(x, float) else x.sign for x in self.numbers]

    def rounded(self) -> Rounded:
        return self

    def _with(self, operation: Callable[[Any, Any], Any], other: Values) -> Rounded:
        if self.simulated or (isinstance(other, Rounded) and other.simulated):
            a, b = floats(self), floats(other)
        else:
            a, b = self.numbers, other.rounded().numbers
        count = max(len(a), len(b))
        a, b = a * (count // len(a)), b * (count // len(b))
        if count == 1 or isinstance(a[0], float):
            return Rounded(list(map(operation, a, b)))
        # Many outcomes share their balls, which are slow to compute with.
        results = {pair: operation(*pair) for pair in set(zip(a, b, strict=True))}
        return Rounded([results[pair] for pair in zip(a, b, strict=True)])

    def __add__(self, other: Values) -> Values:
        return self._with(operator.add, other)

    def _map(self, function: Callable[[Any], Any]) -> Rounded:
        if self.simulated:
            return Rounded(list(map(function, self.numbers)))
        results = {x: function(x) for x in set(self.numbers)}
        return Rounded([results[x] for x in self.numbers])

    def __neg__(self) -> Rounded:
        return self._map(operator.neg)

    def __sub__(self, other: Values) -> Values:
        return self + -other

    def __mul__(self, other: Values) -> Values:
        return self._with(operator.mul, other)

    def __abs__(self) -> Rounded:
        return self._map(abs)

    def power(self, exponent: int) -> Values:
        if exponent < 0 and 0 in self.signs():
            raise Undefined("divides by zero")
        return self._map(lambda x: x**exponent) if exponent else ONE

    def root(self) -> Values:
        if -1 in self.signs():
            raise OutOfDomain("takes the root of a negative number")
        return self._map(sqrt if self.simulated else Ball.root)

    def mean(self, weights: list[int], groups: list[int] | None) -> Values:
        if len(self.numbers) == 1:
            return self
        masses: dict[int, Counter[Ball]] = defaultdict(Counter)
        for outcome, (ball, weight) in enumerate(zip(self.numbers, weights, strict=True)):
            masses[groups[outcome] if groups else 0][ball] += weight
        means = [
            reduce(operator.add, (x * Ball.of(weight, total) for x, weight in group.items()))
            for group in masses.values()
            for total in [group.total()]
        ]
        return Rounded(means).pick(groups or [0])


Values = Exact | Rounded
ZERO, ONE = Exact([0]), Exact([1])


def exactly(number: Fraction | int) -> Exact:
    return Exact([number.numerator], number.denominator)


def floats(values: Values) -> list[float]:
    if isinstance(values, Exact):
        return [x / values.denominator for x in values.numerators]
    return values.numbers if values.simulated else list(map(float, values.numbers))


def whole_number(values: Values) -> int | None:
    """The value, if it is one whole number in every outcome."""
    if len(values) > 1 and len(set(values.keys())) > 1:
        return None
    if isinstance(values, Exact):
        whole, left_over = divmod(values.numerators[0], values.denominator)
        return None if left_over else whole
    if values.simulated or values.numbers[0].centre.adjusted() > 15:
        return None
    whole = round(values.numbers[0].centre)
    gap = values.numbers[0] + Ball.of(-whole)
    return whole if not gap.sign and gap.shows_every_term(abs(values.numbers[0].centre)) else None


def labels(columns: Sequence[Values]) -> list[int]:
    """For each outcome, a label that is equal where all the columns are; empty if none varies."""
    found: dict[Hashable, int] = {}
    rows = zip(*(column.keys() for column in columns if len(column) > 1), strict=True)
    return [found.setdefault(row, len(found)) for row in rows]


def each_outcome(function: Callable[..., Values], *arguments: Values) -> Values:
    """Apply a function of single numbers to random variables."""
    groups = labels(arguments) or [0]
    example = {group: outcome for outcome, group in enumerate(groups)}
    results = [function(*(each.pick([k]) for each in arguments)) for k in example.values()]
    if all(isinstance(result, Exact) for result in results):
        return Exact.of([result.at(0) for result in results]).pick(groups)
    if any(isinstance(result, Rounded) and result.simulated for result in results):
        return Rounded([floats(result)[0] for result in results]).pick(groups)
    return Rounded([result.rounded().numbers[0] for result in results]).pick(groups)
