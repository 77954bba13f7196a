"""Results as rows: series by checkpoint, single runs in packed pages, and the rest as JSON."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import product, repeat
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from pydantic_core import to_json

from engine.cases.case import Outcome
from engine.metrics.declarations import Metric
from engine.metrics.results import CaseResult, PolicyResult
from engine.spec.schema import Floats
from worker.store.database import Database, Row, insert_rows
from worker.store.tables import SERIES, cases, metric_values, policies, run_values, series

PAGE_RUNS = 8192
# About a tenth of a second of inserting, for which other writers may have to wait.
BATCH_ROWS = 20_000
# A page of runs takes about as long to insert as this many rows of a series.
PAGE_ROWS = 100

Rows = list[tuple[Any, ...]]


class ResultsGoneError(Exception):
    """The experiment was deleted while its results were being read."""


class Batch:
    def __init__(self) -> None:
        self.rows: defaultdict[sa.Table, Rows] = defaultdict(list)
        self.is_last = False

    def is_full(self) -> bool:
        pages = len(self.rows[run_values])
        return sum(map(len, self.rows.values())) + PAGE_ROWS * pages >= BATCH_ROWS

    def insert(self, connection: sa.Connection) -> None:
        for table, rows in self.rows.items():
            if rows:
                insert_rows(connection, table, rows)


def batches(experiment_id: str, outcomes: Iterable[Outcome]) -> Iterator[Batch]:
    batch = Batch()
    for number, outcome in enumerate(outcomes):
        for table, rows in _case_rows((experiment_id, number), outcome):
            batch.rows[table] += rows
            if batch.is_full():
                yield batch
                batch = Batch()
    batch.is_last = True
    yield batch


def _case_rows(case_key: tuple[str, int], outcome: Outcome) -> Iterator[tuple[sa.Table, Rows]]:
    case = outcome.result
    summary = case.model_dump_json(exclude={"parameters", "policies"})
    yield cases, [(*case_key, to_json(case.parameters).decode(), summary)]
    for number, result in enumerate(case.policies):
        key, listed = (*case_key, number), outcome.listed[number]
        runs = max(map(len, listed.values()), default=0)
        policy = result.model_dump()
        columns: dict[str, Iterable[float | None]] = dict.fromkeys(SERIES, repeat(None))
        for name, holder, field in series_in(policy):
            columns[name], holder[field] = holder[field], []
        yield policies, [(*key, policy.pop("label"), runs, to_json(policy).decode())]
        yield series, list(zip(*map(repeat, key), case.t or [], *columns.values(), strict=False))
        for metric in outcome.metrics:
            if not metric.is_common and metric.figure(result) is not None:
                yield metric_values, _metric_rows(key, metric, result, case.t)
        for (name, values), first in product(listed.items(), range(0, runs, PAGE_RUNS)):
            packed = values[first : first + PAGE_RUNS].astype("<f8").tobytes()
            yield run_values, [(*key, first // PAGE_RUNS, name, packed)]


def _metric_rows(
    key: tuple[str, int, int], metric: Metric, policy: PolicyResult, ticks: list[int] | None
) -> Rows:
    means, errors = (metric.figure(policy, name) for name in ("mean", "stderr"))
    if metric.axis == "run":
        means, errors = [means], [errors]
    positions = ticks if metric.axis == "tick" and ticks else range(len(means))
    rows = zip(positions, means, errors or repeat(None), strict=False)
    return [(key[0], metric.name, *key[1:], *row) for row in rows]


def series_in(policy: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str]]:
    """For each series that a policy's result has: its column, and the dict and key that hold it."""
    for name, (*groups, field) in SERIES.items():
        holder = policy[groups[0]] if groups else policy
        if holder and holder[field] is not None:
            yield name, holder, field


def _where(table: sa.Table, *names: str) -> sa.ColumnElement[bool]:
    return sa.and_(*(table.c[name] == sa.bindparam(name) for name in ("experiment_id", *names)))


_DISCARDS = [
    table.delete().where(_where(table))
    for table in (series, metric_values, run_values, policies, cases)
]
_CASES = sa.select(sa.func.count()).where(_where(cases))
_CASE = sa.select(cases.c.parameters, cases.c.summary).where(_where(cases, "case_number"))
_POLICIES = (
    sa.select(policies.c.label, policies.c.summary)
    .where(_where(policies, "case_number"))
    .order_by(policies.c.policy_number)
)
_SERIES = (
    sa.select(*(series.c[name] for name in SERIES))
    .where(_where(series, "case_number"))
    .order_by(series.c.policy_number, series.c.t)
)
_SERIES_ENDS = _SERIES.where(
    # Naming the policies lets the primary key find each row.
    series.c.policy_number.in_(sa.bindparam("policies")),
    series.c.t.in_(sa.bindparam("ticks")),
)
_RUN_SETS = (
    sa.select(*policies.c["case_number", "policy_number", "label", "runs"], cases.c.parameters)
    .where(_where(policies), _where(cases), cases.c.case_number == policies.c.case_number)
    .order_by(policies.c.case_number, policies.c.policy_number)
)
_PAGES = (
    sa.select(run_values.c.name, run_values.c.packed)
    .where(_where(run_values, "case_number", "policy_number"))
    .where(run_values.c.page.between(sa.bindparam("first"), sa.bindparam("last")))
    .order_by(run_values.c.page, run_values.c.name)
)
_LISTED = sa.select(run_values.c.name).where(_where(run_values)).distinct().order_by("name")
_RECORDED = sa.select(metric_values.c.metric).where(_where(metric_values)).distinct()


def discard(connection: sa.Connection, experiment_id: str) -> None:
    for statement in _DISCARDS:
        connection.execute(statement, {"experiment_id": experiment_id})


def recorded_metrics(database: Database, experiment_id: str) -> set[str]:
    """Those that some policy has, beside the common ones."""
    return {name for (name,) in database.read(_RECORDED, experiment_id=experiment_id)}


def run_value_names(database: Database, experiment_id: str) -> list[str]:
    return [name for (name,) in database.read(_LISTED, experiment_id=experiment_id)]


def read_cases(
    database: Database,
    experiment_id: str,
    whole: Container[int] | None = None,
    metrics: Sequence[Metric] = (),
) -> Iterator[CaseResult]:
    """One case at a time, with no connection held in between.

    If `whole` is given, other cases have only the first and last checkpoint of their `metrics`.
    """
    for number in range(case_count(database, experiment_id)):
        yield read_case(database, experiment_id, number, whole is None or number in whole, metrics)


def case_count(database: Database, experiment_id: str) -> int:
    if not (count := database.scalar(_CASES, experiment_id=experiment_id)):
        raise ResultsGoneError
    return int(count)


def read_case(
    database: Database,
    experiment_id: str,
    number: int,
    is_whole: bool = True,
    metrics: Sequence[Metric] = (),
) -> CaseResult:
    key = {"experiment_id": experiment_id, "case_number": number}
    summaries = database.read(_POLICIES, **key)
    # Cases are deleted first, so if the case is still there, no policy was missing.
    if not (found := database.read(_CASE, **key)):
        raise ResultsGoneError
    parameters, case = found[0]
    if is_whole or len(case["t"] or []) <= 2:
        points = database.read(_SERIES, **key)
    else:
        own = [metric for metric in metrics if not metric.is_common]
        _cut_series(case, [policy for _, policy in summaries], own)
        numbers = list(range(len(summaries)))
        points = database.read(_SERIES_ENDS, policies=numbers, ticks=case["t"], **key)
    length = len(case["t"] or [])
    if len(points) != len(summaries) * length:
        raise ResultsGoneError
    return CaseResult(
        parameters=parameters, policies=list(_policies(summaries, points, length)), **case
    )


def with_ends_only(result: CaseResult, metrics: Sequence[Metric]) -> CaseResult:
    """With only the first and last checkpoint of its `metrics`."""
    if len(result.t or []) <= 2:
        return result
    case = result.model_dump()
    _cut_series(case, case["policies"], metrics)
    return CaseResult(**case)


def _cut_series(
    case: dict[str, Any], results: Sequence[dict[str, Any]], metrics: Sequence[Metric]
) -> None:
    for name in ("t", "asymptotic_bound"):
        _keep_ends(case, [name])
    for metric, policy in product(metrics, results):
        if metric.axis == "tick":
            _keep_ends(policy, metric.name.split("."))


def _keep_ends(holder: dict[str, Any], path: Sequence[str]) -> None:
    for key in path[:1] or list(holder):
        if isinstance(own := holder.get(key), dict):
            _keep_ends(own, path[1:])
        elif own and isinstance(own, list):
            holder[key] = [own[0], own[-1]]


def _policies(summaries: Sequence[Row], points: Sequence[Row], length: int) -> Iterator[Any]:
    columns = dict(zip(SERIES, zip(*points, strict=True), strict=False))
    for number, (label, policy) in enumerate(summaries):
        for name, holder, field in series_in(policy):
            holder[field] = columns[name][number * length : (number + 1) * length]
        yield {"label": label, **policy}


class RunSet(NamedTuple):
    """The runs of one policy in one case."""

    case: int
    policy: int
    label: str
    runs: int
    parameters: dict[str, Any]


def run_sets(database: Database, experiment_id: str) -> list[RunSet]:
    return [RunSet(*row) for row in database.read(_RUN_SETS, experiment_id=experiment_id)]


def find_run_set(database: Database, experiment_id: str, case: int, policy: int) -> RunSet | None:
    query = _RUN_SETS.where(policies.c.case_number == case, policies.c.policy_number == policy)
    rows = database.read(query, experiment_id=experiment_id)
    return RunSet(*rows[0]) if rows else None


def read_runs(
    database: Database, experiment_id: str, run_set: RunSet, offset: int, limit: int
) -> dict[str, Floats]:
    """What is listed of up to `limit` runs, from run `offset` on."""
    count = min(limit, run_set.runs - offset)
    if count <= 0:
        return {}
    first, skipped = divmod(offset, PAGE_RUNS)
    pages = database.read(
        _PAGES,
        experiment_id=experiment_id,
        case_number=run_set.case,
        policy_number=run_set.policy,
        first=first,
        last=(offset + count - 1) // PAGE_RUNS,
    )
    # Removal takes the cases first, so if one is left, no page was missing.
    if not database.scalar(_CASES, experiment_id=experiment_id):
        raise ResultsGoneError
    packed: dict[str, bytes] = defaultdict(bytes)
    for name, page in pages:
        packed[name] += page
    return {
        name: np.frombuffer(own, "<f8")[skipped : skipped + count] for name, own in packed.items()
    }
