"""A page's blocks straight from its Markdown, for when there is no doctree to take them from."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from myst_parser.config.main import MdParserConfig

from chalkbook.config.yaml_files import line_of_bad_byte
from chalkbook.content.derivations.blocks import PROVABLE, Block, Context, derivation_steps
from chalkbook.content.markdown.syntax import extend
from chalkbook.content.theorems.directives import STATEMENTS, tag_list

VERBATIM = ("code", "code-block", "code-cell", "raw", "eval-rst")
OPTION = re.compile(r"\s*:([\w-]+):\s*(.*)")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt().use(front_matter_plugin).use(colon_fence_plugin).enable("table")
    return extend(parser, MdParserConfig())


class UnreadablePage(ValueError):
    """A file that is not text. The message starts with its name and line."""


def read_blocks(path: Path) -> list[Block]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnreadablePage(f"{path}:{line_of_bad_byte(error)}: save this file as UTF-8") from None
    blocks: list[Block] = []
    _scan(text, 1, Context(), str(path), blocks)
    return blocks


def _scan(text: str, start: int, context: Context, source: str, blocks: list[Block]) -> None:
    """Add to `blocks` those in `text`, which begins on line `start` of the file `source`."""
    for token in _parser().parse(text):
        line = start + (token.map or [0])[0]
        if token.type == "heading_open":
            blocks.append(Block("heading"))
        elif token.type.startswith("math_block"):
            blocks.append(context.display(token.content, line, token.info, source))
        elif token.type.endswith("fence") and (found := re.match(r"\s*\{(.+?)\}", token.info)):
            name, lines, options = found[1], token.content.split("\n"), {}
            while lines and (option := OPTION.fullmatch(lines[0])):
                options[option[1]], lines, line = option[2].strip(), lines[1:], line + 1
            body, label = "\n".join(lines), options.get("label", "")
            if name == "derivation":
                blocks.append(context.derivation(derivation_steps(lines, line + 1), label, source))
            elif name == "math":
                blocks.append(context.display(body, line + 1, label, source))
            elif name in STATEMENTS:
                assumes = tag_list(options.get("assumes", options.get("tag")))
                # A proof finds its theorem by label, so every theorem needs one.
                made_up = f"{source}#{len(blocks)}" if name in PROVABLE else ""
                blocks.append(Block(name, label=label.lower() or made_up, assumes=tuple(assumes)))
                _scan(body, line + 1, Context.of_statement(blocks[-1]), source, blocks)
            elif name == "proof":
                last = next((b.label for b in reversed(blocks) if b.kind in PROVABLE), "")
                theorem = options.get("of", "").lower() or last
                _scan(body, line + 1, Context.of_proof(theorem), source, blocks)
            elif name not in VERBATIM:
                _scan(body, line + 1, context, source, blocks)
