"""The two ways in which a statement can be neither true nor false."""


class Unreadable(ValueError):
    """TeX that has no meaning, or more than one, or that is too large to test.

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


class Undefined(ArithmeticError):
    """An expression has no value in one case: it divides by zero, say."""
