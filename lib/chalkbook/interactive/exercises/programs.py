"""Grade a student's Python against the model's, on data that the student has not seen."""

import ast
from typing import Any

import numpy as np

from chalkbook.interactive.exercises.tolerance import margin
from chalkbook.interactive.exercises.verdicts import Feedback, Unsound, feedback
from chalkbook.interactive.live.runner import FILE, Emit, describe, evaluate, showing

TRIALS = 5
SIX_DIGITS = "0.0001%"
MODEL, STUDENT = 1, 2


def grade(emit: Emit, task: dict[str, Any], typed: str) -> Feedback:
    wanted = _expected(task)
    with showing(emit) as screen:
        if banned := sorted(_names(typed) & set(task["without"])):
            return feedback("wrong", f"Do it without {', '.join(banned)}.")
        names = screen.run(typed)
        for trial, expected in enumerate(wanted):
            value = _try(task, names, trial, STUDENT)
            if problem := _difference(task, value, expected):
                return feedback("wrong", f"In test {trial + 1} of {TRIALS}, {problem}")
        return feedback("right", f"Your code passes all {TRIALS} tests, on data it had not seen.")
    return feedback("wrong", "Your code stopped with an error.")


def verify(task: dict[str, Any]) -> None:
    """Raise Unsound unless the model passes, and neither the starter nor a constant would."""
    try:
        wanted = _expected(task)
    except Exception as error:
        raise Unsound(f"its model fails its trial:\n{describe(error)}", "Model") from None
    if not all(each.size and np.isfinite(each).all() for each in wanted):
        raise Unsound("the last line of its trial must give finite numbers", "Trial")
    result = grade(lambda *_: None, task, task["model"])
    if result["verdict"] != "right":
        raise Unsound(f"its model fails its own check. {result['message']}", "Model")
    if grade(lambda *_: None, task, task["starter"])["verdict"] == "right":
        raise Unsound("its starter already passes", "Starter")
    if len({each.size for each in wanted}) == 1:
        values = np.array(wanted)
        allowed = _allowed(task, values)
        if ((values - allowed).max(axis=0) <= (values + allowed).min(axis=0)).all():
            raise Unsound("a constant would pass: let `rng` vary its trial more", "Trial")


def _expected(task: dict[str, Any]) -> list[np.ndarray]:
    names: dict[str, Any] = {}
    evaluate(task["model"], names)
    return [_numbers(_try(task, names, trial, MODEL)) for trial in range(TRIALS)]


def _try(task: dict[str, Any], names: dict[str, Any], trial: int, who: int) -> Any:
    """Run the `Trial:` code. `rng` is the same for model and student, and `own_rng` differs."""
    generators = {
        "rng": np.random.default_rng([trial, 0]),
        "own_rng": np.random.default_rng([trial, who]),
    }
    return evaluate(task["trial"], {"np": np, **names, **generators}, "<the test>")


def _numbers(value: Any) -> np.ndarray:
    if isinstance(value, tuple | list):
        return np.concatenate([np.empty(0), *map(_numbers, value)])
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        return np.array([float(item) for item in array.ravel()])
    return array.astype(float).ravel()


def _allowed(task: dict[str, Any], expected: np.ndarray) -> np.ndarray:
    return margin(expected, task["tolerance"] or SIX_DIGITS)


def _difference(task: dict[str, Any], value: Any, expected: np.ndarray) -> str:
    try:
        got = _numbers(value)
    except (TypeError, ValueError):
        return f"your code gave {value!r:.60} where a number was wanted. Does it return its result?"
    if got.size != expected.size:
        return f"your code gave {_count(got)} where {_count(expected)} would be right."
    wrong = np.flatnonzero(~(abs(got - expected) <= _allowed(task, expected)))
    if not wrong.size:
        return ""
    at = wrong[0]
    place = f" as number {at + 1} of {got.size}" if got.size > 1 else ""
    near = f", give or take {task['tolerance']}" if task["tolerance"] else ""
    return f"your code gave {got[at]:.7g}{place}. The right value is {expected[at]:.7g}{near}."


def _count(numbers: np.ndarray) -> str:
    return "one number" if numbers.size == 1 else f"{numbers.size} numbers"


def _names(code: str) -> set[str]:
    """Every variable, attribute, module and imported name in the code."""
    fields = ("id", "attr", "module")
    words = [
        node.name if isinstance(node, ast.alias) else getattr(node, field, None) or ""
        for node in ast.walk(ast.parse(code, FILE))
        for field in fields
        if not isinstance(node, ast.Module)
    ]
    return {part for word in words for part in word.split(".")}
