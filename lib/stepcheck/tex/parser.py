"""TeX to rows, by recursive descent.

    row  = item*
    item = base, then any of: _ base, ^ base, '
    base = a symbol, {row}, a row in brackets or in an environment, or a command and its bases

It is written out here because a parser library would add a second to a student's first check.
"""

import re
from functools import lru_cache

from stepcheck.errors import Unreadable
from stepcheck.tex import grammar
from stepcheck.tex.grammar import Token
from stepcheck.tex.layout import CASES, MATRIX, Atom, Row

LONGEST, DEEPEST = 2000, 30
WORD_END = "(?![a-zA-Z])"
BAR = r" *(\\?\||\\[vV]ert)"
# The first kind that matches wins.
KINDS = {
    "begin": r"\\begin\{([pbvB]?matrix|smallmatrix|d?cases)\}|\\begin\{array\}\s*\{[lcr|: ]*\}",
    "end": r"\\end\{([pbvB]?matrix|smallmatrix|d?cases|array)\}",
    "remark": r"\\text\{ *\(?(by|since|because|using) [^{}]*\}",
    "root": r"\\sqrt *\[",
    "open": rf"[(\[]|\\\{{|\\l([vV]ert|brack|brace|floor|ceil){WORD_END}|\\left\."
    rf"|\\(left|[bB]igg?l){BAR}",
    "close": rf"[)\]]|\\\}}|\\r([vV]ert|brack|brace|floor|ceil){WORD_END}|\\right\."
    rf"|\\right{BAR}|\\[bB]igg?r{BAR}(?! *_)",
    "fraction": rf"\\([dtc]?frac|[dt]?binom|overset|stackrel|underset){WORD_END}",
    "wrapper": r"\\(sqrt|(wide)?(hat|tilde)|bar|overline|check|d?dot|vec|boldsymbol|bm|underbrace"
    r"|overbrace|boxed|substack|xrightarrow|operatorname\*?|math(rm|it|sf|bbm?|bf|cal|op)"
    rf"|text(rm|it|bf|normal)?|mbox){WORD_END}",
    "script": "[_^']",
    "unseen": r"[\s~]+|\\[,;:! ]|\\(begin|end)\{(aligned|gathered|split)\}"
    r"|\\(tag|label|hspace\*?|[hv]?phantom)\{[^{}]*\}|\\(hskip|m?kern) *-?[\d.]+ *[a-z]{2}"
    r"|\\(left|right|middle|[bB]igg?[lrm]?|(display|text)style|(no)?limits|nonumber|allowbreak"
    rf"|hline){WORD_END}",
    "group": r"\{",
    "ungroup": r"\}",
    "symbol": r"\\\\\[[\d.]+[a-z]+\]|\\[a-zA-Z]+|\\.|:=|<=|>=|\S",
}
TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items()))
CLOSERS = ("ungroup", "close", "end", "finish")


class Parser:
    def __init__(self, tex: str) -> None:
        tokens = (
            Token(found.lastgroup or "", found[0], found.start()) for found in TOKEN.finditer(tex)
        )
        # The next token is the last in the list.
        self.tokens = [*(t for t in tokens if t.kind != "unseen"), Token("finish", "", len(tex))][
            ::-1
        ]

    def row(self, closer: str) -> tuple[Row, Token]:
        """The atoms up to a token of the kind `closer`, and that token."""
        atoms: list[Atom] = []
        while self.tokens[-1].kind not in CLOSERS:
            base, scripts = self.base(), []
            while self.tokens[-1].kind == "script":
                mark = self.tokens.pop()
                scripts.append((mark, () if mark.text == "'" else self.base()))
            atoms += grammar.item(base, scripts)
        if self.tokens[-1].kind != closer:
            raise _unexpected(self.tokens[-1])
        return tuple(atoms), self.tokens.pop()

    def base(self) -> Row:
        token = self.tokens.pop()
        match token.kind:
            case "symbol":
                return grammar.symbol(token)
            case "remark":
                return grammar.remark(token)
            case "group":
                return grammar.group(self.row("ungroup")[0])
            case "begin":
                return grammar.environment(token, self.row("end")[0])
            case "root":
                return grammar.root(token, self.row("close")[0], self.base())
            case "open":
                return grammar.bracket(token, *self.row("close"))
            case "fraction":
                return grammar.fraction(token, self.base(), self.base())
            case "wrapper":
                return grammar.wrapped(token, self.base())
        raise _unexpected(token)


def _unexpected(token: Token) -> Unreadable:
    if token.kind == "finish":
        return Unreadable(
            "this ends too soon: a bracket is open, or something is missing", token.position
        )
    return Unreadable(f"{token.text} is out of place", token.position)


def _tidied(row: Row, depth: int = 0, has_columns: bool = False) -> Row:
    """The row without the & signs that only align it. Refuses a row that is nested too deep."""
    if row and depth > DEEPEST:
        raise Unreadable(f"this is nested more than {DEEPEST} deep", row[0].position)
    return tuple(
        Atom(
            atom.text,
            atom.position,
            tuple(
                _tidied(p, depth + 1, atom.text.startswith((MATRIX, CASES))) for p in atom.inside
            ),
            _tidied(atom.sub, depth + 1),
            _tidied(atom.sup, depth + 1),
        )
        if atom.inside or atom.scripted
        else atom
        for atom in row
        if has_columns or atom.text != "&" or atom.scripted
    )


@lru_cache(maxsize=4096)
def parse(tex: str) -> Row:
    if len(tex) > LONGEST:
        raise Unreadable(f"this is longer than {LONGEST} characters", LONGEST)
    try:
        return _tidied(Parser(tex).row("finish")[0])
    except RecursionError:
        raise Unreadable(f"this is nested more than {DEEPEST} deep") from None
