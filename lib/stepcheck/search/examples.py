"""Finding a failure that a reader can follow by hand."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any

from stepcheck.cases.draws import Draw, Style
from stepcheck.cases.spaces import PlainWorld
from stepcheck.errors import TOO_LARGE, Undefined, Unmet
from stepcheck.operators.symbols import Dependent, Normal
from stepcheck.search.counterexample import TOO_LONG, Counterexample, describe
from stepcheck.search.judging import Finding
from stepcheck.search.stage import Setting
from stepcheck.search.testing import Case, Tester
from stepcheck.worlds import Needs


def example(
    finding: Finding, kept: dict[Any, Any], holding: frozenset[str], dropped: str = ""
) -> Counterexample:
    """A small counterexample that breaks at most one assumption, or else only the fact of one.

    If an assumption was `dropped`, that is the one.
    """
    outline, case = finding.outline, finding.case
    is_normal = any(isinstance(each, Normal) for each in outline.symbols)
    if not case or (finding.reason and not case.undefined) or finding.simulated:
        reason = f"The step {case.undefined}." if case and case.undefined else finding.reason
        return Counterexample.in_words(reason)
    if outline.subject and is_normal:
        return Counterexample.in_words(TOO_LONG)
    tester = Tester(outline, kept)
    candidates = (
        _in_worlds(tester, holding, dropped) if outline.subject else _in_plain_algebra(tester)
    )
    for setting, draw in islice(candidates, 8 if outline.numerical else None):
        if (found := _failure(tester, setting, draw, case)) and (
            shown := describe(outline.claim, found)
        ):
            return shown
    can_simplify = not outline.subject or outline.reach == "sample"
    if can_simplify and (shown := describe(outline.claim, _simplified(tester, case))):
        return shown
    return Counterexample.in_words(f"The step {case.undefined}." if case.undefined else TOO_LONG)


def _failure(tester: Tester, setting: Setting, draw: Draw, like: Case) -> Case | None:
    """A failure of the same sort as `like`: a false value, or none at all."""
    try:
        found = tester.failures(setting, tester.stage.case(setting, draw))
        return next((each for each in found if type(each.undefined) is type(like.undefined)), None)
    except (Unmet, Undefined, *TOO_LARGE):
        return None


def _draws(tester: Tester, seed: str, count: int) -> list[Draw]:
    styles = [Style.SIMPLE] * 2 + [Style.SIGNED] * (count - 2)
    marks = tuple(mark for mark in tester.outline.landmarks if len(str(mark)) < 4)
    draws = [Draw(f"{seed} {k}", style, marks) for k, style in enumerate(styles)]
    return draws if tester.outline.drawn else draws[:1]


def _in_plain_algebra(tester: Tester) -> Iterator[tuple[Setting, Draw]]:
    outline = tester.outline
    # With two observations, an inequality can fail for that reason alone.
    sizes = (2, 3) if outline.least_size == 2 or outline.claim.sign == "=" else (3,)
    has_cells = any(isinstance(each, Dependent) for each in outline.symbols)
    for support in (2, 3) if any(each.random for each in outline.symbols) else (2,):
        for cells in (2, 3, 4, 6) if has_cells else (2,):
            for n in sizes if outline.uses_n else sizes[:1]:
                setting = Setting(PlainWorld(n), support=support, cells=cells)
                yield from ((setting, draw) for draw in _draws(tester, f"{n} {cells}", 14))


def _in_worlds(
    tester: Tester, holding: frozenset[str], dropped: str
) -> Iterator[tuple[Setting, Draw]]:
    outline = tester.outline
    subject, reach = outline.subject, outline.reach
    assert subject
    implicit = subject.IMPLICIT
    others = [name for name in subject.ASSUMPTIONS if name not in {*holding, implicit}]
    choices = [{dropped}] if dropped else [set(), *({name} for name in [*others, implicit])]
    for broken in choices:
        if dropped or not broken & holding:
            # Where x is random, imposing the implicit assumption makes the observations dependent.
            relaxed = {implicit} - holding if reach == "whole" else set()
            for world in subject.examples(frozenset(broken | relaxed), reach):
                is_flat = all(len(set(sample[subject.GIVEN])) == 1 for _, sample in world.samples)
                if (world.n > 2 or outline.claim.sign == "=") and (
                    implicit in broken or not is_flat
                ):
                    yield from ((Setting(world, cells=2), d) for d in _draws(tester, world.name, 4))
    if reach == "sample" and hasattr(subject, "tailored") and not dropped:
        setting = Setting(Needs(3), frozenset(subject.ASSUMPTIONS))
        yield from ((setting, Draw(f"small {k}", Style.SIGNED)) for k in range(20))


def _simplified(tester: Tester, case: Case) -> Case:
    """Round each number of a failure in turn, as far as it can go and still fail."""
    draw = case.evaluator.draw
    point = tester.numbers(case.setting, draw)
    for key in list(point)[: 2 if tester.outline.numerical else 24]:
        value = point[key]
        rounded = [Fraction(f"{float(value):.{digits}g}") for digits in (1, 2, 3, 4, 6)]
        for simpler in dict.fromkeys([1, 2, 0, -1, 3, round(value), *rounded, value]):
            new = {**point, key: int(simpler) if isinstance(value, int) else Fraction(simpler)}
            if found := _failure(tester, case.setting, draw.with_numbers(new), case):
                point, case = new, found
                break
    return case
