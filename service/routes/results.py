"""An experiment's results, as JSON and as CSV."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from fastapi import APIRouter, Request, Response
from pydantic_core import from_json, to_json

from engine.families import family_of
from engine.metrics.results import CaseResult
from service.bodies import ExperimentResults
from service.dependencies import Readable, Service, Succeeded, stored_spec
from service.downloads import cell, csv_lines, csv_pieces, download
from service.http_errors import documented
from service.openapi import GIVES_CSV, NOT_MODIFIED
from worker.partial import cases_so_far
from worker.store.results import read_cases, recorded_metrics, series_in
from worker.store.tables import SERIES, Status

router = APIRouter(
    prefix="/v1/experiments/{id}",
    tags=["results"],
    responses=NOT_MODIFIED | documented(404, 409, 422),
)


@router.get("/results", response_model=ExperimentResults)
def get_results(request: Request, service: Service, record: Readable) -> Response:
    database, is_final = service.database, record.status == Status.SUCCEEDED

    def pieces() -> Iterator[bytes]:
        about = {"id": record.id, "engine_version": record.engine_version, "partial": not is_final}
        head = to_json(about)
        cases = read_cases(database, record.id) if is_final else cases_so_far(database, record)
        yield b'%s,"spec":%s,"cases":[' % (head[:-1], stored_spec(service, record).encode())
        for number, case in enumerate(cases):
            yield (b"," if number else b"") + to_json(case)
        yield b"]}"

    return download(request, record, "results.json", pieces())


@router.get("/results.csv", response_class=Response, responses=GIVES_CSV)
def get_results_csv(request: Request, service: Service, record: Succeeded) -> Response:
    """One row for each case, policy and checkpoint; in solve mode, for each case and policy."""

    def pieces() -> Iterator[bytes]:
        recorded = recorded_metrics(service.database, record.id)
        declared = family_of(from_json(stored_spec(service, record))).metrics if recorded else ()
        own = [
            metric
            for metric in declared
            if metric.name in recorded and metric.axis in ("tick", "run")
        ]
        more = {name: path for metric in own for name, path in metric.paths.items()}
        for number, case in enumerate(read_cases(service.database, record.id)):
            if number == 0:
                keys = ["case", *map(cell, case.parameters), "policy", "t"]
                yield csv_lines([[*keys, *SERIES, "asymptotic_bound", "value", "gap", *more]])
            yield from csv_pieces(_rows(number, case, more.values()))

    return download(request, record, "results.csv", pieces())


def _rows(
    number: int, case: CaseResult, more: Iterable[Sequence[str]]
) -> Iterator[tuple[object, ...]]:
    empty = repeat(None)
    for policy in case.policies:
        series = {name: holder[field] for name, holder, field in series_in(policy.model_dump())}
        yield from zip(
            *map(repeat, (number, *map(cell, case.parameters.values()), cell(policy.label))),
            case.t or repeat(None, 1),
            *(series.get(name, empty) for name in SERIES),
            case.asymptotic_bound or empty,
            *map(repeat, (policy.value, policy.gap)),
            *(own if isinstance(own, list) else repeat(own) for own in map(policy.read, more)),
            strict=False,
        )
