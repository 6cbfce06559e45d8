"""A lab's headings, keys and tables."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from slr.charts import theme
from slr.labs.drawing import MARGIN, Spec, layer

LINE = 19  # the height of a line of text


def number(value: float | None, pattern: str = ".2f") -> str:
    """A number as it is displayed, or "n/a" where there is none."""
    return "n/a" if value is None else format(value, "z" + pattern).replace("-", "−")


class Slot(NamedTuple):
    """A place for text, in pixels. A screen reader says its `name` first."""

    x: float
    y: float
    name: str = ""
    align: str = "left"
    colour: str = theme.THEORY_COLOUR
    weight: str = "normal"


def _in_pixels(mark: Spec, **places: float) -> Spec:
    return layer(mark, {name: {"value": at} for name, at in places.items()}, {})


def text(slots: Sequence[Slot], words: str | Sequence[str]) -> Spec:
    """Write text in the slots.

    `words` is a list of fixed texts, or the name of a list in the selected case. Screen readers
    announce the second kind.
    """
    looks = {"x": "x", "y": "y", "align": "align", "color": "colour", "fontWeight": "weight"}
    mark: Spec = {look: {"expr": f"datum.each_slot.{field}"} for look, field in looks.items()}
    mark |= {"type": "text", "fontSize": 14, "baseline": "middle"}
    if isinstance(words, str):
        spoken = "datum.each_slot.name + datum.each_text + '.'"
        mark |= {"aria": True, "description": {"expr": spoken}}
    lists = {"slot": [slot._asdict() for slot in slots], "text": words}
    return layer(mark, {"text": {"field": "each_text"}}, lists)


def heading(words: str, lines: int = 1, y: int = -32, x: int = -MARGIN) -> Spec:
    """The case's text over a panel, ending at height y. Its first line is bold."""
    slots = [Slot(x, y - LINE * (lines - 1 - row)) for row in range(lines)]
    return text([slots[0]._replace(weight="bold"), *slots[1:]], words)


def key(looks: Mapping[str, Spec], x: float = 0, y: float = -12) -> list[Spec]:
    """A legend in one row: an example of each mark, followed by its name."""
    layers, slots = [], []
    for name, mark in looks.items():
        half = 0 if mark["type"] == "rule" else 5
        layers.append(_in_pixels(mark, x=x, x2=x + 20, y=y - half, y2=y + half))
        slots.append(Slot(x + 25, y))
        x += 42 + 6.2 * len(name)
    return [*layers, text(slots, list(looks))]


def table(rows: Sequence[str], columns: Sequence[str], *more: Spec, title: str = "") -> Spec:
    """The case's `table`, row by row. Simulated rows are blue, and the row "Theory" is black."""
    step = min(100, 300 // len(columns))
    xs = [theme.WIDTH - step * back for back in reversed(range(len(columns)))]
    labels = [Slot(-MARGIN, 6, weight="bold")]
    labels += [Slot(x, 6, align="right", weight="bold") for x in xs]
    cells = []
    for index, row in enumerate(rows, start=1):
        y = 8 + LINE * index
        colour = theme.THEORY_COLOUR if row == "Theory" else theme.ESTIMATE_COLOUR
        labels.append(Slot(-MARGIN, y, colour=colour))
        for x, column in zip(xs, columns, strict=True):
            cells.append(Slot(x, y, f"{column}, {row}: ", "right", colour))
    rule = {"type": "rule", "color": theme.MUTED_COLOUR}
    layers = [
        _in_pixels(rule, x=-MARGIN, x2=theme.WIDTH, y=16),
        text(labels, [title, *columns, *rows]),
        text(cells, "table"),
        *more,
    ]
    return {"layer": layers, "width": theme.WIDTH, "height": LINE * len(rows) + 14}
