"""The Gittins index of each arm's posterior."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from engine.bayes.beta import beta_index, beta_lookahead
from engine.bayes.normal import standard_normal_indices
from engine.case import Pulse
from engine.jit import step
from engine.schema import Floats
from engine.stochastic.agent import COUNT, LONGEST_STREAK, OWN, SCORE, TOTAL, changed_arm, highest
from engine.stochastic.laws import Record
from engine.stochastic.policies.indices import raised
from engine.stochastic.policies.posteriors import (
    OWN_SETTING,
    BayesianPolicy,
    floor_for_mean,
    is_beta,
    posterior,
)
from engine.stochastic.rule import Rule, Speed
from engine.stochastic.world import World

_DISCOUNT, _LOOKAHEAD = OWN_SETTING, OWN_SETTING + 1
_INDEX, _IS_MEAN = OWN, OWN + 1
# Half is for the lookahead, and half for the search.
_TOLERANCE = 1e-5
# Beta indices with fewer successes and failures than this are remembered from run to run.
_REMEMBERED = 400
# Normal indices are interpolated between this many counts for each doubling.
_NODES = 4


class Gittins(BayesianPolicy):
    """The Bayes-optimal rule for discounted reward. It may settle on a poor arm for good.

    Beta indices are within 10⁻⁵, and normal ones within 10⁻³ of the noise's standard deviation.
    """

    formula = "the highest Gittins index of the posterior"
    type: Literal["gittins"] = "gittins"
    discount: Annotated[float, Field(strict=True, gt=0, le=0.999)] = 0.95
    """β. The closer to 1, the longer it explores, and the longer its indices take."""

    def rule(self, world: World) -> Rule:
        lookahead = beta_lookahead(self.discount, _TOLERANCE / 2)
        cost = 10 * lookahead**1.5 if self.belief(world).type == "beta" else 20
        speed = Speed(
            arm_nanoseconds=cost / world.arms,
            has_shortcut=True,
            explores=0,
            is_lazy=True,
            grain=256,
        )
        rule = self.bayesian_rule(world, _choose, speed, _REMEMBERED**2 + 2 * (lookahead + 2))
        uses_beta, prior_count, _ = rule.settings

        def tabulate_bonuses(memory: Floats, pulse: Pulse) -> None:
            nodes = np.arange(int(_NODES * math.log2(1 + world.horizon)) + 2)
            counts = np.maximum(prior_count + 2 ** (nodes / _NODES) - 1, 1e-30)
            memory[nodes] = np.log(standard_normal_indices(counts, self.discount, pulse))

        return rule._replace(
            settings=(*rule.settings, self.discount, lookahead),
            fill_memory=None if uses_beta else tabulate_bonuses,
        )


@step
def _beta_index(agent: Record, table: Floats, memory: Floats, arm: int) -> float:
    wins, losses = int(table[TOTAL, arm]), int(table[COUNT, arm] - table[TOTAL, arm])
    slot = wins * _REMEMBERED + losses if max(wins, losses) < _REMEMBERED else -1
    if slot >= 0 and memory[slot]:
        return float(memory[slot])
    count, total = posterior(agent, table, arm)
    discount, lookahead = agent.settings[_DISCOUNT], int(agent.settings[_LOOKAHEAD])
    scratch = memory[_REMEMBERED**2 :].reshape(2, lookahead + 2)
    index = beta_index(total, count - total, discount, lookahead, _TOLERANCE / 2, scratch)
    if slot >= 0:
        memory[slot] = index
    return index


@step
def _index(agent: Record, table: Floats, memory: Floats, arm: int) -> float:
    if is_beta(agent):
        return _beta_index(agent, table, memory, arm)
    count, total = posterior(agent, table, arm)
    node, share = divmod(_NODES * math.log2(1 + table[COUNT, arm]), 1.0)
    log_bonus = (1 - share) * memory[int(node)] + share * memory[int(node) + 1]
    return total / count + math.exp(log_bonus) if count > 0 else math.inf


def _choose(agent: Record, table: Floats, memory: Floats) -> int:
    # An index is never below the posterior mean, so an arm that leads on its mean needs none.
    for number in range(agent.changes):
        arm = changed_arm(agent, table, number)
        count, total = posterior(agent, table, arm)
        table[_INDEX, arm], table[_IS_MEAN, arm] = total / count if count else -math.inf, True
    rival, lowest_mean, means = -math.inf, math.inf, 0
    for arm in range(agent.arms):
        if table[_IS_MEAN, arm]:
            lowest_mean, means = min(lowest_mean, table[_INDEX, arm]), means + 1
        else:
            rival = max(rival, table[_INDEX, arm])
    means_decide = 0 < means <= agent.plays and lowest_mean > rival
    for arm in range(agent.arms):
        if table[_IS_MEAN, arm] and not means_decide:
            table[_INDEX, arm], table[_IS_MEAN, arm] = _index(agent, table, memory, arm), False
        table[SCORE, arm] = table[_INDEX, arm]
    arm = highest(agent, table)
    if means_decide:
        agent.steps = LONGEST_STREAK
        agent.floor = floor_for_mean(agent, table[COUNT, arm], raised(rival))
    return arm
