"""Our book as it was released, built by the released generator and by today's, in turns."""

import compileall
import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from statistics import median

from benchmarks.measure import revise
from chalkbook import VENDOR
from support.serving import serving

ROOT = Path(__file__).parents[2]
RELEASE = "ff72856"
CHAPTER, RACE = "book/variance.md", "lib/slr/labs/race.py"
# Each edit changes the number in one marked word: the word, its file, and a page that shows it.
EDITS = {
    "Prose": ("draft", CHAPTER, "variance"),
    "A proof step": ("zeta", CHAPTER, "variance"),
    "A cell": ("revision", CHAPTER, "variance"),
    "A heading": ("heading", CHAPTER, "variance"),
    "A label": ("label", CHAPTER, "variance"),
    "A theorem": ("theorem", CHAPTER, "variance"),
    "A caption": ("caption", CHAPTER, "variance"),
    "A module that one page imports": ("module", RACE, "efficiency"),
}
MARKS = r"""
## A heading-0

A draft-0.

```{derivation}
let \zeta
\bar x + 0 (\zeta-0) &= \bar x % the second term is zero
```

(label-0)=
A paragraph with a label.

```{theorem}
:label: theorem-0

Its label changes.
```

```{table} A caption-0
:name: marked-table

| a |
| - |
| 1 |
```

```{code-cell} python
print("revision-0")
```
"""


class Copy:
    """The released project, with the given `lib`."""

    def __init__(self, root, lib=None):
        self.root = root
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(root, filter="data")
        if lib:
            shutil.rmtree(root / "lib")
            shutil.copytree(lib, root / "lib")
        else:
            shutil.copytree(VENDOR, root / "lib/chalkbook/vendor")
        self.mark(CHAPTER, lambda text: text + MARKS)
        self.mark(RACE, lambda text: text.replace("Bars of mean", "module-0: bars of mean"))
        self.mark("README.md", lambda text: text + "\nreadme-0\n")
        compileall.compile_dir(root / "lib", quiet=2)
        self.env = os.environ | {"PYTHONPATH": str(root / "lib")}

    def mark(self, name, change):
        path = self.root / name
        path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")

    def cold(self):
        shutil.rmtree(self.root / "_build", ignore_errors=True)
        started = time.perf_counter()
        command = [sys.executable, "-m", "chalkbook", "build", self.root]
        result = subprocess.run(command, env=self.env, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return time.perf_counter() - started

    def edit(self, server, word, name, page):
        started = time.perf_counter()
        served = server.wait_for(f"book/{page}.html", revise(self.root / name, word))
        elapsed = time.perf_counter() - started
        assert "chalkbook-errors" not in served, served[-2000:]
        _settle(server)
        return elapsed

    def runs_after_readme(self, server):
        before = len(server.printed())
        revise(self.root / "README.md", "readme")
        _settle(server)
        return len(re.findall(r"\bran ", server.printed()[before:]))


def _settle(server):
    """Wait until the whole site is written, so that nothing runs while the next edit is timed."""
    for _ in range(2):
        time.sleep(1)
        server.wait_for_site()


def compare(scratch, repeats):
    copies = [Copy(scratch / "today", ROOT / "lib"), Copy(scratch / "released")]

    def row(name, rounds):
        ours, theirs = (median(column) for column in zip(*rounds, strict=True))
        print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f}× |", flush=True)

    print(f"\n| Our book as released | Today | {RELEASE} | Ratio |\n| --- | --- | --- | --- |")
    row("Cold", [[copy.cold() for copy in copies] for _ in range(repeats)])
    with contextlib.ExitStack() as stack:
        pairs = [
            (copy, stack.enter_context(serving(copy.root, copy.root.with_suffix(".log"), copy.env)))
            for copy in copies
        ]
        for _, server in pairs:
            _settle(server)
        for name, edit in EDITS.items():
            row(
                name, [[copy.edit(server, *edit) for copy, server in pairs] for _ in range(repeats)]
            )
        ours, theirs = (copy.runs_after_readme(server) for copy, server in pairs)
        print(f"| The README: kernels run | {ours} | {theirs} | |")
