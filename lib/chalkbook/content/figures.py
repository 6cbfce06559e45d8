"""Altair charts become SVG files at build time, so they show with no network and no script."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from chalkbook.core import order
from chalkbook.core.files import publish
from chalkbook.core.processes import PAINTER
from chalkbook.core.storage import code_digest, digest
from chalkbook.core.workspace import store

VEGA_LITE = re.compile(r"(?P<glue>.*/(?=application))?application/vnd\.vegalite\.v\d+[+.]json")
SVG = "image/svg+xml"
PAINTER_CODE = [Path(__file__).parent / name for name in ("painter.py", "chalkbook-utc.js")]
UTC_DATE = PAINTER_CODE[1]
PAINTER_VERSION = version("vl-convert-python")


def _charts(outputs: Iterable[dict[str, Any]]) -> Iterator[tuple[dict[str, Any], str, str]]:
    """Each output that holds a chart, the prefix that glue gave its types, and the chart's JSON.

    The output keeps the JSON as one text, which is far quicker to store and load than its rows.
    """
    for output in outputs:
        for mime_type, spec in list(output.get("data", {}).items()):
            if match := VEGA_LITE.fullmatch(mime_type):
                if not isinstance(spec, str):
                    output["data"][mime_type] = json.dumps(spec, separators=(",", ":"))
                yield output, match["glue"] or "", output["data"][mime_type]


def _draw(app: Sphinx, chart: str) -> dict[str, Any]:
    """Its "svg" or an "error", its "alt" text, and whether it "has_params"."""
    key = [code_digest(Path(__file__), *PAINTER_CODE), PAINTER_VERSION, digest(chart.encode())]
    if drawing := store(app, "figures").get(key):
        return drawing
    spec = json.loads(chart)
    drawing = PAINTER.ask(spec) | {"alt": alt_text(spec), "has_params": bool(spec.get("params"))}
    if "svg" in drawing:
        store(app, "figures").put(key, drawing)
    return drawing


def _draw_ahead(app: Sphinx, result: dict[str, Any]) -> None:
    """Draw a page's charts as soon as it has run, while other pages are still running."""
    for cell in result["cells"]:
        for _, _, chart in _charts(cell["outputs"]):
            _draw(app, chart)


def convert(app: Sphinx, outputs: Iterable[dict[str, Any]]) -> list[tuple[dict[str, Any], str]]:
    """Replace each chart among the outputs by its drawing. Returns those that fail, and why."""
    failed = []
    for output, prefix, chart in _charts(outputs):
        drawing = _draw(app, chart)
        output["data"] = {f"{prefix}text/plain": drawing["alt"]}
        if "error" in drawing:
            failed.append((output, f"this chart cannot be drawn: {drawing['error']}"))
            continue
        output["metadata"]["alt"] = drawing["alt"]
        # A lab may start out looking like another chart, but must not share its file's name.
        lab = chart.encode() if drawing["has_params"] else None
        svg = drawing["svg"] + (f"<!-- {digest(lab)} -->" if lab else "")
        output["data"][prefix + SVG] = svg
        # myst-nb will name the image by this hash.
        name = hashlib.sha256(os.linesep.join(svg.splitlines()).encode()).hexdigest()
        app.env.temp_data.setdefault("chalkbook_charts", {})[name] = lab
    return failed


def alt_text(spec: dict[str, Any]) -> str:
    """The chart's description, or else its title, or else what is on its axes."""
    encoding = spec.get("encoding") or (spec.get("layer") or [{}])[0].get("encoding", {})
    channels = [encoding.get(axis, {}) for axis in "yx"]
    axes = [
        _words(one.get("title") or one.get("field") or one.get("aggregate")) for one in channels
    ]
    of_axes = f"A chart of {' against '.join(filter(None, axes))}" if any(axes) else "A chart"
    return spec.get("description") or _words(spec.get("title")) or of_axes


def _words(title: Any) -> str:
    title = title.get("text") if isinstance(title, dict) else title
    return " ".join(title) if isinstance(title, list) else title if isinstance(title, str) else ""


def _describe(app: Sphinx, doctree: nodes.document) -> None:
    charts = app.env.temp_data.get("chalkbook_charts", {})
    for image in doctree.findall(nodes.image):
        if Path(image["uri"]).stem in charts:
            image["classes"].append("chart")
            if lab := charts[Path(image["uri"]).stem]:
                image["chart_spec"] = publish(app.env, lab, ".json")


def setup(app: Sphinx) -> None:
    app.connect("chalkbook-page-ran", _draw_ahead)
    app.connect("doctree-read", _describe, priority=order.DESCRIBE_CHARTS)
