"""A finite probability space: a subject's world, with more variables for the declared symbols."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

from stepcheck.arithmetic.matrices import Matrix
from stepcheck.arithmetic.values import Exact, exactly
from stepcheck.worlds import World

# The key of the factor that lets `let random` symbols vary even when the sample is known.
NOISE = "noise"


@dataclass(frozen=True)
class PlainWorld:
    """A world with nothing in it but a sample size."""

    n: int
    story = ""
    samples = ((Fraction(1), {}),)  # type: ignore[var-annotated]

    @property
    def name(self) -> str:
        return f"plain {self.n}"


class Factor(NamedTuple):
    """A discrete variable that is independent of the world and of every other factor."""

    key: Any  # the symbol that it drives, or NOISE
    odds: tuple[int, ...]  # one for each of its states, in proportion to the probability


class Space:
    """An outcome is one sample of the world together with one state of each factor."""

    def __init__(self, world: World, factors: Sequence[Factor] = (), support: int = 4) -> None:
        self.world, self.n = world, world.n
        self.support = support  # how many values a `let random` symbol takes
        joint = list(product(*(range(len(each.odds)) for each in factors)))
        chances = [prod(f.odds[k] for f, k in zip(factors, row, strict=True)) for row in joint]
        base = Exact.of([probability for probability, _ in world.samples]).numerators
        base = base * len(world.samples) if len(base) == 1 else base
        # For each outcome: a weight in proportion to its probability, its sample, and each state.
        self.weights = [weight * chance for weight in base for chance in chances]
        self.sample = [k for k in range(len(base)) for _ in joint]
        self.states = {
            each.key: [row[k] for row in joint] * len(base) for k, each in enumerate(factors)
        }
        self.sizes = {each.key: len(each.odds) for each in factors}
        # A `let random` symbol depends on the sample and on NOISE. Each such pair is a cell.
        noise = self.states.get(NOISE, [0] * len(self.weights))
        count = self.sizes.get(NOISE, 1)
        self.cell = [k * count + state for k, state in zip(self.sample, noise, strict=True)]
        self.cells = len(base) * count
        # The values computed so far: of expressions with no free symbol, and of the others.
        self.known: dict[Any, Any] = {}
        self.known_by_draw: dict[Any, dict[Any, Any]] = {}

    def data(self, symbol: str, *index: int) -> Exact:
        column = [sample[symbol] for _, sample in self.world.samples]
        values = Exact.of([entry[index[0] - 1] for entry in column] if index else column)
        return values.pick(self.sample)


def normal_points(count: int) -> range:
    """`count` whole numbers about zero. The count is odd, or 2."""
    return range(-1, 2, 2) if count == 2 else range(-(count // 2), count // 2 + 1)


@cache
def normal_odds(count: int) -> tuple[int, ...]:
    """Odds on `normal_points` that give the standard normal's moments, up to degree `count`.

    With 2 points they reach degree 3.

    >>> normal_odds(5)
    (1, 2, 6, 2, 1)
    """
    points = normal_points(count)
    powers = Matrix([[exactly(x**degree) for x in points] for degree in range(count)])
    moments = Matrix([[exactly(0 if k % 2 else prod(range(1, k, 2)))] for k in range(count)])
    odds = Exact.of([p.at(0) for p in (powers.inverse() @ moments).entries]).numerators
    return tuple(odds * (count // len(odds)))
