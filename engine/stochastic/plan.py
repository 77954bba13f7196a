"""Which loops suit a policy in an environment, and what they cost. It all follows from the spec."""

import math
from typing import NamedTuple, Self

import numpy as np

from engine.arms.laws import LAW
from engine.cases.progress import SLICE_SECONDS
from engine.cases.simulated import Effort
from engine.decisions.base import StoppingRule
from engine.numerics.structs import packed_bytes
from engine.policies.arrivals import SAMPLE, ring_size
from engine.policies.base import Speed, StochasticPolicy
from engine.policies.lanes import LANES, MOST_ARMS, MOST_ROWS
from engine.stochastic.environment import Environment
from engine.stochastic.run import Options

# A block's results should stay in the processor's cache until they are tallied.
_BLOCK_BYTES = 2**21
_CHAIN_NANOSECONDS = 5
_FEWEST_LANES = 16


class LoopPlan(NamedTuple):
    environment: Environment
    policy: StochasticPolicy
    speed: Speed
    checkpoints: int
    options: Options
    shortcuts: bool
    streaks: bool
    lockstep: bool
    rule: StoppingRule | None

    @classmethod
    def of(
        cls,
        environment: Environment,
        policy: StochasticPolicy,
        rule: StoppingRule | None,
        checkpoints: int,
        runs: int,
        fast: bool,
    ) -> Self:
        problem, facts = environment.problem, environment.facts
        speed, (window, forgetting) = policy.speed(facts), policy.memory()
        delay, cost = problem.delay, problem.measure_cost
        options = Options(
            plays=problem.plays,
            changes=len(environment.laws) > 1,
            moves=environment.has_paths or (len(environment.laws) > 1 and problem.use_duration > 1),
            switching_cost=problem.switching_cost,
            switching_reward=-environment.sign * problem.switching_cost,
            delay=delay if isinstance(delay, int) else math.ceil(min(delay.mean_span[0] + 1, 1e15)),
            batch=problem.batch,
            # A window that no run can fill forgets nothing.
            window=int(window) * problem.plays if window < environment.horizon else 0,
            forgetting=forgetting,
            measure_cost=cost if cost is not None and policy.may_measure else -1.0,
            decides=rule is not None,
            control=rule.control if rule else 0,
        )
        # Decisions in bulk must be alike but for their arm, and their samples arrive together.
        is_alike = (
            not (options.moves or options.switching_cost)
            and problem.use_duration == options.plays == 1
        )
        is_together = isinstance(delay, int) and (
            options.batch >= 16 or not delay + options.batch - 1 + policy.reads_samples
        )
        options = options._replace(in_bulk=fast and speed.allocates and is_alike and is_together)
        may_skip = fast and policy.may_skip() and not (rule and rule.drops_arms())
        may_skip = may_skip and options.plays == 1 and options.forgetting == 1
        streaks = may_skip and not (options.window or options.delay or options.batch > 1 or rule)
        # Without streaks, a few cheap indices are quicker to score than to skip.
        shortcuts = streaks or (may_skip and environment.arms * speed.arm_nanoseconds > 16)
        suits_lanes = (
            fast and policy.is_vectorised(facts) and _suits_lanes(options, environment, policy)
        )
        if speed.rival_nanoseconds and shortcuts and speed.has_shortcut:
            # This choice changes the draws, so it must not depend on the number of runs.
            suits_lanes &= _lane_nanoseconds(environment, speed) < _lazy_nanoseconds(
                environment, speed
            )
            shortcuts, streaks = not suits_lanes, streaks and not suits_lanes
        elif streaks and speed.has_shortcut:
            suits_lanes &= facts.steps <= 200_000 * facts.arms  # or streaks win
        lockstep = suits_lanes and runs >= _FEWEST_LANES
        return cls(
            environment, policy, speed, checkpoints, options, shortcuts, streaks, lockstep, rule
        )

    @property
    def waiting(self) -> int:
        """Room for all samples that can be on their way."""
        options, facts = self.options, self.environment.facts
        lag = options.delay + options.batch - 1
        # Their number is a sum of independent indicators, so this is never reached.
        lag = 2 * lag + 200 if len(self.environment.delay_law) else lag
        per_tick = options.plays + facts.arms * (options.measure_cost >= 0)
        return min(lag + 1, facts.horizon) * per_tick if lag else 0

    def effort(self) -> Effort:
        samples = (ring_size(self.options.window) + 2 * ring_size(self.waiting)) * SAMPLE.itemsize
        if self.lockstep:
            samples += (
                16 * LANES * ring_size(self.options.window + self.waiting + self.options.plays)
            )
        agent = 3 * 8 * 15 * self.environment.arms * (LANES if self.lockstep else 1)
        memory = samples + agent + packed_bytes(self.policy) + 2 * self.environment.data.nbytes
        grain = LANES if self.lockstep else self.speed.grain
        return Effort(
            self.seconds_per_run * self._share_simulated,
            memory + 3 * self.block_runs * self._run_bytes,
            grain,
        )

    @property
    def block_runs(self) -> int:
        lanes = LANES if self.lockstep else 1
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
                self.checkpoints
                + len(environment.phase_ends)
                + 2 * facts.steps // self.options.batch * (self.options.batch > 1)
                + self._looks
            )
            decision = (
                0.4 * min(environment.arms, 20)
                + decision * min(1, 9 * events / facts.steps)
                + speed.arm_nanoseconds * environment.arms
            )
        elif self.lockstep:
            decision = _lane_nanoseconds(environment, speed)
        elif self.shortcuts and speed.has_shortcut and speed.rival_nanoseconds:
            decision = _lazy_nanoseconds(environment, speed) + 60 * (not self.streaks)
        elif speed.is_lazy and not self.streaks:
            decision = 30 + 3 * environment.arms + decision * exploring / decisions
        elif self.shortcuts and speed.has_shortcut:
            # Arms that tie, as thousands do at first, are all looked at.
            decision = 40 + 4 * speed.arm_nanoseconds + 0.3 * environment.arms
            at_first = min(1, 9 * environment.arms / environment.facts.steps)
            decision += at_first * environment.arms * (1 + speed.arm_nanoseconds / 6)
            if self.streaks:
                decisions = exploring + speed.measures
        chain_steps = (
            environment.horizon * environment.arms if "chain" in environment.facts.kinds else 0
        )
        fixed = 10.0 * (self.checkpoints + environment.arms * len(environment.phase_ends))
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
            self.policy.identifies and self._looks > 1 and not self.environment.is_drawn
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
        return 8 * (3 * self.checkpoints + 2 * self.environment.arms) + laws


def _suits_lanes(options: Options, environment: Environment, policy: StochasticPolicy) -> bool:
    rows = options.window + (options.delay + options.batch) * options.plays
    if environment.arms > MOST_ARMS or rows > MOST_ROWS:
        return False
    # Only the general loop keeps idle chains up to date.
    if "chain" in environment.facts.kinds and environment.horizon * environment.arms >= 10**7:
        return False
    if options.switching_cost or options.measure_cost >= 0 or options.decides:
        return False
    if len(environment.delay_law) or (options.moves and options.plays > 1):
        return False
    is_timed = options.moves or options.delay or options.batch > 1
    return environment.problem.use_duration == 1 or not (
        options.changes or (policy.may_measure and is_timed)
    )


def _lane_nanoseconds(environment: Environment, speed: Speed) -> float:
    plays = environment.problem.plays
    return 7 * plays + environment.arms * (speed.in_lanes + 0.4 * (plays - 1))


def _lazy_nanoseconds(environment: Environment, speed: Speed) -> float:
    facts, rivals = environment.facts, environment.rivals
    at_first = min(1, (64 + 9 * facts.arms) / facts.steps) * facts.arms * speed.arm_nanoseconds
    return 15 + 130 * min(1, rivals) + speed.rival_nanoseconds * rivals + at_first
