"""Policies with guarantees against any sequence of bounded rewards."""

import math
from typing import Annotated, Literal

from pydantic import Field

from engine.draws import uniform
from engine.schema import Floats
from engine.stochastic.agent import COIN, OWN, any_arm
from engine.stochastic.laws import Record
from engine.stochastic.policies.base import StochasticPolicy
from engine.stochastic.policies.weights import LOGIT, TOTAL_WEIGHT, WEIGHT, by_weight, exponentiate
from engine.stochastic.rule import Rule, Speed
from engine.stochastic.world import World


class Exp3(StochasticPolicy):
    """Auer, Cesa-Bianchi, Freund and Schapire's Exp3."""

    formula = "p = (1 − gamma)·w/Σw + gamma/K; w ← w·exp(gamma·r/(pK)) for the arm used"
    type: Literal["exp3"] = "exp3"
    gamma: Annotated[float, Field(strict=True, gt=0, le=1)] = 0.1
    """The share of uniform exploration, which is also the learning rate."""

    def rule(self, world: World) -> Rule:
        self.require_one_play(world)
        speed = Speed(arm_nanoseconds=1)
        return Rule(_choose_exp3, self.bounded_scale(world), (self.gamma,), speed, _reward)


def _choose_exp3(agent: Record, table: Floats, memory: Floats) -> int:
    gamma = agent.settings[0]
    exponentiate(agent, table)
    arm = any_arm(agent) if uniform(agent.key, COIN) < gamma else by_weight(agent, table)
    share = table[WEIGHT, arm] / agent.state[TOTAL_WEIGHT]
    agent.probability = (1 - gamma) * share + gamma / agent.arms
    return arm


def _reward(
    agent: Record, table: Floats, memory: Floats, arm: int, signal: float, probability: float
) -> None:
    table[LOGIT, arm] += agent.settings[0] * signal / (probability * agent.arms)


_LOSS = OWN
# A slot of the agent's state: how far x lies below the least loss, in units of √t.
_DEPTH = 1


class TsallisInf(StochasticPolicy):
    """Zimmert and Seldin's Tsallis-INF, near the best both on stochastic arms and on any others."""

    formula = "p = t/(L − x)², with x such that Σp = 1; L ← L + (1 − r)/p for the arm used"
    type: Literal["tsallis_inf"] = "tsallis_inf"

    def rule(self, world: World) -> Rule:
        self.require_one_play(world)
        return Rule(_choose_tsallis, self.bounded_scale(world), (), Speed(6), _charge)


def _choose_tsallis(agent: Record, table: Floats, memory: Floats) -> int:
    least, rate = math.inf, 1 / math.sqrt(agent.samples + 1)
    for arm in range(agent.arms):
        least = min(least, table[_LOSS, arm])
    # Newton's method on 1/√Σp, which is nearly linear in the depth, from the last step's root.
    depth = agent.state[_DEPTH]
    for _ in range(100):
        depth, total, cubes = max(depth, 1.0), 0.0, 0.0
        for arm in range(agent.arms):
            root = 1 / (rate * (table[_LOSS, arm] - least) + depth)
            table[WEIGHT, arm] = root * root
            total, cubes = total + root * root, cubes + root * root * root
        depth += total * (math.sqrt(total) - 1) / cubes
        if abs(total - 1) < 1e-9:
            break
    agent.state[_DEPTH], agent.state[TOTAL_WEIGHT] = depth, total
    arm = by_weight(agent, table)
    agent.probability = table[WEIGHT, arm] / total
    return arm


def _charge(
    agent: Record, table: Floats, memory: Floats, arm: int, signal: float, probability: float
) -> None:
    table[_LOSS, arm] += (1 - signal) / probability
