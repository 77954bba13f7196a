"""Results for people: charts as Vega-Lite, and tables to paste."""

from collections.abc import Callable, Container
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import JsonValue
from pydantic_core import from_json

from engine.metrics.results import Result
from service.charts import charts_of, draw
from service.charts.figure import colour
from service.charts.source import partial_outline, stored_outline
from service.charts.view import DEFAULT_PANELS, ChartError, View, check_choice
from service.dependencies import Parts, Readable, Service, stored_spec
from service.http_errors import Problem, documented
from service.outline import Outline
from service.tables.formats import WRITERS, Format
from service.tables.results import tables_of
from service.tables.table import Table
from service.tables.targets import targets_of
from worker.partial import cases_so_far
from worker.store.experiments import Record
from worker.store.tables import ACTIVE, Status

router = APIRouter(prefix="/v1/experiments/{id}", tags=["figures"])

REFUSALS = documented(404, 409, 422)


def _outline(service: Parts, record: Record, drawn: Container[int]) -> Outline:
    spec = from_json(stored_spec(service, record))
    if record.status == Status.SUCCEEDED:
        return stored_outline(service.database, record.id, spec)
    if outline := partial_outline(cases_so_far(service.database, record), spec, drawn):
        return outline
    if record.status in ACTIVE:
        raise Problem(409, "No figures are ready yet. Ask again shortly", {"Retry-After": "1"})
    raise Problem(409, "The experiment was cancelled before it had any figures")


def _without_series(service: Service, record: Readable) -> Outline:
    return _outline(service, record, drawn=())


Outlined = Annotated[Outline, Depends(_without_series)]
_TARGETS = "Such as `power>=0.8`. The table `target` names the first swept value that meets all."
_POLICIES = "The names of the policies to show, as the list of charts gives them. By default all."


def _tables(
    outline: Outlined,
    target: Annotated[list[str] | None, Query(description=_TARGETS, max_length=10)] = None,
    policy: Annotated[list[str] | None, Query(description=_POLICIES)] = None,
) -> Callable[..., dict[str, Table]]:
    try:
        shown = set(View(policy=policy or []).policy_names(outline))
    except ChartError as error:
        raise Problem.in_parameter("policy", str(error)) from None
    try:
        return partial(tables_of, outline, shown, targets_of(outline, target or ()))
    except ChartError as error:
        raise Problem.in_parameter("target", str(error)) from None


Tables = Annotated[Callable[..., dict[str, Table]], Depends(_tables)]


def _one_table(tables: Tables, name: str, **options: int) -> dict[str, Table]:
    try:
        if not (found := tables(only=name, **options)):
            check_choice("table", name, list(tables(limit=1)))
    except ChartError as error:
        raise Problem(422, str(error)) from None
    return found


class ChartEntry(Result):
    name: str
    title: str
    options: list[str]
    """The query parameters that change this chart."""


class PolicyStyle(Result):
    name: str
    colour: str


class ChartList(Result):
    items: list[ChartEntry]
    cases: list[str]
    """Each case's title."""
    policies: list[PolicyStyle]
    parameters: list[str]
    """The swept paths on which cases differ."""


class TableText(Result):
    name: str
    title: str
    columns: list[str]
    numeric: list[bool]
    """For each column, whether to align it to the right."""
    rows: list[list[str]]
    """The first rows, rounded for reading."""
    row_count: int


class TableList(Result):
    items: list[TableText]


@router.get("/charts", responses=REFUSALS)
def list_charts(outline: Outlined) -> ChartList:
    """The charts that these results can fill, and the values that their options take."""
    return ChartList(
        items=[
            ChartEntry(name=name, title=chart.title, options=list(chart.options))
            for name, chart in charts_of(outline).items()
        ],
        cases=outline.titles(),
        policies=[
            PolicyStyle(name=name, colour=colour(number))
            for number, name in enumerate(outline.policy_names)
        ],
        parameters=list(outline.parameters),
    )


@router.get("/charts/{chart}", responses=REFUSALS, response_model=dict[str, JsonValue])
def get_chart(
    service: Service, record: Readable, chart: str, view: Annotated[View, Query()]
) -> JSONResponse:
    """One chart as a Vega-Lite specification, with its data inside."""
    outline = _outline(service, record, drawn=view.case or range(DEFAULT_PANELS))
    try:
        return JSONResponse(draw(outline, chart, view))
    except ChartError as error:
        raise Problem(422, str(error)) from None


@router.get("/tables", responses=REFUSALS)
def list_tables(
    tables: Tables,
    limit: Annotated[int, Query(ge=1, le=10**7)] = 200,
    only: Annotated[str | None, Query(description="The name of the one table to list.")] = None,
) -> TableList:
    """Every table of these results, with up to `limit` rows each."""
    found = _one_table(tables, only, limit=limit) if only else tables(limit=limit)
    return TableList(
        items=[
            TableText(
                name=name,
                title=table.title,
                columns=list(table.columns),
                numeric=list(map(table.is_numeric, range(len(table.columns)))),
                rows=table.texts(),
                row_count=len(table.rows) + table.omitted,
            )
            for name, table in found.items()
        ]
    )


@router.get("/tables/{table}", responses=REFUSALS, response_class=PlainTextResponse)
def get_table(
    tables: Tables, table: str, form: Annotated[Format, Query(alias="format")] = "csv"
) -> str:
    """One whole table as CSV, Markdown or LaTeX."""
    return WRITERS[form](_one_table(tables, table)[table])
