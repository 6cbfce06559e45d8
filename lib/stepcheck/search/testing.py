"""Evaluating a claim in one case after another, until it fails or the cases run out."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import DecimalException
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from stepcheck.arithmetic.values import Exact, Rounded, Values
from stepcheck.cases.draws import Draw, Style
from stepcheck.errors import CannotTell, OutOfDomain, OutOfReach, Undefined, Unmet
from stepcheck.operators.algebra import TOO_SMALL, Add, Relation, Root, satisfied, subtract
from stepcheck.operators.functions import Function, Power
from stepcheck.operators.node import Evaluator, Node
from stepcheck.operators.sums import Sum
from stepcheck.search.corners import RUNGS, Corners, Heights, Point
from stepcheck.search.coverage import Coverage
from stepcheck.search.outline import Outline
from stepcheck.search.stage import Setting, Stage
from stepcheck.search.trials import Trial, trials

TOO_LARGE = (OutOfReach, OverflowError, DecimalException)
# The work that a search for corners may do. Worlds are slow to make, so it is less for a claim
# about a subject's data, unless that claim is strict or has numbers of its own.
CORNER_WORK, QUICK_CORNER_WORK = 120_000, 16_000
PROBE_WORK = {"sample": 250, "given": 700, "fixed": 700, "whole": 2500}  # to make one such world
ENOUGH_WORK = 50_000  # after this, an identity is tried only in the cases that it must pass


@dataclass(frozen=True)
class Case:
    """A space, draw, set of indices and outcome at which a claim is false or has no value."""

    setting: Setting
    evaluator: Evaluator
    indices: dict[str, int]
    outcome: int = 0
    undefined: Undefined | None = None


class Failed(Exception):
    """Carries a failure out of a search for corners."""


class Spent(Exception):
    """The search for corners has done all the work that it may."""


class Tester:
    def __init__(self, outline: Outline, kept: dict[Any, Any]) -> None:
        self.outline, self.claim, self.stage = outline, outline.claim, Stage(outline, kept)
        assert isinstance(self.claim.relation, Relation)
        self.relation = self.claim.relation
        self.passes = 0  # how many sets of indices the claim has held at
        self.rounded = False  # whether any of them was computed with rounding

    def failures(self, setting: Setting, case: Evaluator) -> Iterator[Case]:
        """Each set of indices at which the claim is false, or has no value."""
        for at in case.every(self.claim.indices):
            try:
                masks = [case.value(test, at).signs() for test in self.claim.conditions]
                if not all(map(any, masks)):
                    continue
                gaps = self.relation.gaps(case, at)
            except Undefined as error:
                yield Case(setting, case, at, undefined=error)
                continue
            holds = satisfied(gaps)
            rounded = any(isinstance(gap, Rounded) for _, gap in gaps)
            self.passes, self.rounded = self.passes + 1, self.rounded or rounded
            for k in range(max(map(len, [holds, *masks]))) if not all(holds) else ():
                if not holds[k % len(holds)] and all(mask[k % len(mask)] for mask in masks):
                    tied = all(
                        gap.pick([k]).signs() == [0] or sign[0] not in "<>" for sign, gap in gaps
                    )
                    is_strict = gaps[0][0] in "<>"
                    if not (rounded and is_strict and tied) or self._is_visible(
                        setting, case.draw, at
                    ):
                        yield Case(setting, case, at, k)
                    break

    def _is_visible(self, setting: Setting, draw: Draw, at: dict[str, int]) -> bool:
        """Compute it again with every sum rounded, to see whether a term was lost."""
        case = self.stage.case(setting, draw, careful=True)
        try:
            return self.relation.is_visible(case, at, self.relation.gaps(case, at))
        except (Undefined, Unmet, *TOO_LARGE):
            return False

    def failure(self, holding: frozenset[str]) -> Case | None:
        """A case against the claim where just these assumptions hold. May raise CannotTell."""
        coverage, doubts, work = Coverage(self.outline), [], 0
        passed: list[tuple[Trial, Draw]] = []
        self.undefined: Case | None = None
        for trial in trials(self.outline, holding):
            refusals = []
            for draw in trial.draws:
                is_needed = (trial.required or trial.strict) and not (
                    passed and passed[-1][0] is trial
                )
                if (
                    work > ENOUGH_WORK * (1 + 5 * self.outline.uneven)
                    and len(passed) > 1
                    and not is_needed
                ):
                    break
                before = self.passes
                try:
                    case = self.stage.case(trial.setting, draw)
                    if found := self._first(trial.setting, case, trial.strict):
                        return found
                    work += self._cost(case)
                    if self.passes > before:
                        coverage.note(case)
                        passed.append((trial, draw))
                except Unmet:
                    continue
                except Undefined:  # in a shape, or in the constraints
                    continue
                except TOO_LARGE as error:
                    refusals.append(error)
            if trial.required and refusals and not (passed and passed[-1][0] is trial):
                doubts.append(refusals[0])
                if len(doubts) > 2:
                    break
        has_corners = self.outline.discrete and work < ENOUGH_WORK
        has_corners = has_corners or self.outline.uneven or self._has_domain
        found = self._explore(passed, coverage) if has_corners else None
        return found or self._concluded(passed, doubts, coverage)

    def _cost(self, case: Evaluator) -> int:
        return case.work * (4 if self.rounded and not self.outline.numerical else 1)

    def _first(self, setting: Setting, case: Evaluator, strict: bool) -> Case | None:
        for found in self.failures(setting, case):
            if not found.undefined or (strict and case.draw.style is Style.ORDINARY):
                return found
            is_worse = isinstance(found.undefined, OutOfDomain) and not self._has_no_value
            self.undefined = found if is_worse or not self.undefined else self.undefined
        return None

    @property
    def _has_no_value(self) -> bool:
        return bool(self.undefined and isinstance(self.undefined.undefined, OutOfDomain))

    @cached_property
    def _has_domain(self) -> bool:
        """Whether it may lack a value over some range, as a log or an integral may."""
        logs = (isinstance(node, Function) and node.args[1] == "log" for node in self.outline.body)
        return self.outline.numerical or any(logs)

    def _concluded(
        self, passed: list[tuple[Trial, Draw]], doubts: list[Any], coverage: Coverage
    ) -> Case | None:
        """No case has failed. Say why that may not be enough, or else return None."""
        generic = [
            (trial, draw) for trial, draw in passed if draw.generic or self.outline.needs_ties
        ]
        if self.undefined and self._has_no_value:
            return self.undefined
        if doubts:
            raise CannotTell(
                getattr(doubts[0], "message", "the numbers here are too large to compute with")
            )
        if not generic:
            if self.undefined and self.undefined.evaluator.draw.generic and not passed:
                return self.undefined
            raise CannotTell(
                "no case could be found that meets this statement's conditions and constraints"
            )
        coverage.confirm()
        kinds = (Function, Root, Power)
        may_hide = self.outline.kinks and any(isinstance(node, kinds) for node in self.outline.body)
        if self.rounded or (may_hide and not self.outline.subject):
            indices = self.claim.indices
            choices = [{name: k + 1 for k, name in enumerate(indices)}, dict.fromkeys(indices, 1)]
            usual = [each for each in generic if each[1].style is Style.ORDINARY] or generic
            seen = (
                any(
                    self._is_visible(trial.setting, draw, at) for at in choices[: 1 + bool(indices)]
                )
                for trial, draw in usual[:4]
            )
            # An indicator may hide a term in some cases and not in others.
            has_jumps = any(isinstance(node, Relation) for node in self.outline.kinks)
            if not (all if has_jumps and not self.outline.subject else any)(seen):
                raise CannotTell(TOO_SMALL)
        return None

    def _explore(self, passed: list[tuple[Trial, Draw]], coverage: Coverage) -> Case | None:
        outline, strict = self.outline, self.claim.sign in ("<", ">", r"\succ")
        is_plain = outline.subject and outline.delicacy <= 2
        is_quick = is_plain or not (outline.uneven or outline.numerical)
        self.work = QUICK_CORNER_WORK * (1 + 2 * strict) if is_quick else CORNER_WORK
        self.work //= 4 if outline.numerical and not outline.uneven else 1
        starts = [
            (t.setting, draw) for t, draw in passed if t.explore and draw.style is not Style.WIDE
        ]
        chosen = {(setting, draw.style): draw for setting, draw in reversed(starts)}
        searches = []
        for setting, draw in list(
            dict.fromkeys([*starts[:2], *((s, d) for (s, _), d in reversed(chosen.items()))])
        ):
            draw = draw.with_numbers({})
            list(self.failures(setting, self.stage.case(setting, draw, fresh=True)))
            coverage.most_numbers = max(coverage.most_numbers, len(draw.chosen))
            corners = Corners(
                partial(self._probe, setting, draw, coverage),
                dict(draw.chosen),
                outline.landmarks,
                strict,
            )
            searches.append(corners.search(4 if outline.numerical else len(RUNGS)))
            if len(draw.chosen) < 2 and not outline.discrete:
                break  # one line is the whole space
        try:
            while searches:
                searches = [search for search in searches if next(search, True) is None]
        except Failed as failed:
            return failed.args[0]
        except Spent:
            coverage.most_numbers += 2  # the line has not been searched to its end
        return None

    def _probe(self, setting: Setting, draw: Draw, coverage: Coverage, point: Point) -> Heights:
        if self.work < 0:
            raise Spent
        self.work -= PROBE_WORK[self.outline.reach] if self.outline.subject else 10
        case, before = None, self.passes
        try:
            case = self.stage.case(setting, draw.with_numbers(point))
            case.most_work = min(
                case.most_work, CORNER_WORK // (2 if self.outline.numerical else 10)
            )
            if found := self._first(setting, case, strict=False):
                raise Failed(found)
            if self.passes == before:
                return []
            coverage.note(case)
            return [self._gap(case), *(self._height(case, part) for part in self._parts)]
        except (Unmet, Undefined, *TOO_LARGE):
            return []
        finally:
            self.work -= self._cost(case) if case else 0

    def _gap(self, case: Evaluator) -> Fraction:
        """The least margin by which an inequality holds. An equation has none."""
        margins = []
        for at in case.every(self.claim.indices) if self.claim.sign not in ("=", r"\ne") else ():
            if all(any(case.value(test, at).signs()) for test in self.claim.conditions):
                gaps = self.relation.gaps(case, at)
                margins += [
                    _least(g if sign in (">", r"\ge") else -g) for sign, g in gaps if sign != "="
                ]
        return min(margins, default=Fraction(0))

    @cached_property
    def _parts(self) -> list[Node]:
        """The parts whose zeros matter: the arguments of kinks, then the smallest sums."""
        kinks = self.outline.kinks
        parts = [subtract(*n.args[1:]) if isinstance(n, Relation) else n.args[0] for n in kinks]
        parts += sorted(
            (n for n in self.outline.body if isinstance(n, Add | Sum)), key=lambda n: n.height
        )
        parts += [subtract(*test.args[1:]) for test in self.claim.conditions]
        usable = (p for p in parts if not (p.shape or p.passing or p in self.outline.constants))
        return list(dict.fromkeys(usable))[:14]

    def _height(self, case: Evaluator, part: Node) -> Fraction:
        try:
            return case.value(part, {name: k + 1 for k, name in enumerate(part.indices)}).at(0)
        except (Undefined, OverflowError):
            return Fraction(0)


def _least(values: Values) -> Fraction:
    if isinstance(values, Exact):
        return Fraction(min(values.numerators), values.denominator)
    return min(values.numbers, key=lambda ball: ball.centre).fraction()
