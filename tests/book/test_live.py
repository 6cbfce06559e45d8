import re

import pytest

from chalkbook.core.processes import PAINTER
from support.live import tour

pytestmark = pytest.mark.slow

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
# Inside the page, since a search by role takes seconds in a chapter full of formulas.
RUN = """async (cell) => {
    const all = (selector) => [...cell.querySelectorAll(selector)];
    const text = (selector) => all(selector).map((node) => node.textContent).join("\\n");
    const [run, stop] = all(".live-controls button");
    run.click();
    while (!stop.disabled) await new Promise((wake) => setTimeout(wake, 50));
    return {
        code: cell.querySelector("textarea").value,
        status: text(".live-status"),
        errors: text(".live-error"),
        text: text(".live-text"),
        charts: top.charts.splice(0),
        drawn: all(".live-chart svg").length,
        printed: text(".cell_output pre:not(.live-output *)"),
        figures: all(".cell_output img.chart").map((image) => image.getAttribute("src")),
    };
}"""


def same(one, other):
    """Whether two texts agree, but for the last bits of their numbers."""
    words, numbers = (
        [read(text) for text in (one, other)]
        for read in (
            lambda text: NUMBER.sub("#", text).split(),
            lambda text: [float(number) for number in NUMBER.findall(text)],
        )
    )
    return words[0] == words[1] and numbers[0] == pytest.approx(numbers[1], rel=1e-9, abs=1e-11)


def test_each_live_cell_gives_the_pages_own_result_or_a_fresh_one(site, visit):
    seeded, fresh = [], []
    for name, frame in tour(visit, site, 'class="live-cell"'):
        # Last first, since no cell may rely on an earlier one.
        for cell in reversed(frame.query_selector_all(".tag_live")):
            run = frame.evaluate(RUN, cell)
            place = f"{name}: {run['code']}"
            assert run["status"].startswith("Finished") and not run["errors"], (place, run)
            assert run["printed"] or run["figures"], place
            assert run["drawn"] == len(run["figures"]), place
            if "tag_fresh" in cell.get_attribute("class"):
                # A mean to three places comes up again by chance about once in 300 runs.
                again = (frame.evaluate(RUN, cell)["text"] for _ in range(4))
                assert any(text != run["text"] for text in again), place
                fresh.append(name)
                continue
            assert same(run["text"], run["printed"]), (place, run["text"], run["printed"])
            for chart, figure in zip(run["charts"], run["figures"], strict=True):
                built = (site / "book" / figure).read_text(encoding="utf-8")
                assert same(PAINTER.ask(chart)["svg"], built), place
            seeded.append(name)
    assert "unbiasedness" in fresh
    assert "error-variance" in seeded
