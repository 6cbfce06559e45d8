"""`make bench`: our builds beside stock Jupyter Book's, in one run, as medians."""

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

from benchmarks import derivations, redraw, release
from benchmarks.books import write_book
from benchmarks.measure import OURS, STOCK, peak_megabytes, revise, save_to_served, seconds
from chalkbook.commands.cli import OUTPUTS
from support.serving import serving

ROOT = Path(__file__).parents[2]
EDITS = {"Prose edit": "draft", "Cell edit": "revision", "Heading edit": "heading"}


def row(name, ours, stock=None, unit="s"):
    beside = f"{stock:.2f} {unit} | {stock / ours:.1f}×" if stock else " | "
    print(f"| {name} | {ours:.2f} {unit} | {beside} |".replace(".00 MB", " MB"), flush=True)


def heading(title):
    print(f"\n| {title} | Ours | Stock | Stock ÷ ours |\n| --- | --- | --- | --- |", flush=True)


def cold(command, folder, *options):
    shutil.rmtree(folder / "_build", ignore_errors=True)
    return seconds(command, folder, *options)


def side_by_side(name, repeats, ours, stock):
    """Take turns, so that a slow minute on the machine falls on both."""
    times = [(ours(), stock()) for _ in range(repeats)]
    medians = [median(column) for column in zip(*times, strict=True)]
    row(name, *medians)
    return medians


def plain_book(scratch, chapters, repeats):
    ours, stock = scratch / f"ours{chapters}", scratch / f"stock{chapters}"
    for folder in (ours, stock):
        write_book(folder, chapters)
    page = f"chapter{chapters // 2:03}"

    def rebuild(command, folder, word):
        revise(folder / f"{page}.md", word)
        return seconds(command, folder)

    heading(f"{chapters} chapters")
    row("Peak memory", round(peak_megabytes(OURS, ours)), round(peak_megabytes(STOCK, stock)), "MB")
    times = side_by_side("Cold", repeats, lambda: cold(OURS, ours), lambda: cold(STOCK, stock))
    short = 2 * repeats + 1
    side_by_side("No change", short, lambda: seconds(OURS, ours), lambda: seconds(STOCK, stock))
    for name, word in EDITS.items():
        side_by_side(
            f"{name}, `build`",
            short,
            lambda word=word: rebuild(OURS, ours, word),
            lambda word=word: rebuild(STOCK, stock, word),
        )
    with serving(ours, scratch / "log") as server:
        server.get("index.html")
        for name, word in EDITS.items():
            side_by_side(
                f"{name}, save to served",
                short,
                lambda word=word: save_to_served(server, ours / f"{page}.md", f"{page}.html", word),
                lambda word=word: rebuild(STOCK, stock, word),
            )
    return times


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
    row("Peak memory", round(peak_megabytes(OURS, book)), unit="MB")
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
    parser.add_argument("--plain-only", action="store_true", help="leave out this book")
    arguments = parser.parse_args()
    # Without bytecode, stock Jupyter Book would look twice as slow as it is.
    for folder in (sysconfig.get_path("purelib"), ROOT / "lib"):
        compileall.compile_dir(folder, quiet=2)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        times = {n: plain_book(scratch, n, arguments.repeats) for n in arguments.chapters}
        if not arguments.plain_only:
            release.compare(scratch, arguments.repeats)
            our_book(scratch, arguments.repeats, stock_cold=times[min(times)][1])
    growth = times[max(times)][0] / times[min(times)][0]
    print(f"\nFrom {min(times)} to {max(times)} chapters, our cold build grows {growth:.1f}×.")


if __name__ == "__main__":
    main()
