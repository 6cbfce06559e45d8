"""Split a step's TeX into left side, relation and right side, and estimate how wide each is."""

import re
from functools import lru_cache

from stepcheck.tex.brackets import outside_brackets

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|:=|.")
RELATION = re.compile(
    r":?=|[<>]|\\(le|leq|ge|geq|ne|neq|coloneqq|approx|sim|to|succeq|succ|preceq|prec|subset|subseteq)"
)
OPENERS = ("{", "(", "[", r"\{", r"\left", r"\begin", r"\lvert")
CLOSERS = ("}", ")", "]", r"\}", r"\right", r"\end", r"\rvert")
# About how many characters of maths fit on a phone, and beside a reason on a wide page.
PHONE, BESIDE_REASON = 24, 32


@lru_cache(maxsize=4096)
def three_cells(tex: str) -> tuple[str, str, str]:
    """The left side, the first relation, and the rest."""
    tex = tex if r"\begin" in tex else re.sub(r"(?<!\\)&", "", tex)
    for token in outside_brackets(tex, TOKEN, OPENERS, CLOSERS):
        if RELATION.fullmatch(token[0]):
            return tex[: token.start()].strip(), token[0], tex[token.end() :].strip()
    return "", "", tex


@lru_cache(maxsize=4096)
def breakable(tex: str) -> str:
    """Let a line break before a term's sign, and inside a term only if that is too wide."""
    tokens = outside_brackets(tex, TOKEN, OPENERS, CLOSERS)
    signs = [token.start() for token in tokens if token[0] in ("+", "-")]
    cuts = [k for k in signs if not re.search(r"(^|[=<>^_/]|\\(cdot|times|[lg]eq?))\s*$", tex[:k])]
    terms = [tex[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    terms[1:] = [rf"{{}}{term[0]}\nobreak {term[1:]}" for term in terms[1:]]
    return r"\allowbreak ".join(f"{{{t}}}" if width(t) < PHONE - 2 else t for t in terms)


@lru_cache(maxsize=4096)
def width(tex: str) -> float:
    """Roughly how many characters wide some TeX is when set."""
    tex = re.sub(
        r"\\(left|right|[bB]igg?[lr]?|(wide)?(hat|tilde)|bar|nobreak|math\w+|operatorname)\b",
        "",
        tex,
    )
    tex = re.sub(r"\\(sum|prod)(_\{.*?\}|_\w)?(\^\{.*?\}|\^\w)?", "SUM", tex)
    tex, scripts = re.subn(r"[_^](\{[^{}]*\}|.)", "", tex)
    tex = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", lambda f: max(f[1], f[2], key=len), tex)
    tex = re.sub(r"[{}\s]", "", re.sub(r"\\[a-zA-Z]+", "x", tex))
    return len(tex) + scripts / 2 + tex.count("+") + tex.count("-")


def layout_classes(lines: list[str]) -> list[str]:
    """The CSS classes that choose a derivation's layout, from the widths of its sides."""
    cells = [three_cells(tex) for tex in lines]
    left, right = (max((width(each[k]) for each in cells), default=0) for k in (0, 2))
    is_long = left > BESIDE_REASON / 2
    applies = {
        "short-left": left <= 2 or left + right <= PHONE,
        "long-left": is_long,
        "short-steps": right + (0 if is_long else left) <= BESIDE_REASON,
    }
    return [name for name in applies if applies[name]]
