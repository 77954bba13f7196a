"""Upper confidence bounds that add a bonus to the mean."""

import math
from typing import Literal

from engine.jit import step
from engine.schema import Flag, Floats, NonNegative
from engine.stochastic.agent import COUNT, mean_of
from engine.stochastic.laws import Record
from engine.stochastic.policies.base import ForgetfulPolicy, StochasticPolicy, range_scale
from engine.stochastic.policies.indices import (
    MEMORY_PER_ARM,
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
def ucb1_index(agent: Record, mean: float, count: float, scatter: float, log_t: float) -> float:
    alpha = agent.settings[0]
    return mean + math.sqrt(alpha * log_t / count) if count > 0 else math.inf


def _choose_ucb1(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, ucb1_index, log_samples)


class MuUcb1(StochasticPolicy):
    """Boldrini, Fiorina and Di Benedetto's modified UCB1, which explores by measuring."""

    formula = "take UCB1's arm; use it if it has been sampled and no m is higher, else measure it"
    type: Literal["mu_ucb1"] = "mu_ucb1"
    alpha: NonNegative = 2.0
    """The weight of exploration."""

    def rule(self, world: World) -> Rule:
        self.require_measuring(world)
        rule = _rule(world, _choose_mu_ucb1, range_scale(world), self.alpha)
        return rule._replace(lockstep=False)


def _choose_mu_ucb1(agent: Record, table: Floats, memory: Floats) -> int:
    arm = highest_index(agent, table, memory, ucb1_index, log_samples)
    _, best, runner_up = ranked_means(agent, table, memory)
    agent.measure = table[COUNT, arm] == 0 or mean_of(table, arm, 0.0) < best
    agent.floor = max(agent.floor, raised(runner_up))
    return arm


class UcbTuned(StochasticPolicy):
    """Auer, Cesa-Bianchi and Fischer's UCB1-Tuned, whose bonus follows each arm's variance."""

    formula = "m + √((ln t / n)·min(¼, V + √(2 ln t / n)))"
    type: Literal["ucb_tuned"] = "ucb_tuned"

    def rule(self, world: World) -> Rule:
        return _rule(world, _choose_tuned, self.bounded_scale(world))


@step
def _tuned_index(agent: Record, mean: float, count: float, scatter: float, log_t: float) -> float:
    share = 1 / count
    variance = min(0.25, scatter * share + math.sqrt(2 * log_t * share))
    return mean + math.sqrt(log_t * share * variance) if count > 0 else math.inf


def _choose_tuned(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, _tuned_index, log_samples)


class UcbV(StochasticPolicy):
    """Audibert, Munos and Szepesvári's UCB-V, from an empirical Bernstein bound."""

    formula = "m + √(2V ln t / n) + 3 ln t / n"
    type: Literal["ucb_v"] = "ucb_v"

    def rule(self, world: World) -> Rule:
        return _rule(world, _choose_v, self.bounded_scale(world))


@step
def _v_index(agent: Record, mean: float, count: float, scatter: float, log_t: float) -> float:
    return mean + (math.sqrt(2 * scatter * log_t) + 3 * log_t) / count if count > 0 else math.inf


def _choose_v(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, _v_index, log_samples)


class Moss(StochasticPolicy):
    """Audibert and Bubeck's MOSS, which has the best possible regret in the worst case."""

    formula = "m + √(max(0, ln(t/(Kn))) / n)"
    type: Literal["moss"] = "moss"
    use_horizon: Flag = False
    """Put the number of samples in a whole run in place of t."""

    def rule(self, world: World) -> Rule:
        problem = world.problem
        samples = math.ceil(world.horizon / problem.use_duration) * problem.plays
        return _rule(world, _choose_moss, range_scale(world), samples * self.use_horizon)


@step
def _moss_level(agent: Record, samples: float) -> float:
    return float(max(samples, agent.settings[0]) / agent.arms)


@step
def _moss_index(agent: Record, mean: float, count: float, scatter: float, share: float) -> float:
    if count == 0:
        return math.inf
    return mean + math.sqrt(math.log(share / count) / count) if share > count else mean


def _choose_moss(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, _moss_index, _moss_level)
