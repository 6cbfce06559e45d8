"""Check a page's exercises and compute their values. This runs in a kernel, at build time."""

from typing import Any

from chalkbook.interactive.exercises.verdicts import Unsound
from chalkbook.interactive.live.rehearsal import like_the_browser


def check_all(
    tasks: list[dict[str, Any]], own: list[str], seed: int | None
) -> list[dict[str, Any]]:
    """For each task, its `draws`, or an `error` with the `part` and `offset` at which it lies."""
    results: list[dict[str, Any]] = []
    for task in tasks:
        try:
            results.append({"draws": _check(task, own, seed)})
        except Unsound as flaw:
            results.append({"error": str(flaw), "part": flaw.part, "offset": flaw.offset})
    return results


def _check(task: dict[str, Any], own: list[str], seed: int | None) -> list[dict[str, Any]]:
    from chalkbook.interactive.exercises import calculations, programs, steps

    if task["kind"] == "number":
        return calculations.draws(task, seed)
    if task["kind"] == "false-step":
        return [shown] if (shown := steps.counterexample(task)) else []
    with like_the_browser(own):
        (programs if task["kind"] == "code" else steps).verify(task)
    return []
