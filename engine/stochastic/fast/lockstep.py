"""A fast path that advances many runs together, each in a lane, with the general loop's decisions.

Lanes are at the same tick unless the policy measures. Delays, changes and paths need them to be.
"""

import math

import numpy as np

from engine.arms.facts import Facts, Scale
from engine.arms.laws import (
    POLICY_STREAM,
    Record,
    bernoulli_sample,
    next_sample,
    restart,
)
from engine.metrics.declarations import Runs
from engine.numerics.draws import advanced, bits, run_key
from engine.numerics.jit import jit_inline, jit_outline, lean_kernel
from engine.numerics.structs import BoundMethod, Packed, call, restore
from engine.policies.lanes import Lanes, lane_arrays, take_lane
from engine.policies.learner import signal_of
from engine.spec.schema import Ints
from engine.stochastic.regret import cancelled, worth_at, worth_of
from engine.stochastic.run import Options, RunArrays

# All that a Bernoulli arm needs, by column. A lane holds a copy until it takes another arm.
_BINARY_ARM = np.dtype(
    [("key", "u8"), ("drawn", "i8"), ("chance", "f8"), ("gap", "f8"), ("best", "f8")]
)


class Group:
    """The runs in progress. Results are transposed, so that lanes write side by side."""

    constants = ("is_binary",)
    shared = ("_laws",)

    def __init__(
        self,
        problem: RunArrays,
        out: Runs,
        lanes: Lanes,
        facts: Facts,
        scale: Scale,
        measuring: Packed | None,
    ) -> None:
        """`measuring` is the policy, if it may measure."""
        self.problem, self.out, self.lanes, self.scale = problem, out, lanes, scale
        self._laws = problem.laws.ravel()
        self.state = lane_arrays(
            u8="run_key key first_law held",
            i8="checkpoint drawn",
            f8="tick due regret reward sample chance gap worth measure best_mean "
            "gain loss size best bests held_gap",
        )
        self.is_binary = facts.is_binary(scale)
        self.binary_arms = np.zeros(len(problem.sources), _BINARY_ARM)
        self.measure = BoundMethod()
        if measuring:
            examples = lanes.agent, lanes.row(0), self.state[0]
            self.measure = BoundMethod.of(measuring, "measure_lanes", None, *examples)
        self.row, self.phase, self.is_started, self.tick = 0, 0, False, 0.0

    def start(self) -> None:
        problem, row, state, width = self.problem, self.row, self.state[0], self.lanes.width
        restore(self)
        self.row, self.is_started = row, True
        runs, phases, arms = problem.laws.shape
        for lane in range(width):
            key = run_key(problem.seed, problem.first_run + row + lane)
            state.run_key[lane], state.due[lane] = key, problem.checkpoints[0]
            state.held[lane] = lane
            state.first_law[lane] = min(row + lane, runs - 1) * phases * arms
            self.lanes.agent.run_keys[lane] = bits(key, POLICY_STREAM)
            for arm in range(arms):
                restart(problem.sources[arm * width + lane], key, arm)
        self.enter_phase()

    @jit_outline
    def enter_phase(self) -> None:
        for arm in range(self.lanes.agent.arms):
            for lane in range(self.lanes.width):
                column, law = arm * self.lanes.width + lane, self.law(lane, arm)
                own = self.binary_arms[column]
                own.key, own.chance = self.problem.sources[column].key, law.first
                own.gap, own.best = law.gap, law.best
        for lane in range(self.lanes.width):
            self.hold(np.uint64(lane), self.state[0].held[lane])

    def hold(self, lane: np.uint64, column: np.uint64) -> None:
        state, arm = self.state[0], self.binary_arms[column]
        self.binary_arms[state.held[lane]].drawn = state.drawn[lane]
        state.held[lane], state.drawn[lane] = column, arm.drawn
        state.key[lane] = advanced(arm.key, arm.drawn)
        state.chance[lane], state.held_gap[lane], state.best[lane] = arm.chance, arm.gap, arm.best

    def law(self, lane: int, arm: int) -> Record:
        return self._laws[self.state[0].first_law[lane] + np.uint64(arm)]


@lean_kernel
def advance_together(group: Group, options: Options, decisions: int) -> bool:
    """Go on for that many decisions in each lane, and say whether all runs are done."""
    lanes, agent, state = group.lanes, group.lanes.agent, group.state[0]
    duration, width = group.problem.use_duration, lanes.width
    for _ in range(decisions):
        if not group.is_started:
            group.start()
        if agent.tick == group.problem.phase_ends[group.phase] and options.changes:
            group.phase += 1
            for lane in range(width):
                state.first_law[lane] += np.uint64(agent.arms)
            group.enter_phase()
        lanes.score()
        for play in range(options.plays):
            lanes.choose(play)
            arms, row = lanes.work[0].choice, lanes.row(lanes.sent)
            lanes.sent += 1
            for lane in range(width):
                row.column[lane] = np.uint32(arms[lane]) * np.uint32(width) + np.uint32(lane)
            if group.is_binary:
                _sample_binary(group, row)
            else:
                _sample(group, arms, row)
            if options.plays > 1:
                _add_play(group, row, play)
            if group.measure.code:
                _choose_measures(group, arms, row)
            if options.moves:
                _compare_paths(group, arms)
        if options.forgetting < 1:
            lanes.forget(options.forgetting)
        agent.decisions, agent.tick = agent.decisions + 1, agent.tick + duration
        arrived = lanes.sent
        if options.delay or options.batch > 1:
            latest_end = agent.tick - agent.tick % options.batch - options.delay
            arrived = latest_end // duration * options.plays
        while lanes.received < arrived:
            lanes.receive()
        if _act(state, width, float(duration)) and _record(group, options.plays):
            group.row, group.is_started = group.row + width, False
            if group.row == group.out.regret.shape[1]:
                return True
    group.tick = state.tick[0]
    return False


@jit_outline
def _sample_binary(group: Group, row: Record) -> None:
    state, width, switched = group.state[0], group.lanes.width, 0
    for lane in range(width):
        switched |= (row.column[lane] != state.held[lane]) << lane
    while switched:
        one, switched = take_lane(switched)
        group.hold(one, row.column[one])
    for lane in range(width):
        state.drawn[lane], state.gap[lane] = state.drawn[lane] + 1, state.held_gap[lane]
        sample = bernoulli_sample(state.chance[lane], state.key[lane], 1)
        state.key[lane] = advanced(state.key[lane], 1)
        state.sample[lane] = row.signal[lane] = sample


@jit_outline
def _sample(group: Group, arms: Ints, row: Record) -> None:
    problem, state, tick = group.problem, group.state[0], group.lanes.agent.tick
    for lane in range(group.lanes.width):
        law, source = group.law(lane, arms[lane]), problem.sources[row.column[lane]]
        sample = next_sample(law, problem.data, source, state.run_key[lane], tick)
        state.sample[lane], state.gap[lane], state.best[lane] = sample, law.gap, law.best
        row.signal[lane] = signal_of(group.scale, sample, source)


@jit_inline
def _add_play(group: Group, row: Record, play: int) -> None:
    """After the last play, `sample` and `gap` are sums over all, as `bests` is of `best`."""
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


@jit_outline
def _choose_measures(group: Group, arms: Ints, row: Record) -> None:
    agent, state, width = group.lanes.agent, group.state[0], group.lanes.width
    for lane in range(width):
        state.best_mean[lane] = -math.inf
    for first in range(0, len(agent.mean), width):
        for lane in range(width):
            column, best = np.uint64(first + lane), state.best_mean[lane]
            mean = agent.mean[column]
            is_higher = (mean > best) & (agent.width[column] > 0)
            state.best_mean[lane] = (mean if is_higher else best) + 0.0
    call(group.measure, agent, row, state)
    for lane in range(width):
        agent.measures[row.column[lane]] += state.measure[lane]
        state.worth[lane] = group.law(lane, arms[lane]).mean


@jit_outline
def _compare_paths(group: Group, arms: Ints) -> None:
    problem, state, width = group.problem, group.state[0], group.lanes.width
    for lane in range(width):
        arm, best = arms[lane], group.law(lane, 0).ranked
        state.worth[lane] = level = worth_of(group.law(lane, arm), state.sample[lane])
        if arm != best:
            source, tick = problem.sources[best * width + lane], group.lanes.agent.tick
            level = worth_at(group.law(lane, best), problem.data, source, state.run_key[lane], tick)
        state.gap[lane] = problem.sign * (level - state.worth[lane])


@jit_outline
def _act(state: Record, width: int, use_duration: float) -> bool:
    """Book each lane's action, and say whether any has reached a checkpoint."""
    due = 0
    for lane in range(width):
        gap, measure = state.gap[lane], state.measure[lane]
        use_ticks = use_duration * (1 - measure)
        state.regret[lane] += gap * use_ticks + (state.worth[lane] + gap) * measure
        state.reward[lane] += state.sample[lane] * use_ticks
        state.tick[lane] += use_ticks + measure
        due += state.tick[lane] >= state.due[lane]
    return due > 0


@jit_outline
def _fill(group: Group, first: int, end: int, checkpoint: int, plays: int) -> None:
    """For those lanes, less the part of the latest use that lies beyond the checkpoint."""
    state, out, tick = group.state[0], group.out, group.problem.checkpoints[checkpoint]
    regret, reward = out.regret[checkpoint, group.row :], out.reward[checkpoint, group.row :]
    rate, best = (
        out.best_arm_rate[checkpoint, group.row :],
        state.bests if plays > 1 else state.best,
    )
    for lane in range(np.uint64(first), np.uint64(end)):
        regret[lane] = state.regret[lane] - state.gap[lane] * (state.tick[lane] - tick)
        reward[lane] = state.reward[lane] - state.sample[lane] * (state.tick[lane] - tick)
        rate[lane] = best[lane] / plays


@jit_outline
def _record(group: Group, plays: int) -> bool:
    """Fill the checkpoints passed, and say whether all are filled."""
    state, checkpoints, done = group.state[0], group.problem.checkpoints, True
    if not group.measure.code:
        shared = state.checkpoint[0]
        while shared < len(checkpoints) - 1 and state.tick[0] >= checkpoints[shared]:
            _fill(group, 0, group.lanes.width, shared, plays)
            shared += 1
        for lane in range(group.lanes.width):
            state.due[lane], state.checkpoint[lane] = checkpoints[shared], shared
        if state.tick[0] < checkpoints[shared]:
            return False
    for lane in range(group.lanes.width):
        due, checkpoint = state.due[lane], state.checkpoint[lane]
        while state.tick[lane] >= due:
            _fill(group, lane, lane + 1, checkpoint, plays)
            checkpoint += 1
            if checkpoint < len(checkpoints):
                due = float(checkpoints[np.uint64(checkpoint)])
            else:
                due = math.inf  # A lane that is done runs on with the others, unrecorded.
                _count_actions(group, lane)
        state.due[lane], state.checkpoint[lane] = due, checkpoint
        done &= due == math.inf
    return done


@jit_inline
def _count_actions(group: Group, lane: int) -> None:
    group.hold(np.uint64(lane), group.state[0].held[lane])
    for arm in range(group.lanes.agent.arms):
        column, cell = arm * group.lanes.width + lane, (arm, group.row + lane)
        drawn = group.problem.sources[column].drawn + group.binary_arms[column].drawn
        group.out.measures[cell] = measures = group.lanes.agent.measures[column]
        group.out.uses[cell] = drawn - measures
