"""The verdict on each step of a page. Verdicts are plain JSON, so that they can be cached."""

import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any, TypedDict

from chalkbook.content.derivations.blocks import Block, Step
from chalkbook.content.derivations.citations import Results, Task
from stepcheck import CannotTell, Checker, Counterexample, Unreadable

READ = ("step", "statement", "definition", "declaration")
WORLDS_INTERFACE = ("ASSUMPTIONS", "SYMBOLS", "GIVEN", "IMPLICIT", "worlds", "extremes", "examples")


class Judgement(TypedDict):
    """What the build found out about one step."""

    problem: str  # the message for the author; empty if there is none
    row: int  # which line of a display the problem is on
    tested: bool
    simulated: bool  # whether that was by simulation
    remark: bool  # whether the page must say if it was tested: not all such displays are
    taken: dict[str, str]  # how each undeclared letter was read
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


def book_checker(
    worlds: Any, notation: Iterable[str], stated: Iterable[tuple[str, str]]
) -> Checker:
    """A checker that knows the book's notation, and the TeX of each assumption that it states.

    A definition that cannot be read is skipped. It is reported when the notation page is checked.
    """
    checker = Checker(worlds)
    for tag, tex in stated:
        checker.assume(tag, tex)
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
    verdict = Judgement(
        problem=task.fault,
        row=0,
        tested=False,
        simulated=False,
        remark=task.kind in ("optional", "unproved"),
        taken={},
        uses=uses,
        without={},
    )
    if not task.continues:
        checker.start_passage(new_section=task.kind == "heading")
    if verdict["remark"]:
        # The theorem's words may say what its display does not, so a failure is no fault.
        with suppress(Unreadable):
            if task.kind == "optional":
                _test(checker.copy(), task, verdict)
        return verdict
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
        if isinstance(error, CannotTell):
            verdict["problem"] = (
                f"the checker cannot tell if this holds: {error.message}\n  {_one_line(task)}"
            )
        else:
            verdict["problem"] = f"this cannot be checked: {error.message}{pointer}"
        verdict["row"] = before.count("\n")
    beyond = [
        name for name in verdict["uses"] if task.allowed is not None and name not in task.allowed
    ]
    if beyond and not verdict["problem"]:
        verdict["problem"] = (
            f"this step rests on {listed(beyond)}, but its theorem's :assumes: does not"
        )
    return verdict


def _test(checker: Checker, task: Task, verdict: Judgement) -> str:
    before, claims = checker.copy(), checker.read(task.tex)
    known = checker.assumptions
    if unknown := [name for name in task.cited if name not in known]:
        choices = (
            f"one of {', '.join(known)}" if known else "an assumption of any configured worlds"
        )
        return f"{unknown[0]} is neither the label of a result nor {choices}"
    # An inherited assumption may be in words alone, or about other symbols.
    usable = checker.usable(claims) if checker.stated.keys() & task.inherited else known
    holding = [name for name in verdict["uses"] if name in (*usable, *task.cited)]
    result = checker.test(claims, holding)
    if not result.holds:
        example = result.counterexample or Counterexample.in_words("The sides are equal.")
        cause = _cause(before, task, holding, checker.missing(claims, holding))
        return f"{cause}:\n  {_one_line(task)}\n{example.text()}"
    verdict["tested"], verdict["simulated"] = bool(claims), result.simulated
    verdict["taken"] = dict(result.taken)
    verdict["uses"] = sorted({*verdict["uses"], *result.implicit})
    for name in task.cited if all(claim.sign != r"\ne" for claim in claims) else ():
        counterexample = checker.without(claims, holding, name)
        if counterexample is None:
            return f"this step cites {name}, but holds without it:\n  {_one_line(task)}"
        if counterexample.has_case:
            verdict["without"][name] = asdict(counterexample)
    return ""


def _cause(before: Checker, task: Task, holding: list[str], missing: list[str] | None) -> str:
    """Why a step is false. `before` is the checker as it stood before reading the step."""
    subject, verb = ("statement", "assume") if task.kind == "statement" else ("step", "cite")
    if earlier := before.before_heading():
        with suppress(Unreadable):
            if earlier.check(task.tex, holding).holds:
                return (
                    f"this {subject} needs the `fix` or the redefinition of the data from an "
                    "earlier section, which ended at the next heading. Repeat it in this section"
                )
    if missing:
        return f"this {subject} needs {listed(missing)}, which it does not {verb}"
    return f"this {subject} is false"


def _one_line(task: Task) -> str:
    return " ".join(task.tex.split())


def listed(names: list[str]) -> str:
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


def problems(
    pages: Iterable[tuple[list[Block], list[Judgement]]], results: Results
) -> list[tuple[str, str]]:
    """Each problem's file and line, and its message. Likely causes come before their effects."""
    found = [each for page in pages for each in paired(*page) if each[2]["problem"]]

    def labels(block: Block) -> set[str]:
        return {block.label, block.theorem} - {""}

    def rank(problem: tuple[Block, Step, Judgement]) -> tuple[bool, int]:
        block, step, _ = problem
        cited = {name.lower() for name in step.citations} & results.by_label.keys()
        reached = {label for name in cited for label in results.reached(name)} - labels(block)
        gives_meaning = step.kind in ("definition", "declaration")
        return not gives_meaning, sum(bool(reached & labels(other)) for other, _, _ in found)

    return [
        (f"{block.source}:{step.line + verdict['row']}", verdict["problem"])
        for block, step, verdict in sorted(found, key=rank)
    ]
