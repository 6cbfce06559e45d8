"""Results of jobs, and the rule for when one is out of date.

A result depends on every data file of the project, since a C library may open one unseen. Other
files count only for the pages that use them: Python source, prose, the book's settings
(_config.yml, _toc.yml) and the files that cells write.
"""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from chalkbook.core.fingerprints import (
    FOLDER,
    Fingerprints,
    Snapshot,
    differences,
    is_code_or_prose,
)
from chalkbook.core.listing import Part
from chalkbook.core.paths import signature
from chalkbook.core.storage import Store, digest
from chalkbook.core.tree import Tree
from chalkbook.execution.driver import Run
from chalkbook.execution.jobs import Job

CHANGED_WHILE_RUNNING = "changed while running"


@dataclass
class Record:
    """The circumstances in which a result was made."""

    result: str
    toolchain: str
    # The project's files, as the ids of their listing's parts. Each part is stored only once.
    snapshot: str
    used: Snapshot
    wrote: list[str]
    # It started another program, which may have read anything.
    spawned: bool
    # The environment variables that its code names, each with a hash of its value.
    variables: dict[str, str]
    # The folders in which its imports looked for modules.
    searched: list[str] = field(default_factory=list)
    # The folders listed only because a string, such as "2*x.sum", might be a pattern of file names.
    globbed: list[str] = field(default_factory=list)

    def uses(self, path: str, job: Job) -> bool:
        # A library written in C opens files unseen, but the code then names the file.
        named = Path(path).name in job.code
        return self.spawned or named or path in self.used or f"{Path(path).parent}/" in self.used

    def could_import(self, path: str) -> bool:
        """A module that comes or goes may hide another, or decide whether an import fails."""
        file = Path(path)
        folders = file.parents[:2] if file.stem == "__init__" else [file.parent]
        return file.suffix == ".py" and any(str(one.resolve()) in self.searched for one in folders)


class Cache:
    def __init__(self, folder: Path, root: Path, fingerprints: Fingerprints) -> None:
        self.store = Store(folder)
        self.root = root
        self.fingerprints = fingerprints
        self.tree = Tree(root, fingerprints)
        self.records: dict[str, Record | None] = {}
        # How a stored part differs from a later one, by their ids.
        self.part_changes: dict[tuple[str, str], list[tuple[str, str]]] = {}
        self.text: set[str] = set()
        self.generated: set[str] = set()
        self.toolchain = ""

    def open(self, text: set[str], toolchain: str) -> None:
        self.text, self.toolchain = text, toolchain
        self.look()
        # A generated file that someone has since edited or deleted is an ordinary input again.
        left = self.store.get("generated") or {}
        self.generated = {path for path, then in left.items() if self.now.get(path) == then}

    def look(self) -> None:
        self.now = self.tree.look()
        self.is_now_stored = False
        self._forget_answers()

    def _forget_answers(self) -> None:
        """A build asks often about each job. Call this on whatever may change an answer."""
        self.up_to_date: set[str] = set()
        self.content_of = cache(self.tree.of)
        self.changes: dict[str, list[tuple[str, str]] | None] = {}

    def save_generated(self) -> None:
        self.store.put("generated", {path: self.now.get(path) for path in self.generated})

    def record(self, job: Job) -> Record | None:
        if job.key not in self.records:
            stored = self.store.get(["record", job.key])
            self.records[job.key] = stored and Record(**stored)
        return self.records[job.key]

    def result(self, job: Job) -> Any:
        """The job's result. If its file is lost or damaged, the job becomes out of date."""
        record = self.record(job)
        result = record and self.store.get(["result", record.result])
        if result is None:
            self.records[job.key] = None
            self._forget_answers()
        return result

    def why_stale(self, job: Job) -> str | None:
        reason = None if job.key in self.up_to_date else self._why_stale(job)
        if not reason:
            self.up_to_date.add(job.key)
        return reason

    def _why_stale(self, job: Job) -> str | None:
        record = self.record(job)
        if record is None:
            return "its code is new or has changed"
        if record.toolchain != self.toolchain:
            return "Python, its settings or a package changed"
        changes = self._changes_since(record.snapshot)
        if changes is None:
            return "its record is lost"
        for path, verb in changes:
            if self._matters(path, verb, record, job):
                return f"{self.name(path)} {verb}"
        for path, then in record.used.items():
            own = path in record.wrote and then != CHANGED_WHILE_RUNNING
            if not own and (self.now.get(path) or self.content_of(path)) != then:
                return f"{self.name(path)} changed"
        for name, value in record.variables.items():
            if digest(os.environ.get(name)) != value:
                return f"the environment variable {name} changed"
        for path in record.wrote:
            if self._is_inside(path) and path not in self.generated:
                return f"{self.name(path)}, which it writes, changed"
        if record.wrote and not job.is_snippet and self.store.get(["last", job.page]) != job.key:
            return "a later run may have replaced the files that it writes"
        return None

    def _matters(self, path: str, verb: str, record: Record, job: Job) -> bool:
        is_bystander = path in self.text or (
            is_code_or_prose(path)
            and path not in self.generated
            and str(Path(path).parent) in record.globbed
        )
        if verb == "changed" and is_bystander:
            return record.spawned  # A page that opened or names it has it in `used`.
        if path in self.generated and path in record.wrote:
            return False
        if path in self.generated or is_code_or_prose(path):
            return record.uses(path, job) or (verb != "changed" and record.could_import(path))
        return True

    def note_start(self, job: Job) -> None:
        """From now on, the files that the page writes are not those of any earlier result."""
        self._forget_answers()
        if not job.is_snippet:
            self.store.put(["last", job.page], None)

    def forget(self, job: Job) -> None:
        self._forget_answers()
        self.records[job.key] = None
        self.store.put(["record", job.key], None)

    def note(self, job: Job, run: Run, also_wrote: set[str]) -> Record:
        """Record a run that began at the last look. A failed one is not kept."""
        self._forget_answers()
        seen_to_write = set(run.touched["wrote"])
        used = {
            f"{folder}/": self.fingerprints.of(f"{folder}/") for folder in run.touched["listed"]
        }
        for path, then in run.touched["used"].items():
            used[path] = content = self.fingerprints.of(path)
            if content != FOLDER and path not in seen_to_write and signature(path) != then:
                used[path] = CHANGED_WHILE_RUNNING
        record = Record(
            result=digest(run.result),
            toolchain=self.toolchain,
            snapshot=self.now.id,
            used=used,
            wrote=sorted(seen_to_write | also_wrote),
            spawned=run.touched["spawned"],
            variables={
                name: digest(os.environ.get(name)) for name in run.touched.get("variables", ())
            },
            globbed=run.touched.get("globbed", []),
            searched=sorted(map(os.path.realpath, run.touched.get("searched", ()))),
        )
        self.generated |= set(filter(self._is_inside, record.wrote)) - self.text
        self.records[job.key] = None if run.failure else record
        self._store_listing()
        if not run.failure:
            self.store.put(["result", record.result], run.result)
        self.store.put(["record", job.key], None if run.failure else asdict(record))
        if not job.is_snippet:
            self.store.put(["last", job.page], job.key)
        return record

    def name(self, path: str) -> str:
        return path.removeprefix(f"{self.root}{os.sep}")

    def _is_inside(self, path: str) -> bool:
        return path.startswith(f"{self.root}{os.sep}") and path not in self.text

    def _changes_since(self, snapshot: str) -> list[tuple[str, str]] | None:
        if snapshot not in self.changes:
            found = list(map(self._changes_in_part, snapshot.split(), self.now.parts))
            changes = sorted(change for part in found for change in part or ())
            self.changes[snapshot] = None if None in found else changes
        return self.changes[snapshot]

    def _changes_in_part(self, old_id: str, part: Part) -> list[tuple[str, str]] | None:
        if old_id == part.id:
            return []
        if (old_id, part.id) not in self.part_changes:
            if (then := self.store.get(["part", old_id])) is None:
                return None
            self.part_changes[old_id, part.id] = differences(then, part.files)
        return self.part_changes[old_id, part.id]

    def _store_listing(self) -> None:
        for part in [] if self.is_now_stored else self.now.parts:
            if not self.store.has(["part", part.id]):
                self.store.put(["part", part.id], part.files)
        self.is_now_stored = True
