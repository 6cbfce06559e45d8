"""Tables in which a bar may belong to a formula, and no cell is dropped in silence."""

import re
from itertools import takewhile

from markdown_it.rules_block import StateBlock, table

from chalkbook.content.markdown import faults
from chalkbook.content.markdown.delimiters import CODE, formulas
from chalkbook.content.markdown.plain_text import is_notebook, line_at

RULE = re.compile(r"[\s|:]*-[\s|:-]*")
BAR = re.compile(r"(?<!\\)\|")
# In $E[u|x]$ and $\left|x\right|$, the first bar cannot be the end of a cell.
UNFINISHED = re.compile(r"[^|]*(?:[(\[{][^|)\]}]*|\\[A-Za-z]+)\|")
# This stands in for a bar while the row is cut. markdown-it has removed it from the page.
MASK = "\0"


def table_with_formulas(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if start + 1 >= end or not RULE.fullmatch(rule := line_at(state, start + 1)):
        return False
    source, count, first_token = state.src, len(_cells(rule)), len(state.tokens)
    in_notebook = is_notebook(state.md)
    for line in takewhile(lambda line: not state.isEmpty(line), range(start, end)):
        row = line_at(state, line)
        masked = re.sub(r"\s", " ", row) if line == start + 1 else _mask(row, count, in_notebook)
        if masked != row:
            stop = state.eMarks[line]
            state.src = state.src[: stop - len(row)] + masked + state.src[stop:]
    is_table = table(state, start, end, silent)
    rows = range(start + 2, state.line) if is_table and not silent else ()
    dropped = {line: _cells(line_at(state, line))[count:] for line in rows}
    state.src = source

    for token in state.tokens[first_token:]:
        token.content = token.content.replace(MASK, "|")
        if token.content == "$$" and token.map and "|" in line_at(state, token.map[0]):
            token.content = r"\$\$"  # a price band
    for line, cells in dropped.items():
        if lost := " | ".join(filter(None, cells)).replace(MASK, "|"):
            faults.mark_line(
                state,
                line,
                f"this row has {count + len(cells)} cells and its header has {count}, so the "
                rf"reader would lose: {lost}. Add a column, or write \| for a bar within a cell",
            )
    return is_table


def _cells(row: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|\s*(?:<!--[^|]*-->)?$", "", row.strip())
    return [cell.strip() for cell in BAR.split(inner)]


def _mask(row: str, count: int, in_notebook: bool) -> str:
    """Hide the bars that are within formulas, and within code if the row is too long."""
    is_too_long = len(_cells(row)) > count
    spans = [
        (one.start, one.end)
        for one in formulas(row, wary=True)
        if is_too_long or UNFINISHED.match(one.tex) or not BAR.search(one.tex)
    ]
    # JupyterLab shows \| in a formula as a double bar. In a Markdown file it is an escaped bar.
    bar = re.compile(r"\|") if in_notebook else BAR
    for start, end in spans:
        row = row[:start] + bar.sub(MASK, row[start:end]) + row[end:]
    if len(_cells(row)) > count:
        row = CODE.sub(lambda code: BAR.sub(MASK, code[0]), row)
    return row
