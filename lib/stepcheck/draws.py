"""Values for free symbols. Each depends only on the world, the draw's number and the symbol."""

from collections.abc import Sequence
from fractions import Fraction
from hashlib import blake2b
from itertools import combinations
from random import Random
from typing import Any

from stepcheck.values import Values
from stepcheck.worlds import Space

# Draws before this number are irregular and never zero. Later ones try zeros, ties and extremes.
ORDINARY = 3
SCALES = [Fraction(1), Fraction(1, 30), Fraction(40), Fraction(1, 10**8), Fraction(10**8)]
PAIRS = list(combinations(range(4), 2))


def _choose(options: Sequence[Any], *seed: object) -> Any:
    """A pseudo-random choice that is the same on every machine."""
    digest = blake2b(repr(seed).encode(), digest_size=6).digest()
    return options[int.from_bytes(digest) % len(options)]


def constant(space: Space, draw: int, name: str, place: object, attempt: int = 0) -> Fraction:
    """A constant's value. `place` tells a sequence's terms apart; `attempt` counts rejections."""
    symbol = (space.world.name, draw, name, attempt)
    if space.simple:
        options = [1, 2, 3] if draw + attempt < 2 else [1, 2, 3, 0, -1, -2, Fraction(1, 2)]
        return Fraction(_choose(options, symbol, place))
    if draw == ORDINARY and not attempt:
        return Fraction(0)
    if draw >= ORDINARY and draw % 4 == 0 and attempt < 20:
        return Fraction(_choose([-1, 0, 1, 1, 2, Fraction(1, 2)], symbol, place))
    size = Fraction(_choose(range(1, 400), symbol, place), 101)
    scale = _choose(SCALES, symbol) if draw >= ORDINARY or attempt else 1
    # All of a sequence may have one sign, or a constraint such as a_i > 0 would seldom be met.
    signs = _choose([[1], [-1], [1, -1], [1, -1]], symbol, "signs")
    return size * scale * _choose(signs, symbol, place, "sign")


def integer(space: Space, draw: int, name: str, place: object, attempt: int = 0) -> int:
    return _choose(range(-2, 8 + attempt // 8), space.world.name, draw, name, place, attempt)


def _levels(space: Space, draw: int, name: str, count: int) -> list[Fraction]:
    """The support of a random variable. Later draws make it constant, or small whole numbers."""
    rng = Random(f"{space.world.name} {draw} {name}")
    if space.simple:
        return [Fraction(value) for value in rng.sample(range(4), count)]
    if draw == ORDINARY:
        return [Fraction(rng.randint(-1, 1))] * count
    if draw > ORDINARY and draw % 2:
        return [Fraction(value) for value in rng.sample(range(-1, 3), count)]
    scale = rng.choice(SCALES) if draw >= ORDINARY else 1
    return [Fraction(value, 7) * scale for value in rng.sample(range(-199, 200, 2), count)]


def dependent(space: Space, draw: int, name: str, place: list[int]) -> Values:
    """A random variable that may depend on the sample and on other such variables.

    It takes at most four values. With more, conditioning on it would reveal the whole outcome.
    """
    cells = dict.fromkeys(space.cells)
    # In some draws all variables share one binary label, so any two are perfectly correlated.
    seed, count = ("", 2) if draw > ORDINARY and draw % 4 == 0 else (name, 4)
    drawn = Random(f"{space.world.name} {draw} {seed}").choices(range(count), k=len(cells))
    label_of = dict(zip(cells, drawn, strict=True))
    labels = [label_of[cell] for cell in space.cells]
    levels = _levels(space, draw, f"{name} {place}", 4)
    if place:
        # Merge two values, so that conditioning on Z_i reveals less than on the whole sequence.
        kept, merged = PAIRS[place[0] % len(PAIRS)]
        levels[merged] = levels[kept]
    return _by_label(levels, labels)


def independent(space: Space, draw: int, key: Any, law: str) -> Values:
    """A variable independent of all others. Those with the same `law` take the same values."""
    return _by_label(_levels(space, draw, law, 3), space.states[key])


def _by_label(levels: list[Fraction], labels: list[int]) -> Values:
    values = Values.of(levels)
    if len(values.numerators) == 1:
        return values
    return Values([values.numerators[label] for label in labels], values.denominator)


def function(space: Space, draw: int, name: str, arguments: list[Values]) -> Values:
    """An arbitrary function: the same arguments always give the same value."""
    outcomes = range(max(len(argument.numerators) for argument in arguments))
    inputs = [tuple(argument.at(k) for argument in arguments) for k in outcomes]
    table = {key: constant(space, draw, name, key) for key in set(inputs)}
    return Values.of([table[key] for key in inputs])
