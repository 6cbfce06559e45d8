"""Once a page has been judged, give each step its mark, its links and its "without this"."""

from html import escape
from typing import Any

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.addnodes import pending_xref
from sphinx.transforms.post_transforms import SphinxPostTransform

from chalkbook.content.derivations.blocks import Block, Step
from chalkbook.content.derivations.ledger import is_strict, ledger
from chalkbook.content.derivations.verdicts import Judgement, listed, paired
from chalkbook.content.theorems import Statements, assumption_link
from chalkbook.core import order
from stepcheck import Counterexample


def result_link(page: str, label: str, is_statement: bool) -> pending_xref:
    domain, kind = (Statements.name, "theorem") if is_statement else ("math", "eq")
    text = nodes.inline("", label)
    return pending_xref("", text, refdomain=domain, reftype=kind, reftarget=label, refdoc=page)


def without_this(tag: str, example: Counterexample) -> str:
    """The HTML of the fold that shows how a step fails without the assumption `tag`."""

    def cells(row: list[str], name: str) -> str:
        return "<tr>" + "".join(f"<{name}>{escape(text)}</{name}>" for text in row) + "</tr>"

    def span(item: str) -> str:
        return f"<span>{escape(item)}</span>"

    givens, findings = (
        f"<p>{sentence}</p>" if sentence else ""
        for sentence in (example.givens_sentence(span), example.findings_sentence(span))
    )
    table = ""
    if example.table:
        heading, *rows = example.table
        table = cells(heading, "th") + "".join(cells(row, "td") for row in rows)
        table = f'<div class="samples" tabindex="0"><table>{table}</table></div>'
    return (
        '<details class="without"><summary>without this</summary><div>'
        f"<p><strong>Without {escape(tag)}.</strong> {escape(example.story)}</p>"
        f"{givens}{table}{findings}<p>{escape(example.conclusion)}</p></div></details>"
    )


def as_taken(taken: dict[str, str]) -> str:
    """Such as "Tested with a and b as any numbers, and e as Euler's number.", or nothing."""
    groups: dict[str, list[str]] = {}
    for letter, meaning in taken.items():
        groups.setdefault(meaning, []).append(letter)
    parts = [
        f"{listed(letters)} as {meaning}{'s' * (len(letters) > 1 and meaning.startswith('any'))}"
        for meaning, letters in groups.items()
    ]
    return f"Tested with {'; '.join(parts)}." if parts else ""


def remark(verdict: Judgement, is_theorem: bool) -> str:
    """What to say under a display. In a book that tests them all, there is seldom anything."""
    if not verdict["tested"]:
        return "Not tested." * verdict["remark"]
    if verdict["simulated"]:
        return f"≈ Tested by simulation. {as_taken(verdict['taken'])}".strip()
    words = as_taken(verdict["taken"]) or "Tested." * is_theorem
    return words and f"✓ {words}"


def note(text: str, style: str) -> list[nodes.paragraph]:
    return [nodes.paragraph(text, text, classes=[style])] if text else []


class AnnotateSteps(SphinxPostTransform):
    default_priority = order.ANNOTATE_STEPS

    def run(self, **kwargs: Any) -> None:
        book, page = ledger(self.env), self.env.docname
        if page not in book.verdicts:
            return
        self.labels: dict[str, Block] = {
            block.label: block for blocks in book.blocks.values() for block in blocks
        }
        judged = {
            (block.source, step.line): (block, step, verdict)
            for block, step, verdict in paired(book.blocks[page], book.verdicts[page])
        }
        taken: dict[nodes.Element, dict[str, str]] = {}
        for node in list(self.document.findall(nodes.container)):
            if found := judged.get((node.source or "", node.get("step_line"))):
                self.annotate(node, *found[1:])
                taken.setdefault(node.parent, {}).update(found[2]["taken"])
        for derivation, letters in taken.items():
            derivation.extend(note(as_taken(letters), "premise"))
        for display in list(self.document.findall(nodes.math_block)):
            if found := judged.get((get_source_line(display)[0] or "", display.get("step_line"))):
                words = remark(found[2], found[0].states_a_theorem and not is_strict(self.env))
                display.parent.insert(display.parent.index(display) + 1, note(words, "test-note"))

    def annotate(self, node: nodes.Element, step: Step, verdict: Judgement) -> None:
        if verdict["problem"]:
            return
        node["classes"] += ["tested"] * verdict["tested"] + ["simulated"] * verdict["simulated"]
        why = node[-1]
        for name in step.citations:
            result = self.labels.get(name.lower())
            if result is None:
                link = assumption_link(name)
            else:
                label = result.label if result.anchor else name
                link = result_link(self.env.docname, label, bool(result.anchor))
            link.source, link.line = node.source, node.line
            citation = nodes.container("", nodes.paragraph("", "", link), classes=["cited"])
            if name in verdict["without"]:
                example = Counterexample(**verdict["without"][name])
                citation += nodes.raw("", without_this(name, example), format="html")
            why += citation
