r"""Tests a line of TeX on finite worlds, in exact arithmetic wherever that is possible.

>>> Checker().check(r"(a + b)^2 = a^2 + 2ab + b^2").holds
True

A world is a finite probability space. `worlds` says how a subject, such as regression, supplies
its own.

A line passes through three packages: `tex` parses it, `reading` makes claims of it, and `search`
evaluates each claim in one case after another, until it fails or the cases run out. A claim is a
tree of `operators`. It is evaluated in one of the `cases`, with the numbers of `arithmetic`.
"""

from stepcheck.checker import Checker, Verdict
from stepcheck.errors import CannotTell, Unreadable
from stepcheck.reading.declarations import Declaration, declaration
from stepcheck.search.counterexample import Counterexample
from stepcheck.tex.lines import Line, split_line

__all__ = [
    "CannotTell",
    "Checker",
    "Counterexample",
    "Declaration",
    "Line",
    "Unreadable",
    "Verdict",
    "declaration",
    "split_line",
]
