"""Rewrite TeX that was written for MathJax into what KaTeX reads."""

import re
from collections.abc import Iterator
from typing import Any

from stepcheck.tex.brackets import outside_brackets

# Commands that MathJax has and KaTeX lacks.
MISSING_COMMANDS = r"""
\def\mbox#1{\text{#1}} \def\textsc#1{\text{#1}} \def\ensuremath#1{#1} \def\mit{\it}
\def\label#1{} \def\require#1{} \def\hfill{} \def\hfil{} \def\strut{\mathstrut}
\def\class#1#2{#2} \def\cssId#1#2{#2} \def\style#1#2{#2} \def\shoveleft#1{#1} \def\shoveright#1{#1}
\def\bbox{\@ifnextchar[\bbox@with{}} \def\bbox@with[#1]#2{#2} \def\root#1\of{\sqrt[#1]}
\def\iiiint{\int\!\!\!\iiint} \def\idotsint{\int\cdots\int} \def\buildrel#1\over{\stackrel{#1}}
\def\eqalign#1{\begin{aligned}#1\end{aligned}} \def\cases#1{\begin{cases}#1\end{cases}}
\def\matrix#1{\begin{matrix}#1\end{matrix}} \def\pmatrix#1{\begin{pmatrix}#1\end{pmatrix}}
\def\displaylines#1{\begin{gathered}#1\end{gathered}} \def\array#1{\matrix{#1}}
\def\cancelto#1#2{{{\cancel{#2}}^{\nearrow^{\scriptstyle #1}}}} \def\framebox{\fbox}
\def\sideset#1#2#3{\mathop{{}#1\!{#3}#2}} \def\stackbin#1#2{\mathbin{\overset{#1}{#2}}}
\def\overunderset#1#2#3{\overset{#1}{\underset{#2}{#3}}} \def\skew#1#2#3{#2{#3}}
\def\overparen{\overgroup} \def\underparen{\undergroup} \def\mspace#1{\mskip{#1}}
\def\ketbra#1#2{\ket{#1}\!\bra{#2}} \def\mathtip#1#2{#1} \def\texttip#1#2{#1}
\def\uproot#1{} \def\leftroot#1{} \def\nonscript{} \def\hfilll{} \def\Tiny{\tiny}
\def\arrowvert{\vert} \def\Arrowvert{\Vert} \def\divsymbol{\div} \def\scr{\mathscr}
\def\mathup{\mathrm} \def\mathbfup{\mathbf} \def\mathbfit{\boldsymbol} \def\symrm{\mathrm}
\def\symup{\mathrm} \def\symit{\mathit} \def\symbf{\boldsymbol} \def\symbfit{\boldsymbol}
\def\symbfup{\mathbf} \def\symbb{\mathbb} \def\symcal{\mathcal} \def\symscr{\mathscr}
\def\symfrak{\mathfrak} \def\symsf{\mathsf} \def\symtt{\mathtt}
"""

# The notations of \enclose that KaTeX can draw.
ENCLOSURES = {
    "box": r"\boxed",
    "roundedbox": r"\boxed",
    "updiagonalstrike": r"\cancel",
    "downdiagonalstrike": r"\bcancel",
    "horizontalstrike": r"\sout",
    "top": r"\overline",
    "bottom": r"\underline",
    "actuarial": r"\angl",
    "circle": r"\textcircled",
}

# Each display environment becomes one that KaTeX does not number (Sphinx does), or, where it
# is not the whole of a display, one that may stand inside a formula.
ENVIRONMENTS = {
    "equation": ("", ""),
    "displaymath": ("", ""),
    "align": ("align*", "aligned"),
    "flalign": ("align*", "aligned"),
    "alignat": ("alignat*", "alignedat"),
    "gather": ("gather*", "gathered"),
    "multline": ("gather*", "gathered"),
    "split": ("align*", "aligned"),
    "eqnarray": ("align*", "aligned"),
}

DEFINES = re.compile(
    r"\\(?:(?:re)?new(?:command|environment)|providecommand|[gex]?def|let"
    r"|DeclareMathOperator|definecolor)\b"
)
BRACED = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
NAME = r"\s*\{?\s*(\\[A-Za-z]+)\s*\}?\s*"
TOKEN = re.compile(r"\\(?:begin|end|left|right)\b|\\[A-Za-z]+|\\.|[{}&]|\n\s*\n", re.S)
OPENERS, CLOSERS = ("{", r"\begin", r"\left"), ("}", r"\end", r"\right")


def definition(name: str, count: int = 0, default: str | None = None) -> str:
    """The TeX that defines a command, up to the braces round its body."""
    parameters = [f"#{number + 1}" for number in range(count)]
    if default is None:
        return rf"\def{name}{''.join(parameters)}"
    return (
        rf"\def{name}{{\@ifnextchar[{name}@with{{{name}@with[{default}]}}}}"
        rf"\def{name}@with[#1]{''.join(parameters[1:])}"
    )


def macros(mathjax_config: dict[str, Any] | None) -> Iterator[tuple[str, str, list[Any]]]:
    """Each macro of `mathjax3_config`: its command, its body, and any count and default."""
    settings = mathjax_config or {}
    found = settings.get("tex", {}).get("macros") or settings.get("TeX", {}).get("Macros") or {}
    for name, value in found.items():
        body, *options = value if isinstance(value, list) else [value]
        yield "\\" + str(name).lstrip("\\"), body, options


def preamble(mathjax_config: dict[str, Any] | None) -> str:
    """The book's macros, as TeX."""
    lines = []
    for command, body, options in macros(mathjax_config):
        count, default = (*options, None, None)[:2]
        lines.append(f"{definition(command, int(count or 0), default)}{{{body}}}")
    return "\n".join(lines)


def without_comments(tex: str) -> str:
    # MathJax takes the argument of \text literally; to KaTeX these characters are still special.
    def escape(text: re.Match[str]) -> str:
        return re.sub(r"(?<!\\)(?:[_&%]|#(?!\d))", r"\\\g<0>", text[0]).replace("^", r"\^{}")

    tex = re.sub(r"\\(?:text(?:rm|it|bf|tt|sf)?|mbox)\s*\{[^{}$\n]*\}", escape, tex)
    tex = re.sub(r"(?m)^[ \t]*%.*\n", "", tex)
    return re.sub(r"(\\.)|%.*", lambda found: found[1] or "", tex).strip(" \t\n")


def top_level(tex: str) -> Iterator[re.Match[str]]:
    """The commands, ampersands and blank lines that are in no group or environment."""
    return outside_brackets(tex, TOKEN, OPENERS, CLOSERS)


def _definitions(tex: str) -> str:
    # Unlike KaTeX, MathJax does not mind whether the name is already taken.
    tex = re.sub(
        rf"\\(?:re)?newcommand\*?{NAME}(?:\[(\d)\]\s*)?(?:\[([^\]]*)\]\s*)?",
        lambda found: definition(found[1], int(found[2] or 0), found[3]),
        tex,
    )
    # KaTeX cannot define an environment, so each end of one becomes a command: see lenient.js.
    tex = re.sub(
        r"\\(?:re)?newenvironment\s*\{([A-Za-z]+)\}\s*(?:\[(\d)\]\s*)?(?:\[([^\]]*)\]\s*)?"
        rf"{BRACED}\s*{BRACED}",
        lambda found: (
            definition(rf"\begin@{found[1]}", int(found[2] or 0), found[3])
            + rf"{{{found[4]}}}\def\end@{found[1]}{{{found[5]}}}"
        ),
        tex,
    )
    return re.sub(
        rf"\\DeclareMathOperator(\*?){NAME}{BRACED}", r"\\def\2{\\operatorname\1{\3}}", tex
    )


def _columns(written: str) -> str:
    """An array's columns. MathJax ignores whatever is not an alignment or a rule."""
    written = re.sub(
        r"\*\{(\d\d?)\}(\{[^{}]*\}|\w)", lambda n: n[2].strip("{}") * int(n[1]), written
    )
    written = re.sub(rf"p{BRACED}", "l", re.sub(rf"[@<>!]{BRACED}", "", written))
    return re.sub(r"[^lcr|: ]", "", written)


def _environments(tex: str, display: bool) -> str:
    if "{eqnarray" in tex:
        tex = re.sub(r"&(\s*(?:[=<>:]+|\\[A-Za-z]+)?\s*)&", r"&\1", tex)
    tex = re.sub(
        rf"(\\begin\{{array\}}\s*)(?:\[[tcb]\])?{BRACED}",
        lambda found: found[1] + "{" + _columns(found[2]) + "}",
        tex,
    )
    tex = re.sub(r"(\\begin\{array\})\s*\\[\\\s]", r"\1{c}", tex)  # the columns were left out
    whole = display and sum(token[0] == r"\begin" for token in top_level(tex)) == 1

    def rename(found: re.Match[str]) -> str:
        if found[2] not in ENVIRONMENTS:
            return found[0]
        alone = whole and re.fullmatch(r"(?s)\\begin\{(\w+\*?)\}.*\\end\{\1\}", tex)
        name = ENVIRONMENTS[found[2]][0 if alone and alone[1].rstrip("*") == found[2] else 1]
        return name and rf"\{found[1]}{{{name}}}"

    return re.sub(r"\\(begin|end)\s*\{([a-z]+)\*?\}", rename, tex).strip(" \t\n")


def _rows(tex: str) -> str:
    """Put rows that stand bare in a display, parted by \\\\ or blank lines, in an environment."""
    tokens = list(top_level(tex))
    for token in reversed(tokens):
        if token[0].isspace() and not DEFINES.search(tex):
            tex = tex[: token.start()].rstrip().removesuffix(r"\\") + r"\\ " + tex[token.end() :]
    found = {token[0] for token in top_level(tex)}
    if not found & {"&", r"\\"}:
        return tex
    name = "align*" if "&" in found else "gather*"
    return rf"\begin{{{name}}}{tex} \end{{{name}}}"


def for_katex(tex: str, display: bool) -> str:
    tex = without_comments(tex)
    if tex.endswith("\\") and not tex.endswith(r"\\"):
        tex += " "  # a control space, which stripping cut in half
    # MathJax looks past these commands for the script itself.
    tex = re.sub(r"(?<!\\)([_^])\s*(\\(?:no)?limits)(?![A-Za-z])", r"\2\1", tex)
    tex = re.sub(
        rf"(?<!\\)([_^])\s*(\\(?:rm|bf|it|sf|tt|cal)(?![A-Za-z])\s*(?:{BRACED}|\\[A-Za-z]+|\w))",
        r"\1{\2}",
        tex,
    )
    # KaTeX has these as several symbols, of which only the first would be the script.
    tex = re.sub(r"(?<!\\)([_^])\s*(\\(?:dots|[lc]dots))(?![A-Za-z])", r"\1{\2}", tex)
    tex = re.sub(r"\\unicode\{x(\w+)\}", r'{\\char"\1}', tex)
    tex = re.sub(r"\\unicode\{(\d+)\}", r"{\\char\1}", tex)
    tex = re.sub(
        r"\\enclose\{(\w+)\}(?:\[[^\]]*\])?", lambda found: ENCLOSURES.get(found[1], found[0]), tex
    )
    if DEFINES.search(tex):
        tex = _definitions(tex)
    if r"\begin" in tex:
        tex = _environments(tex, display)
    return _rows(tex) if display else tex
