"""A world, and helpers for the discrete distributions that worlds are built from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

SYMBOLS = (r"\beta_0", r"\beta_1", r"\sigma^2", "x_i", "u_i", "y_i", r"\sigma_i^2")

T = TypeVar("T")
Numbers = tuple[Fraction, ...]
Lottery = list[tuple[Fraction, T]]  # a discrete distribution, as (probability, value) pairs


@dataclass(frozen=True)
class World:
    name: str
    n: int
    story: str
    samples: Lottery[dict[str, Any]]


def sample(parameters: Sequence[Any], x: Any, u: Any, y: Any, variances: Any) -> dict[str, Any]:
    """Each symbol's value in one sample. The `parameters` are β₀, β₁ and σ²."""
    return dict(zip(SYMBOLS, (*parameters, *map(tuple, (x, u, y, variances))), strict=True))


def independent(lotteries: Iterable[Lottery[T]]) -> Lottery[tuple[T, ...]]:
    """The joint distribution of independent variables."""
    joint: Lottery[tuple[T, ...]] = [(Fraction(1), ())]
    for lottery in lotteries:
        joint = [(p * q, (*values, value)) for p, values in joint for q, value in lottery]
    return joint


def normalised(lottery: Lottery[T]) -> Lottery[T]:
    total = sum(weight for weight, _ in lottery)
    return [(weight / total, value) for weight, value in lottery]


def varying(regressors: Lottery[Numbers]) -> Lottery[Numbers]:
    """Impose SLR.3, by conditioning on the event that the x's are not all equal."""
    return normalised([(p, x) for p, x in regressors if len(set(x)) > 1])
