"""myst-nb's own ways of running a notebook, which `myst_nb.replace_client` puts out of use."""

import sys
from types import ModuleType

CLIENTS = {"cache": "NotebookClientCache", "direct": "NotebookClientDirect"}


def leave_unloaded() -> None:
    """They import SQLAlchemy, a sixth of a command's start. Call it before importing myst-nb."""
    for name, client in CLIENTS.items():
        stand_in = ModuleType(f"myst_nb.core.execute.{name}")
        vars(stand_in)[client] = None
        sys.modules.setdefault(stand_in.__name__, stand_in)
