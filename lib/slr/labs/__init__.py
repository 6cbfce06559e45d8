"""Figures with controls. Each takes a `numpy.random.Generator`. Needs Altair and SciPy.

Every setting of the controls is simulated here, ahead of time. The browser only picks one.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slr.labs.broken import break_an_assumption
    from slr.labs.coverage import hundred_intervals
    from slr.labs.divisor import n_minus_two
    from slr.labs.race import gauss_markov_race
    from slr.labs.repeated import repeated_sampling
    from slr.labs.variance import what_moves_the_variance

__all__ = [
    "break_an_assumption",
    "gauss_markov_race",
    "hundred_intervals",
    "n_minus_two",
    "repeated_sampling",
    "what_moves_the_variance",
]
# Each lab is imported on first use, so that an edit to one reruns only the pages that show it.
_MODULES = {
    "break_an_assumption": "slr.labs.broken",
    "hundred_intervals": "slr.labs.coverage",
    "n_minus_two": "slr.labs.divisor",
    "gauss_markov_race": "slr.labs.race",
    "repeated_sampling": "slr.labs.repeated",
    "what_moves_the_variance": "slr.labs.variance",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
