"""Worlds made to order: of any size, with errors of many values, and with numbers that can move."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from operator import mul
from typing import Any, NamedTuple

from slr.worlds.laws import two_values
from slr.worlds.world import Lottery, World, independent, normalised, sample, varying

Number = Callable[..., Fraction]
MOST_SAMPLES = 8000
MOST_MIXED = 4  # without SLR.2, each error is a mixture of this many independent ones
ZERO, ONE = Fraction(0), Fraction(1)


class TooLarge(OverflowError):
    """The world would have too many samples to list."""


class Error(NamedTuple):
    """Where x has one of its values, u is mean + sd · z. Each z comes with a shift of y."""

    mean: Fraction
    sd: Fraction
    variance: Fraction
    outcomes: Lottery[tuple[Fraction, Fraction]]


def tailored(holding: frozenset[str], reach: str, needs: Any, number: Number) -> World | None:
    """`needs` is a `stepcheck.worlds.Needs`. None if these numbers would break an assumption."""
    n, is_random = needs.n, reach == "whole"
    count = (3 if needs.ties else needs.given_values) if is_random else n
    values = (4 if needs.ties else needs.other_values) + ("SLR.1" not in holding)
    if reach != "sample" and (values * (count if is_random else 1)) ** min(n, 20) > MOST_SAMPLES:
        raise TooLarge
    if needs.ties:
        levels, parameters = list(map(Fraction, range(count))), (ONE, ONE, Fraction(2, 3))
    else:
        levels = [number("x", k) for k in range(count)]
        parameters = (number("intercept"), number("slope"), number("sd") ** 2)
    if n > 200 or not parameters[2] or len(set(levels)) < (count if is_random else 2):
        return None
    regressors = [(ONE, tuple(levels))]
    if is_random:
        odds = [abs(number("odds of x", k)) or ONE for k in range(count)]
        regressors = independent([normalised(list(zip(odds, levels, strict=True)))] * n)
        regressors = varying(regressors) if "SLR.3" in holding else regressors
    if reach == "sample":
        spreads = [
            number("sd") if "SLR.5" in holding else number("spread", levels.index(x))
            for x in levels
        ]
        u: Sequence[Fraction] = [number("u", i) for i in range(n)]
        off = [0 if "SLR.1" in holding else number("y", i) for i in range(n)]
        y: Sequence[Fraction] = [
            parameters[0] + parameters[1] * levels[i] + u[i] + off[i] for i in range(n)
        ]
        one = sample(parameters, levels, u, y, [sd**2 for sd in spreads])
        return World("tailored", n, "", [(ONE, one)])
    errors = {x: _error(holding, levels.index(x), needs, number) for x in levels}

    def observed(x: Fraction, z: Fraction, shift: Fraction) -> tuple[Fraction, Fraction]:
        u = errors[x].mean + errors[x].sd * z
        return u, parameters[0] + parameters[1] * x + u + shift

    samples = []
    if "SLR.2" in holding or needs.ties or is_random:
        laws = {x: [(p, observed(x, *pair)) for p, pair in errors[x].outcomes] for x in errors}
        for p, x in regressors:
            variances = [errors[value].variance for value in x]
            for q, drawn in independent(laws[value] for value in x):
                u, y = zip(*drawn, strict=True)
                samples.append((p * q, sample(parameters, x, u, y, variances)))
    else:
        mixing = [_unit_vector(i, min(n, MOST_MIXED), number) for i in range(n)]
        variances = [errors[value].variance for value in levels]
        for q, drawn in independent(errors[value].outcomes for value in levels):
            z, shifts = zip(*drawn, strict=True)
            mixed = (sum(map(mul, row, z), ZERO) for row in mixing)
            u, y = zip(*map(observed, levels, mixed, shifts), strict=True)
            samples.append((q, sample(parameters, levels, u, y, variances)))
    return World("tailored", n, "", samples)


def _unit_vector(i: int, length: int, number: Number) -> list[Fraction]:
    """Weights whose squares add up to 1, so that mixing the z's leaves each variance as it was."""
    free = [Fraction(round(4 * number("mixing", i, j)), 5) for j in range(length - 1)]
    total = sum(t * t for t in free)
    return [each / (total + 1) for each in (*(2 * t for t in free), total - ONE)]


def _error(holding: frozenset[str], k: int, needs: Any, number: Number) -> Error:
    if needs.ties:
        law, mean, sd = _on_a_grid(holding, k), ZERO, ONE
        variance = sum((p * z**2 for p, z in law), ZERO) - sum(p * z for p, z in law) ** 2
    else:
        law = _standardised(k, needs.other_values, number)
        mean = ZERO if "SLR.4" in holding else number("mean", k)
        sd = number("sd") if "SLR.5" in holding else number("spread", k)
        variance = sd**2
    if "SLR.1" in holding:
        return Error(mean, sd, variance, [(p, (z, ZERO)) for p, z in law])
    # Without SLR.1, x and u need not even determine y: the first value of u goes with two.
    (p, first), *others = law
    split = [(p / 3, first), (2 * p / 3, first), *others]
    gaps = [Fraction(j) if needs.ties else number("y", k, j) for j in range(len(split))]
    return Error(mean, sd, variance, [(p, (z, g)) for (p, z), g in zip(split, gaps, strict=True)])


def _standardised(k: int, count: int, number: Number) -> Lottery[Fraction]:
    """A variable with `count` values, of which the last two give it mean 0 and variance 1."""
    points = [number("point", k, j) for j in range(count - 2)]
    free = [(Fraction(1, 4 * count + j), 2 * t / (1 + abs(t))) for j, t in enumerate(points)]
    rest = ONE - sum(p for p, _ in free)
    centre = -sum(p * z for p, z in free) / rest
    variance = (1 - sum(p * z**2 for p, z in free)) / rest - centre**2
    last = two_values(centre, variance, abs(number("tail", k)) or ONE)
    return free + [(rest * p, z) for p, z in last]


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
    rest = r"\beta_0 + \beta_1 x_i"
    if "SLR.1" not in holding:
        rest = rf"y_i + \mathrm{{turn}}_i ({error}) + ({error})^2"
    return [
        r"let \mathrm{turn}_i",
        *(
            rf"let normal {name} with {name} \sim N(0, 1)"
            for name in (r"\mathrm{own}_i", r"\mathrm{shared}")
        ),
        f"y_i := {rest} + {error}",
        f"u_i := {error}",
    ]
