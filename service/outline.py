"""What charts and tables know of a whole experiment, and call its cases and policies."""

import json
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, islice, product
from typing import Any, cast

from pydantic import JsonValue

from engine.metrics.declarations import Metric
from engine.metrics.results import NOT_RANKED, ArmSolution, CaseResult, PolicyResult

# Longer swept values, such as matrices, go by their number.
MAX_VALUE_LENGTH = 40
DISCOUNT = "problem.discount"
AVERAGE_REWARD = "average reward"

Setting = int | float | str
# The kind of thing that a note is about, that thing's name, and the note.
Remark = tuple[str, str, str]


class Survey:
    """What one pass over the cases finds. It keeps no case."""

    def __init__(self, cases: Iterable[CaseResult], metrics: Sequence[Metric]) -> None:
        self.fields: set[str] = set()
        """Those that some case, policy or arm's solution fills."""
        self._recorded: set[Metric] = set()
        self.nonzero: set[Metric] = set()
        self.labels: dict[tuple[int, str], None] = {}
        """Each with its place among the policies, in the order of appearance."""
        self.is_ranked = True
        self.shared_remarks: dict[Remark, None] = {}
        """Those that every case makes."""
        for number, case in enumerate(cases):
            for part in (case, *case.policies, *solved_arms(case)):
                self.fields |= {name for name, own in part if own is not None and own != []}
            # Looking for a field that no policy has is slow.
            present = [own for own in metrics if own.name.partition(".")[0] in self.fields]
            for place, policy in enumerate(case.policies):
                self.labels[place, policy.label] = None
                self._note_figures(policy, present)
            self.is_ranked &= not is_unranked(case)
            made = dict.fromkeys(remarks(case))
            self.shared_remarks = {
                own: None for own in (self.shared_remarks if number else made) if own in made
            }
        self.metrics = [own for own in metrics if own in self._recorded]
        """Those that some policy has."""

    def _note_figures(self, policy: PolicyResult, metrics: Sequence[Metric]) -> None:
        for metric in metrics:
            if metric not in self.nonzero and (figure := metric.figure(policy)) is not None:
                self._recorded.add(metric)
                if any(figure) if isinstance(figure, list) else figure:
                    self.nonzero.add(metric)


class Outline:
    """`cases` may be read from the store at each pass, and hold only the ends of their series."""

    def __init__(
        self,
        spec: Mapping[str, JsonValue],
        cases: Sequence[CaseResult],
        survey: Survey,
        whole_case: Callable[[int], CaseResult],
        is_partial: bool = False,
    ) -> None:
        self.spec = spec
        self.cases = cases
        self.whole_case = whole_case
        self.is_partial = is_partial
        self.survey = survey
        self.metrics = survey.metrics
        self.is_ranked = survey.is_ranked
        """Whether regret may be read alone."""
        self._sweep: dict[str, Any] = cast(Any, spec.get("sweep")) or {}
        self.case_count = math.prod(map(len, self._sweep.values()))
        """In the whole experiment, of which partial results may hold only the first."""
        swept = {
            path: list({json.dumps(value): value for value in values}.values())
            for path, values in self._sweep.items()
        }
        self.parameters = {path: values for path, values in swept.items() if len(values) > 1}
        """The swept paths on which cases differ, each with its values."""
        self._swept_in = cache(self._paths_into)
        self._names = self._shared_names()
        names = (self._names.get(place, label) for place, label in self.survey.labels)
        self.policy_names = list(dict.fromkeys(names))

    def _paths_into(self, place: int) -> list[str]:
        """The swept paths into the policy with that place in the results."""
        listed: Any = self.spec.get("policies") or []
        sizes = (math.prod(map(len, (own.get("vary") or {}).values())) for own in listed)
        origin = bisect_right(list(accumulate(sizes)), place)
        return [path for path in self.parameters if path.startswith(f"policies.{origin}.")]

    def _shared_names(self) -> dict[int, str]:
        """One name for each policy whose swept parameter changes its label from case to case."""
        words: dict[int, list[str]] = {}
        for place, label in self.survey.labels:
            if self._swept_in(place):
                own = label.split(" ")
                words[place] = [word for word in words.get(place, own) if word in own]
        names = {place: " ".join(own) for place, own in words.items() if own}
        others = (label for place, label in self.survey.labels if place not in names)
        uses = Counter([*names.values(), *others])
        return {
            place: f"{name} (policy {place})" if uses[name] > 1 else name
            for place, name in names.items()
        }

    def policies(self, case: CaseResult) -> dict[str, PolicyResult]:
        return {self._names.get(place, own.label): own for place, own in enumerate(case.policies)}

    def tuned(self, case: CaseResult) -> Iterator[tuple[str, dict[str, Setting], PolicyResult]]:
        """Each policy with the name of its kind, and the values that are varied or swept in it."""
        for place, (name, policy) in enumerate(self.policies(case).items()):
            values = {self.short(path): self.value(case, path) for path in self._swept_in(place)}
            if policy.variant:
                name = policy.variant.of
                values |= {key: _setting(value) for key, value in policy.variant.values.items()}
            yield name, values, policy

    @property
    def is_tuning(self) -> bool:
        return any(values for _, values, _ in self.tuned(self.cases[0]))

    @property
    def instance_paths(self) -> list[str]:
        """The swept paths that change the problem, and not one policy."""
        return [path for path in self.parameters if not re.match(r"policies\.\d+\.", path)]

    def places(self, case: CaseResult, metric: Metric, count: int) -> list[str]:
        """What to call the arms or players along a metric's axis."""
        return (
            case.arm_names if metric.axis == "arm" else [f"{metric.axis} {n}" for n in range(count)]
        )

    def _is_named(self, path: str) -> bool:
        return isinstance(self._sweep.get(path), dict)

    def settings(self, path: str, default: JsonValue = None) -> list[Any]:
        """The values that a field of the spec, or of its problem, has in some case."""
        owner, _, field = path.rpartition(".")
        if values := self._sweep.get(path):
            return list(values.values() if self._is_named(path) else values)
        holders = self.settings(owner) if owner else [self.spec]
        return [holder.get(field, default) for holder in holders]

    def planned_runs(self, case: CaseResult) -> int:
        runs: Any = case.parameters.get("runs", self.spec["runs"])
        return int(self._sweep["runs"][runs] if self._is_named("runs") else runs)

    def runs(self, case: CaseResult, policy: PolicyResult) -> int:
        """Those that its figures rest on."""
        return self.planned_runs(case) if policy.runs is None else policy.runs

    def is_finished(self, case: CaseResult) -> bool:
        # A policy that can't be simulated never has runs, so what is concluded counts too.
        if not self.is_partial or case.comparisons or case.answer:
            return True
        return all(self.runs(case, own) >= self.planned_runs(case) for own in case.policies)

    @property
    def total(self) -> str:
        """What the `reward` series sums."""
        objectives = {own == "minimize" for own in self.settings("problem.objective")}
        if len(objectives) > 1:
            return "reward or cost"
        solution = self.cases[0].solution
        return "cost" if True in objectives or (solution and solution.lower_is_better) else "reward"

    @property
    def _averages(self) -> bool:
        """Whether a null discount means average reward, and not a plain sum up to a horizon."""
        return self.spec.get("mode") != "solve" or None in self.settings("horizon")

    @property
    def weighting(self) -> str:
        """How steps count towards a value, unless they simply add up."""
        discounts = set(self.settings(DISCOUNT, 1))
        below_one, words = discounts - {None, 1}, []
        if below_one:
            factor = f"{min(below_one)}" if len(discounts) == 1 else "the case's discount"
            words.append(f"{self.total} is discounted by {factor} a step")
        if None in discounts and self._averages:
            words.append(f"the aim is the long-run {AVERAGE_REWARD} a step")
        return ", or ".join(words)

    def _is_average(self, case: CaseResult, path: str) -> bool:
        return path == DISCOUNT and case.parameters[path] is None

    def value(self, case: CaseResult, path: str) -> Setting:
        """A swept value as a number or as short text."""
        value = case.parameters[path]
        if self._is_average(case, path):
            return AVERAGE_REWARD if self._averages else "no discount"
        if isinstance(value, list | dict) and len(str(_setting(value))) > MAX_VALUE_LENGTH:
            return f"value {self.parameters[path].index(value)}"
        return _setting(value)

    def short(self, path: str) -> str:
        """The plain name of a swept path, unless another has the same."""
        names = {
            own: re.sub(r"^problem\.|^(policies\.\d+\.)?(parameters\.|decision\.)?", "", own)
            for own in self.parameters
        }
        return names[path] if list(names.values()).count(names[path]) == 1 else path

    def title(self, case: CaseResult, paths: Iterable[str] | None = None) -> str:
        return ", ".join(
            f"{self.short(path)} = " * (not (self._is_named(path) or self._is_average(case, path)))
            + str(self.value(case, path))
            for path in (self.parameters if paths is None else paths)
        )

    def titles(self) -> list[str]:
        """Of all the cases, without reading them."""
        swept = islice(product(*self._sweep.values()), len(self.cases))
        parameters = (dict(zip(self._sweep, values, strict=True)) for values in swept)
        return [self.title(CaseResult(parameters=own, policies=[])) for own in parameters]


def is_unranked(case: CaseResult) -> bool:
    """A family can say by a note that regret must not be read alone."""
    return any(note.code == NOT_RANKED for note in case.notes)


def solved_arms(case: CaseResult) -> list[ArmSolution]:
    return [*case.solution.arms, *case.solution.arrivals] if case.solution else []


def remarks(case: CaseResult) -> Iterator[Remark]:
    if case.regret_definition:
        yield "figure", "regret", case.regret_definition
    yield from (("case", "", note.message) for note in case.notes)
    yield from (("policy", own.label, note.message) for own in case.policies for note in own.notes)
    yield from (("arm", arm.name, note.message) for arm in solved_arms(case) for note in arm.notes)


def _setting(value: JsonValue) -> Setting:
    is_plain = isinstance(value, int | float | str) and not isinstance(value, bool)
    return cast(Setting, value) if is_plain else json.dumps(value, ensure_ascii=False)
