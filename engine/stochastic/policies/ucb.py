"""Upper confidence bounds that add a bonus to the mean."""

import math
from typing import Literal

from engine.jit import step
from engine.schema import Flag, Floats, NonNegative
from engine.stochastic.agent import COUNT, MEAN, is_exploring
from engine.stochastic.laws import Record
from engine.stochastic.policies.base import ForgetfulPolicy, StochasticPolicy, range_scale
from engine.stochastic.policies.indices import (
    MEMORY_PER_ARM,
    Estimate,
    highest_index,
    log_samples,
    raised,
    ranked_means,
)
from engine.stochastic.rule import Choose, Rule, Scale, Speed
from engine.stochastic.world import World


def _rule(world: World, choose: Choose, scale: Scale, *settings: float) -> Rule:
    speed = Speed(arm_nanoseconds=2, has_shortcut=True)
    return Rule(choose, scale, settings, speed, memory=MEMORY_PER_ARM * world.arms, lockstep=True)


class Ucb1(ForgetfulPolicy):
    """Auer, Cesa-Bianchi and Fischer's UCB1. Each arm once, and then the highest index."""

    formula = "m + √(alpha·ln t / n)"
    type: Literal["ucb1"] = "ucb1"
    alpha: NonNegative = 2.0
    """The weight of exploration."""

    def rule(self, world: World) -> Rule:
        return self.forgetful(_rule(world, _choose_ucb1, range_scale(world), self.alpha))


@step
def _ucb1_level(agent: Record, samples: float) -> float:
    return math.sqrt(agent.settings[0] * log_samples(agent, samples))


@step
def ucb1_index(agent: Record, arm: Estimate, level: float) -> float:
    return arm.mean + level * arm.width if arm.width > 0 else math.inf


def _choose_ucb1(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, ucb1_index, _ucb1_level)


class MuUcb1(StochasticPolicy):
    """Boldrini, Fiorina and Di Benedetto's modified UCB1, which explores by measuring."""

    formula = "take UCB1's arm; use it if it has been sampled and no m is higher, else measure it"
    type: Literal["mu_ucb1"] = "mu_ucb1"
    alpha: NonNegative = 2.0
    """The weight of exploration."""

    def rule(self, world: World) -> Rule:
        self.require_measuring(world)
        rule = _rule(world, _choose_mu_ucb1, range_scale(world), self.alpha)
        return rule._replace(explores_by_measuring=True)


def _choose_mu_ucb1(agent: Record, table: Floats, memory: Floats) -> int:
    arm = highest_index(agent, table, memory, ucb1_index, _ucb1_level)
    if agent.lockstep:
        return arm
    _, best, runner_up = ranked_means(agent, table, memory)
    agent.measure = is_exploring(table[COUNT, arm], table[MEAN, arm], best)
    agent.floor = max(agent.floor, raised(runner_up))
    return arm


class UcbTuned(StochasticPolicy):
    """Auer, Cesa-Bianchi and Fischer's UCB1-Tuned, whose bonus follows each arm's variance."""

    formula = "m + √((ln t / n)·min(¼, V + √(2 ln t / n)))"
    type: Literal["ucb_tuned"] = "ucb_tuned"

    def rule(self, world: World) -> Rule:
        return _rule(world, _choose_tuned, self.bounded_scale(world))


@step
def _root_log(agent: Record, samples: float) -> float:
    return math.sqrt(log_samples(agent, samples))


@step
def _tuned_index(agent: Record, arm: Estimate, root_log: float) -> float:
    radius = root_log * arm.width
    variance = min(0.25, arm.variance + math.sqrt(2) * radius)
    return arm.mean + radius * math.sqrt(variance) if arm.width > 0 else math.inf


def _choose_tuned(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, _tuned_index, _root_log)


class UcbV(StochasticPolicy):
    """Audibert, Munos and Szepesvári's UCB-V, from an empirical Bernstein bound."""

    formula = "m + √(2V ln t / n) + 3 ln t / n"
    type: Literal["ucb_v"] = "ucb_v"

    def rule(self, world: World) -> Rule:
        return _rule(world, _choose_v, self.bounded_scale(world))


@step
def _v_index(agent: Record, arm: Estimate, root_log: float) -> float:
    radius = root_log * arm.width
    bonus = radius * (math.sqrt(2 * arm.variance) + 3 * radius)
    return arm.mean + bonus if arm.width > 0 else math.inf


def _choose_v(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, _v_index, _root_log)


class Moss(StochasticPolicy):
    """Audibert and Bubeck's MOSS, which has the best possible regret in the worst case."""

    formula = "m + √(max(0, ln(t/(Kn))) / n)"
    type: Literal["moss"] = "moss"
    use_horizon: Flag = False
    """Put the number of samples in a whole run in place of t."""

    def rule(self, world: World) -> Rule:
        samples = world.steps * world.problem.plays
        rule = _rule(world, _choose_moss, range_scale(world), samples * self.use_horizon)
        # Its logarithm is slow, and does not vectorise.
        return rule._replace(lockstep=False, speed=Speed(arm_nanoseconds=6, has_shortcut=True))


@step
def _moss_level(agent: Record, samples: float) -> float:
    return float(max(samples, agent.settings[0]) / agent.arms)


@step
def _moss_index(agent: Record, arm: Estimate, fair_share: float) -> float:
    if arm.count >= fair_share and arm.count > 0:
        return arm.mean
    bonus = arm.width * math.sqrt(math.log(fair_share / arm.count))
    return arm.mean + bonus if arm.count > 0 else math.inf


def _choose_moss(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, _moss_index, _moss_level)
