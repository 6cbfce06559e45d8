"""The plain books, built by us and by stock Jupyter Book."""

import shutil
from functools import partial
from statistics import median

from benchmarks.books import EDITS, middle_page, write_book
from benchmarks.measure import OURS, STOCK, revise, save_to_served, seconds, seconds_and_megabytes
from benchmarks.table import heading, row, side_by_side
from support.serving import serving


def cold(measure, command, folder):
    shutil.rmtree(folder / "_build", ignore_errors=True)
    return measure(command, folder)


def compare(scratch, chapters, repeats, edits):
    """Returns our cold build's time and stock's."""
    ours, stock = scratch / f"ours{chapters}", scratch / f"stock{chapters}"
    for folder in (ours, stock):
        write_book(folder, chapters)
    page, peaks = middle_page(chapters), []

    def stock_cold():
        """It leaves a core idle, so its memory can be sampled as it is timed. Ours does not."""
        elapsed, peak = cold(seconds_and_megabytes, STOCK, stock)
        peaks.append(peak)
        return elapsed

    def rebuild(command, folder, word):
        revise(folder / f"{page}.md", word)
        return seconds(command, folder)

    heading(f"{chapters} chapters")
    _, our_peak = cold(seconds_and_megabytes, OURS, ours)
    times = side_by_side("Cold", repeats, partial(cold, seconds, OURS, ours), stock_cold)
    row("Peak memory", our_peak, peaks[0], "MB")
    side_by_side("No change", edits, partial(seconds, OURS, ours), partial(seconds, STOCK, stock))
    stock_times = {}
    for name, word in EDITS.items():
        sides = partial(rebuild, OURS, ours, word), partial(rebuild, STOCK, stock, word)
        _, stock_times[name] = side_by_side(f"{name}, `build`", edits, *sides)
    # Stock has no server, so its time is that of the rebuild above.
    with serving(ours, scratch / "log") as server:
        server.wait_for_site()
        for name, word in EDITS.items():
            edit = partial(save_to_served, server, ours / f"{page}.md", f"{page}.html", word)
            row(f"{name}, save to served", median(edit() for _ in range(edits)), stock_times[name])
    return times
