"""Print the figures as Markdown tables."""

from statistics import median


def heading(title, one="Ours", other="Stock"):
    print(f"\n| {title} | {one} | {other} | Ratio |\n| --- | --- | --- | --- |", flush=True)


def row(name, one, other=None, unit="s"):
    """The ratio is the second figure over the first."""
    digits = {"s": 3 if one < 1 else 2}.get(unit, 0)
    beside = f"{other:.{digits}f} {unit} | {other / one:.1f}×" if other else " | "
    print(f"| {name} | {one:.{digits}f} {unit} | {beside} |", flush=True)


def medians(name, rounds):
    """Each round has one time for each side."""
    middle = [median(column) for column in zip(*rounds, strict=True)]
    row(name, *middle)
    return middle


def side_by_side(name, repeats, one, other):
    """Take turns, so that a slow minute on the machine falls on both."""
    return medians(name, [(one(), other()) for _ in range(repeats)])
