"""Find a page's {eval} expressions before Sphinx reads it, so that pages can run side by side.

An expression is code, and may do anything, so this lists only those that are sure to be shown: none
in a comment, a listing or a directive that we do not know. Sphinx has the last word. If it shows
other expressions than these, `rendering` runs the page again with just those.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode

from chalkbook.patches.docutils import module_of_directive
from chalkbook.patches.myst_nb import notebook_parser

DIRECTIVE = re.compile(r"\s*\{([\w:-]+)\}(.*)")
# The directives whose argument and body are Markdown: by name, and by the package that has them.
PROSE = re.compile(
    "admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning"
    "|container|epigraph|glossary|margin|sidebar|toggle|topic|list-table|table"
    "|figure|glue:figure|eval:figure|prf:.*"
)
PROSE_PACKAGES = (
    "chalkbook.interactive.exercises",
    "chalkbook.content.theorems",
    "sphinx_design",
    "sphinx_exercise",
)


def expressions(cell: NotebookNode) -> list[str]:
    """The expressions in a Markdown cell, or in a code cell's caption."""
    text = cell.source
    if "remove-cell" in cell.metadata.get("tags", ()):
        return []
    if cell.cell_type != "markdown":
        figure = (cell.metadata.get("mystnb") or {}).get("figure") or {}
        text = str(figure.get("caption", ""))
    return list(dict.fromkeys(_in_markdown(text)))


def one_line(expression: str) -> str:
    return re.sub(r"\s*\n\s*", " ", expression).strip()


def _in_markdown(text: str) -> Iterator[str]:
    for token in _tokens(text) if "{eval" in text else ():
        for role in token.children or ():
            if role.type == "myst_role" and role.meta["name"] == "eval":
                yield one_line(role.content)
        if token.type in ("fence", "colon_fence") and (found := DIRECTIVE.match(token.info)):
            name, argument = found.groups()
            if name in ("eval", "eval:figure"):
                yield argument.strip()
            if name == "derivation":  # TeX, with a reason in Markdown after each percent sign
                yield from _in_markdown("\n\n".join(re.findall(r"(?<!\\)%(.*)", token.content)))
            elif _holds_prose(name):
                yield from _in_markdown(f"{argument}\n\n{token.content}")


def _holds_prose(name: str) -> bool:
    return bool(PROSE.fullmatch(name)) or module_of_directive(name).startswith(PROSE_PACKAGES)


@lru_cache(maxsize=4096)
def _tokens(text: str) -> list[Token]:
    return _parser().parse(text)


@cache
def _parser() -> MarkdownIt:
    """The parser that notebooks are read with, so that it has the rules that we add to it."""
    config = MdParserConfig(enable_extensions={"amsmath", "colon_fence", "deflist", "dollarmath"})
    return notebook_parser(config).disable("front_matter")
