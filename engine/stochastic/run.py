"""A block of runs as the compiled loops see it."""

from typing import NamedTuple

import numpy as np

from engine.arms.laws import POLICY_STREAM, Record, Records, restart
from engine.metrics.declarations import Runs
from engine.numerics.draws import bits, run_key
from engine.numerics.structs import BoundMethod, restore
from engine.policies.learner import Learner
from engine.spec.schema import Floats, Ints

ACTION = np.dtype(
    [("t", "i8"), ("arm", "i8"), ("measure", "?"), ("sample", "f8"), ("regret", "f8")], align=True
)


class RunArrays(NamedTuple):
    """The problem, for a block of runs."""

    seed: int
    first_run: int
    laws: Records  # [run or 1, phase, arm]
    data: Floats
    sampler: BoundMethod
    phase_ends: Ints
    checkpoints: Ints
    use_duration: int
    sign: float  # −1 where lower is better
    sources: Records  # [arm], and again for the comparator if it needs its own
    log: Records  # for a replay
    delay_law: Records  # one, or none if the delay is constant


class Options(NamedTuple):
    """What most cases leave at its default."""

    plays: int = 1
    changes: bool = False
    moves: bool = False  # whether regret needs more than each arm's gap
    switching_cost: float = 0.0
    switching_reward: float = 0.0  # the same cost, as it shows in the arms' units
    delay: int = 0  # the mean, rounded up, if it is random
    batch: int = 1
    window: int = 0  # how many of the latest samples count; 0 for all
    forgetting: float = 1.0
    measure_cost: float = -1.0  # −1 where a measure takes a tick instead
    decides: bool = False
    control: int = 0
    in_bulk: bool = False
    log_offset: int = -1  # how many actions come before the first in the log; −1 for no log


class Run:
    """The run in progress, which is all that a pause has to keep."""

    def __init__(self, problem: RunArrays, out: Runs, learner: Learner) -> None:
        self.problem, self.out, self.learner = problem, out, learner
        self.row, self.is_started, self.key = 0, False, np.uint64(0)
        self.phase = self.checkpoint = 0
        self.regret = self.reward = 0.0  # times N: the simulator divides them
        self.rounds = 0  # of uses
        self.chosen = np.zeros(learner.agent.plays, np.int64)
        self.worths = np.zeros(learner.agent.plays)  # of the chosen arms, on this run's path
        self.counts = np.zeros(learner.agent.arms, np.int64)  # of decisions that are taken in bulk
        # The comparator's latest even and odd use, counted from 1, and what they were worth.
        self.compared, self.comparator = np.zeros(2, np.int64), np.zeros(2)

    def start(self) -> None:
        problem, row, arms = self.problem, self.row, self.learner.agent.arms
        restore(self)
        self.row, self.is_started = row, True
        self.key = run_key(problem.seed, problem.first_run + row)
        self.learner.start(bits(self.key, POLICY_STREAM))
        for first in range(0, len(problem.sources), arms):
            for arm in range(arms):
                restart(problem.sources[first + arm], self.key, arm)

    def phase_at(self, options: Options, tick: int) -> int:
        if not options.changes:
            return 0
        phase = self.phase
        while self.problem.phase_ends[phase] <= tick:
            phase += 1
        return phase

    def pay_switch(self, options: Options, source: Record) -> float:
        """For a use of that arm. Returns its regret, times N."""
        switch, source.last_use = int(source.last_use != self.rounds), self.rounds + 1
        cost = switch * options.switching_cost * self.problem.use_duration
        self.regret += cost
        self.reward += switch * options.switching_reward * self.problem.use_duration
        return cost

    def record(self, regret: float, reward: float, best: float) -> None:
        """Fill the next checkpoint."""
        out, cell = self.out, (self.row, self.checkpoint)
        out.regret[cell], out.reward[cell], out.best_arm_rate[cell] = regret, reward, best
        self.checkpoint += 1

    def log(
        self,
        options: Options,
        play: int,
        tick: int,
        arm: int,
        measure: bool,
        sample: float,
        loss: float,
    ) -> None:
        """Write down the present action, if the replay wants it."""
        line = self.learner.agent.decisions * options.plays + play - options.log_offset
        if options.log_offset >= 0 and 0 <= line < len(self.problem.log):
            action = self.problem.log[line]
            action.t, action.arm, action.measure, action.sample = tick, arm, measure, sample
            action.regret = loss / self.problem.use_duration
