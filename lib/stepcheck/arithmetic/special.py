"""The special functions, from mpmath. It is slow to load, so only a step that needs it does."""

from collections.abc import Callable
from decimal import Decimal, getcontext
from typing import Any

import mpmath

from stepcheck.arithmetic.balls import Ball
from stepcheck.arithmetic.matrices import Matrix
from stepcheck.arithmetic.values import ONE, Rounded, Values, each_outcome
from stepcheck.errors import OutOfDomain, OutOfReach, Undefined

mp = mpmath.mp.clone()  # leave the precision of the author's own mpmath alone


def to_mpmath(number: Decimal) -> Any:
    """Also sets mpmath's precision to that of the balls."""
    if mp.dps != getcontext().prec + 5:
        mp.dps = getcontext().prec + 5
    if abs(number.adjusted()) > 2000 and number:
        raise OverflowError
    numerator, denominator = number.as_integer_ratio()
    return mp.mpf(numerator) / denominator


def to_decimal(number: Any) -> Decimal:
    if not mp.isfinite(number) or (number and abs(mp.mag(number)) > 10**17):
        raise OverflowError
    mantissa, exponent = mp.mpf(number).man_exp
    return Decimal(abs(mantissa) * int(mp.sign(number))) * Decimal(2) ** exponent


def apply(name: str, values: Values, careful: bool, *first: int) -> Values:
    """mpmath's function `name` in each outcome. `first` are any arguments before the value."""
    if isinstance(values, Rounded) and values.simulated:
        return Rounded([float(_real(mpmath.fp, name, *first, x)) for x in values.numbers])

    def function(x: Decimal) -> Decimal:
        if name in ("exp", "gamma", "ncdf") and x.adjusted() > 17 and x:
            raise OverflowError
        return to_decimal(_real(mp, name, *first, to_mpmath(x)))

    def image(one: Values) -> Values:
        return Rounded([_image(function, one.rounded().numbers[0], careful)])

    return each_outcome(image, values)


def _real(library: Any, name: str, *arguments: Any) -> Any:
    try:
        result = getattr(library, name)(*arguments)
    except (ValueError, ZeroDivisionError):
        result = library.inf
    if library.isinf(result):
        raise Undefined(f"takes {name} where it is infinite")
    if result.imag:
        raise OutOfDomain(f"takes {name} of a number outside its domain")
    return result.real


def _image(function: Callable[[Decimal], Decimal], x: Ball, careful: bool) -> Ball:
    """The function of a ball. Its slope over a short step scales the error and the finest term."""
    centre = x.centre if x.sign else Decimal(0)
    try:
        value = function(centre)
    except OutOfDomain:  # as arcsin(1) is, if the 1 was rounded upwards
        value = function(centre - (10 * x.error).copy_sign(centre))
    if not x.error:
        return Ball(value, 10 * Ball(value).error)
    step = (min(x.finest, Decimal(1)) / 7).copy_sign(centre)
    near = function(centre - step)
    change = abs(value - near)
    error = 10 * (x.error * change / abs(step) + Ball(value).error)
    if careful:  # the function must be seen to bend, or sin(x) would be x for a tiny x
        change = min(change, abs(value - 2 * near + function(centre - 2 * step)))
    return Ball(value, error, change)


def pi() -> Values:
    to_mpmath(Decimal(0))
    return Rounded([Ball(to_decimal(+mp.pi))])


def matrix_root(matrix: Matrix) -> Matrix:
    """The symmetric square root of a positive semi-definite matrix that is not random."""
    if any(len(set(entry.keys())) > 1 for entry in matrix.entries):
        raise OutOfReach("the square root of a random matrix cannot be computed")
    skew = (matrix - matrix.transposed()).entries
    if any(any(entry.signs()) for entry in skew) or any(-1 in m.signs() for m in matrix.minors()):
        raise OutOfDomain("takes the root of a matrix that is not positive semi-definite")
    rows = [[to_mpmath(x.rounded().numbers[0].centre) for x in row] for row in matrix.rows]
    roots, vectors = mp.eigsy(mp.matrix(rows))
    root = vectors * mp.diag([mp.sqrt(max(each, 0)) for each in roots]) * vectors.T
    error = to_decimal(mp.mnorm(root, 1)) * (ONE.rounded().numbers[0].error.sqrt())

    def entry(r: int, c: int) -> Values:
        return Rounded([Ball(to_decimal(root[r - 1, c - 1]), error, error.sqrt().sqrt())])

    return Matrix.of(len(rows), len(rows), entry)
