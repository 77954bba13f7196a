"""Runs of a finite problem, and what their regret is measured against."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.cases.case import NoAnswerError
from engine.cases.progress import SLICE_SECONDS, Progress, cancel_only, stages
from engine.cases.saving import resume
from engine.cases.simulated import Effort
from engine.markov.finite import programming
from engine.markov.finite.loop import NO_LOG, RunState
from engine.markov.finite.rules import Rule
from engine.markov.finite.solver import FiniteSolver
from engine.markov.finite.tables import ArmTables, OptimalQ, PolicyTables
from engine.markov.finite.tie_notes import tie_notes
from engine.markov.model import arrival_names, arriving
from engine.markov.policies import GittinsRule, OptimalRule
from engine.markov.policy_base import MarkovPolicy
from engine.markov.work import AHEAD, remembered
from engine.metrics.declarations import Metric, Recorded, Runs
from engine.metrics.results import Action, CaseResult, Note
from engine.spec.base import copy_names
from engine.spec.schema import Floats, Ints

LEARNING_REGRET = Metric(
    "learning_regret",
    "tick",
    "mean",
    "Learning regret",
    "The reward's shortfall against the same rule with the true transitions, on the same draws.",
)


class ReadyRule(NamedTuple):
    """A rule with the arrays that the loop reads."""

    rule: Rule
    tables: PolicyTables
    step_seconds: float
    informed: ReadyRule | None = None


class Comparator(NamedTuple):
    """With neither a rival nor the bound, regret is what each action loses against the best."""

    definition: str
    rival: ReadyRule | None = None  # is played on the same draws
    is_bound: bool = False


class FiniteSimulator:
    def __init__(self, solver: FiniteSolver) -> None:
        self._solver, self._spec, self._size = solver, solver.spec, solver.size
        self._horizon, arrivals = solver.spec.horizon or 0, arriving(solver.problem)
        self.arm_count = self._size.arms + len(arrivals)
        most_arrivals = sum(arm.copies for arm, chance in arrivals if chance)
        self._most_arms = self._size.arms + self._horizon * most_arrivals
        self._rules: dict[MarkovPolicy, ReadyRule] = {}

        size = self._size
        moves = size.arms if size.restless else size.plays * (1 + math.log2(size.arms) / 4)
        entries = sum(arm.copies * chance + 0.2 for arm, chance in arrivals)
        self._step_seconds = 5e-9 * (2 + moves + size.plays + 8 * entries)

    def effort(self, number: int) -> Effort:
        solver, size, policy = self._solver, self._size, self._spec.policies[number]
        setup = size.index_seconds + policy.planning_seconds(solver)
        if not size.obstacle:
            setup += size.solve_seconds + max(1, size.kept_steps) * size.table_seconds
        if size.relies_on_bound or policy.needs_prices:
            setup += solver.horizon_bound.seconds(at_checkpoints=size.relies_on_bound)
        passes = 2 if size.obstacle and not size.restless else 1
        run = passes * (self._horizon * self._step_seconds + 2e-8 * size.arms)
        run += self._horizon * policy.step_seconds(solver)
        memory = solver.memory_bytes + 16 * size.alias_entries + 88 * self._most_arms
        return Effort(run, memory, 1, setup)

    @cached_property
    def _tables(self) -> ArmTables:
        solver = self._solver
        return ArmTables.of(solver.bandit, None if self._size.obstacle else solver.joint.strides)

    @remembered
    def _optimal_q(self, progress: Progress) -> OptimalQ:
        if self._size.obstacle:
            return OptimalQ()
        joint = self._solver.joint
        if steps := self._size.horizon:
            return OptimalQ.of(joint, list(programming.plans(joint, steps, progress))[::-1])
        return OptimalQ.of(joint, [self._solver.joint_optimum(progress)[0].q_values])

    @remembered
    def _comparator(self, progress: Progress) -> Comparator:
        solver, discount = self._solver, self._size.discount
        weighted = "discounted " if discount < 1 else ""
        shortfall = f"the {weighted}reward's shortfall" if solver.sign > 0 else "the excess cost"
        if not self._size.obstacle:
            values, _ = solver.joint_optimum(progress)
            if values.settled and not values.multichain:
                best = "optimal value" if discount < 1 else "bias of the optimal policy"
                definition = (
                    f"the {weighted}sum of V*(s) − Q*(s, a) over the actions taken, where V* is "
                    f"the {'optimal value of the steps left' if self._size.horizon else best}"
                )
                return Comparator(definition)
            if values.settled:
                definition = f"{shortfall} against the policy with the best average, {AHEAD}"
                return Comparator(definition, self._rule(OptimalRule(), progress))
        if solver.index_rule(progress).optimal and not self._size.restless:
            definition = f"{shortfall} against the Gittins policy, {AHEAD}"
            return Comparator(definition, self._rule(GittinsRule(), progress))
        definition = (
            f"{shortfall} against a bound on all policies over as many steps from the start"
        )
        return Comparator(definition, is_bound=True)

    def _rule(self, policy: MarkovPolicy, progress: Progress) -> ReadyRule:
        if policy not in self._rules:
            rule = policy.rule(self._solver, progress)
            self._rules[policy] = self._ready(rule, policy.step_seconds(self._solver), progress)
        return self._rules[policy]

    def _ready(self, rule: Rule, extra_seconds: float, progress: Progress) -> ReadyRule:
        if not (self._size.obstacle and (tables := rule.by_arms())):
            tables = rule.by_joint(self._solver.joint, self._size.horizon, progress)
        informed = None if (known := rule.informed()) is None else self._ready(known, 0, progress)
        return ReadyRule(rule, tables, self._step_seconds + extra_seconds, informed)

    def describe(self, result: CaseResult, ticks: Ints, progress: Progress) -> None:
        problem, comparator = self._solver.problem, self._comparator(progress)
        result.arm_names = copy_names((arm.name, arm.copies) for arm in problem.arms)
        result.arm_names += arrival_names(problem)
        result.regret_definition = comparator.definition
        if comparator.is_bound:
            message = (
                "The optimum is out of reach, so regret is the shortfall against a bound. That "
                "overstates it, by the same amount for every policy: differences between them hold."
            )
            result.notes.append(Note(code="regret_against_bound", message=message))
        if self._size.restless:
            for policy, own in zip(self._spec.policies, result.policies, strict=True):
                with suppress(NoAnswerError):  # Its runs will say why it has no rule.
                    own.notes += self._tie_notes(policy.rule(self._solver, progress), progress)

    def _tie_notes(self, rule: Rule, progress: Progress) -> Iterator[Note]:
        if ranked := rule.priorities():
            setting = self._solver.bandit, self._tables, ranked.by_arms(), self._spec.seed
            yield from tie_notes(*setting, self._horizon, progress)

    def _play(
        self, ready: ReadyRule, runs: range, ticks: Ints, log: Floats, progress: Progress
    ) -> Runs:
        optimal_q, horizon = self._optimal_q(cancel_only(progress)), int(ticks[-1])
        out = Runs.zeros(len(runs), len(ticks), self.arm_count)
        paused = RunState.start(self._most_arms, self._size.plays)
        advance, budget = ready.rule.loop(ready.tables), int(SLICE_SECONDS / ready.step_seconds) + 1
        setting = self._tables, optimal_q, self._spec.seed, runs.start, ticks
        save = resume(out, paused, ready.tables)
        while (run := int(paused.counters[0])) < len(runs):
            progress((run + int(paused.counters[1]) / horizon) / len(runs))
            advance(*setting, out, log, paused, budget)
            save()
        return out

    def _measured(
        self, policy: int, runs: range, ticks: Ints, log: Floats, progress: Progress
    ) -> Runs:
        rule = self._rule(self._spec.policies[policy], cancel_only(progress))
        _, rival, is_bound = self._comparator(cancel_only(progress))
        own, other = stages(progress, [1, rival is not None and rival is not rule])
        out = self._play(rule, runs, ticks, log, own)
        if rival is not None:
            target = out if rival is rule else self._play(rival, runs, ticks, NO_LOG, other)
            np.subtract(target.reward, out.reward, out=out.regret)
        elif is_bound:
            bounds = self._solver.horizon_bound.at(ticks, cancel_only(progress, 1))
            np.subtract(bounds, out.reward, out=out.regret)
        if self._solver.sign < 0:
            np.subtract(0, out.reward, out=out.reward)
        return out

    def simulate(self, policy: int, runs: range, ticks: Ints, progress: Progress) -> Recorded:
        out = self._measured(policy, runs, ticks, NO_LOG, progress)
        recorded = {"regret": out.regret, "reward": out.reward, "uses": out.uses}
        _, rival, is_bound = self._comparator(progress)
        if rival is None and not is_bound:
            recorded["best_arm_rate"] = out.best_arm_rate
        if informed := self._rule(self._spec.policies[policy], progress).informed:
            knowing = self._play(informed, runs, ticks, NO_LOG, cancel_only(progress, 1))
            recorded[LEARNING_REGRET.name] = knowing.reward - out.reward
        return recorded

    def actions(
        self, policy: int, run: int, first: int, count: int, progress: Progress
    ) -> list[Action]:
        """One for each play. A step's plays share its regret and the waiting arms' rewards."""
        plays, sign = self._size.plays, self._solver.sign
        start, skipped = divmod(first, plays)
        end = min(start + math.ceil((skipped + count) / plays), self._horizon)
        if start >= end:
            return []
        # A checkpoint after every step, and one before them all to subtract.
        ticks = np.arange(max(start, 1), end + 1)
        log = np.zeros((len(ticks), plays, 5))
        regret = self._measured(policy, range(run, run + 1), ticks, log, progress).regret[0]
        controlled = self._solver.problem.type == "superprocess"
        steps = zip(ticks.tolist(), np.diff(regret, prepend=0).tolist(), log.tolist(), strict=True)
        actions = [
            Action(
                t=tick - 1,
                arm=arm,
                measure=False,
                sample=sign * (paid + step[0][4] / plays) + 0,
                regret=lost / plays,
                state=state,
                control=control if controlled else None,
            )
            for tick, lost, step in steps
            if tick > start
            for arm, state, control, paid, _ in sorted(step)
        ]
        return actions[skipped : skipped + count]
