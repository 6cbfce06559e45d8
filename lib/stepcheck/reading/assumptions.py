"""Assumptions that an author has stated in TeX."""

from collections.abc import Sequence
from dataclasses import replace

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import (
    EACH,
    ZERO,
    Relation,
)
from stepcheck.operators.constraints import Guarded
from stepcheck.operators.moments import Distributed
from stepcheck.operators.node import Node, substitute, walk
from stepcheck.operators.sums import bare, term
from stepcheck.operators.symbols import Constant, Independent, Normal
from stepcheck.reading.imposing import random_in, reshaped
from stepcheck.reading.scope import Scope
from stepcheck.reading.statements import Claim, claim
from stepcheck.tex.parser import parse
from stepcheck.tex.sentences import statements


def assumed(scope: Scope, one: Claim, assumptions: Sequence[str]) -> Claim:
    """The claim, in a model that makes these assumptions true. Each is TeX, read in this scope."""
    written = [statement for tex in assumptions for statement in statements(parse(tex))]
    if not all(statement.signs for statement in written):
        raise Unreadable("there is a part with no relation, such as = or <")
    stated = [
        claim(scope, statement.sides[k], sign, statement.sides[k + 1], statement.conditions)
        for statement in written
        for k, sign in enumerate(statement.signs)
    ]
    # An equation such as y = Xβ + u comes first, so that y follows what the others do to u.
    stated.sort(key=lambda each: not any(node is each.relation.args[1] for _, node in each.parts))
    tests = [each.relation for each in stated]
    declared = {scope.meanings[key] for key in scope.sources}
    for each in stated:
        test = each.relation
        symbols = [node for row, node in each.parts if len(row) == 1 and node.drawn]
        # Only a declared symbol can be changed, and a sequence only in all its terms at once.
        symbols = [
            node
            for node in symbols
            if node in each.nodes
            and (bare(node) in declared or isinstance(node, Constant))
            and (node.indices or not bare(node).indices)
        ]
        for variable in symbols if not each.conditions else ():
            if len(variable.indices) < 2 and (meaning := reshaped(variable, test)):
                if one.has_calculus and test.args[1] is variable and not random_in(variable):
                    raise Unreadable(
                        "an equation cannot be assumed under a derivative or an integral: use :="
                    )
                if _is_tied(variable, meaning):
                    raise Unreadable("an assumption cannot tie independent variables together")
                change = {bare(variable): _as_sequence(meaning, variable)}
                one, tests = one.substituted(change), [substitute(t, change) for t in tests]
                break
        else:
            if not isinstance(test, Relation) or each.conditions:
                raise Unreadable("the checker has no way to make this assumption hold")
    for law in (test for test in tests if isinstance(test, Distributed)):
        known = {*walk(node for node in law.given if bare(node) in declared or bare(node).random)}
        others = (
            {n for n in one.nodes if n.random}
            - known
            - {n for n in walk([law.args[0]]) if isinstance(n, Normal)}
        )
        if others and any(isinstance(node, Normal) for node in one.nodes):
            raise Unreadable("the normal variable must be given every other random symbol")
    kept = [test for test in tests if isinstance(test, Relation) and {*walk([test])} & {*one.nodes}]
    met = Relation("=", Guarded(ZERO, *kept), ZERO)
    return replace(one, conditions=(*one.conditions, met)) if kept else one


def _is_tied(variable: Node, meaning: Node) -> bool:
    """Whether this meaning would take away the independence, or the law, that was declared."""
    own = [node for node in random_in(variable) if isinstance(node, Independent | Normal)]
    shares_a_law = any(isinstance(n, Independent) and n.name[1] and not n.indices for n in own)
    return bool(own) and (shares_a_law or not random_in(meaning) <= random_in(variable))


def _as_sequence(meaning: Node, variable: Node) -> Node:
    return term(meaning, variable.indices[0], EACH) if variable.indices else meaning
