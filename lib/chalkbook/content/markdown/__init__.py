"""Read a page as its author meant it, which for a notebook is as JupyterLab shows it."""

from sphinx.application import Sphinx

from chalkbook.content.markdown import anchors, html_maths, pictures, syntax
from chalkbook.core import order
from chalkbook.patches.markdown_it import find_lines_faster
from chalkbook.patches.myst_nb import (
    extend_notebook_parser,
    extend_output_parser,
    wrap_markdown_cells,
)
from chalkbook.patches.myst_parser import extend_parsers


def setup(app: Sphinx) -> None:
    find_lines_faster()
    extend_parsers(syntax.for_pages)
    extend_notebook_parser(syntax.for_pages)
    extend_output_parser(syntax.for_outputs)
    wrap_markdown_cells(pictures.attached)
    app.add_transform(pictures.NoteLines)
    app.add_transform(pictures.FindPictures)
    app.add_transform(html_maths.FindMaths)
    app.add_post_transform(html_maths.FindGluedMaths)
    app.add_post_transform(anchors.LinkToHeadings)
    app.connect("doctree-read", anchors.note_anchors)
    app.connect("build-finished", pictures.report_missing, priority=order.REPORT_MISSING_FILES)
