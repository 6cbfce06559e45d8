"""A page's blocks, from the doctree that Sphinx has just read."""

from collections.abc import Iterator

from docutils import nodes
from docutils.utils import get_source_line

from chalkbook.content.derivations.blocks import Block, Context, Step


def blocks_in(page: str, doctree: nodes.Element) -> Iterator[Block]:
    return _scan(page, doctree, Context())


def _scan(page: str, parent: nodes.Element, context: Context) -> Iterator[Block]:
    for node in parent.children:
        if not isinstance(node, nodes.Element) or node.get("nb_element"):
            continue
        if "not-a-claim" in node["classes"]:
            continue
        within = context
        if isinstance(node, nodes.section):
            yield Block("heading")
        elif isinstance(node, nodes.math_block) or "derivation" in node.attributes:
            source, line = get_source_line(node)
            label = node.get("label") or ""
            if isinstance(node, nodes.math_block):
                display = context.display(node.astext(), line or 0, label, source or "")
                node["step_line"] = display.steps[0].line  # for `annotate` to find it by
                yield display
            else:
                steps = [Step(*step) for step in node["derivation"]]
                yield context.derivation(steps, label, source or "")
        elif "proof_of" in node.attributes:
            last = node.document.ids.get(node["proof_after"])
            theorem = node["proof_of"] or (_label(page, last) if last is not None else "")
            within = Context.of_proof(theorem)
        elif "assumes" in node.attributes:
            statement = Block(
                node["statement"],
                label=_label(page, node),
                assumes=(node["tag"],) if node["tag"] else tuple(node["assumes"]),
                anchor=node["ids"][0],
                title=_title(node),
            )
            yield statement
            within = Context.of_statement(statement)
        yield from _scan(page, node, within)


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
