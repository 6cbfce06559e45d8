"""Find Plotly's figures in outputs, and write each as HTML that the site's own Plotly draws."""

import json
import re
from html import escape
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

from chalkbook.content.displays import labels

PLOTLY = "application/vnd.plotly.v1+json"
MARK = 'class="cell-plotly" role="group"'  # in the order to which Beautiful Soup sorts them
NOTE = "This interactive figure is on the web page, and needs JavaScript."
CALL = re.compile(r"""Plotly\.(newPlot|addFrames)\(\s*["']([^"']+)["']""")
COMMA = re.compile(r"\s*,\s*")
# The scripts with which Plotly's HTML renderers load Plotly itself, and MathJax.
LOADER = re.compile(r"window\.PlotlyConfig|cdn\.plot\.ly/|\* plotly\.js v|/mathjax[/@]|STIX-Web")


def markup(app: Sphinx, figure: dict[str, Any]) -> str:
    figure = labels.in_figure(app, figure)
    layout = figure.get("layout") or {}
    title = layout.get("title") or {}
    title = re.sub("<.*?>", " ", title if isinstance(title, str) else title.get("text", ""))
    lead = f"<strong>{escape(title)}</strong>: " if title else ""
    data = json.dumps(figure, separators=(",", ":")).replace("<", r"\u003c")
    return (
        f'<div {MARK} aria-label="{escape(title or "An interactive figure")}">'
        f'<p class="on-the-web">{lead}{NOTE}</p>'
        f'<script type="application/json">{data}</script></div>'
    )


def from_html(app: Sphinx, html: str) -> str:
    """Plotly's own HTML, less its loaders and with our markup for each figure."""
    if "window.PlotlyConfig" not in html and not CALL.search(html):
        return html
    page = BeautifulSoup(html, "html.parser")
    scripts = page.find_all("script")
    loaders = [one for one in scripts if LOADER.search(f"{one.get('src')} {one.string}"[:2000])]
    for script in (one for one in scripts if one not in loaders):
        code = script.string or ""
        calls = {call[1]: (call[2], _arguments(code, call.end())) for call in CALL.finditer(code)}
        if "newPlot" not in calls:
            continue
        name, arguments = calls["newPlot"]
        if not arguments or not (place := page.find(id=name)):
            return html  # It was written by hand, so it keeps the scripts that it chose.
        figure = dict(zip(("data", "layout", "config"), arguments, strict=False))
        figure |= dict(zip(["frames"], calls.get("addFrames", ("", []))[1], strict=False))
        if place.parent and place.parent.name == "div":
            del place.parent["style"]  # Its fixed height would leave a gap on paper.
        place.replace_with(BeautifulSoup(markup(app, figure), "html.parser"))
        script.extract()
    for loader in loaders:
        loader.extract()
    return (page.body or page).decode_contents().strip()


def _arguments(code: str, at: int) -> list[Any]:
    """The rest of a call's arguments, if they are all JSON."""
    arguments = []
    while comma := COMMA.match(code, at):
        try:
            value, at = json.JSONDecoder().raw_decode(code, comma.end())
        except ValueError:
            return []
        arguments.append(value)
    return arguments
