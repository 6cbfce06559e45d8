"""Any symmetric matrix, any idempotent one, and so on, each built from matrices that are free."""

from collections.abc import Callable

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import (
    ONE,
    ZERO,
    Absolute,
    Filled,
    Relation,
    add,
    multiply,
    reciprocal,
    same_size,
    subtract,
    whole,
)
from stepcheck.operators.constraints import Guarded
from stepcheck.operators.matrices import Determinant, Diagonal, Entry, transpose
from stepcheck.operators.node import Node, Shape
from stepcheck.operators.symbols import SCALAR, Dimension, Switch

ADJECTIVES = (
    "symmetric",
    "diagonal",
    "idempotent",
    "orthogonal",
    "invertible",
    "positive definite",
    "positive semi-definite",
)


def shaped(kind: str, free: Callable[..., Node], shape: Shape) -> Node:
    """A matrix of this kind. `free(tag, rows, columns)` gives a free one for each tag."""
    words, size, a = {word for word in ADJECTIVES if word in kind}, shape[0], free("", *shape)
    if words and not same_size(*shape):
        raise Unreadable(f"only a square matrix can be {min(words)}")
    nonsingular = bool(words & {"invertible", "positive definite"})
    switch = Switch(a.args[0], *SCALAR)
    words -= {"invertible"}
    if words and words <= {"symmetric", "positive definite", "positive semi-definite"}:
        if "positive semi-definite" in words:
            a = free("", size, Dimension(f"rank of {a.args[0]}", *SCALAR))
        a = add(a, transpose(a)) if words == {"symmetric"} else multiply(a, transpose(a))
    elif words in ({"diagonal"}, {"diagonal", "positive definite"}):
        a = Diagonal(a) if len(words) == 1 else whole(Diagonal(a), 2)
    elif words in ({"idempotent"}, {"idempotent", "symmetric"}):
        rank = Dimension(f"rank of {a.args[0]}", *SCALAR)
        b, c = (free(tag, size, rank) for tag in ("", "" if "symmetric" in words else " too"))
        a = multiply(b, whole(multiply(transpose(c), b), -1), transpose(c), switch)
    elif words == {"orthogonal"}:
        a = multiply(_orthogonal(a, free(" flip", *SCALAR)), subtract(add(switch, switch), ONE))
    elif words:
        raise Unreadable(f"a matrix cannot be declared both {' and '.join(sorted(words))}")
    return Guarded(a, Relation(r"\ne", Determinant(a), ZERO)) if nonsingular else a


def _orthogonal(a: Node, flip: Node) -> Node:
    """Cayley's transform gives a rotation. One row then changes sign if `flip` is negative."""
    size = a.shape[0]
    identity, skew = Filled(size, size, 1, 0), subtract(a, transpose(a))
    rotation = multiply(subtract(identity, skew), whole(add(identity, skew), -1))
    first = Entry(identity, None, ONE)
    change = subtract(multiply(flip, reciprocal(Absolute(flip))), ONE)
    return multiply(add(identity, multiply(first, transpose(first), change)), rotation)
