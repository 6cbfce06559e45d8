"""Read _config.yml and _toc.yml, knowing the line of everything in them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Keys = tuple[str, ...]
Faults = Iterator[tuple[int, str]]
Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

# What to do about the commonest of PyYAML's complaints.
REMEDIES = {
    "mapping values are not allowed": "put text that holds a colon in quotes, or mend the indent",
    "cannot start any token": "use no tab or ``` line; quote text that starts with @ or %",
    "did not find expected": "look at the indent and the quotes, here and on the line before",
}


class SettingsError(Exception):
    """A settings file that cannot be used. The message starts with its name and line."""


def line_of_bad_byte(error: UnicodeDecodeError) -> int:
    return error.object[: error.start].count(b"\n") + 1


def explain(error: yaml.MarkedYAMLError, text: str = "") -> tuple[int, str]:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if found := re.search(r"^[ -]*(\w+: ?)?\xa0", text, re.MULTILINE):
        line = text.count("\n", 0, found.start()) + 1
        return line, "this line has a no-break space, as pasted text may: type a plain one"
    remedy = "".join(f"; {how}" for words, how in REMEDIES.items() if words in str(error.problem))
    return line, f"this is not valid YAML: {error.problem}{remedy}"


def read_yaml(path: Path, if_list: str = "") -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        content = yaml.load(text, Loader)
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path}:{line_of_bad_byte(error)}: save this file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        raise SettingsError("{}:{}: {}".format(path, *explain(error, text))) from None
    except yaml.YAMLError as error:
        raise SettingsError(f"{path}:1: this is not valid YAML: {error}") from None
    if isinstance(content, list) and if_list:
        raise SettingsError(f"{path}:1: {if_list}")
    if not isinstance(content, dict | None):
        raise SettingsError(f"{path}:1: expected lines of the form `key: value`")
    return content or {}


def entries(path: Path) -> Iterator[tuple[Keys, yaml.Node, int]]:
    """Every value of a file, with the keys and list positions that lead to it, and its line."""

    def walk(node: yaml.Node, above: Keys) -> Iterator[tuple[Keys, yaml.Node, int]]:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                yield (*above, str(key.value)), value, key.start_mark.line + 1
                yield from walk(value, (*above, str(key.value)))
        elif isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                yield (*above, str(index)), item, item.start_mark.line + 1
                yield from walk(item, (*above, str(index)))

    return walk(yaml.compose(path.read_text(encoding="utf-8-sig"), Loader), ())


def repeats(path: Path) -> Faults:
    """YAML keeps the last of two equal keys, and says nothing."""
    first: dict[Keys, tuple[int, Any]] = {}
    for keys, value, line in entries(path):
        then, old = first.setdefault(keys, (line, value.value))
        if old != value.value and not keys[-1].isdigit():
            yield line, f"`{keys[-1]}` is given again, which would undo line {then}"
