"""Jupyter Book's default extensions put scripts and styles on every page. Take them off again."""

from importlib.resources import files

from docutils import nodes
from sphinx.application import Sphinx

from chalkbook.core.files import link, publish

# The theme does without these, or does their job itself.
HANDLERS = (
    "myst_nb.sphinx_ext.add_global_html_resources",
    "sphinx_book_theme.",
    "sphinx_copybutton.",
    "sphinx_design.extension.add_static_assets",
    "sphinx_thebe.",
    "sphinx_togglebutton.",
)
ASSETS = (
    "clipboard.min.js",
    "copybutton.",
    "let toggle",
    "mystnb.",
    "scripts/sphinx-book-theme.js",
    "sphinx-thebe.",
    "togglebutton.",
)


def _drop(app: Sphinx) -> None:
    for listeners in list(app.events.listeners.values()):
        for listener in list(listeners):
            handler = listener.handler
            if f"{handler.__module__}.{getattr(handler, '__name__', '')}".startswith(HANDLERS):
                app.disconnect(listener.id)
    for assets in (app.registry.css_files, app.registry.js_files):
        assets[:] = [
            (name, options)  # type: ignore[misc]
            for name, options in assets
            if not (name or options.get("body", "")).startswith(ASSETS)
        ]


def _link_design(app: Sphinx, doctree: nodes.document) -> None:
    """Give sphinx-design's stylesheet and script to a page that has its cards or tabs."""
    classes = {name for node in doctree.findall(nodes.Element) for name in node["classes"]}
    dropdown = any(node.get("design_component") for node in doctree.findall(nodes.container))
    static = files("sphinx_design") / "static"
    if dropdown or any(name.startswith("sd-") for name in classes):
        link(app.env, publish(app.env, (static / "sphinx-design.min.css").read_bytes(), ".css"))
    if "sd-tab-set" in classes:
        link(app.env, publish(app.env, (static / "design-tabs.js").read_bytes(), ".js"))


def connect(app: Sphinx) -> None:
    _drop(app)
    app.connect("doctree-read", _link_design)
