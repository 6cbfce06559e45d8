"""To JupyterLab a LaTeX output is text with formulas in it. myst-nb takes it for one formula."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.transforms.post_transforms import SphinxPostTransform

from chalkbook.content.markdown import faults
from chalkbook.content.markdown.delimiters import Formula, formulas
from chalkbook.content.maths.pages import formulas_with
from chalkbook.core import order

# The attribute in which the renderer keeps an output, with its delimiters.
WRITTEN = "written_latex"
COMMENT = re.compile(r"(?m)^[ \t]*%.*\n?")
SENTENCE = re.compile(r"\s*[A-Za-z]{2,}[:,]? [A-Za-z]{2,}")


class SplitLatex(SphinxPostTransform):
    default_priority = order.SPLIT_LATEX_OUTPUTS

    def run(self, **kwargs: Any) -> None:
        for node in formulas_with(self.document, lambda node: WRITTEN in node.attributes):
            text = COMMENT.sub("", node.attributes.pop(WRITTEN)).strip()
            found = list(formulas(text))
            if not _is_one_formula(text, found):
                _split(node, text, found)


def _between(text: str, found: list[Formula]) -> list[str]:
    """The text before each formula, and after the last."""
    starts, ends = [0, *(one.end for one in found)], [*(one.start for one in found), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _is_one_formula(text: str, found: list[Formula]) -> bool:
    rest = "".join(_between(text, found))
    if not rest:
        return len(found) <= 1
    # TeX with no delimiters at all was surely meant as a formula.
    is_bare = all(formula.is_environment for formula in found)
    return is_bare and bool(re.search(r"[\\^_=]", rest)) and not SENTENCE.match(rest)


def _split(node: nodes.Element, text: str, found: list[Formula]) -> None:
    source, line = get_source_line(node)
    if fault := faults.first_raw_tex(text, found):
        faults.report(fault[1], f"{source}:{line}")
    is_inline = isinstance(node, nodes.math)
    whole = (nodes.inline if is_inline else nodes.container)(classes=["output"])
    whole.source, whole.line = source, line
    for piece in _pieces(text, found, is_inline):
        if is_inline or isinstance(piece, nodes.math_block):
            whole += piece
        elif whole.children and isinstance(last := whole[-1], nodes.paragraph):
            last += piece
        elif piece.astext().strip():
            whole += nodes.paragraph("", "", piece)
    node.parent.replace(node, whole)


def _pieces(text: str, found: list[Formula], is_inline: bool) -> Iterator[nodes.Node]:
    for words, formula in zip(_between(text, found), [*found, None], strict=True):
        yield nodes.Text(re.sub(r"\\([$%&#_])", r"\1", words))
        if formula and formula.is_display and not is_inline:
            yield nodes.math_block(formula.tex, formula.tex, nowrap=False, number=None)
        elif formula:
            yield nodes.math(formula.tex, formula.tex)
