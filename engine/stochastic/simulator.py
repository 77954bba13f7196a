"""Runs one policy in one world, a block of runs at a time."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engine.case import Pulse
from engine.jit import pointer_to
from engine.schema import Ints
from engine.stochastic.agent import AGENT, CHOOSE, LEARN, ROWS
from engine.stochastic.feedback import SAMPLE, Mind
from engine.stochastic.laws import BERNOULLI, CHAIN, LAW, SOURCE, Records
from engine.stochastic.lockstep import LANE_STATE, LANES, advance_together
from engine.stochastic.loop import NO_OPTIONS, advance, advance_without_options
from engine.stochastic.rule import Rule, Scale, learn_nothing
from engine.stochastic.stage import ACTION, RUN, Options, Stage
from engine.stochastic.world import World
from engine.tally import Runs

# A block's results should stay in the processor's cache until they are tallied.
_BLOCK_BYTES = 2**20
_SLICE_SECONDS = 0.05


class Simulator:
    def __init__(
        self, world: World, rule: Rule, seed: int, checkpoints: Ints, runs: int, fast: bool = True
    ) -> None:
        """Without `fast`, the general loop scores every arm at every step."""
        self.world, self.rule, self.seed, self.checkpoints = world, rule, seed, checkpoints
        problem = world.problem
        # A window that no run can fill forgets nothing.
        self._window = int(rule.window) * problem.plays if rule.window < world.horizon else 0
        lag = problem.delay + problem.batch - 1
        self._waiting = min(lag + 1, world.horizon) * problem.plays if lag else 0
        self._options = Options(
            plays=problem.plays,
            changes=len(world.laws) > 1,
            switching_cost=problem.switching_cost,
            switching_reward=-world.sign * problem.switching_cost,
            delay=problem.delay,
            batch=problem.batch,
            window=self._window,
            forgetting=rule.forgetting,
        )
        self._shortcuts = fast and problem.plays == 1 and rule.forgetting == 1
        self._streaks = self._shortcuts and not self._window and not self._waiting
        self._steps = math.ceil(world.horizon / problem.use_duration)
        is_plain = fast and self._options == NO_OPTIONS
        # Streaks win where runs are few or very long, and bounds where arms are very many.
        pays = runs >= 16 and world.arms <= 400 and self._steps <= 200_000 * world.arms
        self.lanes = LANES if rule.lockstep and is_plain and pays else 1
        self.grain = max(self.lanes, rule.speed.grain)

    def memory_bytes(self) -> int:
        samples = (self._window + self._waiting) * SAMPLE.itemsize
        return samples + 8 * (self.rule.memory + ROWS * self.world.arms) + 4 * self._run_bytes()

    def seconds_per_run(self) -> float:
        world, speed, steps = self.world, self.rule.speed, self._steps
        sample = 1 if world.kinds == {BERNOULLI} else 8
        decisions, decision = steps, self._decision_nanoseconds()
        if self.lanes > 1:
            decision = 4 + 0.25 * world.arms
        elif self._shortcuts and speed.has_shortcut:
            # Arms that tie, as thousands do at first, are all looked at.
            decision = 40 + 4 * speed.arm_nanoseconds + 0.3 * world.arms
            if self._streaks:
                decisions = min(steps, int(300 * world.arms + speed.explores * steps))
        chain_steps = world.horizon * world.arms if CHAIN in world.kinds else 0
        fixed = 10 * (len(self.checkpoints) + world.laws.size)
        return 1e-9 * (fixed + decisions * decision + steps * sample + 5 * chain_steps)

    def blocks(self, first_run: int, runs: int, pulse: Pulse) -> Iterator[tuple[int, Runs]]:
        """The results of those runs, each block with the number of its first run."""
        together = self.lanes > 1
        size = self.lanes if together else max(1, _BLOCK_BYTES // self._run_bytes())
        mind = self._mind(pulse)
        for done in range(0, runs, size):
            count = min(size, runs - done)
            stage = self._stage(first_run + done, count)
            results = Runs.zeros(count, len(self.checkpoints), self.world.arms)
            if together:
                slices = self._slices_together(stage, mind, results)
            else:
                slices = self._slices(stage, mind, results, self._options)
            for share in slices:
                pulse((done + share) / runs)
            yield first_run + done, results

    def actions(self, run: int, offset: int, limit: int, pulse: Pulse) -> Records:
        """Up to `limit` actions of that run, after the first `offset`."""
        mind = self._mind(pulse)
        stage = self._stage(run, 1)._replace(log=np.zeros(limit, ACTION))
        options = self._options._replace(log_offset=offset)
        results = Runs.zeros(1, len(self.checkpoints), self.world.arms)
        for share in self._slices(stage, mind, results, options):
            pulse(share)
        taken = mind.agents[0]["decisions"] * self.world.problem.plays
        return stage.log[: max(0, taken - offset)]

    def _slices(self, stage: Stage, mind: Mind, results: Runs, options: Options) -> Iterator[float]:
        """Run a block, pausing now and then to yield how many runs are done."""
        choose = pointer_to(self.rule.choose, CHOOSE)
        learn = pointer_to(self.rule.learn or learn_nothing, LEARN)
        decisions = math.ceil(_SLICE_SECONDS * 1e9 / self._decision_nanoseconds())
        yield 0
        loop = advance_without_options if options == NO_OPTIONS else advance
        while not loop(stage, options, mind, choose, learn, results, decisions):
            yield stage.runs[0]["row"] + min(1, mind.agents[0]["tick"] / self.world.horizon)

    def _slices_together(self, stage: Stage, mind: Mind, results: Runs) -> Iterator[float]:
        runs, columns = len(results.regret), len(results.regret) * self.world.arms
        stage = stage._replace(sources=np.zeros(columns, SOURCE))
        table = _aligned(8 * ROWS * columns).view(np.float64).reshape(ROWS, columns)
        mind = mind._replace(agents=mind.agents.copy(), table=table)
        mind.agents["lockstep"], mind.agents["shortcuts"] = True, False
        lanes = _aligned(LANE_STATE.itemsize).view(LANE_STATE)
        is_binary = self.world.kinds == {BERNOULLI} and self.rule.scale == Scale(0, 1)
        options = (self.rule.explores_by_measuring, is_binary)
        choose = pointer_to(self.rule.choose, CHOOSE)
        decisions = math.ceil(_SLICE_SECONDS * 1e9 / self._decision_nanoseconds() / runs)
        yield 0
        while not advance_together(stage, mind, choose, lanes, *options, results, decisions):
            yield runs * min(1, lanes["tick"][0, 0] / self.world.horizon)

    def _decision_nanoseconds(self) -> float:
        arms, plays = self.world.arms, self.world.problem.plays
        return arms * self.rule.speed.arm_nanoseconds + plays * (20 + arms)

    def _run_bytes(self) -> int:
        laws = self.world.laws.size * LAW.itemsize if self.world.is_drawn else 0
        return 8 * (3 * len(self.checkpoints) + 2 * self.world.arms) + laws

    def _mind(self, pulse: Pulse) -> Mind:
        world, rule = self.world, self.rule
        agents = np.zeros(2, AGENT)
        agents["arms"] = agents["changes"] = world.arms
        agents["plays"] = world.problem.plays
        agents["settings"][:, : len(rule.settings)] = rule.settings
        agents["shortcuts"], agents["streaks"] = self._shortcuts, self._streaks
        memory = np.zeros(rule.memory)
        if rule.fill_memory:
            rule.fill_memory(memory, lambda share: pulse(0))
        return Mind(
            agents=agents,
            table=np.zeros((ROWS, world.arms)),
            memory=memory,
            scale=rule.scale,
            learns=rule.learn is not None,
            window=np.zeros(self._window, SAMPLE),
            waiting=np.zeros(self._waiting, SAMPLE),
        )

    def _stage(self, first_run: int, runs: int) -> Stage:
        world, problem = self.world, self.world.problem
        return Stage(
            seed=self.seed,
            first_run=first_run,
            laws=world.laws_of_runs(self.seed, first_run, runs),
            data=world.data,
            phase_ends=world.phase_ends,
            checkpoints=self.checkpoints,
            use_duration=problem.use_duration,
            runs=np.zeros(2, RUN),
            sources=np.zeros(world.arms, SOURCE),
            chosen=np.zeros(problem.plays, np.int64),
            log=np.zeros(0, ACTION),
        )


def _aligned(size: int) -> NDArray[np.uint8]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size]
