"""Once a page is parsed, have its exercises checked, and fill in their blanks."""

from collections.abc import Callable
from functools import partial
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from chalkbook.content.derivations import notation
from chalkbook.core import order
from chalkbook.core.storage import digest
from chalkbook.execution.pages import finish_later
from chalkbook.interactive.exercises.blanks import fill
from chalkbook.interactive.exercises.checking import check_all
from chalkbook.interactive.live import rehearsal, shipping

logger = logging.getLogger(__name__)

SHARED = ["chalkbook.interactive.live.runner", "chalkbook.interactive.exercises.verdicts"]
IN_THE_BROWSER = {
    "code": [
        *SHARED,
        "chalkbook.interactive.exercises.programs",
        "chalkbook.interactive.exercises.tolerance",
    ],
    "next-step": [*SHARED, "chalkbook.interactive.exercises.steps", "stepcheck"],
}


def exercises_in(doctree: nodes.Node) -> list[nodes.admonition]:
    return [node for node in doctree.findall(nodes.admonition) if "task" in node]


def part(exercise: nodes.Element, role: str) -> nodes.Element:
    return next(n for n in exercise.findall(nodes.Element) if f"exercise-{role}" in n["classes"])


def version(exercise: nodes.Element, draw: dict[str, Any]) -> list[nodes.Node]:
    """The question, hint and solution of a calculation, with the numbers of one draw."""
    copy = exercise["template"].deepcopy()
    fill(copy, draw["values"])
    return copy.children


def shuffle(exercise: nodes.Element, seed: int | None) -> None:
    """Put the choices, and their reasons, in the order that belongs to this seed."""
    options, reasons = part(exercise, "options"), exercise[-1][-1]
    for items in (options, reasons):
        items.children.sort(
            key=lambda item: digest([exercise["task"]["label"], seed, item["text"]])
        )
    exercise["right"] = [option["right"] for option in options.children].index(True)
    part(exercise, "answer")[-1] = nodes.Text(f"({chr(ord('a') + exercise['right'])})")


def _counterexample(before: str, table: list[list[str]], after: str) -> list[nodes.Element]:
    def row(cells: list[str]) -> nodes.row:
        return nodes.row("", *(nodes.entry("", nodes.paragraph("", cell)) for cell in cells))

    lead = nodes.paragraph("", "", nodes.strong("", "A counterexample. "), nodes.Text(before))
    if not table:
        return [lead, nodes.paragraph("", after)]
    group = nodes.tgroup("", *(nodes.colspec(colwidth=1) for _ in table[0]), cols=len(table[0]))
    group += [nodes.thead("", row(table[0])), nodes.tbody("", *map(row, table[1:]))]
    return [lead, nodes.table("", group, classes=["colwidths-auto"]), nodes.paragraph("", after)]


def complete(env: BuildEnvironment, exercises: list[nodes.admonition], seed: int | None) -> bool:
    """Complete exercises of the page being read, for the site or for a problem set's seed."""
    return _start_checks(env, exercises, seed)()


def _start_checks(
    env: BuildEnvironment, exercises: list[nodes.admonition], seed: int | None
) -> Callable[[], bool]:
    """Call the result to complete the exercises. It tells whether all were sound."""
    for exercise in exercises:
        if exercise["task"]["kind"] == "choice":
            shuffle(exercise, seed)
    kinds = ("number",) if seed is not None else ("number", "false-step", "next-step", "code")
    exercises = [exercise for exercise in exercises if exercise["task"]["kind"] in kinds]
    if not exercises:
        return lambda: True
    tasks = [exercise["task"] for exercise in exercises]
    checks = rehearsal.in_kernel(env, check_all, tasks, env.config.chalkbook_live_packages, seed)
    return partial(_fill_in, env.docname, exercises, checks)


def _fill_in(page: str, exercises: list[nodes.admonition], checks: Callable[[], Any]) -> bool:
    try:
        results = checks()
    except rehearsal.KernelError as error:
        place = (page, exercises[0].line)
        logger.warning(f"The exercises of this page could not be run: {error}", location=place)
        return False
    for exercise, result in zip(exercises, results, strict=True):
        if "error" in result:
            line = exercise["lines"].get(result["part"], exercise.line) + result["offset"]
            message = f"exercise {exercise['task']['label']}: {result['error']}"
            logger.warning(message, location=(page, line))
        elif "template" in exercise:
            exercise["draws"] = result["draws"]
            exercise[1:] = version(exercise, result["draws"][0])
        elif result["draws"]:
            part(exercise, "counterexample").extend(_counterexample(**result["draws"][0]))
    return not any("error" in result for result in results)


def _complete_page(app: Sphinx, doctree: nodes.document) -> None:
    exercises = exercises_in(doctree)
    for exercise in exercises:
        task = exercise["task"]
        shipping.require(app.env, *IN_THE_BROWSER.get(task["kind"], []))
        if "declarations" in task:
            task["worlds"], task["notation"] = app.config.chalkbook_worlds, notation(app.env)
        if task["kind"] == "next-step" and task["worlds"]:
            shipping.require(app.env, task["worlds"].partition(".")[0])
    fill_in = _start_checks(app.env, exercises, None)

    def finish() -> None:
        for exercise in exercises:
            if exercise["task"]["kind"] == "number":
                exercise["template"] = nodes.container("", *exercise.deepcopy()[1:])
        if not fill_in():  # The build has failed; unfilled blanks would add to the noise.
            for exercise in exercises:
                exercise.parent.remove(exercise)

    if exercises:
        finish_later(app.env, doctree, finish)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _complete_page, priority=order.CHECK_EXERCISES)
