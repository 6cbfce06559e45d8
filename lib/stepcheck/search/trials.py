"""Which cases a claim is tried in, in order."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from operator import is_
from typing import NamedTuple

from stepcheck.cases.draws import Draw, Style
from stepcheck.cases.spaces import PlainWorld
from stepcheck.errors import CannotTell
from stepcheck.operators.symbols import Data, Dependent, DependentEvent, Independent, Normal
from stepcheck.search.outline import Outline
from stepcheck.search.stage import CELLS, Setting
from stepcheck.worlds import Needs

LARGEST_SAMPLE = 200
EDGES = [Style.TIED, Style.WIDE, Style.GRID, Style.WIDE]


class Trial(NamedTuple):
    setting: Setting
    draws: list[Draw]
    required: bool = False  # whether the claim cannot be said to hold if this is too large to run
    strict: bool = False  # whether a division by zero here counts against the claim
    explore: bool = False  # whether to search for corners from here


def _draws(outline: Outline, seed: object, ordinary: int, edges: int = 0) -> list[Draw]:
    # Numerical integration cannot be trusted at extreme scales.
    styles = [Style.TIED, Style.ORDINARY] if outline.numerical else EDGES
    edges = min(edges, 2) if outline.numerical else edges
    marks = outline.landmarks if edges else ()
    chosen = [Style.ORDINARY] * ordinary + [*islice(cycle(styles), edges)]
    chosen += [Style.ZERO] * bool(edges)
    return [Draw(f"{seed} {k}", s, marks * (k >= ordinary)) for k, s in enumerate(chosen)]


def trials(outline: Outline, holding: frozenset[str]) -> Iterator[Trial]:
    if outline.uses_n and outline.first_size > LARGEST_SAMPLE:
        raise CannotTell(f"it needs a sample of over {LARGEST_SAMPLE}")
    return _in_worlds(outline, holding) if outline.subject else _in_plain_algebra(outline)


def _beyond_its_numbers(outline: Outline) -> int:
    return int(min(outline.delicacy, 60)) + 2


def _declared_support(outline: Outline) -> int:
    variables = [each for each in outline.symbols if isinstance(each, Dependent | Independent)]
    return max((outline.support(partial(is_, each)) for each in variables), default=2)


def _in_plain_algebra(outline: Outline) -> Iterator[Trial]:
    def draws(tag: object, ordinary: int, edges: int) -> list[Draw]:
        found = _draws(outline, f"{outline.seed} {tag}", ordinary, edges)
        return found if outline.drawn else found[:1]

    random = [each for each in outline.symbols if each.random]
    awkward = outline.uneven or outline.discrete or outline.needs_ties or outline.claim.conditions
    edges = (12 if random else 16) * bool(awkward)
    first, support = outline.first_size, _declared_support(outline)
    cells = CELLS // 2 if any(each.shape for each in random) else CELLS  # matrices are slow
    if not outline.uses_n:
        ordinary = (2 if outline.numerical else 3) + 4 * outline.discrete
        setting = Setting(PlainWorld(first), support=support, cells=cells)
        yield Trial(setting, draws("", ordinary, 3 * edges), required=True, explore=True)
    else:
        for n in range(first, first + max(3, outline.degree_in_n + 1)):
            setting = Setting(PlainWorld(n), support=support if n == first else 2, cells=cells)
            required = n <= first + outline.degree_in_n
            count = 2 + outline.discrete
            yield Trial(
                setting, draws(n, count, edges // (n - first + 1)), required, False, n == first
            )
        sizes = {outline.least_size, _beyond_its_numbers(outline), *[6] * bool(awkward)}
        sizes |= set() if random else {11, *[30] * bool(awkward)}
        for n in sorted(sizes - {*range(first, first + 3)}):
            yield Trial(Setting(PlainWorld(n), cells=cells), draws(n, 1, edges // 2 * (n < 10)))
    if outline.uneven and any(isinstance(each, Dependent) for each in random):
        # With only a few outcomes, each value and each probability can be varied on its own.
        has_events = any(isinstance(each, DependentEvent) for each in random)
        for cells in (2, 3, 4, 5, 6) if has_events else (2, 3, 4):
            setting = Setting(PlainWorld(first), cells=cells)
            yield Trial(
                setting, draws(f"cells {cells}", 2, edges * (1 + 5 * has_events)), explore=True
            )


def _in_worlds(outline: Outline, holding: frozenset[str]) -> Iterator[Trial]:
    subject, reach = outline.subject, outline.reach
    assert subject
    support = _declared_support(outline)
    edges = 6 * (outline.drawn and (outline.uneven or outline.discrete or outline.needs_ties))
    can_tailor = hasattr(subject, "tailored")
    # The subject's own worlds would make σ irrational, and so every normal error.
    usual = not (can_tailor and any(isinstance(each, Normal) for each in outline.symbols))
    sizes = set()
    for world in subject.worlds(holding, reach) if usual else ():
        sizes.add(world.n)
        draws = _draws(outline, world.name, 1 + outline.drawn, edges)
        yield Trial(Setting(world, holding, support if world.n < 4 else 2), draws, strict=True)
    if can_tailor:
        yield from _tailored(outline, holding, sizes, support)
    if usual and (outline.uneven or outline.needs_ties or outline.claim.conditions):
        for world in subject.extremes(holding, reach):
            draws = _draws(outline, world.name, 1, edges // 2 * (world.n < 10))
            yield Trial(Setting(world, holding), draws)


def _tailored(
    outline: Outline, holding: frozenset[str], done: set[int], support: int
) -> Iterator[Trial]:
    first, given = outline.first_size, outline.given
    needs = Needs(first)
    if outline.reach != "sample":
        others = outline.support(
            lambda n: isinstance(n, Data) and bool(n.indices) and n is not given
        )
        values = outline.support(lambda node: node is given) if outline.reach == "whole" else 2
        needs = Needs(first, values, others)
    # Only a claim with numbers of its own could have been written to suit the usual draws.
    seed = outline.seed if outline.delicacy > 2 else ""
    yield Trial(Setting(needs, holding, support), _draws(outline, seed, 1), required=True)
    for n in sorted(
        {*range(first + 1, first + max(outline.degree_in_n + 1, 2 * (not done)))} - done
    ):
        yield Trial(Setting(Needs(n), holding), _draws(outline, seed, 1), required=True)
    if outline.needs_ties:
        yield Trial(
            Setting(Needs(first, ties=True), holding, 3), [Draw("", Style.GRID)], required=True
        )
    if outline.uneven or outline.discrete:
        draws = _draws(outline, seed, 1, 4 if outline.reach == "whole" else 8)
        explore = outline.compares or outline.delicacy > 2
        yield Trial(Setting(Needs(first), holding), draws, explore=explore)
    if outline.delicacy > 2 and (outline.reach != "whole" or outline.uneven):
        needs = Needs(_beyond_its_numbers(outline))
        yield Trial(Setting(needs, holding), _draws(outline, seed, 1, 4 * outline.uneven))
