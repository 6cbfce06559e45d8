"""An HTML builder whose every rebuild equals a clean build.

It reads the pages that changed, and compares the `facts` that pages show one another with those of
the last build. If only titles, numbers or labels differ, it writes the pages that looked those up.
If anything else does, it cannot know who depends on it, so it reads and writes the whole book.
"""

import filecmp
import math
import shutil
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.util import logging
from sphinx.util.build_phase import BuildPhase

from chalkbook.core.fingerprints import Snapshot
from chalkbook.core.reporting import report
from chalkbook.core.storage import digest
from chalkbook.core.workspace import BuildOutdated, BuildStopped, fingerprints
from chalkbook.execution.session import session
from chalkbook.patches.builder import HtmlBuilder, forget_doctrees
from chalkbook.site.rebuild import facts, inputs, lookups
from chalkbook.site.rebuild.folder import build_folder
from chalkbook.site.rebuild.outlines import outline_of, outlines, tree_of

logger = logging.getLogger(__name__)

NUMBERED_TABLES = ("titles", "longtitles", "tocs", "toc_secnumbers", "toc_fignumbers")


@dataclass
class State:
    """What the draft of the site was made from, and what is left to do."""

    # Files that extensions put in the site as Sphinx started, and will not put there again.
    initial_files: set[str]
    # Of scripts and styles as they were when every page was written, for the links to them.
    checksums: dict[str, str] = field(default_factory=dict)
    project: str | None = None
    # Writing a page may alter its facts, as sphinx-exercise does. Reading it puts them back.
    facts_as_read: facts.Facts = field(default_factory=dict)
    facts_as_written: facts.Facts = field(default_factory=dict)
    writing_alters_facts: bool = True
    # For each page that was read without a fault, the files that it includes.
    includes: dict[str, Snapshot] = field(default_factory=dict)
    names: dict[str, set[tuple[str, Any]]] = field(default_factory=dict)
    taken: dict[str, lookups.Lookups] = field(default_factory=dict)
    pictures: dict[str, set[str]] = field(default_factory=dict)
    navigation: str = ""
    # The pages that are yet to be written, and whether the indexes and the search page are.
    pending: set[str] = field(default_factory=set)
    lacks_indexes: bool = False

    def repeated_names(self) -> set[tuple[str, Any]]:
        counts = Counter(name for names in self.names.values() for name in names)
        return {name for name, count in counts.items() if count > 1}


class Builder(HtmlBuilder):
    is_whole = False
    # A build stops at a fault that would only cause others, or when a newer save has outdated it.
    was_stopped = was_outdated = False
    reading_began = inputs.Moment(math.inf, {})
    written: list[str] = []

    @property
    def state(self) -> State:
        if "chalkbook_state" not in vars(self.env):
            vars(self.env)["chalkbook_state"] = State(build_folder(self.app).site_files())
        return vars(self.env)["chalkbook_state"]

    def init(self) -> None:
        super().init()
        self.just_read: set[str] = set()  # for a single page, Jupyter Book reads before it builds

    def get_outdated_docs(self) -> Any:
        return []  # Sphinx would go by time stamps

    def build(self, docnames: Any, summary: Any = None, method: Any = "update") -> None:  # type: ignore[misc]
        report(self.app).begin()
        build_folder(self.app).begin()
        filecmp.clear_cache()
        self.begin()
        self.is_whole, self.was_stopped, self.was_outdated = method != "update", False, False
        self.written, self.just_read = [], set()
        try:
            self._read()
            self._write()
        except (BuildStopped, BuildOutdated) as stop:
            self.was_stopped, self.was_outdated = True, isinstance(stop, BuildOutdated)
            self.finish_only_in(str(__package__))

    # Reading

    def outdated(self, added: set[str], removed: set[str]) -> set[str]:
        """Called as reading starts, once the cells have run and written their files."""
        state, files = self.state, fingerprints(self.app)
        self.reading_began, self.project = (
            inputs.Moment.now(self.app),
            inputs.project_digest(self.app),
        )
        if self.is_whole or added or removed or self.project != state.project:
            self.is_whole = True
            for each_page in (state.includes, state.names, state.taken, state.pictures):
                each_page.clear()
            state.pending.clear()
            build_folder(self.app).clear_site(keep=state.initial_files)
            # Sphinx forgets a page only as it rereads it, so a label that moved would seem double.
            for page in self.env.found_docs & set(self.env.all_docs):
                self.events.emit("env-purge-doc", self.env, page)
                self.env.clear_doc(page)
        state.project = None  # until reading ends, so that a build that stops in it starts afresh
        return {
            page
            for page in self.env.found_docs
            if page not in state.includes
            or any(files.of(path) != then for path, then in state.includes[page].items())
        }

    def write_doctree(self, docname: str, doctree: nodes.document, **options: Any) -> None:  # type: ignore[misc, override]
        """Sphinx calls this as it finishes reading each page."""
        outlines(self.env)[docname] = outline_of(self.env, docname, doctree)
        self.state.names[docname] = lookups.names_defined(self.env, docname)
        self.state.includes.pop(docname, None)
        self.just_read.add(docname)
        if docname not in session(self.app).unfinished:  # such a page is stored once it is finished
            super().write_doctree(docname, doctree, **options)

    def _read(self) -> None:
        state = self.state
        repeated = state.repeated_names()
        with logging.pending_warnings() as warnings:
            pages = self._read_changes()
            now = facts.shared_facts(self.env) if pages else {}
            changed = facts.changes(now, state.facts_as_read, state.facts_as_written) if now else ()
            if pages and not self.is_whole and not self._can_follow(set(changed), repeated):
                warnings.clear()  # type: ignore[attr-defined]
                self.is_whole = True
                pages, now = self._read_changes(), facts.shared_facts(self.env)
        if changed or self.is_whole:
            state.facts_as_read = state.facts_as_written = now
            state.lacks_indexes = True
            pages |= {page for page, own in state.taken.items() if lookups.takes_any(own, changed)}
        state.pending |= pages
        state.project = self.project

    def _read_changes(self) -> set[str]:
        env = self.env
        before = {page: outline.everything for page, outline in outlines(env).items()}
        numbered = {name: dict(getattr(env, name)) for name in NUMBERED_TABLES}
        self.app.phase = BuildPhase.READING
        if not (pages := set(self.read())):
            return pages
        forget_doctrees(env)
        if self.is_whole or any(outlines(env)[page].everything != before[page] for page in pages):
            pages |= self.update_environment(partial(tree_of, env))
        else:
            for name, values in numbered.items():  # reading a page took its numbers away
                getattr(env, name).update(values)
            pages |= self.update_environment(None)
        self.app.phase = BuildPhase.CONSISTENCY_CHECK
        env.check_consistency()
        return pages

    def _can_follow(self, changed: set[tuple[str, Any]], repeated: set[tuple[str, Any]]) -> bool:
        """Whether the pages' lookups show all that these changes can reach."""
        repeated |= self.state.repeated_names()
        if changed:
            # Which page has a repeated name depends on the order in which they were read.
            is_known = {name for name, _ in changed} <= {
                *lookups.tables(self.env),
                lookups.TOC_TITLES,
            }
            return is_known and not repeated and not self.state.writing_alters_facts
        # A repeated label is reported as its pages are read, and is a fault once a page uses it.
        pages = self.just_read if repeated else ()
        files = (
            Path(f) for page in pages for f in (self.env.doc2path(page), *self.included_in(page))
        )
        texts = (file.read_text("utf-8", "replace").lower() for file in files if file.is_file())
        return not any(str(name).lower() in text for text in texts for _, name in repeated)

    # Writing

    def _write(self) -> None:
        state = self.state
        if not (state.pending or state.lacks_indexes):
            return
        self.app.phase = BuildPhase.RESOLVING
        self.events.emit("write-started", self)
        # Our theme gathers the contents once, so no page is seen to look them up.
        navigation = repr(vars(self).get("book_parts"))
        if navigation != state.navigation:
            state.navigation, state.pending = navigation, set(self.env.found_docs)
        self.written = sorted(state.pending)
        logger.info(f"writing {len(self.written)} of {len(self.env.found_docs)} pages")
        self.prepare_writing(set(self.written))
        self.resolve_numbers_from(partial(tree_of, self.env))
        if self.is_whole:
            self.copy_assets()
        else:
            shutil.rmtree(Path(self.outdir, "_downloads"), ignore_errors=True)
            self.copy_download_files()
        self._write_pending()
        if state.lacks_indexes:
            self.finish()
            state.facts_as_written = facts.shared_facts(self.env)
            state.writing_alters_facts = state.facts_as_written != state.facts_as_read
            state.lacks_indexes = False
        else:
            self.dump_search_index()

    def _write_pending(self) -> None:
        state = self.state
        while True:
            try:
                # Under `serve`, the answer is a page that a reader is waiting for.
                wanted = self.events.emit_firstresult("chalkbook-between-pages")
            finally:
                self.index_written_pages()
            if not state.pending:
                return
            first = min(state.pending & self.just_read or state.pending)
            page = min(state.pending) if state.writing_alters_facts else wanted or first
            self.images = {}
            with lookups.recording(self.env) as state.taken[page]:
                self.write_page(page)
            self._replace_pictures(page)
            state.pending.remove(page)

    def while_listing_titles(self) -> AbstractContextManager[None]:
        return lookups.titles_only(self.env)

    def copy_assets(self) -> None:
        super().copy_assets()
        self.state.checksums = {
            name: digest(Path(self.outdir, name).read_bytes())[:8]
            for name in build_folder(self.app).site_files()
            if name.endswith((".css", ".js"))
        }

    def _replace_pictures(self, page: str) -> None:
        """Copy in those of the page just written, and remove those that no page shows any more."""
        pictures = self.state.pictures
        before, pictures[page] = pictures.get(page, set()), set(self.images.values())
        self.copy_image_files()
        for name in before.difference(*pictures.values()):
            Path(self.outdir, self.imagedir, name).unlink(missing_ok=True)

    # Afterwards

    def note_outcome(self, has_faults: bool) -> None:
        """After a fault, this build's work is done again by each build until it is mended."""
        if not has_faults:
            self.state.includes |= {page: self.included_in(page) for page in self.just_read}
        elif self.is_whole:
            self.state.project = None
        # Slides and notebooks are made from the pages that one build wrote, as it ends.
        if has_faults or (self.was_outdated and self.config.chalkbook_outputs):
            self.state.pending.update(self.written)

    def included_in(self, page: str) -> Snapshot:
        known = self.state.includes.get(page)
        return known or inputs.included_in(self.app, page, self.reading_began)
