"""KaTeX's stylesheet and fonts, which are in the site for as long as a page needs them."""

import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any, cast

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.domains.math import MathDomain

from chalkbook import VENDOR
from chalkbook.core.storage import write_whole

HERE = Path(__file__).parent
STYLESHEET, SCRIPT = "katex/katex.css", "katex/scroll.js"


@cache
def _files() -> dict[str, bytes]:
    katex = (VENDOR / "katex" / "katex.min.css").read_bytes()
    woff2_only = re.sub(rb',url\([^)]*\) format\("(?:woff|truetype)"\)', b"", katex)
    return {
        SCRIPT: (HERE / "scroll.js").read_bytes(),
        STYLESHEET: woff2_only + (HERE / "maths.css").read_bytes(),
    }


def add_where_used(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Not through `files.link`: a formula glued from another page is not known until now."""
    if 'class="katex"' not in context.get("body", ""):
        return
    static = Path(app.outdir) / "_static"
    for name, content in _files().items():
        if not (static / name).is_file() or (static / name).read_bytes() != content:
            shutil.copytree(VENDOR / "katex/fonts", static / "katex/fonts", dirs_exist_ok=True)
            shutil.copyfile(VENDOR / "katex/LICENSE", static / "katex/LICENSE")
            write_whole(static / name, content)
    # The builder forgets these after the page; the application would keep them for every page.
    builder = cast(StandaloneHTMLBuilder, app.builder)
    builder.add_css_file(STYLESHEET)
    builder.add_js_file(SCRIPT, defer="defer")


def remove_if_unused(app: Sphinx, error: Exception | None) -> None:
    folder = Path(app.outdir) / "_static" / "katex"
    if cast(MathDomain, app.env.get_domain("math")).has_equations() or not folder.is_dir():
        return
    pages = Path(app.outdir).rglob("*.html")
    if not any(STYLESHEET.encode() in page.read_bytes() for page in pages):
        shutil.rmtree(folder)
