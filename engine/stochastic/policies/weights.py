"""Drawing arms in proportion to weights."""

import math

from engine.draws import uniform
from engine.jit import step, subroutine
from engine.schema import Floats
from engine.stochastic.agent import OWN, PICK, SCORE, arm_key, changed_arm, highest
from engine.stochastic.laws import Record
from engine.stochastic.variates import exponential

LOGIT, WEIGHT = OWN, OWN + 1
# Slots of the agent's state: the sum of the weights, and what is taken off every logit.
TOTAL_WEIGHT, _SHIFT = range(2)


@step
def _sum_weights(agent: Record, table: Floats) -> None:
    total = 0.0
    for arm in range(agent.arms):
        total += table[WEIGHT, arm]
    agent.state[TOTAL_WEIGHT] = total


@subroutine
def exponentiate(agent: Record, table: Floats) -> None:
    """Bring the weights of changed arms up to date, on a scale where none overflows."""
    for number in range(agent.changes):
        arm = changed_arm(agent, table, number)
        table[WEIGHT, arm] = math.exp(table[LOGIT, arm] - agent.state[_SHIFT])
    _sum_weights(agent, table)
    if not 1e-30 < agent.state[TOTAL_WEIGHT] < 1e30:
        agent.state[_SHIFT] = table[LOGIT, 0]
        for arm in range(agent.arms):
            agent.state[_SHIFT] = max(agent.state[_SHIFT], table[LOGIT, arm])
        for arm in range(agent.arms):
            table[WEIGHT, arm] = math.exp(table[LOGIT, arm] - agent.state[_SHIFT])
        _sum_weights(agent, table)


@step
def by_weight(agent: Record, table: Floats) -> int:
    target, passed, chosen = uniform(agent.key, PICK) * agent.state[TOTAL_WEIGHT], 0.0, 0
    for arm in range(agent.arms - 1):
        passed += table[WEIGHT, arm]
        chosen += passed < target
    return chosen


@step
def by_logit(agent: Record, table: Floats) -> int:
    """With several plays, Gumbel noise ranks the arms as if drawn one by one."""
    exponentiate(agent, table)
    if agent.plays == 1:
        return by_weight(agent, table)
    for arm in range(agent.arms):
        table[SCORE, arm] = table[LOGIT, arm] - math.log(exponential(arm_key(agent, arm), 0))
    return highest(agent, table)
