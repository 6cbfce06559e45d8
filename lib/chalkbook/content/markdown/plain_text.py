"""Text that only looks like MyST: JupyterLab shows it, and MyST would drop or refuse it."""

import re

import jinja2.meta
from docutils.parsers.rst import directives
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.myst_blocks.index import block_break, line_comment
from myst_parser.config.main import MdParserConfig
from myst_parser.mdit_to_docutils.base import DocutilsRenderer

from chalkbook.content.markdown import faults

MAGIC = re.compile(
    r"""%%?(?:
        time|timeit|l?prun|memit|run|load|(?:re|un)?load_ext|autoreload|matplotlib|pylab|precision
      | pip|conda|mamba|env|set_env|cd|ls|pwd|whos|who_ls|lsmagic|magic|quickref|pinfo|pdb|xmode
      | config|capture|writefile|bash|sh|script|html|latex|markdown|javascript|sql|R|stata|cython
    )\b""",
    re.VERBOSE,
)
# These are magics too, but a note to oneself may well start with one of them.
MAGIC_OR_NOTE = re.compile(r"%%?(?:debug|edit|history|recall|rerun|reset|save|store|who)\b")
PER_CENT = re.compile(r"% of (?!course)")
BREAK = re.compile(r"[+\s]*(?:\{.*\}\s*)?")
# R Markdown and Quarto put a listing's language in braces, with any options after it.
CHUNK = re.compile(r"\s*\{(r|python|julia|stata|matlab|octave|sas|sql|bash|sh)[\s,}]", re.I)


def is_notebook(parser: MarkdownIt) -> bool:
    document = parser.options.get("document")
    return document is not None and document["source"].endswith(".ipynb")


def line_at(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A line that may be a comment is never shown. If it may also be text, the build fails."""
    if not line_comment(state, line, end, True):
        return False
    text, in_notebook = line_at(state, line), is_notebook(state.md)
    if in_notebook and (MAGIC.match(text) or PER_CENT.match(text)):
        return False
    if silent:
        return True
    if in_notebook:
        is_unclear = _is_within_text(state, line) or bool(MAGIC_OR_NOTE.match(text))
    else:
        is_unclear = _is_within_text(state, line) and bool(PER_CENT.match(text))
    if is_unclear:
        faults.mark_line(
            state,
            line,
            r"this line starts with %, so it would vanish as a comment. Write \% to show it, or "
            f"put a blank line before a comment and a space after its %: {text[:60]}",
        )
    return line_comment(state, line, end, False)


def _is_within_text(state: StateBlock, line: int) -> bool:
    """Whether this line opens an item of a list, or comes straight after a paragraph's line."""
    if state.tokens and state.tokens[-1].type == "list_item_open":
        return True
    last = next((token for token in reversed(state.tokens) if token.type == "paragraph_open"), None)
    return bool(last and last.map and last.map[1] == line)


def cell_break(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Only a cell's metadata may follow +++."""
    return bool(BREAK.fullmatch(line_at(state, line))) and block_break(state, line, end, silent)


def keep_undefined_substitutions(parser: MarkdownIt, config: MdParserConfig) -> None:
    """In a notebook, {{ name }} is text unless the book has a substitution of that name."""
    block, inline = parser.block.ruler, parser.inline.ruler
    if not {"substitution_block", "substitution_inline"} <= {
        *block.get_active_rules(),
        *inline.get_active_rules(),
    }:
        return
    in_block = block.getRules("")[block.get_active_rules().index("substitution_block")]
    in_line = inline.getRules("")[inline.get_active_rules().index("substitution_inline")]
    opener, closer = (re.escape(mark * 2) for mark in config.sub_delimiters)
    braces = re.compile(f"{opener}(.*?){closer}", re.DOTALL)

    def is_text(source: str, start: int) -> bool:
        found = braces.match(source, start)
        return bool(found and is_notebook(parser) and _is_undefined(found[1], config))

    def block_rule(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        return not is_text(line_at(state, line), 0) and in_block(state, line, end, silent)

    def inline_rule(state: StateInline, silent: bool) -> bool:
        return not is_text(state.src, state.pos) and in_line(state, silent)

    block.at("substitution_block", block_rule)
    inline.at("substitution_inline", inline_rule)


def _is_undefined(expression: str, config: MdParserConfig) -> bool:
    try:
        names = jinja2.meta.find_undeclared_variables(
            jinja2.Environment().parse("{{" + expression + "}}")
        )
    except jinja2.TemplateSyntaxError:
        return True
    return bool(names) and names.isdisjoint({"env", *config.substitutions})


def render_fence(renderer: DocutilsRenderer, node: SyntaxTreeNode) -> None:
    if node.token and (chunk := CHUNK.match(node.info)):
        known, _ = directives.directive(chunk[1], renderer.language_module_rst, renderer.document)
        if not known:
            node.token.info = chunk[1].lower()
    renderer.render_fence(node)
