"""A process that turns Vega-Lite into SVG. It has a JavaScript engine, so Sphinx's need not."""

import json
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import vl_convert

# vl-convert numbers these from the start of the process, so they would depend on the order of work.
COUNTED_ID = re.compile(r'(?<=id=")(?:clip|gradient_)\d+(?=")|(?<=url\(#)(?:clip|gradient_)\d+')
WARM_UP = {"data": {"values": [{"x": 1}]}, "mark": "bar", "encoding": {"x": {"field": "x"}}}

UTC_DATE = Path(__file__).with_name("chalkbook-utc.js")
# Vega has made some dates already, so the old class gets the new methods too.
USE_UTC = f"""{UTC_DATE.read_text(encoding="utf-8").replace("export class", "class")}
Object.defineProperties(Date.prototype, Object.getOwnPropertyDescriptors(UtcDate.prototype));
globalThis.Date = UtcDate;
"""
RESEED = "vega.setRandom(vega.randomLCG(20200101));"


def _after(script: str) -> str:
    """A theme's name that runs one of our own scripts beside Vega, and then names no theme.

    A patch: vl-convert has no setting for the random seed or the time zone, and Windows ignores
    TZ. It pastes the theme's name between quotes in its JavaScript, so its version is pinned.
    """
    return f"' + (() => {{ {script}\n return ''; }})() + '"


def paint(spec: dict[str, Any]) -> str:
    numbers: dict[str, int] = {}
    svg = vl_convert.vegalite_to_svg(spec, theme=_after(RESEED))  # type: ignore[arg-type]
    return COUNTED_ID.sub(lambda id_: f"id{numbers.setdefault(id_[0], len(numbers))}", svg)


def answer(spec: dict[str, Any]) -> dict[str, str]:
    # Vega prints an error, such as data that did not load, and then draws an empty chart.
    with tempfile.TemporaryFile() as printed:
        for stream in (1, 2):
            os.dup2(printed.fileno(), stream)
        try:
            svg = paint(spec)
        except ValueError as error:
            return {"error": str(error).partition("\n    at ")[0]}
        printed.seek(0)
        fault = re.search(r"^(ERROR .*|WARN Loading failed.*)", printed.read().decode(), re.M)
    return {"error": fault[0]} if fault else {"svg": svg}


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    vl_convert.vegalite_to_svg(WARM_UP, theme=_after(USE_UTC))  # type: ignore[arg-type]
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), file=answers, flush=True)
