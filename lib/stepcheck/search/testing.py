"""Evaluating a claim in one case."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from stepcheck.arithmetic.values import Rounded, Values
from stepcheck.cases.draws import Draw, Key, Style
from stepcheck.errors import TOO_LARGE, OutOfDomain, OutOfReach, Undefined, Unmet
from stepcheck.operators.algebra import Relation, satisfied
from stepcheck.operators.node import Evaluator
from stepcheck.search.outline import Outline
from stepcheck.search.stage import Setting, Stage


@dataclass(frozen=True)
class Case:
    """A space, draw, set of indices and outcome at which a claim is false or has no value."""

    setting: Setting
    evaluator: Evaluator
    indices: dict[str, int]
    outcome: int = 0
    undefined: Undefined | None = None


class Tester:
    """Tests one claim, and keeps a record of the cases that it has been given."""

    def __init__(self, outline: Outline, kept: dict[Any, Any]) -> None:
        self.outline, self.claim, self.stage = outline, outline.claim, Stage(outline, kept)
        assert isinstance(self.claim.relation, Relation)
        self.relation = self.claim.relation
        self.passes = 0  # at how many sets of indices the claim has had a value
        self.rounded = False  # whether any of them was computed with rounding
        self.undefined: Case | None = None  # the worst case in which it had none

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
            self.passes += 1
            self.rounded |= any(isinstance(gap, Rounded) for _, gap in gaps)
            holds = satisfied(gaps)
            for k in range(max(map(len, [holds, *masks]))) if not all(holds) else ():
                if not holds[k % len(holds)] and all(mask[k % len(mask)] for mask in masks):
                    if not _is_rounded_tie(gaps, k) or self._is_true_tie(setting, case.draw, at):
                        yield Case(setting, case, at, k)
                    break

    def first_failure(self, setting: Setting, case: Evaluator, strict: bool) -> Case | None:
        """Where the claim is false. Unless `strict`, having no value is only put on record."""
        for found in self.failures(setting, case):
            if not found.undefined or (strict and case.draw.style is Style.ORDINARY):
                return found
            is_worse = isinstance(found.undefined, OutOfDomain) and not self.is_out_of_domain
            self.undefined = found if is_worse or not self.undefined else self.undefined
        return None

    @property
    def is_out_of_domain(self) -> bool:
        return bool(self.undefined and isinstance(self.undefined.undefined, OutOfDomain))

    def is_visible(self, setting: Setting, draw: Draw, at: dict[str, int]) -> bool:
        """Compute it again with every sum rounded, to see whether a term was lost."""
        case = self.stage.case(setting, draw, careful=True)
        try:
            return self.relation.is_visible(case, at, self.relation.gaps(case, at))
        except (Undefined, Unmet, *TOO_LARGE):
            return False

    def _is_true_tie(self, setting: Setting, draw: Draw, at: dict[str, int]) -> bool:
        if self.outline.numerical:
            raise OutOfReach("the two sides agree to all the digits that are computed")
        return self.is_visible(setting, draw, at)

    def numbers(self, setting: Setting, draw: Draw) -> dict[Key, Fraction | int]:
        """Every free number that the claim takes from this draw."""
        draw = draw.with_numbers(draw.pinned)
        list(self.failures(setting, self.stage.case(setting, draw, fresh=True)))
        return dict(draw.chosen)

    def cost(self, case: Evaluator) -> int:
        """The work that a case has taken. Rounded numbers are slower than exact ones."""
        return case.work * (4 if self.rounded and not self.outline.numerical else 1)


def _is_rounded_tie(gaps: list[tuple[str, Values]], outcome: int) -> bool:
    """Whether a strict inequality fails only in that its sides are too close to tell apart."""
    loose = [
        ({"<": r"\le", ">": r"\ge"}.get(sign, sign), gap.pick([outcome])) for sign, gap in gaps
    ]
    return any(isinstance(gap, Rounded) for _, gap in gaps) and all(satisfied(loose))
