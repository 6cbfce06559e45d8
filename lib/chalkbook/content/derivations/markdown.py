"""A page's blocks straight from its Markdown, for when there is no doctree to take them from."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from myst_parser.config.main import MdParserConfig

from chalkbook.content.derivations.blocks import PROVABLE, Block, derivation_steps, display_step
from chalkbook.content.markdown.syntax import extend

STATEMENTS = (*PROVABLE, "definition", "example", "assumption")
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
        line = error.object[: error.start].count(b"\n") + 1
        raise UnreadablePage(f"{path}:{line}: save this file as UTF-8") from None
    blocks: list[Block] = []
    for block in _scan(text, 1, "", "", blocks):
        block.source = str(path)
        if block.kind in PROVABLE and not block.label:
            block.label = f"{path}#{len(blocks)}"
        blocks.append(block)
    return blocks


def _scan(text: str, start: int, inside: str, theorem: str, before: list[Block]) -> Iterator[Block]:
    def block(kind: str, steps: list, label: str) -> Block:
        return Block(kind, steps, label.lower(), theorem=theorem, in_proof=inside == "proof")

    for token in _parser().parse(text):
        line = start + (token.map or [0])[0]
        if token.type == "heading_open":
            yield Block("heading")
        elif token.type.startswith("math_block"):
            yield block("display", [display_step(token.content, line, inside)], token.info)
        elif token.type.endswith("fence") and (found := re.match(r"\s*\{(.+?)\}", token.info)):
            name, lines, options = found[1], token.content.split("\n"), {}
            while lines and (option := OPTION.fullmatch(lines[0])):
                options[option[1]], lines, line = option[2].strip(), lines[1:], line + 1
            body, label = "\n".join(lines), options.get("label", "")
            if name == "derivation":
                yield block(name, derivation_steps(lines, line + 1), label)
            elif name == "math":
                yield block("display", [display_step(body, line + 1, inside)], label)
            elif name in STATEMENTS:
                assumes = re.findall(r"[^\s,]+", options.get("assumes", options.get("tag", "")))
                yield (statement := Block(name, label=label.lower(), assumes=tuple(assumes)))
                stated = statement.label if name in PROVABLE else ""
                yield from _scan(body, line + 1, name, stated, before)
            elif name == "proof":
                last = next((b.label for b in reversed(before) if b.kind in PROVABLE), "")
                yield from _scan(body, line + 1, name, options.get("of", last).lower(), before)
            elif name not in VERBATIM:
                yield from _scan(body, line + 1, inside, theorem, before)
