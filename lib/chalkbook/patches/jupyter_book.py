"""What we undo of the extensions that Jupyter Book loads for every book."""

from sphinx.application import Sphinx

# Our theme does without these, or does their job itself. Each is how a name begins.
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


def drop_default_extras(app: Sphinx) -> None:
    """Take off the scripts and styles that these extensions put on every page.

    No setting turns them off, so we find them by name in Sphinx's own lists.
    """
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
