"""The simulations have the power that docs/checker.md states, and do not reject what is true."""

from random import Random

import pytest
from scipy import stats

from stepcheck.search import simulation

pytestmark = pytest.mark.slow


def test_a_probability_that_is_wrong_by_three_points_is_caught():
    shift = 2 * stats.norm.ppf(0.5 + 0.03 / 2)
    for seed in range(100):
        sample = sorted(stats.norm.rvs(size=simulation.DRAWS, random_state=seed).tolist())
        assert simulation.fits(sample, "normal", [0, 1])
        assert not simulation.fits(sample, "normal", [shift, 1])


@pytest.mark.parametrize(
    ("family", "law", "parameters"),
    [("t", stats.t, [3]), ("chi-squared", stats.chi2, [2]), ("F", stats.f, [2, 5])],
)
def test_each_family_is_scipys(family, law, parameters):
    for share in (0.01, 0.3, 0.9):
        found = simulation.DISTRIBUTIONS[family](float(law.ppf(share, *parameters)), *parameters)
        assert float(found) == pytest.approx(share)


def test_a_limit_that_is_wrong_by_two_standard_errors_is_caught():
    rng, error = Random(1), simulation.LARGE**-0.5

    def passes(offset):
        sizes = simulation.SMALL, simulation.LARGE
        errors = [[rng.gauss(offset, n**-0.5) for _ in range(simulation.SAMPLES)] for n in sizes]
        return simulation.shrinks(*errors, scale=1) is True

    assert sum(passes(0) for _ in range(1000)) >= 990
    assert sum(passes(2 * error) for _ in range(1000)) <= 10
