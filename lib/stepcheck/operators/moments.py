"""Expectations, and the variances, events and probabilities that are built from them."""

from collections.abc import Sequence
from math import inf
from typing import Any

from stepcheck.arithmetic.matrices import Matrix
from stepcheck.arithmetic.values import Exact, Values, labels
from stepcheck.errors import OutOfDomain, Undefined, Unreadable
from stepcheck.operators.algebra import (
    ONE,
    ZERO,
    Degree,
    Differential,
    is_sharp,
    multiply,
    reciprocal,
    subtract,
)
from stepcheck.operators.matrices import transpose
from stepcheck.operators.node import Evaluator, Indices, Linear, Node, Shape, walk, working


class Mean(Node):
    """Mean(a, *given): E[a | given]."""

    def find_shape(self) -> Shape:
        return self.args[0].shape

    def groups(self, case: Evaluator, at: Indices) -> list[int] | None:
        """A label for each outcome, equal where all that is given is equal."""
        return labels(case.columns(self.args[1:], at)) or None

    def value(self, case: Evaluator, at: Indices) -> Any:
        value, groups = case.value(self.args[0], at), self.groups(case, at)
        if isinstance(value, Matrix):
            return value.map(lambda entry: entry.mean(case.space.weights, groups))
        return value.mean(case.space.weights, groups)

    def derivative(self, d: Differential) -> Node:
        if any(d(given) is not ZERO for given in self.args[1:] if not given.shape):
            raise Unreadable("a mean cannot be differentiated by something that it is given")
        refuse_kinks(self.args[0], d)
        return Mean(d(self.args[0]), *self.args[1:])

    def degree(self, of: Degree) -> float:
        given = max(map(of, self.args[1:]), default=0)
        return 0 if not given else max(1, of(self.args[0])) if given == 1 else inf


def outside_means(nodes: Sequence[Node]) -> list[Node]:
    """Like `walk`, but it does not look inside a mean."""
    return walk(nodes, stop=lambda node: isinstance(node, Mean))


def refuse_kinks(body: Node, d: Differential) -> None:
    """A derivative passes through a mean or an integral only if no kink moves with it."""
    for node in working([body]):
        if is_sharp(node) and any(d(x) is not ZERO for x in node.children):
            raise Unreadable("a mean or an integral with a kink in it cannot be differentiated")


class Event(Linear):
    """Event(its indicator). It marks the meaning of a symbol that is an event, not a number."""

    def value(self, case: Evaluator, at: Indices) -> Values:
        return case.value(self.args[0], at)


class Choice(Node):
    """Choice(event, value, event, value, …): the value beside the first event that happens."""

    def value(self, case: Evaluator, at: Indices) -> Values:
        total: Values = Exact([0])
        left: Values = Exact([1])  # 1 in the outcomes that have no value yet
        for event, value in zip(self.args[::2], self.args[1::2], strict=True):
            happens = case.value(event, at)
            again = happens - left * happens
            overlaps = event is not ONE and any(again.signs())
            if overlaps and any((again * (case.value(value, at) - total)).signs()):
                raise OutOfDomain("has two cases that both apply, and disagree")
            chosen = left * happens
            if any(chosen.signs()):
                total, left = total + chosen * case.value(value, at), left - chosen
        if any(left.signs()):
            raise Undefined("has a list of cases, none of which applies")
        return total


class OverValues(Node):
    """OverValues(body, bound variable, random variable): a sum over the values that it takes."""

    def free_indices(self) -> set[str]:
        return super().free_indices() - {self.args[1]}

    def value(self, case: Evaluator, at: Indices) -> Values:
        body, name, variable = self.args
        values = case.value(variable, at)
        outcomes = {key: k for k, key in enumerate(values.keys())}.values()
        terms = (case.value_at(body, at, name, values.pick([k])) for k in outcomes)
        return sum(terms, Exact([0]))

    def degree(self, of: Degree) -> float:
        return inf if of(self.args[0]) or of(self.args[2]) else 0


class Plim(Node):
    """Plim(a statistic). Only a simulation gives it a value."""

    def find_shape(self) -> Shape:
        return self.args[0].shape


class Distributed(Node):
    """Distributed(statistic, family, how many parameters, *parameters, *given): a claim with ~."""

    def find_shape(self) -> Shape:
        return ()

    @property
    def parameters(self) -> tuple[Node, ...]:
        return self.args[3 : 3 + self.args[2]]

    @property
    def given(self) -> tuple[Node, ...]:
        return self.args[3 + self.args[2] :]


def mean(value: Node, given: Sequence[Node] = (), event: Node = ONE) -> Node:
    """E[value | given], among the outcomes in which `event` happens."""
    if event is ONE:
        return Mean(value, *given)
    return multiply(Mean(multiply(value, event), *given), reciprocal(Mean(event, *given)))


def covariance(left: Node, right: Node, given: Sequence[Node] = (), event: Node = ONE) -> Node:
    if any(each.shape and each.shape[1] is not ONE for each in (left, right)):
        raise Unreadable("only a number or a column vector has a variance")
    means = multiply(mean(left, given, event), transpose(mean(right, given, event)))
    return subtract(mean(multiply(left, transpose(right)), given, event), means)
