"""Samples that random numbers would never give: outliers, clusters and a slope of exactly zero.

Any one sample can occur under all the assumptions, so a step with no expectation must hold in each.
"""

from fractions import Fraction
from functools import cache

from slr.worlds.world import World, normalised, sample

INTERCEPT, SLOPE, VARIANCE = Fraction(1), Fraction(2), Fraction(1)
REGRESSORS = [
    (0, 0, -1, 1),
    (0, 0, 1, 1),
    (0, 1, 2, 3, 1000),
    (1, 1, *[-20, 20] * 4),
    (*[0, 1] * 19, 2, 1000),
]


@cache
def awkward() -> list[World]:
    return [_world(x) for x in REGRESSORS]


def _world(x: tuple[int, ...]) -> World:
    n = len(x)
    patterns = [(1, *[0] * (n - 1)), (1, -1, *[0] * (n - 2)), (*[0] * (n - 2), 1, 0)]
    samples = []
    for pattern in patterns:
        # With tilt = -SLOPE the errors cancel the true slope, so that y has no trend in x.
        for tilt in (0, -SLOPE):
            u = [tilt * x[i] + pattern[i] for i in range(n)]
            y = [INTERCEPT + SLOPE * x[i] + u[i] for i in range(n)]
            one = sample((INTERCEPT, SLOPE, VARIANCE), x, u, y, [VARIANCE] * n)
            samples.append((Fraction(1), one))
    return World(f"awkward {x}", n, "", normalised(samples))
