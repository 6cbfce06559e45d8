"""The order of the book's pages, which of them are chapters, and where their outputs go."""

import posixpath

from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.matching import Matcher

PDF = "book.pdf"


def pages(app: Sphinx) -> list[str]:
    """Every page that the table of contents reaches, in reading order."""
    return [page for page in app.env.collect_relations() if page in app.env.all_docs]


def parts(app: Sphinx) -> dict[str, str]:
    """The caption of each part, by its first page."""
    trees = app.env.tocs[app.config.root_doc].findall(addnodes.toctree)
    named = (tree for tree in trees if tree.get("caption") and tree["includefiles"])
    return {tree["includefiles"][0]: tree["caption"] for tree in named}


def is_back_matter(app: Sphinx, page: str) -> bool:
    return Matcher(app.config.chalkbook_back_matter)(page)


def chapters(app: Sphinx) -> dict[str, str]:
    """The pages that have a deck and a notebook, each with its path from their common folder."""
    front, *rest = pages(app)
    chosen = [page for page in rest if not is_back_matter(app, page)] or [front]
    folder = posixpath.commonpath([posixpath.dirname(page) for page in chosen])
    return {page: page.removeprefix(f"{folder}/") for page in chosen}


def deck(app: Sphinx, name: str) -> str:
    # The book may keep pages of its own in a folder named slides.
    taken = f"slides/{name}" in app.env.found_docs
    return f"slides/{name}{'.deck' * taken}.html"


def notebook(name: str) -> str:
    return f"notebooks/{name}.ipynb"


def title(app: Sphinx) -> str:
    return app.config.html_title or app.config.project
