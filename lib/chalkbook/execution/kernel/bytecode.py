"""Run the project's modules from their source.

Python trusts a .pyc whose source has the same size and the same second on its clock, so a quick
edit can go unseen. Installed packages keep their bytecode: their versions are in every cache key.
"""

import contextlib
import warnings
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from chalkbook.core.paths import GENERATOR, INSTALLED

_get_cached_code = SourceFileLoader.get_code
# For some of the project's modules, by path: the source that was compiled, and the code.
_compiled: dict[str, tuple[bytes, CodeType]] = {}


def _get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
    if loader.path.startswith((*INSTALLED, GENERATOR)):
        return _get_cached_code(loader, fullname)
    source = loader.get_data(loader.path)
    compiled_from, code = _compiled.get(loader.path, (None, None))
    return code if source == compiled_from else loader.source_to_code(source, loader.path)


def compile_ahead(path: str) -> None:
    """Compile a module for kernels yet to be forked. One that warns must do so in each of them."""
    with contextlib.suppress(Exception), warnings.catch_warnings(action="error"):
        source = Path(path).read_bytes()
        if source != _compiled.get(path, [None])[0]:
            _compiled[path] = source, compile(source, path, "exec", dont_inherit=True)


def distrust_bytecode() -> None:
    SourceFileLoader.get_code = _get_code  # type: ignore[assignment, method-assign]
