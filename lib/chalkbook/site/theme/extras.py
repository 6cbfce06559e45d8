"""Jupyter Book's default extensions put scripts and styles on every page. Take them off again."""

from importlib.resources import files

from docutils import nodes
from sphinx.application import Sphinx

from chalkbook.core.files import link, publish
from chalkbook.patches.jupyter_book import drop_default_extras
from chalkbook.patches.trees import select


def _link_design(app: Sphinx, doctree: nodes.document) -> None:
    """Give sphinx-design's stylesheet and script to a page that has its cards or tabs."""
    styled = select(doctree, nodes.Element, lambda node: "sd-" in " ".join(node["classes"]))
    classes = {name for node in styled for name in node["classes"]}
    dropdown = any(node.get("design_component") for node in doctree.findall(nodes.container))
    static = files("sphinx_design") / "static"
    if dropdown or any(name.startswith("sd-") for name in classes):
        link(app.env, publish(app.env, (static / "sphinx-design.min.css").read_bytes(), ".css"))
    if "sd-tab-set" in classes:
        link(app.env, publish(app.env, (static / "design-tabs.js").read_bytes(), ".js"))


def connect(app: Sphinx) -> None:
    drop_default_extras(app)
    app.connect("doctree-read", _link_design)
