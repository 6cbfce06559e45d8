"""What an expression means: a tree in which equal subexpressions are the same object.

`make` returns the existing node if there is one (hash consing). So `is` compares expressions, and
a node can be the key under which its value is cached, across steps and pages.

Operations, with their arguments:

    number(numerator, denominator)            a fraction
    size()  index(name)                       n; the value of an index
    data(symbol, index?)                      a symbol that the world supplies
    constant, integer, random, independent, iid (name, index?)     a free symbol
    solved(constraints, unknown, index?)      a free symbol under constraints
    met(*relations)                           zero; raises Unreadable unless the relations hold
    apply(name, *arguments)                   an arbitrary function
    add(*terms)  multiply(*factors)  power(base, exponent)  root(a)  absolute(a)
    sum, product, largest (index name, first, last, body, *conditions)
    at(index name, value, body)               the body, with that index set
    mean(a, *given)  whole(sequence)          E[a | given]; all of a sequence, as something given
    relation(sign, left, right)
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

from stepcheck.errors import Unreadable

# The index in which a sequence is stored: x is kept as x_*, and x_j sets * to j. If it is left
# free, as in Var(y), the claim is tested at every observation.
ANY = "*"
FREE_SYMBOLS = {"constant", "integer", "random", "independent", "iid", "apply", "unknown"}
MAX_HEIGHT = 120


class Node:
    __slots__ = ("op", "args", "indices", "drawn", "height", "__weakref__")
    op: str
    args: tuple[Any, ...]
    indices: tuple[str, ...]  # the indices that no sum inside it binds
    drawn: bool  # whether it depends on a free symbol
    height: int


_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def make(op: str, *args: Any) -> Node:
    node = _nodes.get((op, *args))
    if node is not None:
        return node
    children = [arg for arg in args if isinstance(arg, Node)]
    indices = {name for child in children for name in child.indices}
    if op == "index":
        indices = {args[0]}
    elif op in ("constraints", "met"):
        indices = set()
    elif op == "whole":
        indices -= {ANY}
    elif op in ("sum", "product", "largest", "at"):
        outside = args[1:2] if op == "at" else args[1:3]
        indices = (indices - {args[0]}).union(*(part.indices for part in outside))
    node = Node()
    node.op, node.args, node.indices = op, args, tuple(sorted(indices))
    node.drawn = op in FREE_SYMBOLS or any(child.drawn for child in children)
    node.height = 1 + max((child.height for child in children), default=0)
    if node.height > MAX_HEIGHT:
        raise Unreadable("this is nested too deeply, counting the definitions that it uses")
    _nodes[(op, *args)] = node
    return node


def number(value: int | Fraction) -> Node:
    return make("number", value.numerator, value.denominator)


ZERO, ONE, MINUS_ONE, SIZE, EACH = (
    number(0),
    number(1),
    number(-1),
    make("size"),
    make("index", ANY),
)


def add(*terms: Node) -> Node:
    return terms[0] if len(terms) == 1 else make("add", *terms)


def multiply(*factors: Node) -> Node:
    return factors[0] if len(factors) == 1 else make("multiply", *factors)


def subtract(left: Node, right: Node) -> Node:
    return add(left, multiply(MINUS_ONE, right))


def power(base: Node, exponent: Node) -> Node:
    # Sigma is stored as the root of sigma squared. Cancelling the root keeps even powers exact.
    if base.op == "root" and exponent.op == "number" and Fraction(*exponent.args) % 2 == 0:
        return power(base.args[0], number(exponent.args[0] // 2))
    return base if exponent is ONE else make("power", base, exponent)


def at(name: str, value: Node, body: Node) -> Node:
    """`body`, with the index `name` set to `value`."""
    if body.op == "root":
        return make("root", at(name, value, body.args[0]))
    if name not in body.indices or value is make("index", name):
        return body
    if name == ANY and body.op == "at" and body.args[1] is EACH and ANY not in body.args[2].indices:
        return at(body.args[0], value, body.args[2])
    return make("at", name, value, body)


def covariance(left: Node, right: Node, given: list[Node]) -> Node:
    means = multiply(make("mean", left, *given), make("mean", right, *given))
    return subtract(make("mean", multiply(left, right), *given), means)


def walk(roots: Iterable[Node]) -> list[Node]:
    """Each node under the roots, once."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for node in found:
        for arg in node.args:
            if isinstance(arg, Node) and arg not in seen:
                seen.add(arg)
                found.append(arg)
    return found


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    done = dict(replacements)

    def visit(node: Node) -> Node:
        if node not in done:
            done[node] = make(node.op, *(visit(a) if isinstance(a, Node) else a for a in node.args))
        return done[node]

    return visit(root) if replacements else root


def derivative(root: Node, variable: Node) -> Node:
    done = {variable: ONE}

    def visit(node: Node) -> Node:
        if node not in done:
            depends = node.op != "solved" and variable in walk([node])
            done[node] = rule(node, *node.args) if depends else ZERO
        return done[node]

    def rule(node: Node, *args: Any) -> Node:
        match node.op:
            case "add":
                return add(*map(visit, args))
            case "multiply":
                terms = (multiply(*args[:k], visit(a), *args[k + 1 :]) for k, a in enumerate(args))
                return add(*terms)
            case "power" if visit(args[1]) is ZERO:
                return multiply(args[1], power(args[0], add(args[1], MINUS_ONE)), visit(args[0]))
            case "root":
                return multiply(number(Fraction(1, 2)), power(node, MINUS_ONE), visit(args[0]))
            case "sum":
                return make("sum", *args[:3], visit(args[3]), *args[4:])
            case "at":
                return at(args[0], args[1], visit(args[2]))
            case "mean" if variable not in walk(args[1:]):
                return make("mean", visit(args[0]), *args[1:])
        raise Unreadable("only sums, products, powers, roots and means can be differentiated")

    return visit(root)
