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

from benchmarks.measure import revise, save_to_served
from benchmarks.table import heading, medians, side_by_side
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
}
# The release takes many seconds over each of these.
SLOW_EDITS = {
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
        self.others = sorted({f"book/{page.name}" for page in root.glob("book/*.md")} - {CHAPTER})
        for page in self.others:
            self.mark(page, lambda text: text + "\nA draft-0.\n")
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

    def edit(self, server, word, name, page, beside=None):
        return save_to_served(server, self.root / name, f"book/{page}.html", word, beside)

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


def compare(scratch, repeats, edits):
    copies = [Copy(scratch / "today", ROOT / "lib"), Copy(scratch / "released")]

    heading("Our book as released", "Today", RELEASE)
    side_by_side("Cold", repeats, *(copy.cold for copy in copies))
    with contextlib.ExitStack() as stack:
        pairs = [
            (copy, stack.enter_context(serving(copy.root, copy.root.with_suffix(".log"), copy.env)))
            for copy in copies
        ]
        for _, server in pairs:
            _settle(server)

        def on_both(*edit):
            sides = zip(pairs, reversed(pairs), strict=True)
            return [copy.edit(server, *edit, beside) for (copy, server), (_, beside) in sides]

        on_both(*EDITS["A cell"])  # a first edit warms each side up
        for name, edit in (EDITS | SLOW_EDITS).items():
            medians(name, [on_both(*edit) for _ in range(edits if name in EDITS else repeats)])
        others = copies[0].others
        rounds = [on_both("draft", one, Path(one).stem) for one in others]
        medians("Prose, in each other page", rounds)
        ours, theirs = (copy.runs_after_readme(server) for copy, server in pairs)
        print(f"| The README: kernels run | {ours} | {theirs} | |")
