"""The grammar of TeX's layout, and the rows that its rules make."""

import re
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from stepcheck.errors import Unreadable
from stepcheck.tex.layout import (
    ACCENTS,
    CASES,
    INDICATOR,
    MATRIX,
    OTHER_ARROW,
    PLIM_ARROW,
    REMARK,
    Atom,
    Row,
    as_word,
    spelling,
    split,
)
from stepcheck.tex.plaintext import greek

GRAMMAR = r"""
row: item*
item: base (SCRIPT base | PRIME)*
?base: SYMBOL -> symbol
     | "{" row "}" -> group
     | BEGIN row END -> environment
     | ROOT row CLOSE base -> root
     | OPEN row CLOSE -> bracket
     | FRACTION base base -> fraction
     | WRAPPER base -> wrapped
     | REMARK -> remark

SCRIPT.2: /[_^]/
PRIME.2: "'"
OPEN.3: /[(\[]|\\\{|\\l(vert|Vert|brack|brace|floor|ceil)(?![a-zA-Z])|\\left\./
      | /\\(left|[bB]igg?l) *(\\?\||\\[vV]ert)/
CLOSE.3: /[)\]]|\\\}|\\r(vert|Vert|brack|brace|floor|ceil)(?![a-zA-Z])|\\right\./
       | /\\right *(\\?\||\\[vV]ert|\\r[vV]ert)|\\[bB]igg?r *(\\?\||\\[vV]ert)(?! *_)/
BEGIN.4: /\\begin\{([pbvB]?matrix|smallmatrix|d?cases)\}|\\begin\{array\}\s*\{[lcr|: ]*\}/
END.4: /\\end\{([pbvB]?matrix|smallmatrix|d?cases|array)\}/
REMARK.4: /\\text\{ *\(?(by|since|because|using) [^{}]*\}/
ROOT.4: /\\sqrt *\[/
FRACTION.2: /\\([dtc]?frac|[dt]?binom|overset|stackrel|underset)(?![a-zA-Z])/
WRAPPER.2: /\\(sqrt|(wide)?(hat|tilde)|bar|overline|check|d?dot|vec|boldsymbol|bm)(?![a-zA-Z])/
         | /\\(underbrace|overbrace|boxed|substack|xrightarrow|operatorname\*?)(?![a-zA-Z])/
         | /\\(math(rm|it|sf|bbm?|bf|cal|op)|text(rm|it|bf|normal)?|mbox)(?![a-zA-Z])/
SYMBOL: /\\\\\[[\d.]+[a-z]+\]|\\[a-zA-Z]+|\\.|:=|<=|>=|[^{}\s]/
UNSEEN.2: /[\s~]+|\\[,;:! ]|\\(begin|end)\{(aligned|gathered|split)\}/
        | /\\(tag|label|hspace\*?|[hv]?phantom)\{[^{}]*\}|\\(hskip|m?kern) *-?[\d.]+ *[a-z]{2}/
        | /\\(left|right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])/
        | /\\((display|text)style|(no)?limits|nonumber|allowbreak|hline)(?![a-zA-Z])/
%ignore UNSEEN
"""

SPELLINGS = {
    r"\le": r"\leq \leqslant <= ≤",
    r"\ge": r"\geq \geqslant >= ≥",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    ":=": r"\coloneqq",
    "-": "−",
    "|": r"\vert",
    "*": r"\ast",
    r"\cdot": r"\times × · \bullet",
    r"\|": r"\Vert",
    r"\to": r"\rightarrow \longrightarrow",
    r"\emptyset": r"\varnothing",
    r"\subset": r"\subseteq",
    r"\supset": r"\supseteq",
    r"\top": r"\intercal",
    r"\setminus": r"\backslash",
    r"\quad": r"\qquad",
    r"\dots": r"\ldots \cdots",
    r"\beta": "β",
    r"\sigma": "σ",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline",
    r"\mathbf": r"\boldsymbol \bm \textbf",
}
USUAL = {other: usual for usual, others in SPELLINGS.items() for other in others.split()}


# Letters in these fonts are operators.
OPERATOR_LETTERS = {
    (r"\mathbf", "E"): "E",
    (r"\mathbb", "V"): "Var",
    (r"\mathbb", "P"): "Pr",
    (r"\mathcal", "N"): "N",
    **{(font, x): INDICATOR for font in (r"\mathbb", r"\mathbbm") for x in "1I"},
}
BRACKET_ENDINGS = {
    ".": (".",),
    r"\|\|": (r"\|", "Vert"),
    "||": ("|", "vert"),
    "()": ("(", ")"),
    "[]": ("[", "]", "brack"),
    "floor": ("floor",),
    "ceil": ("ceil",),
    r"\{\}": ("{", "}", "brace"),
}
DEFINITE = re.compile("is(?:a|symmetricand)?(positive|negative)(semi-?)?definite(?:matrix)?")


def _bracket_kind(token: str) -> str:
    return next(kind for kind, endings in BRACKET_ENDINGS.items() if token.endswith(endings))


def _bold(atom: Atom) -> Atom:
    """Bold goes on each letter, under any accent, so that all ways to write it look alike."""
    letter, primes = atom.text.rstrip("'"), "'" * atom.text.count("'")
    if atom.inside:
        return atom._replace(inside=tuple(tuple(map(_bold, row)) for row in atom.inside))
    if not (letter.isalnum() or greek(letter)):
        return atom
    inside = ((Atom(letter, atom.position),),)
    return Atom(r"\mathbf" + primes, atom.position, inside, atom.sub, atom.sup)


def _arrow(label: Row, arrow: Row, position: int) -> Row:
    """An arrow with a p over it means convergence in probability. Over = it is only a note."""
    if spelling(arrow) in ("=", "<", ">", r"\le", r"\ge"):
        return arrow
    if spelling(arrow) != r"\to":
        raise Unreadable("a mark can be set over or under a relation, and nothing else", position)
    return (Atom(PLIM_ARROW if spelling(label) in ("p", "P", "Pr") else OTHER_ARROW, position),)


@v_args(inline=True)
class _Rows(Transformer):
    """Every rule gives a row, so a group in braces simply joins the row around it."""

    def row(self, *items: Row) -> Row:
        return tuple(atom for item in items for atom in item)

    def symbol(self, token: Token) -> Row:
        text = "\\\\" if token.startswith("\\\\") else USUAL.get(token, str(token))
        return (Atom(text, token.start_pos or 0),)

    def remark(self, token: Token) -> Row:
        return (Atom(REMARK, token.start_pos or 0),)

    def group(self, row: Row) -> Row:
        for infix, command in ((r"\choose", r"\binom"), (r"\over", r"\frac")):
            if len(parts := split(row, infix)) == 2:
                return (Atom(command, row[0].position, tuple(parts)),)
        return row

    def environment(self, begin: Token, row: Row, end: Token) -> Row:
        position, lines = begin.start_pos or 0, tuple(filter(None, split(row, "\\\\")))
        atom = Atom(CASES if "cases" in begin else MATRIX, position, lines)
        return (Atom("||", position, ((atom,),)),) if "vmatrix" in begin else (atom,)

    def root(self, token: Token, order: Row, _: Token, row: Row) -> Row:
        return (Atom(r"\sqrt", token.start_pos or 0, (row, order)),)

    def bracket(self, opening: Token, row: Row, closing: Token) -> Row:
        kinds = _bracket_kind(opening), _bracket_kind(closing)
        if kinds == (".", "||"):
            return (Atom("tall bar", closing.start_pos or 0, (row,)),)
        if kinds == ("||", "."):
            return (Atom(r"\mid", opening.start_pos or 0), *row)
        if kinds == (r"\{\}", ".") and [atom.text for atom in row] == [MATRIX]:
            return (row[0]._replace(text=CASES),)
        if kinds[0] != kinds[1] or kinds[0] == ".":
            raise Unreadable(f"{closing} does not close {opening}", closing.start_pos or 0)
        return (Atom(kinds[0], opening.start_pos or 0, (row,)),)

    def fraction(self, token: Token, first: Row, second: Row) -> Row:
        position = token.start_pos or 0
        if token == r"\underset" and len(second) == 1 and second[0].text.endswith("lim"):
            return (second[0]._replace(sub=first),)
        if token.endswith(("set", "stackrel")):
            return _arrow(first, second, position)
        return (Atom(r"\binom" if "binom" in token else r"\frac", position, (first, second)),)

    def wrapped(self, token: Token, row: Row) -> Row:
        command, position = USUAL.get(token, str(token)), token.start_pos or 0
        if command in (r"\underbrace", r"\overbrace"):
            return (*row, Atom("note", -1))
        if command in (r"\boxed", r"\substack"):
            return row
        if command == r"\xrightarrow":
            return _arrow(row, (Atom(r"\to", position),), position)
        if word := OPERATOR_LETTERS.get((command, spelling(row))):
            return (Atom(word, position),)
        if found := DEFINITE.fullmatch(spelling(row).rstrip(".,")):
            sign = (r"\succ" if found[1] == "positive" else r"\prec") + "eq" * bool(found[2])
            return Atom(sign, position), Atom("0", position)
        if command == r"\sqrt":
            return (Atom(command, position, (row,)),)
        if command not in ACCENTS:
            return as_word(row)
        if command == r"\mathbf" and spelling(row) not in ("Var", "Cov"):
            return tuple(
                _bold(atom._replace(position=position) if not k else atom)
                for k, atom in enumerate(row)
            )
        row = row if command == r"\bar" else as_word(row)
        if len(row) != 1 or (command == r"\bar" and row[0].sup):
            return (Atom(command, position, (row,)),)
        bare = row[0]._replace(sub=(), sup=())
        return (Atom(command, position, ((bare,),), row[0].sub, row[0].sup),)

    def item(self, row: Row, *scripts: Any) -> Row:
        if row and row[-1] == Atom("note", -1):
            return row[:-1]
        if row and row[-1].text == "tall bar" and not scripts:  # it means "given"
            return (*row[-1].inside[0], Atom(r"\mid", row[-1].position))
        if row and row[-1].text == "tall bar":  # it means "evaluated between"
            row = (row[-1]._replace(text="[]"),)
        marks = iter(scripts)
        for mark in marks:
            if not row:
                raise Unreadable(f"{mark} has nothing before it", mark.start_pos)
            row = (*row[:-1], _scripted(row[-1], mark, () if mark == "'" else next(marks)))
        if row and re.fullmatch("[A-Z]{2,}[0-9]?", spelling(row[-1].sup)):
            # Capitals in a superscript, as in b^{OLS}, are part of the name.
            row = (*row[:-1], row[-1]._replace(sub=row[-1].sub + as_word(row[-1].sup), sup=()))
        return row


def _scripted(atom: Atom, mark: Token, script: Row) -> Atom:
    if mark == "'" or (mark == "^" and script and all(a.text == r"\prime" for a in script)):
        return atom._replace(text=atom.text + "'" * (len(script) or 1))
    if not script or (atom.sub if mark == "_" else atom.sup):
        raise Unreadable(f"{mark} is empty or doubled", mark.start_pos or 0)
    if mark == "^" and spelling(script) == "*":
        return atom._replace(text=atom.text + "*")
    return atom._replace(sub=script) if mark == "_" else atom._replace(sup=script)


PARSER = Lark(GRAMMAR, start="row", parser="lalr", lexer="basic", transformer=_Rows())


def lay_out(tex: str) -> Row:
    try:
        row: Any = PARSER.parse(tex)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            message = "this ends too soon: a bracket is open, or something is missing"
            raise Unreadable(message, len(tex)) from None
        position = error.pos_in_stream or 0
        raise Unreadable(f"{token or tex[position]} is out of place", position) from None
    return row
