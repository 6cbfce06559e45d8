"""Curves, weights and intervals."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from slr.charts import theme
from slr.charts.canvas import Canvas, by_title, column, span, spoken, titled
from slr.inputs import require_paired


def curves(
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    *,
    simulated: Mapping[str, ArrayLike] | None = None,
    truth: float | None = None,
    x_label: str = "x",
    y_label: str = "y",
    description: str | None = None,
) -> alt.TopLevelMixin:
    """Up to four named curves from theory, with any `simulated` values as dots at the same x."""
    if not 1 <= len(lines) <= len(theme.OTHERS):
        raise ValueError(f"give from 1 to {len(theme.OTHERS)} curves, not {len(lines)}")
    xs = column(x, "x")
    ys = {name: column(values, name) for name, values in lines.items()}
    dots = {name: column(values, name) for name, values in (simulated or {}).items()}
    for name, values in [*ys.items(), *dots.items()]:
        require_paired(xs, values, name)
    styles = dict(zip(ys, theme.OTHERS, strict=False))
    styles |= {} if truth is None else {"Truth": theme.TRUTH}
    y_limits = span(*ys.values(), *dots.values(), [] if truth is None else truth)
    canvas = Canvas(x_label, y_label, span(xs), y_limits, styles)
    layers = [] if truth is None else [canvas.horizontal("Truth", truth)]
    layers += [canvas.line(name, xs, values) for name, values in ys.items()]
    layers += [canvas.points(xs, values) for values in dots.values()]
    courses = [f"{name} goes from {spoken(v[0])} to {spoken(v[-1])}." for name, v in ys.items()]
    opening = f"{y_label} as {x_label} goes from {spoken(xs[0])} to {spoken(xs[-1])}."
    return canvas.show({"": layers}, description or " ".join([opening, *courses]))


def running_mean(
    estimates: ArrayLike, truth: float, *, label: str = "Estimate", description: str | None = None
) -> alt.TopLevelMixin:
    """Each sample's estimate as a dot, and the average of those so far as a line."""
    values = column(estimates, "the estimates")
    count = np.arange(1, values.size + 1)
    means = values.cumsum() / count
    shown = np.unique(np.geomspace(1, values.size, 200).round().astype(int)) - 1
    lines = {"Truth": theme.TRUTH, "Average so far": theme.ESTIMATE}
    canvas = Canvas("Sample number", label, span(count), span(values, truth), lines)
    layers = [
        canvas.points(count, values),
        canvas.horizontal("Truth", truth),
        canvas.line("Average so far", count[shown], means[shown]),
    ]
    return canvas.show(
        {"": layers},
        description
        or f"{values.size:,} estimates in the order drawn. Their running average goes from "
        f"{spoken(means[0])} to {spoken(means[-1])}; the truth is {spoken(truth)}.",
    )


def weights(
    x: ArrayLike, rules: Mapping[str, ArrayLike], *, description: str | None = None
) -> alt.TopLevelMixin:
    """The weight that each named rule gives to each observation's y, in a panel for each rule."""
    xs = column(x, "x")
    named = {name: column(values, name) for name, values in rules.items()}
    height = 200 if len(named) == 1 else 100
    canvas = Canvas("x", "Weight", span(xs), span(0, *named.values(), margin=0.1), {}, height)
    panels, sentences = {}, ["The weight on each observation, against its x."]
    for name, w in named.items():
        require_paired(xs, w, name)
        stems = canvas.marks(x=xs, y=w, y2=0).mark_rule(color=theme.ESTIMATE_COLOUR)
        zero = canvas.marks(y=0).mark_rule(color=theme.MUTED_COLOUR)
        panels[name] = [zero, stems, canvas.points(xs, w)]
        sentences.append(f"{name}: weights from {spoken(w.min())} to {spoken(w.max())}.")
    return canvas.show(panels, description or " ".join(sentences))


def intervals(
    bounds: Sequence[ArrayLike] | Mapping[str, Sequence[ArrayLike]],
    truth: float,
    *,
    label: str = "Slope",
    description: str | None = None,
) -> alt.TopLevelMixin:
    """An interval for each sample, given as (lows, highs); those that miss the truth stand out.

    For panels, give {title: (lows, highs)}.
    """
    given = by_title(bounds)
    named = {title: np.array([column(b, "a bound") for b in pair]) for title, pair in given.items()}
    most = max(pair.shape[1] for pair in named.values())
    lines = {"Truth": theme.TRUTH}
    height = 220 if len(named) == 1 else 150
    canvas = Canvas(
        "Sample number", label, (0, most + 1), span(truth, *named.values()), lines, height
    )
    panels, sentences = {}, [f"Intervals from repeated samples; the truth is {spoken(truth)}."]
    for title, (low, high) in named.items():
        number, miss = np.arange(1, low.size + 1), (low > truth) | (high < truth)
        hits = canvas.marks(x=number[~miss], y=low[~miss], y2=high[~miss])
        misses = canvas.marks(x=number[miss], y=low[miss], y2=high[miss])
        centres = canvas.marks(x=number[miss], y=(low + high)[miss] / 2)
        tally = f"{miss.sum()} of {low.size} miss"
        heading = titled(title, tally)
        panels[heading] = [
            hits.mark_rule(color=theme.ESTIMATE_COLOUR, strokeWidth=1.2, opacity=0.6),
            misses.mark_rule(color=theme.THEORY_COLOUR, strokeWidth=2.2),
            centres.mark_point(shape="diamond", filled=True, opacity=1, color=theme.THEORY_COLOUR),
            canvas.horizontal("Truth", truth),
        ]
        sentences.append(f"{heading} the truth.")
    return canvas.show(panels, description or " ".join(sentences))
