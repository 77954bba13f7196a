"""The driver of every simulated case: it splits runs into parts, tallies them and merges those."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple, Protocol

import numpy as np

from engine.cases.case import PART_SECONDS, Cost, NoAnswerError, Outcome, Part
from engine.cases.progress import Progress
from engine.metrics.comparisons import compare, rank
from engine.metrics.declarations import Metric, Recorded
from engine.metrics.results import Action, CaseResult, Note, PolicyResult, Replay
from engine.metrics.summary import final_regret, summarised, tail_notes
from engine.metrics.tally import (
    QUANTILE_RUNS,
    Tallies,
    Tally,
    merged,
    packed_tallies,
    unpacked_tallies,
)
from engine.spec.base import BaseSpec, copy_names, labels_of
from engine.spec.checkpoints import checkpoint_ticks
from engine.spec.errors import SpecError
from engine.spec.limits import Limits
from engine.spec.schema import Floats

# To compare two policies; to set one up, tally and store it; and to store one number.
_PAIR_SECONDS, _POLICY_SECONDS, _FIGURE_SECONDS = 6e-5, 1e-3, 1e-6
_SAMPLES_A_SECOND = 500_000


class Effort(NamedTuple):
    """Estimated from the spec alone."""

    run_seconds: float
    memory_bytes: float = 0
    grain: int = 1
    """Runs are best taken in multiples of this."""
    setup_seconds: float = 0
    """Spent by each worker before its first run."""


class Simulator(Protocol):
    """One policy in one case. A run must depend on nothing but the seed and its number."""

    def effort(self) -> Effort: ...

    def blocks(self, runs: range, progress: Progress) -> Iterator[Recorded]:
        """The metrics of those runs, a few runs at a time. It may raise `NoAnswerError`."""

    def actions(self, run: int, first: int, count: int, progress: Progress) -> list[Action]:
        """Up to `count` actions of one run, from number `first` on."""


class SimulatedCase:
    """A family sets these three, and adds to `outline` and `conclude`."""

    metrics: Sequence[Metric]
    simulators: Sequence[Simulator]
    arm_count: int

    def __init__(self, spec: BaseSpec, horizon: int, limits: Limits) -> None:
        self.labels, self.runs = labels_of(spec.policies), spec.runs
        self.ticks = checkpoint_ticks(spec.checkpoints, horizon, limits)

    def outline_cost(self) -> Cost:
        return Cost(0, 0, 0)

    def outline(self, progress: Progress) -> CaseResult:
        """All of the result that needs no runs."""
        policies = [PolicyResult(label=label) for label in self.labels]
        return CaseResult(policies=policies, arm_names=copy_names([(None, self.arm_count)]))

    def conclude(self, outcome: Outcome) -> None:
        """Compare and rank the policies, once their figures are in."""
        result = outcome.result
        pairs = zip(result.policies, outcome.listed, strict=True)
        ran = [(policy, policy.regret, own) for policy, own in pairs if policy.regret]
        if ran:
            labels = [policy.label for policy, _, _ in ran]
            finals = [listed["final_regret"] for _, _, listed in ran]
            curves = [np.array(regret.mean) for _, regret, _ in ran]
            result.comparisons = compare(labels, finals, curves, self.ticks)
            losses = {label: curve[-1] for label, curve in zip(labels, curves, strict=True)}
            result.ranking = rank(losses, result.comparisons)

    def leave_open(self, outcome: Outcome) -> None:
        """In place of `conclude`, while some runs are missing."""

    def cost(self) -> Cost:
        efforts, runs, outline = (
            [own.effort() for own in self.simulators],
            self.runs,
            self.outline_cost(),
        )
        entries = {"tick": len(self.ticks), "run": 1}
        figures = sum(
            len(own.paths) * entries.get(own.axis, self.arm_count) for own in self.metrics
        )
        listed = runs * sum(bool(metric.listed_as) for metric in self.metrics)
        # Figures become Python floats, while listed values stay in arrays.
        merging = 3 * 8 * min(runs, QUANTILE_RUNS) * len(self.ticks) + 24 * runs
        merging += len(efforts) * (32 * figures + 8 * listed)
        pairs = math.comb(len(efforts), 2)
        comparing = pairs * (_PAIR_SECONDS + 5e-9 * (runs + len(self.ticks)))
        storing = len(efforts) * (_POLICY_SECONDS + _FIGURE_SECONDS * figures)
        return Cost(
            outline.cpu_seconds
            + comparing
            + storing
            + sum(own.setup_seconds + runs * own.run_seconds for own in efforts),
            max(own.memory_bytes for own in efforts) + merging + 2000 * pairs,
            outline.result_values + len(efforts) * (figures + listed) + 5 * pairs,
            sum(
                self._waiting_samples(own.run_seconds)
                for own in efforts
                if runs * own.run_seconds >= PART_SECONDS
            ),
        )

    def parts(self) -> Iterator[Part]:
        """Each policy's runs in equal ranges of about `PART_SECONDS`."""
        yield Part(0, 0, 0, self.outline_cost().cpu_seconds)
        # Or one chunk would hold the series of hundreds of cases at once.
        tallying = 4 * _FIGURE_SECONDS * len(self.ticks)
        for policy, simulator in enumerate(self.simulators):
            run_seconds, _, grain, setup_seconds = simulator.effort()
            # A worker may have to set up again, so a part is at least worth that.
            seconds, start = max(PART_SECONDS, setup_seconds), 0
            if self._waiting_samples(run_seconds) < self._samples:
                start = min(self.runs, math.ceil(QUANTILE_RUNS / grain) * grain)
                yield Part(policy, 0, start, start * run_seconds + tallying)
            grains = math.ceil((self.runs - start) / grain)
            count = min(grains, int((self.runs - start) * run_seconds / seconds) + 1)
            edges = (start + grains * part // count * grain for part in range(count))
            for first, end in pairwise([*edges, self.runs]):
                yield Part(policy, first, end - first, (end - first) * run_seconds + tallying)

    @property
    def _samples(self) -> int:
        """How many numbers a policy's quantiles are taken from."""
        return min(self.runs, QUANTILE_RUNS) * len(self.ticks)

    def _waiting_samples(self, run_seconds: float) -> int:
        """They wait in the database for the merge, unless one part has them all.

        So it gets them all where they are many for the time that they take.
        """
        seconds = min(self.runs, QUANTILE_RUNS) * run_seconds
        is_bulky = self._samples > _SAMPLES_A_SECOND * max(seconds, 1)
        return 0 if is_bulky else self._samples

    def run(self, part: Part, progress: Progress) -> bytes:
        """Tallies are packed, and all else is JSON."""
        if not part.runs:
            return self.outline(progress).model_dump_json().encode()
        try:
            tallies = reduce(merged, self._tallies(part, progress))
        except NoAnswerError as missing:
            return missing.note.model_dump_json().encode()
        for metric in self.metrics:
            if metric.name in tallies:
                tallies[metric.name].settle(metric, self.runs)
        return packed_tallies(tallies)

    def _tallies(self, part: Part, progress: Progress) -> Iterator[Tallies]:
        first = part.first_run
        for block in self.simulators[part.policy].blocks(range(first, first + part.runs), progress):
            own = (metric for metric in self.metrics if metric.name in block)
            yield {metric.name: Tally.of(metric, block[metric.name], first) for metric in own}
            first += len(next(iter(block.values())))

    def summarise(self, outputs: Iterator[tuple[Part, bytes]]) -> Outcome:
        result = CaseResult.model_validate_json(next(outputs)[1])
        result.t = self.ticks.tolist()
        outcome = Outcome(result, [{} for _ in self.labels], self.metrics)
        awaited = {part.policy for part in self.parts() if part.runs}
        for number in awaited:
            result.policies[number].runs = 0
        for number, group in groupby(outputs, key=lambda output: output[0].policy):
            policy, payloads = result.policies[number], _consecutive(group)
            if (first := next(payloads, None)) is None:
                continue
            if first.startswith(b"{"):
                if (note := Note.model_validate_json(first)) not in policy.notes:
                    policy.notes.append(note)
                awaited.remove(number)
                continue
            tallies = reduce(merged, map(unpacked_tallies, payloads), unpacked_tallies(first))
            policy.runs = max(tally.runs for tally in tallies.values())
            result.policies[number] = self._with_figures(policy, tallies, outcome.listed[number])
            if policy.runs == self.runs:
                awaited.remove(number)
        if self.runs == 1:
            message = "One run gives no standard errors or intervals. Ask for more `runs`."
            result.notes.insert(0, Note(code="single_run", message=message))
        (self.leave_open if awaited else self.conclude)(outcome)
        return outcome

    def _with_figures(
        self, outline: PolicyResult, tallies: Tallies, listed: dict[str, Floats]
    ) -> PolicyResult:
        fields = outline.model_dump()
        for metric in self.metrics:
            if tally := tallies.get(metric.name):
                *groups, name = metric.name.split(".")
                holder = reduce(lambda holder, group: holder.setdefault(group, {}), groups, fields)
                if metric.summary != "none":
                    holder[name] = summarised(metric, tally)
                if metric.listed_as:
                    listed[metric.listed_as] = np.concatenate(tally.listed)
        policy = PolicyResult(**fields)
        if policy.regret:
            policy.final_regret = final_regret(policy.regret, listed["final_regret"])
            policy.notes += tail_notes(listed["final_regret"], policy.final_regret)
        return policy

    def replay(self, policy: int, run: int, offset: int, limit: int, progress: Progress) -> Replay:
        try:
            # One action more shows whether another page follows.
            actions = self.simulators[policy].actions(run, offset, limit + 1, progress)
        except NoAnswerError as missing:
            raise SpecError.at("policies", policy, detail=str(missing)) from None
        following = offset + limit if len(actions) > limit else None
        return Replay(label=self.labels[policy], actions=actions[:limit], next_offset=following)

    def listed(self, policy: int, run: int, progress: Progress) -> dict[str, float]:
        [block] = self.simulators[policy].blocks(range(run, run + 1), progress)
        own = (metric for metric in self.metrics if metric.name in block)
        return {metric.listed_as: block[metric.name][0, -1] for metric in own if metric.listed_as}


def _consecutive(outputs: Iterator[tuple[Part, bytes]]) -> Iterator[bytes]:
    """Of one policy, up to the first run that is missing."""
    runs = 0
    for part, output in outputs:
        if part.first_run != runs:
            return
        runs += part.runs
        yield output
