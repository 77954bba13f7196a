"""One case on a log: replays for the policies that learn, and weighting for those that don't."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.cases.case import Cost, NoAnswerError, Outcome, Part
from engine.cases.progress import Progress
from engine.cases.simulated import Effort, SimulatedCase
from engine.contextual import findings
from engine.contextual.evidence import Evidence, RewardLaw, compare_on_log
from engine.contextual.log import read_target
from engine.contextual.loop import GROUPS, Ledger, Timetable
from engine.contextual.off_policy import (
    Chances,
    estimate_off_policy,
    off_policy_bytes,
    off_policy_seconds,
)
from engine.contextual.policies import LinearPolicy, Target
from engine.contextual.settings import logged_setting
from engine.contextual.simulator import ContextualSimulator
from engine.contextual.spec import ContextualSpec
from engine.data.dataset import LoadDataset
from engine.metrics.comparisons import rank
from engine.metrics.declarations import REWARD, USES, Metric, Recorded
from engine.metrics.results import Action, CaseResult, PolicyResult
from engine.policies.base import StochasticPolicy
from engine.policies.baselines import Fixed, Uniform
from engine.spec.base import Policy, for_each_policy
from engine.spec.limits import Limits
from engine.spec.schema import Floats

_PER_EVENT = "reward per event"
_EVENTS = Metric(
    "replay.events",
    "run",
    "bare",
    "Events",
    "How many rows count in one replay of the log.",
    listed_as="events",
)
LOG_METRICS = (
    Metric("estimate", "run", "mean", "Reward per event", "As estimated from the log."),
    Metric(
        "replay.learning",
        "tick",
        "bare",
        "Learning",
        "The reward per event so far, as a replay goes through the log's rows.",
        _PER_EVENT,
    ),
    _EVENTS,
    Metric("off_policy.ips", "run", "mean", "IPS", unit=_PER_EVENT),
    Metric("off_policy.snips", "run", "mean", "SNIPS", unit=_PER_EVENT),
    Metric("off_policy.doubly_robust", "run", "mean", "Doubly robust", unit=_PER_EVENT),
    Metric("off_policy.effective_rows", "run", "bare", "Effective rows", "(Σw)²/Σw²."),
)
# `conclude` makes figures of what lies under this name in a policy's result, and removes it.
_WORKING = "working"
_EVENTS_SO_FAR = Metric(f"{_WORKING}.events", "tick", "bare", "Events so far")
_RESIDUALS = Metric(f"{_WORKING}.residuals", "arm", "mean", "Residuals, by group and not by arm")


class ReplaySimulator(ContextualSimulator):
    groups = GROUPS

    def recorded(self, out: Ledger) -> Recorded:
        events = out.events[:, -1:]
        mean = out.reward[:, -1:] / events.clip(min=1)
        return {
            REWARD.name: out.reward,
            USES.name: out.uses,
            _EVENTS.name: events,
            _EVENTS_SO_FAR.name: out.events,
            _RESIDUALS.name: out.groups[..., 0] - mean * out.groups[..., 1],
        }


class Weighted:
    """Stands in for the simulator of a policy that does not learn, and so needs no runs."""

    def __init__(self, chances: Chances) -> None:
        self.chances = chances

    def effort(self) -> Effort:
        return Effort(0)

    def blocks(self, runs: range, progress: Progress) -> Iterator[Recorded]:
        return iter(())

    def actions(self, run: int, first: int, count: int, progress: Progress) -> list[Action]:
        raise NoAnswerError("no_runs", "It is judged on all rows at once, and has no runs")


class LoggedCase(SimulatedCase):
    metrics = (REWARD._replace(listed_as="reward"), USES, *LOG_METRICS, _EVENTS_SO_FAR, _RESIDUALS)

    def __init__(self, spec: ContextualSpec, load_dataset: LoadDataset, limits: Limits) -> None:
        problem = spec.problem
        self.setting, self.log = logged_setting(problem, spec.horizon, load_dataset, limits)
        super().__init__(spec, self.setting.facts.horizon, limits)
        self.policies, self.arm_count = spec.policies, self.setting.facts.arms
        timetable = Timetable(spec.seed, self.ticks, problem.delay, problem.batch)
        self.simulators = for_each_policy(spec.policies, lambda own: self._judge(own, timetable))
        self.weighted = {
            number: own.chances
            for number, own in enumerate(self.simulators)
            if isinstance(own, Weighted)
        }

    def _judge(self, policy: Policy, timetable: Timetable) -> Weighted | ReplaySimulator:
        if isinstance(policy, Target):
            return Weighted(read_target(self.log, policy))
        # Building it also checks a policy that then needs no replay.
        simulator = ReplaySimulator(self.setting, policy, timetable)
        if type(policy) is Uniform:
            return Weighted(dict.fromkeys(range(self.arm_count), 1 / self.arm_count))
        if type(policy) is Fixed:
            return Weighted({int(np.ravel(policy.arm)[0]): 1.0})
        return simulator

    def outline_cost(self) -> Cost:
        if not self.weighted:
            return Cost(0, 0, 0)
        seconds = off_policy_seconds(self.log, list(self.weighted.values()))
        memory = self.setting.memory_bytes + off_policy_bytes(self.log, len(self.weighted))
        return Cost(seconds, memory, 0)

    def cost(self) -> Cost:
        cost = super().cost()
        return cost._replace(memory_bytes=max(cost.memory_bytes, self.outline_cost().memory_bytes))

    def parts(self) -> Iterator[Part]:
        return (
            part for part in super().parts() if not (part.runs and part.policy in self.weighted)
        )

    def outline(self, progress: Progress) -> CaseResult:
        result = super().outline(progress)
        result.arm_names = self.setting.arm_names()
        if not self.weighted:
            return result
        law = RewardLaw.of(self.log.rewards)
        estimates = estimate_off_policy(self.log, list(self.weighted.values()), progress)
        for number, own in zip(self.weighted, estimates, strict=True):
            policy, best = result.policies[number], own.doubly_robust
            figures = {name: _figure(getattr(own, name), law) for name in own._fields[:3]}
            _fields(policy).update(
                estimate=figures["doubly_robust"] | {"events": best.events},
                off_policy=figures | {"effective_rows": best.events},
                working={"influence": best.influence.tolist()},
            )
            policy.notes += findings.weighting_doubts(own)
        return result

    def leave_open(self, outcome: Outcome) -> None:
        for policy in outcome.result.policies:
            _fields(policy).pop(_WORKING, None)

    def conclude(self, outcome: Outcome) -> None:
        result, law = outcome.result, RewardLaw.of(self.log.rewards)
        horizon = self.setting.facts.horizon
        supported: dict[str, Evidence] = {}
        for number, policy in enumerate(result.policies):
            if not (working := _fields(policy).pop(_WORKING, None)):
                continue
            if number in self.weighted:
                estimate, influence = policy.read(["estimate"]), np.array(working["influence"])
                evidence = Evidence(estimate["mean"], math.nan, estimate["events"], influence)
            else:
                evidence = _replayed(policy, working, outcome.listed[number], law)
                policy.notes += findings.replay_doubts(
                    evidence.events, self.log, horizon, self.runs
                )
            if not policy.notes:
                supported[policy.label] = evidence
        # Weighted estimates need no runs, and a replay with one has its own note.
        result.notes = [note for note in result.notes if note.code != "single_run"]
        if len(self.weighted) < len(self.policies):
            result.notes += [findings.replay_note(self.log, horizon)]
        result.comparisons = compare_on_log(supported, law)
        if supported:
            # No comparison is clear against a policy that the log can't judge, so it stays tied.
            losses = {
                own: -supported[own].mean if own in supported else math.inf for own in self.labels
            }
            result.ranking = rank(losses, result.comparisons)
            result.ranking.by, result.ranking.lower_is_better = _PER_EVENT, False
        result.answer = findings.answer(result, list(supported), self.log, *self._sides())

    def _sides(self) -> tuple[list[str], list[str]]:
        """The labels of the policies that learn from a context, and of those that ignore it."""
        pairs = list(zip(self.labels, self.policies, strict=True))
        personal = [label for label, own in pairs if isinstance(own, LinearPolicy)]
        blind = [label for label, own in pairs if isinstance(own, StochasticPolicy)]
        return personal if self.log.features.size else [], blind


def _fields(policy: PolicyResult) -> dict[str, Any]:
    """Those that this family adds."""
    assert policy.model_extra is not None
    return policy.model_extra


def _figure(evidence: Evidence, law: RewardLaw) -> dict[str, Any]:
    if not evidence.events:
        return dict.fromkeys(("mean", "stderr", "ci95"))
    stderr = math.sqrt(evidence.variance) if evidence.events >= 2 else None
    return {"mean": evidence.mean, "stderr": stderr, "ci95": list(law.interval(evidence))}


def _replayed(
    policy: PolicyResult, working: dict[str, Any], listed: dict[str, Floats], law: RewardLaw
) -> Evidence:
    """Fill in a learning policy's figures."""
    residuals, runs = working["residuals"], len(listed["events"])
    scatter = (runs - 1) * float(np.square(residuals["stderr"] or 0).sum())
    means = np.array(residuals["mean"])
    evidence = Evidence.of_replays(listed["reward"], listed["events"], means, scatter)
    _fields(policy)["estimate"] = _figure(evidence, law) | {"events": evidence.events}
    so_far = zip(policy.read(["reward", "mean"]), working["events"], strict=True)
    _fields(policy)["replay"]["learning"] = [reward / (count or 1) for reward, count in so_far]
    return evidence
