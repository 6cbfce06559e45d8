"""Trying a claim in one case after another, until it fails or the cases run out."""

from typing import Any

from stepcheck.cases.draws import Draw, Style
from stepcheck.errors import TOO_LARGE, CannotTell, Undefined, Unmet
from stepcheck.operators.algebra import TOO_SMALL, Relation, Root
from stepcheck.operators.functions import Function, Power
from stepcheck.search.coverage import Coverage
from stepcheck.search.exploring import Explorer
from stepcheck.search.outline import Outline
from stepcheck.search.testing import Case, Tester
from stepcheck.search.trials import Trial, trials

ENOUGH_WORK = 50_000  # after this, an identity is tried only in the cases that it must pass


class Search:
    def __init__(self, outline: Outline, kept: dict[Any, Any]) -> None:
        self.outline, self.tester, self.coverage = outline, Tester(outline, kept), Coverage(outline)
        self.passed: list[tuple[Trial, Draw]] = []
        self.doubts: list[str] = []  # why each required trial could not be run
        self.work = 0

    def failure(self, holding: frozenset[str]) -> Case | None:
        """A case against the claim where just these assumptions hold. May raise CannotTell."""
        for trial in trials(self.outline, holding):
            if found := self._run(trial):
                return found
            if len(self.doubts) > 2:
                break
        if self._may_have_corners():
            starts = [(trial.setting, draw) for trial, draw in self.passed if trial.explore]
            if found := Explorer(self.tester, self.coverage).failure(starts):
                return found
        return self._concluded()

    def _run(self, trial: Trial) -> Case | None:
        tester, has_passed, doubt = self.tester, False, ""
        for draw in trial.draws:
            is_needed = (trial.required or trial.strict) and not has_passed
            is_enough = self.work > ENOUGH_WORK * (6 if self.outline.uneven else 1)
            if is_enough and len(self.passed) > 1 and not is_needed:
                break
            before = tester.passes
            try:
                case = tester.stage.case(trial.setting, draw)
                if found := tester.first_failure(trial.setting, case, trial.strict):
                    return found
                self.work += tester.cost(case)
                if tester.passes > before:
                    self.coverage.note(case)
                    self.passed.append((trial, draw))
                    has_passed = True
            except (Unmet, Undefined):  # in the constraints, or in a shape
                continue
            except TOO_LARGE as error:
                doubt = getattr(error, "message", "the numbers here are too large to compute with")
        if trial.required and doubt and not has_passed:
            self.doubts.append(doubt)
        return None

    def _may_have_corners(self) -> bool:
        """Besides an inequality, a log or an integral may lack a value over some range."""
        outline = self.outline
        has_log = any(isinstance(n, Function) and n.args[1] == "log" for n in outline.body)
        is_cheap = outline.discrete and self.work < ENOUGH_WORK
        return outline.uneven or outline.numerical or has_log or is_cheap

    def _concluded(self) -> Case | None:
        """No case has failed. Say why that may not be enough, or else return None."""
        undefined = self.tester.undefined
        if self.tester.is_out_of_domain:
            return undefined
        if self.doubts:
            raise CannotTell(self.doubts[0])
        if undefined and undefined.evaluator.draw.generic and not self.passed:
            return undefined
        generic = [each for each in self.passed if each[1].generic or self.outline.needs_ties]
        if not generic:
            raise CannotTell(
                "no case could be found that meets this statement's conditions and constraints"
            )
        # An irregular number misses an isolated pole, though an index or a size may hit one.
        is_smooth = not (self.outline.discrete or self.outline.uses_n or self.outline.means)
        if undefined and undefined.evaluator.draw.generic and is_smooth and self.outline.compares:
            raise CannotTell(f"this {undefined.undefined} over a whole range. Declare the range")
        self.coverage.confirm()
        if not self._shows_every_term(generic):
            raise CannotTell(TOO_SMALL)
        return None

    def _shows_every_term(self, generic: list[tuple[Trial, Draw]]) -> bool:
        outline, indices = self.outline, self.outline.claim.indices
        # A kink, such as an indicator, can turn a rounded number into an exact one.
        rounds = any(isinstance(node, Function | Root | Power) for node in outline.body)
        if not self.tester.rounded and not (outline.kinks and rounds and not outline.subject):
            return True
        places = [{name: k + 1 for k, name in enumerate(indices)}]
        places += [dict.fromkeys(indices, 1)] * (len(indices) > 1)
        usual = [each for each in generic if each[1].style is Style.ORDINARY] or generic
        seen = (
            any(self.tester.is_visible(trial.setting, draw, at) for at in places)
            for trial, draw in usual[:4]
        )
        # An indicator may hide a term in some cases and not in others.
        has_jumps = any(isinstance(node, Relation) for node in outline.kinks)
        return all(seen) if has_jumps and not outline.subject else any(seen)
