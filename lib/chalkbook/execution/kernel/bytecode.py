"""Run the project's modules from their source.

Python trusts a .pyc whose source has the same size and the same second on its clock, so a quick
edit can go unseen. Installed packages keep their bytecode: their versions are in every cache key.
"""

from importlib.machinery import SourceFileLoader
from types import CodeType

from chalkbook.core.paths import GENERATOR, INSTALLED

_get_cached_code = SourceFileLoader.get_code


def _get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
    if loader.path.startswith((*INSTALLED, GENERATOR)):
        return _get_cached_code(loader, fullname)
    return loader.source_to_code(loader.get_data(loader.path), loader.path)


def distrust_bytecode() -> None:
    SourceFileLoader.get_code = _get_code  # type: ignore[assignment, method-assign]
