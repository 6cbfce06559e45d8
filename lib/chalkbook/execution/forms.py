"""Read a Markdown notebook as people type it.

myst-nb knows one spelling of the front matter, of a cell's fence and of its tags, and takes any
other for something else.
"""

import difflib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from myst_nb.core import read
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode

from chalkbook.patches.myst_nb import extend_cell_finder, recognise_more_notebooks, wrap_cell_reader

FRONT_MATTER = re.compile(r"\A---+[ \t]*\n.*?(?=\n---)", re.DOTALL)
NOTEBOOK_KEY = re.compile(r"^(kernelspec|jupytext|file_format):", re.MULTILINE)
CELL = re.compile(r"[ \t]*\{code-cell\}", re.IGNORECASE)
REMOVING = [f"remove-{part}" for part in ("cell", "input", "output", "stdout", "stderr")]
TAGS = {*REMOVING, "hide-cell", "hide-input", "hide-output"}
TAGS |= {"notebook-setup", "raises-exception", "skip-execution"}


def _is_notebook(text: Any) -> bool:
    """Front matter that names a kernel is enough, on a page that has cells."""
    front = FRONT_MATTER.match(text) if isinstance(text, str) else None
    if front and NOTEBOOK_KEY.search(front[0]) and "{code-cell}" in text.lower():
        yaml.safe_load(front[0])  # myst-nb would say only that the page is no notebook
        return True
    return False


def _metadata(front_matter: str) -> str:
    """As a notebook can hold it: a date, for one, becomes text."""
    metadata = yaml.safe_load(front_matter)
    kernelspec = metadata.get("kernelspec", {"name": "python3"})
    if not isinstance(kernelspec, dict) or "name" not in kernelspec:
        raise ValueError("under `kernelspec:`, write `name: python3`, indented")
    return yaml.safe_dump(json.loads(json.dumps(metadata, default=str)), sort_keys=False)


def _standardise(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "front_matter":
            token.content = _metadata(token.content)
        elif token.type in ("fence", "colon_fence") and CELL.match(token.info):
            token.type, token.info = "fence", "{code-cell}"


def _add_rule(parser: MarkdownIt, config: MdParserConfig) -> MarkdownIt:
    parser.core.ruler.after("block", "standardise", _standardise)
    return parser


def _read_cell(
    original: Callable[..., Any], token: Token, *position: Any
) -> tuple[dict[str, Any], list[str]]:
    try:
        options, lines = original(token, *position)
    except read.MystMetadataParsingError:
        assert token.map
        raise ValueError(
            f"the options of the cell on line {token.map[0] + 1} are not valid YAML: write them as "
            "`:tags: [hide-input]`, or between two lines of `---`, with quotes round any colon"
        ) from None
    _tidy_tags(options)
    return options, lines


def _tidy_tags(metadata: dict[str, Any]) -> None:
    tags: list[str] = []
    for key in [key for key in metadata if str(key).lower() in ("tag", "tags")]:
        written = metadata.pop(key) or []
        tags += (
            map(str, written) if isinstance(written, list) else re.split(r"[\s,]+", str(written))
        )
    if tags:
        metadata["tags"] = list(dict.fromkeys(map(_tag, tags)))


def tidy_cells(notebook: NotebookNode) -> NotebookNode:
    """Spell each cell's tags in the usual way, whichever kind of file the notebook came from."""
    for cell in notebook.cells:
        _tidy_tags(cell.metadata)
    return notebook


def mistyped_tags(cell: NotebookNode) -> Iterator[str]:
    """A slip in a tag that removes something would publish that thing."""
    for tag in cell.metadata.get("tags", ()):
        if tag not in TAGS:
            for meant in difflib.get_close_matches(tag.lower(), REMOVING, n=1, cutoff=0.85):
                yield f"the tag `{tag}` removes nothing; did you mean `{meant}`?"


def _tag(written: str) -> str:
    usual = written.lower().replace("_", "-").replace(" ", "-")
    return usual if usual in TAGS else written


def install() -> None:
    recognise_more_notebooks(_is_notebook)
    extend_cell_finder(_add_rule)
    wrap_cell_reader(_read_cell)
