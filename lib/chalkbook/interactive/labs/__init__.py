"""Charts with controls. Each starts as its static figure, and loads Vega when it is wanted."""

from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from chalkbook import VENDOR
from chalkbook.content.figures import UTC_DATE
from chalkbook.core import files

FOLDER = "_labs"
SCRIPT = f"{FOLDER}/chalkbook-labs.js"
VEGA = VENDOR / "vega" / "chalkbook-vega.js"
ASSETS = [*Path(__file__).parent.glob("static/*"), *VENDOR.glob("vega/*"), UTC_DATE]
# A patch: Vega has no setting for its time zone. These names hide the browser's from Vega alone,
# and from the expressions that it compiles, so that a lab agrees with its static figure.
IN_UTC = b"""import { UtcDate as Date } from "./chalkbook-utc.js";
function Function(...parts) {
  const body = parts.pop();
  return globalThis.Function("Date", `return function (${parts}) {${body}\n}`)(Date);
}
"""


def _labs(doctree: nodes.Element) -> list[nodes.image]:
    return [image for image in doctree.findall(nodes.image) if "chart_spec" in image]


def _link_script(app: Sphinx, doctree: nodes.document) -> None:
    if _labs(doctree):
        files.link(app.env, SCRIPT)


def _wrap(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "html":
        return
    for image in _labs(doctree):
        start = f'<chalkbook-lab data-spec="{escape(image["chart_spec"])}">'
        before, after = (nodes.raw("", tag, format="html") for tag in (start, "</chalkbook-lab>"))
        image.parent.replace(image, [before, image, after])


def _assets(app: Sphinx, names: set[str]) -> files.Files:
    return files.by_name(*ASSETS) | {VEGA.name: IN_UTC + VEGA.read_bytes()}


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _link_script)
    app.connect("doctree-resolved", _wrap)
    files.ship(app, FOLDER, _assets)
