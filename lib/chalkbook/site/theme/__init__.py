"""The `chalkbook` theme: a light page, set like a book, that needs no script and no other host."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from chalkbook.core import order
from chalkbook.site.theme import contents, extras, markup
from chalkbook.site.theme.editing import edit_url

NAME = "chalkbook"

DEFAULTS = {
    "html_copy_source": False,
    "html_permalinks_icon": "#",
    "html_secnumber_suffix": " ",
    "numfig_format": {"figure": "Figure %s"},
}
# What Jupyter Book fills in for a book that does not say.
PLACEHOLDERS = {"author": "The Jupyter Book community", "copyright": "2023"}


def _start(app: Sphinx, config: Config) -> None:
    if config.html_theme != NAME:
        return
    for name, value in DEFAULTS.items():
        if name not in config.overrides:
            config[name] = value
    options = config.html_theme_options
    options.setdefault("edit_url", edit_url(options, Path(app.srcdir)))
    config.html_context = {
        **{
            name: "" if config[name] == text else config[name]
            for name, text in PLACEHOLDERS.items()
        },
        **config.html_context,
    }
    for part in (contents, extras, markup):
        part.connect(app)


def _keep_jekyll_away(app: Sphinx, error: Exception | None) -> None:
    """GitHub Pages otherwise drops every folder whose name starts with an underscore."""
    if app.builder.format == "html" and not error:
        Path(app.outdir, ".nojekyll").touch()


def setup(app: Sphinx) -> None:
    app.add_html_theme(NAME, str(Path(__file__).parent))
    app.connect("config-inited", _start, priority=order.START_THEME)
    app.connect("build-finished", _keep_jekyll_away)
