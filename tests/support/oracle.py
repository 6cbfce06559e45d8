"""A second opinion on a claim, for mutants that the checker lets through.

It shares only the parsed expression with stepcheck, and reads only each node's class and `args`.
The worlds, the free symbols and the arithmetic are its own, and are made another way: random
tables of floats, standardised, or real draws for a claim about a distribution.
"""

import operator
from functools import cache, reduce
from itertools import product
from math import prod

import numpy as np

from stepcheck.operators.algebra import (
    Absolute,
    Add,
    Bound,
    Multiply,
    Number,
    Relation,
    Root,
    Size,
    WholePower,
)
from stepcheck.operators.constraints import Constraints, Guarded, Solved, Unknown
from stepcheck.operators.functions import Power
from stepcheck.operators.moments import Distributed, Mean
from stepcheck.operators.node import Node
from stepcheck.operators.sums import At, Largest, Product, Sum, Whole
from stepcheck.operators.symbols import Apply, Constant, Data, Dependent, Independent, Integer

N = 4
MOST_OUTCOMES = 20_000
# Enough draws to tell t with 2 degrees of freedom from t with 3, whose cdfs are 0.02 apart.
DESIGNS, DRAWS, LEVEL = 2, 50_000, 1e-6


def children(node):
    return [arg for arg in node.args if isinstance(arg, Node)]


@cache
def under(*nodes):
    """These nodes and all that they hold, each once."""
    return list(dict.fromkeys(each for node in nodes for each in (node, *under(*children(node)))))


@cache
def free(*nodes):
    """The indices in these nodes that nothing in them binds."""
    names = set()
    for node in nodes:
        match node, node.args:
            case Bound(), (name,):
                names.add(name)
            case Whole(), (body,):
                names |= {*free(body)} - {"*"}
            case At(), (body, name, place):
                names |= {*free(body)} - {name} | {*free(place)}
            case Sum() | Product() | Largest(), (body, name, first, last, *tests):
                names |= {*free(body, *tests)} - {name} | {*free(first, last)}
            case Guarded(), (body, *_):
                names |= {*free(body)}
            case Constraints(), _:
                pass
            case _:
                names |= {*free(*children(node))}
    return sorted(names)


def every(names):
    for places in product(range(1, N + 1), repeat=len(names)):
        yield dict(zip(names, places, strict=True))


class Oracle:
    """Evaluates a node in every outcome at once. A subclass supplies the outcomes."""

    def __init__(self, seed):
        self.rng, self.tables, self.known, self.unknowns = np.random.default_rng(seed), {}, {}, {}

    def table(self, key, make):
        if key not in self.tables:
            self.tables[key] = make()
        return self.tables[key]

    def parameters(self):
        intercept, slope, variance = *self.rng.normal(size=2), self.rng.uniform(1, 3)
        self.data = {(r"\beta_0",): intercept, (r"\beta_1",): slope, (r"\sigma^2",): variance}
        return intercept, slope, variance

    def observe(self, i, x, u, y, spread):
        for name, column in {"x_i": x, "u_i": u, "y_i": y, r"\sigma_i^2": spread}.items():
            self.data[name, i + 1] = column

    def labels(self, columns):
        """One number for each different combination of values, and which each outcome has."""
        mixed = sum(np.round(c, 9) * np.sqrt(k + np.pi) for k, c in enumerate(columns))
        return np.unique(np.broadcast_to(mixed, self.size), return_inverse=True)

    def columns(self, nodes, at):
        return [
            self.evaluate(node.args[0], at | {"*": i + 1})
            if isinstance(node, Whole)
            else self.evaluate(node, at)
            for node in nodes
            for i in range(N if isinstance(node, Whole) else 1)
        ]

    def draw(self, is_whole):
        return self.rng.integers(-1, 8) if is_whole else self.rng.normal() * 2

    def whole(self, node, at):
        return int(np.max(self.evaluate(node, at)))

    def key(self, symbol, at):
        name, _, _, *indices = symbol.args
        return (name, *(self.whole(index, at) for index in indices))

    def solve(self, is_whole, count, *nodes):
        keys = [self.key(unknown, one) for unknown in nodes[:count] for one in every(free(unknown))]
        tests = [(test, one) for test in nodes[count:] for one in every(free(test))]
        outer = self.known, self.unknowns

        def gaps(point):
            self.known, self.unknowns = {}, dict(zip(keys, point, strict=True))
            sides = [self.columns(test.args[1:], one) for test, one in tests if test.args[0] == "="]
            return np.array([np.broadcast_to(a - b, self.size) for a, b in sides])

        for _ in range(1000):
            point = np.array([self.draw(is_whole) for _ in keys], dtype=float)
            if (start := gaps(point)).size:
                slopes = np.array([gaps(point + unit) - start for unit in np.eye(len(keys))]).T
                moves = np.einsum("okm,mo->ko", np.linalg.pinv(slopes, rcond=1e-10), start)
                met = np.abs(gaps(point[:, None] - moves)).max(axis=0) < 1e-8
                gaps(np.where(met, point[:, None] - moves, np.nan))
            if all(np.all(self.evaluate(t, one)) for t, one in tests if t.args[0] != "="):
                solution = self.unknowns
                self.known, self.unknowns = outer
                return solution
        raise AssertionError("the constraints were never met")

    def evaluate(self, node, at):
        key = (node, *(at[name] for name in free(node)))
        if key not in self.known:
            self.known[key] = self.compute(node, at)
        return self.known[key]

    def compute(self, node, at):
        args = node.args
        match node:
            case Number():
                return args[0] / args[1]
            case Size():
                return float(N)
            case Bound():
                return float(at[args[0]])
            case Data():
                return self.data[self.key(node, at)]
            case Add():
                return reduce(np.add, self.columns(args, at))
            case Multiply():
                return reduce(np.multiply, self.columns(args, at))
            case WholePower():
                return np.float_power(self.evaluate(args[0], at), args[1])
            case Power():
                return np.float_power(*self.columns(args, at))
            case Root():
                return np.sqrt(np.maximum(self.evaluate(args[0], at), 0))
            case Absolute():
                return np.abs(self.evaluate(args[0], at))
            case At():
                return self.evaluate(args[0], at | {args[1]: self.whole(args[2], at)})
            case Sum() | Product() | Largest():
                body, name, first, last, *tests = args
                span = range(self.whole(first, at), self.whole(last, at) + 1)
                places = [at | {name: k} for k in span]
                terms = [self.evaluate(body, p) for p in places if all(self.columns(tests, p))]
                combine = {Sum: sum, Product: prod, Largest: lambda t: reduce(np.maximum, t)}
                return combine[type(node)](terms)
            case Relation():
                left, right = self.columns(args[1:], at)
                same, less = np.isclose(left, right, rtol=1e-7, atol=1e-7), np.less(left, right)
                below, above = less & ~same, ~less & ~same
                signs = {"=": same, "<": below, ">": above, r"\le": ~above, r"\ge": ~below}
                return ~same if args[0] == r"\ne" else signs[args[0]]
            case Constant() | Integer():
                key = type(node), self.key(node, at)
                return self.table(key, lambda: self.draw(isinstance(node, Integer)))
            case Apply():
                inputs, which = self.labels(self.columns(args[2:], at))
                outputs = [self.table((*args[:2], one), self.rng.normal) for one in inputs]
                return np.array(outputs)[which]
            case Unknown():
                return self.unknowns[self.key(node, at)]
            case Solved():
                return self.table(args[0], lambda: self.solve(*args[0].args))[self.key(args[1], at)]
            case Guarded():
                met = (np.all(self.evaluate(t, one)) for t in args[1:] for one in every(free(t)))
                return self.evaluate(args[0], at) if all(met) else np.nan
        raise NotImplementedError(type(node).__name__)


class Listed(Oracle):
    """A finite world: each outcome has its probability, so a mean is exact."""

    def __init__(self, claim, holding, seed, varying):
        super().__init__(seed)
        nodes = under(claim.relation, *claim.conditions)
        kinds, axes = set(map(type, nodes)), {}
        if Data in kinds:
            axes |= {("x", i): 1 if claim.fixed else 3 for i in range(N)}
            axes |= {("e", i): 3 for i in range(N)}
        if Dependent in kinds:
            axes["noise",] = 3 if axes else 200
        for node in (node for node in nodes if isinstance(node, Independent)):
            places = [(i + 1,) for i in range(N)] if node.args[3:] else [()]
            axes |= {(node.args[0], *place): 3 for place in places}
        # With two values, a third moment fixes the fourth. So a sequence has two only if it must.
        for name in reversed(dict.fromkeys(key[0] for key in axes if key[1:] and key[0] != "x")):
            if prod(axes.values()) > MOST_OUTCOMES:
                axes |= {key: 2 for key in axes if key[0] == name}
        grid = np.indices([*axes.values()]).reshape(len(axes), prod(axes.values()))
        if varying and Data in kinds and not claim.fixed:
            grid = grid[:, np.ptp(grid[:N], axis=0) > 0]
        self.face, self.size = dict(zip(axes, grid, strict=True)), grid.shape[1]
        self.p = np.ones(self.size)
        for key, faces in self.face.items():
            # Odds are shared along a sequence; values make its terms differ, where they should.
            odds = "odds", self.law(*key[0]) if isinstance(key[0], tuple) else key[0]
            self.p *= self.table(odds, lambda: self.rng.uniform(1, 3, 200))[faces]
        if Data in kinds:
            self.regression(holding, claim.fixed)

    @staticmethod
    def law(symbol, shared, *place):
        return (symbol, *place) if shared is None else shared

    def cells(self, *names):
        return self.labels([faces for axis, faces in self.face.items() if axis[0] in names])[1]

    def regression(self, holding, fixed):
        rng, iid, cell = self.rng, "SLR.2" in holding, self.cells("x", "e")
        if "SLR.6" in holding:
            holding = {*holding, "SLR.4", "SLR.5"}
        if not iid:
            self.p *= rng.uniform(1, 5, cell.max() + 1)[cell]
        intercept, slope, variance = self.parameters()
        levels = rng.permutation(40)[: 3 * N] - 15.0
        errors, departures, odds = rng.normal(size=(3, 3 * N, 3))
        chosen = [self.face["x", i] + (0 if iid and not fixed else 3 * i) for i in range(N)]
        for i, level in enumerate(chosen):
            self.p *= 1 + odds[level, self.face["e", i]] ** 2
        for i, level in enumerate(chosen):
            x, e = levels[level], self.face["e", i]
            u = errors[level, e] if iid else rng.normal(size=cell.max() + 1)[cell]
            centre = self.mean(u, level)
            spread = self.mean((u - centre) ** 2, level)
            scale = np.sqrt(variance / spread) if "SLR.5" in holding else 1
            u = (u - centre) * scale + ("SLR.4" not in holding) * centre
            y = intercept + slope * x + u + ("SLR.1" not in holding) * departures[level, e]
            self.observe(i, x, u, y, spread * scale**2)

    def mean(self, column, group):
        return np.bincount(group, self.p * column)[group] / np.bincount(group, self.p)[group]

    def compute(self, node, at):
        match node:
            case Mean():
                group = self.labels([0, *self.columns(node.args[1:], at)])[1]
                return self.mean(self.evaluate(node.args[0], at), group)
            case Dependent():
                cell = self.table("cells", lambda: self.cells("x", "e", "noise"))
                return self.table(self.key(node, at), self.scattered)[cell]
            case Independent():
                name, *place = self.key(node, at)
                levels = self.table(("law", self.law(*name, *place)), self.three_levels)
                return levels[self.face[name, *place]]
        return super().compute(node, at)

    def three_levels(self):
        return self.rng.normal(size=3)

    def scattered(self):
        return self.rng.choice(self.three_levels(), self.size)


class Sampled(Oracle):
    """Many draws of the errors at each of a few designs. They are skewed unless SLR.6 holds."""

    def __init__(self, claim, holding, seed):
        super().__init__(seed)
        rng, self.size = self.rng, DESIGNS * DRAWS
        intercept, slope, variance = self.parameters()
        designs = rng.normal(size=(N, 1 if claim.fixed else DESIGNS)) * 3
        xs = np.repeat(designs, self.size // designs.shape[1], axis=1)
        shape = N + 1, self.size
        common, *own = rng.normal(size=shape) if "SLR.6" in holding else rng.exponential(size=shape)
        for i, (x, e) in enumerate(zip(xs, own, strict=True)):
            e = e if "SLR.2" in holding else np.cos(i) * e + np.sin(i) * common
            u = np.sqrt(variance) * (e if "SLR.6" in holding else e - e.mean())
            y = intercept + slope * x + u + ("SLR.1" not in holding) * x**2
            self.observe(i, x, u, y, variance)

    def fits(self, law, at):
        """Whether Kolmogorov and Smirnov's test accepts the law, given each value of the rest."""
        from scipy import stats  # slow to import, and seldom needed

        statistic, family, count, *rest = law.args
        cdf = {
            "normal": lambda value, mean, variance: stats.norm.cdf(value, mean, np.sqrt(variance)),
            "t": stats.t.cdf,
            "chi-squared": stats.chi2.cdf,
            "F": stats.f.cdf,
        }[family]
        shares = np.broadcast_to(cdf(*self.columns([statistic, *rest[:count]], at)), self.size)
        groups, group = self.labels([0, *self.columns(rest[count:], at)])
        assert len(groups) <= DESIGNS, "only the regressor can be given"
        tests = (stats.kstest(shares[group == k], "uniform") for k in range(len(groups)))
        return all(test.pvalue > LEVEL for test in tests)


def _results(oracle, claim):
    """In each outcome that meets the conditions: whether the claim has a value, and is true."""
    rows = []
    for at in every(free(claim.relation, *claim.conditions)):
        wanted = reduce(
            operator.and_, oracle.columns(claim.conditions, at), np.ones(oracle.size, bool)
        )
        finite = np.isfinite(sum(oracle.columns(claim.relation.args[1:], at))) & wanted
        rows.append([finite[wanted], (oracle.evaluate(claim.relation, at) & finite)[wanted]])
    return np.concatenate(rows, axis=1)


@np.errstate(all="ignore")
def is_true(claim, holding):
    if isinstance(claim.relation, Distributed):
        assert not claim.conditions, "a distribution under a condition is not covered"
        oracle = Sampled(claim, holding, seed=0)
        return all(oracle.fits(claim.relation, at) for at in every(free(claim.relation)))
    sign, verdicts = claim.relation.args[0], []
    kinked = any(isinstance(node, Root | Absolute | Largest) for node in under(claim.relation))
    for seed in range(1 if sign == "=" and not kinked else 6):
        finite, true = _results(Listed(claim, holding, seed, varying=False), claim)
        if not finite.any():  # a mean over all samples needs x to vary in each
            finite, true = _results(Listed(claim, holding, seed, varying=True), claim)
        verdicts.append(true.any() if sign == r"\ne" else finite.any() and all(true[finite]))
    return all(verdicts)
