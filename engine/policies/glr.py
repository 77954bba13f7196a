"""kl-UCB that starts afresh when a generalised likelihood ratio test finds a change.

Besson, Kaufmann, Maillard and Seznec, arXiv:1902.01575.
"""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from engine.arms.facts import Facts
from engine.numerics.divergences import BERNOULLI_KL
from engine.policies.agent import Agent, Estimate
from engine.policies.base import Speed
from engine.policies.index import log_samples
from engine.policies.kl import DivergencePolicy
from engine.spec.schema import Count, Positive, Probability

_SPLIT_EVERY = 5
_SPLITS = 1024


class GlrKlUcb(DivergencePolicy):
    """Besson and Kaufmann's GLR-klUCB, for arms that change.

    The test tries a split after every fifth sample. Past 1,024 splits of an arm it drops every
    second one of the older half, which bounds memory and time.
    """

    formula = "restart if s·kl(m₁, m) + (n − s)·kl(m₂, m) ≥ ln(3n^1.5/delta) for a split s"
    monotone = True
    scratch = ("_splits",)
    type: Literal["glr_kl_ucb"] = "glr_kl_ucb"
    delta: Annotated[float, Field(strict=True, gt=0, le=1)] | None = None
    """The chance of a false alarm. By default 1/√T, for runs of T steps."""
    exploration: Probability | None = None
    """The share of steps that visit all arms in turn. By default 0.05·√(ln T / T)."""
    restart: Literal["local", "global"] = "local"
    """Whether an alarm clears the arm that raised it, or all arms."""
    test_every: Count = 10
    """How many samples of an arm come between two tests."""
    alpha: Positive = 1.0
    """An arm's index is the largest q with n·kl(m, q) ≤ alpha·ln t, for t steps since its restart.
    The published figures come from 3."""

    def prepare(self, facts: Facts) -> None:
        super().prepare(facts)
        steps, share = facts.steps, self.exploration
        if share is None:
            share = 0.05 * math.sqrt(math.log(steps) / steps)
        self._period = int(min(facts.arms // share, 2**53)) if share else 0
        self._delta, self._is_global = self.delta or steps**-0.5, self.restart == "global"
        self._first_visited = 0
        self._restarted_at = np.zeros(facts.arms)  # t at each arm's last restart
        # [arm, split, count or total], oldest first
        self._splits = np.zeros((facts.arms, min(_SPLITS, steps // _SPLIT_EVERY + 1), 2))
        self._stored = np.zeros(facts.arms, np.int64)

    def speed(self, facts: Facts) -> Speed:
        test = 1.5 * self._splits.shape[1] / self.test_every
        return Speed(50 + test / min(facts.arms, 4), has_shortcut=True, explores=1)

    def scores_arms(self) -> bool:
        return False

    def score(self, arm: Estimate, level: float) -> float:
        """Its level is t."""
        own = self.alpha * log_samples(level - self._restarted_at[arm.number])
        return self.index(arm, own) if arm.width > 0 else math.inf

    def choose(self, agent: Agent) -> int:
        arm, agent.steps = self.highest_index(agent), 1  # No streak, as `learn` needs each sample.
        if self._period and agent.decisions % self._period < agent.arms:
            # Each round of visits starts at a random arm, so that their order favours none.
            visit = agent.decisions % self._period
            if visit == 0:
                self._first_visited = agent.any_arm()
            return (self._first_visited + visit) % agent.arms
        return arm

    def learn(self, agent: Agent, arm: int, signal: float, probability: float) -> None:
        count = int(agent.count[arm])
        if count % self.test_every == 0 and self.has_changed(agent, arm):
            agent.changes = agent.arms
            for other in range(agent.arms):
                if other == arm or self._is_global:
                    agent.set_sums(other, 0.0, 0.0, 0.0)
                    self._restarted_at[other], self._stored[other] = agent.samples, 0
        elif count % _SPLIT_EVERY == 0:
            self.store_split(agent, arm)

    def store_split(self, agent: Agent, arm: int) -> None:
        splits, stored = self._splits[arm], self._stored[arm]
        if stored == splits.shape[0]:
            stored = 0
            for split in range(len(splits)):
                splits[stored, 0], splits[stored, 1] = splits[split, 0], splits[split, 1]
                stored += split % 2 == 1 or split >= _SPLITS // 2
        splits[stored, 0], splits[stored, 1] = agent.count[arm], agent.total[arm]
        self._stored[arm] = stored + 1

    def has_changed(self, agent: Agent, arm: int) -> bool:
        count, total, splits = agent.count[arm], agent.total[arm], self._splits[arm]
        threshold, mean = math.log(3 * count**1.5 / self._delta), total / count
        variance = mean * (1 - mean) if self._family.family == BERNOULLI_KL else 0.0
        for split in range(self._stored[arm]):
            early, early_total = splits[split, 0], splits[split, 1]
            late, late_total = count - early, total - early_total
            # χ² bounds the Bernoulli divergence, and rules out most splits with no logarithm.
            if (early_total - early * mean) ** 2 * count < threshold * variance * early * late:
                continue
            evidence = early * self._family.kl(early_total / early, mean)
            evidence += late * self._family.kl(late_total / late, mean)
            # Only rounding can make it infinite.
            if threshold <= evidence < math.inf:
                return True
        return False
