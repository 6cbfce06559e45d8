"""The ways in which a statement, or one test of it, can be neither true nor false."""

from decimal import DecimalException


class Unreadable(ValueError):
    """TeX that has no meaning, or more than one.

    >>> from stepcheck import Checker
    >>> try:
    ...     Checker().check("a/bc = 1")
    ... except Unreadable as error:
    ...     print(error.position, error.message)
    3 is this above or below the line? Use \\frac, or add brackets
    """

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.position = position  # counted in characters from 0


class CannotTell(Unreadable):
    """The statement was read, and no test showed it false, but none could have either.

    >>> from stepcheck import Checker
    >>> try:
    ...     Checker().check("1 + e^{-1000} = 1")
    ... except CannotTell as error:
    ...     print(error.message)
    a term here is too small to be seen at the precision of the tests
    """


class OutOfReach(CannotTell):
    """One case is too large to compute, or cannot be computed accurately."""


# All the ways in which one case can be too much to compute.
TOO_LARGE = (OutOfReach, OverflowError, DecimalException)


class Undefined(ArithmeticError):
    """An expression has no value at one point: it divides by zero, say."""


class OutOfDomain(Undefined):
    """An expression has no value over a whole range: it takes a negative number's log, say."""


class Unmet(Exception):
    """The values drawn for one case do not meet the constraints of their `let` line."""
