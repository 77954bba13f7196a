"""Lazy evaluation of a monotone index, with the same choices as scoring every arm.

Each arm is scored once at a future level, which bounds its index until then or until it gets a
sample. Only the arms whose bound reaches the leader's index are scored again.
"""

import math
from typing import Any

import numpy as np

from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.tournament import Tournament
from engine.policies.agent import LONGEST_STREAK, Agent, Estimate, tie_break, width_of

# A smaller lead, in units of one sample's effect on the mean, would not outlast its own check.
_SHORTEST_LEAD = 0.1


@jit_inline
def raised(value: float) -> float:
    """A little more than any rounding error in an index."""
    return value + 1e-10 + 1e-13 * abs(value) if math.isfinite(value) else value


class IndexBounds:
    """`policy` is an `IndexPolicy`."""

    def __init__(self, arms: int) -> None:
        self.tree = Tournament(arms)
        self.level = 0.0  # at which the bounds were computed
        self.until = self.span = 0  # the t up to which they hold, and how far ahead that was
        self.rescored = 0  # how many arms were scored in vain since then

    def highest(self, policy: Any, agent: Agent) -> int:
        level = policy.level(agent.samples)
        renew = agent.samples >= self.until or self.is_loose(agent)
        if renew:
            self.adapt_span(agent)
            self.until = int(agent.samples) + self.span
            self.level = policy.level(float(self.until))
        self.keep(policy, agent, renew)
        arm, score, rival = self.contest(policy, agent, level)
        if agent.streaks and score > rival:
            offer_streak(policy, agent, arm, level, score, rival, self.until)
        return arm

    def _is_twin(self, agent: Agent, arm: int, other: int) -> bool:
        leaves = self.tree.nodes[agent.arms :]
        return bool(
            (agent.count[arm] == agent.count[other])
            & (agent.total[arm] == agent.total[other])
            & (agent.squares[arm] == agent.squares[other])
            & (leaves[arm] == leaves[other])  # as an index may depend on the arm's number
        )

    def is_loose(self, agent: Agent) -> bool:
        """Whether these bounds have cost more than new ones would."""
        return self.rescored > agent.arms

    def adapt_span(self, agent: Agent) -> None:
        grown = min(self.span + self.span // 2, LONGEST_STREAK)
        self.span, self.rescored = max(4, self.span // 2 if self.is_loose(agent) else grown), 0

    def keep(self, policy: Any, agent: Agent, renew: bool) -> None:
        """Compute the bounds of all arms, or of those with new samples."""
        arms, level = agent.arms, self.level
        if renew or agent.changes == arms:
            for arm in range(arms):
                self.tree.nodes[arms + arm] = policy.score(agent.estimate(arm), level)
            self.tree.rebuild()
        else:
            for number in range(agent.changes):
                arm = agent.changed_arm(number)
                self.tree.update(arm, policy.score(agent.estimate(arm), level))

    def contest(self, policy: Any, agent: Agent, level: float) -> tuple[int, float, float]:
        """The winner, at most its index, and a bound on all others, or infinity if it is close."""
        leader, rival = self.tree.top_two()
        rival, estimate = raised(rival), agent.estimate(leader)
        score = policy.at_least(estimate, level, self.level, self.tree.top())
        if score > rival:
            return leader, score, rival
        may_have_twin = rival >= self.tree.top()
        if score > -math.inf and not may_have_twin:
            winner = self._winner_by_bounds(policy, agent, level, score)
            if winner >= 0:
                return winner, score, math.inf
        score = policy.score(estimate, level)
        if score > rival:
            return leader, score, rival
        cutoff = -raised(-score)
        twin = self._any_twin(agent, cutoff, leader) if may_have_twin else -1
        if twin >= 0:
            return twin, score, math.inf
        best, ties, scored = -math.inf, 0, 0
        for arm in range(agent.arms):
            if self.tree.nodes[np.uint64(agent.arms + arm)] >= cutoff:
                is_twin = self._is_twin(agent, arm, leader)
                own = score if is_twin else policy.score(agent.estimate(arm), level)
                best, ties = agent.consider(best, ties, arm, own)
                scored += not is_twin and own != best
        self.rescored += scored + 1 * (best > score)
        return agent.winner(ties), best, math.inf

    def _winner_by_bounds(self, policy: Any, agent: Agent, level: float, floor: float) -> int:
        """The winner if cheap bounds settle it, or else −1. Some index is at least `floor`."""
        winner, highest, second, cutoff = 0, -math.inf, -math.inf, -raised(-floor)
        for arm in range(agent.arms):
            later = self.tree.nodes[np.uint64(agent.arms + arm)]
            if later >= cutoff:
                high = policy.at_most(agent.estimate(arm), level, self.level, later)
                winner = arm if high > highest else winner
                highest, second = max(highest, high), max(second, min(highest, high))
        later = self.tree.nodes[np.uint64(agent.arms + winner)]
        low = policy.at_least(agent.estimate(winner), level, self.level, later)
        self.rescored += 1
        return winner if low > raised(second) and low >= floor else -1

    @jit_outline
    def _any_twin(self, agent: Agent, cutoff: float, leader: int) -> int:
        """The winner if all arms that can win have the leader's very samples, or else −1.

        Among thousands of arms that is the usual tie, and counting them vectorises.
        """
        leaves, contenders, twins = self.tree.nodes[agent.arms :], 0, 0
        for arm in range(len(leaves)):
            contenders += leaves[arm] >= cutoff
            twins += self._is_twin(agent, arm, leader)
        if contenders > twins:
            return -1
        arm, skipped = -1, tie_break(agent.key, twins, 0)
        while skipped >= 0:
            arm += 1
            skipped -= leaves[np.uint64(arm)] >= cutoff
        return arm


@jit_inline
def offer_streak(
    policy: Any, agent: Agent, arm: int, level: float, score: float, rival: float, until: float
) -> None:
    """Guess how many more samples, and how low a mean, the leader can take and still win.

    The index is monotone, so checking that worst case proves every step before it.
    """
    now, lead = agent.estimate(arm), min(score - rival, 1e100)
    if lead * now.count < _SHORTEST_LEAD:
        return
    # A bonus shrinks like 1/√count.
    affordable = 0.6 * now.count * lead / abs(score - now.mean)
    steps = min(until - agent.samples, now.count, affordable)
    floor, count = now.mean - 0.6 * lead, now.count + steps
    first = Estimate(floor, now.count, now.width, now.variance, arm)
    last = Estimate(floor, count, width_of(count), now.variance * now.count / count, arm)
    if steps < 3 or policy.score(last, level) <= rival:
        return
    if not policy.has_prior or policy.score(first, level) > rival:
        agent.steps, agent.floor = int(steps), floor
