"""Plotly and ipywidgets are served from the site, and loaded only by the pages that show them."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from chalkbook import VENDOR
from chalkbook.content.displays import bundles, plots, widgets
from chalkbook.core import files

STATIC = Path(__file__).with_name("static")
# For each library: the HTML that needs it, and the script that starts it.
LIBRARIES = {"plotly": (plots.MARK, "plotly.js"), "widgets": (widgets.MARK, "embed.js")}


def require(env: BuildEnvironment, html: str) -> None:
    for name, (mark, _) in LIBRARIES.items():
        if mark in html:
            files.require(env, f"_{name}")


def _link(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """A figure glued on another page arrives only as this one is written, too late for `link`."""
    for name, (mark, script) in LIBRARIES.items():
        if mark in context.get("body", ""):
            folder = context["pathto"](f"_{name}", True)
            context["metatags"] += files.STYLESHEET.format(f"{folder}/{name}.css")
            if name != "widgets" or not bundles.has_own_widget_scripts(app):
                context["metatags"] += files.SCRIPT.format(f"{folder}/{script}")


def _files(name: str) -> dict[str, Path | bytes]:
    return files.by_name(*VENDOR.glob(f"{name}/*"), *STATIC.glob(f"{name}.*"))


def connect(app: Sphinx) -> None:
    app.connect("html-page-context", _link)
    maps = files.by_name(*VENDOR.glob("maps/*.json")) | {"LICENSE-maps": VENDOR / "maps/LICENSE"}
    files.ship(app, "_plotly", lambda *_: _files("plotly") | maps)
    files.ship(app, "_widgets", lambda *_: _files("widgets"))
