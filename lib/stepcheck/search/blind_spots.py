"""The forms of claim for which a pass would mean little, as their failures can hide from any test.

Such a claim can still be shown false. But if it passes, the answer is "cannot tell".
"""

from collections.abc import Iterator
from functools import partial
from math import inf
from operator import is_

from stepcheck.operators.algebra import (
    SIZE,
    Absolute,
    Add,
    Bound,
    Multiply,
    Relation,
    Root,
    WholePower,
)
from stepcheck.operators.calculus import Infinity, Integral, Limit, Numerical, Series
from stepcheck.operators.constraints import Solved
from stepcheck.operators.functions import Binomial, Floor, Function, Power
from stepcheck.operators.matrices import Rank
from stepcheck.operators.moments import OverValues, Plim, outside_means
from stepcheck.operators.node import Node, degrees, once_for_each_node, working
from stepcheck.operators.sums import At, Largest, OverIndex
from stepcheck.operators.symbols import Apply, DependentEvent, Dimension, Integer, Normal, Symbol
from stepcheck.search.outline import Outline

# The most delicate number that each sort of claim may have. See `Outline.delicacy`.
WITH_SIZES, WITH_RANDOMNESS, WITH_SEVERAL_NUMBERS, WHEN_SIMULATED = 2, 4, 9, 6
IN_CALCULUS, MOST_EVENTS, MOST_CALLS, LARGEST_RANK = 12, 6, 6, 5
PERIODIC = ("sin", "cos")


def blind_spot(outline: Outline, is_one_line: bool = False) -> str:
    """Why a pass cannot be trusted, or nothing. `is_one_line`: it has one free number, searched."""
    reasons = [*_in_calculus(outline), *_in_probability(outline)]
    if outline.numerical and sum(isinstance(node, Apply) for node in outline.body) > MOST_CALLS:
        reasons.append("it may fail only for a function that is wilder than those tried")
    sizes = [outline.constants.get(size, 0) for node in outline.symbols for size in node.shape]
    if _has(outline.body, Dimension) and max(sizes, default=0) > LARGEST_RANK:
        reasons.append("it may fail only at a higher rank than those tried")
    is_large = outline.delicacy > WITH_RANDOMNESS
    bent = [
        node
        for node in outline.body
        if isinstance(node, Binomial) or node in _calls([node], *PERIODIC)
    ]
    if is_large and any(_is_count(n) or _is_whole(n) for node in bent for n in _as_numbers(node)):
        reasons.append("it may fail only at whole numbers larger than those tried")
    if (
        outline.compares
        and not _only_splits_a_range(outline)
        and (outline.drawn or outline.subject or outline.uses_n)
    ):
        reasons += _in_inequality(outline, is_one_line)
    return next(iter(reasons), "")


def _has(nodes: list[Node], *kinds: type) -> bool:
    return any(isinstance(node, kinds) for node in nodes)


def _calls(nodes: list[Node], *names: str) -> list[Node]:
    return [node for node in nodes if isinstance(node, Function) and node.args[1] in names]


def _only_splits_a_range(outline: Outline) -> bool:
    """Whether it is an identity whose kinks are events such as X ≤ 5, all of which are tried."""
    return (
        not outline.is_inequality
        and not outline.uses_n
        and all(
            isinstance(node, Relation)
            and any(side in outline.constants for side in node.children)
            and any(isinstance(side, Symbol) for side in node.children)
            for node in outline.kinks
        )
    )


def _has_nested_logs(nodes: list[Node]) -> bool:
    return any(_calls(working(node.args[:1]), "log") for node in _calls(nodes, "log"))


def _is_whole(node: Node) -> bool:
    return isinstance(node, Integer) or (isinstance(node, Solved) and node.args[0].args[0])


def _is_count(node: Node) -> bool:
    return (
        node is SIZE
        or isinstance(node, Dimension)
        or (isinstance(node, Bound) and not node.passing)
    )


@once_for_each_node
def _as_numbers(node: Node) -> list[Node]:
    """The parts of an expression, without its subscripts, its shapes and its sums' limits."""
    if isinstance(node, Symbol | Solved):
        return [node]
    inner = node.operands[:1] if isinstance(node, At | OverIndex) else node.operands
    return list(dict.fromkeys([node, *(part for each in inner for part in _as_numbers(each))]))


def _bends_with_n(body: list[Node]) -> bool:
    """Whether n is in something such as log n or (-1)^n, which a few sizes say little about."""
    bent = [node for node in body if isinstance(node, Function | Power | Binomial | Floor)]
    return any(map(_is_count, (part for node in bent for part in _as_numbers(node))))


def _in_inequality(outline: Outline, is_one_line: bool) -> Iterator[str]:
    body, delicacy = outline.body, outline.delicacy
    limits = [limit for node in body if isinstance(node, OverIndex) for limit in node.args[2:4]]
    is_random = any(node.random for node in body)
    if outline.uses_n or _has(body, Dimension) or any(limit.drawn for limit in limits):
        shifted = any(isinstance(node, At) and isinstance(node.args[2], Add) for node in body)
        sums = [node for node in body if isinstance(node, OverIndex)]
        is_weighted = any(
            n.args[0].drawn and Bound(n.args[1]) in _as_numbers(n.args[0]) for n in sums
        )
        largest = [node for node in outline.means if _has(working([node]), Largest)]
        is_large = outline.full_delicacy > (1 if largest else WITH_SIZES)
        if is_large or (outline.is_inequality and (shifted or is_weighted or _bends_with_n(body))):
            yield "it may fail only in a larger sample, or a longer sum, than can be tested"
    is_large = is_random or any(node.shape for node in body)
    most = WITH_RANDOMNESS if is_large else WITH_SEVERAL_NUMBERS
    if delicacy > most and (not is_one_line or outline.numerical):
        yield "with numbers like these, it may fail in a corner too narrow to find"
    waves, floors = _calls(body, *PERIODIC), [node for node in body if isinstance(node, Floor)]
    if waves and (delicacy > WITH_RANDOMNESS or len({node.args[0] for node in waves}) > 2):
        yield "its waves may add up to a failure that is too far out to find"
    if len(floors) > 3 or _has(working(floors), Function, Power, Root):
        yield "it may fail only at steps of a floor or ceiling that are too rare to find"
    if outline.numerical and _has(body, Apply):
        yield "it may fail only for a function that is wilder than those tried"
    logs = _calls(body, "log")
    if logs and (delicacy > WITH_RANDOMNESS or _has_nested_logs(body)):
        yield "a log grows too slowly for any test to see where it leads"
    wholes = [node for node in body if _is_whole(node)]
    degree = max(map(degrees(_is_whole), outline.claim.relation.children))
    is_rough = waves or _has(outline.kinks, Absolute, Floor, Relation, Root)
    if wholes and degree > 1 and (is_rough or len(wholes) > 1) and not is_random:
        yield "it may fail only at a few whole numbers, too far apart to find"
    if any(
        max(map(degrees(lambda node: node.free), test.children)) > 2
        for test in outline.claim.conditions
    ):
        yield "its condition may be met at points that no search would find"


def _in_probability(outline: Outline) -> Iterator[str]:
    body = outline.body
    events = [node for node in outline.kinks if isinstance(node, Relation)]
    races = [
        n
        for n in events
        if all(any(p.random for p in outside_means([side])) for side in n.children)
    ]
    is_strict = outline.claim.sign in ("<", ">")
    if outline.is_inequality and (
        races or _has(body, OverValues) or (events and is_strict and outline.means)
    ):
        yield "it may fail only for a variable with more values than can be tested"
    if sum(isinstance(node, DependentEvent) for node in body) > MOST_EVENTS:
        yield f"it has more than {MOST_EVENTS} events, so some of their overlaps are never tried"
    if _has(outside_means(outline.claim.conditions), Normal):
        yield "a condition on a normal variable cannot be tested"
    for rank in (node for node in body if isinstance(node, Rank)):
        if (
            2
            < degrees(lambda node: isinstance(node, Symbol) and bool(node.shape))(rank.args[0])
            < inf
        ):
            yield "the rank of a long product may fall only at matrices too special to find"


def _in_calculus(outline: Outline) -> Iterator[str]:
    for node in (node for node in outline.body if isinstance(node, Numerical)):
        name = node.args[1]
        inside = [part for part in working(node.args[:1]) if name in part.indices]
        is_endless = isinstance(node, Series) or _has(node.children, Infinity)
        if is_endless and _has(inside, Apply):
            yield "it depends on how a function that could be any behaves at infinity"
        jumps = [part for part in inside if isinstance(part, Relation | Floor | Largest)]
        if isinstance(node, Integral):
            bends = (Function, Power, Root, WholePower, Floor, Apply)
            curved = [p for p in working(jumps) if name in p.indices and isinstance(p, bends)]
            products = [p for p in working(jumps) if isinstance(p, Multiply)]
            if curved or any(sum(name in f.indices for f in p.args) > 1 for p in products):
                yield "its integrand has jumps that cannot all be found"
        elif is_endless and (jumps or _has(inside, Absolute)) and not _is_divergence(node):
            yield "a jump or a kink may lie further out than any term that can be computed"
        calls = [part for part in inside if isinstance(part, Function)]
        if any(outline.delicacies[part] > IN_CALCULUS for part in calls):
            yield "with numbers like these, an error could be too small to compute"
        degree = degrees(partial(is_, Bound(name)))
        if is_endless and any(degree(wave.args[0]) > 1 for wave in _calls(inside, *PERIODIC)):
            yield "its waves cannot be followed out to infinity"
        is_slow = outline.delicacy > WHEN_SIMULATED or _has_nested_logs(inside)
        if isinstance(node, Limit) and _calls(inside, "log") and is_slow:
            yield "a log grows too slowly to be followed that far"


def _is_divergence(node: Node) -> bool:
    """Whether it is how `statements` puts "tends to infinity", around a body with no kink."""
    body = node.args[0]
    if not (
        isinstance(node, Limit) and isinstance(body, Add) and isinstance(body.args[-1], Relation)
    ):
        return False
    return not _has(working([body.args[-1].args[1]]), Floor, Largest, Relation, Absolute)


def in_simulation(outline: Outline) -> str:
    """Why a simulation that agrees with a claim cannot be trusted, or nothing."""
    allowed = (Root, Relation) if _has(outline.body, Plim) else (Root,)
    if outline.full_delicacy > WHEN_SIMULATED or outline.degree_in_n > 2:
        return "with numbers like these, a slip could be too small for a simulation to see"
    if any(not isinstance(node, allowed) for node in outline.kinks) or _has(
        outline.body, DependentEvent
    ):
        return "a kink or a rare event could put a slip where a simulation would not look"
    is_law = not _has(outline.body, Plim)
    if _calls(outline.body, "ncdf", "gamma", *PERIODIC) or (
        is_law and _has(outline.body, Function)
    ):
        return "a function here could put a slip where a simulation would not look"
    if _bends_with_n(outline.body) and _has(outline.body, Plim):
        return "it depends on n in a way that two sample sizes cannot show"
    return ""
