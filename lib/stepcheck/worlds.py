"""What a subject must supply to have its steps tested."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol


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


class Needs(NamedTuple):
    """What one step needs of a world, if its test is to be able to fail."""

    n: int
    given_values: int = 2  # how many values GIVEN takes, where it is random
    other_values: int = 2  # how many values the rest of an observation takes, given GIVEN
    ties: bool = False  # whether values lie on a grid, so that different samples share a statistic


class TailoredWorlds(Worlds, Protocol):
    """A subject may also make worlds to order. Without that, the tests are weaker."""

    def tailored(
        self, holding: frozenset[str], reach: str, needs: Needs, number: Callable[..., Fraction]
    ) -> World | None:
        """A world that takes each of its free numbers from `number(name, *index)`.

        The checker varies those numbers in search of a failure. None means that no world has them.
        """


class SampledWorlds(Worlds, Protocol):
    """A subject may also name its assumptions of random sampling and of normal errors."""

    INDEPENDENT: str  # makes the observations independent and identically distributed
    NORMAL: str
    NORMAL_IMPLIES: Sequence[str]  # the other assumptions that follow from it

    def normal_model(self, holding: frozenset[str]) -> Sequence[str]:
        """`let` and `:=` lines that redefine the data so that NORMAL holds as well."""
