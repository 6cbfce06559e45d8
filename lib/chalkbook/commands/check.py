"""`chalkbook check`: test the mathematics of pages, or single steps, without building."""

import sys
from pathlib import Path

from chalkbook.config.toc import listed_files
from chalkbook.config.yaml_files import SettingsError
from chalkbook.content.derivations.blocks import Block, derivation_steps
from chalkbook.content.derivations.markdown import UnreadablePage, read_blocks
from chalkbook.content.derivations.sources import Sources
from chalkbook.content.derivations.verdicts import problems
from chalkbook.core.fingerprints import LITTER, is_environment
from chalkbook.execution.kernel.bytecode import distrust_bytecode


class BadUse(Exception):
    """The command cannot do what it was asked. The message says why."""


def check(paths: list[Path], steps: list[str]) -> int:
    """Print each problem. Returns 0 if there is none, 1 if there is, and 2 if nothing could run."""
    distrust_bytecode()  # the book's worlds may have been edited a moment ago
    try:
        root = _book_of(paths)
        if not (root or paths or steps):
            raise BadUse("There is no _toc.yml here or above: name a page or a folder, or a --step")
        book = Sources(root)
        if root and not paths and not steps:
            paths = [root]
        files = [file for path in paths for file in _pages_in(path.resolve(), root)]
        chosen = {str(file): read_blocks(file) for file in files}
        if steps:
            chosen["--step"] = [_derivation(steps)]
    except (BadUse, SettingsError, UnreadablePage) as error:
        print(error, file=sys.stderr)
        return 2
    except OSError as error:
        print(f"{error.filename}: this cannot be read: {error.strerror}", file=sys.stderr)
        return 2

    book.add(chosen)
    judged = [(blocks, book.judge(page)) for page, blocks in chosen.items()]
    holding = sum(each["tested"] and not each["problem"] for _, page in judged for each in page)
    found = problems(judged, book.results)
    for place, message in found:
        print(f"{place}: {message}\n")
    print(f"Steps that hold: {holding}. Problems: {len(found)}.")
    return 1 if found else 0


def _book_above(path: Path) -> Path | None:
    """The nearest folder with a _toc.yml, at or above `path`."""
    path = path.resolve()
    return next((each for each in (path, *path.parents) if (each / "_toc.yml").exists()), None)


def _book_of(paths: list[Path]) -> Path | None:
    """The book that the paths are in, or else the one that the current folder is in."""
    for path in paths:
        if not path.exists():
            raise BadUse(f"{path}: there is no such file or folder")
    books = sorted({book for path in paths if (book := _book_above(path))})
    if len(books) > 1:
        raise BadUse(f"{books[0]} and {books[1]} are two books: check one at a time")
    return books[0] if books else _book_above(Path.cwd())


def _pages_in(path: Path, root: Path | None) -> list[Path]:
    """The Markdown pages that a path stands for. In a book, a folder means its listed pages."""
    if not path.is_dir():
        if path.suffix != ".md":
            raise BadUse(f"{path}: only Markdown (.md) pages can be checked without a build")
        return [path]
    if root and path.is_relative_to(root):
        files = [file for file in listed_files(root) if file.is_relative_to(path)]
    else:
        files = _markdown_under(path)
    for file in files:
        if file.suffix != ".md":
            print(f"{file}: note: this is not Markdown, so only a build checks it")
    if not files:
        raise BadUse(f"{path}: this folder has no page to check")
    return [file for file in files if file.suffix == ".md"]


def _markdown_under(folder: Path) -> list[Path]:
    if (folder / "_toc.yml").exists():  # its pages would be misread without its notation
        raise BadUse(f"{folder} is a book: check it on its own")
    files = []
    for path in sorted(folder.iterdir()):
        if LITTER.fullmatch(path.name) or is_environment(path):
            continue
        if path.is_file() and path.suffix == ".md":
            files.append(path)
        elif path.is_dir() and not path.is_symlink():
            files += _markdown_under(path)
    return files


def _derivation(lines: list[str]) -> Block:
    """The --step options as the lines of one derivation. They need no reasons."""
    steps = [step._replace(reason="given") for step in derivation_steps(lines, 1)]
    if len(steps) < len(lines):
        raise BadUse("--step needs a line of TeX, such as '(a + b)^2 = a^2 + 2ab + b^2'")
    return Block("derivation", steps, source="--step")
