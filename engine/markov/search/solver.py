"""Indices, optimum and exact policy values of a search."""

import math
from functools import cached_property, partial
from itertools import islice

from engine.case import Cost, Pulse
from engine.markov.finite.verdicts import FINITE_HORIZON
from engine.markov.problems import SearchProblem
from engine.markov.search import optimum, policies
from engine.markov.search.model import Look, Search, modes_of
from engine.markov.search.policies import LEAST_MASS, Searcher, walk
from engine.markov.spec import (
    GittinsRule,
    LookaheadRule,
    MarkovSpec,
    MyopicRule,
    OptimalRule,
    RoundRobinRule,
    SwitchingIndexRule,
    UniformRule,
)
from engine.markov.work import NoAnswerError, held, noting, remembered, stages, steps_until, valued
from engine.results import ArmSolution, CaseResult, IndexRule, SearchPlan, Solution
from engine.schema import Floats
from engine.spec import Policy, labels_of

PLAN_STEPS = 100
MAX_VALUE_SECONDS = 120


class SearchSolver:
    def __init__(self, spec: MarkovSpec, problem: SearchProblem) -> None:
        self.spec, self.problem, self._horizon = spec, problem, spec.objective_horizon
        self.cells, modes, sensors = len(problem.prior), modes_of(problem), problem.sensors
        ways = [math.lgamma(n + 1) for n in (self.cells, sensors, self.cells - sensors)]
        self._log_looks = ways[0] - ways[1] - ways[2] + sensors * math.log(len(modes))
        # Looking everywhere in turn ends a search in about this many steps.
        rate = min(min(mode.detection) for mode in modes) * sensors / self.cells
        self.lifetime = steps_until(LEAST_MASS, 1 - rate)
        summed = steps_until(LEAST_MASS * (1 - problem.discount) or 1, problem.discount)
        self._summed_steps = int(min(summed, self._horizon or math.inf))

    @cached_property
    def search(self) -> Search:
        return Search.of(self.problem)

    @cached_property
    def index_rule(self) -> IndexRule:
        problem = self.problem
        couplings = {
            "a moving target": problem.movement,
            "a switching cost": problem.switching_cost,
            "several sensors": problem.sensors > 1,
            "modes of different cost": len({mode.cost for mode in modes_of(problem)}) > 1,
        }
        if self._horizon:
            return FINITE_HORIZON
        if causes := " and ".join(cause for cause, holds in couplings.items() if holds):
            reason = (
                f"With {causes} the cells are no classical bandit, so the index is a heuristic."
            )
            return IndexRule(optimal=False, reason=reason)
        reason = (
            "With unnormalised beliefs each cell is a rested arm whose rewards only fall, so its "
            "Gittins index is p·q and the highest is optimal."
        )
        return IndexRule(optimal=True, reason=reason)

    def _plans_fit(self, steps: int, copies: int = 1) -> bool:
        """Whether that many copies of the beliefs after every plan of that length fit a layer."""
        room = math.log(optimum.MAX_LAYER / copies / self.cells)
        return steps * max(self._log_looks, 1e-3) <= room

    def obstacle(self, policy: Policy) -> str | None:
        """Why the policy is too large to compute, if it is."""
        if isinstance(policy, LookaheadRule) and policy.steps > 1:
            fits = self._plans_fit(policy.steps)
            return None if fits else f"There are too many plans of {policy.steps} steps to compare"
        if isinstance(policy, OptimalRule) and not self.index_rule.optimal:
            fits = self._plans_fit(1, optimum.WIDTHS[0])
            return None if fits else "There are too many ways to look for the best plan to be found"
        return None

    def step_seconds(self, policy: Policy) -> float:
        seconds = 4e-5 + self.cells * (1e-7 + 3e-10 * self.cells * bool(self.problem.movement))
        if isinstance(policy, LookaheadRule) and policy.steps > 1 and not self.obstacle(policy):
            plans = math.exp(policy.steps * self._log_looks)
            seconds += 3e-5 * policy.steps + plans * (1e-8 + 3e-10 * self.cells)
        return seconds * (4 if isinstance(policy, SwitchingIndexRule) else 1)

    def _value_seconds(self, policy: Policy) -> float:
        return min(self._summed_steps, self.lifetime) * self.step_seconds(policy)

    @property
    def optimum_seconds(self) -> float:
        return 0 if self.index_rule.optimal or self.obstacle(OptimalRule()) else optimum.SECONDS

    def _stage_seconds(self) -> list[float]:
        values = map(self._value_seconds, (GittinsRule(), *self.spec.policies))
        first, *others = (seconds * (seconds <= MAX_VALUE_SECONDS) for seconds in values)
        return [first + self.optimum_seconds, *others]

    def cost(self) -> Cost:
        memory = 24 * self.cells**2 * bool(self.problem.movement) + 64 * optimum.MAX_LAYER
        plans = len(self.spec.policies) * PLAN_STEPS * (2 * self.problem.sensors + 1)
        return Cost(sum(self._stage_seconds()), memory, 2 * self.cells + plans)

    @remembered
    def _best_plan(self, pulse: Pulse) -> optimum.Plan:
        return optimum.best_plan(self.search, self._horizon, pulse)

    def _proved_plan(self, pulse: Pulse) -> optimum.Plan:
        if obstacle := self.obstacle(OptimalRule()):
            raise NoAnswerError("too_large", f"{obstacle}.")
        if optimum.is_proved(plan := self._best_plan(pulse)):
            return plan
        raise NoAnswerError(
            "too_large",
            "There are too many good plans to prove one of them best. The optimal value lies "
            f"between {plan.low:.9g} and {plan.high:.9g}.",
        )

    def searcher(self, policy: Policy, pulse: Pulse) -> Searcher:
        search, horizon = self.search, self._horizon
        if obstacle := self.obstacle(policy):
            raise NoAnswerError("too_large", f"{obstacle}.")
        match policy:
            case MyopicRule() | LookaheadRule(steps=1):
                return partial(policies.myopic, search)
            case LookaheadRule(steps=steps):
                return lambda step, *state: policies.lookahead(
                    search, min(steps, horizon - step) if horizon else steps, *state
                )
            case SwitchingIndexRule():
                return partial(policies.switching_index, search)
            case RoundRobinRule():
                return partial(policies.round_robin, search)
            case UniformRule():
                return lambda step, belief, in_play: None
            case OptimalRule() if not self.index_rule.optimal:
                return partial(self._follow, self._proved_plan(pulse).looks)
        return partial(policies.gittins, search)

    def _follow(self, looks: list[Look], step: int, belief: Floats, in_play: Floats) -> Look:
        """A plan ends where the rest can no longer change its value."""
        if step < len(looks):
            return looks[step]
        return policies.myopic(self.search, step, belief, in_play)

    def _value(self, policy: Policy, pulse: Pulse) -> float:
        too_long = NoAnswerError("too_large", "The search lasts too many steps to add them all up.")
        if self._value_seconds(policy) > MAX_VALUE_SECONDS:
            raise too_long
        most = MAX_VALUE_SECONDS / self.step_seconds(policy)
        steps = walk(self.search, self.searcher(policy, held(pulse)))
        value, weight, expected = 0.0, 1.0, min(self._summed_steps, self.lifetime)
        for number, step in enumerate(islice(steps, self._summed_steps)):
            if number > most:
                raise too_long
            pulse(min(1, number / expected))
            value, weight = value + weight * step.gain, weight * self.search.discount
        return value

    def _opening(self, policy: Policy, pulse: Pulse) -> SearchPlan:
        length, steps = min(PLAN_STEPS, self._horizon or PLAN_STEPS), []
        for step in islice(walk(self.search, self.searcher(policy, pulse)), length):
            pulse(1)
            steps.append(step)
        looks = [step.look for step in steps if step.look]
        return SearchPlan(
            cells=[look.cells.tolist() for look in looks] or None,
            modes=[look.modes.tolist() for look in looks] or None,
            found=[max(0, 1 - step.mass) for step in steps],
        )

    def _cell_solutions(self) -> list[ArmSolution]:
        search = self.search
        indices = policies.look_rates(search, search.prior).max(axis=0).tolist()
        cells = [ArmSolution(name=f"cell {n}", index=index) for n, index in enumerate(indices)]
        if search.switching_cost and search.discount < 1:
            rates = policies.switching_rates(search, search.prior).max(axis=0)
            for cell, rate in zip(cells, rates.tolist(), strict=True):
                cell.switching_index = [rate]
        return cells

    def solve(self, pulse: Pulse) -> CaseResult:
        optimising, *valuing = stages(pulse, self._stage_seconds())
        solution = Solution(index_rule=self.index_rule, arms=self._cell_solutions())
        result = CaseResult(solution=solution, policies=[])
        with noting(result.notes):
            if self.index_rule.optimal:
                solution.optimal_value = self._value(GittinsRule(), optimising)
                solution.optimal_value_error, solution.method = 0, "indices"
            else:
                _, low, high = self._proved_plan(optimising)
                solution.optimal_value, solution.optimal_value_error = low, high - low
                solution.method = "branch_and_bound"
        listed = self.spec.policies
        for label, policy, stage in zip(labels_of(listed), listed, valuing, strict=True):
            result.policies.append(
                own := valued(label, partial(self._value, policy, stage), solution)
            )
            with noting(own.notes):
                own.plan = self._opening(policy, held(stage, 1))
        return result
