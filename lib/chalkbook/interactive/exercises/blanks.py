"""Blanks in an exercise's parsed text, which are filled once its values have been computed."""

import re
from collections.abc import Mapping

from docutils import nodes

PLACEHOLDER = re.compile(r"<<(.+?)>>")
# Private-use characters pass through Markdown and TeX untouched.
BLANK = re.compile("\ue000(\\w+)\ue001")
AFTER_OPERATOR = re.compile(r"([-+]|\\cdot|\\times|\\pm|[\d\ue001])\s*$")

Values = Mapping[str, str | list[str]]


def blank(name: str | int) -> str:
    return f"\ue000{name}\ue001"


class Blanks:
    """Replaces each <<expression>> with a numbered blank, so that the text can be parsed.

    `lines` maps each expression to the line where it first appears, in the order of the numbers.
    """

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}

    def mark(self, lines: list[str], start: int) -> list[str]:
        for number, line in enumerate(lines, start):
            for expression in PLACEHOLDER.findall(line):
                self.lines.setdefault(expression, number)
        names = list(self.lines)
        return [PLACEHOLDER.sub(lambda found: blank(names.index(found[1])), s) for s in lines]


def fill(node: nodes.Element, values: Values) -> None:
    """Put the values into the blanks. A table row that holds a list is repeated for each item."""
    for row in list(node.findall(nodes.row)):
        used = {name: values[name] for name in BLANK.findall(row.astext())}
        columns = {name: value for name, value in used.items() if isinstance(value, list)}
        if columns and isinstance(row.parent, nodes.tbody):
            rows = [row.deepcopy() for _ in range(max(map(len, columns.values())))]
            for index, copy in enumerate(rows):
                _fill_text(
                    copy, used | {key: all[index : index + 1] for key, all in columns.items()}
                )
            row.replace_self(rows)
    _fill_text(node, values)


def _fill_text(node: nodes.Element, values: Values) -> None:
    for text in [text for text in node.findall(nodes.Text) if BLANK.search(text)]:
        parent = text.parent
        filled = BLANK.sub(lambda found: _written(found, values, parent), text)  # noqa: B023
        parent.replace(text, nodes.Text(filled))
        parent.rawsource = parent.astext()


def _written(found: re.Match[str], values: Values, parent: nodes.Element) -> str:
    value = values[found[1]]
    items = value if isinstance(value, list) else [value]
    if isinstance(parent, nodes.literal | nodes.literal_block):
        return ", ".join(items)
    if not isinstance(parent, nodes.math | nodes.math_block):
        return ", ".join(re.sub(r"^-(?=\d)", "−", item) for item in items)
    text = r",\allowbreak\ ".join(item.replace(",", "{,}").replace("%", r"\%") for item in items)
    before, after = found.string[: found.start()], found.string[found.end() :]
    needs_brackets = AFTER_OPERATOR.search(before) or after.lstrip().startswith("^")
    return f"({text})" if text.startswith("-") and len(items) == 1 and needs_brackets else text
