"""The row that each of TeX's constructs makes. `parser` finds the constructs."""

import re
from typing import NamedTuple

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
from stepcheck.tex.sentences import SIGNS


class Token(NamedTuple):
    kind: str
    text: str
    position: int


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


def symbol(token: Token) -> Row:
    text = "\\\\" if token.text.startswith("\\\\") else USUAL.get(token.text, token.text)
    return (Atom(text, token.position),)


def remark(token: Token) -> Row:
    return (Atom(REMARK, token.position),)


def group(row: Row) -> Row:
    for infix, command in ((r"\choose", r"\binom"), (r"\over", r"\frac")):
        if len(parts := split(row, infix)) == 2:
            return (Atom(command, row[0].position, tuple(parts)),)
    return row


def environment(begin: Token, row: Row) -> Row:
    position, lines = begin.position, tuple(filter(None, split(row, "\\\\")))
    atom = Atom(CASES if "cases" in begin.text else MATRIX, position, lines)
    return (Atom("||", position, ((atom,),)),) if "vmatrix" in begin.text else (atom,)


def root(token: Token, order: Row, row: Row) -> Row:
    return (Atom(r"\sqrt", token.position, (row, order)),)


def bracket(opening: Token, row: Row, closing: Token) -> Row:
    kinds = _bracket_kind(opening.text), _bracket_kind(closing.text)
    if kinds == (".", "||"):
        return (Atom("tall bar", closing.position, (row,)),)
    if kinds == ("||", "."):
        return (Atom(r"\mid", opening.position), *row)
    if kinds == (r"\{\}", ".") and [atom.text for atom in row] == [MATRIX]:
        return (row[0]._replace(text=CASES),)
    if kinds[0] != kinds[1] or kinds[0] == ".":
        raise Unreadable(f"{closing.text} does not close {opening.text}", closing.position)
    return (Atom(kinds[0], opening.position, (row,)),)


def fraction(token: Token, first: Row, second: Row) -> Row:
    position = token.position
    if token.text == r"\underset" and len(second) == 1 and second[0].text.endswith("lim"):
        return (second[0]._replace(sub=first),)
    if token.text.endswith(("set", "stackrel")):
        return _arrow(first, second, position)
    return (Atom(r"\binom" if "binom" in token.text else r"\frac", position, (first, second)),)


def wrapped(token: Token, row: Row) -> Row:
    command, position = USUAL.get(token.text, token.text), token.position
    if command in (r"\underbrace", r"\overbrace"):
        return (*row, Atom("note", -1))
    if command == r"\boxed" and not any(atom.text in SIGNS for atom in row):
        return (Atom("()", position, (row,)),) if row[1:] else row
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
            _bold(atom._replace(position=position) if not k else atom) for k, atom in enumerate(row)
        )
    row = row if command == r"\bar" else as_word(row)
    if len(row) != 1 or (command == r"\bar" and row[0].sup):
        return (Atom(command, position, (row,)),)
    bare = row[0]._replace(sub=(), sup=())
    return (Atom(command, position, ((bare,),), row[0].sub, row[0].sup),)


def item(row: Row, scripts: list[tuple[Token, Row]]) -> Row:
    if row and row[-1] == Atom("note", -1):
        return row[:-1]
    if row and row[-1].text == "tall bar" and not scripts:  # it means "given"
        return (*row[-1].inside[0], Atom(r"\mid", row[-1].position))
    if row and row[-1].text == "tall bar":  # it means "evaluated between"
        row = (row[-1]._replace(text="[]"),)
    for mark, script in scripts:
        if not row:
            raise Unreadable(f"{mark.text} has nothing before it", mark.position)
        row = (*row[:-1], _scripted(row[-1], mark, script))
    if row and re.fullmatch("[A-Z]{2,}[0-9]?", spelling(row[-1].sup)):
        # Capitals in a superscript, as in b^{OLS}, are part of the name.
        row = (*row[:-1], row[-1]._replace(sub=row[-1].sub + as_word(row[-1].sup), sup=()))
    return row


def _scripted(atom: Atom, mark: Token, script: Row) -> Atom:
    if mark.text == "'" or (
        mark.text == "^" and script and all(a.text == r"\prime" for a in script)
    ):
        return atom._replace(text=atom.text + "'" * (len(script) or 1))
    if not script or (atom.sub if mark.text == "_" else atom.sup):
        raise Unreadable(f"{mark.text} is empty or doubled", mark.position)
    if mark.text == "^" and spelling(script) == "*":
        return atom._replace(text=atom.text + "*")
    return atom._replace(sub=script) if mark.text == "_" else atom._replace(sup=script)
