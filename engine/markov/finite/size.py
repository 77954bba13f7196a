"""How large a finite problem is, judged from its spec before anything is allocated.

The times are rough figures for one core. They split work and set limits, and are never measured,
so that the same spec always gets the same answers.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from engine.markov.model import arriving, play_options
from engine.markov.problems import ControlledArm, FiniteArm, FiniteProblem, RestlessProblem
from engine.markov.spec import Method
from engine.markov.work import steps_until

MAX_ACTIONS = 2048
MAX_PAIRS = 2**23  # of a joint state and an action
MAX_DECISIONS = 2**27  # pairs, for each action that may have come before
MAX_SWEEP_SECONDS = 0.25
MAX_SOLVE_SECONDS = 600
MAX_SWEEPS = 10**6

FLOP_SECONDS = 3e-11


def _controls(arm: FiniteArm) -> int:
    return len(arm.controls) if isinstance(arm, ControlledArm) else 1


@dataclass(frozen=True)
class Size:
    problem: FiniteProblem
    method: Method
    horizon: int | None  # of the objective

    @cached_property
    def discount(self) -> float:
        return 1 if self.problem.discount is None else self.problem.discount

    @cached_property
    def restless(self) -> bool:
        return isinstance(self.problem, RestlessProblem)

    @cached_property
    def kinds(self) -> list[FiniteArm]:
        return [*self.problem.arms, *(arm for arm, _ in arriving(self.problem))]

    @cached_property
    def arms(self) -> int:
        return sum(arm.copies for arm in self.problem.arms)

    @cached_property
    def plays(self) -> int:
        return play_options(self.problem).plays

    @cached_property
    def matrix_entries(self) -> int:
        return sum((_controls(kind) + self.restless) * kind.states**2 for kind in self.kinds)

    @cached_property
    def index_seconds(self) -> float:
        seconds = 5e-8 * self.matrix_entries
        states = sum(kind.states for kind in self.kinds)
        for kind in self.kinds:
            solve = 3e-5 + kind.states**3 * FLOP_SECONDS
            passes = 2 if self.discount == 1 else 1
            seconds += 1e-4 + solve * (4 * passes if self.restless else 1)
            if (controls := _controls(kind)) > 1:
                seconds += controls * kind.states * (5e-5 + 4e-10 * controls * kind.states**2)
            if arriving(self.problem):
                seconds += 3 * states * solve
            elif self.method.index == "online" and not self.restless:
                seconds += 4 * kind.states * solve
        return seconds

    @cached_property
    def _log_states(self) -> float:
        return math.fsum(arm.copies * math.log10(arm.states) for arm in self.problem.arms)

    @cached_property
    def _log_actions(self) -> float:
        if self.plays == 1:
            return math.log10(sum(arm.copies * _controls(arm) for arm in self.problem.arms))
        ways = [math.lgamma(n + 1) for n in (self.arms, self.plays, self.arms - self.plays)]
        return (ways[0] - ways[1] - ways[2]) / math.log(10)

    @cached_property
    def actions(self) -> int:
        return round(10 ** min(self._log_actions, 15))

    @cached_property
    def pairs(self) -> int:
        return round(10 ** min(self._log_states, 15)) * self.actions

    @cached_property
    def sweep_seconds(self) -> float:
        """One application of the Bellman operator."""
        moving = 1 if self.restless else self.plays / self.arms
        seconds = 2e-5 + 4e-9 * self.pairs
        for arm in self.problem.arms:
            product = self.pairs * (1e-9 + 2 * FLOP_SECONDS * arm.states) + 4e-6 * self.actions
            seconds += moving * arm.copies * product
        if self.plays > 1 and play_options(self.problem).switching_cost:
            seconds += self.actions * (1e-5 + 1.5e-9 * self.pairs)
        return seconds

    @cached_property
    def table_seconds(self) -> float:
        """Writing down a policy's action in every state."""
        return (self.actions + 1) * (5e-5 + 6e-9 * self.pairs)

    @cached_property
    def sweep_budget(self) -> int:
        return min(MAX_SWEEPS, int(MAX_SOLVE_SECONDS / self.sweep_seconds))

    @cached_property
    def induction_steps(self) -> int | None:
        """The horizon, without the steps that the discount leaves no trace of."""
        return self.horizon and int(min(self.horizon, steps_until(1e-30, self.discount)))

    @cached_property
    def solve_seconds(self) -> float:
        """Finding the optimum of the joint problem, or the value of one policy."""
        sweeps = min(steps_until(1e-13, self.discount), self.sweep_budget)
        if self.method.optimum != "value_iteration" or self.discount == 1:
            sweeps = min(sweeps, 600)
        return 0 if self.obstacle else (self.induction_steps or sweeps) * self.sweep_seconds

    @cached_property
    def memory_bytes(self) -> float:
        joint = 0 if self.obstacle else self.pairs * (128 + 4 * self.actions)
        return joint + 24 * self.matrix_entries + 40 * max(k.states for k in self.kinds) ** 2

    @cached_property
    def obstacle(self) -> str | None:
        """Why the joint problem is not solved, if it is not."""
        if arriving(self.problem):
            return "Arms keep arriving, so the joint problem has infinitely many states"
        if self.pairs > MAX_PAIRS:
            digits = self._log_states + self._log_actions
            count = f"{self.pairs:,}" if digits < 12 else f"about 10^{digits:.0f}"
            return (
                f"The joint problem has {count} pairs of a state and an action, "
                f"and at most {MAX_PAIRS:,} can be solved"
            )
        if self.actions > (most := min(MAX_ACTIONS, MAX_DECISIONS // self.pairs)):
            return (
                f"The joint problem has {self.actions:,} actions, "
                f"and at its size at most {most:,} can be solved"
            )
        if self.sweep_seconds > MAX_SWEEP_SECONDS:
            return "One sweep over the joint problem would take too long to repeat"
        if (self.induction_steps or 0) > self.sweep_budget:
            return (
                f"Backward induction on this problem can take at most {self.sweep_budget:,} steps"
            )
        return None
