"""A tqdm bar shows how far it got, but not its times and rates, which differ in each run."""

import html
import re
from typing import Any

from nbformat import NotebookNode

from chalkbook.content.displays import widgets

# Such as " [00:02<00:00, 48.1it/s, loss=0.3]". The last part is the author's.
TIMINGS = re.compile(
    r" \[\d+:\d\d(?::\d\d)?(?:<[\d:?]+)?"
    r"(?:, +[\d.?]+[^,\]\n]*/[^,\]\n]*)?(?:, (?P<postfix>[^\n]*))?\]"
)
BAR = re.compile(r"(\d+)%\|[^|\n]*\|")


def without_timings(text: str) -> str:
    return re.sub(r"(?m)^.+$", lambda line: _steady_line(line[0]), text)


def _steady_line(line: str) -> str:
    found = TIMINGS.search(line)
    if not found or not (BAR.search(line) or "/" in found[0]):
        return line
    postfix = f" [{found['postfix']}]" if found["postfix"] else ""
    # A bar of a set width fills the room that the timings leave, so it is drawn again.
    start = BAR.sub(lambda bar: f"{bar[1]}%|{'█' * (int(bar[1]) // 10):10}|", line[: found.start()])
    return start + postfix + line[found.end() :]


def as_text(outputs: list[NotebookNode], metadata: dict[str, Any]) -> list[NotebookNode]:
    """Replace each of tqdm's widgets by a line of text, which needs no script and prints."""
    models, kept = widgets.models(metadata), []
    for output in outputs:
        data = output.get("data", {})
        if widgets.VIEW in data and TIMINGS.search(data.get("text/plain", "")):
            # With no saved state, a notebook holds only the bar at 0%, which would mislead.
            model = models.get(data[widgets.VIEW]["model_id"])
            if not model or not (text := _last_drawn(model["state"], models)):
                continue
            output["data"] = {"text/plain": without_timings(text)}
        kept.append(output)
    return kept


def _last_drawn(box: dict[str, Any], models: dict[str, Any]) -> str:
    def state(reference: str) -> dict[str, Any]:
        return models.get(reference.removeprefix(widgets.REFERENCE), {}).get("state", {})

    if state(box.get("layout", "")).get("visibility") == "hidden":  # as `leave=False` leaves it
        return ""
    values = [state(child).get("value") for child in box.get("children", [])]
    labels = [value for value in values if isinstance(value, str)]
    text = ("||" if labels and labels[0].endswith("%") else "").join(labels)
    return html.unescape(text).replace("\N{FIGURE SPACE}", " ")
