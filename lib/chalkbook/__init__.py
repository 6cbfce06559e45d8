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
    "core.platforms",
    "core.reporting",
    "config.settings",
    "config.toc",
    "config.scope",
    "site.rebuild",
    "execution.pages",
    "site.privacy",
    "content.figures",
    "core.files",
    "content.displays",
    "content.folds",
    "content.theorems",
    "content.derivations",
    "content.markdown",
    "content.maths",
    "site.theme",
    "interactive.labs",
    "interactive.live",
    "interactive.exercises",
    "export.common",
    "export.slides",
    "export.pdf",
    "export.notebooks",
]


def setup(app: Sphinx) -> dict[str, Any]:
    for feature in FEATURES:
        app.setup_extension(f"chalkbook.{feature}")
    return {"version": __version__}
