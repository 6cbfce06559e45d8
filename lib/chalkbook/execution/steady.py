"""Take out of a page's outputs what differs from run to run, or tells where it was built."""

import itertools
import json
import os
import re
import tempfile
from collections.abc import Callable
from glob import escape
from pathlib import Path
from typing import Any

from chalkbook.core.paths import INSTALLED
from chalkbook.core.storage import digest

# The folder in which the kernel says that a cell's code lies, as a warning prints it.
KERNEL_FOLDER = r"(?:{}|\b[A-Z]:)?(?:[\\/]+[\w.~-]+)*[\\/]+ipykernel_\d+(?=[\\/]+\d+\.py)"
# An address in `<Model at 0x7f3a5c>`, in one that pandas cut short, or after `Generator(PCG64)`.
ADDRESS = re.compile(
    r"(?<= at 0x)[0-9a-fA-F]{6,16}\b(?=[,;] .*>|[^<>\n]*(?<![-= ])(?:>|&gt;)|\.\.\.)"
    r"|(?<=\) at 0x)[0-9A-F]{9,16}\b"
)
# Random ids, after their prefixes: a pandas Styler's, and those in matplotlib's SVG.
RANDOM_ID = re.compile(r'id="(T_)([0-9a-f]{5})["_]|id="([mph]|image)([0-9a-f]{10})"')
COLOUR = re.compile(r"(\x1b\[[\d;]*m)")
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


def steady(notebook: dict[str, Any], root: Path, scratch: str, salt: str) -> dict[str, Any]:
    """The salt is the page's code. An address or id that is written there is the author's own."""
    shorten, serial = _path_shortener(root, scratch), itertools.count()

    def new_id(old: str) -> str:
        return digest([salt, next(serial)])[: len(old)]

    def tidy(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if _is_binary(key) else tidy(item) for key, item in value.items()}
        if isinstance(value, list):
            return [tidy(item) for item in value]
        if not isinstance(value, str):
            return value
        value = ADDRESS.sub(lambda found: found[0] if found[0] in salt else "...", value)
        # A colour code ends in a letter, which would hide the start of a path from the pattern.
        value = "".join(map(shorten, COLOUR.split(value)))
        for found in dict.fromkeys(RANDOM_ID.findall(value)):
            prefix, old = filter(None, found)
            if old not in salt:
                value = re.sub(f'(?<=["#]{prefix}){old}', new_id(old), value)
        return value

    for cell in notebook["cells"]:
        cell["outputs"] = _merge_streams(cell["outputs"])
    result = tidy(notebook)
    if widgets := result["metadata"].get("widgets"):
        names = {old: new_id(old) for old in widgets[WIDGET_STATE]["state"]}
        text = re.sub("[0-9a-f]{32}", lambda old: names.get(old[0], old[0]), json.dumps(result))
        result = json.loads(text)
    return result


def _path_shortener(root: Path, scratch: str) -> Callable[[str], str]:
    """A function that takes the builder's own folders out of the paths in a text."""
    places = dict.fromkeys(sorted(INSTALLED, key=len, reverse=True), "")
    places |= {f"{root}{os.sep}": "", str(root): ".", scratch: "tmp"}
    # `book-data` and `book (old)` start like `book`, but are other folders.
    longer = [
        path.name.removeprefix(root.name) for path in root.parent.glob(f"{escape(root.name)}?*")
    ]
    goes_on = "|".join([r"[\w-]", r"\.\w", *map(re.escape, longer)])
    patterns = [
        re.escape(place) + (r"(?=[^\s\"'])" if place.endswith(os.sep) else f"(?!{goes_on})")
        for place in places
    ]
    # A path does not start inside another one, nor is a closing tag such as `</book>` a path.
    folders = re.compile(rf"(?<![\w./+~}}-])(?!(?<=<)/\w+>)(?:{'|'.join(patterns)})")

    def shorten(text: str) -> str:
        if "ipykernel_" in text:
            text = re.sub(KERNEL_FOLDER.format(re.escape(tempfile.gettempdir())), "ipykernel", text)
        return folders.sub(lambda found: places[found[0]], text)

    return shorten


def _is_binary(mime_type: str) -> bool:
    return mime_type.endswith(("/png", "/jpeg", "/gif", "/webp", "application/pdf", "bdata"))


def _merge_streams(outputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A kernel sends printed text in pieces cut by a timer. Join them, stdout before stderr."""
    merged: list[dict[str, Any]] = []
    for is_stream, group in itertools.groupby(outputs, lambda out: out["output_type"] == "stream"):
        neighbours = list(group)
        if not is_stream:
            merged += neighbours
            continue
        for name in ("stdout", "stderr"):
            if text := "".join(out["text"] for out in neighbours if out["name"] == name):
                merged.append({"output_type": "stream", "name": name, "text": text})
    return merged
