"""Policies to compare others with."""

import math
from typing import Annotated, Literal

from pydantic import Discriminator, Tag

from engine.case import Pulse
from engine.faults import SpecError
from engine.jit import step
from engine.schema import Count, Floats, Natural
from engine.stochastic.agent import (
    COUNT,
    LONGEST_STREAK,
    OWN,
    SCORE,
    USES,
    any_arm,
    highest,
    mean_of,
)
from engine.stochastic.laws import Record
from engine.stochastic.policies.base import StochasticPolicy, unit_scale
from engine.stochastic.rule import Rule, Speed
from engine.stochastic.world import World

_COMMITTED = Speed(arm_nanoseconds=1, has_shortcut=True, explores=0)


class Uniform(StochasticPolicy):
    """Draws an arm uniformly at every step."""

    type: Literal["uniform"] = "uniform"

    def rule(self, world: World) -> Rule:
        return Rule(_choose_uniform, unit_scale(world), speed=Speed(arm_nanoseconds=0))


@step
def any_arms(agent: Record, table: Floats) -> int:
    if agent.plays > 1:
        table[SCORE].fill(0.0)
    return any_arm(agent)


def _choose_uniform(agent: Record, table: Floats, memory: Floats) -> int:
    return any_arms(agent, table)


class Fixed(StochasticPolicy):
    """Always uses the same arm."""

    type: Literal["fixed"] = "fixed"
    arm: Annotated[
        Annotated[Natural, Tag("<one>")] | Annotated[list[Natural], Tag("<several>")],
        Discriminator(lambda value: "<several>" if isinstance(value, list) else "<one>"),
    ] = 0
    """Its number, from 0. With several plays, a list of as many."""

    def rule(self, world: World) -> Rule:
        arms, plays = self.arm if isinstance(self.arm, list) else [self.arm], world.problem.plays
        if not len(arms) == len(set(arms)) == plays:
            raise SpecError.at("arm", detail=f"List one different arm for each of {plays} plays")
        if max(arms) >= world.arms:
            detail = f"There is no arm {max(arms)}. Count from 0 to {world.arms - 1}"
            raise SpecError.at("arm", detail=detail)

        def rank(memory: Floats, pulse: Pulse) -> None:
            memory[arms] = range(plays, 0, -1)

        scale = unit_scale(world)
        return Rule(_choose_fixed, scale, speed=_COMMITTED, memory=world.arms, fill_memory=rank)


@step
def _stick_to(ranks: Floats, agent: Record, table: Floats) -> int:
    agent.steps, agent.floor = LONGEST_STREAK, -math.inf
    for arm in range(agent.arms):
        table[SCORE, arm] = ranks[arm]
    return highest(agent, table)


def _choose_fixed(agent: Record, table: Floats, memory: Floats) -> int:
    return _stick_to(memory, agent, table)


class ExploreThenCommit(StochasticPolicy):
    """Uses the arms in turn until each has `samples` samples, then the best of them for good."""

    type: Literal["explore_then_commit"] = "explore_then_commit"
    samples: Count = 100
    """How many samples of each arm come before the choice."""

    def rule(self, world: World) -> Rule:
        exploring = self.samples * world.arms / world.steps
        speed = _COMMITTED._replace(explores=min(1, exploring))
        return Rule(_choose_then_commit, unit_scale(world), (self.samples,), speed)


def _choose_then_commit(agent: Record, table: Floats, memory: Floats) -> int:
    is_committed = agent.state[0]
    if not is_committed:
        fewest = math.inf
        for arm in range(agent.arms):
            table[SCORE, arm], fewest = -table[USES, arm], min(fewest, table[COUNT, arm])
        if fewest < agent.settings[0]:
            return highest(agent, table)
        for arm in range(agent.arms):
            table[SCORE, arm] = mean_of(table, arm, 0.0)
        # Ties are settled now, once and for all.
        for play in range(agent.plays):
            arm = highest(agent, table, play)
            table[OWN, arm], table[SCORE, arm] = agent.plays - play, math.nan
        agent.state[0] = True
    return _stick_to(table[OWN], agent, table)
