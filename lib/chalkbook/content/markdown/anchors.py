"""A link to a heading, as in [see](#Least-squares), or to an <a id>, works as in Jupyter."""

from typing import Any
from urllib.parse import unquote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import docname_join
from sphinx.util.nodes import make_refnode

from chalkbook.content.markdown import raw_html
from chalkbook.core import order

TARGETS = {"a", "h1", "h2", "h3", "h4", "h5", "h6"}


def note_anchors(app: Sphinx, doctree: nodes.document) -> None:
    anchors: dict[str, str] = {}
    for section in reversed(list(doctree.findall(nodes.section))):  # the first of a name wins
        anchors |= {name: name for name in section["ids"]}
        anchors[section[0].astext().replace(" ", "-")] = section["ids"][0]
    anchors |= {name: name for name in doctree.nameids.values() if name}
    for node in raw_html.html_in(doctree):
        for tag, name, found in raw_html.attributes(node.astext()):
            # The ids of a styled table change with the code, and every page would be rewritten.
            is_target = tag in TARGETS or not raw_html.is_output(node)
            if (name == "id" and is_target) or (tag, name) == ("a", "name"):
                anchors[raw_html.value(found)] = raw_html.value(found)
    _anchors(app.env)[app.env.docname] = anchors


def _anchors(env: BuildEnvironment) -> dict[str, dict[str, str]]:
    """For each page, the names that a link may give after its #, and the id of each."""
    return vars(env).setdefault("chalkbook_anchors", {})


def page_at(env: BuildEnvironment, address: str) -> str | None:
    """The page whose source file is at an address, as seen from the current page."""
    page = env.path2doc(env.relfn2path(raw_html.path(address), env.docname)[1])
    return page if page in env.found_docs else None


class LinkToHeadings(SphinxPostTransform):
    default_priority = order.LINK_TO_HEADINGS

    def run(self, **kwargs: Any) -> None:
        for link in list(self.document.findall(addnodes.pending_xref)):
            if link["reftype"] == "myst" and link["refexplicit"]:
                self.mend_link(link)
        if self.app.builder.format == "html":
            for node in raw_html.html_in(self.document):
                raw_html.change_addresses(node, self.mended_address)

    def anchor(self, page: str, name: str) -> str | None:
        anchors = _anchors(self.env).get(page, {})
        return anchors.get(name) or anchors.get(nodes.make_id(name))

    def mend_link(self, link: addnodes.pending_xref) -> None:
        """What MyST can resolve is left to it."""
        here, target = link.get("refdoc", self.env.docname), link["reftarget"]
        if link["refdomain"] == "doc":
            page, name = target, link["reftargetid"]
            is_known = not name or name in self.env.metadata.get(page, {}).get("myst_slugs", {})
        else:
            page, name = here, target
            is_label = target.lower() in self.env.domaindata["std"]["anonlabels"]
            is_known = is_label or docname_join(here, target) in self.env.found_docs
        if not is_known and page in self.env.found_docs and (anchor := self.anchor(page, name)):
            link.replace_self(make_refnode(self.app.builder, here, page, anchor, link.children))

    def mended_address(self, address: str, tag: str, offset: int) -> str:
        """A link in HTML to a page's source file goes to the page."""
        if tag != "a":
            return address
        here, (path, _, name) = self.env.docname, address.partition("#")
        if not (page := page_at(self.env, path) if path else here):
            return address
        uri = self.app.builder.get_relative_uri(here, page) if path else ""
        if not name:
            return uri or "#"
        return f"{uri.partition('#')[0]}#{self.anchor(page, unquote(name)) or name}"
