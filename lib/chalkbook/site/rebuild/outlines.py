"""The little of each page that the rest of the book needs: its headings and its numbered things.

Sphinx numbers a book by loading every page whole. Given these outlines instead, it takes no time.
"""

import pickle
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from docutils import nodes
from myst_nb.ext.glue.utils import PendingGlueReference
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from chalkbook.core.storage import digest


@dataclass(frozen=True)
class Outline:
    # A pickled tree of sections, toctrees and numbered nodes. None if the page has a kind of node
    # that cannot be numbered without its content.
    tree: bytes | None
    # Hashes of the title, of the toctrees, and of all that numbering and navigation see.
    title: str
    toctrees: str
    everything: str
    # A hash of its line in a sidebar that lists titles only. None if it has more to list there.
    sole_entry: str | None
    # The pages from which it pastes glued values.
    glued_from: frozenset[str]


def outlines(env: BuildEnvironment) -> dict[str, Outline]:
    return vars(env).setdefault("_chalkbook_outlines", {})


def tree_of(env: BuildEnvironment, page: str) -> Any:
    """What stands in for the page's doctree."""
    tree = outlines(env)[page].tree
    return _unpickled(tree) if tree else BuildEnvironment.get_doctree(env, page)


@lru_cache(maxsize=4096)
def _unpickled(tree: bytes) -> nodes.Element:
    return pickle.loads(tree)


def outline_of(env: BuildEnvironment, page: str, doctree: nodes.document) -> Outline:
    classes = (*{kind for domain in env.domains.values() for kind in domain.enumerable_nodes},)
    root, is_faithful = nodes.Element(), True
    kept: dict[str, nodes.Element] = dict.fromkeys(doctree.ids, nodes.Element())
    seen: list[Any] = [env.longtitles[page].pformat(), env.tocs[page].pformat()]
    toctrees, glued_from = [], set()
    waiting = [(child, root) for child in reversed(doctree.children)]
    while waiting:
        node, parent = waiting.pop()
        if not isinstance(node, nodes.Element):
            continue
        if isinstance(node, PendingGlueReference):
            glued_from.add(node.refdoc)
        elif isinstance(node, addnodes.toctree):
            parent += _bare(node)
            toctrees.append(node.pformat())
        elif node["ids"] and (isinstance(node, classes) or any(_kinds(env, node))):
            parent += (bare := _bare(node))
            kept |= dict.fromkeys(node["ids"], bare)
            seen.append([node.tagname, node["ids"], _kinds(env, node), parent.get("ids")])
            is_faithful &= _is_numbered_alike(env, node, bare)
            parent = bare if isinstance(node, nodes.section) else parent
        waiting += [(child, parent) for child in reversed(node.children)]
    vars(root)["ids"] = kept
    return Outline(
        tree=pickle.dumps(root) if is_faithful else None,
        title=digest([seen[0], env.titles[page].pformat()]),
        toctrees=digest(toctrees),
        everything=digest(seen),
        sole_entry=None if toctrees else _sole_entry(env.tocs[page]),
        glued_from=frozenset(glued_from),
    )


def _sole_entry(toc: Any) -> str | None:
    is_alone = len(toc) == 1 and isinstance(toc[0], nodes.list_item)
    return digest(toc[0][0].pformat()) if is_alone else None


def _kinds(env: BuildEnvironment, node: nodes.Element) -> list[Any]:
    """What each domain would number the node as, and whether it has the caption that some need."""
    standard: Any = env.get_domain("std")
    kinds = [domain.get_enumerable_node_type(node) for domain in env.domains.values()]
    return [*kinds, bool(standard.get_numfig_title(node))]


def _bare(node: nodes.Element) -> nodes.Element:
    """The node with its plain attributes, and a token caption and listing if it had them."""
    bare = node.copy()
    bare.document, bare.rawsource = None, ""  # type: ignore[assignment]
    if not isinstance(node, addnodes.toctree):
        plain = {k: v for k, v in node.attributes.items() if isinstance(v, str | int | None)}
        bare.attributes = nodes.Element(ids=node["ids"], classes=node["classes"]).attributes | plain
    for kind in (nodes.caption, nodes.title, nodes.literal_block):
        bare += [kind("", "…" * bool(one.astext())) for one in node if isinstance(one, kind)][:1]
    return bare


def _is_numbered_alike(env: BuildEnvironment, node: nodes.Element, bare: nodes.Element) -> bool:
    try:
        return _kinds(env, node) == _kinds(env, bare)
    except Exception:  # an extension's way to find a title may need anything in the node
        return False
