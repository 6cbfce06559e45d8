"""A rounded number that carries a bound on its error (ball arithmetic)."""

from __future__ import annotations

from contextlib import AbstractContextManager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, Underflow, getcontext, localcontext
from fractions import Fraction
from functools import cache

DIGITS = 150
MARGIN = 1000  # error bounds are partly estimates, so a value within this many of them is zero
NOTHING, INFINITY = Decimal(0), Decimal("Infinity")


def precision(digits: int = DIGITS) -> AbstractContextManager[Context]:
    """Inside this `with` block, balls keep `digits` significant digits."""
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    context.traps[Underflow] = True
    return localcontext(context)


@cache
def _last_place(digits: int) -> Decimal:
    return Decimal(f"1e{1 - digits}")


class Ball:
    """A number within `error` of `centre`.

    `finest` is the size of the smallest term that went into it. If the error is not far smaller
    than that, the term may have been rounded away, as e^-1000 is in 1 + e^-1000.
    """

    __slots__ = ("centre", "error", "finest")

    def __init__(
        self, centre: Decimal, error: Decimal = NOTHING, finest: Decimal = INFINITY
    ) -> None:
        size = abs(centre)
        self.centre = centre
        self.error = error + size * _last_place(getcontext().prec)
        self.finest = min(finest, size) if size > MARGIN * self.error else finest

    @staticmethod
    def of(numerator: int, denominator: int = 1) -> Ball:
        return Ball(Decimal(numerator) / denominator)

    @property
    def sign(self) -> int:
        """-1 or 1, or 0 if the number cannot be told from zero."""
        noise = MARGIN * self.error
        return (self.centre > noise) - (self.centre < -noise)

    @property
    def size(self) -> Decimal:
        """Its absolute value or, if its terms have cancelled, the smallest of them."""
        return abs(self.centre) if self.sign else self.finest

    def shows_every_term(self, scale: Decimal) -> bool:
        """Whether the error is far below the finest term, in a sum whose size is `scale`.

        It must be as far below that term again as the term is below the scale. Otherwise the
        first term that a truncated series leaves out could hide in it.
        """
        if not self.error:
            return True
        return MARGIN * self.error * max(scale, self.finest) * 10**6 <= self.finest**2

    def __add__(self, other: Ball) -> Ball:
        finest = min(self.finest, other.finest)
        return Ball(self.centre + other.centre, self.error + other.error, finest)

    def __neg__(self) -> Ball:
        return Ball(-self.centre, self.error, self.finest)

    def __abs__(self) -> Ball:
        return Ball(abs(self.centre), self.error, self.finest)

    def __mul__(self, other: Ball) -> Ball:
        error = (abs(self.centre) + self.error) * other.error + abs(other.centre) * self.error
        if not error:
            return Ball(NOTHING)
        finest = min(self.finest * other.size, other.finest * self.size)
        return Ball(self.centre * other.centre, error, finest)

    def __pow__(self, exponent: int) -> Ball:
        """A whole power. If the exponent is negative, the ball must not be zero."""
        if not self.sign:
            return Ball(NOTHING, self.error**exponent, self.finest**exponent)
        return self._scaled(self.centre**exponent, 2 * abs(exponent))

    def root(self) -> Ball:
        if not self.sign:
            return Ball(NOTHING, self.error.sqrt(), self.finest.sqrt())
        return self._scaled(self.centre.sqrt(), 1)

    def _scaled(self, centre: Decimal, growth: int) -> Ball:
        """A ball at `centre`, whose relative error is `growth` times this one's."""
        ratio = abs(centre / self.centre)
        return Ball(centre, growth * ratio * self.error, ratio * self.finest)

    def __float__(self) -> float:
        return float(self.centre)

    def fraction(self) -> Fraction:
        if self.sign and abs(self.centre.adjusted()) > 5000:
            raise OverflowError
        return Fraction(self.centre) if self.sign else Fraction(0)
