"""Worlds small enough to follow by hand: the source of each "without this" in the book.

Each error is built from a coin e, which is +1 or -1. Breaking an assumption changes one thing.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from slr.worlds.world import Lottery, Numbers, World, independent, sample, varying

PARAMETERS = (Fraction(1), Fraction(2), Fraction(1))
HALF = Fraction(1, 2)
COIN = [(HALF, Fraction(1)), (HALF, Fraction(-1))]

# The ways to draw a sample. Only the first gives a random sample.
SCHEMES = {
    "separate": "Each eᵢ is +1 or −1, by its own fair coin.",
    "shared": "One fair coin makes every eᵢ +1, or every eᵢ −1.",
    "classes": "The two with x = 0 share one fair coin, which makes both their eᵢ +1 or both −1. "
    "The other two share another.",
    "opposed": "One fair coin makes the last eᵢ +1 and the others −1, or the other way round.",
    "telling": "One fair coin sets both the last x and the first error: {last} and e₁ = −1, or "
    "{twice} and e₁ = +1. Any other eᵢ is +1 or −1, by its own coin.",
    "neighbour": "Each x is high or low by a fair coin, and eᵢ is +1 if the next x is high and "
    "−1 if it is low. The last looks to the first.",
    "twins": "Each eᵢ is +1 or −1, by its own fair coin. One more coin adds 2 to every x, or not.",
}


def examples(broken: frozenset[str], reach: str) -> Iterator[World]:
    """Small worlds in which just the `broken` assumptions fail, smallest first.

    x is random only if `reach` is "whole". Otherwise each world has a single vector x.
    """
    whole, flat = reach == "whole", "SLR.3" in broken
    schemes = ["separate"]
    if "SLR.2" in broken:
        schemes = ["shared"] + ["telling"] * (reach != "fixed") + ["twins"] * whole
    patterns: list[tuple[int, ...]] = [
        (0, 2),
        (0, 1, 2),
        (0, 0, 3),
        (-1, 0, 1),
        (0, 0, 2, 2),
        (0, 1, 5),
    ]
    if whole:
        patterns = [(1, 1)] * flat + [(0, 2), (0, 0, 3)] + [(0, 0, 2, 2)] * (not broken - {"SLR.3"})
    elif flat:
        patterns = [(1, 1, 1)]
    if "SLR.2" in broken and reach == "given" and not flat:
        yield _world(broken, "classes", (0, 0, 2, 2), whole, False)
    for x in patterns:
        for scheme in schemes:
            if scheme in ("separate", "shared") or len(set(x)) > 1:
                for bent in [False] + [True] * ("SLR.1" in broken and reach != "sample"):
                    yield _world(broken, scheme, x, whole, bent)
    if "SLR.2" in broken and reach == "given":
        yield _world(broken, "neighbour", (0, 0, 3), whole, False)
    if "SLR.2" in broken and reach != "sample":
        yield _world(broken, "opposed", (0, 0, 3), whole, False)


def tied(broken: frozenset[str]) -> World:
    """A world with random sampling in which neither x² nor y determines x."""
    return _world(broken, "separate", (-3, 2, 3), True, False)


def _regressors(scheme: str, x: Numbers, flat: bool) -> tuple[Lottery[Numbers], str]:
    """How x is drawn, and the words for it."""
    levels = sorted(set(x))
    if len(levels) == 1:
        return [(Fraction(1), x)], ""
    if scheme == "telling":
        return [(HALF, x), (HALF, (*x[:-1], 2 * x[-1]))], ""
    if scheme == "twins":
        return [(HALF, x), (HALF, tuple(value + 2 for value in x))], ""
    tool = "another coin" if len(levels) == 2 else "a fair die"
    drawn = independent([[(Fraction(1, len(levels)), level) for level in levels]] * len(x))
    words = f" Each x is {' or '.join(map(str, levels))}, by {tool}"
    return (drawn, words + ".") if flat else (varying(drawn), words + ", until they differ.")


def _coins(scheme: str, x: Numbers, is_high: bool) -> Lottery[Numbers]:
    n = len(x)
    if scheme == "neighbour":
        return [(Fraction(1), tuple(Fraction(1 if x[(i + 1) % n] else -1) for i in range(n)))]
    if scheme == "shared":
        return [(p, (side,) * n) for p, side in COIN]
    if scheme == "classes":
        return [(p, (a, a, b, b)) for p, (a, b) in independent([COIN] * 2)]
    if scheme == "opposed":
        return [(p, (*[-side] * (n - 1), side)) for p, side in COIN]
    first = [(Fraction(1), Fraction(1 if is_high else -1))] if scheme == "telling" else COIN
    return independent([first] + [COIN] * (n - 1))


@cache
def _world(
    broken: frozenset[str], scheme: str, pattern: tuple[int, ...], whole: bool, bent: bool
) -> World:
    """Build one world. Without SLR.1, y has the extra term xᵢuᵢ if `bent`, and otherwise xᵢ²."""
    curved, shifted, spread = (name in broken for name in ("SLR.1", "SLR.4", "SLR.5"))
    n, one_x = len(pattern), tuple(map(Fraction, pattern))
    regressors, drawing = [(Fraction(1), one_x)], ""
    if whole:
        regressors, drawing = _regressors(scheme, one_x, "SLR.3" in broken)
    samples = []
    for p, x in regressors:
        scales = [1 + spread * value for value in x]
        for q, coins in _coins(scheme, x, x != one_x):
            u = [shifted * x[i] + scales[i] * coins[i] for i in range(n)]
            y = [1 + 2 * x[i] + u[i] + curved * x[i] * (u[i] if bent else x[i]) for i in range(n)]
            samples.append((p * q, sample(PARAMETERS, x, u, y, [s**2 for s in scales])))

    story = "Let yᵢ = 1 + 2xᵢ + uᵢ" + (" + xᵢuᵢ" if bent else " + xᵢ²") * curved
    if shifted or spread:
        story += " and uᵢ = " + "xᵢ + " * shifted + "(1 + xᵢ)" * spread + "eᵢ"
    last = f"x{'₀₁₂₃₄'[n]} = "
    tosses = SCHEMES[scheme].format(last=f"{last}{pattern[-1]}", twice=f"{last}{2 * pattern[-1]}")
    story += ". " + (
        tosses if shifted or spread else tosses.replace("eᵢ", "uᵢ").replace("e₁", "u₁")
    )
    story += drawing + " Every x is 1, so SSTₓ = 0." * (len(set(pattern)) == 1)
    return World(f"simple {sorted(broken)} {scheme} {pattern} {whole} {bent}", n, story, samples)
