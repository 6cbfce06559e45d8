"""The marks that charts are made of, on axes that all the panels of a chart share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from slr.charts.theme import ESTIMATE_COLOUR, WIDTH, Style, finish
from slr.inputs import Array, numbers

Limits = tuple[float, float]
CROWD = 1000  # with more points than this, those that would overlap are drawn as one


def column(values: ArrayLike, name: str) -> Array:
    array = numbers(values, name)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be one row of numbers to be drawn, not shape {array.shape}")
    return array


def span(*values: ArrayLike, margin: float = 0.04) -> Limits:
    """Limits that hold all the values, with a little room."""
    joined = np.concatenate([np.ravel(value) for value in values])
    low, high = float(joined.min()), float(joined.max())
    room = margin * (high - low) if high > low else abs(high) / 10 or 1
    return low - room, high + room


def rounded(values: ArrayLike, limits: Limits) -> list[float]:
    """Round to the precision that an axis with these limits can show, to keep the chart small."""
    places = 3 - math.floor(math.log10(limits[1] - limits[0]))
    return [round(value, places) + 0.0 for value in np.ravel(values).astype(float).tolist()]


def by_title(given: Any) -> Mapping[str, Any]:
    """Return {panel title: value}. Anything but a mapping becomes one panel with no title."""
    return given if isinstance(given, Mapping) else {"": given}


def titled(title: str, words: str) -> str:
    return f"{title}: {words}" if title else words


def spoken(value: float) -> str:
    """A number for alt text."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


@dataclass(frozen=True)
class Canvas:
    """Two axes, and the styles of the lines that the legend names."""

    x_label: str
    y_label: str
    x_limits: Limits
    y_limits: Limits
    lines: Mapping[str, Style]
    height: int = 220

    def marks(self, **columns: Any) -> alt.Chart:
        """A layer with no mark yet. Columns x, x2, y and y2 are rounded and put on the axes."""
        limits = {"x": self.x_limits, "y": self.y_limits}
        placed = {name for name in columns if name.rstrip("2") in limits}
        lists = [
            rounded(values, limits[name[0]]) if name in placed else np.ravel(values).tolist()
            for name, values in zip(columns, np.broadcast_arrays(*columns.values()), strict=True)
        ]
        # Altair copies a list, row by row, each time that layers are joined. It shares a tuple.
        records = tuple(dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True))
        channels = {name: self._channel(name) for name in sorted(placed)}
        return alt.Chart({"values": records}).encode(**channels)

    def _channel(self, name: str) -> Any:
        """Altair takes a plain dictionary too, but searches its whole schema for each one."""
        channel = {"x": alt.X, "x2": alt.X2, "y": alt.Y, "y2": alt.Y2}[name]
        if name.endswith("2"):
            return channel(field=name)
        title, limits = (
            (self.x_label, self.x_limits) if name == "x" else (self.y_label, self.y_limits)
        )
        scale = {"domain": rounded(limits, limits), "nice": False, "zero": False}
        return channel(field=name, type="quantitative", title=title, scale=scale)

    def named(self, layer: alt.Chart) -> alt.Chart:
        """Style a layer's lines by their `name` column, and list them in the legend."""
        names, styles = list(self.lines), self.lines.values()
        widest = 42 + 6.5 * max(map(len, names))
        fits = sum(42 + 6.5 * len(name) for name in names) <= WIDTH + 20
        columns = len(names) if fits else max(1, int((WIDTH + 20) // widest))
        legend = {"columns": columns, "symbolType": "stroke", "symbolOpacity": 1}

        def by_name(values: list[Any]) -> Any:
            scale = {"domain": names, "range": values}
            return {"field": "name", "type": "nominal", "scale": scale, "legend": legend}

        return layer.encode(
            stroke=alt.Stroke(**by_name([style.colour for style in styles])),
            strokeDash=alt.StrokeDash(**by_name([list(style.dash) for style in styles])),
        )

    def line(self, name: str, x: ArrayLike, y: ArrayLike) -> alt.Chart:
        return self.named(self.marks(x=x, y=y, name=name).mark_line(strokeWidth=2.2, clip=True))

    def vertical(self, name: str, x: float) -> alt.Chart:
        return self.line(name, [x, x], self.y_limits)

    def horizontal(self, name: str, y: float) -> alt.Chart:
        return self.line(name, self.x_limits, [y, y])

    def points(self, x: Array, y: Array) -> alt.Chart:
        if x.size > CROWD:
            return self._crowd(x, y)
        size, opacity = (50, 0.9) if x.size <= 30 else (26, 0.55) if x.size <= 200 else (18, 0.4)
        return self.marks(x=x, y=y).mark_circle(size=size, opacity=opacity, color=ESTIMATE_COLOUR)

    def _crowd(self, x: Array, y: Array) -> alt.Chart:
        """Bin many points on a fine grid, and draw a dot for each bin, darker if it holds more."""
        cell = np.array([np.ptp(self.x_limits) / WIDTH, 3 * np.ptp(self.y_limits) / self.height])
        cells, counts = np.unique(np.round(np.c_[x, y] / cell), axis=0, return_counts=True)
        x, y = (cells * cell).T
        dots = self.marks(x=x, y=y, ink=np.round(1 - 0.87**counts, 2))
        return dots.mark_circle(size=24, color=ESTIMATE_COLOUR).encode(
            opacity=alt.Opacity("ink:Q", scale=None)
        )

    def show(self, panels: Mapping[str, Sequence[alt.Chart]], description: str) -> Any:
        """Stack the panels, each a list of layers under its title."""
        drawn = [
            alt.layer(*layers, width=WIDTH, height=self.height, title=title or alt.Undefined)
            for title, layers in panels.items()
        ]
        return finish(drawn[0] if len(drawn) == 1 else alt.vconcat(*drawn), description)
