"""Bring jobs up to date: all at once, then one by one if any of them shared a file."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from sphinx.util import logging

from chalkbook.core.fingerprints import differences
from chalkbook.execution.cache import Cache, Record
from chalkbook.execution.driver import Failure, Run, execute
from chalkbook.execution.jobs import Job
from chalkbook.execution.kernels import Kernel

logger = logging.getLogger(__name__)


def worker_count() -> int:
    return int(os.environ.get("CHALKBOOK_WORKERS") or min(os.cpu_count() or 1, 8) + 1)


class Runner:
    def __init__(self, cache: Cache, emit: Callable[[str, Any], object]) -> None:
        self.cache = cache
        self.emit = emit
        # The record of each job that this build has asked for, even if the job failed.
        self.records: dict[Job, Record | None] = {}
        self.pool = ThreadPoolExecutor(worker_count())
        self.started: dict[Future[Run], Job] = {}
        self.ran: dict[Job, Record] = {}

    def update(self, jobs: list[Job]) -> dict[Job, Failure]:
        """Run those that are out of date, and return the failures. Give jobs in page order."""
        stale = {job: reason for job in jobs if (reason := self.cache.why_stale(job))}
        self.records |= {job: self.cache.record(job) for job in jobs}
        if not stale:
            return {}
        self.failures: dict[Job, Failure] = {}
        before = self.cache.now
        try:
            self._run_together(stale)
            self.cache.look()
            changed = {path for path, _ in differences(before, self.cache.now)} - self.cache.text
            if changed or any(record.wrote for record in self.ran.values()):
                self._settle(jobs, changed)
        except BaseException:
            self.cancel()
            raise
        self.ran = {}
        self.cache.save_generated()
        return self.failures

    def cancel(self) -> None:
        """Stop all jobs. Keep the results that have come, but not those that `_settle` must vet."""
        for future in self.started:
            future.cancel()
        with Kernel.all_killed():
            wait(self.started)
        for job, record in self.ran.items():
            reads_output = any(record.uses(path, job) for path in self.cache.generated)
            if record.wrote or record.spawned or reads_output:
                self.cache.forget(job)
        self.started, self.ran = {}, {}

    def _start(self, job: Job) -> None:
        self.cache.note_start(job)
        self.started[self.pool.submit(self._execute, job)] = job

    def _execute(self, job: Job) -> Run:
        run = execute(job, self.cache.root)
        if not Kernel.interrupted:
            self.emit("chalkbook-page-ran", run.result)
        return run

    def _as_they_end(self) -> Iterator[tuple[Job, Run]]:
        while self.started:
            # A wait with no limit can sleep through a Ctrl-C.
            ended, waiting = wait(self.started, timeout=0.1, return_when=FIRST_COMPLETED)
            for future in ended:
                yield self.started.pop(future), future.result()
            if waiting:
                self.emit("chalkbook-waiting", {job.page for job in self.started.values()})

    def _run_together(self, reasons: dict[Job, str]) -> None:
        for job in reasons:
            self._start(job)
        for done, (job, run) in enumerate(self._as_they_end(), 1):
            self._note(job, run, set())
            what = "ran a check for" if job.is_snippet else "ran"
            count = f"[{done}/{len(reasons)}] " * (len(reasons) > 1)
            logger.info(f"{count}{what} {self.cache.name(job.page)}: {reasons[job]}")

    def _note(self, job: Job, run: Run, also_wrote: set[str]) -> None:
        self.records[job] = self.ran[job] = self.cache.note(job, run, also_wrote)
        self.failures.pop(job, None)
        if run.failure:
            self.failures[job] = run.failure

    def _settle(self, jobs: list[Job], changed: set[str]) -> None:
        """Rerun, alone and in order, each page that a write may have reached.

        No event tells of a write by another program or by a C library. Such a file changes again
        while its page runs alone, and is then known to be that page's.
        """
        together = dict(self.ran)
        for position, job in enumerate(jobs):
            earlier = {other: self.ran[other] for other in jobs[:position] if other in self.ran}
            reason = self._clash(job, (together if job in together else {}) | earlier)
            if job not in self.failures:
                reason = reason or self.cache.why_stale(job)
            elif changed - set(self.ran[job].wrote):
                reason = "the project's files changed as it ran"
            if not reason:
                continue
            self._start(job)
            [(_, run)] = self._as_they_end()
            after = self.cache.fingerprints.tree(self.cache.root)
            again = {path for path, _ in differences(self.cache.now, after)}
            self._note(job, run, again & (changed | self.cache.generated))
            self.cache.look()
            logger.info(f"ran {self.cache.name(job.page)} again: {reason}")

    def _clash(self, job: Job, others: dict[Job, Record]) -> str | None:
        """Why this page may have seen, or spoilt, a file that another one wrote."""
        record = self.ran.get(job) or self.cache.record(job)
        for other, theirs in others.items():
            if record is None or other == job:
                continue
            for path in theirs.wrote:
                if path not in record.wrote:
                    followed = path in self.cache.generated or path in record.used
                    shared = followed and record.uses(path, job)
                else:
                    is_file = os.path.isfile(path) or not os.path.exists(path)  # noqa: PTH110, PTH113
                    shared = is_file and (path in record.used or path in theirs.used)
                if shared:
                    return f"{self.cache.name(other.page)} wrote {self.cache.name(path)}"
        return None
