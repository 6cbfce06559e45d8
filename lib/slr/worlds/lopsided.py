"""The worlds that steps are tested in. Their numbers are irregular, so nothing cancels by luck."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from random import Random

from slr.worlds.awkward import awkward
from slr.worlds.laws import Law, Shape
from slr.worlds.simple import examples, tied
from slr.worlds.world import World, independent, normalised, sample

ALL = frozenset({"SLR.1", "SLR.2", "SLR.3", "SLR.4", "SLR.5"})


TINY, LARGE = Fraction(1, 10**4), Fraction(10**3)
USUAL = [
    Shape(3),
    Shape(4, Fraction(1, 7), x_centre=-30, calm=True),
    Shape(5, u_unit=Fraction(1, 3)),
]
EXTREME = [
    Shape(3, TINY, LARGE),
    Shape(3, LARGE, TINY, 500, TINY),
    Shape(3, tail=1000),
    Shape(4, TINY, TINY, -3),
    Shape(4, LARGE, LARGE),
    Shape(3, x_centre=10**4, slope_unit=LARGE, calm=True),
    Shape(6, TINY, x_centre=60),
]


def worlds(holding: frozenset[str], reach: str) -> Iterator[World]:
    """Worlds in which just these assumptions hold, no larger than the step's `reach` needs."""
    if "SLR.3" not in holding:
        yield _world(Shape(3, flat=True), holding | {"SLR.2"}, reach)
    if reach != "whole":
        holding |= {"SLR.3"}  # such a world has a single vector x, whose entries differ
    for shape in USUAL[:2] if reach == "whole" else USUAL:
        yield _world(shape, holding, reach)


def extremes(holding: frozenset[str], reach: str) -> Iterator[World]:
    """Further worlds, at extreme scales and with ties, for testing inequalities."""
    for shape in EXTREME[:3] if reach == "whole" else EXTREME:
        yield _world(shape, holding if reach == "whole" else holding | {"SLR.3"}, reach)
    if reach == "sample":
        yield _world(Shape(24), holding | {"SLR.3"}, reach)
        yield from awkward()
    # One broken assumption can hide what another does, so each is also broken alone.
    alone = [frozenset({name}) for name in sorted(ALL - holding - {"SLR.3"}) if reach != "sample"]
    for broken in dict.fromkeys([ALL - holding, ALL - holding - {"SLR.3"}, *alone, frozenset()]):
        yield from (world for world in examples(broken, reach) if world.n > 2)
    if reach == "whole":
        yield from (tied(broken) for broken in (ALL - holding - {"SLR.2"}, frozenset()))


@cache
def _world(shape: Shape, holding: frozenset[str], reach: str) -> World:
    law, rng = Law(shape, holding, reach), Random(f"errors {shape}")
    parameters = (law.intercept, law.slope, law.variance)
    samples = []
    for p, x in law.regressors if reach == "whole" else [(Fraction(1), law.regressors[0][1])]:
        variances = [law.error(i, value).variance for i, value in enumerate(x)]
        for q, errors in law.errors(x):
            pairs = [[(r, (u, law.y(i, x[i], u))) for r, u in one] for i, one in enumerate(errors)]
            if reach == "sample":
                joint = [
                    (Fraction(1), tuple(rng.choice(one)[1] for one in pairs)) for _ in range(2)
                ]
            else:
                joint = independent(pairs)
            for r, drawn in joint:
                u, y = zip(*drawn, strict=True)
                samples.append((p * q * r, sample(parameters, x, u, y, variances)))
    name = f"{tuple(map(str, shape))} {sorted(holding)} {reach}"
    return World(name, shape.n, "", normalised(samples) if reach == "sample" else samples)
