"""{theorem}, {proof} and the like. Each makes an admonition, which any theme can show."""

import re

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.addnodes import pending_xref
from sphinx.util.docutils import SphinxDirective

from chalkbook.content.directives import argument
from chalkbook.content.folds import chalkbook_fold, chalkbook_summary
from chalkbook.content.theorems.numbering import assumption_link, numbered

PROVABLE = ("theorem", "lemma", "corollary")
STATEMENTS = (*PROVABLE, "definition", "example", "assumption")  # the blocks that are numbered


def tag_list(text: str | None) -> list[str]:
    return [tag for tag in re.split(r"[\s,]+", text or "") if tag]


class Block(SphinxDirective):
    has_content = True
    optional_arguments = 1
    final_argument_whitespace = True

    @property
    def kind(self) -> str:
        return self.name.lower()

    def fill(self, node: nodes.Element) -> list[nodes.Node]:
        self.set_source_info(node)
        node["classes"] += self.options.get("class", [])
        self.state.nested_parse(self.content, self.content_offset, node)
        return [node]


class Theorem(Block):
    """{theorem}, {lemma}, {corollary}, {definition} and {example}."""

    option_spec = {
        "label": directives.unchanged_required,
        "class": directives.class_option,
        "assumes": tag_list,
    }

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        node = nodes.admonition(classes=["statement", self.kind])
        label, tag = self.options.get("label", ""), self.options.get("tag", "")
        name = numbered(self, node, self.kind, label, tag)
        node += nodes.title("", "", name, *argument(self, "statement-title"))
        node["assumes"] = self.options.get("assumes", [])
        if self.kind in PROVABLE:
            self.env.temp_data["chalkbook_last_theorem"] = node["ids"][0]
        if node["assumes"]:
            node += self.list_assumptions(node["assumes"])
        return self.fill(node)

    def list_assumptions(self, tags: list[str]) -> nodes.paragraph:
        paragraph = nodes.paragraph("", "Assumes ", classes=["assumes"])
        for index, tag in enumerate(tags):
            if index:
                paragraph += nodes.Text(", ")
            paragraph += assumption_link(tag)
            self.set_source_info(paragraph[-1])
        return paragraph


class Assumption(Theorem):
    option_spec = {
        "label": directives.unchanged_required,
        "class": directives.class_option,
        "tag": directives.unchanged_required,
    }


class Proof(Block):
    option_spec = {
        "of": directives.unchanged_required,
        "class": directives.class_option,
        "folded": directives.flag,
    }

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        folded = "folded" in self.options
        node = (chalkbook_fold if folded else nodes.admonition)(classes=["proof"])
        label = nodes.fully_normalize_name(self.options.get("of", ""))
        node["proof_of"] = label
        node["proof_after"] = self.env.temp_data.get("chalkbook_last_theorem", "")
        name = nodes.inline("", "Proof", classes=["statement-name"])
        if label:
            # A link inside <summary> would be a control within a control.
            theorem = pending_xref(
                "",
                nodes.inline("", label),
                refdomain="statements",
                reftype="name" if folded else "theorem",
                reftarget=label,
                refwarn=True,
            )
            self.set_source_info(theorem)
            name += [nodes.Text(" of "), theorem]
        title = chalkbook_summary if folded else nodes.title
        node += title("", "", name, *argument(self, "proof-idea"))
        return self.fill(node)


class Keypoint(Block):
    optional_arguments = 0
    option_spec = {"class": directives.class_option}

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        return self.fill(nodes.admonition("", nodes.title("", "Key point"), classes=["keypoint"]))


DIRECTIVES: dict[str, type[Block]] = {
    **{kind: Assumption if kind == "assumption" else Theorem for kind in STATEMENTS},
    "proof": Proof,
    "keypoint": Keypoint,
}
