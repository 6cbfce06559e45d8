r"""Tests a line of TeX in exact arithmetic on finite worlds.

>>> Checker().check(r"(a + b)^2 = a^2 + 2ab + b^2").holds
True

A world is a finite probability space. `worlds` says how a subject, such as regression, supplies
its own.

A line passes through these modules: `layout` parses the TeX, `reader` turns it into an expression
`tree`, `statements` makes a claim of each relation, and `search` evaluates each claim in one world
after another until it fails or the worlds run out.
"""

from stepcheck.checker import Checker, Verdict
from stepcheck.counterexample import Counterexample
from stepcheck.declarations import Declaration, declaration
from stepcheck.errors import Unreadable
from stepcheck.lines import Line, split_line

__all__ = [
    "Checker",
    "Counterexample",
    "Declaration",
    "Line",
    "Unreadable",
    "Verdict",
    "declaration",
    "split_line",
]
