"""Sampling distributions: a histogram of simulated estimates, with theory drawn over it."""

from collections.abc import Mapping

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from slr import distributions
from slr.charts import theme
from slr.charts.canvas import Canvas, Limits, by_title, column, span, spoken, titled
from slr.distributions import Density
from slr.inputs import Array

TRUTH, MEAN, THEORY = "Truth", "Mean estimate", "Theory"


def sampling_distribution(
    estimates: ArrayLike | Mapping[str, ArrayLike],
    truth: float,
    theory: Density | Mapping[str, Density] | None = None,
    *,
    label: str = "Estimate",
    limits: Limits | None = None,
    bins: int = 36,
    mean: bool = True,
    description: str | None = None,
) -> alt.TopLevelMixin:
    """A histogram of estimates, with the truth, their mean and the density that theory gives.

    For several panels on the same axes, give `estimates` and `theory` as {title: value}.
    Densities come from `slr.distributions`. Set `limits` to leave out very long tails.
    """
    named = by_title(estimates)
    piles = {title: column(values, "the estimates") for title, values in named.items()}
    densities = dict.fromkeys(piles, theory) if callable(theory) else dict(theory or {})
    if unknown := [title for title in densities if title not in piles]:
        raise ValueError(f"theory is given for {unknown}, but the panels are {list(piles)}")

    limits = limits or span(truth, *map(_bulk, piles.values()))
    bars = {title: _histogram(values, limits, bins) for title, values in piles.items()}
    curves = {
        title: _curve(density, limits, bars[title][0]) for title, density in densities.items()
    }
    tallest = max(heights.max() for _, heights in bars.values())
    # A density can be unbounded, as a chi-squared with one degree of freedom is at zero.
    tallest = max([tallest, *(min(curve.max(), 1.5 * tallest) for _, curve in curves.values())])
    lines = {TRUTH: theme.TRUTH}
    lines |= {MEAN: theme.ESTIMATE} if mean else {}
    lines |= {THEORY: theme.THEORY} if densities else {}
    height = {1: 210, 2: 130}.get(len(piles), 100)
    canvas = Canvas(label, "Density", limits, (0, 1.08 * tallest), lines, height)

    panels, sentences = {}, []
    for title, values in piles.items():
        layers = [_bars(canvas, *bars[title]), canvas.vertical(TRUTH, truth)]
        if mean:
            layers.append(canvas.vertical(MEAN, values.mean()))
        if title in curves:
            layers.append(canvas.line(THEORY, *curves[title]))
        panels[title] = layers
        low, high = map(spoken, np.quantile(values, [0.025, 0.975]))
        centre = f"average {spoken(values.mean())}, and " if mean else ""
        words = f"{values.size:,} estimates {centre}run from {low} to {high} in their middle 95%."
        sentences.append(titled(title, words))
    opening = f"{'Histograms' if len(piles) > 1 else 'Histogram'} of simulated values: {label}."
    closing = f"A line marks the truth, {spoken(truth)}."
    closing += " A dotted curve shows the density that theory gives." * bool(densities)
    return canvas.show(panels, description or " ".join([opening, *sentences, closing]))


def t_statistic(
    t: ArrayLike | Mapping[str, ArrayLike], df: int, *, description: str | None = None
) -> alt.TopLevelMixin:
    """Simulated t statistics against the t and the standard normal densities.

    For several panels, give {title: statistics}.
    """
    named = by_title(t)
    limits, name, normal = (-5.0, 5.0), f"t with {df} df", "Standard normal"
    bars = {title: _histogram(column(v, "t"), limits, 40) for title, v in named.items()}
    tallest = max(0.4, *(heights.max() for _, heights in bars.values()))
    lines = {name: theme.THEORY, normal: theme.REFERENCE}
    height = 210 if len(bars) == 1 else 140
    canvas = Canvas("t statistic", "Density", limits, (0, 1.08 * tallest), lines, height)
    grid = np.linspace(*limits, 101)
    curves = [
        canvas.line(normal, grid, distributions.normal()(grid)),
        canvas.line(name, grid, distributions.student_t(df)(grid)),
    ]
    return canvas.show(
        {title: [_bars(canvas, *bar), *curves] for title, bar in bars.items()},
        description
        or f"Histogram of simulated t statistics under two curves: the t density with {df} degrees "
        "of freedom, and the standard normal, which has a higher peak and thinner tails.",
    )


def _bulk(values: Array) -> Array:
    """The range of all but the rarest values, which would squeeze the rest into a few bars."""
    low, high = np.quantile(values, [0.0005, 0.9995], method="nearest")
    return np.array([low, high])


def _histogram(values: Array, limits: Limits, bins: int) -> tuple[Array, Array]:
    """Bin edges and densities. Values beyond the limits count in the total, as theory's do."""
    low, high = np.clip([values.min(), values.max()], *limits)
    if not ((limits[0] <= values) & (values <= limits[1])).any():
        raise ValueError(f"none of the estimates lies within the limits {limits}")
    thinnest = (limits[1] - limits[0]) / 120
    width = max((high - low) / bins, thinnest)
    count = max(1, int(np.ceil((high - low) / width - 1e-9)))
    edges = np.linspace(low, max(high, low + width), count + 1)
    return edges, np.histogram(values, edges)[0] / values.size / np.diff(edges)


def _curve(density: Density, limits: Limits, edges: Array) -> tuple[Array, Array]:
    # Extra points under the histogram, so that a narrow peak is smooth too.
    grid = np.union1d(np.linspace(*limits, 60), np.linspace(edges[0], edges[-1], 50))
    return grid, density(grid)


def _bars(canvas: Canvas, edges: Array, heights: Array) -> alt.Chart:
    seen = heights > 0
    bars = canvas.marks(x=edges[:-1][seen], x2=edges[1:][seen], y=heights[seen], y2=0)
    colour = theme.ESTIMATE_COLOUR
    return bars.mark_rect(
        fill=colour, fillOpacity=0.28, stroke=colour, strokeOpacity=0.5, strokeWidth=0.5, clip=True
    )
