"""Variates and confidence bounds, against SciPy."""

import math

import numpy as np
import pytest
from scipy import stats

from engine.arms.laws import BETA, GAUSSIAN, LAW, POISSON, draw_parameter
from engine.numerics.divergences import (
    BERNOULLI_KL,
    DIVERGENCES,
    POISSON_KL,
    confidence_bound,
    divergence,
)
from engine.numerics.special import exp_near_zero, split_exponent

DRAWS = 400_000


def variates(kind, first, second=0):
    law, values = np.zeros(1, LAW), np.empty((1, DRAWS))
    law["kind"], law["first"], law["second"] = kind, first, second
    draw_parameter(law, np.zeros(1), 1, 0, 0, values)
    return values[0]


def assert_fits(values, law):
    """Bins reach far into both tails, where samplers go wrong."""
    tail = np.geomspace(2e-5, 0.02, 8)
    edges = np.unique(law.ppf([*tail, *np.linspace(0.05, 0.95, 40), *(1 - tail)]))
    expected = np.diff([0, *law.cdf(edges), 1]) * DRAWS
    observed = np.bincount(np.searchsorted(edges, values), minlength=len(expected))
    assert stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-4


def test_normal():
    assert_fits(variates(GAUSSIAN, 3, 2), stats.norm(3, 2))


@pytest.mark.parametrize("shapes", [(1, 1), (1, 9), (2.5, 1.2), (0.3, 2), (0.5, 0.5), (900, 1e5)])
def test_beta(shapes):
    assert_fits(variates(BETA, *shapes), stats.beta(*shapes))


@pytest.mark.parametrize("mean", [0.1, 3, 9.9, 10, 47.5, 1e6])
def test_poisson(mean):
    assert_fits(variates(POISSON, mean), stats.poisson(mean))


def test_the_kl_index_with_no_success():
    assert confidence_bound(BERNOULLI_KL, 0, math.log(100) / 10, 1) == pytest.approx(
        0.369043, abs=1e-6
    )


def test_divergences():
    assert divergence(BERNOULLI_KL, 0.2, 0.7) == pytest.approx(
        stats.entropy([0.2, 0.8], [0.7, 0.3])
    )
    assert divergence(BERNOULLI_KL, 0.5, 1) == divergence(BERNOULLI_KL, 0.5, 0) == math.inf
    assert divergence(BERNOULLI_KL, 0, 0) == divergence(BERNOULLI_KL, 1, 1) == 0
    assert divergence(POISSON_KL, 2, 3) == pytest.approx(1 + 2 * math.log(2 / 3))
    assert divergence(DIVERGENCES.index("exponential"), 2, 3) == pytest.approx(
        2 / 3 - 1 - math.log(2 / 3)
    )


@pytest.mark.parametrize("name", DIVERGENCES)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_confidence_bound_spends_its_budget(name, sign):
    family, rng = DIVERGENCES.index(name), np.random.default_rng(1)
    sign = 1 if family == BERNOULLI_KL else sign
    for mean, budget in zip(
        rng.uniform(0.01, 0.8, 200), 10 ** rng.uniform(-8, 0, 200), strict=True
    ):
        bound = confidence_bound(family, sign * mean, budget, sign)
        assert bound > sign * mean
        assert divergence(family, mean, sign * bound) == pytest.approx(budget, rel=1e-6)


def test_the_vectorised_exponential_has_14_digits():
    points = -(10 ** np.random.default_rng(0).uniform(-9, 2.8, 1000))
    values = [exp_near_zero(rest) * power for rest, power in map(split_exponent, points)]
    assert values == pytest.approx(np.exp(points), rel=1e-14, abs=0)
