"""A Sphinx extension that makes a Jupyter Book fast to rebuild, strict and never stale."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sphinx.application import Sphinx

__version__ = "0.1.0"

VENDOR = Path(__file__).parent / "vendor"

# Each feature is a module or folder with its own setup(app).
FEATURES = [
    "reporting",
    "settings",
    "toc",
    "scope",
    "rebuild",
    "execution",
    "privacy",
    "figures",
    "files",
    "displays",
    "folds",
    "theorems",
    "derivations",
    "markdown",
    "maths",
    "theme",
    "labs",
    "live",
    "exercises",
    "outputs",
    "slides",
    "pdf",
    "notebooks",
]


def setup(app: Sphinx) -> dict[str, Any]:
    from chalkbook.platforms import use_standard_mime_types

    use_standard_mime_types()
    for feature in FEATURES:
        app.setup_extension(f"chalkbook.{feature}")
    return {"version": __version__}
