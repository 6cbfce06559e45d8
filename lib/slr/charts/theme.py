"""One look for every chart. It is drawn about 400 px wide, to stay legible on a phone."""

from typing import Any, NamedTuple

import altair as alt

WIDTH = 340
FONT = "Helvetica, Arial, sans-serif"

# Mid-tones on a clear background, so that dark mode can invert the whole picture.
TRUTH_COLOUR = "#c8400b"
ESTIMATE_COLOUR = "#1565b0"
THEORY_COLOUR = "#1c1c1c"
MUTED_COLOUR = "#6f6f6f"
GRID_COLOUR = "rgba(111, 111, 111, 0.2)"  # a pale opaque grey would vanish once inverted


class Style(NamedTuple):
    colour: str
    dash: tuple[int, ...]


TRUTH = Style(TRUTH_COLOUR, (1, 0))
ESTIMATE = Style(ESTIMATE_COLOUR, (7, 3))
THEORY = Style(THEORY_COLOUR, (2, 2))
REFERENCE = Style(MUTED_COLOUR, (9, 3, 2, 3))
OTHERS = (THEORY, Style("#0b7a5c", (12, 4)), Style("#8445a8", (6, 3, 2, 3)), REFERENCE)

CONFIG: dict[str, Any] = {
    "font": FONT,
    "background": "transparent",
    "padding": 4,
    "view": {"stroke": None},
    "concat": {"spacing": 16},
    # The alt text describes the chart; a label on each mark would only add weight.
    "mark": {"aria": False},
    "axis": {
        "aria": False,
        "labelFontSize": 13,
        "titleFontSize": 14,
        "titleFontWeight": "normal",
        "labelColor": "#444444",
        "titleColor": THEORY_COLOUR,
        "domainColor": MUTED_COLOUR,
        "tickColor": MUTED_COLOUR,
        "gridColor": GRID_COLOUR,
        "labelSeparation": 6,
        "tickCount": 5,
    },
    "axisX": {"grid": False},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 5, "tickCount": 4},
    "legend": {
        "orient": "top",
        "title": None,
        "labelFontSize": 13,
        "labelColor": THEORY_COLOUR,
        "labelLimit": WIDTH,
        "symbolSize": 500,
        "symbolStrokeWidth": 2,
        "columnPadding": 12,
        "rowPadding": -4,
        "offset": 6,
    },
    "title": {
        "fontSize": 14,
        "fontWeight": "bold",
        "anchor": "start",
        "frame": "group",
        "color": THEORY_COLOUR,
        "limit": WIDTH,
    },
}


def finish(chart: Any, description: str) -> alt.TopLevelMixin:
    """Give a whole chart the book's look and its alt text. Altair's methods would copy it twice."""
    chart.description, chart.config = description, alt.Config(**CONFIG)
    return chart
