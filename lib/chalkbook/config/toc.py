"""Read _toc.yml as people type it, and give the line of each mistake in it."""

import contextlib
import difflib
import os
import posixpath
import re
from pathlib import Path
from typing import Any
from unicodedata import normalize

import yaml
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.util.matching import get_matching_files
from sphinx_external_toc.events import remove_suffix
from sphinx_external_toc.parsing import TOCTREE_OPTIONS, MalformedError, parse_toc_data

from chalkbook.config.settings import misnamed
from chalkbook.config.yaml_files import Faults, SettingsError, entries, read_yaml, repeats
from chalkbook.core import order

logger = logging.getLogger(__name__)

LISTS = ("parts", "chapters", "sections", "subtrees", "entries")
PAGES = ("root", "file")
OLD_FORMAT = (
    "this is a list, as before Jupyter Book 0.11. In the book's folder, "
    "run `jupyter-book toc migrate _toc.yml -o _toc.yml`"
)


def require_readable(path: Path) -> None:
    """Stop, before Sphinx starts, at a file that sphinx-external-toc would refuse."""
    if not path.is_file():
        hints = [f"rename {other.name} to {path.name}" for other in misnamed(path)]
        hints += [f"is the book in {toc.parent}?" for toc in sorted(path.parent.glob("*/_toc.yml"))]
        raise SettingsError(f"{path} is missing: {[*hints, 'is this the folder of a book?'][0]}")
    content = read_yaml(path, if_list=OLD_FORMAT)
    try:
        parse_toc_data(content)
    except (MalformedError, TypeError, ValueError) as error:
        message = str(error.args[0])
        line, message = next(_misshapen(path), (_line_of(message, path), message))
        raise SettingsError(f"{path}:{line}: {message}") from None


def listed_files(root: Path) -> list[Path]:
    """The files that a book's _toc.yml lists, in order, found without starting Sphinx."""
    toc = root / "_toc.yml"
    require_readable(toc)
    files: list[Path] = []
    for keys, value, line in entries(toc):
        if keys[-1] not in (*PAGES, "glob") or keys[0] == "meta":
            continue
        name = _tidy_name(value.value)
        if keys[-1] == "glob":
            patterns = [name.removesuffix(end) + end for end in (".md", ".ipynb", ".rst")]
            matches = get_matching_files(root, patterns, ["_build", ".*"])
            files += sorted(root / match for match in matches)
            continue
        page = root / name
        found = [f for f in page.parent.glob("*.*") if page in (f, f.with_suffix(""))]
        if not found:
            raise SettingsError(f"{toc}:{line}: there is no page `{value.value}`")
        files.append(min(found, key=lambda file: file.suffix != ".md"))
    return files


def _line_of(refusal: str, path: Path) -> int:
    """The parser names a place, such as '/chapters/0', and often a key within it."""
    place = re.search(r"@ '(.*?)'", refusal)
    start = tuple(filter(None, place[1].split("/"))) if place else ()
    within = {keys: line for keys, _, line in entries(path) if keys[: len(start)] == start}
    key = re.search(r"'(\w+)'(?= must| key value)|(?<=found: \{)'(\w+)'", refusal)
    named = [line for keys, line in within.items() if key and keys[-1] in key.groups()]
    return min(named or within.values(), default=1)


def _misshapen(path: Path) -> Faults:
    """The usual causes of a refusal, in plainer words than the parser's."""
    for keys, _, line in entries(path):
        if keys[-1].startswith("-"):
            yield line, "put a space after the dash"
    pages: dict[str, int] = {}
    for keys, value, line in entries(path):
        key, kind = keys[-1], value.tag.rpartition(":")[2]
        is_word = isinstance(value, yaml.ScalarNode)
        if key in (*LISTS, "options", "defaults", *PAGES) and kind == "null":
            yield line, f"`{key}:` is empty: fill it in, or remove it"
        elif key in (*PAGES, "title", "caption") and is_word and kind not in ("str", "null"):
            yield line, f'put `{value.value}` in quotes, so that it is text: "{value.value}"'
        elif key.isdigit() and keys[-2:-1] in (("chapters",), ("sections",)) and is_word:
            yield line, f"write `- file: {value.value.removeprefix('file:') or 'NAME'}`"
        elif key in PAGES and is_word and pages.setdefault(value.value, line) != line:
            yield line, f"`{value.value}` is already listed, on line {pages[value.value]}"
        elif keys in (("chapters",), ("parts",)) and "format" not in read_yaml(path):
            yield 1, "start the file with the line `format: jb-book`"


def _tidy_name(written: str) -> str:
    return posixpath.normpath(written.replace("\\", "/")).lstrip("/")


def _page_name(written: str, root: Path, config: Config) -> str:
    """Without `./` or backslashes. The suffix stays only if a file has it."""
    name = _tidy_name(written)
    return name if (root / name).is_file() else remove_suffix(name, config.source_suffix)


def _tidy(value: Any, key: str, root: Path, config: Config) -> Any:
    if isinstance(value, dict):
        return {key: _tidy(item, key, root, config) for key, item in value.items()}
    if isinstance(value, list):
        return [_tidy(item, key, root, config) for item in value]
    is_name = key in (*PAGES, "glob") and isinstance(value, str)
    return _page_name(value, root, config) if is_name else value


def _wrong_pages(path: Path, root: Path, config: Config) -> Faults:
    first: dict[str, int] = {}
    for keys, value, line in entries(path):
        if keys[-1] not in PAGES or keys[0] == "meta":
            continue
        name = remove_suffix(_page_name(value.value, root, config), config.source_suffix)
        if first.setdefault(name, line) != line:
            yield line, f"`{value.value}` is already listed, on line {first[name]}"
        elif name.startswith("../"):
            yield line, f"`{value.value}` is outside the book's folder"
        elif not any((root / f"{name}{suffix}").is_file() for suffix in config.source_suffix):
            yield line, f"there is no page `{value.value}`{_nearest(name, root, config)}"


def _nearest(name: str, root: Path, config: Config) -> str:
    page = root / name
    files = sorted({*page.parent.glob("*.*"), *root.glob("[!_.]*/*.*")})
    for file in files:
        if file.with_suffix("") == page and file.suffix not in config.source_suffix:
            return f"; rename {file.name} to end in {' or '.join(sorted(config.source_suffix))}"
        if file.stem != page.name and normalize("NFC", file.stem) == normalize("NFC", page.name):
            return "; its accents and the file's are stored differently, so type both names again"
    names = {
        (found := Path(os.path.relpath(file, root)).with_suffix("").as_posix()).lower(): found
        for file in files
        if file.suffix in config.source_suffix
    }
    close = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    return f"; did you mean `{names[close[0]]}`?" if close else ""


def _ignored_options(path: Path) -> Faults:
    found = {keys: line for keys, _, line in entries(path)}
    for keys, line in found.items():
        if keys[-1] == "options" and (*keys[:-1], "parts") in found:
            yield line, "`options` does nothing beside `parts`; did you mean `defaults`?"
        is_option = keys[-2:-1] in (("options",), ("defaults",)) or keys[-3:-2] == ("parts",)
        if is_option and keys[-1] not in TOCTREE_OPTIONS:
            for close in difflib.get_close_matches(keys[-1].lower(), TOCTREE_OPTIONS, 1, 0.75):
                yield line, f"`{keys[-1]}` is not an option; did you mean `{close}`?"


def _read(app: Sphinx, config: Config) -> None:
    root = Path(app.srcdir)
    path = root / config.external_toc_path
    faults = [*_wrong_pages(path, root, config), *_ignored_options(path), *repeats(path)]
    for line, message in sorted(faults):
        logger.error("%s", message, location=f"{path}:{line}")
    with contextlib.suppress(MalformedError):  # a page listed twice, and reported as such
        config.external_site_map = parse_toc_data(_tidy(read_yaml(path), "", root, config))
    config.master_doc = remove_suffix(config.external_site_map.root.docname, config.source_suffix)


def setup(app: Sphinx) -> None:
    if "sphinx_external_toc" in app.config.extensions:
        app.connect("config-inited", _read, priority=order.CHECK_TOC)
