"""Thompson sampling, and our variant of it that may measure."""

import math
from typing import Literal

from engine.jit import step
from engine.schema import Floats
from engine.stochastic.agent import COUNT, SCORE, arm_key, changed_arm, highest
from engine.stochastic.laws import Record
from engine.stochastic.policies import sleepers, tournament
from engine.stochastic.policies.base import ForgetfulPolicy
from engine.stochastic.policies.posteriors import (
    OWN_SETTING,
    BayesianPolicy,
    draw,
    floor_for_mean,
    posterior,
)
from engine.stochastic.rule import Rule, Speed
from engine.stochastic.world import World

_SPEED = Speed(arm_nanoseconds=18, has_shortcut=True, explores=0.1)


class Thompson(BayesianPolicy, ForgetfulPolicy):
    """Thompson sampling: uses each arm with the posterior chance that it is the best."""

    formula = "the highest of one draw from each arm's posterior"
    type: Literal["thompson"] = "thompson"

    def rule(self, world: World) -> Rule:
        # A short window would make the sleepers' threshold stale.
        memory = 0 if self.window else 2 * world.arms
        speed = _SPEED._replace(has_shortcut=not self.window)
        return self.forgetful(self.bayesian_rule(world, _choose, speed, memory))


@step
def _highest_draw(agent: Record, table: Floats, memory: Floats) -> int:
    if agent.shortcuts and len(memory) and agent.decisions >= sleepers.FIRST_DECISION:
        return sleepers.highest_draw(agent, table, memory)
    for arm in range(agent.arms):
        count, total = posterior(agent, table, arm)
        table[SCORE, arm] = draw(agent, count, total, arm_key(agent, arm))
    return highest(agent, table)


def _choose(agent: Record, table: Floats, memory: Floats) -> int:
    return _highest_draw(agent, table, memory)


class MuThompson(BayesianPolicy):
    """Our own: takes Thompson's arm, and measures it where that is the cheaper way to a sample."""

    formula = "measure arm k if μ̂*/N < μ̂* − μ̂_k, on posterior means; else use it"
    type: Literal["mu_thompson"] = "mu_thompson"

    def rule(self, world: World) -> Rule:
        self.require_measuring(world)
        rule = self.bayesian_rule(world, _choose_or_measure, _SPEED, 4 * world.arms)
        costs = (rule.scale.signal(0.0), world.problem.use_duration)
        return rule._replace(settings=rule.settings + costs)


@step
def _cheapest_use(agent: Record, best: float) -> float:
    """The lowest mean that is no dearer to use than to measure, when the best mean is `best`."""
    no_gain, duration = agent.settings[OWN_SETTING], agent.settings[OWN_SETTING + 1]
    # While no mean looks positive, a measure is free and would go on for ever. So use.
    return float(best - (best - no_gain) / duration) if best > no_gain else -math.inf


def _choose_or_measure(agent: Record, table: Floats, memory: Floats) -> int:
    arm, means = _highest_draw(agent, table, memory), memory[2 * agent.arms :]
    for number in range(agent.changes):
        changed = changed_arm(agent, table, number)
        count, total = posterior(agent, table, changed)
        tournament.update(means, agent.arms, changed, total / count if count else -math.inf)
    mean = means[agent.arms + arm]
    agent.measure = -math.inf < mean < _cheapest_use(agent, means[1])
    if agent.steps > 1:
        leader, runner_up = tournament.top_two(means, agent.arms)
        needed = _cheapest_use(agent, runner_up if arm == leader else means[1])
        agent.floor = max(agent.floor, floor_for_mean(agent, table[COUNT, arm], needed))
    return arm
