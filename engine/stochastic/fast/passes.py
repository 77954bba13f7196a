"""What lockstep does after each choice for some problems only. Each is compiled if it is needed."""

import math
from typing import NamedTuple

import numpy as np

from engine.arms.laws import Record, next_sample
from engine.numerics.structs import BoundMethod, Packed, call
from engine.policies.learner import signal_of
from engine.stochastic.fast.group import Group
from engine.stochastic.regret import cancelled, worth_at, worth_of
from engine.stochastic.run import Options


class AnySamples:
    """Of arms that are not all Bernoulli."""

    def apply(self, group: Group, row: Record, play: int) -> None:
        problem, state, tick = group.problem, group.state[0], group.lanes.agent.tick
        arms = group.lanes.work[0].choice
        for lane in range(group.lanes.width):
            law, source = group.law(lane, arms[lane]), problem.sources[row.column[lane]]
            sample = next_sample(law, problem, source, state.run_key[lane], tick)
            state.sample[lane], state.gap[lane], state.best[lane] = sample, law.gap, law.best
            row.signal[lane] = signal_of(group.scale, sample, source)


class SummedPlays:
    """After the last play, `sample` and `gap` are sums over all, as `bests` is of `best`."""

    def apply(self, group: Group, row: Record, play: int) -> None:
        state, width = group.state[0], group.lanes.width
        for lane in range(width):
            group.lanes.agent.score[row.column[lane]] = math.nan
        for lane in range(width):
            gap, is_later = state.gap[lane], play > 0
            state.bests[lane] = is_later * state.bests[lane] + state.best[lane]
            state.gain[lane] = state.sample[lane] = is_later * state.gain[lane] + state.sample[lane]
            state.loss[lane] = is_later * state.loss[lane] + gap
            state.size[lane] = is_later * state.size[lane] + abs(gap)
            state.gap[lane] = cancelled(state.loss[lane], state.size[lane])


class MeasureChoices:
    """Asks the policy which lanes measure."""

    def __init__(self, policy: Packed, group: Group) -> None:
        examples = group.lanes.agent, group.lanes.row(0), group.state[0]
        self._measure = BoundMethod.of(policy, "measure_lanes", None, *examples)

    def apply(self, group: Group, row: Record, play: int) -> None:
        agent, state, width = group.lanes.agent, group.state[0], group.lanes.width
        arms = group.lanes.work[0].choice
        for lane in range(width):
            state.best_mean[lane] = -math.inf
        for first in range(0, len(agent.mean), width):
            for lane in range(width):
                column, best = np.uint64(first + lane), state.best_mean[lane]
                mean = agent.mean[column]
                is_higher = (mean > best) & (agent.width[column] > 0)
                state.best_mean[lane] = (mean if is_higher else best) + 0.0
        call(self._measure, agent, row, state)
        for lane in range(width):
            agent.measures[row.column[lane]] += state.measure[lane]
            state.worth[lane] = group.law(lane, arms[lane]).mean


class PathGaps:
    """Regret against the best arm's value on the run's path."""

    def apply(self, group: Group, row: Record, play: int) -> None:
        problem, state, width = group.problem, group.state[0], group.lanes.width
        arms = group.lanes.work[0].choice
        for lane in range(width):
            arm, best = arms[lane], group.law(lane, 0).ranked
            state.worth[lane] = level = worth_of(group.law(lane, arm), state.sample[lane])
            if arm != best:
                source, tick = problem.sources[best * width + lane], group.lanes.agent.tick
                level = worth_at(
                    group.law(lane, best), problem.data, source, state.run_key[lane], tick
                )
            state.gap[lane] = problem.sign * (level - state.worth[lane])


class Passes(NamedTuple):
    samples: BoundMethod
    plays: BoundMethod
    measures: BoundMethod
    paths: BoundMethod


def passes_of(
    group: Group, policy: Packed, options: Options, is_binary: bool
) -> tuple[Passes, list[Packed | None]]:
    """The passes, and their objects, which must be kept for as long as they run."""
    needed = (
        not is_binary and AnySamples(),
        options.plays > 1 and SummedPlays(),
        not group.is_in_step and MeasureChoices(policy, group),
        options.moves and PathGaps(),
    )
    owners, examples = [Packed(own) if own else None for own in needed], (group.lanes.row(0), 0)
    methods = (
        BoundMethod.of(own, "apply", None, group, *examples) if own else BoundMethod()
        for own in owners
    )
    return Passes(*methods), owners
