"""Judge lines of TeX with stepcheck. This module is sent to the browser."""

import importlib
import importlib.util
import re
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from chalkbook.interactive.exercises.verdicts import Feedback, Unsound, feedback
from chalkbook.interactive.live.runner import Emit, forget
from stepcheck import CannotTell, Checker, Counterexample, Unreadable
from stepcheck.tex.brackets import outside_brackets
from stepcheck.tex.parser import parse
from stepcheck.tex.plaintext import plain

OPERATORS = {
    "sum": "a sum",
    "product": "a product sign",
    "derivative": "a derivative",
    "E": "an expectation",
    "Var": "a variance",
    "Cov": "a covariance",
}


def grade(emit: Emit, task: dict[str, Any], typed: str) -> Feedback:
    checker = _checker(task)
    # A student may type the equals sign, the left side too, or several steps in a chain.
    sides = [side for side in _sides(re.sub(r"[$&]", "", typed)) if side.strip()]
    try:
        for side in sides or [typed]:
            claims = checker.copy().read(f"{task['given']} = {side}")
            if len(claims) != 1 or claims[0].conditions:
                raise Unreadable("type one expression, with no inequality or condition")
            result = checker.check(f"{task['given']} = {side} {task['condition']}", task["assumes"])
            if not result.holds:
                assert result.counterexample
                example = blocks(result.counterexample)
                if not result.counterexample.has_case:
                    return feedback("wrong", "That step is false.")
                return {**feedback("wrong", "That step is false here:"), "example": example}
        wrong_form = _wrong_form(task, checker, sides[-1])
    except CannotTell as error:
        return feedback("unclear", f"The checker cannot tell if that holds: {error.message}.")
    except Unreadable as error:
        return feedback("unclear", f"The checker cannot read that: {_for_students(error.message)}.")
    if wrong_form:
        return feedback(
            "wrong", f"That step holds, but it is not in the form asked for: {wrong_form}."
        )
    return feedback("right", "That step holds, and it has the form asked for.")


def verify(task: dict[str, Any]) -> None:
    """Raise Unsound unless the model answer is right, and copying the question is not."""
    checker = _checker(task)
    try:
        checker.uses(task["given"])
    except Unreadable as error:
        raise Unsound(error.message, "Given") from None
    if not _wrong_form(task, checker, task["given"]):
        raise Unsound("its `Given:` already has the form asked for, so copying it would count")
    result = grade(lambda *_: None, task, task["answer"])
    if result["verdict"] != "right":
        example = result.get("example", {"before": "", "after": ""})
        words = f"{result['message']} {example['before']} {example['after']}"
        raise Unsound(f"its answer fails its own check. {words}".strip(), "Answer")


def counterexample(task: dict[str, Any]) -> dict[str, Any]:
    """The case against the false step, if it is small. Raises Unsound unless only that is false."""
    checker, found = _checker(task), {}
    for number, step in enumerate(task["steps"], 1):
        try:
            claims = checker.read(step)
            result = checker.test(claims, task["assumes"])
        except Unreadable as error:
            raise Unsound(error.message, f"step {number}") from None
        example = result.counterexample
        if number == task["false"]:
            if example is None:
                raise Unsound(f"step {number} should be false, but it holds", f"step {number}")
            found = blocks(example) if example.has_case else {}
        elif not result.holds:
            message = f"step {number} is false, though :answer: is {task['false']}"
            raise Unsound(f"{message}\n{example.text() if example else ''}", f"step {number}")
    return found


def blocks(example: Counterexample) -> dict[str, Any]:
    """A counterexample as a table, which may be empty, with the words before and after it."""
    return {
        "before": f"{example.story} {example.givens_sentence()}".strip(),
        "table": example.table,
        "after": f"{example.findings_sentence()} {example.conclusion}".strip(),
    }


def _for_students(message: str) -> str:
    """Replace the advice to declare a symbol, which only an author can follow."""
    advice = r". Write each symbol in TeX, as the question does: \\bar a, \\hat\\theta"
    return re.sub(r"[:?] ([Dd]efine|[Dd]eclare) it with.*", advice, message)


def _sides(tex: str) -> list[str]:
    """Split at each equals sign that is outside braces, so that a sum's limits stay whole."""
    signs = [token.start() for token in outside_brackets(tex) if token[0] == "="]
    return [tex[start + 1 : end] for start, end in pairwise([-1, *signs, len(tex)])]


def _wrong_form(task: dict[str, Any], checker: Checker, tex: str) -> str:
    """Why an expression is not in the form asked for, or "" if it is."""

    def listed(key: str) -> set[str]:
        try:
            return set().union(*({w} if w in OPERATORS else checker.uses(w) for w in task[key]))
        except Unreadable as error:
            raise Unsound(error.message, key.capitalize()) from None

    def in_words(symbols: set[str]) -> str:
        return " and ".join(OPERATORS.get(s) or plain(parse(s)) for s in sorted(symbols))

    used, wanted = checker.uses(tex), listed("uses")
    unwanted = used & listed("without")
    if task["only"]:
        unwanted |= used - listed("only") - wanted - {"n"}
    if unwanted:
        return f"it still has {in_words(unwanted)}"
    return f"it does not have {in_words(wanted - used)}" if wanted - used else ""


def _checker(task: dict[str, Any]) -> Checker:
    checker = _book_checker(task["worlds"], tuple(task["notation"])).copy()
    try:
        for line in task["declarations"]:
            checker.read(line)
    except Unreadable as error:
        raise Unsound(error.message, "Declare") from None
    checker.start_passage()
    return checker


@cache
def _book_checker(worlds: str | None, notation: tuple[str, ...]) -> Checker:
    return Checker(_import_alone(worlds) if worlds else None, notation)


def _import_alone(module: str) -> Any:
    """Import a submodule without running its package's `__init__.py`.

    In the browser, that file's imports could download large packages, such as NumPy.
    """
    package = module.partition(".")[0]
    if package != module and package not in sys.modules:
        spec = importlib.util.find_spec(package)
        assert spec
        sys.modules[package] = importlib.util.module_from_spec(spec)
        try:
            return importlib.import_module(module)
        except (ImportError, AttributeError):
            pass  # The module needs `__init__.py` after all, so import it in the usual way.
        finally:
            forget([package])
    return importlib.import_module(module)
