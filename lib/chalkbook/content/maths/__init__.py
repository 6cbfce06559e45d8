"""Maths typeset at build time by KaTeX, as HTML for the eye and MathML for screen readers."""

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.ext.mathjax import MATHJAX_URL

from chalkbook.content.maths import assets, labels, pages, titles
from chalkbook.patches.sphinx import maths_renderers

# MathJax's optional TeX packages whose commands KaTeX has too.
PACKAGES = {"ams", "amscd", "bbox", "boldsymbol", "braket", "cancel", "color", "mhchem"}


def _book_has_chosen(app: Sphinx, config: Config) -> bool:
    """Whether the book names a renderer, a MathJax, or a part of MathJax that KaTeX lacks."""
    loaded = (config.mathjax3_config or {}).get("loader", {}).get("load", [])
    return bool(
        config.html_math_renderer
        or config.mathjax_path != MATHJAX_URL
        or maths_renderers(app) != {"mathjax"}
        or {name.removeprefix("[tex]/") for name in loaded if name.startswith("[")} - PACKAGES
    )


def _use_katex(app: Sphinx, config: Config) -> None:
    if _book_has_chosen(app, config):
        return
    # Sphinx prefers any other renderer to MathJax.
    app.add_html_math_renderer("katex", (pages.write_inline, None), (pages.write_display, None))
    app.add_transform(titles.SpellOutTitles)
    app.add_post_transform(titles.RestoreTitles)
    app.add_post_transform(pages.Typeset)


def setup(app: Sphinx) -> None:
    app.add_transform(labels.NumberEquations)
    app.add_post_transform(pages.FindPercentages)
    app.connect("config-inited", _use_katex)
    app.connect("html-page-context", assets.add_where_used)
    app.connect("build-finished", assets.remove_if_unused)
