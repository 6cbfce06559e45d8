"""`make bench`: our builds beside those of Jupyter Book 1 and 2, in one run, as medians."""

import argparse
import compileall
import os
import platform
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import data_files, derivations, jupyter_book_2, plain, redraw, release
from benchmarks.measure import OURS, seconds, seconds_and_megabytes
from benchmarks.table import heading, row
from chalkbook.commands.cli import OUTPUTS

ROOT = Path(__file__).parents[2]
PARTS = ["stock", "jupyter-book-2", "data-files", "release", "book"]


def each_output(book, repeats):
    """A change of --to rewrites the whole site and runs no cell, so each is timed from there."""

    def remake(options):
        shutil.rmtree(book / "_build" / ".chalkbook" / "pdf", ignore_errors=True)
        return seconds(OURS, book, *options)

    outputs = {"Site alone": []} | {f"With `--to {to}`": ["--to", to] for to in OUTPUTS}
    remake(["--to", "slides"])
    rounds = [[remake(options) for options in outputs.values()] for _ in range(repeats)]
    for name, times in zip(outputs, zip(*rounds, strict=True), strict=True):
        row(f"{name}, cells cached", median(times))


def our_book(scratch, repeats, stock_cold):
    book = scratch / "book"
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    for name in tracked:
        (book / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, book / name)

    heading("This book")
    row("Peak memory", seconds_and_megabytes(OURS, book)[1], unit="MB")
    row("No change", median(seconds(OURS, book) for _ in range(repeats)))
    for name, (usual, worst) in redraw.redraw_times(book / "_build" / "html").items():
        print(f"| Redraw, `{name}`: median, worst | {usual:.0f} ms, {worst:.0f} ms | | |")
    each_output(book, repeats)
    checking = median(derivations.check_cold() for _ in range(repeats))
    row("Checking every derivation, beside the smaller stock cold build", checking, stock_cold)


def main():
    parser = argparse.ArgumentParser(prog="make bench OPTIONS=")
    parser.add_argument("--chapters", type=int, nargs="+", default=[12, 120])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    parts, sizes, repeats = arguments.parts, sorted(set(arguments.chapters)), arguments.repeats
    edits = 2 * repeats + 1  # these are short, and so noisier
    # Without bytecode, stock Jupyter Book would look twice as slow as it is.
    for folder in (sysconfig.get_path("purelib"), ROOT / "lib"):
        compileall.compile_dir(folder, quiet=2)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as name:
        scratch, cold = Path(name), {}
        if "stock" in parts:
            cold = {size: plain.compare(scratch, size, repeats, edits) for size in sizes}
        if "jupyter-book-2" in parts:
            jupyter_book_2.compare(scratch, sizes, edits)
        if "data-files" in parts:
            data_files.compare(scratch, edits)
        if "release" in parts:
            release.compare(scratch, repeats, edits)
        if "book" in parts:
            our_book(scratch, repeats, stock_cold=cold[sizes[0]][1] if cold else None)
    if len(cold) > 1:
        growth = cold[sizes[-1]][0] / cold[sizes[0]][0]
        print(f"\nFrom {sizes[0]} to {sizes[-1]} chapters, our cold build grows {growth:.1f}×.")


if __name__ == "__main__":
    main()
