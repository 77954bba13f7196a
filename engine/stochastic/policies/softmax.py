"""Sutton and Barto's policies that draw arms from a softmax."""

import math
from typing import Annotated, Literal

from pydantic import Field

from engine.schema import Floats, Positive
from engine.stochastic.agent import SCORE, changed_arm, highest, mean_of
from engine.stochastic.laws import Record
from engine.stochastic.policies.base import StochasticPolicy, unit_scale
from engine.stochastic.policies.greedy import EstimatingPolicy
from engine.stochastic.policies.weights import LOGIT, TOTAL_WEIGHT, WEIGHT, by_logit
from engine.stochastic.rule import Rule, Speed
from engine.stochastic.world import World

# A slot of the agent's state.
_BASELINE = _ALL_TRIED = 2


class Softmax(EstimatingPolicy):
    """Boltzmann exploration on the arms' means."""

    formula = "p ∝ exp(m / temperature)"
    type: Literal["softmax"] = "softmax"
    temperature: Annotated[float, Field(strict=True, ge=1e-100)] = 0.1
    """In the arms' units. Lower is greedier."""

    def rule(self, world: World) -> Rule:
        settings = (self.unsampled_mean(world), self.temperature)
        return Rule(_choose_softmax, unit_scale(world), settings, Speed(arm_nanoseconds=1))


def _choose_softmax(agent: Record, table: Floats, memory: Floats) -> int:
    unsampled, temperature = agent.settings[0], agent.settings[1]
    if unsampled == math.inf and not agent.state[_ALL_TRIED]:
        for arm in range(agent.arms):
            table[SCORE, arm] = mean_of(table, arm, math.inf)
        arm = highest(agent, table)
        if table[SCORE, arm] == math.inf:
            return arm
        agent.state[_ALL_TRIED], agent.changes = True, agent.arms
    for number in range(agent.changes):
        arm = changed_arm(agent, table, number)
        table[LOGIT, arm] = mean_of(table, arm, unsampled) / temperature
    return by_logit(agent, table)


class Gradient(StochasticPolicy):
    """The gradient bandit, with the mean of earlier samples as its baseline."""

    formula = "p ∝ exp(H); H_k ← H_k + step_size·(r − baseline)·([k was used] − p_k)"
    type: Literal["gradient"] = "gradient"
    step_size: Positive = 0.1
    """How far each sample moves the preferences H."""

    def rule(self, world: World) -> Rule:
        speed = Speed(arm_nanoseconds=6)
        return Rule(_choose_gradient, unit_scale(world), (self.step_size,), speed, _climb)


def _choose_gradient(agent: Record, table: Floats, memory: Floats) -> int:
    return by_logit(agent, table)


def _climb(
    agent: Record, table: Floats, memory: Floats, arm: int, signal: float, probability: float
) -> None:
    advantage = signal - agent.state[_BASELINE]
    agent.state[_BASELINE] += advantage / agent.samples
    if agent.samples > 1:
        push = agent.settings[0] * advantage
        pull = push / agent.state[TOTAL_WEIGHT]
        for other in range(agent.arms):
            table[LOGIT, other] -= pull * table[WEIGHT, other]
        table[LOGIT, arm] += push
        agent.changes = agent.arms
