"""Running the searches of `corners` on a claim, within a budget of work."""

from fractions import Fraction
from functools import cached_property, partial

from stepcheck.arithmetic.values import Exact, Values
from stepcheck.cases.draws import Draw, Style
from stepcheck.errors import TOO_LARGE, Undefined, Unmet
from stepcheck.operators.algebra import Add, Relation, subtract
from stepcheck.operators.node import Evaluator, Node
from stepcheck.operators.sums import Sum
from stepcheck.search.corners import RUNGS, Corners, Heights, Point
from stepcheck.search.coverage import Coverage
from stepcheck.search.stage import Setting
from stepcheck.search.testing import Case, Tester

# The work that the searches may do. It is less for an identity, and for a claim about a subject's
# data that has no numbers of its own, as worlds are slow to make.
WORK, QUICK_WORK = 120_000, 16_000
WORLD_WORK = {"sample": 250, "given": 700, "fixed": 700, "whole": 2500}  # to make one world


class Failed(Exception):
    """Carries a failure out of a search."""


class Spent(Exception):
    """The searches have done all the work that they may."""


class Explorer:
    def __init__(self, tester: Tester, coverage: Coverage) -> None:
        self.tester, self.coverage = tester, coverage
        self.outline = outline = tester.outline
        self.claim = tester.claim
        self.strict = self.claim.sign in ("<", ">", r"\succ")
        if outline.numerical and not outline.uneven:
            self.work = WORK // 4
        elif not outline.uneven or (outline.subject and outline.delicacy <= 2):
            self.work = QUICK_WORK * (3 if self.strict else 1)
        else:
            self.work = WORK

    def failure(self, passed: list[tuple[Setting, Draw]]) -> Case | None:
        """Search from the first two of these cases, and from one of each other sort."""
        starts = [
            (setting, draw) for setting, draw in passed if draw.style is not Style.WIDE
        ] or passed
        sorts: dict[tuple[Setting, Style], tuple[Setting, Draw]] = {}
        for setting, draw in starts:
            sorts.setdefault((setting, draw.style), (setting, draw))
        searches = []
        for setting, draw in dict.fromkeys([*starts[:2], *sorts.values()]):
            point = self.tester.numbers(setting, draw)
            self.coverage.most_numbers = max(self.coverage.most_numbers, len(point))
            probe = partial(self._probe, setting, draw)
            corners = Corners(probe, point, self.outline.landmarks, self.strict)
            searches.append(corners.search(4 if self.outline.numerical else len(RUNGS)))
            if len(point) < 2 and not self.outline.discrete:
                break  # one line is the whole space
        try:
            while searches:  # they take turns
                searches = [search for search in searches if next(search, True) is None]
        except Failed as failed:
            return failed.args[0]
        except Spent:
            self.coverage.most_numbers += 2  # not even one line has been searched to its end
        return None

    def _probe(self, setting: Setting, draw: Draw, point: Point) -> Heights:
        if self.work < 0:
            raise Spent
        is_plain = not self.outline.subject
        self.work -= (
            (40 if self.outline.means else 10) if is_plain else WORLD_WORK[self.outline.reach]
        )
        case, before = None, self.tester.passes
        try:
            case = self.tester.stage.case(setting, draw.with_numbers(point))
            case.most_work = WORK // (2 if self.outline.numerical else 10)
            if found := self.tester.first_failure(setting, case, strict=False):
                raise Failed(found)
            if self.tester.passes == before:
                return []
            self.coverage.note(case)
            return [self._gap(case), *(self._height(case, part) for part in self._parts)]
        except (Unmet, Undefined, *TOO_LARGE):
            return []
        finally:
            self.work -= self.tester.cost(case) if case else 0

    def _gap(self, case: Evaluator) -> Fraction:
        """The least margin by which an inequality holds. An equation has none."""
        margins = []
        for at in case.every(self.claim.indices) if self.claim.sign not in ("=", r"\ne") else ():
            if all(any(case.value(test, at).signs()) for test in self.claim.conditions):
                gaps = self.tester.relation.gaps(case, at)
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
