"""The ways to break an assumption, each by degree, and what theory says of each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from slr import inference, populations, theory
from slr.inputs import Array
from slr.sampling import Population, Sample, Shape

N = 20


class Outcome(NamedTuple):
    """How the OLS slope behaves. None means that theory has no simple formula."""

    bias: float | None = None
    sd: float | None = None
    mean_se: float | None = None
    coverage: float | None = None


def jointly_normal(x: Sequence[float], u: Sequence[float]) -> Outcome:
    """The exact outcome when x and u are these combinations of independent standard normals."""
    var_x = np.dot(x, x)
    bias = np.dot(x, u) / var_x
    # Around the line of slope 2 + bias, every assumption holds, with this ratio of σ to σₓ.
    ratio = np.sqrt(np.dot(u, u) / var_x - bias**2)
    # Given x, t² is a noncentral F. Average over the quantiles of SSTₓ / σₓ², a chi-squared.
    sst = special.chdtri(N - 1, (np.arange(200) + 0.5) / 200)
    critical = inference.critical_value(N - 2)
    coverage = special.ncfdtr(1, N - 2, sst * (bias / ratio) ** 2, critical**2).mean()
    return Outcome(bias, theory.unconditional_sd(N, ratio), ratio / np.sqrt(N - 2), coverage)


def widest_at_centre(rate: float) -> Population:
    """Var(u | x) is proportional to exp(−rate·x²), and averages 1."""

    def variance(x: Array) -> Array:
        return np.sqrt(1 + 2 * rate) * np.exp(-rate * x**2)

    def draw(rng: Generator, shape: Shape) -> tuple[Array, Array]:
        x, e = rng.standard_normal((2, *shape))
        return x, np.sqrt(variance(x)) * e

    return replace(populations.normal(), draw_x_and_u=draw, error_variance=variance)


def _selected_on_x(drawn: Sample) -> Outcome:
    sd = np.asarray(theory.sd(drawn.x, 1).slope)
    return Outcome(0, np.sqrt(np.mean(sd**2)), theory.expected_sigma_hat(N) * sd.mean(), 0.95)


def _heteroskedastic(drawn: Sample) -> Outcome:
    assert drawn.population.error_variance is not None
    variance = theory.variance(drawn.x, drawn.population.error_variance(drawn.x)).slope
    return Outcome(0, np.sqrt(np.mean(variance)))


def _dependent(rho: float, drawn: Sample) -> Outcome:
    w, order = theory.weights(drawn.x), np.arange(N)
    covariance = rho ** np.abs(order - order[:, None])
    return Outcome(0, np.sqrt(np.sum((w @ covariance) * w, axis=-1).mean()))


class Break(NamedTuple):
    """One way to break an assumption. `amounts` holds its parameter at degrees 1 to 4.

    Where theory's formula is conditional on x, it is averaged over the x's that were drawn.
    """

    verdict: str
    story: str
    amounts: tuple[float, float, float, float]
    population: Callable[[float], Population]
    theory: Callable[[float, Sample], Outcome]
    target: str = "the slope of the true line"


BREAKS = {
    "omitted variable": Break(
        "SLR.4 fails: z is left in the error",
        "y = 10 + 2x + {}·z + e, and z rises by 0.5 with x",
        (0.5, 1, 1.5, 2),
        lambda effect: populations.omitted_variable(effect, link=0.5),
        lambda effect, _: jointly_normal([1, 0, 0], [0.5 * effect, effect, 1]),
        "the effect of x with z held fixed",
    ),
    "curvature": Break(
        "SLR.4 fails: a curve is left in the error",
        "u = {}·(x³ − 3x) + e, which is uncorrelated with x",
        (0.25, 0.5, 0.75, 1),
        populations.cubic_error,
        lambda strength, _: Outcome(-6 * strength * (N - 1) / (N * (N + 1))),
        "the slope of the best straight line",
    ),
    "selection on x": Break(
        "The sample is selected on x, and SLR.4 survives",
        "Only units with x above {} are sampled",
        (-1.5, -1, -0.5, 0),
        populations.selected_on_x,
        lambda _, drawn: _selected_on_x(drawn),
        "the slope in the whole population",
    ),
    "selection on y": Break(
        "SLR.2 fails: the sample is selected on y",
        "Only units with y above {} are sampled",
        (8, 9, 10, 11),
        populations.selected_on_y,
        lambda cut, drawn: Outcome(),
        "the slope in the whole population",
    ),
    "dependent errors": Break(
        "SLR.2 fails: neighbours are alike",
        "Neighbouring errors, and x’s, have correlation {}",
        (0.3, 0.5, 0.7, 0.9),
        populations.dependent,
        _dependent,
    ),
    "x bunched up": Break(
        "SLR.3 still holds, but x varies less",
        "The sd of x is {} instead of 1",
        (0.8, 0.6, 0.4, 0.2),
        lambda sd: populations.normal(sd_x=sd),
        lambda sd, _: jointly_normal([sd, 0], [0, 1]),
    ),
    "reverse causality": Break(
        "SLR.4 fails: y also moves x",
        "Each extra unit of y lowers x by {}",
        (0.15, 0.3, 0.45, 0.6),
        lambda fall: populations.reverse_causality(-fall),
        lambda fall, _: jointly_normal([1 / (1 + 2 * fall), -fall / (1 + 2 * fall)], [0, 1]),
        "the effect of x on y",
    ),
    "measurement error in x": Break(
        "SLR.4 fails: x is measured with error",
        "Noise with sd {} is added to the recorded x",
        (0.25, 0.5, 0.75, 1),
        populations.noisy_x,
        lambda sd, _: jointly_normal([1, sd, 0], [0, -2 * sd, 1]),
        "the slope on the true x",
    ),
    "measurement error in y": Break(
        "y is measured with error, and SLR.4 survives",
        "Noise with sd {} is added to the recorded y",
        (0.5, 1, 1.5, 2),
        populations.noisy_y,
        lambda sd, _: jointly_normal([1, 0, 0], [0, sd, 1]),
    ),
    "heteroskedasticity, edges": Break(
        "SLR.5 fails: errors are widest at the edges",
        "The sd of u is |x| to the power {}",
        (0.25, 0.5, 1, 1.5),
        populations.heteroskedastic,
        lambda _, drawn: _heteroskedastic(drawn),
    ),
    "heteroskedasticity, centre": Break(
        "SLR.5 fails: errors are widest at the centre",
        "The variance of u is proportional to exp(−{}x²)",
        (0.1, 0.3, 0.6, 1.2),
        widest_at_centre,
        lambda _, drawn: _heteroskedastic(drawn),
    ),
}
