"""Break one assumption, by degree, and see what happens to the slope and its standard error."""

from collections.abc import Sequence
from copy import deepcopy

import altair as alt
import numpy as np
from numpy.random import Generator

from slr import distributions, inference, montecarlo, populations
from slr.charts import theme
from slr.labs.breaks import BREAKS, N, Outcome, jointly_normal
from slr.labs.drawing import (
    BARS,
    MARGIN,
    POINTS,
    Axis,
    Case,
    Panel,
    choice,
    lab,
    rounded,
    slider,
    stroke,
)
from slr.labs.lettering import LINE, Slot, heading, key, number, table, text
from slr.sampling import Sample

REPS, START = 4000, 3
UNBROKEN = populations.normal()
ENDS = np.array([-3.5, 3.5])
EDGES = np.linspace(-0.5, 4.5, 51)


def _row(outcome: Outcome) -> list[str]:
    return [*map(number, outcome[:3]), number(outcome.coverage, ".1%")]


def _case(drawn: Sample, expected: Outcome) -> Case:
    fit, truth = drawn.fit, drawn.population.slope
    slopes = montecarlo.summarise(fit.slope, truth)
    interval = inference.intervals(fit).slope
    assert isinstance(interval, inference.Interval)
    mean_se, coverage = float(np.mean(fit.se().slope)), float(np.mean(interval.covers(truth)))
    return {
        "x": rounded(drawn.x[:6].ravel()),
        "y": rounded(drawn.y[:6].ravel(), 1),
        "fitted": rounded(np.mean(fit.intercept) + slopes.mean * ENDS),
        "mean": rounded(slopes.mean, 3),
        "heights": rounded(np.histogram(fit.slope, EDGES)[0] / REPS / np.diff(EDGES), 3),
        "chance": [f"Chance alone can move it by about ±{max(2 * slopes.error, 0.01):.2f}"],
        "table": _row(Outcome(slopes.bias, slopes.sd, mean_se, coverage)) + _row(expected),
    }


def _cases(rng: Generator, names: Sequence[str]) -> list[Case]:
    unbroken = _case(UNBROKEN.draw(rng, N, REPS), jointly_normal([1, 0], [0, 1]))
    unbroken["heading"] = ["Nothing is broken", "y = 10 + 2x + u, with x and u independent N(0, 1)"]
    cases = []
    for name in names:
        chosen = BREAKS[name]
        shared = {
            "broken": name,
            "target": [f"Bias is against {UNBROKEN.slope:g}, {chosen.target}"],
        }
        cases.append(unbroken | shared | {"degree": 0})
        for degree, amount in enumerate(chosen.amounts, start=1):
            # Reuse the random numbers at each degree, so that any change is due to the break.
            drawn = chosen.population(amount).draw(deepcopy(rng), N, REPS)
            words = [chosen.verdict, chosen.story.format(number(amount, "g"))]
            case = _case(drawn, chosen.theory(amount, drawn))
            cases.append(case | shared | {"degree": degree, "heading": words})
    return cases


def break_an_assumption(rng: Generator, breaks: Sequence[str] = (*BREAKS,)) -> alt.TopLevelMixin:
    """Bias, true sd, mean standard error and coverage when one assumption fails, with n = 20.

    `breaks` lists the names in the menu, from `slr.labs.breaks.BREAKS`. It opens on the first.
    """
    if not breaks or not set(breaks) <= set(BREAKS):
        raise ValueError(f"breaks must be a list of names from {list(BREAKS)}; got {breaks!r}")
    truth, ends = UNBROKEN.slope, rounded(ENDS)
    cloud = Panel(Axis("x", ends), Axis("y", (1, 19), [5, 10, 15]), 100)
    slope_axis = Axis(f"Slopes from {REPS:,} samples of {N}", rounded(EDGES[[0, -1]]))
    pile = Panel(slope_axis, Axis("Density", {"unionWith": [0, 1.9]}, [0, 1, 2]), 80)
    grid = np.linspace(EDGES[0], EDGES[-1], 126)
    notes = [Slot(-MARGIN, row * LINE + 11, colour=theme.MUTED_COLOUR) for row in (3, 4)]
    panels = [
        cloud.show(
            heading("heading", lines=2),
            *key({"Truth": stroke(theme.TRUTH), "Mean estimate": stroke(theme.ESTIMATE)}),
            cloud.marks(POINTS | {"size": 18, "opacity": 0.45}, x="x", y="y"),
            cloud.line(theme.TRUTH, x=ends, y=rounded(UNBROKEN.line(ENDS))),
            cloud.line(theme.ESTIMATE, x=ends, y="fitted"),
        ),
        pile.show(
            *key({"Simulated": BARS, "Theory, with nothing broken": stroke(theme.THEORY)}),
            pile.marks(BARS, x=rounded(EDGES[:-1]), x2=rounded(EDGES[1:]), y="heights", y2=0),
            pile.line(theme.TRUTH, x=truth),
            pile.line(theme.ESTIMATE, x="mean"),
            pile.line(theme.THEORY, x=rounded(grid), y=rounded(distributions.slope(N)(grid), 3)),
        ),
        table(
            ["Simulated", "Theory"],
            ["Bias", "True sd", "Mean se", "Coverage"],
            text(notes[:1], "target"),
            text(notes[1:], "chance"),
        ),
    ]
    controls = [
        choice("broken", "Break", list(breaks), breaks[0], "select"),
        slider("degree", "Degree", 0, 4, START),
    ]
    return lab(
        _cases(rng, breaks),
        controls,
        panels,
        "Points from a population in which one assumption is broken, with the true line and the "
        f"average fitted line. Beneath them, a histogram of {REPS:,} slopes, the curve that it "
        "would follow if nothing were broken, and a table of the slope's bias, true standard "
        "deviation, mean standard error and coverage.",
    )
