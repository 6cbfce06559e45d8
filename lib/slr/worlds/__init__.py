"""Finite worlds in which any of SLR.1 to SLR.5 hold and the others fail.

A world lists its possible samples with their probabilities, all as exact fractions, so that an
expectation is a sum. `stepcheck.worlds.Worlds` describes what this module offers.

`lopsided` makes the worlds that steps are tested in, from the distributions in `laws`. `awkward`
adds unusual samples, `tailored` makes worlds to a step's order, and `simple` makes the small worlds
that counterexamples show. SLR.6 has no finite world; `normal_model` states it for the checker.
"""

from slr.worlds.lopsided import extremes, worlds
from slr.worlds.simple import examples
from slr.worlds.tailored import normal_model, tailored
from slr.worlds.world import SYMBOLS, World

ASSUMPTIONS = ("SLR.1", "SLR.2", "SLR.3", "SLR.4", "SLR.5", "SLR.6")
GIVEN = "x_i"
IMPLICIT = "SLR.3"
INDEPENDENT = "SLR.2"
NORMAL, NORMAL_IMPLIES = "SLR.6", ("SLR.4", "SLR.5")

__all__ = ["SYMBOLS", "World", "examples", "extremes", "normal_model", "tailored", "worlds"]
