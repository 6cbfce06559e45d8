"""The files that pages are made from, beside their own text and their cells' results."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from jupyter_book.config import get_default_sphinx_config
from sphinx.application import Sphinx

from chalkbook.core.fingerprints import Snapshot, is_code_or_prose
from chalkbook.core.paths import signature
from chalkbook.core.storage import digest
from chalkbook.core.workspace import fingerprints, folders
from chalkbook.execution.session import session

# These tell Sphinx of each piece of code or prose that they read. Another extension may not.
KNOWN_EXTENSIONS = {
    *get_default_sphinx_config()["extensions"],
    *("chalkbook", "sphinx_jupyterbook_latex", "sphinx_multitoc_numbering", "sphinxcontrib.bibtex"),
}
COPIED_WHOLE = ("html_static_path", "html_extra_path", "html_theme_path", "templates_path")


def counts_only_where_used(app: Sphinx, paths: set[str]) -> set[str]:
    """The files among these whose content matters only to a page that reads or includes them."""
    if set(app.config.extensions) - KNOWN_EXTENSIONS or app.config.setup:
        return set()
    named = (app.confdir / path for name in COPIED_WHOLE for path in app.config[name])
    copied = tuple(map(os.path.abspath, named))
    return {path for path in paths if is_code_or_prose(path) and not path.startswith(copied)}


def project_digest(app: Sphinx) -> str:
    """A hash of the project's files. When it changes, every page is read again."""
    cache = session(app).cache
    by_use = cache.text | counts_only_where_used(app, cache.now.code_and_prose())
    return digest([cache.now.digest_without(by_use), sorted(cache.now.keys() & by_use)])


class Moment(NamedTuple):
    """When reading began, and the project's files as they then were."""

    time: float
    files: Snapshot

    @classmethod
    def now(cls, app: Sphinx) -> "Moment":
        return cls(time.time_ns(), session(app).cache.now)


def included_in(app: Sphinx, page: str, reading: Moment) -> Snapshot:
    """The files that a page includes or shows, as they were when it was read."""

    def as_read(path: str) -> str | None:
        if known := reading.files.get(path):
            return known
        # A file outside the project was not hashed before it was read, and may have changed since.
        content, (_, saved, *_) = fingerprints(app).of(path), signature(path) or [0, 0]
        is_ours = Path(path).resolve().is_relative_to(folders(app).cache)
        return "saved since" if reading.time < saved < time.time_ns() and not is_ours else content

    paths = (str(app.srcdir / path) for path in app.env.dependencies.get(page, ()))
    return {path: as_read(path) for path in paths}
