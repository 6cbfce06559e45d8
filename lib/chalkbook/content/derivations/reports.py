"""Reports on the book's own checks: {checked-count}, {assumption-table} and {untested-list}."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole
from sphinx.util.nodes import make_refnode

from chalkbook.content.derivations.blocks import PROVABLE, Block, Step
from chalkbook.content.derivations.ledger import ledger
from chalkbook.content.derivations.styles import require_styles
from chalkbook.content.derivations.verdicts import Judgement, paired
from chalkbook.content.theorems import Statements, assumption_link
from chalkbook.core import order

logger = logging.getLogger(__name__)
Judged = tuple[Block, Step, Judgement]


def counts(judged: Iterable[Judged]) -> dict[str, int | str]:
    """Count the displays and derivation lines. Each counts once: as tested, or else by its kind."""
    steps = [(step, verdict) for _, step, verdict in judged if step.kind != "declaration"]
    kinds = Counter("tested" if verdict["tested"] else step.kind for step, verdict in steps)
    return {
        "displays": len(steps),
        "tested": kinds["tested"],
        "simulated": sum(verdict["simulated"] for _, verdict in steps),
        "definitions": kinds["definition"] + kinds["convention"] + kinds["statement"],
        "assumptions": kinds["assumption"],
        "untestable": kinds["untestable"],
        "untestable-share": f"{kinds['untestable'] / max(len(steps), 1):.1%}",
        "counterexamples": sum(len(verdict["without"]) for _, verdict in steps),
    }


class Count(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        if self.text not in counts([]):
            message = f"there is no count of {self.text}; choose from {', '.join(counts([]))}"
            logger.warning(message, location=self.get_location())
            return [], []
        ledger(self.env).reports.add(self.env.docname)
        return [nodes.inline(checker_report="count", count=self.text)], []


class Report(SphinxDirective):
    """{assumption-table} and {untested-list}."""

    def run(self) -> list[nodes.Node]:
        ledger(self.env).reports.add(self.env.docname)
        require_styles(self.env)
        return [nodes.container(classes=[self.name], checker_report=self.name)]


def _table(heading: list[list[nodes.Node]], rows: list[list[list[nodes.Node]]]) -> nodes.table:
    def row(cells: list[list[nodes.Node]]) -> nodes.row:
        return nodes.row("", *(nodes.entry("", nodes.paragraph("", "", *cell)) for cell in cells))

    columns = [nodes.colspec(colwidth=1, stub=k == 0) for k in range(len(heading))]
    parts = nodes.thead("", row(heading)), nodes.tbody("", *map(row, rows))
    return nodes.table("", nodes.tgroup("", *columns, *parts, cols=len(heading)))


class FillInReports(SphinxPostTransform):
    default_priority = order.FILL_IN_REPORTS

    def run(self, **kwargs: Any) -> None:
        book = ledger(self.env)
        if self.env.docname not in book.reports:
            return
        self.pages = {
            page: list(paired(book.blocks[page], book.verdicts[page]))
            for page in self.env.collect_relations()
            if page in book.verdicts
        }
        self.judged = [each for page in self.pages.values() for each in page]
        for node in list(self.document.findall(nodes.Element)):
            match node.get("checker_report"):
                case "count":
                    node += nodes.Text(str(counts(self.judged)[node["count"]]))
                case "assumption-table":
                    node.extend(list(self.assumption_tables()))
                case "untested-list":
                    node += nodes.bullet_list("", *self.untested())

    def assumption_tables(self) -> Iterator[nodes.table]:
        """A table for each page of theorems. In one long table the headings would scroll away."""
        blocks = ledger(self.env).blocks
        theorems = {
            page: [block for block in blocks[page] if block.kind in PROVABLE and block.assumes]
            for page in self.pages
        }
        tags = sorted({tag for page in theorems.values() for each in page for tag in each.assumes})
        for page in filter(theorems.get, theorems):
            title = nodes.Text(self.env.titles[page].astext())
            rows = [self.row(page, theorem, tags) for theorem in theorems[page]]
            yield _table([[title], *([assumption_link(tag)] for tag in tags)], rows)

    def row(self, page: str, theorem: Block, tags: list[str]) -> list[list[nodes.Node]]:
        proof = [
            v for block, _, v in self.judged if block.in_proof and block.theorem == theorem.label
        ]
        marks = dict.fromkeys(theorem.assumes, "○") | {tag: "●" for v in proof for tag in v["uses"]}
        statements = Statements.of(self.env)
        statement = next(each for each in statements.on_page(page) if each.id == theorem.anchor)
        name = nodes.Text(statements.name_of(statement))
        link = make_refnode(self.app.builder, self.env.docname, page, theorem.anchor, name)
        title = [
            nodes.math(text, text) if maths else nodes.Text(text) for maths, text in theorem.title
        ]
        first = [link, nodes.Text(" "), nodes.inline("", "", *title)]
        return [first, *([nodes.Text(marks.get(tag, ""))] for tag in tags)]

    def untested(self) -> Iterator[nodes.list_item]:
        for page, judged in self.pages.items():
            for step in (step for _, step, _ in judged if step.kind == "untestable"):
                link = pending_xref(
                    "", nodes.inline(), refdomain="std", reftype="doc", reftarget=f"/{page}"
                )
                link.attributes.update(refexplicit=False, refdoc=self.env.docname)
                pieces = enumerate(step.reason.rstrip(".").split("$"))
                reason = [
                    nodes.math(text, text) if k % 2 else nodes.Text(text) for k, text in pieces
                ]
                tex = step.tex if r"\begin" in step.tex else step.tex.replace("&", "")
                yield nodes.list_item(
                    "",
                    nodes.paragraph("", "", link, nodes.Text(": "), *reason, nodes.Text(".")),
                    nodes.math_block(tex, tex, nowrap=False, number=None, label=None),
                )
