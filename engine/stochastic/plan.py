"""Which loops suit a policy in an environment. That follows from the spec alone."""

import math
from typing import NamedTuple, Self

from engine.decisions.base import StoppingRule
from engine.policies.base import Speed, StochasticPolicy
from engine.policies.lanes import MOST_ARMS, MOST_ROWS
from engine.stochastic.environment import Environment
from engine.stochastic.run import Options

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
            lazily = lazy_nanoseconds(environment, speed)
            suits_lanes &= lane_nanoseconds(environment, speed) < lazily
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


def lane_nanoseconds(environment: Environment, speed: Speed) -> float:
    plays = environment.problem.plays
    return 7 * plays + environment.arms * (speed.in_lanes + 0.4 * (plays - 1))


def lazy_nanoseconds(environment: Environment, speed: Speed) -> float:
    facts, rivals = environment.facts, environment.rivals
    at_first = min(1, (64 + 9 * facts.arms) / facts.steps) * facts.arms * speed.arm_nanoseconds
    return 15 + 130 * min(1, rivals) + speed.rival_nanoseconds * rivals + at_first
