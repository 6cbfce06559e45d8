"""Pictures that travel inside a notebook."""

import base64
import mimetypes
import struct
from pathlib import Path

import vl_convert

SCALE = 2


def as_png(svg: str) -> tuple[str, int]:
    """The picture in base 64, and the width at which to show it."""
    png = vl_convert.svg_to_png(svg, scale=SCALE)
    return base64.b64encode(png).decode(), struct.unpack(">I", png[16:20])[0] // SCALE


def attachment(file: Path) -> dict[str, str]:
    if file.suffix.lower() == ".svg":
        return {"image/png": as_png(file.read_text(encoding="utf-8", errors="replace"))[0]}
    kind = mimetypes.guess_type(file)[0] or "image/png"
    return {kind: base64.b64encode(file.read_bytes()).decode()}
