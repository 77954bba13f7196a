"""How large a finite problem is, judged from its spec before anything is allocated.

The times are rough figures for one core. They split work and set limits, and are never measured,
so that the same spec always gets the same answers.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from engine.markov.finite.priced_arms import lanes
from engine.markov.matrices import longest_stay, nonzeros
from engine.markov.model import arriving, play_options, stays_sparse
from engine.markov.problems import ControlledArm, FiniteArm, FiniteProblem, RestlessProblem
from engine.markov.work import log_combinations, steps_until
lazy from engine.markov.spec import MarkovSpec

MAX_ACTIONS = 2048
MAX_PAIRS = 2**23  # of a joint state and an action
MAX_DECISIONS = 2**27  # pairs, for each action that may have come before
MAX_SWEEP_SECONDS = 0.25
MAX_SOLVE_SECONDS = 600
MAX_SWEEPS = 10**6
MAX_KEPT_PAIRS = 2**24  # pairs times steps, where runs need the Q-values of every step
MAX_DENSE_STATES = 5000  # of a sparse arm that is written out in full
MAX_PRICED_STEPS = 1000

FLOP_SECONDS = 3e-11


def _controls(arm: FiniteArm) -> int:
    return len(arm.controls) if isinstance(arm, ControlledArm) else 1


def is_sparse(arm: FiniteArm) -> bool:
    return stays_sparse(arm.states, len(arm.matrices), sum(map(nonzeros, arm.matrices)))


@dataclass(frozen=True)
class Size:
    problem: FiniteProblem
    spec: MarkovSpec

    @cached_property
    def horizon(self) -> int | None:
        return self.spec.objective_horizon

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
        return sum(len(kind.matrices) * kind.states**2 for kind in self.kinds)

    @cached_property
    def nonzeros(self) -> int:
        """Of all `Arm.moves`, where a rested arm has one more for each state."""
        written = sum(nonzeros(matrix) for kind in self.kinds for matrix in kind.matrices)
        return written + (0 if self.restless else self.states)

    @cached_property
    def states(self) -> int:
        return sum(kind.states for kind in self.kinds)

    @cached_property
    def most_rows(self) -> int:
        """Of one `Arm.moves`."""
        return max((_controls(kind) + 1) * kind.states for kind in self.kinds)

    @cached_property
    def alias_entries(self) -> int:
        """At most: a dense table has fewer than four for each nonzero, or at most 16 in a row."""
        rows = sum((_controls(kind) + 1) * kind.states for kind in self.kinds)
        return min(self.matrix_entries + 3 * rows, 4 * self.nonzeros + 16 * rows)

    @cached_property
    def stays_sparse(self) -> bool:
        """Whether an arm is too large to write out in full, as indices and the joint problem do."""
        large = (kind for kind in self.kinds if kind.states > MAX_DENSE_STATES)
        return any(map(is_sparse, large)) and not arriving(self.problem)

    @cached_property
    def index_seconds(self) -> float:
        if self.stays_sparse:
            return 1e-6 * self.nonzeros
        seconds = 5e-8 * self.matrix_entries
        for kind in self.kinds:
            solve = 3e-5 + kind.states**3 * FLOP_SECONDS
            passes = 2 if self.discount == 1 else 1
            seconds += 1e-4 + solve * (4 * passes if self.restless else 1)
            if (controls := _controls(kind)) > 1:
                seconds += controls * kind.states * (5e-5 + 4e-10 * controls * kind.states**2)
            if arriving(self.problem):
                seconds += 3 * self.states * solve
            elif self.spec.method.index == "online" and not self.restless:
                seconds += 4 * kind.states * solve
        return seconds

    @cached_property
    def _log_states(self) -> float:
        return math.fsum(arm.copies * math.log10(arm.states) for arm in self.problem.arms)

    @cached_property
    def _log_actions(self) -> float:
        if self.plays == 1:
            return math.log10(sum(arm.copies * _controls(arm) for arm in self.problem.arms))
        return log_combinations(self.arms, self.plays) / math.log(10)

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
        if self.spec.method.optimum != "value_iteration" or self.discount == 1:
            # Slow arms take more, until Krylov's method has spanned the whole space.
            slowest = max(longest_stay(matrix) for kind in self.kinds for matrix in kind.matrices)
            sweeps = min(sweeps, max(600, min(slowest, 20 * self.pairs)))
        return 0 if self.obstacle else (self.induction_steps or sweeps) * self.sweep_seconds

    @cached_property
    def memory_bytes(self) -> float:
        joint = 0 if self.obstacle else self.pairs * (128 + 4 * self.actions + 40 * self.kept_steps)
        # Indices take one dense arm at a time. Arrivals and the joint problem keep them all.
        kept = self.matrix_entries if arriving(self.problem) or not self.obstacle else 0
        largest = max((40 + 8 * len(kind.matrices)) * kind.states**2 for kind in self.kinds)
        dense = 0 if self.stays_sparse else 8 * kept + largest
        return joint + dense + 16 * self.nonzeros + 200 * self.states + 2000 * len(self.kinds)

    @cached_property
    def kept_steps(self) -> int:
        """For how many steps a simulation keeps Q-values of their own."""
        return (self.horizon or 0) if self.spec.mode == "simulate" else 0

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
        if self.stays_sparse:
            return f"The joint problem takes no sparse arm of more than {MAX_DENSE_STATES:,} states"
        most = min(MAX_KEPT_PAIRS // self.pairs, int(MAX_SOLVE_SECONDS / 10 / self.table_seconds))
        if self.kept_steps > most:
            return (
                f"With a discount of 1, this joint problem is simulated for at most {most:,} steps"
            )
        if self.sweep_seconds > MAX_SWEEP_SECONDS:
            return "One sweep over the joint problem would take too long to repeat"
        if (self.induction_steps or 0) > self.sweep_budget:
            return (
                f"Backward induction on this problem can take at most {self.sweep_budget:,} steps"
            )
        return None

    @cached_property
    def has_horizon_bound(self) -> bool:
        return bool(self.spec.horizon) and not arriving(self.problem)

    @cached_property
    def is_classical(self) -> bool:
        """Whether the spec alone shows that an index rule is optimal, given dominant controls."""
        options = play_options(self.problem)
        is_coupled = options.plays > 1 or options.switching_cost or self.restless
        return not (is_coupled or self.horizon or self.stays_sparse)

    @cached_property
    def relies_on_bound(self) -> bool:
        """Whether there may be no optimum to judge policies by."""
        has_index = self.is_classical and all(_controls(kind) == 1 for kind in self.kinds)
        return bool(self.obstacle) and not has_index

    @cached_property
    def priced_steps(self) -> int:
        """The steps of the linear programme: those whose weight is at least 10⁻⁹."""
        return int(min(self.spec.horizon or 1, steps_until(1e-9, self.discount)))

    @cached_property
    def _lanes(self) -> int:
        return lanes(self.priced_steps, max(kind.states for kind in self.kinds))

    @cached_property
    def programme_seconds(self) -> float:
        """Some thirty Newton steps, each with a few passes over the arms and a Hessian."""
        steps, sweep = self.priced_steps, 6e-8 * self.states + 1e-8 * self.nonzeros
        sweeps = steps * (0.4 + (steps + self._lanes) / (2 * self._lanes))
        return 30 * (sweeps * sweep + 3e-4 + 2e-8 * steps**2 + FLOP_SECONDS * steps**3)

    @cached_property
    def programme_bytes(self) -> float:
        plan = 8 * (self.priced_steps + 3) * self.most_rows * (2 + self._lanes / 2)
        return plan + 48 * self.priced_steps**2 + 24 * self.nonzeros

    @cached_property
    def programme_obstacle(self) -> str | None:
        """Why no price is found for each step, if none is."""
        if (self.spec.horizon or 0) > MAX_PRICED_STEPS:
            return f"A price for each step needs a horizon of at most {MAX_PRICED_STEPS:,}"
        if self.programme_seconds > MAX_SOLVE_SECONDS:
            return "A price for each step would take too long to find"
        return None
