"""Normal variables, in tests that are exact or nearly so.

A few points with the right odds have the same first moments as the normal distribution, so they
test a polynomial claim exactly. Any other mean of one normal variable is an integral.
"""

from dataclasses import replace
from math import inf

from stepcheck.errors import CannotTell
from stepcheck.operators.algebra import Bound, multiply, relation
from stepcheck.operators.calculus import Infinity, Integral
from stepcheck.operators.functions import normal_density
from stepcheck.operators.moments import Distributed, Mean, covariance
from stepcheck.operators.node import (
    ANY,
    REAL,
    Node,
    degrees,
    once_for_each_node,
    rewrite,
    substitute,
    working,
)
from stepcheck.operators.sums import At, Whole, bare
from stepcheck.operators.symbols import Normal
from stepcheck.reading.statements import Claim
from stepcheck.search.outline import Outline

MOST_POINTS = 11  # with more, some of their odds would be negative


def is_normal(node: Node) -> bool:
    return isinstance(node, Normal)


def points_needed(outline: Outline, symbol: Node) -> int:
    degree = degrees(lambda node: node is symbol)
    inside = max((degree(mean.args[0]) for mean in outline.means), default=0)
    is_law = isinstance(outline.claim.relation, Distributed)
    outside = 0 if is_law else min(max(map(degree, outline.claim.relation.children)), 6)
    if inside <= 3 and outside <= 1:
        return 2
    return int(min(max(inside, outside + 1, 5), MOST_POINTS)) | 1


@once_for_each_node
def _terms(node: Node) -> list[Node]:
    """The random symbols in an expression, each with its subscript, but not those in a mean."""
    if isinstance(node, Mean) and not node.args[1:]:
        return []
    if node.random or (isinstance(node, At) and bare(node).random):
        return [node]
    return list(dict.fromkeys(each for operand in node.operands for each in _terms(operand)))


def _is_one_normal(node: Node) -> bool:
    terms = _terms(node)
    if len(terms) != 1 or not is_normal(bare(terms[0])) or terms[0].shape:
        return False
    return {*terms[0].indices} <= {*node.indices}  # and so it is not summed


def with_integrals(claim: Claim) -> Claim:
    """The claim, with an integral for each mean that is not a polynomial's."""
    if not any(map(is_normal, claim.nodes)):
        return claim
    degree = degrees(is_normal)

    def rule(node: Node) -> Node:
        if not isinstance(node, Mean):
            return node
        body, *given = node.args
        for each in (each.args[0] if isinstance(each, Whole) else each for each in given):
            if degree(each) and not (degree(each) == 1 and _is_one_normal(each)):
                raise CannotTell(
                    "a mean can be given a normal variable, but not a function of several"
                )
        if degree(body) <= MOST_POINTS:
            return node
        if given or body.shape or not _is_one_normal(body):
            raise CannotTell("of several normal variables, only a polynomial's mean can be tested")
        z = Bound(f"{REAL}normal {node.height}")
        body = _outside_means(body, _terms(body)[0], z)
        return Integral(multiply(body, normal_density(z)), z.args[0], Infinity(-1), Infinity(1))

    done: dict[Node, Node] = {}
    relation, *conditions = (rewrite(n, rule, done) for n in (claim.relation, *claim.conditions))
    parts = tuple((row, done.get(node, node)) for row, node in claim.parts)
    return replace(claim, relation=relation, conditions=tuple(conditions), parts=parts)


def _outside_means(body: Node, old: Node, new: Node) -> Node:
    means: dict[Node, Node] = {node: node for node in working([body]) if isinstance(node, Mean)}
    guards = {
        node: node for each in working([body]) for node in {*each.children} - {*each.operands}
    }
    return substitute(body, {**means, **guards, old: new})


def is_rough(claim: Claim) -> bool:
    """Whether a few points cannot stand for a normal variable outside the claim's means."""
    outside = max(map(degrees(is_normal), claim.relation.children))
    return outside == inf or outside > 6 or (outside > 0 and claim.sign not in ("=", r"\ne"))


def as_moments(claim: Claim) -> list[Claim] | None:
    """If the claim is that a linear function of normal variables is normal: what else must hold.

    It is normal given everything else that is random. So it has the stated distribution just when
    its mean and variance are as stated, both given all that and given only what the claim says.
    """
    law = claim.relation
    if not isinstance(law, Distributed) or law.args[1] != "normal":
        return None
    value, (mean, variance) = law.args[0], law.parameters
    if degrees(is_normal)(value) != 1:
        return None
    others = [n for n in working([value]) if n.random and not is_normal(n)]
    everything = [Whole(node) if ANY in node.indices else node for node in others]
    return [
        replace(claim, relation=relation("=", found, stated), rows=((), ()))
        for given in dict.fromkeys([law.given, tuple(dict.fromkeys([*law.given, *everything]))])
        for found, stated in (
            (Mean(value, *given), mean),
            (covariance(value, value, given), variance),
        )
    ]
