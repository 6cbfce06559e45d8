"""A population, and the samples drawn from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from slr.inputs import Array, require_count
from slr.ols import Fit

Shape = tuple[int, ...]
RAREST_SELECTION = 1000  # `where` gives up if it keeps fewer than one draw in this many


@dataclass(frozen=True)
class Population:
    """y = intercept + slope·x + u, with a rule for drawing x and u.

    `slope` is the one that bias is measured against. `error_mean(x)` is E[u | x] and
    `error_variance(x)` is Var(u | x), or None where the population does not state them. `n` is
    set only when x is fixed.
    """

    intercept: float
    slope: float
    draw_x_and_u: Callable[[Generator, Shape], tuple[Array, Array]]
    error_mean: Callable[[Array], Array] | None = None
    error_variance: Callable[[Array], Array] | None = None
    n: int | None = None

    def line(self, x: Array) -> Array:
        """The true line, β₀ + β₁x."""
        return self.intercept + self.slope * x

    def draw(self, rng: Generator, n: int | None = None, reps: int | None = None) -> "Sample":
        """One sample of n observations, or `reps` samples, one in each row."""
        require_generator(rng)
        shape: Shape = (self.sample_size(n),)
        if reps is not None:
            require_count(reps, "reps")
            shape = (reps, *shape)
        x, u = self.draw_x_and_u(rng, shape)
        return Sample(x, self.line(x) + u, u, self)

    def sample_size(self, n: int | None) -> int:
        if self.n is not None and n not in (None, self.n):
            raise ValueError(f"this population has {self.n} fixed x's, so n cannot be {n}")
        n = self.n or n
        if n is None:
            raise ValueError("give the sample size, n")
        require_count(n, "n")
        return n

    def where(self, keep: Callable[[Array, Array], Array]) -> "Population":
        """The same line, but only the units for which `keep(x, y)` is true can be sampled."""
        if self.n is not None:
            raise ValueError("selection needs a random x, and this population's x is fixed")

        def draw_kept(rng: Generator, shape: Shape) -> tuple[Array, Array]:
            wanted = int(np.prod(shape))
            batches, found, tried = [], 0, 0
            while found < wanted:
                if tried > RAREST_SELECTION * (found + 100):
                    raise ValueError("the selection rule keeps almost no one: under 1 in 1,000")
                x, u = self.draw_x_and_u(rng, (max(wanted, 1000),))
                kept = keep(x, self.line(x) + u)
                batches.append(np.stack([x[kept], u[kept]]))
                found, tried = found + batches[-1].shape[1], tried + x.size
            x, u = np.hstack(batches)[:, :wanted]
            return x.reshape(shape), u.reshape(shape)

        return replace(self, draw_x_and_u=draw_kept, error_mean=None, error_variance=None)


@dataclass(frozen=True, eq=False)
class Sample:
    """The data, `x` and `y`, with what only a simulation knows: the errors `u` and the truth."""

    x: Array
    y: Array
    u: Array
    population: Population

    @cached_property
    def fit(self) -> Fit:
        """The OLS fit of y on x."""
        return Fit(self.x, self.y)


def require_generator(rng: Generator) -> None:
    if not isinstance(rng, Generator):
        raise ValueError(f"rng must come from numpy.random.default_rng(seed); got {rng!r:.40}")
