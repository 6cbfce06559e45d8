"""What we need from Sphinx that it does not offer to extensions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from sphinx import project
from sphinx.application import Sphinx
from sphinx.util.matching import get_matching_files


def warnings_so_far(app: Sphinx) -> int:
    """An extension that was loaded before ours may have warned, and only Sphinx has counted."""
    return app._warncount


def written_settings(app: Sphinx) -> dict[str, Any]:
    """The settings that the book states. Sphinx's public view mixes them with the defaults."""
    return app.config._raw_config | app.config.overrides


def remember_page_search(until_change_in: Callable[[], int]) -> None:
    """In each build, Sphinx would match every file of the project against every page's name."""

    @lru_cache(maxsize=1)
    def search(version: int, *arguments: Any) -> list[str]:
        return list(get_matching_files(*arguments))

    vars(project)["get_matching_files"] = lambda root, included, excluded: search(
        until_change_in(), root, tuple(included), tuple(excluded)
    )


def maths_renderers(app: Sphinx) -> set[str]:
    """The names of the renderers that extensions have added. Sphinx has no call to list them."""
    return set(app.registry.html_inline_math_renderers)


def stop_copying_sources(app: Sphinx) -> None:
    """Sphinx would publish each page's file as it stands, with its comments and removed cells.

    Turning `html_copy_source` off would also take away the page's link to our own copy.
    """
    vars(app.builder)["copysource"] = False
