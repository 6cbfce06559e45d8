"""Building the probability space in which one case of a claim is evaluated."""

from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, NamedTuple

from stepcheck.arithmetic.values import Exact
from stepcheck.cases.draws import Draw, Style
from stepcheck.cases.spaces import NOISE, Factor, PlainWorld, Space, normal_odds
from stepcheck.errors import OutOfReach, Unmet
from stepcheck.operators.node import Evaluator
from stepcheck.operators.symbols import (
    Data,
    Dependent,
    Independent,
    IndependentEvent,
    Normal,
    Symbol,
)
from stepcheck.search.normal import points_needed
from stepcheck.search.outline import Outline
from stepcheck.worlds import Needs, World

MOST_OUTCOMES = 8000
CELLS = 160  # enough for four `let random` symbols to take their values in many combinations


class Setting(NamedTuple):
    """All that fixes a case, apart from the draw."""

    world: Any  # a World, or the Needs of one that the subject is to make from the draw
    holding: frozenset[str] = frozenset()
    support: int = 2  # how many values a declared random variable takes
    cells: int = CELLS  # how many joint outcomes the `let random` symbols have


class Reduced(NamedTuple):
    """A world without the symbols that a claim does not use."""

    name: str
    n: int
    story: str
    samples: list[tuple[Fraction, dict[str, Any]]]


class Stage:
    """`kept` is a cache of worlds and spaces, which all the claims of a book share."""

    def __init__(self, outline: Outline, kept: dict[Any, Any]) -> None:
        self.outline, self.kept = outline, kept
        self.normal = [each for each in outline.symbols if isinstance(each, Normal)]

    def case(
        self, setting: Setting, draw: Draw, careful: bool = False, fresh: bool = False
    ) -> Evaluator:
        """With `fresh`, nothing is taken from a cache, so the draw records each of its numbers."""
        shared = not (fresh or draw.pinned or self.outline.seed in draw.seed)
        is_fixed = not isinstance(setting.world, Needs)
        key: Any = setting.world.name if is_fixed else (setting[:2], self.outline.reach, draw)
        world = setting.world if is_fixed else self.kept.get(key) if shared else None
        if world is None:
            world = self._tailored(setting, draw)
            self.kept.update({key: world} if shared else {})
        factors = self._factors(world, setting, draw)
        if self.normal:
            world, shared = self._reduced(world), False
        if prod(len(each.odds) for each in factors) * len(world.samples) > MOST_OUTCOMES:
            raise OutOfReach("this has too many random variables, or too high a moment, to test")
        support = max(setting.support, 2 if draw.simple else 4)
        if shared or (is_fixed and not factors and not self.normal):
            key = (key, support, *factors)
            if key not in self.kept:
                self.kept[key] = Space(world, factors, support)
            space = self.kept[key]
        else:
            space = Space(world, factors, support)
        case = Evaluator(space, draw, careful, shared and not careful)
        case.smooth = self.outline.numerical
        return case

    def _tailored(self, setting: Setting, draw: Draw) -> World:
        subject: Any = self.outline.subject
        reach = self.outline.reach
        world = subject.tailored(
            setting.holding, reach, setting.world, lambda *key: draw.number(key)
        )
        if world is None:
            raise Unmet
        return world

    def _reduced(self, world: World) -> World:
        """Normal errors replace the world's own, whose outcomes would only be wasted."""
        used = [each.name for each in self.outline.symbols if isinstance(each, Data)]
        chances: dict[Any, Fraction] = {}
        for chance, sample in world.samples:
            row = tuple(sample[name] for name in used)
            chances[row] = chances.get(row, Fraction(0)) + chance
        samples = [(chance, dict(zip(used, row, strict=True))) for row, chance in chances.items()]
        return Reduced(world.name, world.n, "", samples)

    def _factors(self, world: World, setting: Setting, draw: Draw) -> list[Factor]:
        symbols = [each for each in self.outline.symbols if each.random and each.free]
        if not symbols:
            return []
        sizes = Evaluator(Space(PlainWorld(world.n)), draw)
        factors: dict[Any, Factor] = {}
        for symbol in symbols:
            cells = list(product(*(range(1, sizes.whole(each, {}) + 1) for each in symbol.shape)))
            for place in _places(symbol, world.n):
                if isinstance(symbol, Normal):
                    odds = normal_odds(points_needed(self.outline, symbol))
                    keys = [(symbol.name, *place, *cell) for cell in cells]
                    factors |= {key: Factor(key, odds) for key in keys}
                elif isinstance(symbol, Independent):
                    count = setting.support if place or draw.simple else max(3, setting.support)
                    count = 2 if isinstance(symbol, IndependentEvent) else count + len(cells) - 1
                    key = (symbol.name, *place)
                    factors[key] = Factor(key, _odds(draw, symbol.law(place), count))
        if any(isinstance(symbol, Dependent) for symbol in symbols):
            others = prod(len(each.odds) for each in factors.values())
            room = MOST_OUTCOMES // (4 * others * len(world.samples))
            count = max(min(setting.cells // len(world.samples), room), min(4, setting.cells))
            factors[NOISE] = Factor(NOISE, _odds(draw, (NOISE,), count))
        return sorted(factors.values(), key=repr)


def _places(symbol: Symbol, n: int) -> list[tuple[int, ...]]:
    return list(product(range(1, n + 1), repeat=len(symbol.args) - 3))


def _odds(draw: Draw, law: tuple[Any, ...], count: int) -> tuple[int, ...]:
    """Equal in a counterexample. Where they are few, a search for corners can vary them."""
    if draw.simple:
        return (1,) * count
    if count > 6:
        rare = [1, 1, 1, 10**4] if draw.style is Style.WIDE and draw.pick([0, 1], "rare") else [1]
        first = draw.pick(range(10**6), law)
        return tuple(
            (1 + (first // (k + 1)) % 9) * rare[(first + k * k) % len(rare)] for k in range(count)
        )
    odds = Exact.of([abs(draw.number((*law, "odds", k))) or 1 for k in range(count)]).numerators
    return tuple(odds * (count // len(odds)))
