"""Files that pages bring to the site. Each is there for as long as some page needs it.

A feature that has scripts or styles owns a folder of the site. Its `setup` calls `ship` to say
what goes in the folder, and it calls `link` or `require` as a page that uses it is being read.
"""

import filecmp
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from chalkbook.core import order
from chalkbook.core.storage import digest, write_whole
from chalkbook.core.workspace import folders

FOLDER = "_files"
STYLESHEET = '<link rel="stylesheet" href="{}">\n'
SCRIPT = '<script defer src="{}"></script>\n'
Files = Mapping[str, Path | bytes]


@dataclass
class Needs:
    """What one page needs: folders, with what it asks of each, and the tags that load files."""

    folders: dict[str, set[str]] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)


def require(env: BuildEnvironment, folder: str, *names: str) -> None:
    """Keep a folder in the site for the page being read. `ship` hears of the names."""
    _needs(env).folders.setdefault(folder, set()).update(names)


def link(env: BuildEnvironment, *paths: str, script: str = SCRIPT) -> None:
    """Have the page being read load stylesheets and scripts, given from the site's root."""
    for path in paths:
        require(env, path.partition("/")[0])
        _needs(env).tags[path] = STYLESHEET if path.endswith(".css") else script


def publish(env: BuildEnvironment, data: bytes, suffix: str) -> str:
    """Add a file, named by its content, to the page being read. Returns its path in the site."""
    name = digest(data) + suffix
    if not (kept := folders(env.app).draft / FOLDER / name).exists():
        write_whole(kept, data)
    require(env, FOLDER, name)
    return f"{FOLDER}/{name}"


def ship(app: Sphinx, folder: str, contents: Callable[[Sphinx, set[str]], Files]) -> None:
    """After each build, fill a folder from all the names that pages require, or remove it."""

    def update(app: Sphinx, error: Exception | None) -> None:
        if error or app.builder.format != "html":
            return
        pages = [needs for page, needs in _by_page(app.env).items() if page in app.env.found_docs]
        asked = [needs.folders[folder] for needs in pages if folder in needs.folders]
        _mirror(Path(app.outdir, folder), contents(app, set().union(*asked)) if asked else {})

    app.connect("build-finished", update)
    app.connect("chalkbook-ship-now", partial(update, error=None))


def by_name(*files: Path) -> dict[str, Path | bytes]:
    return {file.name: file for file in files}


def _mirror(folder: Path, files: Files) -> None:
    """Make a folder hold just these files, touching none that is already right."""
    if not files:
        shutil.rmtree(folder, ignore_errors=True)
    for file in folder.glob("*"):
        if file.name not in files:
            file.unlink()
    for name, source in files.items():
        target = folder / name
        if isinstance(source, bytes):
            if not target.exists() or target.read_bytes() != source:
                write_whole(target, source)
        elif not target.exists() or not filecmp.cmp(source, target):
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target)


def _needs(env: BuildEnvironment) -> Needs:
    return env.temp_data.setdefault("chalkbook_needs", Needs())


def _by_page(env: BuildEnvironment) -> dict[str, Needs]:
    return vars(env).setdefault("chalkbook_files", {})


def _note(app: Sphinx, doctree: nodes.document) -> None:
    _by_page(app.env)[app.env.docname] = _needs(app.env)


def _add_tags(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if doctree is None:
        return
    shown = sorted(app.env.found_docs) if app.builder.name == "singlehtml" else [page]
    tags: dict[str, str] = {}
    for each in shown:
        tags |= _by_page(app.env).get(each, Needs()).tags
    for path, tag in tags.items():
        context["metatags"] += tag.format(context["pathto"](path, True))


def _published(app: Sphinx, names: set[str]) -> Files:
    return {name: folders(app).draft / FOLDER / name for name in names}


def setup(app: Sphinx) -> None:
    app.add_event("chalkbook-ship-now")  # `serve` hands out a page before the build has ended
    app.connect("doctree-read", _note, priority=order.NOTE_FINISHED_PAGE)
    app.connect("html-page-context", _add_tags)
    ship(app, FOLDER, _published)
