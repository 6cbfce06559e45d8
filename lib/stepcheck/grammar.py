"""The grammar of TeX's layout, and the rows that its rules make."""

import re
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from stepcheck.errors import Unreadable
from stepcheck.layout import ACCENTS, Atom, Row, as_word, spelling

GRAMMAR = r"""
row: item*
item: base (SCRIPT base | PRIME)*
?base: SYMBOL -> symbol
     | "{" row "}"
     | OPEN row CLOSE -> bracket
     | FRACTION base base -> fraction
     | WRAPPER base -> wrapped

SCRIPT.2: /[_^]/
PRIME.2: "'"
OPEN.3: /[(\[]|\\\{|\\l(vert|brack|brace)(?![a-zA-Z])|\\(left|[bB]igg?l) *(\||\\vert)|\\left\./
CLOSE.3: /[)\]]|\\\}|\\r(vert|brack|brace)(?![a-zA-Z])|\\(right|[bB]igg?r) *(\||\\vert)|\\right\./
FRACTION.2: /\\[dtc]?frac(?![a-zA-Z])/
WRAPPER.2: /\\(sqrt|(wide)?(hat|tilde)|bar|overline|check|dot|boldsymbol|bm)(?![a-zA-Z])/
         | /\\(underbrace|overbrace|boxed|substack|operatorname\*?)(?![a-zA-Z])/
         | /\\(math(rm|it|sf|bb|bf|cal|op)|text(rm|it|bf|normal)?)(?![a-zA-Z])/
SYMBOL: /\\[a-zA-Z]+|\\.|:=|<=|>=|[^{}\s]/
UNSEEN.2: /[\s&~]+|\\[,;:! ]|\\(begin|end)\{(aligned|gathered|split)\}/
        | /\\(tag|label)\{[^{}]*\}/
        | /\\(left|right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])/
        | /\\((display|text)style|(no)?limits|nonumber|allowbreak)(?![a-zA-Z])/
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
    r"\cdot": r"\times × ·",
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


MOMENT_LETTERS = {(r"\mathbf", "E"): "E", (r"\mathbb", "V"): "Var"}


def _bracket_kind(token: str) -> str:
    if token.endswith("."):
        return "."
    if token.endswith(("|", "vert")):
        return "||"
    return "()" if token in "()" else "[]" if token.endswith(("[", "]", "brack")) else r"\{\}"


@v_args(inline=True)
class _Rows(Transformer):
    """Every rule gives a row, so a group in braces simply joins the row around it."""

    def row(self, *items: Row) -> Row:
        return tuple(atom for item in items for atom in item)

    def symbol(self, token: Token) -> Row:
        return (Atom(USUAL.get(token, str(token)), token.start_pos or 0),)

    def bracket(self, opening: Token, row: Row, closing: Token) -> Row:
        kinds = _bracket_kind(opening), _bracket_kind(closing)
        if kinds == (".", "||"):  # a tall bar for "given"
            return (*row, Atom(r"\mid", closing.start_pos or 0))
        if kinds == ("||", "."):
            return (Atom(r"\mid", opening.start_pos or 0), *row)
        if kinds[0] != kinds[1] or kinds[0] == ".":
            raise Unreadable(f"{closing} does not close {opening}", closing.start_pos or 0)
        return (Atom(kinds[0], opening.start_pos or 0, (row,)),)

    def fraction(self, token: Token, numerator: Row, denominator: Row) -> Row:
        return (Atom(r"\frac", token.start_pos or 0, (numerator, denominator)),)

    def wrapped(self, token: Token, row: Row) -> Row:
        command, position = USUAL.get(token, str(token)), token.start_pos or 0
        if command in (r"\underbrace", r"\overbrace"):
            return (*row, Atom("note", -1))
        if command in (r"\boxed", r"\substack"):
            return row
        if word := MOMENT_LETTERS.get((command, spelling(row))):
            return (Atom(word, position),)
        if command == r"\sqrt":
            return (Atom(command, position, (row,)),)
        if command not in ACCENTS:
            return as_word(row)
        row = row if command == r"\bar" else as_word(row)
        if len(row) != 1 or (command == r"\bar" and row[0].sup):
            return (Atom(command, position, (row,)),)
        bare = row[0]._replace(sub=(), sup=())
        return (Atom(command, position, ((bare,),), row[0].sub, row[0].sup),)

    def item(self, row: Row, *scripts: Any) -> Row:
        if row and row[-1] == Atom("note", -1):
            return row[:-1]
        marks = iter(scripts)
        for mark in marks:
            if not row:
                raise Unreadable(f"{mark} has nothing before it", mark.start_pos)
            last = row[-1]
            script = () if mark == "'" else next(marks)
            if mark == "'":
                last = last._replace(text=last.text + "'")
            elif not script or (last.sub if mark == "_" else last.sup):
                raise Unreadable(f"{mark} is empty or doubled", mark.start_pos)
            elif mark == "^" and spelling(script) == "*":
                last = last._replace(text=last.text + "*")
            else:
                last = last._replace(sub=script) if mark == "_" else last._replace(sup=script)
            row = (*row[:-1], last)
        if row and re.fullmatch("[A-Z]{2,}[0-9]?", spelling(row[-1].sup)):
            # Capitals in a superscript, as in b^{OLS}, are part of the name.
            row = (*row[:-1], row[-1]._replace(sub=row[-1].sub + as_word(row[-1].sup), sup=()))
        return row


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
