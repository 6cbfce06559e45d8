"""How the regressors, errors and outcomes of a lopsided world are distributed."""

from fractions import Fraction
from random import Random
from typing import NamedTuple

from slr.worlds.world import Lottery, Numbers, independent, normalised, varying


class Shape(NamedTuple):
    """A world's sample size, and the scales of its x, errors and slope.

    Its repr seeds the world's numbers, so renaming the class or a field changes them.
    """

    n: int
    x_unit: Fraction = Fraction(1)
    u_unit: Fraction = Fraction(1)
    x_centre: int = 0
    slope_unit: Fraction = Fraction(1)
    calm: bool = False  # without SLR.1, y is below the line; without SLR.5, variances are small
    tail: int = 1  # multiplies the higher of an error's two values, which makes that value rarer
    flat: bool = False  # every observation has the same x


class Error(NamedTuple):
    """The distribution of uᵢ given xᵢ."""

    mean: Fraction
    variance: Fraction
    high: Fraction  # the positive one of the two values that its idiosyncratic part takes
    stretch: Fraction  # its coefficient in y when SLR.1 fails


class Law:
    """The joint distribution of the regressors and the errors."""

    def __init__(self, shape: Shape, holding: frozenset[str], reach: str) -> None:
        self.shape, self.holding = shape, holding
        self.rng = Random(f"law {shape}")
        self.variance = Fraction(self.rng.randint(215, 225), 3) * shape.u_unit**2
        self.intercept = Fraction(self.rng.randint(11, 97), 5) * self.rng.choice([-1, 1])
        self.slope = Fraction(self.rng.randint(11, 97), 5) * (-1) ** shape.n * shape.slope_unit
        self._errors: dict[object, Error] = {}
        n, self.iid = shape.n, "SLR.2" in holding
        levels = [
            (shape.x_centre + k) * shape.x_unit for k in self.rng.sample(range(-97, 98), 3 * n)
        ]
        levels = [level or shape.x_unit / 3 for level in levels]
        if shape.flat:
            self.regressors = [(Fraction(1), (levels[0],) * n)]
        elif reach == "fixed" or (self.iid and reach != "whole"):
            self.regressors = [(Fraction(1), tuple(levels[:n]))]
        elif self.iid:
            one = normalised(
                list(zip(map(Fraction, (2, 3, 6)), levels[: 3 if n == 3 else 2], strict=False))
            )
            self.regressors = independent([one] * n)
            self.regressors = varying(self.regressors) if "SLR.3" in holding else self.regressors
        else:
            # Six possible samples. Each x_i takes three values, each in two of the samples, so
            # the x's are dependent but no x_i determines the others.
            columns = [self.rng.sample(levels[3 * i : 3 * i + 3] * 2, 6) for i in range(n)]
            weights = map(Fraction, (2, 3, 5, 7, 11, 4))
            self.regressors = normalised(
                list(zip(weights, zip(*columns, strict=True), strict=True))
            )

    def error(self, i: int, x: Fraction) -> Error:
        key = x if self.iid else (i, x)
        if key not in self._errors:
            unit, draw, calm = self.shape.u_unit, self.rng.randint, self.shape.calm
            mean = draw(1, 29) * self.rng.choice([-1, 1]) * unit
            variance = Fraction(draw(150, 500) if calm else draw(500, 2000), 7) * unit**2
            variance /= 50 if calm and self.iid else 1  # a common shock needs more variance
            high = draw(2, 19) * unit * self.shape.tail
            stretch = Fraction(draw(11, 99), 997 if calm else 7)
            self._errors[key] = Error(
                Fraction(0) if "SLR.4" in self.holding else mean,
                self.variance if "SLR.5" in self.holding else variance,
                high,
                stretch,
            )
        return self._errors[key]

    def y(self, i: int, x: Fraction, u: Fraction) -> Fraction:
        line = self.intercept + self.slope * x
        if "SLR.1" in self.holding:
            return line + u
        curve = (3 * x**2 + 1) * (-1 if self.shape.calm else 1)
        return line + curve + self.error(i, x).stretch * u

    def errors(self, x: Numbers) -> Lottery[list[Lottery[Fraction]]]:
        """Each error's distribution, for each value of a shock that is common to them all.

        Given the shock, the errors are independent. Under SLR.2 there is no shock.
        """
        own = [self.error(i, value) for i, value in enumerate(x)]
        if self.iid:
            return [(Fraction(1), [two_values(*error[:3]) for error in own])]
        unit = self.shape.u_unit
        parts = []
        for i, error in enumerate(own):
            # The other x's move the mean and the variance, by amounts that average to zero.
            signal, spread = self._signal(i, x)
            signal *= -1 if self.shape.calm else 1
            loading = Fraction((-1) ** i * (2 + i % 7), 4) * unit
            variance = (
                error.variance - 2 * loading**2 + (signal * (2 + i % 3) - 4 * spread) * unit**2
            )
            parts.append((error.mean + 2 * signal * unit, loading, variance, error.high))
        shocks = [(Fraction(1, 3), 2), (Fraction(2, 3), -1)]  # mean 0, variance 2
        return [
            (p, [two_values(mean + loading * shock, v, high) for mean, loading, v, high in parts])
            for p, shock in shocks
        ]

    def _signal(self, i: int, x: Numbers) -> tuple[Fraction, Fraction]:
        """A function of x whose mean given x_i is zero, and its variance given x_i."""
        alike = normalised([(p, other) for p, other in self.regressors if other[i] == x[i]])
        first = alike[0][1]
        p = sum((q for q, other in alike if other == first), Fraction(0))
        return (x == first) - p, p * (1 - p)


def two_values(mean: Fraction, variance: Fraction, high: Fraction) -> Lottery[Fraction]:
    """The two-point distribution with this mean and variance, one point of which is mean + high."""
    p = variance / (high**2 + variance)
    return [(p, mean + high), (1 - p, mean - variance / high)]
