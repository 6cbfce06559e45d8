r"""Where a formula starts and ends, and which dollar signs and brackets are only text.

A formula is written as $…$, $$…$$, \(…\), \[…\], Jupyter's \\(…\\) and \\[…\\], a bare
\begin{…}…\end{…}, or a bare \eqref{…}.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

OPENER = re.compile(r"\$+|\\\\?[(\[]|\\begin\{[A-Za-z]+\*?\}|\\(?:eq)?ref\{[^{}]*\}")
CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\\(": r"\\)", r"\\[": r"\\]"}
CODE = re.compile(r"(?<!`)(`+)(?!`)(?:.|\n(?![ \t]*\n))+?(?<!`)\1(?!`)")
# A delimiter does not count if it is escaped, or within the argument of \text.
SKIPPED = r"\\(?:text[a-z]*|[mh]box|tag)\{[^{}]*\}|\\."

MONEY = re.compile(
    r"""
      \$ \.?\d [^$\\]* [^$\\\d] \$ \.?\d            # $5 to $10
    | \$ \.?\d [^$\\^]*  \s [(\[*_`"“]* \$ [\w\\]   # $5 for each $x$: the next dollar opens
    | (?<=\d) \$ [\s,.;)] [^$\\^_=]* \d \$          # 5$ or 10$
    | (?<=\() \$ \)                                 # price ($)
    """,
    re.VERBOSE,
)
# No price runs up to the next one with a lone letter, a script or a bracket, as $1 - p$5 does.
MATHS_END = re.compile(r"(?:(?<![A-Za-z])[a-z]|[\^_]\w|[})])\Z")
IN_ADDRESS = re.compile(r"://(?:[^\s<>()\[\]|\"`]|\([^\s()]*\))*\Z")
# Jupyter's users escape a dollar sign twice: once for Markdown, and once for MathJax.
ESCAPED_TWICE = re.compile(r"\\\\\$(?![A-Za-z\\$])")
MARKS = re.compile(rf"{CODE.pattern}|{ESCAPED_TWICE.pattern}|{OPENER.pattern}|\\.")
NEXT_DOLLAR_OPENS = re.compile(r"\$[^\s$][^$]* [A-Za-z]{2,},? \(?\$[\w\\]")
SCRIPT = re.compile(r"\^|(?<!\\)_(?:\{|[^\W_]\b)")
WORD = re.compile(r"[^\W\d_]{3,}(?![\w(\[])|[A-Za-z]{2} [A-Za-z]{2}|\w\.[A-Za-z]")
OPERATOR = re.compile(r"[=<>+]|\w - \w")
MARKDOWN = re.compile(r"[`$]|\]\(|\[\^|\\[*\[(]|://|</")
BRACKETED_TEX = re.compile(r"\\\([^\\]*(?:\\[A-Za-z]|[=^]|_[{\d])")
BLANK_LINE = re.compile(r"\n[ \t>]*\n")
# No formula holds a fence, a heading or a new paragraph of prose.
NEW_BLOCK = re.compile(r"\n[ \t>]*(?:```|:::|#+ |\n[ \t>]*[A-Z][a-z]+ [a-z]{2,} [a-z]{2,})")


@dataclass(frozen=True)
class Formula:
    start: int
    end: int
    opener: str
    tex: str

    @property
    def is_display(self) -> bool:
        return self.opener == "$$" or self.opener.endswith("[") or self.is_environment

    @property
    def is_environment(self) -> bool:
        return self.opener.startswith(r"\begin")

    @property
    def may_span_blocks(self) -> bool:
        """Whether this is surely one formula, and not two dollar signs in two items of a list."""
        symbols = re.sub(r"\\[A-Za-z]+", "x ", self.tex)
        is_tight = self.tex == self.tex.strip() and re.search("[A-Za-z]", symbols)
        return (
            self.is_display or r"\begin" in self.tex or bool(is_tight and not WORD.search(symbols))
        )


def formula_at(text: str, start: int, wary: bool = False) -> Formula | None:
    """The formula that opens here. Be `wary` where a dollar sign is not expected to be maths."""
    if not (opening := OPENER.match(text, start)):
        return None
    opener = opening[0]
    if opener.startswith((r"\ref", r"\eqref")):
        return Formula(start, opening.end(), opener, opener)
    if not (closing := _closing(text, opening)):
        return None
    tex = (
        text[opening.end() : closing.start()] if opener in CLOSERS else text[start : closing.end()]
    )
    formula = Formula(start, closing.end(), opener, tex)
    before = text[text.rfind("\n", 0, start) + 1 : start]
    starts_line = not before.strip(" \t>-*+.0123456789")
    may_hold_blank_lines = formula.is_environment or (formula.is_display and starts_line)
    if NEW_BLOCK.search(tex) or (BLANK_LINE.search(tex) and not may_hold_blank_lines):
        return None
    if opener == "$":
        return formula if _dollars_are_maths(text, formula, wary) else None
    if opener == "$$":
        is_prose = re.fullmatch(r"[\s,]+(?:[A-Za-z]{2,}[\s,.]+)*", tex)  # rated $$ or $$$
        return formula if starts_line or not is_prose else None
    if opener in (r"\(", r"\["):
        return formula if _brackets_are_maths(text, formula, before) else None
    return formula


def formulas(
    text: str, start: int = 0, stop: int | None = None, wary: bool = False
) -> Iterator[Formula]:
    """The formulas outside code spans that open between two places in a text."""
    while mark := MARKS.search(text, start, len(text) if stop is None else stop):
        formula = formula_at(text, mark.start(), wary)
        start = formula.end if formula else mark.end()
        if formula:
            yield formula


def _closing(text: str, opening: re.Match[str]) -> re.Match[str] | None:
    opener = opening[0]
    if opener.startswith("$$$"):
        return None
    closer = CLOSERS.get(opener) or opener.replace("begin", "end", 1)
    if text.find(closer, opening.end()) < 0:
        return None
    marks = re.compile(f"{re.escape(closer)}|{re.escape(opener)}|{SKIPPED}")
    depth = 1
    for mark in marks.finditer(text, opening.end()):
        depth += -1 if mark[0] == closer else mark[0] == opener
        if depth == 0:
            return mark
    return None


def _dollars_are_maths(text: str, formula: Formula, wary: bool) -> bool:
    start, end, tex = formula.start, formula.end, formula.tex
    if IN_ADDRESS.search(text, 0, start) or IN_ADDRESS.search(tex):
        return False  # https://example.org/?$top=1&$skip=2
    if text[end : end + 1].isdigit() and MATHS_END.search(tex) and not WORD.search(tex):
        return True
    if MONEY.match(text, start):
        return False
    if NEXT_DOLLAR_OPENS.match(text, start) and len(re.findall(r"(?<!\\)\$", text[start:])) % 2:
        return False  # the author forgot to close this one
    if not wary or re.search(r"(?<![\w:])\\[A-Za-z]", tex):
        return True
    if text[start - 1 : start].isalnum() or text[end : end + 1].isdigit():
        return False  # US$ or A$
    if tex == tex.strip():
        is_variable = text[end : end + 1].isalpha() and (
            " " in tex or WORD.search(tex)
        )  # $HOME/$USER
        return not (is_variable or tex[-1] in "/:(-{")
    is_prose = WORD.search(tex) or re.fullmatch(r"\W*(?:[a-z]{2}|[\d.,]*)\W*", tex)  # $ or $
    is_even = tex[0].isspace() and tex[-1].isspace()
    return not is_prose and bool(is_even or SCRIPT.search(tex) or OPERATOR.search(tex))


def _brackets_are_maths(text: str, formula: Formula, before: str) -> bool:
    r"""To Markdown these are escaped brackets, as in \[1\] and \(see below\)."""
    tex = formula.tex
    if MARKDOWN.search(re.sub(rf"{SKIPPED}(?<![*\[(])|\](?=\([^./]*\))", "", tex)):
        return False
    if re.search(r"\\[A-Za-z]", tex) and not re.match(r"[A-Z]:\\[A-Z]", tex):
        return True
    if before[-1:].isalnum() or not tex.strip():
        return False  # x\[i+1\] or file\(s\)
    is_alone = not before.strip() and not text[formula.end :].partition("\n")[0].strip()
    is_set_off = is_alone or tex[0].isspace()
    if SCRIPT.search(tex) or (OPERATOR.search(tex) and is_set_off):
        return True
    if not formula.is_display and tex.isalpha() and BRACKETED_TEX.search(text):
        return True  # the other formulas show that \(wage\) is one too
    if WORD.search(tex) or re.fullmatch(r"(?:1[89]|20)\d\d[a-z]?|\W+", tex):
        return False
    has_letter = any(map(str.isalpha, tex))
    return not formula.is_display or bool(OPERATOR.search(tex)) or (is_set_off and has_letter)
