"""Build the pages that _toc.yml lists, and no others unless the book asks for them."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import docname_join, logging
from sphinx_external_toc.events import remove_suffix

from chalkbook.config.yaml_files import read_yaml
from chalkbook.core import order
from chalkbook.core.fingerprints import LITTER, is_environment

logger = logging.getLogger(__name__)

# Sphinx's mark for a page that is meant to stand outside the contents, in each kind of file.
ORPHAN = re.compile(
    rb'\A(\xef\xbb\xbf)?\s*---\s*\n((?!---).*\n)*?orphan:|^:orphan:|^ {1,4}"orphan": ', re.MULTILINE
)


def _skip_search(app: Sphinx, config: Config) -> None:
    # sphinx-external-toc would look through every folder, .venv too, for pages to leave out.
    config.external_toc_exclude_missing = False


def _orphans(root: Path, config: Config) -> Iterator[str]:
    listed = {remove_suffix(name, config.source_suffix) for name in config.external_site_map}
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [
            name
            for name in subfolders
            if not LITTER.fullmatch(name) and not is_environment(Path(folder, name))
        ]
        for path in (Path(folder, f) for f in files if f.endswith(tuple(config.source_suffix))):
            name = path.relative_to(root).as_posix()
            is_unlisted = remove_suffix(name, config.source_suffix) not in listed
            if is_unlisted and path.is_file() and ORPHAN.search(path.read_bytes()):
                yield name


def _list_pages(app: Sphinx, config: Config) -> None:
    never = [
        glob.escape(entry.name)
        for entry in os.scandir(app.srcdir)
        if entry.name in (".git", "node_modules") or is_environment(entry.path)
    ]
    config.exclude_patterns = [*config.exclude_patterns, *sorted(never), "_build", ".chalkbook"]
    settings = Path(app.srcdir, "_config.yml")
    only_listed = read_yaml(settings).get("only_build_toc_files") if settings.exists() else None
    # A book that has toctrees of its own, as autosummary makes, has to silence this warning.
    has_own_toctrees = logging.is_suppressed_warning("etoc", "toctree", config.suppress_warnings)
    if only_listed is False or (only_listed is None and has_own_toctrees):
        return
    site_map = config.external_site_map
    orphans = [] if only_listed else sorted(_orphans(Path(app.srcdir), config))
    names = [*map(glob.escape, [*site_map, *orphans]), *sorted(site_map.globs())]
    config.include_patterns = [
        name + suffix for name in names for suffix in ("", *config.source_suffix)
    ]


def _explain_links_to_unlisted(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    for link in doctree.findall(addnodes.pending_xref):
        if link.get("refdomain") == "doc":
            page = link["reftarget"]
        elif link.get("reftype") == "doc":
            page = docname_join(env.docname, link["reftarget"])
        else:
            continue
        files = (Path(app.srcdir, page + suffix) for suffix in app.config.source_suffix)
        if page not in env.found_docs and any(file.is_file() for file in files):
            logger.warning(
                "`%s` is not built: list it in _toc.yml, or put `orphan: true` in its front matter",
                page,
                location=link,
                type="myst" if link["reftype"] == "myst" else "ref",
                subtype="xref_missing" if link["reftype"] == "myst" else "doc",
            )


def setup(app: Sphinx) -> None:
    if "sphinx_external_toc" in app.config.extensions:
        app.connect("config-inited", _skip_search, priority=order.SKIP_PAGE_SEARCH)
        app.connect("config-inited", _list_pages, priority=order.LIST_PAGES)
        app.connect("doctree-read", _explain_links_to_unlisted)
