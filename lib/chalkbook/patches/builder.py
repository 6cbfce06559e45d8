"""Sphinx's HTML builder, opened up so that it can write a few pages and leave no trace of the last
build. Sphinx offers only "write what is newer than its output", so this uses its private parts.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from docutils import nodes
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.util.parallel import SerialTasks

Doctrees = Callable[[str], Any]


@contextmanager
def doctrees_from(env: BuildEnvironment, source: Doctrees) -> Iterator[None]:
    """Answer `env.get_doctree` from another source. Sphinx unpickles a whole page for each call."""
    outer = vars(env).get("get_doctree")
    vars(env)["get_doctree"] = source
    try:
        yield
    finally:
        del vars(env)["get_doctree"]
        if outer:
            vars(env)["get_doctree"] = outer


def forget_doctrees(env: BuildEnvironment) -> None:
    """Sphinx keeps the pages that it has loaded, even after it has read them again."""
    vars(env).pop("master_doctree", None)
    env._pickled_doctree_cache.clear()


class HtmlBuilder(StandaloneHTMLBuilder):
    book_assets: list[Any] = []
    finishers: list[Any] = []
    stems: Callable[[str], str] | None = None

    def begin(self) -> None:
        """What Sphinx's own `build` sets up, and what it would carry over from the last one."""
        self.finish_tasks, self.images = SerialTasks(), {}
        self.to_index: list[tuple[str, nodes.document, str]] = []
        self.finishers = self.finishers or [
            one._replace(handler=self._showing_stock_class(one.handler))
            for one in self.events.listeners["build-finished"]
        ]
        self.events.listeners["build-finished"] = self.finishers

    def _showing_stock_class(self, finisher: Any) -> Any:
        """Some extensions, such as rediraffe, do nothing unless the builder's class is Sphinx's."""

        @functools.wraps(finisher)
        def finish(app: Any, error: Exception | None) -> None:
            ours, app.builder.__class__ = type(self), StandaloneHTMLBuilder
            try:
                finisher(app, error)
            finally:
                app.builder.__class__ = ours

        return finisher if finisher.__module__.startswith("chalkbook") else finish

    def finish_only_in(self, module: str) -> None:
        """After a build that stopped, other handlers would take the site for a finished one."""
        ours = [one for one in self.finishers if one.handler.__module__ == module]
        self.events.listeners["build-finished"] = ours

    def update_environment(self, outlines: Doctrees | None) -> set[str]:
        """Emit "env-get-updated", but number the book only if given its pages' outlines.

        Returns the pages that extensions ask to have written.
        """
        pages: set[str] = set()
        for listener in sorted(self.events.listeners["env-get-updated"], key=lambda x: x.priority):
            owner = getattr(listener.handler, "__self__", None)
            if not isinstance(owner, TocTreeCollector):
                pages.update(listener.handler(self.app, self.env) or ())
            elif outlines:
                owner.__init__()  # type: ignore[misc]  # sphinx-external-toc counts on from last time
                with doctrees_from(self.env, outlines):
                    listener.handler(self.app, self.env)
        return pages & self.env.found_docs

    def resolve_numbers_from(self, outlines: Doctrees) -> None:
        """Sphinx loads the target's whole page for each {numref}, to learn the target's kind."""
        domain = self.env.get_domain("std")
        resolve = type(domain)._resolve_numref_xref  # type: ignore[attr-defined]

        def from_outline(env: BuildEnvironment, *arguments: Any) -> Any:
            with doctrees_from(env, lambda page: SimpleNamespace(ids=outlines(page).ids)):
                return resolve(domain, env, *arguments)

        vars(domain)["_resolve_numref_xref"] = from_outline

    def write_page(self, page: str) -> None:
        self._write_serial([page])

    def _get_local_toctree(self, docname: str, collapse: bool = True, **options: Any) -> str:
        """A theme's sidebar. Sphinx copies all headings, even to list only the titles."""
        with self.while_listing_titles() if options.get("titles_only") else nullcontext():
            return super()._get_local_toctree(docname, collapse, **options)

    def while_listing_titles(self) -> AbstractContextManager[None]:
        return nullcontext()

    def index_page(self, pagename: str, doctree: nodes.document, title: str) -> None:
        """This can wait until a reader has the page."""
        self.to_index.append((pagename, doctree, title))

    def index_written_pages(self) -> None:
        while self.to_index:
            super().index_page(*self.to_index.pop())

    def prepare_writing(self, docnames: set[str]) -> None:
        # Sphinx would take single pages' scripts and styles for the whole book's.
        registry = self.app.registry
        lists: list[Any] = [self._css_files, self._js_files, registry.css_files, registry.js_files]
        self.book_assets = self.book_assets or [assets[:] for assets in lists]
        for assets, at_first in zip(lists, self.book_assets, strict=True):
            assets[:] = at_first
        super().prepare_writing(docnames)

    def write_buildinfo(self) -> None:
        """Not written: it holds a hash of the builder's paths, and nothing here reads it."""

    def load_indexer(self, docnames: Any) -> None:
        """The search index lives on the environment. Drop the pages about to be written."""
        index = self.indexer
        assert index
        self.stems = self.stems or functools.cache(index.lang.stem)
        index.lang.stem = self.stems  # type: ignore[assignment, method-assign]
        dropped = set(docnames) | (set(index._titles) - self.env.found_docs)
        for table in (index._titles, index._filenames, index._all_titles, index._index_entries):
            for page in dropped:
                table.pop(page, None)  # type: ignore[attr-defined]
        for mapping in (index._mapping, index._title_mapping):
            for word, pages in list(mapping.items()):
                pages -= dropped
                if not pages:
                    del mapping[word]
        index._objtypes.clear()
        index._objnames.clear()

    def dump_search_index(self) -> None:
        if self.indexer:
            self.indexer._index_entries = dict(sorted(self.indexer._index_entries.items()))
            text = self.indexer_format.dumps(self.indexer.freeze())
            Path(self.outdir, self.searchindex_filename).write_text(text, encoding="utf-8")
