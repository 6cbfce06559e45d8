import numpy as np
import pytest

from chalkbook.interactive.exercises.calculations import draws, written, written_answer
from chalkbook.interactive.exercises.parts import split
from chalkbook.interactive.exercises.tolerance import margin


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (0.1 + 0.2, "", "0.3"),
        (1234.5678, "", "1234.5678"),
        (1 / 3, "", "0.3333"),
        (1e6 / 3, "", "333333"),
        (-2e-5 / 3, "", "-0.000006667"),
        (-3e-17, "", "0"),
        (-0.001, ".2f", "0.00"),
        (np.int64(12000), ",", "12,000"),
        (0.95, ".0%", "95%"),
    ],
)
def test_values_are_written_as_the_manual_says(value, style, text):
    assert written(value, style) == text


@pytest.mark.parametrize("tolerance", ["1%", "0.001%", "0.01", "0"])
def test_the_printed_answer_is_always_within_the_tolerance(tolerance):
    rng = np.random.default_rng(1)
    for value in rng.normal(size=300) * 10.0 ** rng.integers(-8, 9, 300):
        allowed = margin(value, tolerance)
        assert abs(float(written_answer(value, allowed)) - value) <= allowed


def test_every_seed_gives_a_draw_that_meets_the_authors_conditions():
    task = {
        "label": "sum",
        "python": "a, b = rng.integers(0, 9, 2)\nassert a > b\nanswer = a + b",
        "tolerance": None,
        "placeholders": ["a", "b", "a - b"],
        "given": ["a", "b"],
        "slips": ["a - b"],
    }
    seen = set()
    for seed in range(40):
        (draw,) = draws(task, seed)
        a, b = int(draw["values"]["0"]), int(draw["values"]["1"])
        assert a > b > 0  # With b = 0 the slip would be the answer.
        assert draw["answer"] == a + b
        seen.add((a, b))
    assert len(seen) > 10


def test_a_keyword_inside_a_fence_starts_no_part():
    text = (
        "Q\n~~~\nHint: text\n~~~\nPython:\n\n```python\n  Slip: int\n```\n\nHint: h\nSolution:\ns"
    )
    parts = split(text.split("\n"), "number")
    assert [part.keyword for part in parts] == ["Question", "Python", "Hint", "Solution"]
    assert parts[1].code == "Slip: int"
