"""The {derivation} directive: each step in three cells, so that the relations line up."""

import re

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util.docutils import SphinxDirective

from chalkbook.content.derivations.blocks import Step, derivation_steps
from chalkbook.content.derivations.cells import breakable, layout_classes, three_cells
from chalkbook.content.derivations.styles import require_styles
from chalkbook.content.directives import first_content_line
from stepcheck import Declaration, declaration

OPENING = {
    "constant": "For any",
    "integer": "For any whole number",
    "independent": "For any independent random",
    "independent event": "For any independent events",
    "partition": "For any partition",
    "fix": "Hold fixed",
}


def opening(parts: Declaration) -> str:
    kind = parts.kind.replace("iid", "independent and identically distributed")
    if kind.startswith("normal") and "Cov" not in parts.constraints and {*parts.names} & {*",_"}:
        kind = f"independent {kind}"
    return OPENING.get(kind, f"For any {kind}")


class Derivation(SphinxDirective):
    has_content = True
    option_spec = {"label": directives.unchanged_required, "hidden": directives.flag}

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        steps = derivation_steps(list(self.content), first_content_line(self))
        label = self.options.get("label", "")
        marker = nodes.comment(derivation=[tuple(step) for step in steps], label=label)
        self.set_source_info(marker)
        if "hidden" in self.options:
            if any(step.kind not in ("declaration", "definition") for step in steps):
                raise self.error("a hidden derivation may hold only declarations and definitions")
            return [marker]
        require_styles(self.env)
        shown = [step.tex for step in steps if step.kind != "declaration"]
        node = nodes.container(classes=["derivation", *layout_classes(shown)])
        self.set_source_info(node)
        node += [self.premise(s) if s.kind == "declaration" else self.step(s) for s in steps]
        if label:
            self.number(node, label)
        return [marker, node]

    def placed(self, node: nodes.Element, step: Step) -> nodes.Element:
        node.source, node.line = self.get_source_info()[0], step.line
        return node

    def premise(self, step: Step) -> nodes.Element:
        """A `let` or `fix` line as the reader sees it, such as "For any a, b:"."""
        parts = declaration(step.tex)
        assert parts
        node = self.placed(nodes.paragraph(classes=["premise"]), step)
        pieces = {
            opening(parts) + " ": parts.names,
            " that depends only on ": parts.depends_on,
            " of length " if "vector" in parts.kind else " of shape ": parts.shape,
            " with ": parts.constraints,
        }
        for word, tex in pieces.items():
            tex = re.sub(r",(?![^{(\[]*[})\]])", r",\\ \\allowbreak ", tex)
            node += [nodes.Text(word), self.placed(nodes.math(tex, tex), step)] if tex else []
        if step.reason:
            node += [nodes.Text(" ("), *self.state.inline_text(step.reason, step.line)[0]]
        node += nodes.Text("):" if step.reason else ":")
        return node

    def step(self, step: Step) -> nodes.Element:
        node = self.placed(nodes.container(classes=["step"], step_line=step.line), step)
        for name, tex in zip(("left", "sign", "right"), three_cells(step.tex), strict=True):
            if tex:
                cell = nodes.math_block(tex, tex, nowrap=False, number=None, label=None)
                cell["tex"] = breakable(tex)
                cell["classes"] += ["not-a-claim", f"step-{name}"]
                node += self.placed(cell, step)
        reason = self.placed(nodes.paragraph(classes=["reason"]), step)
        reason += [nodes.Text("Not testable: ")] * (step.kind == "untestable")
        reason += self.state.inline_text(step.reason, step.line)[0] if step.reason else []
        if step.reason or step.citations:
            node += nodes.container("", reason, classes=["step-why"])
        return node

    def number(self, node: nodes.Element, label: str) -> None:
        """Number the last line, as Sphinx numbers an equation. The styles move the number."""
        cells = list(node.findall(nodes.math_block))
        if not cells:
            raise self.error("a derivation with a label needs a step")
        domain = self.env.get_domain("math")
        domain.note_equation(self.env.docname, label, location=node)  # type: ignore[attr-defined]
        number = domain.get_equation_number_for(label)  # type: ignore[attr-defined]
        cells[-1].attributes.update(label=label, number=number, docname=self.env.docname)
        cells[-1]["ids"].append(nodes.make_id(f"equation-{label}"))
        self.state.document.note_explicit_target(cells[-1])
