"""The runs that advance in lockstep, and their results."""

import math

import numpy as np

from engine.arms.facts import Scale
from engine.arms.laws import POLICY_STREAM, Record, restart
from engine.metrics.declarations import Runs
from engine.numerics.draws import advanced, bits, run_key
from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.structs import restore
from engine.policies.lanes import Lanes, lane_arrays
from engine.stochastic.run import RunArrays

# All that a Bernoulli arm needs, by column. A lane holds a copy until it takes another arm.
_BINARY_ARM = np.dtype(
    [("key", "u8"), ("drawn", "i8"), ("chance", "f8"), ("gap", "f8"), ("best", "f8")]
)


class Group:
    """The runs in progress. Results are transposed, so that lanes write side by side."""

    constants = ("is_in_step",)
    shared = ("_laws",)

    def __init__(
        self, problem: RunArrays, out: Runs, lanes: Lanes, scale: Scale, may_measure: bool
    ) -> None:
        self.problem, self.out, self.lanes, self.scale = problem, out, lanes, scale
        self._laws = problem.laws.ravel()
        self.state = lane_arrays(
            u8="run_key key first_law held",
            i8="checkpoint drawn",
            f8="tick due regret reward sample chance gap worth measure best_mean "
            "gain loss size best bests held_gap",
        )
        self.is_in_step = not may_measure  # whether all lanes are at one tick
        self.binary_arms = np.zeros(len(problem.sources), _BINARY_ARM)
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


@jit_outline
def _fill(group: Group, first: int, end: int, checkpoint: int, plays: int) -> None:
    """For those lanes, less the part of the latest use that lies beyond the checkpoint."""
    state, out, tick = group.state[0], group.out, group.problem.checkpoints[checkpoint]
    regret, reward = out.regret[checkpoint, group.row :], out.reward[checkpoint, group.row :]
    rate = out.best_arm_rate[checkpoint, group.row :]
    best = state.bests if plays > 1 else state.best
    for lane in range(np.uint64(first), np.uint64(end)):
        regret[lane] = state.regret[lane] - state.gap[lane] * (state.tick[lane] - tick)
        reward[lane] = state.reward[lane] - state.sample[lane] * (state.tick[lane] - tick)
        rate[lane] = best[lane] / plays


@jit_outline
def record(group: Group, plays: int) -> bool:
    """Fill the checkpoints passed, and say whether all are filled."""
    state, checkpoints, done = group.state[0], group.problem.checkpoints, True
    if group.is_in_step:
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
