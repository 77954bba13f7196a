"""Choosing the highest index, by scoring every arm or by a shortcut with the same outcome.

An index is a function of the agent, an arm's estimate, and a level that follows from the time. It
must not fall as the mean, the variance or the level rises, and must not rise with the count alone.
The shortcut scores each arm once at a future level, which bounds its index until then, and scores
again only the arms that can still win.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.jit import step, subroutine
from engine.schema import Floats
from engine.stochastic.agent import (
    COUNT,
    LONGEST_STREAK,
    MEAN,
    SCORE,
    SQUARES,
    TOTAL,
    WIDTH,
    changed_arm,
    consider,
    highest,
    mean_of,
    tie_break,
    winner,
)
from engine.stochastic.laws import Record
from engine.stochastic.policies import tournament


class Estimate(NamedTuple):
    mean: float
    count: float  # type: ignore[assignment]
    width: float  # 1/√count, or 0 with no sample
    variance: float


Index = Callable[[Record, Estimate, float], float]
Level = Callable[[Record, float], float]

# Memory for each arm: a tournament of bounds, and one of means for the policies that need it.
MEMORY_PER_ARM = 4
# A smaller lead, in units of one sample's effect on the mean, would not outlast its own check.
_SHORTEST_LEAD = 0.1


@step
def log_samples(agent: Record, samples: float) -> float:
    return math.log(max(samples, 1.0))


@step
def no_level(agent: Record, samples: float) -> float:
    return 0.0


@step
def raised(value: float) -> float:
    """A little more than any rounding error in an index."""
    return value + 1e-10 + 1e-13 * abs(value) if math.isfinite(value) else value


@step
def estimate_of(table: Floats, arm: int) -> Estimate:
    mean, width = table[MEAN, arm], table[WIDTH, arm]
    variance = max(table[SQUARES, arm] * width * width - mean * mean, 0.0)
    return Estimate(mean, table[COUNT, arm], width, variance)


@step
def _score(agent: Record, table: Floats, arm: int, index: Index, level: float) -> float:
    return index(agent, estimate_of(table, arm), level)


@step
def highest_of_all(agent: Record, table: Floats, index: Index, level: float) -> int:
    for arm in range(table.shape[1]):
        table[SCORE, arm] = _score(agent, table, arm, index, level)
    return 0 if agent.lockstep else highest(agent, table)


@step
def is_wasteful(agent: Record) -> bool:
    """Whether loose bounds have cost more than new ones would."""
    return bool(agent.effort > agent.arms)


@step
def adapt_span(agent: Record) -> None:
    grown = min(agent.span + agent.span // 2, LONGEST_STREAK)
    agent.span = max(4, agent.span // 2 if is_wasteful(agent) else grown)
    agent.effort = 0


@step
def keep_bounds(agent: Record, table: Floats, bounds: Floats, index: Index, renew: bool) -> None:
    """Score at the level `agent.threshold`: all arms, or those with new samples."""
    arms, level = agent.arms, agent.threshold
    if renew or agent.changes == arms:
        for arm in range(arms):
            bounds[arms + arm] = _score(agent, table, arm, index, level)
        tournament.rebuild(bounds, arms)
    else:
        for number in range(agent.changes):
            arm = changed_arm(agent, table, number)
            tournament.update(bounds, arms, arm, _score(agent, table, arm, index, level))


@step
def contest(
    agent: Record, table: Floats, bounds: Floats, index: Index, level: float
) -> tuple[int, float, float]:
    """The winner, its index, and a bound on all other indices that it beats if it stands alone."""
    leader, rival = tournament.top_two(bounds, agent.arms)
    score, rival = _score(agent, table, leader, index, level), raised(rival)
    if score > rival:
        return leader, score, rival
    leaves, cutoff = bounds[agent.arms : 2 * agent.arms], -raised(-score)
    twin = _any_twin(agent, table, leaves, cutoff, leader) if rival >= bounds[1] else -1
    if twin >= 0:
        return twin, score, math.inf
    best, ties, scored = -math.inf, 0, 0
    for arm in range(agent.arms):
        if leaves[arm] >= cutoff:
            is_twin = _is_twin(table, arm, leader)
            own = score if is_twin else _score(agent, table, arm, index, level)
            best, ties = consider(table, best, ties, arm, own)
            scored += not is_twin and own != best
    agent.effort += scored + 1 * (best > score)
    return winner(agent, table, ties), best, math.inf


@subroutine
def _any_twin(agent: Record, table: Floats, leaves: Floats, cutoff: float, leader: int) -> int:
    """The winner if all arms that can win have the leader's very samples, or else −1.

    Among thousands of arms that is the usual tie, and counting them vectorises.
    """
    contenders = twins = 0
    for arm in range(len(leaves)):
        contenders += leaves[arm] >= cutoff
        twins += _is_twin(table, arm, leader)
    if contenders > twins:
        return -1
    arm, skipped = -1, tie_break(agent.key, twins, 0)
    while skipped >= 0:
        arm += 1
        skipped -= leaves[np.uint64(arm)] >= cutoff
    return arm


@step
def _is_twin(table: Floats, arm: int, other: int) -> bool:
    return bool(
        (table[COUNT, arm] == table[COUNT, other])
        & (table[TOTAL, arm] == table[TOTAL, other])
        & (table[SQUARES, arm] == table[SQUARES, other])
    )


@step
def highest_index(
    agent: Record,
    table: Floats,
    memory: Floats,
    index: Index,
    level_at: Level,
    has_prior: bool = False,
) -> int:
    """With a prior, an index may rise with the count before it falls."""
    level = level_at(agent, agent.samples)
    if not agent.shortcuts:
        return highest_of_all(agent, table, index, level)
    renew = agent.samples >= agent.until or is_wasteful(agent)
    if renew:
        adapt_span(agent)
        agent.until = int(agent.samples) + agent.span
        agent.threshold = level_at(agent, float(agent.until))
    keep_bounds(agent, table, memory, index, renew)
    arm, score, rival = contest(agent, table, memory, index, level)
    if agent.streaks and score > rival:
        _offer_streak(agent, table, arm, index, level, score, rival, has_prior)
    return arm


@step
def _offer_streak(
    agent: Record,
    table: Floats,
    arm: int,
    index: Index,
    level: float,
    score: float,
    rival: float,
    has_prior: bool,
) -> None:
    """Spend the lead on a lower mean and a higher count, and check that the arm still wins."""
    now, lead = estimate_of(table, arm), min(score - rival, 1e100)
    if lead * now.count < _SHORTEST_LEAD:
        return
    # A bonus shrinks like 1/√count.
    affordable = 0.6 * now.count * lead / abs(score - now.mean)
    steps = min(agent.until - agent.samples, now.count, affordable)
    floor, count = now.mean - 0.6 * lead, now.count + steps
    first = Estimate(floor, now.count, now.width, now.variance)
    last = Estimate(floor, count, math.sqrt(1 / count), now.variance * now.count / count)
    if steps < 3 or index(agent, last, level) <= rival:
        return
    if not has_prior or index(agent, first, level) > rival:
        agent.steps, agent.floor = int(steps), floor


@subroutine
def ranked_means(agent: Record, table: Floats, memory: Floats) -> tuple[int, float, float]:
    """An arm with the highest mean, that mean, and the highest of the others."""
    means = memory[2 * agent.arms :]
    for number in range(agent.changes):
        arm = changed_arm(agent, table, number)
        tournament.update(means, agent.arms, arm, mean_of(table, arm, -math.inf))
    leader, runner_up = tournament.top_two(means, agent.arms)
    return leader, means[1], runner_up
