"""The statistics of the simple linear regression model, y = β₀ + β₁x + u.

`import slr` needs only NumPy. Four modules need more, and are imported by name: `slr.charts`
(Altair), `slr.labs` (Altair and SciPy), `slr.inference` (SciPy) and `slr.tables` (pandas too).
"""

from slr import controls, data, distributions, montecarlo, populations, rivals, theory
from slr.ols import Coefficients, Fit, fit
from slr.text import report

__all__ = [
    "Coefficients",
    "Fit",
    "controls",
    "data",
    "distributions",
    "fit",
    "montecarlo",
    "populations",
    "report",
    "rivals",
    "theory",
]
