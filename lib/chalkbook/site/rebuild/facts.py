"""Everything that one page can learn about another, as hashes.

While they stay the same, a changed page is the only one whose HTML can change. Extensions keep such
facts in their domains or on the environment, so all of both is hashed, bar what is known to be
private to a page. Hashing too much costs time; hashing too little would leave a page stale.
"""

from collections.abc import Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.ext.glue.utils import PendingGlueReference
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from chalkbook.core.storage import digest

NUMBERING = ("titles", "longtitles", "tocs", "toc_secnumbers", "toc_fignumbers")
# sphinx-exercise's list of each page's starts and ends. It only ever adds to it.
GATES = "sphinx_exercise_gated_registry"
PRIVATE = {
    GATES,
    *NUMBERING,  # they follow from the outlines
    *("app", "config", "config_status", "config_status_extra", "domains", "events", "project"),
    *("all_docs", "dependencies", "settings", "temp_data", "master_doctree", "titles_old"),
    *("myst_config", "mystnb_config", "nb_metadata", "nb_new_exec_data", "external_site_map"),
    *("images", "chalkbook_files", "chalkbook_glue", "chalkbook_jobs", "chalkbook_state"),
}
# These move with every edit, and no other page shows them.
LINE_KEYS = {"line", "lineno"}
MOVING_METADATA = {"source_map", "wordcount"}


def note_outline(app: Sphinx, doctree: nodes.document) -> None:
    """Record what numbering and navigation see of the page, and what it glues from others."""
    env, page = app.env, app.env.docname
    domains = list(env.domains.values())
    numbered = {kind for domain in domains for kind in domain.enumerable_nodes}
    outline: list[Any] = [env.longtitles[page].pformat(), env.tocs[page].pformat()]
    glued_from = set()
    for node in doctree.findall(nodes.Element):
        if isinstance(node, PendingGlueReference):
            glued_from.add(node.refdoc)
        elif isinstance(node, nodes.section | addnodes.toctree) or type(node) in numbered:
            kinds = [domain.get_enumerable_node_type(node) for domain in domains]
            if node["ids"]:
                outline.append([node.tagname, node["ids"], kinds])
    outlines(env)[page] = digest(outline)
    _glue(env)[page] = (env.temp_data.get("chalkbook_glue"), glued_from)


def forget(app: Sphinx, env: BuildEnvironment, page: str) -> None:
    outlines(env).pop(page, None)
    _glue(env).pop(page, None)
    vars(env).get(GATES, {}).pop(page, None)


def outlines(env: BuildEnvironment) -> dict[str, str]:
    return vars(env).setdefault("chalkbook_outlines", {})


def _glue(env: BuildEnvironment) -> dict[str, tuple[str | None, set[str]]]:
    return vars(env).setdefault("chalkbook_glue", {})


def shared_facts(env: BuildEnvironment) -> dict[str, str]:
    facts = {name: value for name, value in vars(env).items() if name[0] != "_"}
    facts = {name: value for name, value in facts.items() if name not in PRIVATE}
    facts["metadata"] = {page: _steady_metadata(own) for page, own in env.metadata.items()}
    glue = _glue(env)
    sources = {source for _, glued_from in glue.values() for source in glued_from}
    facts["glue"] = {source: glue[source][0] for source in sources if source in glue}
    # Two images with one name are told apart in reading order. Those that cells make have a hash.
    made = Path(vars(env)["mystnb_config"].output_folder).name
    facts["images"] = {path: name for path, (_, name) in env.images.items() if made not in path}
    above = {id(env), id(env.app), id(env.config)}
    return {
        f"{name} {key}": digest(repr(plain).encode())
        for name, value in facts.items()
        for key, item in (value.items() if isinstance(value, Mapping) else [("", value)])
        if (plain := _plain(item, above)) != []
    }


def unchanged(env: BuildEnvironment, as_read: dict[str, str], as_written: dict[str, str]) -> bool:
    """Writing a page may alter its facts, as sphinx-exercise does. Reading it puts them back."""
    now = shared_facts(env)
    keys = {*now, *as_read, *as_written}
    return all(now.get(key) in (as_read.get(key), as_written.get(key)) for key in keys)


def _steady_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    # MyST keeps the line, id and title of each heading that another page can link to.
    slugs = {slug: heading[1:] for slug, heading in metadata.get("myst_slugs", {}).items()}
    kept = {key: value for key, value in metadata.items() if key not in MOVING_METADATA}
    return kept | {"myst_slugs": slugs}


def _is_line_number(key: Any, value: Any) -> bool:
    """The key alone does not tell: a page or a label may be called "line"."""
    return key in LINE_KEYS and isinstance(value, int | None)


def _plain(value: Any, above: set[int]) -> Any:
    """A form whose repr depends on content alone, not on the order in which pages were read."""
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if isinstance(value, nodes.Node):
        return value.pformat()
    if id(value) in above or callable(value):
        return None
    above = above | {id(value)}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        kept = {key: item for key, item in value.items() if not _is_line_number(key, item)}
        items = ((key, _plain(item, above)) for key, item in kept.items())
        # Merely looking into a defaultdict leaves an empty entry there.
        return sorted(((str(key), item) for key, item in items if item != []), key=itemgetter(0))
    if isinstance(value, set | frozenset):
        return sorted(repr(_plain(item, above)) for item in value)
    if isinstance(value, list | tuple):
        return [_plain(item, above) for item in sorted(value, key=_page_of)]
    if getattr(value, "__dict__", None):
        return _plain(vars(value), above)
    return str(value).partition(" object at 0x")[0] if hasattr(value, "__dict__") else str(value)


def _page_of(item: Any) -> str:
    return str(item.get("docname") if isinstance(item, dict) else getattr(item, "docname", ""))
