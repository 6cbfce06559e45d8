"""Publish only what the author shows: no removed cell or output, no comment, no credential.

The page leaves these out by itself, for the most part. The copies of it that readers can download
(its notebook and its source) are cut down here to match it.
"""

from sphinx.application import Sphinx

from chalkbook.core import order
from chalkbook.patches.markdown_it import replace_block_rule
from chalkbook.site.privacy import cells, comments, credentials, downloads, missed_comments


def setup(app: Sphinx) -> None:
    replace_block_rule(missed_comments.empty_then_parse)
    app.add_transform(comments.RemoveFromHtml)
    app.add_post_transform(comments.RemoveFromTex)
    app.add_event("chalkbook-cells-removed")
    app.connect("chalkbook-cells-filled", cells.hide_quoted_code)
    app.connect("config-inited", credentials.remove, priority=order.REMOVE_CREDENTIALS)
    app.connect("doctree-read", downloads.prepare, priority=order.PREPARE_DOWNLOADS)
    app.connect("html-page-context", downloads.publish_source, priority=order.PUBLISH_SOURCE)
