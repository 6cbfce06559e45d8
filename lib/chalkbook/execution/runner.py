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


def _as_they_end(waiting: set[Future[Run]]) -> Iterator[Future[Run]]:
    while waiting:
        # A wait with no limit can sleep through a Ctrl-C.
        ended, waiting = wait(waiting, timeout=0.1, return_when=FIRST_COMPLETED)
        yield from ended


class Runner:
    def __init__(self, cache: Cache, on_result: Callable[[Any], object]) -> None:
        self.cache = cache
        self.on_result = on_result
        # The record of each job that this build has asked for, even if the job failed.
        self.records: dict[Job, Record | None] = {}

    def update(self, jobs: list[Job]) -> dict[Job, Failure]:
        """Run those that are out of date, and return the failures. Give jobs in page order."""
        stale = {job: reason for job in jobs if (reason := self.cache.why_stale(job))}
        self.records |= {job: self.cache.record(job) for job in jobs}
        if not stale:
            return {}
        self.failures: dict[Job, Failure] = {}
        self.ran: dict[Job, Record] = {}
        before = self.cache.now
        self._run_together(stale)
        self.cache.look()
        changed = {path for path, _ in differences(before, self.cache.now)} - self.cache.text
        if changed or any(record.wrote for record in self.ran.values()):
            self._settle(jobs, changed)
        self.cache.save_generated()
        return self.failures

    def _execute(self, job: Job) -> Run:
        run = execute(job, self.cache.root)
        self.on_result(run.result)
        return run

    def _run_together(self, reasons: dict[Job, str]) -> None:
        with ThreadPoolExecutor(worker_count()) as pool:
            try:
                futures = {pool.submit(self._execute, job): job for job in reasons}
                for done, future in enumerate(_as_they_end(set(futures)), 1):
                    job = futures.pop(future)
                    self._note(job, future.result(), set())
                    what = "ran a check for" if job.is_snippet else "ran"
                    count = f"[{done}/{len(reasons)}] " * (len(reasons) > 1)
                    logger.info(f"{count}{what} {self.cache.name(job.page)}: {reasons[job]}")
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                Kernel.kill_all()
                raise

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
            run = self._execute(job)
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
