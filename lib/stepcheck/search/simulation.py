"""Seeded simulations, for the claims that no finite world can test: a distribution, and a plim.

docs/checker.md states their power. Whatever else the claim needs, such as a population's moments,
is computed exactly, in the case that the simulation is drawn from.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import asin, fsum, sqrt
from random import Random
from statistics import fmean, pstdev
from typing import Any

from stepcheck.arithmetic.matrices import Matrix, entries
from stepcheck.arithmetic.special import mp
from stepcheck.arithmetic.values import Rounded, Values, floats, labels
from stepcheck.cases.draws import Draw, Style
from stepcheck.cases.spaces import PlainWorld, Space
from stepcheck.errors import TOO_LARGE, CannotTell, OutOfReach, Undefined, Unmet, Unreadable
from stepcheck.operators.algebra import SIZE, subtract, table
from stepcheck.operators.constraints import Guarded, Solved
from stepcheck.operators.moments import Distributed, Mean, Plim
from stepcheck.operators.node import ANY, Evaluator, Indices, Node, degrees, walk, working
from stepcheck.operators.sums import Whole
from stepcheck.operators.symbols import Data, Independent, Normal, Symbol
from stepcheck.search.blind_spots import in_simulation
from stepcheck.search.normal import MOST_POINTS, is_normal
from stepcheck.search.outline import Outline
from stepcheck.search.stage import Stage
from stepcheck.search.testing import Case
from stepcheck.search.trials import trials
from stepcheck.worlds import Needs

DRAWS = 20_000
QUANTILES = [0.001, 0.003, 0.01, 0.03, *(k / 20 for k in range(1, 20)), 0.97, 0.99, 0.997, 0.999]
STANDARD_ERRORS = 5.5
SAMPLES, SMALL, LARGE = 24, 101, 1600  # for a plim: how many samples, and their two sizes
CASES, MOST_DEGREES = 3, 4

DISTRIBUTIONS: dict[str, Callable[..., Any]] = {
    "normal": lambda x, mean, variance: mp.ncdf(x, mean, sqrt(variance)),
    "chi-squared": lambda x, k: mp.gammainc(k / 2, 0, max(x, 0) / 2, regularized=True),
    "t": lambda x, k: 0.5 + mp.sign(x) * _beta(0.5, k / 2, x * x / (k + x * x)) / 2,
    "F": lambda x, k, m: _beta(k / 2, m / 2, k * max(x, 0) / (k * max(x, 0) + m)),
}


def _beta(a: float, b: float, x: float) -> Any:
    return mp.betainc(a, b, 0, x, regularized=True)


@lru_cache(maxsize=64)
def _normal_draws(key: str, count: int) -> Rounded:
    gauss = Random(key).gauss
    return Rounded([gauss() for _ in range(count)])


def _each(value: Any, change: Callable[[Values], Values]) -> Any:
    return value.map(change) if isinstance(value, Matrix) else change(value)


class Simulation(Evaluator):
    """Its outcomes are `count` random draws. `observe` gives a symbol's or a mean's values."""

    def __init__(
        self, exact: Evaluator, n: int, count: int, observe: Callable[[Node, Indices], Any]
    ) -> None:
        super().__init__(Space(PlainWorld(n)), exact.draw)
        self.count, self.observe = count, observe
        self.most_work = 10**8 // (count + 200)

    def value(self, node: Node, at: Indices) -> Any:
        if isinstance(node, Guarded | Plim):
            return self.value(node.args[0], at)
        if not isinstance(node, Symbol | Solved | Mean):
            return super().value(node, at)
        key = (node, *[at[name] for name in node.indices])
        if key not in self.known:
            self.known[key] = (
                self._normal(node, at) if isinstance(node, Normal) else self.observe(node, at)
            )
        return self.known[key]

    def _normal(self, node: Normal, at: Indices) -> Any:
        key = (node.name, self.space.n > 99 and self.space.n, node.place(self, at))
        return table(self, at, node.shape, lambda *cell: _normal_draws(f"{key} {cell}", self.count))


def simulated_failure(
    outline: Outline, kept: dict[Any, Any], holding: frozenset[str]
) -> Case | None:
    """A case in which the simulation rejects the claim, or None. May raise CannotTell."""
    is_law = isinstance(outline.claim.relation, Distributed)
    if outline.claim.conditions and any(test.indices for test in outline.claim.conditions):
        raise CannotTell("a claim that is simulated cannot have a condition on its indices")
    agrees = _has_its_distribution if is_law else _converges
    stage, done, undefined = Stage(outline, kept), 0, None
    for setting, draw, strict in _cases(outline, holding):
        try:
            case = stage.case(setting, draw)
            for guard in (node for node in outline.claim.nodes if isinstance(node, Guarded)):
                case.value(guard, dict.fromkeys(guard.indices, 1))
            if any(0 in case.value(test, {}).signs() for test in outline.claim.conditions):
                continue
            if not agrees(outline, case, holding):
                return Case(setting, case, {})
        except Undefined as error:
            undefined = Case(setting, case, {}, undefined=error)
            if strict:
                return undefined
        except (Unmet, *TOO_LARGE):
            continue
        else:
            if (done := done + 1) == CASES:
                break
    if not done and undefined:
        return undefined
    if not done:
        raise CannotTell("no case could be found that is small enough to simulate")
    if reason := in_simulation(outline):
        raise CannotTell(reason)
    return None


def _cases(outline: Outline, holding: frozenset[str]) -> Iterator[tuple[Any, Any, bool]]:
    """The irregular draws: one from each setting first, so that n varies."""
    found = [
        (k, trial.setting, draw, trial.strict)
        for trial in trials(outline, holding)
        for k, draw in enumerate(trial.draws)
        if draw.generic
    ]
    yield from (each[1:] for each in sorted(found, key=lambda each: each[0]))
    for k in range(40):  # more, in case those could not be simulated
        _, setting, draw, _ = found[k % len(found)]
        if draw.style is Style.ORDINARY and (outline.drawn or isinstance(setting.world, Needs)):
            yield setting, Draw(f"{draw.seed} again {k}"), False


def _has_its_distribution(outline: Outline, exact: Evaluator, holding: frozenset[str]) -> bool:
    """Hold all but the normal variables at one outcome, and compare the quantiles of the rest."""
    law, degree = outline.claim.relation, degrees(is_normal)
    assert isinstance(law, Distributed)
    if law.args[0].shape or any(map(degree, [*law.given, *law.parameters, *outline.means])):
        raise CannotTell("only one number's distribution, given nothing normal, can be simulated")
    if any(degree(mean.args[0]) > MOST_POINTS for mean in outline.means):
        raise CannotTell("of several normal variables, only a polynomial's mean can be tested")
    outcome = exact.draw.pick(range(len(exact.space.weights)), "outcome")

    def observe(node: Node, at: Indices) -> Any:
        return _each(exact.value(node, at), lambda values: values.pick([outcome]))

    simulation = Simulation(exact, exact.space.n, DRAWS, observe)
    for at in exact.every(outline.claim.indices):
        parameters = [floats(simulation.value(each, at))[0] for each in law.parameters]
        if min(parameters[law.args[1] == "normal" :]) <= 0:
            raise Undefined("has a variance, or degrees of freedom, that is not positive")
        if law.args[1] in ("t", "F") and parameters[-1] > MOST_DEGREES:
            raise OutOfReach("one more degree of freedom would change too little to see")
        sample = sorted(floats(simulation.value(law.args[0], at)))
        if len(sample) == 1 or not fits(sample, law.args[1], parameters):
            return False
    return True


def fits(sample: list[float], family: str, parameters: list[float]) -> bool:
    """Whether a sorted sample's quantiles are those of this distribution."""
    mp.dps = 15
    for share in QUANTILES:
        x = sample[int(share * len(sample))]
        stated, found = (
            float(DISTRIBUTIONS[family](x, *parameters)),
            bisect(sample, x) / len(sample),
        )
        # Arcsines of roots have the same standard error at every quantile, even in the tails.
        gap = abs(asin(sqrt(min(stated, 1))) - asin(sqrt(found)))
        if gap * 2 * sqrt(len(sample)) > STANDARD_ERRORS:
            return False
    return True


def _converges(outline: Outline, exact: Evaluator, holding: frozenset[str]) -> bool:
    """Draw samples of two sizes, and see whether the gap between the sides shrinks to nothing."""
    _refuse_unless_sampled(outline)
    _refuse_rare_values(outline, exact)
    subject: Any = outline.subject
    independent = not subject or subject.INDEPENDENT in holding
    limits = [node for node in outline.body if isinstance(node, Plim)]
    results = []
    for n in (SMALL, LARGE):
        simulation = Simulation(exact, n, SAMPLES, _sampler(exact, n, independent))
        first = dict.fromkeys(outline.claim.indices, 1)  # as in E[X_i], the same for every i
        gap = simulation.value(subtract(*outline.claim.relation.args[1:]), first)
        results.append([floats(each) for each in entries(gap)])
        for values in map(floats, simulation.columns(limits, first)):  # each must settle down
            results[-1].append([x - fmean(values) for x in values])
    scale = max(abs(x) for side in simulation.columns(limits, first) for x in floats(side))
    verdicts = [shrinks(small, large, scale) for small, large in zip(*results, strict=True)]
    if False not in verdicts and None in verdicts:
        raise CannotTell("the simulation was neither for it nor against it")
    return False not in verdicts


def _refuse_rare_values(outline: Outline, exact: Evaluator) -> None:
    """A value that the small samples often lack would make their errors look too small."""
    drawn = [n for n in outline.symbols if n.random and n.indices and not isinstance(n, Normal)]
    weights: Counter[int] = Counter()
    for label, weight in zip(
        labels(exact.columns(drawn, {ANY: 1})), exact.space.weights, strict=False
    ):
        weights[label] += weight
    if weights and min(weights.values()) * SMALL < weights.total():
        raise OutOfReach("a value here is too rare to be sampled")


def shrinks(small: list[float], large: list[float], scale: float) -> bool | None:
    """Whether errors at two sample sizes tend to zero; None if they do not show which."""
    before, after = (sqrt(fsum(x * x for x in errors) / len(errors)) for errors in (small, large))
    if after <= 1e-10 * scale:
        return True
    bias = abs(fmean(large))
    is_centred = bias * sqrt(len(large)) <= STANDARD_ERRORS * pstdev(large)
    if after < before / 2 and (is_centred or bias < abs(fmean(small)) / 8):
        return True
    return (
        False
        if after > 0.8 * before or (not is_centred and bias > abs(fmean(small)) * 0.8)
        else None
    )


def _sampler(exact: Evaluator, n: int, independent: bool) -> Callable[[Node, Indices], Any]:
    """Each observation is the first of a new outcome. Without independence, a sample repeats."""
    rng, weights = Random(f"{exact.draw.seed} {n}"), exact.space.weights
    chances = [weight / max(weights) for weight in weights]
    drawn = rng.choices(range(len(weights)), chances, k=SAMPLES * (n + 1))
    columns: dict[Any, Any] = {}

    def observe(node: Node, at: Indices) -> Any:
        k = at[node.indices[0]] if node.indices else 0
        place, start = (1, k * SAMPLES) if independent else (1 + k % exact.space.n, 0)
        if (node, place) not in columns:
            value = exact.value(node, dict.fromkeys(node.indices, place))
            columns[node, place] = _each(value, lambda values: Rounded(floats(values)))
            if not node.indices and any(len(set(each.keys())) > 1 for each in entries(value)):
                raise CannotTell("in a plim, each random symbol must be a sequence")
        value = columns[node, place] if node.indices else exact.value(node, {})
        return _each(value, lambda values: values.pick(drawn[start : start + SAMPLES]))

    return observe


def _refuse_unless_sampled(outline: Outline) -> None:
    claim = outline.claim
    outside = walk(
        claim.relation.children, stop=lambda node: isinstance(node, Plim | Mean | Guarded)
    )
    if (
        claim.sign != "="
        or SIZE in outside
        or any(node.indices and node.random for node in outside)
    ):
        raise Unreadable("a plim must equal something that depends neither on n nor on the sample")
    for node in working(n for n in outline.body if isinstance(n, Plim)):
        is_iid = isinstance(node, Data | Normal) or (isinstance(node, Independent) and node.name[1])
        if isinstance(node, Symbol) and node.indices and not is_iid:
            raise CannotTell("a plim can be simulated only for sequences that are iid")
    for mean in outline.means:
        if len(mean.indices) > 1 or any(n is SIZE or isinstance(n, Whole) for n in working([mean])):
            raise CannotTell("beside a plim, a mean must be that of one observation")
    if claim.fixed or (outline.subject and not hasattr(outline.subject, "INDEPENDENT")):
        raise CannotTell("a plim can be simulated only under random sampling")
    if any(node.indices for node in outline.body if isinstance(node, Plim)):
        raise CannotTell("a plim cannot have a free index")
