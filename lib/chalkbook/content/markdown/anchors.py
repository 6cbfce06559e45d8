"""A link to a heading of its own page, as in [see](#Least-squares), works as it does in Jupyter."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import docname_join

from chalkbook.core import order


class LinkToHeadings(SphinxPostTransform):
    default_priority = order.LINK_TO_HEADINGS

    def run(self, **kwargs: Any) -> None:
        ids = {name for section in self.document.findall(nodes.section) for name in section["ids"]}
        labels = self.env.domaindata["std"]["anonlabels"]
        for link in list(self.document.findall(addnodes.pending_xref)):
            if link["reftype"] != "myst" or link["refdomain"] or not link["refexplicit"]:
                continue
            target = link["reftarget"]
            is_page = docname_join(self.env.docname, target) in self.env.found_docs
            if nodes.make_id(target) in ids and not is_page and target.lower() not in labels:
                link.replace_self(
                    nodes.reference("", "", *link.children, refid=nodes.make_id(target))
                )
