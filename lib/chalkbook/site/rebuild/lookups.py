"""What each page takes from the others, recorded as it is written.

Sphinx keeps titles, numbers and labels in tables. While a page is written, each table is replaced
by one that notes the keys asked of it. The page is written again when one of those entries changes.
"""

from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any

from sphinx.environment import BuildEnvironment

from chalkbook.patches.builder import doctrees_from

# A table's name, and the keys that a page asked of it, or None if it went through them all.
Lookups = dict[str, set[Any] | None]

ON_ENVIRONMENT = (
    *("titles", "longtitles", "tocs", "toc_num_entries"),
    *("toc_secnumbers", "toc_fignumbers", "metadata", "chalkbook_anchors"),
)
IN_DOMAINS = {
    "std": ("labels", "anonlabels", "objects", "terms", "progoptions"),
    "math": ("objects", "has_equations"),
    "index": ("entries",),
    "statements": ("pages", "labels", "tags"),
}
# The tables whose entries start with the page that defines them. A later page takes a name over.
NAMES = ("std anonlabels", "std objects", "math objects", "statements tags")
# What a sidebar takes from "tocs" when it lists the pages' titles, but not their headings.
TOC_TITLES = "toc titles"


def tables(env: BuildEnvironment) -> dict[str, tuple[dict[str, Any], str]]:
    """For each table that we follow, the dictionary that holds it and its key there."""
    found = {name: (vars(env), name) for name in ON_ENVIRONMENT if name in vars(env)}
    for domain, names in IN_DOMAINS.items():
        data = env.domaindata[domain]
        found |= {f"{domain} {name}": (data, name) for name in names if name in data}
    return found


def names_defined(env: BuildEnvironment, page: str) -> set[tuple[str, Any]]:
    """The labels, terms and tags of the page that has just been read."""
    return {
        (name, key)
        for name, (holder, place) in tables(env).items()
        for key, entry in (holder[place].items() if name in NAMES else ())
        if entry[0] == page
    }


def takes_any(lookups: Lookups, entries: Iterable[tuple[str, Any]]) -> bool:
    asked = ((lookups[name], key) for name, key in entries if name in lookups)
    return any(keys is None or key in keys for keys, key in asked)


class Recorder(MutableMapping[Any, Any]):
    def __init__(self, table: Any, name: str, lookups: Lookups) -> None:
        self.table, self.name, self.lookups = table, name, lookups

    def _note(self, key: Any) -> Any:
        if (keys := self.lookups.setdefault(self.name, set())) is not None:
            keys.add(key)
        return key

    def _whole(self) -> Any:
        self.lookups[self.name] = None
        return self.table

    def __getitem__(self, key: Any) -> Any:
        return self.table[self._note(key)]

    def __contains__(self, key: Any) -> bool:
        return self._note(key) in self.table

    def get(self, key: Any, default: Any = None) -> Any:
        return self.table.get(self._note(key), default)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.table[key] = value

    def __delitem__(self, key: Any) -> None:
        del self.table[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())

    def copy(self) -> Any:
        return self._whole().copy()


@contextmanager
def titles_only(env: BuildEnvironment) -> Iterator[None]:
    tocs = env.tocs
    if isinstance(tocs, Recorder):
        vars(env)["tocs"] = Recorder(tocs.table, TOC_TITLES, tocs.lookups)
    try:
        yield
    finally:
        env.tocs = tocs


@contextmanager
def recording(env: BuildEnvironment) -> Iterator[Lookups]:
    lookups: Lookups = {}
    real = {name: (holder, place, holder[place]) for name, (holder, place) in tables(env).items()}
    for name, (holder, place, table) in real.items():
        holder[place] = Recorder(table, name, lookups)

    def load(page: str) -> Any:
        env.tocs.get(page)  # whoever loads a page may look at its headings
        return BuildEnvironment.get_doctree(env, page)

    try:
        with doctrees_from(env, load):
            yield lookups
    finally:
        for holder, place, table in real.values():
            holder[place] = table
