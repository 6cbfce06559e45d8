"""Residuals are smaller than the errors that they stand for, and n − 2 makes up for it."""

import altair as alt
import numpy as np
from numpy.random import Generator

from slr import populations, theory
from slr.charts import theme
from slr.labs.drawing import BARS, POINTS, Axis, Case, Panel, Spec, lab, rounded, slider, stroke
from slr.labs.lettering import Slot, key, number, table, text
from slr.ols import fit

SIZES = list(range(3, 31))
REPS, SAMPLES, START = 4000, 10, 5
X = np.arange(float(SIZES[-1]))


def _cases(rng: Generator) -> list[Case]:
    # Each larger sample extends the smaller one, so that any change is due to n.
    drawn = populations.fixed(X).draw(rng, reps=REPS)
    cases = []
    for n in SIZES:
        line, u = fit(X[:n], drawn.y[:, :n]), drawn.u[:, :n]
        residuals, expected_ssr = line.residuals, theory.expected_ssr(X[:n], 1)
        rules = np.array([np.mean(u**2, axis=-1), line.ssr / n, line.sigma2])
        means, expected = rules.mean(axis=-1), [1, expected_ssr / n, expected_ssr / line.df]
        for i in range(SAMPLES):
            cases.append(
                {
                    "n": n,
                    "sample": i + 1,
                    "errors": rounded(u[i]),
                    "residuals": rounded(residuals[i]),
                    "at": [n, n],
                    "means": rounded(means[1:], 3),
                    "expected": rounded(expected[1:], 3),
                    "table": [number(value) for value in (*rules[:, i], *means, *expected)],
                }
            )
    return cases


def _bars(panel: Panel, mark: Spec, field: str, offset: float) -> Spec:
    """A bar for each observation. `offset`, from 0 to 1, places it in that observation's slot."""
    drawn = panel.marks(mark, x=rounded(X), x2=rounded(X), y=field, y2=0)
    left = f"(datum.each_x + {offset}) / n"
    drawn["transform"] += [
        {"calculate": left, "as": "each_x"},
        {"calculate": "datum.each_x + 0.35 / n", "as": "each_x2"},
    ]
    return drawn


def n_minus_two(rng: Generator) -> alt.TopLevelMixin:
    """SSR / n against SSR / (n − 2) as n grows, when σ² = 1."""
    cases = _cases(rng)
    by_size = cases[::SAMPLES]
    pairs = Panel(Axis(None, (0, 1)), Axis("This sample", {"unionWith": [-3, 3]}, [-2, 0, 2]), 120)
    size_axis = Axis("Sample size, n", (2, 31), [3, 10, 20, 30])
    trend = Panel(size_axis, Axis(f"Mean of {REPS:,}", (0.2, 1.2), [0.5, 1]), 120)
    hollow = BARS | {"fillOpacity": 0, "stroke": theme.TRUTH_COLOUR}
    hollow |= {"strokeOpacity": 1, "strokeWidth": 1.4}
    solid = BARS | {"fillOpacity": 0.9}
    names = [Slot(theme.WIDTH, y, "", "right", theme.ESTIMATE_COLOUR) for y in (52, 8)]
    small, right = np.transpose([case["means"] for case in by_size]).tolist()
    ring = {"type": "point", "size": 170, "color": theme.THEORY_COLOUR, "opacity": 1}
    panels = [
        pairs.show(
            *key({"Errors, u": hollow, "Their residuals, û": solid}),
            _bars(pairs, hollow, "errors", 0.12),
            _bars(pairs, solid, "residuals", 0.53),
        ),
        trend.show(
            *key({"True σ²": stroke(theme.TRUTH), "Theory": stroke(theme.THEORY)}),
            trend.line(theme.TRUTH, y=1),
            trend.line(theme.THEORY, x=SIZES, y=[case["expected"][0] for case in by_size]),
            trend.marks(POINTS | {"size": 30, "opacity": 1}, x=SIZES * 2, y=small + right),
            trend.marks(ring, x="at", y="means"),
            text(names, ["SSR / n", "SSR / (n − 2)"]),
        ),
        table(
            ["This sample", f"Mean of {REPS:,}", "Theory"], ["Σu² / n", "SSR / n", "SSR / (n − 2)"]
        ),
    ]
    controls = [
        slider("n", "Sample size", SIZES[0], SIZES[-1], START),
        slider("sample", "Sample", 1, SAMPLES, 1),
    ]
    return lab(
        cases,
        controls,
        panels,
        "One sample's errors, each beside its residual. Beneath them, two estimates of the error "
        "variance, averaged over many samples, against n. SSR / (n − 2) averages the true "
        "variance, 1, at every n. SSR / n starts at a third of it and stays below.",
    )
