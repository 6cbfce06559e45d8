"""The table of contents, gathered once for a build, and the sections of each page."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.environment import BuildEnvironment


class Entry(NamedTuple):
    page: str  # empty for a link that leaves the book
    url: str  # from the site's root, or from the top of the page for a section
    number: str
    title: str
    below: list["Entry"]


def _number(env: BuildEnvironment, page: str, anchor: str = "") -> str:
    return ".".join(map(str, env.toc_secnumbers.get(page, {}).get(anchor) or ()))


def _entries(builder: Builder, toctree: addnodes.toctree, seen: set[str]) -> Iterator[Entry]:
    env = builder.env
    for title, page in toctree["entries"]:
        if "://" in page:
            yield Entry("", page, "", title or page, [])
        elif page in env.tocs and page not in seen:
            seen.add(page)
            below = [entry for _, entries in _parts(builder, page, seen) for entry in entries]
            title = title or env.titles[page].astext()
            yield Entry(page, builder.get_target_uri(page), _number(env, page), title, below)


def _parts(builder: Builder, page: str, seen: set[str]) -> list[tuple[str, list[Entry]]]:
    if page not in builder.env.toctree_includes:
        return []
    return [
        (toctree.get("caption") or "", list(_entries(builder, toctree, seen)))
        for toctree in builder.env.tocs[page].findall(addnodes.toctree)
    ]


def _sections(env: BuildEnvironment, page: str) -> Iterator[Entry]:
    """The headings one level under the page's title."""
    for title in env.tocs.get(page, ()):
        for link in title.findall(nodes.reference):
            if link.parent.parent.parent.parent is title:
                anchor = link["anchorname"]
                yield Entry(page, anchor, _number(env, page, anchor), link.astext(), [])


def _gather(app: Sphinx, builder: Builder) -> None:
    root = app.config.root_doc
    vars(builder)["book_parts"] = _parts(builder, root, {root})


def _add_to_page(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    context["parts"] = vars(app.builder)["book_parts"]
    context["sections"] = list(_sections(app.env, page))


def connect(app: Sphinx) -> None:
    app.connect("write-started", _gather)
    app.connect("html-page-context", _add_to_page)
