"""What a build's features share: its cache, its view of the files, and its way to stop."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from chalkbook.core.fingerprints import Fingerprints
from chalkbook.core.storage import Store, cache_folder

RESULTS = "chalkbook-results"
EXECUTED = "jupyter_execute"


class BuildStopped(SphinxError):
    """Errors have been logged, and going on would only add others that follow from them."""

    category = "The build stopped"


class BuildOutdated(SphinxError):
    """Under `serve`, a newer save has made the rest of this build pointless."""


@dataclass(frozen=True)
class Folders:
    site: Path  # where the author asked for the site
    build: Path  # usually _build

    @property
    def cache(self) -> Path:
        return cache_folder(self.build)

    @property
    def draft(self) -> Path:
        """Where Sphinx works. Its contents belong together, and are kept or discarded together."""
        return self.cache / "draft"


def work_in_private(app: Sphinx) -> None:
    """Point Sphinx at a folder of our own, from which the site is copied once it is made."""
    site, root = Path(app.outdir), Path(app.srcdir)
    # sphinx-build would keep its working files in the site, with all that the pages leave out.
    choices = [Path(app.doctreedir).parent, (root / "_build").resolve(), cache_folder(root)]
    build = next((one for one in choices if not one.is_relative_to(site)), root / "_build")
    vars(app)["chalkbook_folders"] = chosen = Folders(site, build)
    app.outdir = type(app.outdir)(chosen.draft / "site")
    app.doctreedir = type(app.doctreedir)(chosen.draft / "doctrees")


def folders(app: Sphinx) -> Folders:
    return vars(app)["chalkbook_folders"]


def store(app: Sphinx, name: str) -> Store:
    return Store(folders(app).cache / name)


def executed_notebook(env: BuildEnvironment, page: str) -> Path:
    """Where myst-nb leaves a page that has cells."""
    return folders(env.app).draft / EXECUTED / f"{page}.ipynb"


def results_folder(app: Sphinx) -> Path:
    chosen = app.config.nb_execution_cache_path or folders(app).cache
    return Path(app.srcdir, chosen, RESULTS)


@cache
def fingerprints(app: Sphinx) -> Fingerprints:
    # Made now, or the first build would see the folders above it appear as the pages ran.
    results_folder(app).mkdir(parents=True, exist_ok=True)
    ours = [folders(app).site, folders(app).cache, results_folder(app)]
    return Fingerprints(store(app, "state"), {str(path) for path in ours})


def settings_files(app: Sphinx) -> set[str]:
    return {str(app.srcdir / name) for name in ("_config.yml", "_toc.yml")}


def page_files(app: Sphinx) -> set[str]:
    return {str(app.env.doc2path(page)) for page in app.env.found_docs}


def book_text(app: Sphinx) -> set[str]:
    """The files that an author edits all day, and that cells seldom read."""
    return settings_files(app) | page_files(app)
