"""Open a Jupyter Book project as a Sphinx application, set up as `jupyter-book build` would."""

import contextlib
import logging
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.util import console
from sphinx.util.docutils import docutils_namespace, patch_docutils

import stepcheck  # noqa: F401 (after `distrust_bytecode`, a checkout's would be compiled each time)
from chalkbook.config.settings import read_settings
from chalkbook.config.toc import require_readable
from chalkbook.config.yaml_files import SettingsError
from chalkbook.core import disks
from chalkbook.core.storage import cache_folder
from chalkbook.core.workspace import RESULTS
from chalkbook.execution.kernel.bytecode import distrust_bytecode
from chalkbook.site.rebuild.folder import lock


def sphinx_settings(root: Path) -> dict[str, Any]:
    toc, config = root / "_toc.yml", root / "_config.yml"
    require_readable(toc)
    written = read_settings(config)
    for folder in (written.get("sphinx", {}).get("local_extensions") or {}).values():
        sys.path.append(str((root / folder).resolve()))
    try:
        settings, _ = get_final_config(
            user_yaml=written,
            cli_config={"external_toc_path": toc.as_posix(), "latex_individualpages": False},
            sourcedir=root,
            validate=False,
        )
    except ValueError as error:
        raise SettingsError(f"{config}:1: {error}") from None
    if "chalkbook" not in settings["extensions"]:
        settings["extensions"].append("chalkbook")
    return settings


@contextlib.contextmanager
def open_book(
    root: Path,
    *,
    clean: bool = False,
    aside: str = "",
    errors: IO[str] = sys.stderr,
    **overrides: Any,
) -> Iterator[Sphinx]:
    """The application, ready for any number of calls to `build`.

    With `aside`, it works in that subfolder of the cache and leaves the site alone, though it
    shares the cells' results.
    """
    distrust_bytecode()
    console.nocolor()
    # Sphinx would make a thousand records for its debugging log, and then drop them.
    logging.getLogger("sphinx.sphinx").setLevel(logging.INFO)
    settings = sphinx_settings(root) | overrides
    build = root / "_build"
    lock(build)
    results = root / (settings.get("nb_execution_cache_path") or cache_folder(build))
    if clean:
        for folder in (cache_folder(build), results / RESULTS):
            _discard(folder)
    if aside:
        settings["nb_execution_cache_path"] = str(results)
        build = cache_folder(build) / aside
    with patch_docutils(None), docutils_namespace():
        app = Sphinx(
            root, None, build / "html", build / ".doctrees", "html", settings, None, errors
        )
        _show_progress()
        logging.getLogger("sphinx").handlers.insert(0, disks.StopAtFault())
        yield app


def _discard(cache: Path) -> None:
    if cache.is_symlink():  # the folder that it leads to may hold other things
        cache.unlink()
    shutil.rmtree(cache, ignore_errors=True)


def _show_progress() -> None:
    """Print our own few lines in place of Sphinx's many."""
    handler = logging.StreamHandler(sys.stdout)
    handler.addFilter(lambda record: record.levelno == logging.INFO)
    logging.getLogger("sphinx.chalkbook").addHandler(handler)


def describe(error: Exception, *folders: Path) -> str:
    """An error that stopped a command which writes to `folders`, for its user."""
    if fault := disks.fault_behind(error):
        return disks.explain(fault, *folders)
    if isinstance(error, SettingsError):
        return str(error)
    return f"{getattr(error, 'category', type(error).__name__)}: {error}"
