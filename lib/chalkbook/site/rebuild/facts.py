"""Everything that one page can learn about another, as hashes.

Extensions keep such facts in their domains or on the environment, so all of both is hashed, bar
what is known to be private to a page. Hashing too much costs time; hashing too little would leave a
page stale.
"""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from chalkbook.core.storage import digest
from chalkbook.core.workspace import EXECUTED
from chalkbook.site.rebuild.lookups import IN_DOMAINS, NAMES, TOC_TITLES, tables
from chalkbook.site.rebuild.outlines import outlines

# Each entry of each table, as a hash or a short text, by the table's name and the entry's key.
Facts = dict[tuple[str, Any], str]

# sphinx-exercise's list of each page's starts and ends. It only ever adds to it.
GATES = "sphinx_exercise_gated_registry"
PRIVATE = {
    GATES,
    *("app", "config", "config_status", "config_status_extra", "domains", "events", "project"),
    *("all_docs", "dependencies", "settings", "temp_data", "master_doctree", "titles_old"),
    *("myst_config", "mystnb_config", "nb_metadata", "nb_new_exec_data", "external_site_map"),
    *("images", "chalkbook_files", "chalkbook_glue", "chalkbook_jobs", "chalkbook_state"),
    "chalkbook_expected_files",
}
# The largest tables. Each entry is a few words, which can stand for themselves.
PLAIN = (*NAMES, "std labels", "std terms", "statements labels")
# These move with every edit, and no other page shows them.
LINE_KEYS = {"line", "lineno"}
MOVING_METADATA = {"source_map", "wordcount"}


def note_glue(app: Sphinx, doctree: nodes.document) -> None:
    _glue(app.env)[app.env.docname] = app.env.temp_data.get("chalkbook_glue")


def forget(app: Sphinx, env: BuildEnvironment, page: str) -> None:
    for each_page in (outlines(env), _glue(env), vars(env).get(GATES, {})):
        each_page.pop(page, None)


def _glue(env: BuildEnvironment) -> dict[str, str | None]:
    """For each page, a hash of the values that it glues."""
    return vars(env).setdefault("chalkbook_glue", {})


def shared_facts(env: BuildEnvironment) -> Facts:
    facts = {name: value for name, value in vars(env).items() if name[0] != "_"}
    facts = {name: value for name, value in facts.items() if name not in PRIVATE}
    facts["domaindata"] = {
        domain: {
            name: value for name, value in data.items() if name not in IN_DOMAINS.get(domain, ())
        }
        for domain, data in env.domaindata.items()
    }
    facts |= {name: holder[place] for name, (holder, place) in tables(env).items()}
    facts |= _from_outlines(env)
    facts["metadata"] = {page: _steady_metadata(own) for page, own in env.metadata.items()}
    # Two images with one name are told apart in reading order. Those that cells make have a hash.
    facts["images"] = {path: name for path, (_, name) in env.images.items() if EXECUTED not in path}
    above = {id(env), id(env.app), id(env.config)}
    plain = {(name, key): repr(item) for name in PLAIN for key, item in facts.pop(name, {}).items()}
    return plain | {
        (name, key): digest(repr(steady).encode())
        for name, value in facts.items()
        for key, item in (value.items() if isinstance(value, Mapping) else [("", value)])
        if (steady := _plain(item, above, {})) != []
    }


def _from_outlines(env: BuildEnvironment) -> dict[str, Any]:
    """Titles and contents are slow to hash, and follow from the outlines and the numbers."""
    pages, numbers = outlines(env), env.toc_secnumbers
    titles = {page: (own.title, numbers.get(page, {}).get("")) for page, own in pages.items()}
    tocs = {page: (own.everything, repr(numbers.get(page))) for page, own in pages.items()}
    entries = {
        page: (own.sole_entry, titles[page]) for page, own in pages.items() if own.sole_entry
    }
    return {
        "titles": titles,
        "longtitles": titles,
        "tocs": tocs,
        TOC_TITLES: tocs | entries,
        "toctrees": {page: own.toctrees for page, own in pages.items()},
        "glue": {page: _glue(env).get(page) for own in pages.values() for page in own.glued_from},
    }


def changes(now: Facts, as_read: Facts, as_written: Facts) -> set[tuple[str, Any]]:
    """The entries that are neither as they were before the last pages were written, nor after."""
    keys = {*now, *as_read, *as_written}
    return {key for key in keys if now.get(key) not in (as_read.get(key), as_written.get(key))}


def _steady_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    # MyST keeps the line, id and title of each heading that another page can link to.
    slugs = {slug: heading[1:] for slug, heading in metadata.get("myst_slugs", {}).items()}
    kept = {key: value for key, value in metadata.items() if key not in MOVING_METADATA}
    return kept | {"myst_slugs": slugs}


def _is_line_number(key: Any, value: Any) -> bool:
    """The key alone does not tell: a page or a label may be called "line"."""
    return key in LINE_KEYS and isinstance(value, int | None)


def _plain(value: Any, above: set[int], met: dict[int, Any]) -> Any:
    """A form whose repr depends on content alone, not on the order in which pages were read.

    An object is described only where it is first `met`: some, such as a figure, form a dense web.
    """
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if isinstance(value, nodes.Node):
        # A list of todos gives each one's line.
        return value.pformat() + str(value.line) * (type(value).__name__ == "todo_node")
    if id(value) in above or id(value) in met or callable(value):
        return None
    above = above | {id(value)}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        kept = {key: item for key, item in value.items() if not _is_line_number(key, item)}
        items = ((key, _plain(item, above, met)) for key, item in kept.items())
        # Merely looking into a defaultdict leaves an empty entry there.
        return sorted(((str(key), item) for key, item in items if item != []), key=itemgetter(0))
    if isinstance(value, set | frozenset):
        return sorted(repr(_plain(item, above, met)) for item in value)
    if isinstance(value, list | tuple):
        return [_plain(item, above, met) for item in sorted(value, key=_page_of)]
    if getattr(value, "__dict__", None):
        met[id(value)] = value
        return _plain(vars(value), above, met)
    return str(value).partition(" object at 0x")[0] if hasattr(value, "__dict__") else str(value)


def _page_of(item: Any) -> str:
    return str(item.get("docname") if isinstance(item, dict) else getattr(item, "docname", ""))
