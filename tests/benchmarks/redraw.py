"""How long each lab takes to answer a control."""

import statistics

from playwright.sync_api import sync_playwright

from chalkbook.export.chromium import find_chromium
from support import labs
from support.browser import OFFLINE, ROOT, Visitor

# Visits up to 30 settings of each control. A time runs from the input event until the changed
# drawing has been painted, so it includes the wait for the browser's next frame.
SWEEP = """async (lab) => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const moves = [];
    for (const control of lab.querySelectorAll("input, select")) {
        const { min, max, step, options, type } = control;
        const steps = Math.round((max - min) / step), stride = Math.ceil(steps / 30);
        if (type === "radio") moves.push([control, "checked", true]);
        for (const option of options ?? []) moves.push([control, "value", option.value]);
        for (let i = 0; type === "range" && i <= steps; i += stride)
            moves.push([control, "value", String(+(+min + i * step).toFixed(6))]);
    }
    const times = [], status = lab.querySelector(".lab-status");
    for (const [control, property, value] of moves) {
        if (control[property] === value) continue;
        const before = status.textContent, start = performance.now();
        control[property] = value;
        control.dispatchEvent(new Event(control.type === "range" ? "input" : "change"));
        await painted();
        if (status.textContent === before) throw new Error(`${control.name} redrew nothing`);
        times.push(performance.now() - start);
    }
    return times;
}"""


def redraw_times(site=ROOT / "_build" / "html"):
    """For each lab in the built book, its (median, worst) redraw time in milliseconds."""
    results = {}
    with sync_playwright() as playwright:
        visit = Visitor(playwright.chromium.launch(executable_path=find_chromium(), args=OFFLINE))
        for name, places in sorted(labs.find(site).items()):
            times = []
            for path, index in places:
                page = visit(site, path)
                times += labs.start(page, index).evaluate(SWEEP)
                page.close()
            results[name] = (statistics.median(times), max(times))
        visit.close()
    return results


if __name__ == "__main__":
    for name, (median, worst) in redraw_times().items():
        print(f"{name:26} median {median:4.0f} ms   worst {worst:4.0f} ms")
