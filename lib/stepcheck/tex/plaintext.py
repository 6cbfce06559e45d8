"""Rows of TeX as plain Unicode text, for counterexamples and messages."""

import re
import unicodedata
from collections.abc import Mapping
from string import ascii_lowercase

from stepcheck.tex.layout import CASES, MATRIX, Atom, Row, as_word

OVER_AN_INDEX = (r"\sum", r"\prod", r"\max", r"\min", r"\bigcup", r"\bigcap")
SIGNS = {
    r"\le": " ≤ ",
    r"\ge": " ≥ ",
    r"\ne": " ≠ ",
    "=": " = ",
    "<": " < ",
    ">": " > ",
    "+": " + ",
    "-": " − ",
    ",": ", ",
    r"\mid": " | ",
    r"\cdot": "·",
    r"\sum": "Σ",
    r"\prod": "Π",
    r"\max": "max",
    r"\min": "min",
    r"\partial": "∂",
    r"\dots": "…",
    r"\cap": " ∩ ",
    r"\cup": " ∪ ",
    r"\bigcap": "∩",
    r"\bigcup": "∪",
    r"\setminus": " ∖ ",
    r"\emptyset": "∅",
    r"\int": "∫",
    r"\infty": "∞",
    r"\to": "→",
    r"\top": "T",
    r"\otimes": " ⊗ ",
    r"\sim": " ~ ",
    r"\|": "‖",
    "&": ", ",
}
# What goes before, between and after the rows inside an atom.
AROUND = {
    **{pair: (pair[0], "", pair[1]) for pair in ("()", "[]", "||")},
    r"\{\}": ("{", "", "}"),
    r"\|\|": ("‖", "", "‖"),
    "floor": ("⌊", "", "⌋"),
    "ceil": ("⌈", "", "⌉"),
    r"\binom": ("C(", ", ", ")"),
    MATRIX: ("[", "; ", "]"),
    CASES: ("{", "; ", "}"),
}
MARKS = {r"\hat": "\u0302", r"\tilde": "\u0303", r"\bar": "\u0304", r"\check": "\u030c"}
SUBSCRIPTS = dict(
    zip("0123456789+−=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
SUPERSCRIPTS = dict(zip("0123456789+−ijkmn", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱʲᵏᵐⁿ", strict=True))


def greek(command: str) -> str | None:
    if command.rstrip("'*") == r"\ell":
        return "ℓ"
    name = command.removeprefix("\\").removeprefix("var").rstrip("'*").replace("ambda", "amda")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
    except KeyError:
        return None


def plain(row: Row, indices: Mapping[str, int] | None = None) -> str:
    """The row as text, with any index that has a value replaced by it."""
    indices = dict(indices or {})
    text = ""
    for atom in row:
        if atom.text in OVER_AN_INDEX and atom.sub:
            indices.pop(atom.sub[0].text, None)
            if "".join(a.text for a in (*atom.sub[1:], *atom.sup)) == "=1n":
                atom = atom._replace(sub=atom.sub[:1], sup=())
        sub = tuple(a._replace(text=str(indices.get(a.text, a.text))) for a in atom.sub)
        text += _base(atom, indices, len(row) > 1 or bool(atom.sup))
        text += _script(sub, SUBSCRIPTS, "_") + _script(atom.sup, SUPERSCRIPTS, "^")
        text += " " if atom.text in OVER_AN_INDEX else ""
    text = re.sub(r"(?<=[a-z]) (?=[(\[^_²])", "", text)  # no space in log(x)
    return "−" + text[3:] if text.startswith(" − ") else text


def as_script(text: str, letters: Mapping[str, str]) -> str | None:
    """The text in Unicode's subscript or superscript letters, or None if one of them is missing.

    >>> as_script("i+1", SUBSCRIPTS)
    'ᵢ₊₁'
    """
    if all(letter in letters for letter in text):
        return "".join(letters[letter] for letter in text)
    return None


def _script(row: Row, letters: dict[str, str], mark: str) -> str:
    text = plain(row).replace(" ", "")
    if (small := as_script(text, letters)) is not None:
        return small
    return f"{mark}{text}" if text.isalnum() else f"{mark}({text})"


def _base(atom: Atom, indices: Mapping[str, int], needs_brackets: bool) -> str:
    if (name := atom.text.rstrip("'*")) and name != atom.text:
        return _base(atom._replace(text=name), indices, True) + atom.text[len(name) :]
    if not atom.inside:
        word = atom.text[0] == "\\" and (greek(atom.text) or f"{atom.text[1:]} ")
        return SIGNS.get(atom.text) or word or atom.text
    inner = plain(atom.inside[0], indices)
    if atom.text in AROUND:
        start, between, end = AROUND[atom.text]
        return start + between.join(plain(part, indices) for part in atom.inside) + end
    if atom.text == r"\sqrt" and len(atom.inside) == 2:
        return f"({inner})^(1/{plain(atom.inside[1], indices)})"
    if atom.text in (r"\frac", r"\sqrt"):
        parts = [plain(part, indices) for part in atom.inside]
        for k, part in enumerate(atom.inside):
            simple_top = k < len(parts) - 1 and " " not in parts[k]
            acronym = len(as_word(part)) == 1 and as_word(part)[0].text.isupper()
            if len(part) > 1 and not simple_top and not acronym:
                parts[k] = f"({parts[k]})"
        if atom.text == r"\sqrt":
            return "√" + parts[0]
        return f"({'/'.join(parts)})" if needs_brackets else "/".join(parts)
    if atom.text == r"\mathbf" and len(inner) == 1 and inner in ascii_lowercase:
        return "".join(unicodedata.lookup(f"MATHEMATICAL BOLD SMALL {c}") for c in inner)
    if atom.text == r"\hat" and len(inner) > 1:
        return f"estimated {inner}"
    if atom.text == r"\bar" and len(atom.inside[0]) > 1:
        return f"mean({inner})"
    return unicodedata.normalize("NFC", inner + MARKS.get(atom.text, ""))
