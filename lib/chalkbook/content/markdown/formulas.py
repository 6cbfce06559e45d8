"""Rules for markdown-it that find a formula wherever it stands in a paragraph."""

import re
from collections.abc import Iterator

from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import RE_OPEN
from myst_parser.config.main import MdParserConfig

from chalkbook.content.markdown import faults
from chalkbook.content.markdown.delimiters import ESCAPED_TWICE, Formula, formula_at, formulas

LABEL = re.compile(r"[ \t]*\(([A-Za-z][^)$\s]*)\)[ \t]*$", re.MULTILINE)
LINE_END = re.compile(r"[^\S\n]*(?:\([^)$\n]+\)[^\S\n]*)?$", re.MULTILINE)
DOLLARS = re.compile(r"\$+")
UNDERLINE = re.compile(r"(?:=+|-+)\s*")
IN_HTML_CODE = re.compile(r"<(code|kbd|tt|samp|pre)\b(?:(?!</\1).)*\Z", re.DOTALL)


def inline_rule(config: MdParserConfig, wary: bool) -> RuleFuncInlineType:
    def rule(state: StateInline, silent: bool) -> bool:
        if state.src[state.pos] not in "$\\":
            return False
        text, start = state.src[: state.posMax], state.pos
        if escaped := ESCAPED_TWICE.match(text, start):
            return _keep_as_text(state, "$", escaped.end(), silent)
        formula = formula_at(text, start, wary)
        in_code = IN_HTML_CODE.search(text, 0, start)
        if formula and (
            _is_allowed(text, formula, config) if formula.opener == "$" else not in_code
        ):
            label = formula.opener == "$$" and LABEL.match(text, formula.end)
            label = label if config.dmath_allow_labels else None
            state.pos = label.end() if label else formula.end
            if not silent:
                token = state.push("math_inline", "math", 0)
                token.content, token.markup = formula.tex, formula.opener
                if formula.is_display:
                    token.meta["display"] = _display(formula, label[1] if label else "", config)
                    token.meta["rows"] = [text.count("\n", 0, at) for at in (start, state.pos)]
                    token.content = rf"\displaystyle {formula.tex}"
            return True
        if not (silent or in_code) and (message := faults.raw_tex_at(text, start)):
            faults.mark(state.push("fault", "", 0), message, text.count("\n", 0, start))
        # The second of two dollar signs must not open a formula.
        if dollars := DOLLARS.match(text, start):
            return _keep_as_text(state, dollars[0], dollars.end(), silent)
        return False

    return rule


def _keep_as_text(state: StateInline, text: str, end: int, silent: bool) -> bool:
    if not silent:
        state.pending += text
    state.pos = end
    return True


def _is_allowed(text: str, formula: Formula, config: MdParserConfig) -> bool:
    """A book may ask that $ x $ and 1$x$ stay text."""
    neighbours = text[formula.start - 1 : formula.start] + text[formula.end : formula.end + 1]
    return (config.dmath_allow_space or formula.tex == formula.tex.strip()) and (
        config.dmath_allow_digits or not any(map(str.isdigit, neighbours))
    )


def _display(formula: Formula, label: str, config: MdParserConfig) -> Token:
    """The token that MyST would have made, had the formula stood between blank lines."""
    kind = "math_block_label" if label else "math_block"
    token = Token(kind, "math", 0, content=formula.tex, info=label, block=True)
    if "amsmath" in config.enable_extensions and (name := re.match(RE_OPEN, formula.opener)):
        token.type, token.meta = "amsmath", {"environment": name[1], "numbered": name[2]}
    return token


def only_whole_lines(rule: RuleFuncBlockType) -> RuleFuncBlockType:
    """MyST's rules miss the end of a display that text follows, and run on into the next one."""

    def checked(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        formula = formula_at(state.src, state.bMarks[line] + state.tShift[line])
        if not formula or not formula.is_display:
            return False
        is_whole = LINE_END.match(state.src, formula.end) or "matrix" in formula.opener
        return bool(is_whole) and rule(state, line, end, silent)

    return checked


def paragraph_with_formulas(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Within a formula, a line that starts with +, - or > does not end the paragraph."""
    outer, state.parentType = state.parentType, "paragraph"
    line, scanned, formula_end, is_needed = start, 0, 0, False
    while line < end:
        if state.bMarks[line] < formula_end:
            is_needed = True
        elif line > start and _ends_paragraph(state, line, end):
            break
        for formula in formulas(state.src, max(scanned, state.bMarks[line]), state.eMarks[line]):
            scanned = formula.end
            if formula.may_span_blocks:
                formula_end = formula.end
        line += 1
    state.parentType = outer
    if is_needed:
        text = state.getLines(start, line, state.blkIndent, False).strip()
        state.line = line
        state.push("paragraph_open", "p", 1).map = [start, line]
        inline = state.push("inline", "", 0)
        inline.content, inline.map, inline.children = text, [start, line], []
        state.push("paragraph_close", "p", -1)
    return is_needed


def _ends_paragraph(state: StateBlock, line: int, end: int) -> bool:
    if state.isEmpty(line):
        return True
    if state.is_code_block(line) or state.sCount[line] < 0:
        return False
    return bool(
        UNDERLINE.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    ) or any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("paragraph"))


def lift_displays(state: StateCore) -> None:
    """Cut each paragraph at its displays. One in a heading, a table or a link stays in its line."""
    tokens: list[Token] = []
    rest = iter(state.tokens)
    for token in rest:
        in_paragraph = tokens and tokens[-1].type == "paragraph_open"
        if in_paragraph and any("display" in child.meta for child in token.children or []):
            tokens += _pieces(tokens.pop(), token, next(rest))
        else:
            tokens.append(token)
    state.tokens[:] = tokens


def _pieces(opening: Token, inline: Token, closing: Token) -> Iterator[Token]:
    top, bottom = inline.map or (0, 0)
    lines = inline.content.split("\n")
    words: list[Token] = []
    row, depth, attributes = 0, 0, opening.attrs

    def paragraph(last_row: int) -> list[Token]:
        if all(one.type.endswith("break") or _is_blank(one) for one in words):
            return []
        for word in words:
            if word.type == "fault":
                word.meta["row"] -= row
        place, text = [top + row, bottom], "\n".join(lines[row : last_row + 1])
        return [
            opening.copy(map=place, attrs={} if row else attributes),
            inline.copy(map=place, content=text, children=words),
            closing.copy(),
        ]

    for child in inline.children or []:
        depth += child.nesting
        if "display" in child.meta and depth == 0:
            first, last = child.meta["rows"]
            yield from paragraph(first)
            yield child.meta["display"].copy(map=[top + first, top + last + 1])
            words, row, attributes = [], last, {}
        else:
            words.append(child)
    yield from paragraph(len(lines))


def _is_blank(token: Token) -> bool:
    return token.type == "text" and not token.content.strip()
