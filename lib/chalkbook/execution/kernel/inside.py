"""What the build runs in a kernel before a page's first cell and after its last."""

import atexit
import gc
import json
import os
import sys
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from chalkbook.execution.kernel import charts
from chalkbook.execution.kernel.bytecode import distrust_bytecode
from chalkbook.execution.kernel.captions import describe
from chalkbook.execution.kernel.tracking import Tracker

REPORT = "report.json"

_tracker: Tracker


def begin(scratch: str) -> None:
    global _tracker
    distrust_bytecode()
    atexit._clear()
    formatter = get_ipython().display_formatter.mimebundle_formatter  # type: ignore[union-attr]
    formatter.for_type_by_name("altair.vegalite.v6.api", "TopLevelMixin", charts.bundle)
    formatter.for_type_by_name("matplotlib.figure", "Figure", describe)
    # tqdm redraws by the clock, which would leave other bars among the printed lines in each run.
    os.environ.update(TQDM_MININTERVAL="1e9", TQDM_MAXINTERVAL="1e9")
    get_ipython().events.register("post_run_cell", _draw_open_bars)  # type: ignore[union-attr]
    _tracker = Tracker(scratch)
    _tracker.start()
    _tracker.follow_children()


def end(scratch: str) -> None:
    """Do what leaving Python would, so that files left open are flushed, and report."""
    atexit._run_exitfuncs()
    namespace = get_ipython().user_ns  # type: ignore[union-attr]
    _tracker.note_values(namespace)
    namespace.clear()
    gc.collect()
    Path(scratch, charts.LIST).write_text(" ".join(charts.newly_valid), encoding="utf-8")
    Path(scratch, REPORT).write_text(json.dumps(_tracker.report()), encoding="utf-8")


def _draw_open_bars(result: Any) -> None:
    """Show how far each bar that is still open has got. tqdm's list of them is private."""
    tqdm = getattr(sys.modules.get("tqdm"), "tqdm", None)
    for bar in sorted(getattr(tqdm, "_instances", []), key=lambda bar: abs(bar.pos)):
        if bar.n != bar.last_print_n:
            bar.refresh()
            bar.last_print_n = bar.n
