"""Plain MyST books to time. No two chapters share a cell, a chart or a formula."""

import random

CONFIG = "title: Benchmark\nexecute:\n  execute_notebooks: cache\n"
HEADER = "---\nfile_format: mystnb\nkernelspec:\n  name: python3\n---\n"
SECTIONS = 12
# Each edit changes the number after one marked word.
EDITS = {"Prose edit": "draft", "Cell edit": "revision", "Heading edit": "heading"}
SYLLABLES = ["ba", "den", "co", "mi", "ral", "tu", "ves", "no", "pel", "si", "gor", "lu", "ant"]

SIMULATION = """
```{{code-cell}} python
import altair as alt
import numpy as np
import pandas as pd

rng = np.random.default_rng({k})
x = rng.normal(0, 3, size=(1000, {n}))
y = {k} + 2 * x + rng.normal(0, 5, size=x.shape)
dx = x - x.mean(axis=1, keepdims=True)
slopes = (dx * y).sum(axis=1) / (dx**2).sum(axis=1)
print("revision-0", round(slopes.mean(), 4))
```
"""
HISTOGRAM = """
```{{code-cell}} python
counts, edges = np.histogram(slopes, bins=30)
bars = pd.DataFrame({{"left": edges[:-1], "right": edges[1:], "count": counts}})
alt.Chart(bars, title="Slopes {k}").mark_bar().encode(
    x=alt.X("left", bin="binned"), x2="right", y="count"
)
```
"""
SCATTER = """
```{{code-cell}} python
sample = pd.DataFrame({{"x": x[0], "y": y[0], "line": {k} + slopes[0] * x[0]}})
base = alt.Chart(sample, title="Sample {k}").encode(x="x")
base.mark_point().encode(y="y") + base.mark_line().encode(y="line")
```
"""


def sentence(rng):
    words = ("".join(rng.choices(SYLLABLES, k=rng.randint(1, 3))) for _ in range(14))
    return " ".join(words).capitalize()


def chapter(k):
    """36 inline and 12 displayed formulas, a simulation and two charts."""
    rng = random.Random(k)
    cells = {2: SIMULATION, 5: HISTOGRAM, 9: SCATTER}
    parts = [HEADER, f"# Chapter {k}\n\nThis is draft-0 of the chapter.\n"]
    for s in range(SECTIONS):
        tag = f"{k},{s}"
        if s % 3 == 0:
            mark = ", heading-0" * (s == 3)
            parts.append(f"(part-{k}-{s})=\n## Part {s // 3 + 1} of chapter {k}{mark}\n")
        parts.append(
            f"{sentence(rng)} $\\hat\\beta_{{{tag}}}$. {sentence(rng)} $\\bar x_{{{tag}}}^2$. "
            f"{sentence(rng)} $E[u_i \\mid x_{{{tag}}}] = 0$.\n\n"
            f"$$\n\\hat\\beta_{{{tag}}} = \\frac{{\\sum_{{i=1}}^n (x_i - \\bar x) y_i}}"
            f"{{\\sum_{{i=1}}^n (x_i - \\bar x)^2}} + {s}\n$$\n"
        )
        if s in cells:
            parts.append(cells[s].format(k=k, n=80 + k % 40))
    return "\n".join(parts)


def middle_page(chapters):
    return f"chapter{chapters // 2:03}"


def write_book(folder, chapters):
    folder.mkdir(parents=True)
    names = [f"chapter{k:03}" for k in range(1, chapters + 1)]
    listed = "".join(f"  - file: {name}\n" for name in names)
    (folder / "_config.yml").write_text(CONFIG)
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{listed}")
    (folder / "index.md").write_text("# Benchmark\n\nA generated book.\n")
    for k, name in enumerate(names, 1):
        (folder / f"{name}.md").write_text(chapter(k))
