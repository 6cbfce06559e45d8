"""The files and environment variables that a page's strings name.

Python hears of no file that a C library or another program opens. But the page must have given
that file's name, in its code, in a variable or in a command.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

# A word of a command or of SQL, such as ../prices.csv.
WORD = re.compile(r"""[^\s'"=,;()<>|]{2,}""")
CAPITALS = re.compile(r"[A-Z][A-Z0-9_]+")
IN_SHELL = re.compile(r"\$\{?(\w+)")
LONGEST_TEXT = 20_000
LONGEST_LIST = 1_000


def strings_in(value: Any, depth: int = 2) -> Iterator[str]:
    """The strings and paths in a value, a small collection or compiled code."""
    if isinstance(value, CodeType):
        for constant in value.co_consts:
            yield from strings_in(constant)
    elif isinstance(value, str | bytes | os.PathLike):
        if len(text := os.fsdecode(value)) <= LONGEST_TEXT:
            yield text
    elif depth and type(value) in (list, tuple, set, dict) and len(value) <= LONGEST_LIST:
        for item in list(value.values() if isinstance(value, dict) else value):
            yield from strings_in(item, depth - 1)


def _may_be_path(text: str) -> bool:
    return "." in text or "/" in text or "\\" in text


def paths_named(strings: Iterable[str]) -> tuple[set[str], set[str]]:
    """The files and the folders named. A file may be named by a pattern, or in two parts."""
    words: set[str] = set()
    for text in filter(_may_be_path, strings):
        if inside := set(filter(_may_be_path, WORD.findall(text))):
            words |= inside | {text} if len(text) < 1_000 else inside
    words = {os.path.expanduser(word) for word in words if "\0" not in word}  # noqa: PTH111
    folders = set(filter(os.path.isdir, words))
    names = [word for word in words if os.path.splitext(word)[1]]  # noqa: PTH122
    joined = {os.path.join(folder, name) for folder in folders for name in names}  # noqa: PTH118
    patterns = [name for name in names if "*" in name and not name.startswith(("/*", "*/"))]
    matched = {path for pattern in patterns for path in glob.glob(pattern)}  # noqa: PTH207
    return set(filter(os.path.isfile, words | joined | matched)), folders


def variables_named(strings: Iterable[str]) -> set[str]:
    found = {name for text in strings for name in IN_SHELL.findall(text)}
    found |= set(filter(CAPITALS.fullmatch, strings)) | (set(strings) & os.environ.keys())
    return found - {"_"}  # a shell sets that to the program that it starts
