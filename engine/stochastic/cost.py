"""The time and memory that the planned loops take, which size chunks, blocks and slices."""

import math

import numpy as np

from engine.arms.laws import LAW
from engine.cases.progress import SLICE_SECONDS
from engine.cases.simulated import Effort
from engine.numerics.structs import packed_bytes
from engine.policies.arrivals import SAMPLE, ring_size
from engine.policies.lanes import LANES
from engine.stochastic.plan import LoopPlan, lane_nanoseconds, lazy_nanoseconds

# A block's results should stay in the processor's cache until they are tallied.
_BLOCK_BYTES = 2**21
_CHAIN_NANOSECONDS = 5


class LoopCost:
    def __init__(self, plan: LoopPlan) -> None:
        self.plan, self.environment, self.options = plan, plan.environment, plan.options
        self.speed, self.rule = plan.speed, plan.rule

    def effort(self) -> Effort:
        plan, window = self.plan, self.options.window
        samples = (ring_size(window) + 2 * ring_size(plan.waiting)) * SAMPLE.itemsize
        if plan.lockstep:
            samples += 16 * LANES * ring_size(window + plan.waiting + self.options.plays)
        agent = 3 * 8 * 15 * self.environment.arms * (LANES if self.plan.lockstep else 1)
        memory = samples + agent + packed_bytes(self.plan.policy) + 2 * self.environment.data.nbytes
        grain = LANES if self.plan.lockstep else self.speed.grain
        return Effort(
            self.seconds_per_run * self._share_simulated,
            memory + 3 * self.block_runs * self._run_bytes,
            grain,
        )

    @property
    def block_runs(self) -> int:
        lanes = LANES if self.plan.lockstep else 1
        return max(1, _BLOCK_BYTES // self._run_bytes // lanes) * lanes

    @property
    def slice_decisions(self) -> int:
        """How many decisions fit between two pauses, even with no shortcut."""
        environment = self.environment
        moves = (
            environment.problem.use_duration * environment.arms
            if "chain" in environment.facts.kinds
            else 0
        )
        nanoseconds = self._plain_nanoseconds + _CHAIN_NANOSECONDS * moves
        if self.rule:
            nanoseconds += (
                self.rule.look_nanoseconds(environment.facts)
                * self._looks
                / environment.facts.steps
            )
        return math.ceil(SLICE_SECONDS * 1e9 / nanoseconds)

    @property
    def seconds_per_run(self) -> float:
        environment, speed = self.environment, self.speed
        contested = min(1, environment.rivals) if speed.explores else 0
        exploring = min(
            environment.facts.steps,
            300 * environment.arms + max(speed.explores, contested) * environment.facts.steps,
        )
        decisions, decision = environment.facts.steps + speed.measures, self._plain_nanoseconds
        decisions_made = decisions
        if self.options.in_bulk:
            facts = environment.facts
            events = (
                self.plan.checkpoints
                + len(environment.phase_ends)
                + 2 * facts.steps // self.options.batch * (self.options.batch > 1)
                + self._looks
            )
            decision = (
                0.4 * min(environment.arms, 20)
                + decision * min(1, 9 * events / facts.steps)
                + speed.arm_nanoseconds * environment.arms
            )
        elif self.plan.lockstep:
            decision = lane_nanoseconds(environment, speed)
        elif self.plan.shortcuts and speed.has_shortcut and speed.rival_nanoseconds:
            decision = lazy_nanoseconds(environment, speed) + 60 * (not self.plan.streaks)
        elif speed.is_lazy and not self.plan.streaks:
            decision = 30 + 3 * environment.arms + decision * exploring / decisions
        elif self.plan.shortcuts and speed.has_shortcut:
            # Arms that tie, as thousands do at first, are all looked at.
            decision = 40 + 4 * speed.arm_nanoseconds + 0.3 * environment.arms
            at_first = min(1, 9 * environment.arms / environment.facts.steps)
            decision += at_first * environment.arms * (1 + speed.arm_nanoseconds / 6)
            if self.plan.streaks:
                decisions = exploring + speed.measures
        chain_steps = (
            environment.horizon * environment.arms if "chain" in environment.facts.kinds else 0
        )
        fixed = 10.0 * (self.plan.checkpoints + environment.arms * len(environment.phase_ends))
        fixed += 150 * environment.laws.size * environment.is_drawn
        fixed += self._looks * self.rule.look_nanoseconds(environment.facts) if self.rule else 0
        return 1e-9 * (
            fixed
            + decisions * decision
            + decisions_made * self.options.plays * environment.sample_nanoseconds
            + _CHAIN_NANOSECONDS * chain_steps
        )

    @property
    def _looks(self) -> float:
        return len(self.rule.look_ticks(self.environment.horizon)) + 1 if self.rule else 0

    @property
    def _share_simulated(self) -> float:
        """Runs stop once the closest rival is told apart, but those on equal arms may never."""
        rule, facts = self.rule, self.environment.facts
        if not rule:
            return 1
        gaps = np.sort(self.environment.typical_laws["gap"].mean(axis=0))
        is_predictable = (
            self.plan.policy.identifies and self._looks > 1 and not self.environment.is_drawn
        )
        ratio = min(facts.largest_sd / (gaps[1] - gaps[0]), 1e9) if gaps[1] > gaps[0] else 1e9
        ticks = (30 + 50 * ratio**2) * facts.arms * facts.use_duration + self.options.delay
        ticks += facts.horizon / self._looks + facts.batch
        return rule.has_null + (min(1, ticks / facts.horizon) if is_predictable else 1)

    @property
    def _plain_nanoseconds(self) -> float:
        plays = self.options.plays
        return self.environment.arms * (self.speed.arm_nanoseconds + plays - 1) + 25 * plays

    @property
    def _run_bytes(self) -> int:
        laws = (
            self.environment.arms
            * len(self.environment.phase_ends)
            * LAW.itemsize
            * self.environment.is_drawn
        )
        return 8 * (3 * self.plan.checkpoints + 2 * self.environment.arms) + laws
