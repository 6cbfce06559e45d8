"""Choosing how a claim is tested: exactly, by a normal variable's moments, or by simulation."""

from dataclasses import replace
from typing import Any, NamedTuple

from stepcheck.errors import CannotTell, Undefined
from stepcheck.operators.algebra import SIZE, Relation, number
from stepcheck.operators.constraints import Constraints, Solved, Unknown
from stepcheck.operators.moments import Distributed, Mean, OverValues, Plim
from stepcheck.operators.node import Node
from stepcheck.operators.sums import Whole
from stepcheck.operators.symbols import (
    SCALAR,
    Constant,
    Dependent,
    Independent,
    Normal,
    Symbol,
)
from stepcheck.reading.statements import Claim
from stepcheck.search import normal
from stepcheck.search.exact import Search
from stepcheck.search.outline import Outline
from stepcheck.search.testing import Case
from stepcheck.tex.layout import Atom
from stepcheck.worlds import Worlds

NOT_NORMAL = "Nothing here is assumed to be normal, so the left side may take just a few values."


class Finding(NamedTuple):
    """What the tests of one claim found."""

    outline: Outline
    case: Case | None = None  # one in which the claim fails, or has no value
    simulated: bool = False
    reason: str = ""  # why it fails, if no one case shows that

    @property
    def failed(self) -> bool:
        return bool(self.case or self.reason)

    @property
    def undefined(self) -> Undefined | None:
        return self.case.undefined if self.case else None


def judged(
    claim: Claim, subject: Worlds | None, kept: dict[Any, Any], holding: frozenset[str]
) -> Finding:
    """Test a claim where just these assumptions hold. May raise CannotTell."""
    is_law = isinstance(claim.relation, Distributed)
    if is_law and not any(map(normal.is_normal, claim.nodes)):
        return Finding(Outline(claim, subject), reason=NOT_NORMAL)
    if moments := normal.as_moments(claim):
        findings = (judged(each, subject, kept, holding) for each in moments)
        found = next((each for each in findings if each.failed), None)
        reason = "The left side does not have that mean and that variance."
        return found._replace(reason=reason) if found else Finding(Outline(claim, subject))
    if is_law or any(isinstance(node, Plim) for node in claim.nodes):
        from stepcheck.search.simulation import simulated_failure  # loads mpmath

        outline = Outline(claim if is_law else normal.with_integrals(claim), subject)
        if not is_law:
            outline.reach = "whole"  # the samples are drawn from the whole distribution
        elif outline.reach == "sample":
            outline.reach = "given"
        case = simulated_failure(outline, kept, holding)
        reason = "A seeded simulation rejects it." if case and not case.undefined else ""
        return Finding(outline, case, True, reason)
    outline = Outline(_loosened(normal.with_integrals(claim), subject), subject)
    case = Search(outline, kept).failure(holding)
    if case is None and normal.is_rough(outline.claim):
        raise CannotTell("outside a mean, a normal variable can only be in a polynomial identity")
    return Finding(outline, case)


def _loosened(claim: Claim, subject: Worlds | None) -> Claim:
    """The same claim, with a plain free number for whatever does not need a probability space.

    Such a number can take any value at all, and a search for corners can vary it.
    """
    if not any(isinstance(node, Mean | OverValues) for node in claim.nodes):
        random = [node for node in claim.nodes if type(node) in (Dependent, Independent, Normal)]
        claim = claim.substituted({n: Constant(f"random {n.args[0]}", *n.args[1:]) for n in random})
    if SIZE in claim.nodes and not claim.indices and not any(map(_needs_a_sample, claim.nodes)):
        n = Unknown("the sample size", *SCALAR)
        size = Solved(Constraints(True, 1, n, Relation(r"\ge", n, number(3 if subject else 2))), n)
        claim = replace(claim, parts=(((Atom("n", 0),), SIZE), *claim.parts)).substituted(
            {SIZE: size}
        )
    return claim


def _needs_a_sample(node: Node) -> bool:
    is_sequence = isinstance(node, Symbol) and bool(node.indices)
    return node.random or isinstance(node, Whole) or bool(node.shape) or is_sequence
