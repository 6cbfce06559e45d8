"""The last guard: TeX that no rule took for a formula fails the build."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from myst_parser.mdit_to_docutils.base import DocutilsRenderer, token_line
from sphinx.util import logging

from chalkbook.content.markdown.delimiters import Formula

logger = logging.getLogger(__name__)

# Any command is TeX if an argument or a script follows it. These are TeX even when bare.
BARE_COMMANDS = r"""
    (?:var)?(?:epsilon|theta|pi|rho|sigma|phi) | alpha|beta|gamma|delta|zeta|eta|iota|kappa|lambda
    | mu|nu|xi|tau|chi|psi|omega | Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega
    | hat|bar|tilde|vec|dot|[dt]?frac|sqrt|sum|prod|int|lim|log|ln|exp|sin|cos|tan|partial|nabla
    | infty|times|cdot|[lc]?dots|pm|leq?|geq?|neq|approx|sim|equiv|propto|perp|mid|in|to|forall
    | subset|cup|cap|[Rr]ightarrow|[Ll]eftarrow|implies|iff|left|right|q?quad|math[a-z]+
    | noindent|newpage|newline|displaystyle
"""
COMMAND = re.compile(rf"\\(?:(?:{BARE_COMMANDS})(?![A-Za-z]|\.\w)|[A-Za-z]{{2,}}[{{^])", re.VERBOSE)
# What comes before a backslash in a Windows path: a drive, a folder or another backslash.
PATH = re.compile(r"(?:[A-Za-z]:|\w\w|\\\S*|[.%~>]|\w\w\))\Z")
UNCLOSED = re.compile(
    r"(?<![^\W_])(\$|\\\\?[(\[]) ?(?:\\[A-Za-z]{2}|[A-Za-z](?:\^|_(?:\{|[^\W_]\b)))"
)
UNCLOSED_BRACKET = re.compile(r"(\\\\?[(\[])\s*\w+ ?=(?!.*\\[)\]])", re.DOTALL)
ENVIRONMENT = re.compile(r"\\(begin|end)\{([A-Za-z]+\*?)\}")
TWO_DOLLARS = re.compile(r"(?<![$(\"“])\$\$(?!\$)")


def raw_tex_at(text: str, start: int) -> str:
    """A message if TeX starts here, in text that is known to be outside any formula."""
    if TWO_DOLLARS.match(text, start) and "$$$" not in text:
        cause = r"this $$ has no partner. Close the formula, or write \$\$ for two dollar signs"
    elif found := ENVIRONMENT.match(text, start):
        partner = "end" if found[1] == "begin" else "begin"
        cause = rf"{found[0]} has no \{partner}{{{found[2]}}}"
    elif found := UNCLOSED.match(text, start) or UNCLOSED_BRACKET.match(text, start):
        cause = f"the formula that {found[1]} opens is not closed in its paragraph"
    elif (found := COMMAND.match(text, start)) and not PATH.search(text[:start][-80:]):
        name = found[0].rstrip("{^")
        cause = f"{name} is outside any formula. Put it between dollar signs, or in backticks"
    else:
        return ""
    excerpt = text[start:].partition("\n")[0][:60]
    return f"raw TeX: {cause}: {excerpt}"


def first_raw_tex(text: str, found: list[Formula]) -> tuple[int, str] | None:
    """The place and the message of the first TeX that is in none of a text's formulas."""
    for sign in re.finditer(r"\$+|\\.", text):
        at = sign.start()
        is_outside = not any(formula.start <= at < formula.end for formula in found)
        if is_outside and (message := raw_tex_at(text, at)):
            return at, message
    return None


def mark(token: Token, message: str, row: int = 0) -> None:
    """Only the renderer knows a token's file and line, and whether it is shown at all."""
    token.meta.update(message=message, row=row)


def mark_line(state: StateBlock, line: int, message: str) -> None:
    token = state.push("fault", "", 0)
    token.map = [line, line + 1]
    mark(token, message)


def render(renderer: DocutilsRenderer, token: SyntaxTreeNode) -> None:
    # One mistake leaves a whole formula raw, so the first sign of it in a paragraph is enough.
    earlier = token.siblings[: token.siblings.index(token)]
    if not token.block and any(one.type == "fault" for one in earlier):
        return
    line = token_line(token, 0) + token.meta["row"]
    report(token.meta["message"], f"{renderer.document['source']}:{line}")


def report(message: str, location: str) -> None:
    logger.warning("%s", message, location=location, type="chalkbook", subtype="text")
