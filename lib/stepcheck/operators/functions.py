"""The named functions of a number, in one table, and real powers."""

from collections.abc import Callable
from math import comb, factorial, floor
from typing import Any

from stepcheck.arithmetic.matrices import Matrix
from stepcheck.arithmetic.values import Exact, Values, each_outcome, exactly, whole_number
from stepcheck.errors import OutOfDomain, OutOfReach, Undefined, Unreadable
from stepcheck.operators.algebra import (
    HALF,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Absolute,
    Differential,
    Root,
    add,
    constant_value,
    multiply,
    negative,
    reciprocal,
    square,
    subtract,
    whole,
    whole_power,
)
from stepcheck.operators.node import Evaluator, Indices, Node, Shape

COST = 12  # of a special function, beside an addition


def _special(case: Evaluator, name: str, values: Values, *first: int) -> Values:
    from stepcheck.arithmetic import special  # loads mpmath

    case.spend(COST * min(len(values), 32))
    return special.apply(name, values, case.careful, *first)


class Function(Node):
    """Function(argument, its name in mpmath, *any whole numbers that mpmath takes first)"""

    @property
    def kinked(self) -> bool:  # type: ignore[override]
        return self.args[1] in ("asin", "acos", "atan")

    def value(self, case: Evaluator, at: Indices) -> Values:
        argument, name, *first = self.args
        values = case.value(argument, at)
        if name == "gamma":
            return each_outcome(lambda x: _gamma(case, x), values)
        return _special(case, name, values, *first)

    def derivative(self, d: Differential) -> Node:
        argument, name, *first = self.args
        return multiply(SLOPES[name](argument, *first), d(argument))


def _gamma(case: Evaluator, x: Values) -> Values:
    count = whole_number(x)
    if count is not None and count < 1:
        raise Undefined("takes the factorial of a negative whole number")
    return Exact([factorial(count - 1)]) if count and count < 600 else _special(case, "gamma", x)


class Pi(Node):
    def value(self, case: Evaluator, at: Indices) -> Values:
        from stepcheck.arithmetic import special

        return special.pi()


class Floor(Node):
    """Floor(a)"""

    kinked = True

    def value(self, case: Evaluator, at: Indices) -> Values:
        def rounded_down(x: Values) -> Values:
            if (nearest := whole_number(x)) is not None:
                return Exact([nearest])
            below = Exact([floor(x.at(0))])
            if 0 in (x - below).signs() + (x - below - Exact([1])).signs():
                raise OutOfReach("a number here is too close to a whole one to be rounded down")
            return below

        return each_outcome(rounded_down, case.value(self.args[0], at))


class Binomial(Node):
    """Binomial(top, bottom). Either may be any real number."""

    def value(self, case: Evaluator, at: Indices) -> Values:
        def choose(top: Values, bottom: Values) -> Values:
            n, k = whole_number(top), whole_number(bottom)
            if k is not None and (k < 0 or (n is not None and 0 <= n < k)):
                return Exact([0])
            if n is not None and k is not None and n >= 0 and min(k, n - k) < 300:
                return Exact([comb(n, k)])
            one = Exact([1])
            if k is not None and k < 300:
                case.spend(k)
                total: Values = one
                for j in range(k):
                    total = total * (top - Exact([j])) * Exact([1], j + 1)
                return total
            below = _gamma(case, bottom + one) * _gamma(case, top - bottom + one)
            return _gamma(case, top + one) * below.power(-1)

        return each_outcome(choose, *(case.value(each, at) for each in self.args))

    def derivative(self, d: Differential) -> Node:
        top, bottom = self.args
        below = multiply(factorial_of(bottom), factorial_of(subtract(top, bottom)))
        return d(multiply(factorial_of(top), reciprocal(below)))


class Power(Node):
    """Power(base, exponent), where the exponent is not a fixed whole number."""

    @property
    def kinked(self) -> bool:  # type: ignore[override]
        return not constant_value(self.args[0])  # (a²)^b depends on a's sign, and 0^b on b's

    def find_shape(self) -> Shape:
        if self.args[1].shape:
            raise Unreadable("an exponent cannot be a matrix or a vector")
        return square(self.args[0], "powers")

    def value(self, case: Evaluator, at: Indices) -> Any:
        base, exponent = (case.value(each, at) for each in self.args)
        twice = whole_number(exponent * Exact([2]))
        if twice is not None and twice % 2 == 0:
            return whole_power(case, base, twice // 2)
        if not isinstance(base, Matrix):
            if twice is not None:
                return whole_power(case, base.root(), twice)
            return each_outcome(lambda *pair: _real_power(case, *pair), base, exponent)
        if twice is None:
            raise Unreadable("a matrix's power must be a whole number or a half")
        from stepcheck.arithmetic import special

        return whole_power(case, special.matrix_root(base), twice)

    def derivative(self, d: Differential) -> Node:
        base, exponent = self.args
        if self.shape:
            raise Unreadable("only a whole power of a matrix can be differentiated")
        terms = []
        if d(base) is not ZERO:
            terms.append(multiply(exponent, power(base, add(exponent, MINUS_ONE)), d(base)))
        if d(exponent) is not ZERO:
            terms.append(multiply(self, log(base), d(exponent)))
        return add(*terms) if terms else ZERO


def _real_power(case: Evaluator, base: Values, exponent: Values) -> Values:
    if (times := whole_number(exponent)) is not None:
        return whole_power(case, base, times)
    if base.signs() == [-1]:
        raise OutOfDomain("raises a negative number to a power that is not whole")
    if base.signs() == [0]:
        return exactly(0).power(exponent.signs()[0])
    return _special(case, "exp", exponent * _special(case, "log", base))


def power(base: Node, exponent: Node) -> Node:
    if base is EULER:
        return exp(exponent)
    times = constant_value(exponent)
    if times is not None and times.denominator == 1:
        return whole(base, times.numerator)
    if times is not None and times.denominator == 2 and not base.shape:
        return whole(Root(base), times.numerator)
    return Power(base, exponent)


def nth_root(base: Node, order: Node) -> Node:
    """An odd root of a negative number is negative."""
    times = constant_value(order)
    if times is not None and times % 2 == 1:
        size = power(Absolute(base), subtract(reciprocal(order), ONE))
        return multiply(base, size)
    return power(base, reciprocal(order))


def exp(x: Node) -> Node:
    return Function(x, "exp")


def log(x: Node) -> Node:
    return Function(x, "log")


def factorial_of(x: Node) -> Node:
    return Function(add(x, ONE), "gamma")


def normal_density(x: Node) -> Node:
    bell = exp(multiply(MINUS_ONE, HALF, whole(x, 2)))
    return multiply(bell, reciprocal(Root(multiply(TWO, Pi()))))


def larger(a: Node, b: Node) -> Node:
    return multiply(HALF, add(a, b, Absolute(subtract(a, b))))


EULER = exp(ONE)

# The derivative of each of mpmath's functions.
SLOPES: dict[str, Callable[..., Node]] = {
    "exp": exp,
    "log": reciprocal,
    "sin": lambda x: Function(x, "cos"),
    "cos": lambda x: negative(Function(x, "sin")),
    "asin": lambda x: reciprocal(Root(subtract(ONE, whole(x, 2)))),
    "acos": lambda x: negative(SLOPES["asin"](x)),
    "atan": lambda x: reciprocal(add(ONE, whole(x, 2))),
    "gamma": lambda x: multiply(Function(x, "gamma"), Function(x, "psi", 0)),
    "psi": lambda x, order: Function(x, "psi", order + 1),
    "ncdf": normal_density,
}


def _named(numerator: str, denominator: str = "") -> Callable[[Node], Node]:
    """One of mpmath's functions, or the ratio of two."""

    def function(x: Node) -> Node:
        top = Function(x, numerator) if numerator else ONE
        return multiply(top, reciprocal(Function(x, denominator))) if denominator else top

    return function


def _sinh(x: Node) -> Node:
    return multiply(HALF, subtract(exp(x), exp(negative(x))))


def _cosh(x: Node) -> Node:
    return multiply(HALF, add(exp(x), exp(negative(x))))


# Each function's spelling, without its backslash. To add one, add it here and to SLOPES.
FUNCTIONS: dict[str, Callable[[Node], Node]] = {
    **{name: _named(name) for name in ("exp", "log", "sin", "cos")},
    "ln": log,
    "tan": _named("sin", "cos"),
    "cot": _named("cos", "sin"),
    "sec": _named("", "cos"),
    "csc": _named("", "sin"),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda x: multiply(_sinh(x), reciprocal(_cosh(x))),
    "coth": lambda x: multiply(_cosh(x), reciprocal(_sinh(x))),
    "sech": lambda x: reciprocal(_cosh(x)),
    "arcsin": _named("asin"),
    "arccos": _named("acos"),
    "arctan": _named("atan"),
    "Gamma": _named("gamma"),
    "Phi": _named("ncdf"),
    "phi": normal_density,
    "varphi": normal_density,
}
