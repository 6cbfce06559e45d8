"""Making a relation true, by transforming one of the symbols in it.

For example, X - E[X] + 3 can be any random variable whose mean is 3.
"""

from collections.abc import Sequence

from stepcheck.operators.algebra import (
    ONE,
    Absolute,
    Relation,
    add,
    multiply,
    reciprocal,
    subtract,
    whole,
)
from stepcheck.operators.matrices import factor_of, sizes, transpose
from stepcheck.operators.moments import Distributed, Mean, covariance
from stepcheck.operators.node import Node, once_for_each_node, walk
from stepcheck.operators.symbols import Normal


def reshaped(variable: Node, test: Node) -> Node | None:
    """`variable`, transformed so that `test` holds; None if no rule here does that."""
    if isinstance(test, Distributed):
        return _normal_like(variable, test)
    sign, left, target = test.args
    if left is not variable and target is variable:
        flipped = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", "=": "="}
        return (
            reshaped(variable, Relation(flipped[sign], target, left)) if sign in flipped else None
        )
    if variable in walk([target]):
        return None
    if left is variable and sign in ("<", ">", r"\le", r"\ge"):
        gap = (
            reciprocal(Absolute(variable)) if sign in "<>" else Absolute(variable)
        )  # 1/x is never 0
        return add(target, gap) if sign in (">", r"\ge") else subtract(target, gap)
    if sign != "=":
        return None
    if left is variable:
        return target
    givens = dict.fromkeys(node.args[1:] for node in walk([left]) if isinstance(node, Mean))
    for given in (each for each in givens if variable not in walk(each)):
        if changed := _with_moment(variable, left, target, given):
            return changed
    return None


def _with_moment(variable: Node, left: Node, target: Node, given: Sequence[Node]) -> Node | None:
    mean = Mean(variable, *given)
    if left is mean:
        return add(subtract(variable, mean), target)
    if variable.shape and variable.shape[1] is not ONE:
        return None
    scale = (
        multiply(factor_of(target), whole(factor_of(left), -1))
        if left.shape[:1] == left.shape[1:]
        else ONE
    )
    if left is covariance(variable, variable, given):
        return add(mean, multiply(scale, subtract(variable, mean)))
    if left in (
        Mean(multiply(variable, transpose(variable)), *given),
        _mean_square(variable, given),
    ):
        return multiply(scale, variable)
    for other in walk([left], stop=lambda node: node is variable):
        if (
            variable in walk([other])
            or (other.shape and other.shape[1] is not ONE)
            or not random_in(other)
        ):
            continue
        centre = Mean(other, *given)
        for moment, direction in (
            (lambda a, b: covariance(a, b, given), subtract(other, centre)),
            (lambda a, b: Mean(multiply(a, transpose(b)), *given), other),
        ):
            # Add the multiple of the other variable that gives the moment its value.
            for found, turn in (
                (moment(variable, other), multiply),
                (moment(other, variable), transpose),
            ):
                if left is found:
                    slope = multiply(turn(subtract(target, left)), whole(moment(other, other), -1))
                    return add(variable, multiply(slope, direction))
    return None


def _mean_square(variable: Node, given: Sequence[Node]) -> Node | None:
    return None if variable.shape else Mean(whole(variable, 2), *given)


@once_for_each_node
def random_in(node: Node) -> set[Node]:
    """The random symbols that an expression depends on."""
    if isinstance(node, Mean):
        return {symbol for given in node.args[1:] for symbol in random_in(given)}
    return {node} if node.random else {s for each in node.operands for s in random_in(each)}


def _normal_like(variable: Node, test: Distributed) -> Node | None:
    if test.args[0] is not variable or test.args[1] != "normal":
        return None
    if variable.indices or not random_in(variable):  # that would not say how its terms are related
        return None
    standard = Normal(min(str(node.args[0]) for node in random_in(variable)), *sizes(variable))
    return normal_with(standard, *test.parameters)


def normal_with(standard: Node, mean: Node, variance: Node) -> Node:
    return add(multiply(factor_of(variance), standard), mean)
