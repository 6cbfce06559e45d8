"""A faster search of a doctree. Sphinx and its extensions search each page a hundred times."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from itertools import chain, compress, count
from operator import ne
from typing import Any

from docutils import nodes
from sphinx.util.nodes import NodeMatcher

_findall = nodes.Node.findall


class Census:
    """Each element that a page has had, and where, so that a search can pass most branches by.

    Nothing is struck off, so a search may enter a branch in vain, but it misses none.
    """

    latest: "Census | None" = None

    def __init__(self, page: nodes.document) -> None:
        _watch_children()
        self.page = page
        self.elements: list[Any] = [page]
        self.places: dict[Any, int] = {page: 0}
        # Each element's own list of children, and a copy from when it was last counted.
        self.children: list[list[Any]] = [page.children]
        self.counted: list[list[Any]] = [[]]
        self.parents: dict[Any, tuple[Any, ...]] = {page: ()}
        self.by_kind: dict[type, list[Any]] = defaultdict(list, {type(page): [page]})
        self.answers: dict[Any, set[Any]] = {}

    @classmethod
    def of(cls, page: nodes.document) -> "Census":
        if cls.latest is None or cls.latest.page is not page:
            cls.latest = cls(page)
        cls.latest.update()
        return cls.latest

    def update(self) -> None:
        """Anyone may change a list of children unseen, but to compare the lists is quick."""
        if self.children == self.counted:
            return
        self.answers, self.parents = {}, dict(self.parents)  # a search may be using the old ones
        changed = list(compress(count(), map(ne, self.children, self.counted)))
        for place in changed:
            element = self.elements[place]
            self.counted[place] = list(self.children[place])
            for child in self.counted[place]:
                if isinstance(child, str):
                    continue
                above = self.parents.get(child)
                if above is None:
                    self.parents[child], self.places[child] = (element,), len(self.elements)
                    changed.append(len(self.elements))
                    self.elements.append(child)
                    self.children.append(child.children)
                    self.counted.append([])
                    self.by_kind[type(child)].append(child)
                elif element not in above:
                    self.parents[child] = (*above, element)

    def of_kind(self, classes: Any) -> Iterator[Any]:
        return chain(*(some for kind, some in self.by_kind.items() if issubclass(kind, classes)))

    def leading_to(self, elements: Iterable[Any]) -> set[Any]:
        """These elements, and all that lie above them."""
        found, level = set[Any](), set(elements)
        while level:
            found |= level
            level = set(chain.from_iterable(map(self.parents.__getitem__, level))) - found
        return found

    def holding(self, classes: Any) -> set[Any]:
        if classes not in self.answers:
            self.answers[classes] = self.leading_to(self.of_kind(classes))
        return self.answers[classes]


class Children:
    """Tells the census when an element is given another list. Reading the list is left as it is."""

    def __set__(self, element: nodes.Element, children: list[Any]) -> None:
        element.__dict__["children"] = children
        if (census := Census.latest) and element in census.places:
            census.children[census.places[element]] = children


@cache
def _watch_children() -> None:
    nodes.Element.children = Children()  # type: ignore[assignment]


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
        return _matches(node, condition) if condition.attrs else _search(node, condition.classes)
    found = _search(node, nodes.Node)
    return found if condition is None else filter(condition, found)


def select(page: nodes.document, classes: Any, test: Callable[[Any], object]) -> list[Any]:
    """The elements of these classes that pass a test, in order. It is quick if few of them do."""
    census = Census.of(page)
    passed = set(filter(test, census.of_kind(classes)))
    found = _walk(page, classes, census.parents, census.leading_to(passed))
    return [node for node in found if node in passed]


def _matches(top: nodes.Node, matcher: NodeMatcher[Any]) -> Iterator[Any]:
    """Most attributes that are searched for are nowhere on the page."""
    if isinstance(top, nodes.document):
        name = next(iter(matcher.attrs))
        if not any(name in one.attributes for one in Census.of(top).of_kind(matcher.classes)):
            return
    yield from filter(matcher, _search(top, matcher.classes))


def _search(top: nodes.Node, classes: Any) -> Iterator[Any]:
    is_common = issubclass(nodes.Text, classes) or issubclass(nodes.paragraph, classes)
    if is_common or not isinstance(top, nodes.document):
        return _walk(top, classes, (), ())
    return _search_page(top, classes)


def _search_page(page: nodes.document, classes: Any) -> Iterator[Any]:
    """This is a generator, so that the page is counted only as the search starts."""
    census = Census.of(page)
    yield from _walk(page, classes, census.parents, census.holding(classes))


def _walk(
    top: nodes.Node, classes: Any, counted: Container[Any], promising: Container[Any]
) -> Iterator[Any]:
    levels: list[Iterator[Any]] = [iter([top])]
    while levels:
        for node in levels[-1]:
            if counted and node not in promising and node in counted:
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
