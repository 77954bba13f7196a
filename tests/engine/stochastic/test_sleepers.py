"""With its posteriors frozen, Thompson's shortcut picks each arm with exactly the right chance."""

import numba
import numpy as np
import pytest
from scipy import integrate, stats

from engine.draws import bits
from engine.stochastic.agent import AGENT, ROWS, set_sums
from engine.stochastic.policies.sleepers import FIRST_DECISION, highest_draw

DECISIONS = 4_000_000


@numba.njit
def count_choices(agents, table):
    agent, alarms = agents[0], np.zeros(2 * table.shape[1])
    counts = np.zeros(table.shape[1])
    for decision in range(FIRST_DECISION, FIRST_DECISION + DECISIONS):
        agent.decisions, agent.key = decision, bits(np.uint64(1), decision)
        counts[highest_draw(agent, table, alarms)] += 1
    return counts


def chance_of_being_best(arm, laws):
    def density(x):
        return laws[arm].pdf(x) * np.prod([law.cdf(x) for law in laws if law is not laws[arm]])

    return integrate.quad(density, *laws[arm].ppf([1e-12, 1 - 1e-12]))[0]


@pytest.mark.parametrize(
    ("is_beta", "sums"),
    [
        (True, [(2000, 1600), (150, 105), (10, 4), (4, 0)]),
        (True, [(300, 299), (80, 76), (3, 3)]),
        (True, [(900, 45), (200, 3), (90, 0)]),
        (True, [(500, 250), (480, 236), (30, 8)]),
        (False, [(400, 200), (30, 1), (3, -3)]),
    ],
)
def test_frequencies(is_beta, sums):
    agents, table = np.zeros(1, AGENT), np.zeros((ROWS, len(sums)))
    agents["arms"], agents["settings"][0, :3] = len(sums), (1, 2, 1) if is_beta else (0, 0, 0)
    for arm, (count, total) in enumerate(sums):
        set_sums(table, arm, count, total, 0)
    laws = [
        stats.beta(s + 1, n - s + 1) if is_beta else stats.norm(s / n, n**-0.5) for n, s in sums
    ]
    chances = np.array([chance_of_being_best(arm, laws) for arm in range(len(sums))])
    counts = count_choices(agents, table)
    assert counts.min() > 1000
    assert stats.chisquare(counts, chances / chances.sum() * DECISIONS).pvalue > 1e-3
