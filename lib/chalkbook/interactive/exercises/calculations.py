"""Draw the numbers of a calculation. This runs in a kernel, at build time."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from chalkbook.core.storage import digest
from chalkbook.interactive.exercises.tolerance import NOISE, margin
from chalkbook.interactive.exercises.verdicts import Unsound, last_line
from chalkbook.interactive.live.runner import evaluate

VERSIONS = 6
ATTEMPTS = 200


class Unusable(Exception):
    """These random numbers cannot be used, so the exercise must be drawn again."""


def draws(task: dict[str, Any], seed: int | None) -> list[dict[str, Any]]:
    """The site's versions of an exercise or, given a seed, the one for a problem set."""
    wanted = VERSIONS if seed is None else 1
    by_question: dict[str, dict[str, Any]] = {}
    for attempt in range(ATTEMPTS):
        entropy = int(digest([task["label"], seed, attempt]), 16)
        rng = np.random.default_rng(entropy)
        untouched = rng.bit_generator.state
        try:
            draw = _draw(task, rng)
        except Unusable as reason:
            last_fault = Unsound(f"no draw can be used: {reason}", "Python")
        except Unsound as flaw:
            if seed is None:
                raise
            last_fault = flaw  # The book has built, so this is a rare unlucky draw.
        else:
            if not by_question and draw != _draw(task, np.random.default_rng(entropy)):
                raise Unsound("its numbers change from run to run: draw them from `rng`", "Python")
            same_question = by_question.setdefault(draw["question"], draw)
            if abs(same_question["answer"] - draw["answer"]) > draw["margin"]:
                raise Unsound("its answer depends on numbers that the question does not show")
        if len(by_question) == wanted or rng.bit_generator.state == untouched:
            break
    if not by_question:
        raise last_fault
    return list(by_question.values())


def _draw(task: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    names: dict[str, Any] = {"rng": rng}
    try:
        evaluate(task["python"], names)
    except AssertionError as error:
        raise Unusable(f"an assert fails. {error}") from None
    except Exception as error:
        raise Unsound(f"{type(error).__name__}: {error}", "Python", last_line(error)) from None
    if "answer" not in names:
        raise Unsound("its Python must set `answer`", "Python")
    answer, allowed = _target(names["answer"], task["tolerance"], "Python")

    computed = {text: _compute(text, names) for text in task["placeholders"]}
    for text in task["given"]:
        if not _is_exact(*computed[text]):
            message = f"the question would round <<{text}>>: round it in the Python instead"
            raise Unsound(message, text)
    slips = [_target(computed[text][0], task["tolerance"], text) for text in task["slips"]]
    for text, (slip, near) in zip(task["slips"], slips, strict=True):
        if abs(slip - answer) <= allowed + near:
            raise Unusable(f"the slip <<{text}>> is too close to the answer to tell them apart")

    values = {str(index): shown for index, (_, shown) in enumerate(computed.values())}
    values["answer"] = written_answer(answer, allowed)
    values["rule"] = _rule(names["answer"], task["tolerance"])
    question = digest([computed[text][1] for text in task["given"]])
    grading = {"answer": answer, "margin": allowed, "slips": slips}
    return {"question": question, "values": values, **grading}


def _target(value: Any, tolerance: str | None, place: str) -> tuple[float, float]:
    """An answer or a slip as a float, and the margin within which a typed number matches it."""
    value = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if not isinstance(value, Real) or not math.isfinite(value):
        raise Unsound(f"an answer or a slip must be one finite number, not {value!r}", place)
    # Twelve digits, so that machines which differ in the last bit write the same page.
    number = float(f"{float(value):.12g}")
    return number, margin(number, tolerance or ("0" if isinstance(value, Integral) else "1%"))


def _rule(answer: Any, tolerance: str | None) -> str:
    """The sentence that tells the student how exact to be."""
    if tolerance is None and not isinstance(answer, Integral):
        return "An answer within 1% counts as right."
    if tolerance is None or float(tolerance.rstrip("%")) == 0:
        return "Give the exact value."
    return f"An answer within {tolerance} counts as right."


def _compute(text: str, names: dict[str, Any]) -> tuple[Any, Any]:
    """A placeholder's value, and its text or list of texts."""
    expression, style = text.strip(), ""
    try:
        compile(expression, "", "eval")
    except SyntaxError:
        expression, _, style = expression.rpartition(":")
    try:
        value = eval(expression or text, names)
        if np.ndim(value):
            return value, [written(item, style) for item in value]
        return value, written(value, style)
    except Exception as error:
        raise Unsound(f"<<{text}>> gives {type(error).__name__}: {error}", text) from None


def written(value: Any, style: str = "", digits: int = 4) -> str:
    if isinstance(value, str):
        return format(value, style)
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    if isinstance(value, Integral):
        return format(value, style)
    number = float(value) if abs(value) > NOISE else 0.0
    if style:
        text = format(number, style)
        return text.lstrip("-") if not text.strip("-0.%") else text
    if math.isclose(short := float(f"{number:.8g}"), number, rel_tol=1e-12):
        return np.format_float_positional(short, trim="-")
    return f"{number:.{max(0, digits - 1 - math.floor(math.log10(abs(number))))}f}"


def written_answer(answer: float, allowed: float) -> str:
    """The answer with enough digits to be marked right."""
    texts = [written(answer, digits=digits) for digits in range(4, 14)]
    return next(text for text in texts if abs(float(text) - answer) <= allowed)


def _is_exact(value: Any, shown: str | list[str]) -> bool:
    if isinstance(shown, list):
        return all(map(_is_exact, value, shown))
    if isinstance(value, str | Integral):
        return True
    number = float(shown.replace(",", "").rstrip("%")) / (100 if shown.endswith("%") else 1)
    return abs(number - value) <= margin(value, "0")
