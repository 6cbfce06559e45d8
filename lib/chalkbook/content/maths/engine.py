"""KaTeX in V8, behind a cache, so that a build which changes no formula never starts it."""

from __future__ import annotations

import atexit
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sphinx.application import Sphinx

from chalkbook import VENDOR
from chalkbook.content.maths import dialect
from chalkbook.core.storage import code_digest, digest
from chalkbook.core.workspace import store

if TYPE_CHECKING:
    from py_mini_racer import MiniRacer


SCRIPTS = [
    VENDOR / "katex" / "katex.min.js",
    VENDOR / "katex" / "mhchem.min.js",
    Path(__file__).with_name("lenient.js"),
    Path(__file__).with_name("typeset.js"),
]

Formula = tuple[str, bool]  # its TeX, and whether it is displayed
Result = dict[str, Any]  # "html" and "long", or "error" and the "token" at fault


@cache
def _v8() -> MiniRacer:
    from py_mini_racer import MiniRacer

    v8 = MiniRacer()
    atexit.register(v8.close)  # left to the garbage collector, it waits for a thread that is gone
    atexit.register(_v8.cache_clear)  # and drop it while Python can still run its finaliser
    for script in SCRIPTS:
        v8.eval(script.read_text(encoding="utf-8") + "\n;0")
    return v8


@lru_cache(maxsize=4)
def _kept(app: Sphinx, entry: str) -> dict[str, Result]:
    """A long page's entry is slow to load, and the same page is saved again and again."""
    return store(app, "maths").get(entry) or {}


def render(app: Sphinx, formulas: Sequence[Formula], slot: str) -> list[Result]:
    """Typeset formulas in order. `slot` names the cache entry that holds the last such list."""
    preamble = dialect.preamble(app.config.mathjax3_config)
    entry = [code_digest(*SCRIPTS, Path(__file__), Path(dialect.__file__)), preamble, slot]
    known = _kept(app, digest(entry))

    keys, wanted, defined = [], {}, ""
    for tex, display in formulas:
        keys.append(f"{defined}:{display:d}:{tex}")
        if defines := dialect.DEFINES.search(tex):
            defined = digest(keys[-1])
        if defines or keys[-1] not in known:
            wanted[keys[-1]] = (tex, display)

    if wanted.keys() - known.keys():
        batch = [(dialect.for_katex(*formula), formula[1]) for formula in wanted.values()]
        macros, *results = _v8().call("typesetPage", dialect.MISSING_COMMANDS + preamble, batch)
        if "error" in macros:
            problem = f"{macros['error']}, in the macros of mathjax3_config in _config.yml"
            results = [{"error": problem, "token": ""}] * len(results)
        known.update(zip(wanted, results, strict=True))
        for key in known.keys() - keys:
            del known[key]
        store(app, "maths").put(digest(entry), known)
    return [known[key] for key in keys]


def complaint(tex: str, result: Result) -> str:
    excerpt = " ".join(tex.split())
    # Reports with the same first line are counted as one, and an unknown name is one fault.
    is_unknown = result["error"].startswith(("Undefined control sequence", "No such environment"))
    joint = "\n    in " if is_unknown else ": "
    return f"bad TeX: {result['error']}{joint}{excerpt[:120]}{'…' * (len(excerpt) > 120)}"
