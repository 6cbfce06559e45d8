"""An output offers one thing in several MIME types. See that the page can show one of them."""

import json
import re
from typing import Any

from myst_nb.core.config import ipywidgets_js_factory
from myst_nb.core.render import get_mime_priority
from nbformat import NotebookNode
from sphinx.application import Sphinx

from chalkbook.content.displays import plots, widgets
from chalkbook.patches.myst_nb import notebook_settings

# A key of an output's metadata. The renderer reports it, if the page shows that output.
FAULT = "chalkbook_fault"
# These types talk to a notebook's front end, and hold nothing for a reader.
HELPER = re.compile(r"_(load|exec)\.v\d|widget-state|colaboratory|papermill|scrapbook|databricks")
# What Python prints for an object that has no text of its own.
NO_TEXT = re.compile(r"(<[\w.]+( object)?( at 0x\S+)?>)?")


def has_own_widget_scripts(app: Sphinx) -> bool:
    return notebook_settings(app.env).ipywidgets_js != ipywidgets_js_factory()


def adapt(app: Sphinx, output: NotebookNode, metadata: dict[str, Any]) -> bool:
    """Add a type that we can show, or note the fault. Returns whether anything is left."""
    if "data" not in output:
        return True
    is_glued = "scrapbook" in output["metadata"]
    # Glue puts a prefix on each type of a value that it does not display.
    prefix = output["metadata"].get("scrapbook", {}).get("mime_prefix", "")
    data = {kind.removeprefix(prefix): content for kind, content in output["data"].items()}
    known = set(get_mime_priority("html", app.config.nb_mime_priority_overrides))
    known |= {"application/pdf"} if app.builder.format == "latex" else set()
    _plotly(app, data)
    is_blank = "" in (data.get("text/html"), data.get("text/markdown"))
    if is_blank and not is_glued and data.keys() <= {"text/html", "text/markdown", "text/plain"}:
        return False
    fault = _widget(app, data, known, metadata) or _other(data, known)
    if fault:
        output["metadata"][FAULT] = fault
        data.setdefault("text/plain", "")
    output["data"] = {prefix + kind: content for kind, content in data.items()}
    return is_glued or bool(known & data.keys())


def _plotly(app: Sphinx, data: dict[str, Any]) -> None:
    if plots.PLOTLY in data:
        data["text/html"] = plots.markup(app, data[plots.PLOTLY])
    elif "text/html" in data:
        data["text/html"] = plots.from_html(app, data["text/html"])
    if plots.MARK in data.get("text/html", ""):
        data["text/plain"] = plots.NOTE


def _widget(
    app: Sphinx, data: dict[str, Any], known: set[str], metadata: dict[str, Any]
) -> str | None:
    if widgets.VIEW not in data:
        return None
    name = data[widgets.VIEW]["model_id"]
    fault = widgets.fault(name, widgets.models(metadata), has_own_widget_scripts(app))
    if fault:
        del data[widgets.VIEW]
    # Some widgets bring a picture of themselves, which then stands in.
    return None if known & data.keys() - {"text/plain"} else fault


def _other(data: dict[str, Any], known: set[str]) -> str | None:
    text = data.get("text/plain", "")
    if known & data.keys() - {"text/plain"} or not NO_TEXT.fullmatch(text):
        return None
    if "application/json" in data:
        data["text/plain"] = json.dumps(data["application/json"], indent=2, ensure_ascii=False)
    elif "image/webp" in data:
        data["text/html"] = f'<img src="data:image/webp;base64,{data["image/webp"]}">'
    elif kinds := [k for k in sorted(data.keys() - known) if data[k] and not HELPER.search(k)]:
        return (
            f"a page cannot show this output, of type {', '.join(kinds)}. "
            "Display it as a picture, HTML or text, or tag the cell remove-output"
        )
    return None
