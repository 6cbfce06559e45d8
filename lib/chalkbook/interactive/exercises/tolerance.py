"""How far an answer may be from the right one. This module is sent to the browser."""

from typing import Any

# Differences this small are taken to be floating-point rounding error.
NOISE = 1e-11


def margin(value: Any, tolerance: str) -> Any:
    """The distance that a tolerance, such as "1%" or "0.01", allows from a number or an array."""
    share = tolerance.endswith("%")
    allowed = float(tolerance.rstrip("%")) * (abs(value) / 100 if share else 1)
    return allowed + NOISE * (1 + abs(value))
