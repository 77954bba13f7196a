"""Runs one policy in one environment, a block of runs at a time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from engine.arms.laws import SOURCE
from engine.cases.progress import Progress, cancel_only, stages
from engine.cases.saving import resume
from engine.cases.simulated import Effort
from engine.decisions.base import StoppingRule
from engine.decisions.metrics import Verdicts
from engine.metrics.declarations import Recorded, Runs
from engine.metrics.results import Action
from engine.numerics.structs import Packed, pack
from engine.policies.agent import Agent
from engine.policies.arrivals import Arrivals
from engine.policies.base import LearningPolicy
from engine.policies.lanes import LANES, Lanes
from engine.policies.learner import Learner
from engine.spec.errors import SpecError
from engine.spec.schema import Floats, Ints
from engine.stochastic.cost import LoopCost
from engine.stochastic.environment import Environment
from engine.stochastic.fast.group import Group
from engine.stochastic.fast.lockstep import advance_together
from engine.stochastic.fast.passes import passes_of
from engine.stochastic.loop import NO_OPTIONS, advance, advance_without_options
from engine.stochastic.plan import LoopPlan
from engine.stochastic.run import ACTION, Options, Run, RunArrays
from engine.stochastic.trial import Trial


class StochasticSimulator:
    def __init__(
        self,
        environment: Environment,
        policy: LearningPolicy,
        seed: int,
        ticks: Ints,
        runs: int,
        fast: bool = True,
        decision: StoppingRule | None = None,
    ) -> None:
        """Without `fast`, the general loop scores every arm at every step."""
        self.environment, self.seed, self.ticks, self.rule = environment, seed, ticks, decision
        if policy.decision:
            try:
                self.rule = policy.decision.prepared(environment.facts)
            except SpecError as error:
                raise error.under("decision") from None
        facts = replace(environment.facts, is_trial=self.rule is not None)
        self.policy = policy.model_copy(update={"decision": None}).prepared(facts)
        self.scale = self.policy.signal_scale(facts)
        self.plan = LoopPlan.of(environment, self.policy, self.rule, len(ticks), runs, fast)
        self.cost = LoopCost(self.plan)

    def effort(self) -> Effort:
        return self.cost.effort()

    def blocks(self, runs: range, progress: Progress) -> Iterator[Recorded]:
        plan, policy, count = self.plan, self._packed(progress), len(runs)
        # In lockstep a block is made of full groups, or is one narrower group.
        whole = count - count % LANES if plan.lockstep else count
        edges = {*range(0, whole, self.cost.block_runs), whole, count}
        for first, end in pairwise(sorted(edges)):
            problem, done = self._arrays(runs[first:end]), partial(_between, progress, first, count)
            sizes = (end - first, len(self.ticks), self.environment.arms)
            out, recorded = Runs.zeros(*sizes, order="F" if plan.lockstep else "C"), {}
            with self.policy.explaining():
                if plan.lockstep:
                    self._run_together(policy, problem, out, done)
                elif self.rule:
                    recorded = self._run_trials(self.rule, policy, problem, out, done)
                else:
                    self._run(policy, problem, out, plan.options, done)
            if self.environment.problem.measure_cost is not None:
                recorded["per_use"] = out.reward[:, -1:] / (self.ticks[-1] * plan.options.plays)
            if problem.use_duration > 1:
                out.regret[:] /= problem.use_duration
                out.reward[:] /= problem.use_duration
            yield out._asdict() | recorded

    def actions(self, run: int, first: int, count: int, progress: Progress) -> list[Action]:
        policy, options = self._packed(progress), self.plan.options._replace(log_offset=first)
        problem = self._arrays(range(run, run + 1))._replace(log=np.zeros(count, ACTION))
        out = Runs.zeros(1, len(self.ticks), self.environment.arms)
        packed, _ = self._run(policy, problem, out, options, progress)
        logged = max(0, packed["learner"]["agent"]["decisions"] * options.plays - first)
        fields = problem.log.dtype.names
        rows = problem.log[:logged].tolist()
        return [Action(**dict(zip(fields, row, strict=True))) for row in rows]

    def _packed(self, progress: Progress) -> Packed:
        self.policy.tabulate(self.environment.facts, cancel_only(progress))
        if self.rule:
            self.rule.tabulate(self.environment.facts)
        return Packed(self.policy)

    def _trial(self, packed_rule: Packed | None, runs: int) -> Trial:
        rule, facts = self.rule, self.environment.facts
        scale = rule.signal_scale(facts) if rule else self.scale
        looks = rule.look_ticks(facts.horizon) if rule else ()
        waiting = Arrivals(
            self.plan.waiting + 2 * facts.arms + 2, bool(len(self.environment.delay_law))
        )
        return Trial(packed_rule, scale, looks, waiting, Verdicts.zeros(runs, facts.arms))

    def _run(
        self, policy: Packed, problem: RunArrays, out: Runs, options: Options, done: Progress
    ) -> tuple[Packed, Trial | None]:
        """Run a block, pausing now and then to say how many runs are done."""
        plan, in_any_order = self.plan, bool(len(problem.delay_law))
        agent = Agent(self.environment.arms, options.plays, plan.shortcuts, plan.streaks)
        learner = Learner(policy, agent, self.scale, options.window, plan.waiting, in_any_order)
        rule = Packed(self.rule) if self.rule else None  # The trial holds only its address.
        trial = self._trial(rule, len(out.regret)) if options.decides or options.in_bulk else None
        run, watcher = pack(Run(problem, out, learner)), trial and pack(trial)
        loop = advance_without_options if options == NO_OPTIONS else advance
        done(0)
        save = resume(run, watcher, policy, rule)
        while not loop(run, options, watcher, self.cost.slice_decisions):
            save()
            done(run["row"] + run["learner"]["agent"]["tick"] / self.environment.horizon)
        return run, trial

    def _run_trials(
        self, rule: StoppingRule, policy: Packed, problem: RunArrays, out: Runs, done: Progress
    ) -> dict[str, Floats]:
        environment, options, runs = self.environment, self.plan.options, len(out.regret)
        own, null = stages(lambda share: done(share * runs), [1, rule.has_null])
        _, trial = self._run(policy, problem, out, options, lambda count: own(count / runs))
        assert trial
        truth = (np.broadcast_to(x, out.uses.shape) for x in environment.true_means(problem.laws))
        recorded = trial.out.recorded(rule, next(truth), next(truth), self.ticks)
        if rule.has_null:
            laws = environment.laws_of_runs(self.seed, problem.first_run, runs, rule.control)
            problem = problem._replace(laws=laws, checkpoints=self.ticks[-1:])
            unused = Runs.zeros(runs, 1, environment.arms)
            _, trial = self._run(policy, problem, unused, options, lambda count: null(count / runs))
            assert trial
            recorded["decision.false_positive"] = (trial.out.winner[:, np.newaxis] >= 0).astype(
                float
            )
        return recorded

    def _run_together(self, policy: Packed, problem: RunArrays, out: Runs, done: Progress) -> None:
        width, facts = min(LANES, len(out.regret)), self.environment.facts
        problem = problem._replace(sources=np.zeros(width * facts.arms, SOURCE))
        out = Runs(*map(np.transpose, out))
        options, waiting = self.plan.options, self.plan.waiting + self.plan.options.plays
        lanes = Lanes(policy, facts.arms, width, options.plays, options.window, waiting)
        unpacked = Group(problem, out, lanes, self.scale, self.policy.may_measure)
        methods, _owners = passes_of(unpacked, policy, options, facts.is_binary(self.scale))
        group, passes = pack(unpacked), pack(methods)
        decisions = math.ceil(4 * self.cost.slice_decisions / width)
        done(0)
        save = resume(group, policy)
        while not advance_together(group, passes, options, decisions):
            save()
            share = min(1, group["tick"] / facts.horizon) * group["is_started"]
            done(group["row"] + width * share)

    def _arrays(self, runs: range) -> RunArrays:
        environment, facts = self.environment, self.environment.facts
        has_own_chains = self.plan.options.moves and facts.use_duration > 1
        return RunArrays(
            seed=self.seed,
            first_run=runs.start,
            laws=environment.laws_of_runs(self.seed, runs.start, len(runs)),
            data=environment.data,
            sampler=environment.sampler(),
            phase_ends=environment.phase_ends,
            checkpoints=self.ticks,
            use_duration=facts.use_duration,
            sign=float(facts.sign),
            sources=np.zeros(facts.arms * (1 + has_own_chains), SOURCE),
            log=np.zeros(0, ACTION),
            delay_law=environment.delay_law,
        )


def _between(progress: Progress, before: int, runs: int, done: float) -> None:
    progress((before + done) / runs)
