"""Policies with guarantees against any sequence of bounded rewards.

Exp3: doi:10.1137/S0097539701398375. Tsallis-INF: arXiv:1807.07623.
"""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from engine.arms.facts import Facts
from engine.arms.laws import Record
from engine.policies.agent import COIN, Agent
from engine.policies.base import Speed, StochasticPolicy
from engine.policies.lane_weights import LaneWeights
from engine.policies.weights import Weights


class Exp3(StochasticPolicy):
    """Auer, Cesa-Bianchi, Freund and Schapire's Exp3."""

    formula = "p = (1 − gamma)·w/Σw + gamma/K; w ← w·exp(gamma·r/(pK)) for the arm used"
    needs_bounds = needs_one_play = True
    type: Literal["exp3"] = "exp3"
    gamma: Annotated[float, Field(strict=True, gt=0, le=1)] = 0.1
    """The share of uniform exploration, which is also the learning rate."""

    def prepare(self, facts: Facts) -> None:
        self._weights, self._lanes = Weights(facts.arms), LaneWeights(facts.arms)

    def speed(self, facts: Facts) -> Speed:
        return Speed(arm_nanoseconds=2, lane_nanoseconds=2.5)

    def chance(self, share_of_weight: float, arms: int) -> float:
        return (1 - self.gamma) * share_of_weight + self.gamma / arms

    def push(self, signal: float, probability: float, arms: int) -> float:
        return self.gamma * signal / (probability * arms)

    def choose(self, agent: Agent) -> int:
        weights = self._weights
        weights.exponentiate(agent)
        arm = agent.any_arm() if agent.uniform(COIN) < self.gamma else weights.draw(agent)
        agent.probability = self.chance(weights.weight[arm] / weights.total, agent.arms)
        return arm

    def learn(self, agent: Agent, arm: int, signal: float, probability: float) -> None:
        self._weights.logit[arm] += self.push(signal, probability, agent.arms)

    def is_vectorised(self, facts: Facts) -> bool:
        return not facts.is_delayed

    def score_lanes(self, agent: Agent) -> None:
        if agent.decisions == 0:
            self._lanes.start(0.0)
        self._lanes.draw(agent, self.gamma)

    def learn_lanes(self, agent: Agent, samples: Record) -> None:
        lanes = self._lanes
        for lane in range(len(agent.keys)):
            column = samples.column[lane]
            chance = self.chance(lanes.weight[column] / lanes.work[0].total[lane], agent.arms)
            push = self.push(samples.signal[lane], chance, agent.arms)
            lanes.set(lane, column, lanes.logit[column] + push)


class TsallisInf(StochasticPolicy):
    """Zimmert and Seldin's Tsallis-INF, near the best both on stochastic arms and on any others."""

    formula = "p = t/(L − x)², with x such that Σp = 1; L ← L + (1 − r)/p for the arm used"
    needs_bounds = needs_one_play = True
    type: Literal["tsallis_inf"] = "tsallis_inf"

    def prepare(self, facts: Facts) -> None:
        self._weights, self._loss = Weights(facts.arms), np.zeros(facts.arms)
        self._depth = 0.0  # how far x lies below the least loss, in units of √t

    def speed(self, facts: Facts) -> Speed:
        return Speed(arm_nanoseconds=6)

    def choose(self, agent: Agent) -> int:
        weights, least, rate = self._weights, math.inf, 1 / math.sqrt(agent.samples + 1)
        for loss in self._loss:
            least = min(least, loss)
        # Newton's method on 1/√Σp, which is nearly linear in the depth, from the last step's root.
        depth = self._depth
        for _ in range(100):
            depth, total, cubes = max(depth, 1.0), 0.0, 0.0
            for arm in range(agent.arms):
                root = 1 / (rate * (self._loss[arm] - least) + depth)
                weights.weight[arm] = root * root
                total, cubes = total + root * root, cubes + root * root * root
            depth += total * (math.sqrt(total) - 1) / cubes
            if abs(total - 1) < 1e-9:
                break
        self._depth, weights.total = depth, total
        arm = weights.draw(agent)
        agent.probability = weights.weight[arm] / total
        return arm

    def learn(self, agent: Agent, arm: int, signal: float, probability: float) -> None:
        self._loss[arm] += (1 - signal) / probability
