r"""\label, \tag and \eqref. As in MathJax, a \label holds within its page."""

import re
from typing import Any, cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.domains.math import MathDomain
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

from chalkbook.content.maths.dialect import without_comments
from chalkbook.core import order

logger = logging.getLogger(__name__)

LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
TAG = re.compile(r"\\tag\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
REFERENCE = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")


class NumberEquations(SphinxTransform):
    r"""A \label gives a display a number, and a \tag takes the place of an automatic one."""

    default_priority = order.NUMBER_EQUATIONS

    def apply(self, **kwargs: Any) -> None:
        domain = cast(MathDomain, self.env.get_domain("math"))
        for node in list(self.document.findall(nodes.math_block)):
            tex = without_comments(node.astext())
            tagged = TAG.search(tex)
            if tagged and "amsmath" in node["classes"] and node.get("label"):
                del domain.equations[node["label"]]
                target = node.previous_sibling()
                del self.document.ids[target["ids"][0]]
                node.parent.remove(target)
                node["label"] = node["number"] = None
            if LABEL.search(tex) and not node.get("label"):
                self.add_label(domain, node, numbered=not tagged)

    def add_label(self, domain: MathDomain, node: nodes.math_block, numbered: bool) -> None:
        docname = self.env.docname
        label = f"{docname}-no-{self.env.new_serialno('unlabelled-equation') + 1}"
        target = nodes.target("", "", ids=[nodes.make_id(f"equation-{label}")])
        self.document.note_explicit_target(target)
        if numbered:
            domain.note_equation(docname, label, location=node)
            node["label"], node["docname"] = label, docname
            node["number"] = domain.get_equation_number_for(label)
            node.parent.insert(node.parent.index(node), target)
        else:
            # An id on the equation itself would use up a number.
            node["anchor"] = target["ids"][0]


def resolve_references(app: Sphinx, formulas: list[nodes.Element]) -> list[nodes.Element]:
    r"""Number each \eqref, and make one that stands alone a link. Returns the formulas left."""
    referring = [node for node in formulas if REFERENCE.search(node.astext())]
    if not referring:
        return formulas
    owners = {
        label: (node, TAG.search(row))
        for node in formulas
        for row in node.astext().split(r"\\")
        for label in LABEL.findall(row)
    }

    def link(found: re.Match[str], place: nodes.Element) -> nodes.Element:
        owner, tag = owners.get(found[2], (nodes.Element(label=found[2]), None))
        if tag := tag or (not owner.get("label") and TAG.search(owner.astext())) or None:
            anchor = owner.get("anchor") or owner["ids"][0]
            reference: Any = nodes.reference("", f"({tag[1]})", refid=anchor, internal=True)
        else:
            reference = app.env.get_domain("math").resolve_xref(
                app.env, app.env.docname, app.builder, "eq", owner.get("label"), place, place
            )
        if reference is None:
            logger.warning(f"equation not found: {found[2]}", location=place)
            return nodes.inline("", "(?)")
        if not found[1]:
            reference[:] = [nodes.Text(reference.astext().strip("()"))]
        return reference

    for node in referring:
        tex = without_comments(node.astext())
        if isinstance(node, nodes.math) and (alone := REFERENCE.fullmatch(tex)):
            node.replace_self(link(alone, node))
            formulas.remove(node)
            continue
        for found in REFERENCE.finditer(tex):
            tex = tex.replace(found[0], rf"\text{{{link(found, node).astext()}}}")
        node["tex"] = tex
    return formulas
