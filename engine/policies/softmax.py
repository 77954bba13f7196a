"""Sutton and Barto's policies that draw arms from a softmax.

The gradient rule is Williams' REINFORCE, doi:10.1007/BF00992696.
"""

import math
from typing import Annotated, Literal

from pydantic import Field

from engine.arms.facts import Facts, Scale
from engine.arms.laws import Record
from engine.policies.agent import Agent
from engine.policies.base import Speed, StochasticPolicy
from engine.policies.greedy import EstimatingPolicy
from engine.policies.lane_weights import LaneWeights
from engine.policies.weights import Weights
from engine.spec.schema import Positive


class Softmax(EstimatingPolicy):
    """Boltzmann exploration on the arms' means."""

    formula = "p ∝ exp(m / temperature)"
    type: Literal["softmax"] = "softmax"
    temperature: Annotated[float, Field(strict=True, ge=1e-100)] = 0.1
    """In the arms' units. Lower is greedier."""

    def prepare(self, facts: Facts) -> None:
        super().prepare(facts)
        self._weights, self._is_trying = Weights(facts.arms), self.initial is None
        self._lanes = LaneWeights(facts.arms)

    def speed(self, facts: Facts) -> Speed:
        return Speed(arm_nanoseconds=2, lane_nanoseconds=2.5)

    def choose(self, agent: Agent) -> int:
        if self._is_trying:
            for arm in range(agent.arms):
                agent.score[arm] = agent.mean_or(arm, math.inf)
            arm = agent.highest()
            if agent.score[arm] == math.inf:
                return arm
            self._is_trying, agent.changes = False, agent.arms
        for number in range(agent.changes):
            arm = agent.changed_arm(number)
            self._weights.logit[arm] = self.logit(agent, arm)
        return self._weights.softmax(agent)

    def logit(self, agent: Agent, arm: int) -> float:
        return agent.mean_or(arm, self._unsampled) / self.temperature

    def is_vectorised(self, facts: Facts) -> bool:
        return facts.plays == 1

    def score_lanes(self, agent: Agent) -> None:
        if agent.decisions == 0:
            self._lanes.start(0.0 if self._is_trying else self.logit(agent, 0))
        self._lanes.draw(agent, 0.0)
        for column in range(len(agent.score) * self._is_trying):
            agent.score[column] = (
                math.inf if agent.count[column] == 0 else agent.score[column] + 0.0
            )

    def learn_lanes(self, agent: Agent, samples: Record) -> None:
        for lane in range(len(agent.keys)):
            self._lanes.set(lane, samples.column[lane], self.logit(agent, samples.column[lane]))


class Gradient(StochasticPolicy):
    """The gradient bandit, with the mean of earlier samples as its baseline."""

    formula = "p ∝ exp(H); H_k ← H_k + step_size·(r − baseline)·([k was used] − p_k)"
    needs_no_sums = True
    type: Literal["gradient"] = "gradient"
    step_size: Positive = 0.1
    """How far each sample moves the preferences H."""

    def signal_scale(self, facts: Facts) -> Scale:
        return facts.unit_scale()

    def prepare(self, facts: Facts) -> None:
        self._weights, self._baseline = Weights(facts.arms), 0.0
        self._lanes = LaneWeights(facts.arms)

    def speed(self, facts: Facts) -> Speed:
        return Speed(arm_nanoseconds=8, lane_nanoseconds=2.5)

    def choose(self, agent: Agent) -> int:
        return self._weights.softmax(agent)

    def push(self, signal: float, baseline: float, samples: float) -> tuple[float, float]:
        """step_size·(r − baseline), which is 0 for the first sample, and the next baseline."""
        advantage = signal - baseline
        return self.step_size * advantage * (samples > 1), baseline + advantage / samples

    def learn(self, agent: Agent, arm: int, signal: float, probability: float) -> None:
        weights, agent.changes = self._weights, agent.arms
        push, self._baseline = self.push(signal, self._baseline, agent.samples)
        pull = push / weights.total
        for other in range(agent.arms):
            weights.logit[other] -= pull * weights.weight[other]
        weights.logit[arm] += push

    def is_vectorised(self, facts: Facts) -> bool:
        return facts.plays == 1 and not facts.is_delayed

    def score_lanes(self, agent: Agent) -> None:
        if agent.decisions == 0:
            self._lanes.start(0.0)
        self._lanes.exponentiate(agent)
        self._lanes.draw(agent, 0.0)

    def learn_lanes(self, agent: Agent, samples: Record) -> None:
        lanes, work, width, count = self._lanes, self._lanes.work[0], len(agent.keys), agent.samples
        for lane in range(width):
            signal, baseline = samples.signal[lane], work.baseline[lane]
            work.push[lane], work.baseline[lane] = self.push(signal, baseline, count)
            work.pull[lane] = work.push[lane] / work.total[lane]
        for lane in range(width):
            lanes.logit[samples.column[lane]] += work.push[lane]
        for arm in range(agent.arms):
            logits, weights = lanes.logit[arm * width :], lanes.weight[arm * width :]
            for lane in range(width):
                logits[lane] -= work.pull[lane] * weights[lane]
