"""Sphinx's HTML builder, less the traces of earlier builds that it would leave in the site."""

import functools
from pathlib import Path
from typing import Any

from sphinx.builders.html import StandaloneHTMLBuilder


class RepeatableBuilder(StandaloneHTMLBuilder):
    book_assets: list[Any] = []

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
        index.lang.stem = functools.cache(index.lang.stem)  # type: ignore[method-assign]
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
