"""The base class of the operators, and ways to go through a tree of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import inf
from operator import itemgetter
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

from stepcheck.arithmetic.matrices import entries
from stepcheck.arithmetic.values import Values, whole_number
from stepcheck.cases.draws import Draw
from stepcheck.cases.spaces import Space
from stepcheck.errors import OutOfReach, Unreadable

# The index in which a sequence is stored: x is kept as x_*, and x_j sets * to j. If it is left
# free, as in Var(y), the claim is tested at every observation.
ANY = "*"
REAL = "~"  # starts the name of a bound variable that is not an index, such as an integral's
MAX_HEIGHT = 120
MOST_WORK = 400_000

Indices = Mapping[str, Any]  # the value of each bound variable
Shape = tuple["Node", ...]  # a matrix's rows and columns; empty for a number
_nodes: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class Node:
    """An operator with its arguments.

    Equal expressions are the same object (hash consing). So `is` compares expressions, and a node
    can be the key under which its value is cached, across steps and pages.
    """

    free: ClassVar[bool] = False  # whether each draw gives it a new value
    random: ClassVar[bool] = False  # whether it is a symbol that differs between outcomes
    # Whether it has another formula in another region, as |a| has. A false step with no such
    # operator fails almost everywhere; one that has one may fail only in a corner.
    kinked: bool = False

    args: tuple[Any, ...]
    children: list[Node]
    indices: tuple[str, ...]  # the bound variables that nothing inside it binds
    place_in: Callable[[Indices], Any]  # their values
    drawn: bool  # whether it depends on a free symbol
    passing: bool  # whether it depends on a real bound variable, so its value is not worth keeping
    height: int
    shape: Shape

    def __new__(cls, *args: Any) -> Self:
        node = _nodes.get((cls, *args))
        if node is None:
            node = super().__new__(cls)
            node.args, node.children = args, [arg for arg in args if isinstance(arg, Node)]
            node.indices = tuple(sorted(node.free_indices()))
            node.place_in = itemgetter(*node.indices or [ANY])
            node.drawn = cls.free or any(child.drawn for child in node.children)
            node.passing = any(name[0] == REAL for name in node.indices)
            node.height = 1 + max((child.height for child in node.children), default=0)
            if node.height > MAX_HEIGHT:
                raise Unreadable("this is nested too deeply, counting the definitions that it uses")
            node.shape = node.find_shape()
            _nodes[(cls, *args)] = node
        return node

    def free_indices(self) -> set[str]:
        return {name for child in self.children for name in child.indices}

    @property
    def operands(self) -> list[Node]:
        """The children that make its value, without those that only constrain or select."""
        return self.children

    def find_shape(self) -> Shape:
        if any(child.shape for child in self.children):
            raise Unreadable("this needs a number, but it has a matrix or a vector")
        return ()

    def value(self, case: Evaluator, at: Indices) -> Any:
        """Its `Values` or `Matrix`. Call it through `case.value`, which caches."""
        raise Unreadable("this has no value on its own")

    def derivative(self, d: Callable[[Node], Node]) -> Node:
        """Its differential, given the function `d` that finds those of its arguments."""
        raise Unreadable("this cannot be differentiated")

    def degree(self, of: Callable[[Node], float]) -> float:
        """Its degree as a polynomial in some variables, given those of its arguments, or inf."""
        return inf if any(of(child) for child in self.children) else 0


class Linear(Node):
    """An operator that is linear in its first argument, as a transpose is."""

    def derivative(self, d: Callable[[Node], Node]) -> Node:
        return type(self)(d(self.args[0]), *self.args[1:])

    def degree(self, of: Callable[[Node], float]) -> float:
        return of(self.args[0])


class Evaluator:
    """Computes and caches values in one space, for one draw of the free symbols.

    If `careful`, every sum is rounded, so that each ball knows the smallest term in it.
    """

    def __init__(
        self, space: Space, draw: Draw, careful: bool = False, shared: bool = False
    ) -> None:
        self.space, self.draw, self.careful = space, draw, careful
        self.known = {} if careful else space.known
        self.drawn = space.known_by_draw.setdefault(draw, {}) if shared else {}
        self.passing: dict[Any, Any] = {}
        self.unknowns: Mapping[Any, Values] = {}  # trial values, while constraints are being solved
        self.smooth = False  # whether an arbitrary function must have derivatives and integrals
        self.work, self.most_work = 0, MOST_WORK
        self._step = 1 + len(space.weights) // 32  # the work of one operation

    def value(self, node: Node, at: Indices) -> Any:
        known = self.passing if node.passing else self.drawn if node.drawn else self.known
        key = (node, node.place_in(at)) if node.indices else node
        result = known.get(key)
        if result is None:
            self.spend(1)
            result = known[key] = node.value(self, at)
        return result

    def spend(self, steps: int) -> None:
        self.work += steps * self._step
        if self.work > self.most_work:
            raise OutOfReach("this has too many terms to compute")

    def value_at(self, node: Node, at: Indices, name: str, point: Values) -> Any:
        """The value where a real bound variable is `point`."""
        outer, self.passing = self.passing, {}
        try:
            return self.value(node, {**at, name: point})
        finally:
            self.passing = outer

    def every(self, names: Sequence[str]) -> Iterator[dict[str, int]]:
        """Every way to give these indices values from 1 to n."""
        for values in product(range(1, self.space.n + 1), repeat=len(names)):
            yield dict(zip(names, values, strict=True))

    def whole(self, node: Node, at: Indices) -> int:
        found = None if node.shape else whole_number(self.value(node, at))
        if found is None:
            raise Unreadable("an index or a limit must be a whole number; see `let integer`")
        return found

    def columns(self, nodes: Sequence[Node], at: Indices) -> list[Values]:
        """All the numbers in these expressions, which may be matrices or whole sequences."""
        return [entry for node in nodes for entry in entries(self.value(node, at))]


# For a function that calls itself on a node's children. A node can be reached by very many paths.
once_for_each_node = lru_cache(maxsize=2**14)


def walk(roots: Iterable[Node], stop: Callable[[Node], bool] | None = None) -> list[Node]:
    """Each node under the roots, once. It does not look inside a node for which `stop` is true."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for node in found:
        for child in () if stop and stop(node) else node.children:
            if child not in seen:
                seen.add(child)
                found.append(child)
    return found


def working(roots: Iterable[Node]) -> list[Node]:
    """Like `walk`, but through the operands alone."""
    found = dict.fromkeys(roots)
    for node in (queue := list(found)):
        for operand in node.operands:
            if operand not in found:
                found[operand] = None
                queue.append(operand)
    return queue


def rewrite(root: Node, rule: Callable[[Node], Node], done: dict[Node, Node] | None = None) -> Node:
    """Apply `rule` to each node, leaves first. `done` holds the nodes that have their answers."""
    done = {} if done is None else done

    def visit(node: Node) -> Node:
        if node not in done:
            args = (visit(arg) if isinstance(arg, Node) else arg for arg in node.args)
            done[node] = rule(type(node)(*args))
        return done[node]

    return visit(root)


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    return rewrite(root, lambda node: node, dict(replacements)) if replacements else root


def degrees(is_variable: Callable[[Node], bool]) -> Callable[[Node], float]:
    """A function that gives any expression's degree in these variables, taken together."""
    found: dict[Node, float] = {}

    def degree(node: Node) -> float:
        if node not in found:
            found[node] = 1 if is_variable(node) else node.degree(degree)
        return found[node]

    return degree
