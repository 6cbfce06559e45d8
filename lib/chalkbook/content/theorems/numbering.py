"""Number theorems, exercises and the like by chapter, each kind separately, and link to them."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.builders import Builder
from sphinx.domains import Domain
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import NodeMatcher, make_refnode

from chalkbook.core import order

logger = logging.getLogger(__name__)


class Statement(NamedTuple):
    """A numbered block: a theorem, an assumption, an exercise..."""

    docname: str
    id: str
    kind: str
    labels: tuple[str, ...]
    tag: str  # shown in place of a number


def numbered(
    directive: SphinxDirective, node: nodes.admonition, kind: str, label: str = "", tag: str = ""
) -> nodes.inline:
    """Number `node` among its kind. Returns the place-holder that will read "Theorem 4.1"."""
    directive.set_source_info(node)
    node["statement"], node["tag"] = kind, tag
    if label:
        node["names"].append(nodes.fully_normalize_name(label))
        directive.state.document.note_explicit_target(node, node)
    else:
        serial = directive.env.new_serialno(f"statement-{kind}") + 1
        node["ids"].append(nodes.make_id(f"{kind}-{tag}" if tag else f"{kind}-no-{serial}"))
        directive.state.document.set_id(node)
    name = tag or kind.capitalize()
    place = (directive.env.docname, node["ids"][0])
    return nodes.inline("", name, classes=["statement-name"], name_of=place)


def assumption_link(tag: str) -> pending_xref:
    """A link to the assumption with this tag. An unknown tag is reported at the link's line."""
    return pending_xref(
        "",
        nodes.inline("", tag, classes=["assumption-tag"]),
        refdomain=Statements.name,
        reftype="assumption",
        reftarget=tag,
        refwarn=True,
    )


class Statements(Domain):
    """The Sphinx domain that records every numbered block, and resolves references to them."""

    name = "statements"
    label = "Numbered statements"
    initial_data: dict[str, Any] = {"pages": {}, "labels": {}, "tags": {}}
    dangling_warnings = {
        "assumption": "no assumption has the tag %(target)s",
        "theorem": "no theorem has the label %(target)s",
        "name": "no theorem has the label %(target)s",
    }

    @classmethod
    def of(cls, env: BuildEnvironment) -> Statements:
        return cast(Statements, env.get_domain(cls.name))

    def on_page(self, docname: str) -> list[Statement]:
        return self.data["pages"].get(docname, [])

    @property
    def by_label(self) -> dict[str, Statement]:
        return self.data["labels"]

    @property
    def by_tag(self) -> dict[str, Statement]:
        return self.data["tags"]

    def name_of(self, statement: Statement) -> str:
        """Such as "Theorem 4.1" or "SLR.4". Numbers are known once every page has been read."""
        numbers = self.env.toc_fignumbers.get(statement.docname, {})
        number = numbers.get(f"statement-{statement.kind}", {}).get(statement.id, ())
        return (
            statement.tag or f"{statement.kind.capitalize()} {'.'.join(map(str, number))}".strip()
        )

    def get_enumerable_node_type(self, node: nodes.Node) -> str | None:
        # Sphinx numbers any node that is given a type here, just as it numbers figures.
        if isinstance(node, nodes.Element) and "statement" in node.attributes and not node["tag"]:
            return f"statement-{node['statement']}"
        return None

    def process_doc(self, env: BuildEnvironment, docname: str, document: nodes.document) -> None:
        standard = cast(StandardDomain, env.get_domain("std"))
        for node in document.findall(nodes.admonition):
            if "statement" not in node.attributes:
                continue
            tag, labels = node["tag"], tuple(node["names"])
            if tag and tag in self.by_tag:
                other = self.by_tag[tag].docname
                logger.warning(f"the tag {tag} is already used in {other}", location=node)
            statement = Statement(docname, node["ids"][0], node["statement"], labels, tag)
            self.data["pages"].setdefault(docname, []).append(statement)
            if tag:
                self.by_tag[tag] = statement
            for label in labels:
                self.by_label[label] = statement
                standard.labels[label] = (docname, statement.id, tag or statement.kind.capitalize())

    def clear_doc(self, docname: str) -> None:
        self.data["pages"].pop(docname, None)
        for table in (self.by_label, self.by_tag):
            for name in [name for name, each in table.items() if each.docname == docname]:
                del table[name]

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> nodes.Element | None:
        found = (self.by_tag if typ == "assumption" else self.by_label).get(target)
        if not found:
            return None
        contnode[:] = [nodes.Text(self.name_of(found))]
        if typ == "name":
            return contnode
        return make_refnode(builder, fromdocname, found.docname, found.id, contnode)

    def resolve_any_xref(self, *arguments: Any) -> list[tuple[str, nodes.Element]]:  # type: ignore[override]
        return []


class FillInNames(SphinxPostTransform):
    """Write each statement's name into its heading, and into references that have no text."""

    default_priority = order.FILL_IN_THEOREM_NAMES

    def run(self, **kwargs: Any) -> None:
        domain = Statements.of(self.env)
        for node in list(
            NodeMatcher[Any](nodes.inline, nodes.reference, pending_xref).findall(self.document)
        ):
            if "name_of" in node.attributes:
                self.name_heading(domain, node)
            elif isinstance(node, pending_xref):
                self.name_reference(domain, node)
            elif isinstance(node, nodes.reference) and node.get("id_link"):
                self.name_link(domain, node)

    def name_link(self, domain: Statements, node: nodes.reference) -> None:
        """Fill in a [](#label) link within the page, which MyST resolved before numbering."""
        text = node.next_node(nodes.inline)
        if text is not None and "std-ref" in text["classes"]:
            for statement in domain.on_page(self.env.docname):
                if statement.id == node.get("refid"):
                    text[:] = [nodes.Text(domain.name_of(statement))]

    def name_heading(self, domain: Statements, node: nodes.Element) -> None:
        docname, anchor = node["name_of"]
        for statement in domain.on_page(docname):
            if statement.id == anchor:
                node[:] = [nodes.Text(domain.name_of(statement))]

    def name_reference(self, domain: Statements, node: pending_xref) -> None:
        found = domain.by_label.get(node["reftarget"].lower())
        if not found or node["reftype"] not in ("ref", "numref", "myst"):
            return
        if node["reftype"] == "numref":
            node["reftype"], node["reftarget"] = "ref", node["reftarget"].lower()
        if not node.get("refexplicit"):
            node["refexplicit"] = True
            node[:] = [nodes.inline("", domain.name_of(found))]
