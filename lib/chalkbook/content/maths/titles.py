"""Maths in a title also goes where only text can: the sidebar, the browser's tab, search."""

import re
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from chalkbook.content.maths import dialect, engine
from chalkbook.content.maths.pages import formulas_with
from chalkbook.core import order
from stepcheck.tex.plaintext import SUBSCRIPTS, as_script

LOWERED = SUBSCRIPTS | {"(": "₍", ")": "₎"}
RAISED = dict(zip("0123456789+−=()inkxT′∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᵏˣᵀ′*", strict=True))
ACCENTS = {"^": "\u0302", "~": "\u0303", "ˉ": "\u0304", "‾": "\u0304", "˙": "\u0307", "⃗": "\u20d7"}
SPACED = set("=<>≤≥≠≈∼→∣+−×")


def _script(text: str, small: dict[str, str], mark: str) -> str:
    text = text.replace(" ", "")
    script = as_script(text, small)
    return mark + _bracket(text) if script is None else script


def _bracket(text: str) -> str:
    return f"({text})" if (SPACED | {"/"}) & set(text) else text


def plain_text(element: Element) -> str:
    """MathML as a line of Unicode, such as β̂₁ or σ²/n."""
    parts = [plain_text(child) for child in element]
    match element.tag.rpartition("}")[2]:
        case "annotation" | "mphantom":
            return ""
        case "mspace":
            return " "
        case "mrow":
            return "".join(f" {p} " if i and p in SPACED else p for i, p in enumerate(parts))
        case "mover" if parts[1] in ACCENTS:
            return parts[0] + ACCENTS[parts[1]]
        case "msub" | "munder":
            return parts[0] + _script(parts[1], LOWERED, "_")
        case "msup" | "mover":
            return parts[0] + _script(parts[1], RAISED, "^")
        case "msubsup" | "munderover":
            return parts[0] + _script(parts[1], LOWERED, "_") + _script(parts[2], RAISED, "^")
        case "mfrac":
            return "/".join(map(_bracket, parts))
        case "msqrt":
            return "√" + _bracket("".join(parts))
    return (element.text or "").replace("\u2061", "") + "".join(parts)


def as_text(result: engine.Result) -> str | None:
    """A typeset formula in Unicode, or None if its TeX was bad."""
    mathml = re.search(r"(?s)<math.*</math>", result.get("html", ""))
    return plain_text(fromstring(mathml[0])) if mathml else None


class SpellOutTitles(SphinxTransform):
    """Give each formula in a title its plain text as content, and keep the TeX beside it."""

    default_priority = order.SPELL_OUT_TITLES

    def apply(self, **kwargs: Any) -> None:
        in_titles = [
            formula
            for title in self.document.findall(nodes.title)
            for formula in title.findall(nodes.math)
        ]
        if not in_titles:
            return
        definitions = [
            (node.astext(), isinstance(node, nodes.math_block))
            for node in formulas_with(
                self.document, lambda one: dialect.DEFINES.search(one.astext())
            )
        ]
        formulas = definitions + [(node.astext(), False) for node in in_titles]
        results = engine.render(self.app, formulas, slot=f"titles of {self.env.docname}")
        for node, result in zip(in_titles, results[len(definitions) :], strict=True):
            node["tex"] = node.astext()
            if (text := as_text(result)) is not None:
                node[:] = [nodes.Text(text)]


class RestoreTitles(SphinxPostTransform):
    """Builders other than HTML read a formula's TeX from its content."""

    default_priority = order.RESTORE_TITLES

    def is_supported(self) -> bool:
        return self.app.builder.format != "html"

    def run(self, **kwargs: Any) -> None:
        for node in self.document.findall(nodes.math):
            node[:] = [nodes.Text(node.get("tex", node.astext()))]
