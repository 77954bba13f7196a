"""The cases behind charts and tables, in memory that does not grow with their number."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_json

from engine.families import family_of
from engine.metrics.declarations import Metric
from engine.metrics.results import CaseResult
from service.outline import Outline, Survey
from worker.store.database import Database
from worker.store.results import case_count, read_case, read_cases, with_ends_only

# As JSON. The objects take about ten times as much.
KEPT_BYTES = 2**20
PARTIAL_RESULTS = 5000
COMPARISONS_PER_RESULT = 10


class StoredCases(Sequence[CaseResult]):
    """Each with only the ends of its series. The first few are kept, and the others read again."""

    def __init__(self, database: Database, experiment_id: str, metrics: Sequence[Metric]) -> None:
        self._read = partial(read_case, database, experiment_id, is_whole=False, metrics=metrics)
        self._count = case_count(database, experiment_id)
        # Every pass starts at the first case, so keeping the latest would never help.
        self._kept: dict[int, CaseResult] = {}
        self._room = KEPT_BYTES

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        number = range(self._count)[index]
        if (case := self._kept.get(number)) is None:
            case = self._read(number)
            if self._room > 0:
                self._room -= len(to_json(case))
                self._kept[number] = case
        return case


@lru_cache(maxsize=8)
def stored_survey(database: Database, experiment_id: str, metrics: tuple[Metric, ...]) -> Survey:
    """Final results never change, and a page asks for them many times over."""
    return Survey(read_cases(database, experiment_id, (), metrics), metrics)


def stored_outline(
    database: Database, experiment_id: str, spec: Mapping[str, JsonValue]
) -> Outline:
    metrics = family_of(spec).metrics
    cases = StoredCases(database, experiment_id, metrics)
    survey = stored_survey(database, experiment_id, tuple(metrics))
    return Outline(spec, cases, survey, partial(read_case, database, experiment_id))


def partial_outline(
    so_far: Iterable[CaseResult], spec: Mapping[str, JsonValue], drawn: Container[int]
) -> Outline | None:
    """Of as many first cases as fit, where only those `drawn` keep their series.

    None if nothing has a figure yet.
    """
    metrics = family_of(spec).metrics
    cases, whole, room = [], {}, PARTIAL_RESULTS
    for number, case in enumerate(so_far):
        cases.append(with_ends_only(case, metrics))
        if number in drawn:
            whole[number] = case
        room -= max(1, len(case.policies)) + len(case.comparisons) // COMPARISONS_PER_RESULT
        if room <= 0:
            break
    outline = Outline(spec, cases, Survey(cases, metrics), whole.__getitem__, is_partial=True)
    return outline if outline.metrics or "solution" in outline.survey.fields else None
