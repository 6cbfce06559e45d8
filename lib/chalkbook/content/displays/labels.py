"""Plotly and ipywidgets leave TeX to MathJax. We write it in Unicode for them, such as β̂₁."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.content.maths import engine
from chalkbook.content.maths.titles import as_text

logger = logging.getLogger(__name__)

# As in Markdown, "$5 to $10" is money.
FORMULA = re.compile(r"\$\$?(?!\s)([^$]+)(?<!\s)\$\$?(?!\d)|\\\((.+?)\\\)")
PLOTLY_LABELS = ("text", "name", "ticktext")


def spelt(app: Sphinx, label: str) -> str:
    def spell(formula: re.Match[str]) -> str:
        tex = formula[1] or formula[2]
        [result] = engine.render(app, [(tex, False)], slot=f"the label {tex}")
        if (text := as_text(result)) is not None:
            return text
        logger.warning("in a label, %s", engine.complaint(tex, result), location=app.env.docname)
        return formula[0]

    return FORMULA.sub(spell, label)


def in_figure(app: Sphinx, part: Any, key: str = "") -> Any:
    """A Plotly figure, with the TeX of its labels spelt out."""
    if isinstance(part, dict):
        return {name: in_figure(app, value, name) for name, value in part.items()}
    if isinstance(part, list):
        return [in_figure(app, value, key) for value in part]
    is_tex = key in PLOTLY_LABELS and isinstance(part, str) and part[:1] == part[-1:] == "$"
    return spelt(app, part) if is_tex else part


def in_widget(app: Sphinx, model: dict[str, Any]) -> dict[str, Any]:
    is_label = model["model_name"] in ("LabelModel", "HTMLMathModel")
    keys = {"description", "value"} if is_label else {"description"}
    state = model["state"]
    return model | {"state": state | {key: spelt(app, state[key]) for key in keys & state.keys()}}
