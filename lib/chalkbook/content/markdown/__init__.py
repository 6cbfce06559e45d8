"""Read a page as its author meant it, which for a notebook is as JupyterLab shows it."""

from sphinx.application import Sphinx

from chalkbook.content.markdown import anchors, html_maths, patches, pictures
from chalkbook.core import order


def setup(app: Sphinx) -> None:
    patches.install()
    app.add_transform(pictures.NoteLines)
    app.add_transform(pictures.FindPictures)
    app.add_transform(html_maths.FindMaths)
    app.add_post_transform(html_maths.FindGluedMaths)
    app.add_post_transform(anchors.LinkToHeadings)
    app.connect("build-finished", pictures.report_missing, priority=order.REPORT_MISSING_FILES)
