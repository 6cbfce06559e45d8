"""A faster search of a doctree. Sphinx and its extensions search each page a hundred times."""

from collections.abc import Container, Iterator
from itertools import compress, count
from operator import attrgetter, ne
from typing import Any

from docutils import nodes
from sphinx.util.nodes import NodeMatcher

_findall = nodes.Node.findall
_children = attrgetter("children")


class Census:
    """Each element that a page has had, and where, so that a search can pass most branches by.

    Nothing is struck off, so a search may enter a branch in vain, but it misses none.
    """

    latest: "Census | None" = None

    def __init__(self, page: nodes.document) -> None:
        self.page = page
        self.elements: list[Any] = [page]
        self.children: list[list[Any]] = [[]]  # of each element, when it was last counted
        self.parents: dict[Any, set[Any]] = {page: set()}
        self.by_kind: dict[type, list[Any]] = {type(page): [page]}
        self.answers: dict[Any, set[Any]] = {}

    @classmethod
    def of(cls, page: nodes.document) -> "Census":
        if cls.latest is None or cls.latest.page is not page:
            cls.latest = cls(page)
        cls.latest.update()
        return cls.latest

    def update(self) -> None:
        """Anyone may change a list of children unseen, but to compare the lists is quick."""
        now = list(map(_children, self.elements))
        if now == self.children:
            return
        self.answers, self.parents = {}, dict(self.parents)  # a search may be using the old ones
        changed = list(compress(count(), map(ne, now, self.children)))
        for place in changed:
            element = self.elements[place]
            self.children[place] = list(element.children)
            for child in element.children:
                if isinstance(child, str):
                    continue
                if child not in self.parents:
                    changed.append(len(self.elements))
                    self.elements.append(child)
                    self.children.append([])
                    self.by_kind.setdefault(type(child), []).append(child)
                self.parents.setdefault(child, set()).add(element)

    def holding(self, classes: Any) -> set[Any]:
        """The elements of these classes, and all that lie above them."""
        if classes not in self.answers:
            self.answers[classes] = found = set()
            level = set().union(*(v for k, v in self.by_kind.items() if issubclass(k, classes)))
            while level:
                found |= level
                level = set().union(*map(self.parents.__getitem__, level)) - found
        return self.answers[classes]


def findall(node: nodes.Node, condition: Any = None, *rest: Any, **options: Any) -> Iterator[Any]:
    """`Node.findall` as one loop. Docutils makes a generator for each node that it passes.

    It differs in one way. If a loop over a page's listings, say, puts a new listing into an old
    branch that had none, that loop does not meet it.
    """
    if rest or options:
        return _findall(node, condition, *rest, **options)
    if isinstance(condition, type):
        return _search(node, condition)
    if type(condition) is NodeMatcher and condition.classes:
        found = _search(node, condition.classes)
        return filter(condition, found) if condition.attrs else found
    found = _search(node, nodes.Node)
    return found if condition is None else filter(condition, found)


def _search(top: nodes.Node, classes: Any) -> Iterator[Any]:
    is_common = issubclass(nodes.Text, classes) or issubclass(nodes.paragraph, classes)
    counted: Container[Any] = ()
    promising: Container[Any] = ()
    if isinstance(top, nodes.document) and not is_common:
        census = Census.of(top)
        counted, promising = census.parents, census.holding(classes)
    levels: list[Iterator[Any]] = [iter([top])]
    while levels:
        for node in levels[-1]:
            if counted and node in counted and node not in promising:
                continue
            if isinstance(node, classes):
                yield node
            if node.children:
                levels.append(iter(node.children))
                break
        else:
            levels.pop()


def walk_trees_faster() -> None:
    nodes.Node.findall = findall  # type: ignore[assignment, method-assign]
