"""Finite worlds in which any of SLR.1 to SLR.5 hold and the others fail.

A world lists its possible samples with their probabilities, all as exact fractions, so that an
expectation is a sum. `stepcheck.worlds.Worlds` describes what this module offers.

`lopsided` makes the worlds that steps are tested in, from the distributions in `laws`. `awkward`
adds unusual samples, and `simple` makes the small worlds that counterexamples show.
"""

from slr.worlds.lopsided import extremes, worlds
from slr.worlds.simple import examples
from slr.worlds.world import SYMBOLS, World

ASSUMPTIONS = ("SLR.1", "SLR.2", "SLR.3", "SLR.4", "SLR.5")
GIVEN = "x_i"
IMPLICIT = "SLR.3"

__all__ = ["ASSUMPTIONS", "GIVEN", "IMPLICIT", "SYMBOLS", "World", "examples", "extremes", "worlds"]
