"""Indices, optimum and exact policy values of a finite problem."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from engine.cases.case import Cost, NoAnswerError
from engine.cases.progress import Progress, cancel_only, stages
from engine.markov.finite import programming, verdicts
from engine.markov.finite.horizon_bound import HorizonBound
from engine.markov.finite.joint import Joint
from engine.markov.finite.programming import Values
from engine.markov.finite.size import Size
from engine.markov.indices import arrivals
from engine.markov.indices.gittins import gittins_indices, restart_indices
from engine.markov.indices.parametric import superprocess_indices
from engine.markov.indices.profile import ArmIndices, index_rule_value, relaxation_bound
from engine.markov.indices.whittle import whittle_indices
from engine.markov.model import (
    Arm,
    Bandit,
    arrival_names,
    arriving,
    bandit_of,
    listed_names,
    total_weight,
)
from engine.markov.policy_base import MarkovPolicy
from engine.markov.problems import MAX_DISCOUNT, FiniteProblem, SuperprocessProblem, TaxProblem
from engine.markov.spec import MarkovSpec
from engine.markov.work import noting, remembered, valued
from engine.metrics.results import CaseResult, IndexRule, Solution
from engine.spec.base import labels_of
from engine.spec.schema import Floats

# A simulation also reports the exact value of each policy, if that takes no longer than this.
CHEAP_SECONDS = 2


class FiniteSolver:
    def __init__(self, spec: MarkovSpec, problem: FiniteProblem) -> None:
        self.spec, self.problem = spec, problem
        self.size = Size(problem, spec)
        self.sign = -1 if isinstance(problem, TaxProblem) else 1
        self.horizon_bound = HorizonBound(self)

    @cached_property
    def bandit(self) -> Bandit:
        return bandit_of(self.problem, pays_terminal=self.spec.mode == "solve")

    @cached_property
    def joint(self) -> Joint:
        if self.size.obstacle:
            raise NoAnswerError("too_large", f"{self.size.obstacle}.")
        return Joint(self.bandit)

    def _stage_seconds(self) -> list[float]:
        size = self.size
        each = self._valuing_seconds if self._values_policies else 0
        planning = (policy.planning_seconds(self) for policy in self.spec.policies)
        shared = size.index_seconds, size.solve_seconds, self.horizon_bound.seconds()
        return [*shared, *(each + extra for extra in planning)]

    @property
    def _valuing_seconds(self) -> float:
        if arriving(self.problem):
            return self.size.index_seconds
        return 0 if self.size.obstacle else self.size.solve_seconds + self.size.table_seconds

    @property
    def _values_policies(self) -> bool:
        return self.spec.mode == "solve" or self._valuing_seconds <= CHEAP_SECONDS

    def obstacle(self, policy: MarkovPolicy) -> str | None:
        return policy.obstacle(self)

    @cached_property
    def memory_bytes(self) -> float:
        own = sum(policy.memory_bytes(self) for policy in self.spec.policies)
        return self.size.memory_bytes + self.horizon_bound.memory_bytes() + own

    def cost(self) -> Cost:
        return Cost(sum(self._stage_seconds()), self.memory_bytes, 4 * self.size.states)

    @remembered
    def indices(self, progress: Progress) -> list[ArmIndices]:
        kinds = self.bandit.kinds
        if self.size.stays_sparse:
            return [ArmIndices(too_large=True)] * len(kinds)
        if self.bandit.has_arrivals and self.bandit.discount < 1:
            aware = self._ranking(progress).rates
            plain = self.active_chain_indices(cancel_only(progress, 1))
            return [ArmIndices(a, plain=p.index) for a, p in zip(aware, plain, strict=True)]
        return list(
            map(
                self._indices_of, kinds, stages(progress, [k.states**3 for k in kinds]), strict=True
            )
        )

    def _indices_of(self, kind: Arm, progress: Progress) -> ArmIndices:
        arm, discount = kind.dense(), self.bandit.discount
        if self.bandit.restless:
            found = whittle_indices(arm, discount, progress)
            if found.indexable is None and self.problem.discount == 1:
                # Over a finite horizon the average is only a proxy, so a high discount will do.
                nearly = whittle_indices(arm, MAX_DISCOUNT, cancel_only(progress, 1))
                return replace(nearly, profile=None)
            return found
        if discount == 1:
            return ArmIndices()
        online = self.spec.method.index == "online"
        ranking = cancel_only(progress) if online else progress
        if kind.controls > 1:
            indices = superprocess_indices(arm, discount, ranking)
        else:
            indices = gittins_indices(arm, discount, self.bandit.switching_cost, ranking)
        return (
            replace(indices, index=restart_indices(arm, discount, progress)) if online else indices
        )

    @remembered
    def _ranking(self, progress: Progress) -> arrivals.StateRanking:
        return arrivals.rank_states(self.bandit, progress)

    @remembered
    def active_chain_indices(self, progress: Progress) -> list[ArmIndices]:
        """Gittins indices that ignore arrivals, and whatever arms do while they wait."""
        if self.size.stays_sparse:
            return self.indices(progress)
        discount, cost = self.bandit.discount, self.bandit.switching_cost
        return [
            gittins_indices(kind.dense(), discount, cost, cancel_only(progress))
            for kind in self.bandit.kinds
        ]

    @remembered
    def index_rule(self, progress: Progress) -> IndexRule:
        if self.size.horizon:
            return verdicts.FINITE_HORIZON
        if self.size.stays_sparse:
            return verdicts.TOO_LARGE
        return verdicts.index_rule(self.bandit, self.indices(progress), self.sign < 0)

    def _relaxation_bound(self, progress: Progress) -> float | None:
        profiles = [arm.profile for arm in self.indices(progress) if arm.profile is not None]
        if self.size.horizon or len(profiles) < len(self.bandit.kinds):
            return None
        bound = relaxation_bound(self.bandit, profiles)
        rounding = 1e-13 * max(np.abs(kind.rewards).max() for kind in self.bandit.kinds)
        return 0.0 if bound is not None and abs(bound) < rounding else bound

    @remembered
    def joint_optimum(self, progress: Progress) -> tuple[Values, str]:
        joint, size = self.joint, self.size
        if steps := size.induction_steps:
            best = programming.optimally(joint)
            values = programming.backward_induction(joint, lambda step: best, steps, progress)
            return values, "backward_induction"
        return programming.optimise(joint, self.spec.method.optimum, size.sweep_budget, progress)

    def _accurate(self, values: Values) -> Values:
        scale = np.abs(self.joint.rewards).max() * total_weight(self.bandit.discount)
        if values.settled or values.error <= 1e-7 * scale:
            return values
        low, high = sorted(self.sign * (values.value + side * values.error) for side in (-1, 1))
        raise NoAnswerError(
            "not_converged",
            f"Dynamic programming did not settle in {self.size.sweep_budget:,} sweeps. "
            f"The value lies between {low:.9g} and {high:.9g}.",
        )

    @remembered
    def optimum(self, progress: Progress) -> tuple[float, float, str]:
        """The optimal value, a bound on its error, and the method."""
        by_indices = self.spec.method.optimum == "auto" or self.size.obstacle
        if by_indices and self.bandit.plays == 1 and self.index_rule(progress).optimal:
            if self.bandit.has_arrivals:
                return self._ranking(progress).value, 0, "indices"
            profiles = [arm.profile for arm in self.indices(progress) if arm.profile is not None]
            return index_rule_value(self.bandit, profiles), 0, "indices"
        values, method = self.joint_optimum(progress)
        return self._accurate(values).value, values.error, method

    def optimal_q_values(self, progress: Progress) -> Floats:
        return self._accurate(self.joint_optimum(progress)[0]).q_values

    def _value(self, policy: MarkovPolicy, progress: Progress) -> float:
        size = self.size
        if (proved := policy.proved_value(self, progress)) is not None:
            return proved
        rule = policy.rule(self, cancel_only(progress))
        if not self._values_policies:
            message = "The exact value takes a while, so only solve mode computes it."
            raise NoAnswerError("not_computed", message)
        if (ranked := rule.priorities()) and self.bandit.has_arrivals and not size.horizon:
            return arrivals.priority_value(self.bandit, ranked.playing, progress)

        joint = self.joint
        if steps := size.induction_steps:
            choosers = rule.choosers(joint, steps, cancel_only(progress))
            return programming.backward_induction(joint, choosers, steps, progress).value
        chooser = rule.chooser(joint, cancel_only(progress))
        values = programming.evaluate(joint, chooser, size.sweep_budget, progress)
        return self._accurate(values).value

    def _in_users_terms(self, value: float) -> float:
        # Adding 0 turns −0 into 0.
        return float(self.sign * value + 0)

    def solve(self, progress: Progress) -> CaseResult:
        indexing, optimising, bounding, *valuing = stages(progress, self._stage_seconds())
        problem, indices = self.problem, self.indices(indexing)
        names = listed_names(problem.arms) + arrival_names(problem)
        describe = partial(
            verdicts.arm_solution, controlled=isinstance(problem, SuperprocessProblem)
        )
        arms = list(map(describe, names, self.bandit.kinds, indices, strict=True))
        solution = Solution(
            lower_is_better=self.sign < 0,
            index_rule=self.index_rule(indexing),
            arms=arms[: len(problem.arms)],
            arrivals=arms[len(problem.arms) :],
        )
        if (relaxed := self._relaxation_bound(indexing)) is not None:
            solution.relaxation_bound = self._in_users_terms(relaxed)
        is_ranked = all(arm.index is not None for arm in indices)
        if self.bandit.plays > 1 and not self.bandit.restless and is_ranked:
            solution.separated = verdicts.is_separated(self.bandit, indices)

        result = CaseResult(solution=solution, policies=[])
        with noting(result.notes):
            value, error, solution.method = self.optimum(optimising)
            solution.optimal_value = self._in_users_terms(value)
            solution.optimal_value_error = float(error)
        if self.size.has_horizon_bound:
            [bound] = self.horizon_bound.at(np.array([self.spec.horizon]), bounding)
            solution.horizon_bound = self._in_users_terms(bound)
            result.notes += self.horizon_bound.notes(bounding)

        def value_of(policy: MarkovPolicy, stage: Progress) -> float:
            return self._in_users_terms(self._value(policy, stage))

        policies = self.spec.policies
        for label, policy, stage in zip(labels_of(policies), policies, valuing, strict=True):
            result.policies.append(valued(label, partial(value_of, policy, stage), solution))
        return result
