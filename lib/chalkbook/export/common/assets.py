"""The styles, fonts and script with which slides and the PDF look alike under any theme."""

import re
from pathlib import Path

from pygments.formatters import HtmlFormatter

from chalkbook import VENDOR

HERE = Path(__file__).parent
FONT = re.compile(r"(.+)-(latin|latin-ext|greek)-(\d+)-(\w+)")


def _font_faces(fonts: list[Path]) -> str:
    faces = []
    for font in fonts:
        family, subset, weight, style = FONT.findall(font.stem)[0]
        rule = f"font-family: {family}; font-weight: {weight}; font-style: {style}"
        faces.append((subset == "latin", f"@font-face {{ {rule}; src: url(fonts/{font.name}) }}\n"))
    # Order matters: a browser tries a font's last @font-face rule first, and downloads the
    # earlier ones only for characters that it lacks.
    return "".join(face for _, face in sorted(faces))


def assets(stylesheets: list[Path], scripts: list[Path]) -> dict[str, bytes]:
    """style.css and script.js, which end with the given files, and the fonts that they use."""
    fonts = sorted(VENDOR.glob("fonts/*.woff2"))
    made = _font_faces(fonts) + HtmlFormatter(style="xcode").get_style_defs(".highlight")
    sheets = [VENDOR / "katex/katex.min.css", HERE / "outputs.css", *stylesheets]
    fonts += sorted(VENDOR.glob("katex/fonts/*.woff2"))
    return {
        "style.css": b"\n".join([made.encode(), *map(Path.read_bytes, sheets)]),
        "script.js": b"\n;".join(map(Path.read_bytes, [HERE / "fit.js", *scripts])),
        "fonts/LICENSE-Source": (VENDOR / "fonts/LICENSE").read_bytes(),
        "fonts/LICENSE-KaTeX": (VENDOR / "katex/LICENSE").read_bytes(),
    } | {f"fonts/{font.name}": font.read_bytes() for font in fonts}
