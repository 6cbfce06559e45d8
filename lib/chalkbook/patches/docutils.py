"""What we need from docutils that it keeps private."""

from collections.abc import Iterator
from typing import Any

from docutils import nodes
from docutils.parsers.rst import directives

_findall = nodes.Node.findall


def module_of_directive(name: str) -> str:
    """The module that defines an extension's directive, or "" if none has this name.

    The public way to look up a directive needs a document, and we ask before there is one.
    """
    directive = directives._directives.get(name)  # type: ignore[attr-defined]
    return directive.__module__ if directive else ""


def findall(node: nodes.Node, condition: Any = None, *rest: Any, **options: Any) -> Iterator[Any]:
    """`Node.findall` as one loop. Docutils makes a generator for each node, a fifth of a build."""
    if rest or options:
        return _findall(node, condition, *rest, **options)
    return _walk(node, condition)


def _walk(top: nodes.Node, condition: Any) -> Iterator[Any]:
    is_class = isinstance(condition, type)
    levels: list[Iterator[Any]] = [iter([top])]
    while levels:
        for node in levels[-1]:
            if isinstance(node, condition) if is_class else condition is None or condition(node):
                yield node
            if node.children:
                levels.append(iter(node.children))
                break
        else:
            levels.pop()


def walk_trees_faster() -> None:
    nodes.Node.findall = findall  # type: ignore[assignment, method-assign]
