"""A page's blocks, from the doctree that Sphinx has just read."""

from collections.abc import Iterator

from docutils import nodes
from docutils.utils import get_source_line

from chalkbook.content.derivations.blocks import PROVABLE, Block, Step, display_step


def blocks_in(
    page: str, parent: nodes.Element, inside: str = "", theorem: str = ""
) -> Iterator[Block]:
    for node in parent.children:
        if not isinstance(node, nodes.Element) or node.get("nb_element"):
            continue
        if "not-a-claim" in node["classes"]:
            continue
        within = inside, theorem
        if isinstance(node, nodes.section):
            yield Block("heading")
        elif isinstance(node, nodes.math_block) or "derivation" in node.attributes:
            source, line = get_source_line(node)
            if isinstance(node, nodes.math_block):
                kind, steps = "display", [display_step(node.astext(), line or 0, inside)]
            else:
                kind, steps = "derivation", [Step(*step) for step in node["derivation"]]
            label = (node.get("label") or "").lower()
            yield Block(kind, steps, label, source or "", theorem, inside == "proof")
        elif "proof_of" in node.attributes:
            last = node.document.ids.get(node["proof_after"])
            within = "proof", node["proof_of"] or (_label(page, last) if last is not None else "")
        elif "assumes" in node.attributes:
            kind, label = node["statement"], _label(page, node)
            assumes = (node["tag"],) if node["tag"] else tuple(node["assumes"])
            yield Block(kind, [], label, assumes=assumes, anchor=node["ids"][0], title=_title(node))
            within = kind, label if kind in PROVABLE else ""
        yield from blocks_in(page, node, *within)


def _label(page: str, statement: nodes.Element) -> str:
    return statement["names"][0] if statement["names"] else f"{page}#{statement['ids'][0]}"


def _title(statement: nodes.Element) -> tuple[tuple[bool, str], ...]:
    titles = [n for n in statement[0].findall(nodes.inline) if "statement-title" in n["classes"]]
    return tuple(
        (True, part.get("tex", part.astext()))
        if isinstance(part, nodes.math)
        else (False, part.astext())
        for title in titles
        for part in title.children
    )
