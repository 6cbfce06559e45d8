"""What a subject must supply to have its steps tested, and the worlds of plain algebra."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod
from random import Random
from typing import Any, NamedTuple, Protocol

from stepcheck.values import Values

# The key of the auxiliary variable that lets `let random` symbols vary even given the sample.
NOISE = "noise"


class World(Protocol):
    """A finite probability space."""

    @property
    def name(self) -> str:
        """A name that no other world has. It also seeds the values of free symbols."""

    @property
    def n(self) -> int: ...

    @property
    def story(self) -> str:
        """How it works, in a sentence or two for the reader."""

    @property
    def samples(self) -> Sequence[tuple[Fraction, Mapping[str, Any]]]:
        """Each outcome's probability, and each symbol's value (n of them for a sequence)."""


class Worlds(Protocol):
    """What a subject supplies, usually as a module. `slr.worlds` is an example.

    `reach` says how much of the distribution a step depends on, so that worlds can be kept small:

    "sample"  The step takes no expectation. A few possible samples are enough.
    "given"   Every expectation is conditional on all of GIVEN. One value of GIVEN is enough.
    "fixed"   A `fix` line has made GIVEN non-random.
    "whole"   The step needs the whole joint distribution.
    """

    ASSUMPTIONS: Sequence[str]
    SYMBOLS: Sequence[str]  # in TeX; a sequence has the subscript i
    GIVEN: str  # the sequence that steps condition on, such as the regressor x_i
    IMPLICIT: str  # the assumption that rules out division by zero; citing it is optional

    def worlds(self, holding: frozenset[str], reach: str) -> Iterable[World]:
        """Worlds with irregular numbers, in which these assumptions hold and all others fail."""

    def extremes(self, holding: frozenset[str], reach: str) -> Iterable[World]:
        """More such worlds, at extreme scales and with tied values, for testing inequalities."""

    def examples(self, broken: frozenset[str], reach: str) -> Iterable[World]:
        """Worlds small enough to follow by hand, in which all but these assumptions hold."""


@dataclass(frozen=True)
class PlainWorld:
    """A world with nothing in it but a sample size."""

    n: int
    story = ""
    samples = ((Fraction(1), {}),)  # type: ignore[var-annotated]

    @property
    def name(self) -> str:
        return f"plain {self.n}"


class Auxiliary(NamedTuple):
    """An independent discrete variable, added to a world to drive a declared random symbol."""

    key: Any  # what it drives: NOISE, or a symbol's name and index
    seed: str  # variables with the same seed have the same probabilities
    states: int  # how many values it takes


class Space:
    """The product of a world and some auxiliary variables, with a cache of the values computed.

    An outcome is one sample of the world together with one state of each variable. If `simple`,
    the states are equally likely, so that a reader can follow a counterexample. If `skewed`, all
    states but the first are rare.
    """

    def __init__(
        self, world: World, extra: Sequence[Auxiliary], simple: bool, skewed: bool = False
    ) -> None:
        self.world, self.n, self.simple = world, world.n, simple
        odds = [
            [1 if simple else Random(f"{seed} {state}").randint(1, 9) for state in range(states)]
            for _, seed, states in extra
        ]
        if skewed:
            odds = [[first * 10**4, *others] for first, *others in odds]
        joint = list(product(*(range(each.states) for each in extra)))
        chances = [prod(odds[k][state] for k, state in enumerate(states)) for states in joint]
        base = Values.of([probability for probability, _ in world.samples]).numerators
        base = base * len(world.samples) if len(base) == 1 else base
        self.copies = len(joint)  # outcomes for each sample of the world
        # For each outcome: a weight in proportion to its probability, and each variable's state.
        self.weights = [weight * chance for weight in base for chance in chances]
        self.states = {
            each.key: [states[k] for states in joint] * len(base) for k, each in enumerate(extra)
        }
        # Each outcome's sample and NOISE state. A `let random` symbol is a function of these only.
        noise = self.states.get(NOISE, [0] * len(self.weights))
        self.cells = [(k // self.copies, state) for k, state in enumerate(noise)]
        self.known: dict[Any, Any] = {}
        self.known_by_draw: dict[int, dict[Any, Any]] = {}

    def data(self, symbol: str, *index: int) -> Values:
        column = [sample[symbol] for _, sample in self.world.samples]
        values = Values.of([entry[index[0] - 1] for entry in column] if index else column)
        if self.copies > 1 and len(values.numerators) > 1:
            values.numerators = [x for x in values.numerators for _ in range(self.copies)]
        return values
