"""Edits under `chalkbook serve`, with and without many data files in the project."""

import contextlib
import shutil
import time
from functools import partial

from benchmarks.books import EDITS, middle_page, write_book
from benchmarks.measure import save_to_served
from benchmarks.table import heading, row, side_by_side
from chalkbook.core.fingerprints import CLOCK_TICK_NS
from support.serving import serving

FILES, CHAPTERS = 50_000, 12
PAGE = middle_page(CHAPTERS)


def write_data(root, folders):
    for number in range(FILES):
        path = root / "data" / str(number % folders) / f"{number}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"x,y\n{number},1\n")
    time.sleep(CLOCK_TICK_NS / 10**9)  # the hash of a file as new as these is not remembered


def edit(server, root, word, beside=None):
    return save_to_served(server, root / f"{PAGE}.md", f"{PAGE}.html", word, beside)


def cache_kilobytes(root):
    return sum(path.stat().st_size for path in (root / "_build/.chalkbook").rglob("*")) / 1000


@contextlib.contextmanager
def warm_server(root):
    with serving(root, root.with_suffix(".log")) as server:
        server.wait_for_site()
        edit(server, root, EDITS["Cell edit"])
        yield server


def compare(scratch, repeats):
    bare, full = scratch / "bare", scratch / "full"
    write_book(bare, CHAPTERS)
    with warm_server(bare) as without:
        for folders in (1, 5000):
            write_book(full, CHAPTERS)
            write_data(full, folders)
            with warm_server(full) as with_data:
                heading(f"{FILES:,} data files in {folders:,} folder(s)", "Without", "With")
                for name in ("Prose edit", "Cell edit"):
                    before = {root: cache_kilobytes(root) for root in (bare, full)}
                    side_by_side(
                        f"{name}, save to served",
                        repeats,
                        partial(edit, without, bare, EDITS[name], beside=with_data),
                        partial(edit, with_data, full, EDITS[name], beside=without),
                    )
                growth = [(cache_kilobytes(root) - then) / repeats for root, then in before.items()]
                row("Cache added by a cell edit", *growth, unit="kB")
            shutil.rmtree(full)
