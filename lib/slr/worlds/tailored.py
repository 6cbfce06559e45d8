"""Worlds made to order: of any size, with errors of many values, and with numbers that can move.

The observations are independent. The worlds in `lopsided` are the ones that break SLR.2.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from slr.worlds.laws import two_values
from slr.worlds.world import Lottery, World, independent, normalised, sample, varying

Number = Callable[..., Fraction]
MOST_SAMPLES = 8000
ONE = Fraction(1)


class TooLarge(OverflowError):
    """The world would have too many samples to list."""


def tailored(holding: frozenset[str], reach: str, needs: Any, number: Number) -> World | None:
    """`needs` is a `stepcheck.worlds.Needs`. None if these numbers would break an assumption."""
    n, is_random = needs.n, reach == "whole"
    count = (3 if needs.ties else needs.given_values) if is_random else n
    values = (4 if needs.ties else needs.other_values) + ("SLR.1" not in holding)
    if n > 200 or (
        reach != "sample" and (values * (count if is_random else 1)) ** n > MOST_SAMPLES
    ):
        raise TooLarge
    if needs.ties:
        levels, parameters = list(map(Fraction, range(count))), (ONE, ONE, Fraction(2, 3))
    else:
        levels = [number("x", k) for k in range(count)]
        parameters = (number("intercept"), number("slope"), number("sd") ** 2)
    if not parameters[2] or len(set(levels)) < (count if is_random else 2):
        return None
    regressors = [(ONE, tuple(levels))]
    if is_random:
        regressors = independent(
            [normalised([(ONE * (2 + k * k), x) for k, x in enumerate(levels)])] * n
        )
        regressors = varying(regressors) if "SLR.3" in holding else regressors

    def observation(k: int, i: int) -> Lottery[tuple[Any, ...]]:
        """The distribution of (u, y, Var(u | x)) where x has its kth value."""
        errors = _on_a_grid(holding, k) if needs.ties else _irregular(holding, k, needs, number)
        variance = sum(p * u**2 for p, u in errors) - sum(p * u for p, u in errors) ** 2
        errors = [(ONE, number("u", i))] if reach == "sample" else errors
        line = parameters[0] + parameters[1] * levels[k]
        if "SLR.1" in holding:
            return [(p, (u, line + u, variance)) for p, u in errors]
        # Without SLR.1, x and u need not even determine y.
        (p, first), *others = errors
        outcomes = (
            [(p, first, 0)] if reach == "sample" else [(p / 3, first, 0), (2 * p / 3, first, -1)]
        )
        outcomes += [(p, u, j + 1) for j, (p, u) in enumerate(others)]
        return [
            (p, (u, line + u + (j if needs.ties else number("y", i, j)), variance))
            for p, u, j in outcomes
        ]

    laws = [
        observation(levels.index(x), i if reach == "sample" else levels.index(x))
        for i, x in enumerate(levels)
    ]
    if not all(law[0][1][2] for law in laws):
        return None
    samples = [
        (p * q, sample(parameters, x, *zip(*drawn, strict=True)))
        for p, x in regressors
        for q, drawn in independent(laws if not is_random else [laws[levels.index(v)] for v in x])
    ]
    return World("tailored", n, "", samples)


def _irregular(holding: frozenset[str], k: int, needs: Any, number: Number) -> Lottery[Fraction]:
    """An error with as many values as are needed. The last two give it its mean and variance."""
    count = needs.other_values
    points = [number("point", k, j) for j in range(count - 2)]
    free = [(Fraction(1, 4 * count + j), 2 * t / (1 + abs(t))) for j, t in enumerate(points)]
    rest = ONE - sum(p for p, _ in free)
    centre = -sum(p * z for p, z in free) / rest
    variance = (1 - sum(p * z**2 for p, z in free)) / rest - centre**2
    standard = free + [
        (rest * p, z) for p, z in two_values(centre, variance, abs(number("tail", k)) or ONE)
    ]
    mean = 0 if "SLR.4" in holding else number("mean", k)
    spread = number("sd") if "SLR.5" in holding else number("sd", k)
    return [(p, mean + spread * z) for p, z in standard]


def _on_a_grid(holding: frozenset[str], k: int) -> Lottery[Fraction]:
    """An error that is -1, 0, 1 or 2, with odds that depend on x."""
    mean = 0 if "SLR.4" in holding else Fraction(1, 5 + k)
    variance = Fraction(2, 3) if "SLR.5" in holding else Fraction(k + 3, 2 * k + 5)
    two = Fraction(1, 30 + 7 * k)
    both, difference = variance + mean**2 - 4 * two, mean - 2 * two
    odds = [(both - difference) / 2, 1 - both - two, (both + difference) / 2, two]
    return [(p, Fraction(k - 1)) for k, p in enumerate(odds)]


def normal_model(holding: frozenset[str]) -> Sequence[str]:
    """SLR.6: given x, each error is normal. Without SLR.2, they share a common part."""
    error = r"\sigma \mathrm{own}_i"
    if "SLR.2" not in holding:  # the squares of the two weights add up to 1
        weights = (
            r"\frac{(1 - \mathrm{turn}_i^2) \mathrm{own}_i + 2 \mathrm{turn}_i \mathrm{shared}}"
        )
        error = rf"\sigma {weights}{{1 + \mathrm{{turn}}_i^2}}"
    rest = r"\beta_0 + \beta_1 x_i" if "SLR.1" in holding else "y_i - u_i"
    return [
        r"let \mathrm{turn}_i",
        *(
            rf"let normal {name} with {name} \sim N(0, 1)"
            for name in (r"\mathrm{own}_i", r"\mathrm{shared}")
        ),
        f"y_i := {rest} + {error}",
        f"u_i := {error}",
    ]
