"""The verdict on each step of a page. Verdicts are plain JSON, so that they can be cached."""

import importlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any, TypedDict

from chalkbook.content.derivations.blocks import Block, Step
from chalkbook.content.derivations.citations import Task
from stepcheck import Checker, Unreadable

READ = ("step", "statement", "definition", "declaration")
WORLDS_INTERFACE = ("ASSUMPTIONS", "SYMBOLS", "GIVEN", "IMPLICIT", "worlds", "extremes", "examples")


class Judgement(TypedDict):
    """What the build found out about one step."""

    problem: str  # the message for the author; empty if there is none
    row: int  # which line of a display the problem is on
    tested: bool
    uses: list[str]  # the assumptions that it cites, inherits or needs without saying
    without: dict[str, dict[str, Any]]  # for each cited assumption, a counterexample


def load_worlds(name: str, root: Path) -> ModuleType | None:
    """Import the worlds, installed or in the book's folder. Any fault raises ImportError."""
    if not name:
        return None
    if str(root) not in sys.path:
        sys.path.append(str(root))
    try:
        worlds = importlib.import_module(name)
    except Exception as error:
        raise ImportError(f"chalkbook_worlds in _config.yml cannot be imported: {error}") from None
    if lacking := [each for each in WORLDS_INTERFACE if not hasattr(worlds, each)]:
        raise ImportError(f"chalkbook_worlds in _config.yml names a module with no {lacking[0]}")
    return worlds


def book_checker(worlds: Any, notation: Iterable[str]) -> Checker:
    """A checker that knows the book's notation.

    A definition that cannot be read is skipped. It is reported when the notation page is checked.
    """
    checker = Checker(worlds)
    for line in notation:
        try:
            checker.read(line)
        except Unreadable:
            continue
    checker.settle()
    return checker


def judge_page(checker: Checker, tasks: Iterable[Task]) -> list[Judgement]:
    checker = checker.copy()
    return [judge(checker, task) for task in tasks]


def judge(checker: Checker, task: Task) -> Judgement:
    """Test one step. The checker keeps the step's definitions and right side for the next one."""
    uses = sorted({*task.cited, *task.inherited})
    verdict = Judgement(problem=task.fault, row=0, tested=False, uses=uses, without={})
    if not task.continues:
        checker.start_passage(new_section=task.kind == "heading")
    try:
        if task.kind in READ:
            problem = _test(checker, task, verdict)
            verdict["problem"] = task.fault or problem
        elif task.kind == "untestable":
            checker.skip(task.tex)
    except Unreadable as error:
        before, after = task.tex[: error.position], task.tex[error.position :]
        start = before.rpartition("\n")[2]
        line = start + after.partition("\n")[0]
        pointer = f"\n  {line[max(0, len(start) - 60) :][:120]}\n  {' ' * min(len(start), 60)}^"
        verdict["problem"] = f"this cannot be checked: {error.message}{pointer}"
        verdict["row"] = before.count("\n")
    beyond = [
        name for name in verdict["uses"] if task.allowed is not None and name not in task.allowed
    ]
    if beyond and not verdict["problem"]:
        verdict["problem"] = (
            f"this step rests on {_listed(beyond)}, but its theorem's :assumes: does not"
        )
    return verdict


def _test(checker: Checker, task: Task, verdict: Judgement) -> str:
    claims = checker.read(task.tex)
    known = checker.assumptions
    if unknown := [name for name in task.cited if name not in known]:
        choices = (
            f"one of {', '.join(known)}" if known else "an assumption of any configured worlds"
        )
        return f"{unknown[0]} is neither the label of a result nor {choices}"
    holding = [name for name in verdict["uses"] if name in known]
    result = checker.test(claims, holding)
    if not result.holds:
        example = result.counterexample.text() if result.counterexample else "The sides are equal."
        missing = checker.missing(claims, holding)
        subject = "statement" if task.kind == "statement" else "step"
        lack = "assume" if task.kind == "statement" else "cite"
        start = f"needs {_listed(missing)}, which it does not {lack}" if missing else "is false"
        return f"this {subject} {start}:\n  {' '.join(task.tex.split())}\n{example}"
    verdict["tested"] = bool(claims)
    verdict["uses"] = sorted({*verdict["uses"], *result.implicit})
    for name in task.cited if all(claim.sign != r"\ne" for claim in claims) else ():
        counterexample = checker.without(claims, holding, name)
        if counterexample is None:
            return f"this step cites {name}, but holds without it:\n  {' '.join(task.tex.split())}"
        verdict["without"][name] = asdict(counterexample)
    return ""


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def paired(
    blocks: list[Block], verdicts: list[Judgement]
) -> Iterator[tuple[Block, Step, Judgement]]:
    """Each step with its block and its verdict. Headings have verdicts too, which are skipped."""
    remaining = iter(verdicts)
    for block in blocks:
        if block.kind == "heading":
            next(remaining)
        for step in block.steps:
            yield block, step, next(remaining)


def problems(blocks: list[Block], verdicts: list[Judgement]) -> Iterator[tuple[str, str]]:
    """Each problem's file and line, and its message."""
    for block, step, verdict in paired(blocks, verdicts):
        if verdict["problem"]:
            yield f"{block.source}:{step.line + verdict['row']}", verdict["problem"]
