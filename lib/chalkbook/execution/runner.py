"""Bring jobs up to date: all at once, then one by one if any of them shared a file."""

import atexit
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sphinx.util import logging

from chalkbook.execution.cache import Cache, Record
from chalkbook.execution.driver import Failure, Run, execute
from chalkbook.execution.jobs import Job
from chalkbook.execution.kernels import Kernel

logger = logging.getLogger(__name__)

# How often a wait is broken. One with no limit can sleep through a Ctrl-C.
TICK_SECONDS = 0.1


def worker_count() -> int:
    return int(os.environ.get("CHALKBOOK_WORKERS") or min(os.cpu_count() or 1, 8) + 1)


class Runner:
    def __init__(self, cache: Cache, emit: Callable[[str, Any], object]) -> None:
        self.cache = cache
        self.emit = emit
        # The record of each job that this build has asked for, even if the job failed.
        self.records: dict[Job, Record | None] = {}
        self.failures: dict[Job, Failure] = {}
        self.places = threading.Semaphore(worker_count())
        # The present batch: why each of its jobs runs, those under way, and those that have ended.
        self.reasons: dict[Job, str] = {}
        self.started: dict[Future[Run], Job] = {}
        self.ran: dict[Job, Record] = {}
        atexit.register(self.cancel)

    def begin_build(self) -> None:
        self.cancel()
        self.records, self.failures = {}, {}

    def start(self, job: Job) -> None:
        """Add a job to the batch if it is out of date. It is tried once in a build."""
        if job not in self.reasons and job not in self.failures:
            self.records[job] = self.cache.record(job)
            if reason := self.cache.why_stale(job):
                self.reasons[job] = reason
                self._launch(job)

    def collect(self, timeout: float) -> None:
        """Record the jobs of the batch that have ended."""
        with self._cancelled_if_stopped():
            for job, run in self._ended(timeout):
                self._note(job, run, set())
                count = f"[{len(self.ran)}/{len(self.reasons)}] " * (len(self.reasons) > 1)
                logger.info(f"{count}ran {self._name(job)}: {self.reasons[job]}")

    def update(self, jobs: list[Job]) -> dict[Job, Failure]:
        """Run those that are out of date, and return the failures. Give jobs in page order."""
        with self._cancelled_if_stopped():
            for job in jobs:
                self.start(job)
            if not self.reasons.keys().isdisjoint(jobs):
                self._finish_batch(list(dict.fromkeys([*jobs, *self.reasons])))
        return self.failures

    def cancel(self) -> None:
        """Stop all jobs. Keep the results that have come, but not those that `_settle` must vet."""
        if not self.reasons:
            return
        with Kernel.all_killed():
            wait([future for future in self.started if not future.cancel()])
        ran, self.reasons, self.started, self.ran = self.ran, {}, {}, {}
        for job, record in ran.items():
            reads_output = any(record.uses(path, job) for path in self.cache.generated)
            if record.wrote or record.spawned or reads_output:
                self.cache.forget(job)

    @contextmanager
    def _cancelled_if_stopped(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.cancel()
            raise

    def _name(self, job: Job) -> str:
        return "a check for " * job.is_snippet + self.cache.name(job.page)

    def _finish_batch(self, jobs: list[Job]) -> None:
        while self.started:
            self.collect(TICK_SECONDS)
        before = self.cache.now
        self.cache.look()
        changed = self.cache.now.changes_since(before).keys() - self.cache.text
        if changed or any(record.wrote for record in self.ran.values()):
            self._settle(jobs, changed)
        self.reasons, self.ran = {}, {}
        self.cache.save_generated()

    def _launch(self, job: Job) -> None:
        self.cache.note_start(job)
        future: Future[Run] = Future()
        # After a Ctrl-C, Python would wait for a pool's threads to work through their queue.
        threading.Thread(target=self._execute, args=[job, future], daemon=True).start()
        self.started[future] = job

    def _execute(self, job: Job, future: Future[Run]) -> None:
        with self.places:
            if not future.set_running_or_notify_cancel():
                return
            try:
                run = execute(job, self.cache.root)
                if not Kernel.interrupted:
                    self.emit("chalkbook-page-ran", run.result)
                future.set_result(run)
            except BaseException as error:
                future.set_exception(error)

    def _ended(self, timeout: float) -> Iterator[tuple[Job, Run]]:
        ended, waiting = wait(self.started, timeout, return_when=FIRST_COMPLETED)
        for future in ended:
            yield self.started.pop(future), future.result()
        if waiting:
            self.emit("chalkbook-waiting", {job.page for job in self.started.values()})

    def _run_alone(self, job: Job) -> Run:
        self._launch(job)
        while True:
            for _, run in self._ended(TICK_SECONDS):
                return run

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
            elif job in self.ran and changed - set(self.ran[job].wrote):
                reason = "the project's files changed as it ran"
            if not reason:
                continue
            run = self._run_alone(job)
            again = set(self.cache.tree.look().changes_since(self.cache.now))
            # A program may also give its file a new name in each run, such as the time.
            folders = {Path(path).parent for path in changed if run.touched["spawned"]}
            new = {path for path in again - self.cache.now.keys() if Path(path).parent in folders}
            self._note(job, run, again & (changed | self.cache.generated | new))
            self.cache.look()
            logger.info(f"ran {self._name(job)} again: {reason}")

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
