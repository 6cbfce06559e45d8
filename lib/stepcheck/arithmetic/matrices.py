"""Matrices whose entries are random variables."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import cached_property, reduce

from stepcheck.arithmetic.values import ONE, ZERO, Exact, Values
from stepcheck.errors import Undefined


def total(terms: Iterable[Values]) -> Values:
    return reduce(operator.add, terms)


class Matrix:
    def __init__(self, rows: list[list[Values]]) -> None:
        self.rows = rows

    @staticmethod
    def of(height: int, width: int, entry: Callable[[int, int], Values]) -> Matrix:
        """The matrix of entry(row, column), both counted from 1."""
        return Matrix([[entry(r + 1, c + 1) for c in range(width)] for r in range(height)])

    @staticmethod
    def identity(size: int) -> Matrix:
        return Matrix.of(size, size, lambda r, c: ONE if r == c else ZERO)

    @property
    def entries(self) -> list[Values]:
        return [entry for row in self.rows for entry in row]

    def map(self, function: Callable[[Values], Values]) -> Matrix:
        return Matrix([list(map(function, row)) for row in self.rows])

    def __add__(self, other: Matrix) -> Matrix:
        pairs = zip(self.rows, other.rows, strict=True)
        return Matrix([list(map(operator.add, *pair)) for pair in pairs])

    def __sub__(self, other: Matrix) -> Matrix:
        return self + other.map(lambda entry: -entry)

    def __mul__(self, factor: Values) -> Matrix:
        return self.map(lambda entry: entry * factor)

    def __matmul__(self, other: Matrix) -> Matrix:
        columns = other.transposed().rows
        return Matrix([[total(map(operator.mul, row, c)) for c in columns] for row in self.rows])

    def transposed(self) -> Matrix:
        return Matrix([list(column) for column in zip(*self.rows, strict=True)])

    def trace(self) -> Values:
        return total(row[k] for k, row in enumerate(self.rows))

    @cached_property
    def _characteristic(self) -> tuple[list[Values], Matrix]:
        """The sums of the principal minors of each size, and the adjugate (Faddeev–LeVerrier).

        It needs no pivots, which could be zero in some outcomes and not in others.
        """
        identity = Matrix.identity(len(self.rows))
        minors: list[Values] = []
        product = adjugate = identity
        for k in range(1, len(self.rows) + 1):
            adjugate = identity * minors[-1] - product if minors else identity
            product = self @ adjugate
            minors.append(product.trace() * Exact([1], k))
        return minors, adjugate

    def minors(self) -> list[Values]:
        """A symmetric matrix is positive semi-definite just when none of these is negative."""
        return self._characteristic[0]

    def determinant(self) -> Values:
        return self.minors()[-1]

    def adjugate(self) -> Matrix:
        return self._characteristic[1]

    def inverse(self) -> Matrix:
        if 0 in self.determinant().signs():
            raise Undefined("inverts a singular matrix")
        return self.adjugate() * self.determinant().power(-1)

    def rank(self) -> Values:
        minors = (self.transposed() @ self).minors()
        return total(Exact([abs(sign) for sign in minor.signs()]) for minor in minors)

    def cholesky(self) -> Matrix:
        """The lower triangular L for which LL' is this positive definite matrix."""
        size = len(self.rows)
        lower: list[list[Values]] = [[ZERO] * size for _ in range(size)]
        for r in range(size):
            for c in range(r + 1):
                rest = self.rows[r][c] - total(map(operator.mul, lower[r], lower[c]))
                lower[r][c] = rest.root() if r == c else rest * lower[c][c].power(-1)
        return Matrix(lower)


def entries(value: Values | Matrix | list[Values]) -> list[Values]:
    """All the numbers in a value, whatever its shape."""
    if isinstance(value, list):
        return value
    return value.entries if isinstance(value, Matrix) else [value]
