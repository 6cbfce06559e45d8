"""Execution as one Sphinx application sees it: which jobs each page used, and their results."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.config.outside import personal_settings
from chalkbook.config.yaml_files import explain, line_of_bad_byte
from chalkbook.core.fingerprints import Snapshot
from chalkbook.core.storage import digest
from chalkbook.core.workspace import BuildStopped, book_text, fingerprints, results_folder
from chalkbook.execution.cache import CHANGED_WHILE_RUNNING, Cache
from chalkbook.execution.driver import Failure
from chalkbook.execution.jobs import Job, Shown, expected, steps_with_cells
from chalkbook.execution.runner import Runner
from chalkbook.execution.sources import MistypedTag, first_lines, plan, read_notebook, read_text

logger = logging.getLogger(__name__)

OUR_CODE = [str(Path(__file__).parent)]


class Session:
    def __init__(self, app: Sphinx) -> None:
        self.app = app
        self.files = fingerprints(app)
        self.cache = Cache(results_folder(app), Path(app.srcdir), self.files)
        self.runner = Runner(self.cache, app.emit)
        self.sources: dict[str, str | None] = {}
        # The pages that this build has cut into cells, by path and text, until Sphinx reads them.
        self.notebooks: dict[tuple[str, str], NotebookNode] = {}
        # The pages just read that showed other expressions than were run for them.
        self.to_reread: dict[str, Shown] = {}
        # The pages just read that await their checks, each with the steps that will finish it.
        self.unfinished: dict[str, tuple[nodes.document, list[Callable[[], object]]]] = {}

    @property
    def pages(self) -> dict[str, tuple[str | None, dict[Job, str | None]]]:
        """For each page as last read: its text's hash, and its jobs with their results' hashes."""
        return vars(self.app.env).setdefault("chalkbook_jobs", {})

    def update(self) -> set[str]:
        """Run what is out of date, and return the pages whose text or results have changed."""
        env = self.app.env
        # A build that was cancelled may have stopped in the middle of a page.
        env.temp_data.clear()
        env.ref_context.clear()
        for page in [*self.to_reread, *self.unfinished]:
            self.pages.pop(page, None)
        self.notebooks.clear()
        self.to_reread.clear()
        self.unfinished.clear()
        self.runner.begin_build()
        toolchain = digest([self.files.packages(), self.files.code(OUR_CODE + personal_settings())])
        self.cache.open(book_text(self.app), toolchain)
        self.sources = {page: self.files.of(str(env.doc2path(page))) for page in env.found_docs}
        jobs: list[Job] = []
        unreadable = False
        for page in sorted(env.found_docs):
            source, used = self.pages.get(page, ("", {}))
            same_text = source == self.sources[page]
            if same_text and not any(map(self.cache.why_stale, used)):
                jobs += used
                continue
            try:
                job = self._plan(Path(env.doc2path(page)))
            except Exception as error:  # a page can break its reader in any number of ways
                _report_unreadable(page, error)
                unreadable = True
                continue
            jobs += [job] if job else []
            jobs += [job for job in used if job.is_snippet and same_text]
        failures = {} if unreadable else self.runner.update(jobs)
        failed = [job for job in jobs if job in failures and not job.is_snippet]
        for job in failed:
            self._report(job, failures[job])
        if failed or unreadable:
            raise BuildStopped("see the errors above")
        return {page for page in env.found_docs if not self._is_current(page)}

    def _plan(self, path: Path) -> Job | None:
        text = read_text(path)
        if notebook := read_notebook(self.app, path, text):
            # A file that a cell loads may change while the cells run.
            if not any("load" in cell.metadata for cell in notebook.cells):
                self.notebooks[str(path), text] = notebook
            return plan(self.app, path, text, notebook)
        return None

    def start_for_page(self, job: Job) -> Callable[[], dict[str, Any]]:
        """Start a job that the page being read needs. Returns a function that waits for it."""
        used = self.app.env.temp_data.setdefault("chalkbook_jobs", {})
        used[job] = None  # If the build stops before the result comes, the page is read again.
        self.runner.start(job)

        def result() -> dict[str, Any]:
            self.runner.update([job])
            stored = self.cache.result(job)
            if not stored:  # Its file may have been lost, in which case it now runs again.
                self.runner.update([job])
            used[job] = self._result_id(job)
            if failure := self.runner.failures.get(job):
                self._report(job, failure)
                return {"cells": [{"outputs": []} for _ in job.steps], "metadata": {}}
            return stored or self.cache.result(job)

        return result

    def result_for_page(self, job: Job) -> dict[str, Any]:
        """The result of the cells of the page being read. They have nearly always been run."""
        return self.start_for_page(job)()

    def note_page_read(self) -> None:
        env = self.app.env
        used = env.temp_data.get("chalkbook_jobs", {})
        self.pages[env.docname] = (self.sources.get(env.docname), used)
        self.runner.collect(timeout=0)

    def inputs(self) -> Snapshot:
        """The files and folders that this build's cells used, as the cells found them."""
        return {
            path: self.files.of(path) if then == CHANGED_WHILE_RUNNING else then
            for record in filter(None, self.runner.records.values())
            for path, then in record.used.items()
            if path not in record.wrote
        }

    def _result_id(self, job: Job) -> str | None:
        record = self.cache.record(job)
        return record.result if record else None

    def _is_current(self, page: str) -> bool:
        source, used = self.pages.get(page, ("", {}))
        return source == self.sources[page] and all(
            then and then == self._result_id(job) and not self.cache.why_stale(job)
            for job, then in used.items()
        )

    def _report(self, job: Job, failure: Failure) -> None:
        path, line = Path(job.page), 1
        text = "" if job.is_snippet else read_text(path)
        if text and (notebook := read_notebook(self.app, path, text)):
            starts = first_lines(notebook, text)
            cells = [index for _, index in steps_with_cells(notebook, expected(notebook))]
            if failure.step < len(cells):  # the page may have been saved again since
                line = starts[cells[failure.step]] + failure.line - 1
        logger.error("%s", failure.message, location=f"{path}:{line}")


def _report_unreadable(page: str, error: Exception) -> None:
    if isinstance(error, UnicodeDecodeError):
        line, message = line_of_bad_byte(error), "save it as UTF-8"
    elif isinstance(error, MistypedTag):
        message, line = error.args
    elif isinstance(error, yaml.MarkedYAMLError):
        line, message = explain(error)
    else:
        message = str(error.__cause__ or error)
        stated = re.search(r"line (\d+)", message)
        line = int(stated[1]) if stated else 1
    logger.error("this page cannot be read: %s", message, location=(page, line))


@cache
def session(app: Sphinx) -> Session:
    return Session(app)
