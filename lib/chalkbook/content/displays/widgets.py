"""ipywidgets: which of them a page can show, and the part of their state that it needs."""

import json
import re
from collections.abc import Iterable
from typing import Any

from chalkbook.content.displays.plots import PLOTLY
from chalkbook.execution.steady import WIDGET_STATE

VIEW = "application/vnd.jupyter.widget-view+json"
REFERENCE = "IPY_MODEL_"
# One widget names another as a child, a layout or a style, or shows it among its outputs.
MENTION = re.compile(rf'"(?:{REFERENCE}|model_id": ")([^"]+)"')
OWN_MODULES = {f"@jupyter-widgets/{name}" for name in ("base", "controls", "output")}
MARK = '<div class="cell-widget">'
NOTE = "This interactive widget is on the web page, and needs JavaScript."

Models = dict[str, Any]


def models(metadata: dict[str, Any]) -> Models:
    return (metadata.get("widgets") or {}).get(WIDGET_STATE, {}).get("state", {})


def needed(every: Models, shown: Iterable[str]) -> Models:
    """The shown widgets, all that they are made of, and the links between them."""
    found, waiting = set(), list(shown)
    while waiting:
        if (name := waiting.pop()) in every and name not in found:
            found.add(name)
            waiting += _mentions(every[name])
    links = {
        name
        for name, model in every.items()
        if model.get("model_name", "").endswith("LinkModel") and found >= set(_mentions(model))
    }
    return {name: model for name, model in every.items() if name in found or name in links}


def outputs_within(outputs: list[Any], metadata: dict[str, Any]) -> list[list[Any]]:
    """The outputs that each of these widgets holds, as those of `interact` do."""
    shown = [out["data"][VIEW]["model_id"] for out in outputs if VIEW in out.get("data", {})]
    states = [model["state"] for model in needed(models(metadata), shown).values()]
    return [state["outputs"] for state in states if state.get("outputs")]


def _mentions(model: dict[str, Any]) -> list[str]:
    return MENTION.findall(json.dumps(model["state"]))


def fault(name: str, every: Models, has_own_scripts: bool) -> str | None:
    """Why a widget cannot be shown, if it cannot."""
    if name not in every:
        return (
            "this widget was saved without its state. Let the build run the notebook, or turn on "
            "Save Widget State Automatically in JupyterLab's settings and run it there"
        )
    parts = needed(every, [name])
    if f'"{PLOTLY}"' in json.dumps(parts):
        return "a Plotly figure cannot be drawn inside a widget: show it in a cell of its own"
    modules = {model["model_module"] for model in parts.values()}
    if not has_own_scripts and (others := sorted(modules - OWN_MODULES)):
        return (
            f"this widget needs the script of {', '.join(others)}, and the site has only that of "
            "ipywidgets. Show a picture of it, or name the scripts in `nb_ipywidgets_js`"
        )
    return None
