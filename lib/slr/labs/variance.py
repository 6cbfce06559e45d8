"""What moves the slope's variance: the sample size, the noise and the spread of x."""

from copy import deepcopy
from itertools import product

import altair as alt
import numpy as np
from numpy.random import Generator

from slr import distributions, montecarlo, populations, theory
from slr.charts import theme
from slr.labs.drawing import BARS, POINTS, Axis, Case, Panel, choice, lab, rounded, slider, stroke
from slr.labs.lettering import heading, key, number, table

SIZES, LEVELS = [10, 20, 40, 80], range(1, 5)
REPS, FAN = 2000, 25
TRUTH = populations.normal()
ENDS = np.array([-7.5, 7.5])
FAN_LINES = {"type": "rule", "color": theme.ESTIMATE_COLOUR, "opacity": 0.5}


def _case(rng: Generator, n: int, sigma: int, spread: int) -> Case:
    steps = np.linspace(-1, 1, n)
    x = spread * steps / steps.std()
    drawn = populations.fixed(x, sigma**2).draw(rng, reps=REPS)
    fit, sd = drawn.fit, float(theory.sd(x, sigma**2).slope)
    slopes = montecarlo.summarise(fit.slope, TRUTH.slope)
    left, right = (fit.intercept + end * fit.slope for end in ENDS)
    edges = TRUTH.slope + sd * np.linspace(-4, 4, 25)
    grid = TRUTH.slope + sd * np.linspace(-4, 4, 41)
    # Heights are multiplied by the sd, so that narrow and wide histograms are equally tall.
    return {
        "n": n,
        "sigma": sigma,
        "spread": spread,
        "heading": [f"True sd = σ / √SSTₓ = {sigma} / √{theory.sst(x):.0f} = {sd:.3f}"],
        "x": rounded(x),
        "y": rounded(drawn.y[0], 1),
        "fan_left": rounded(left[:FAN], 1),
        "fan_right": rounded(right[:FAN], 1),
        "left": rounded(edges[:-1], 3),
        "right": rounded(edges[1:], 3),
        "heights": rounded(sd * np.histogram(fit.slope, edges)[0] / REPS / np.diff(edges), 3),
        "grid": rounded(grid, 3),
        "curve": rounded(sd * distributions.normal(TRUTH.slope, sd)(grid), 3),
        "table": [number(value, ".3f") for value in (slopes.mean, slopes.sd, TRUTH.slope, sd)],
    }


def what_moves_the_variance(rng: Generator) -> alt.TopLevelMixin:
    """The sd of the slope against σ / √SSTₓ, for evenly spaced x with SSTₓ = n·spread²."""
    # Reuse the random numbers in each case, so that any change is due to the controls.
    cases = [_case(deepcopy(rng), *setting) for setting in product(SIZES, LEVELS, LEVELS)]
    ends = rounded(ENDS)
    sample = Panel(Axis("x", ends), Axis("y", (-16, 36), [-10, 10, 30]), 125)
    slope_axis = Axis(f"Slopes from {REPS:,} samples", (-1.5, 5.5))
    pile = Panel(slope_axis, Axis(None, (0, 0.46)), 75)
    panels = [
        sample.show(
            heading("heading"),
            *key({"Truth": stroke(theme.TRUTH), f"Lines from {FAN} samples": FAN_LINES}),
            sample.marks(FAN_LINES, x=ends[0], x2=ends[1], y="fan_left", y2="fan_right"),
            sample.line(theme.TRUTH, x=ends, y=rounded(TRUTH.line(ENDS))),
            sample.marks(POINTS | {"size": 30, "opacity": 0.85}, x="x", y="y"),
        ),
        pile.show(
            *key({"Simulated": BARS, "Theory": stroke(theme.THEORY)}),
            pile.marks(BARS, x="left", x2="right", y="heights", y2=0),
            pile.line(theme.TRUTH, x=TRUTH.slope),
            pile.line(theme.THEORY, x="grid", y="curve"),
        ),
        table(["Simulated", "Theory"], ["Mean slope", "Sd of slopes"]),
    ]
    controls = [
        choice("n", "Sample size", SIZES, 10),
        slider("sigma", "Noise σ", LEVELS[0], LEVELS[-1], 4),
        slider("spread", "Spread of x", LEVELS[0], LEVELS[-1], 1),
    ]
    return lab(
        cases,
        controls,
        panels,
        f"One sample's points, and a fan of {FAN} fitted lines around the true line. Beneath "
        "them, a histogram of slopes under the normal curve that theory gives. The fan and the "
        "histogram narrow with more observations, less noise or more spread in x.",
    )
