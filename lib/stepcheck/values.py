"""Exact arithmetic on random variables: one fraction for each outcome of a world.

The fractions share a denominator, so that the work is done on plain integers. A list of one
stands for a value that is the same in every outcome.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd, isqrt, lcm

from stepcheck.errors import Undefined, Unreadable

HIGHEST_POWER = 64
MOST_BITS = 60_000
# An irrational root, and all that follows from it, is kept to 2^-512 and compared to 2^-200.
PRECISION = 512
TOLERANCE = 200

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    r"\le": operator.le,
    r"\ge": operator.ge,
    r"\ne": operator.ne,
}


class Values:
    """A random variable whose value in outcome k is numerators[k] / denominator.

    `exact` is false once a value has been rounded, as an irrational root is.
    """

    __slots__ = ("numerators", "denominator", "exact")

    def __init__(self, numerators: list[int], denominator: int = 1, exact: bool = True) -> None:
        self.numerators, self.denominator, self.exact = numerators, denominator, exact

    @staticmethod
    def of(fractions: Sequence[Fraction | int]) -> Values:
        denominator = lcm(*{value.denominator for value in fractions})
        numerators = [value.numerator * (denominator // value.denominator) for value in fractions]
        return Values(numerators[:1] if len(set(numerators)) == 1 else numerators, denominator)

    def at(self, outcome: int) -> Fraction:
        return Fraction(
            self.numerators[outcome if len(self.numerators) > 1 else 0], self.denominator
        )

    def __add__(self, other: Values) -> Values:
        common = gcd(self.denominator, other.denominator)
        a, b, p, q = (
            self.numerators,
            other.numerators,
            other.denominator // common,
            self.denominator // common,
        )
        if len(b) == 1:
            shift = b[0] * q
            numerators = [x * p + shift for x in a]
        elif len(a) == 1:
            shift = a[0] * p
            numerators = [shift + y * q for y in b]
        else:
            numerators = [x * p + y * q for x, y in zip(a, b, strict=True)]
        return Values(numerators, self.denominator * p, self.exact and other.exact)

    def __neg__(self) -> Values:
        return Values([-x for x in self.numerators], self.denominator, self.exact)

    def __sub__(self, other: Values) -> Values:
        return self + -other

    def __mul__(self, other: Values) -> Values:
        a, b = self.numerators, other.numerators
        if len(a) == 1:
            a, b = b, a
        factor = b[0]
        numerators = [x * factor for x in a] if len(b) == 1 else list(map(operator.mul, a, b))
        return _reduced(
            numerators, self.denominator * other.denominator, self.exact and other.exact
        )

    def __abs__(self) -> Values:
        return Values([abs(x) for x in self.numerators], self.denominator, self.exact)

    def reciprocal(self) -> Values:
        if 0 in self.signs():
            raise Undefined("divides by zero")
        denominator = 1
        for x in set(self.numerators):
            denominator = lcm(denominator, x)
            if denominator.bit_length() > MOST_BITS // 8 or not self.exact:
                scaled = self.denominator << PRECISION
                return Values([scaled // x for x in self.numerators], 1 << PRECISION, False)
        return _reduced(
            [self.denominator * (denominator // x) for x in self.numerators], denominator, True
        )

    def root(self) -> Values:
        if -1 in self.signs():
            raise Undefined("takes the root of a negative number")
        squares = [max(x, 0) * self.denominator for x in self.numerators]
        if self.exact and all(isqrt(x) ** 2 == x for x in squares):
            return Values([isqrt(x) for x in squares], self.denominator)
        numerators = [
            isqrt((max(x, 0) << 2 * PRECISION) // self.denominator) for x in self.numerators
        ]
        return Values(numerators, 1 << PRECISION, False)

    def power(self, exponent: Values) -> Values:
        times = exponent.at(0)
        if len(exponent.numerators) > 1 or times.denominator > 2:
            raise Unreadable("a power must be a whole number or a half; see `let integer`")
        if abs(times) > HIGHEST_POWER:
            raise Unreadable(f"a power may be at most {HIGHEST_POWER}")
        base = self.root() if times.denominator == 2 else self
        base, count = (base.reciprocal() if times < 0 else base), abs(times.numerator)
        if max(base.denominator, *map(abs, base.numerators)).bit_length() * count > MOST_BITS:
            raise Unreadable("the numbers here grow too long to compute with")
        return _reduced([x**count for x in base.numerators], base.denominator**count, base.exact)

    def signs(self) -> list[int]:
        """-1, 0 or 1 for each outcome. A rounded value that is very near zero counts as zero."""
        noise = 0 if self.exact else self.denominator >> TOLERANCE
        return [(x > noise) - (x < -noise) for x in self.numerators]

    def mean(self, weights: list[int], groups: list[int] | None) -> Values:
        """The mean over all outcomes, or over each outcome's group."""
        if len(self.numerators) == 1:
            return self
        if groups is None:
            total = sum(map(operator.mul, weights, self.numerators))
            return _reduced([total], self.denominator * sum(weights), self.exact)
        totals, masses = [0] * (max(groups) + 1), [0] * (max(groups) + 1)
        for group, weight, x in zip(groups, weights, self.numerators, strict=True):
            totals[group] += weight * x
            masses[group] += weight
        means = Values.of(list(map(Fraction, totals, masses)))
        numerators = (
            [means.numerators[group] for group in groups]
            if len(means.numerators) > 1
            else means.numerators
        )
        return _reduced(numerators, self.denominator * means.denominator, self.exact)


def _reduced(numerators: list[int], denominator: int, exact: bool) -> Values:
    """Round inexact values, and cancel common factors once the denominator passes 60 bits."""
    if not exact:
        numerators, denominator = (
            [(x << PRECISION) // denominator for x in numerators],
            1 << PRECISION,
        )
    elif denominator.bit_length() > 60:
        common = gcd(denominator, *numerators)
        numerators, denominator = [x // common for x in numerators], denominator // common
    if denominator.bit_length() > MOST_BITS or numerators[0].bit_length() > MOST_BITS:
        raise Unreadable("the numbers here grow too long to compute with")
    return Values(numerators, denominator, exact)
