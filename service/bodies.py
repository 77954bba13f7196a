"""What the API answers with, beside the engine's own results."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field

from engine.experiment import SizeEstimate
from engine.metrics.results import CaseResult, Note, Result
from service.dependencies import Parts
from worker.store.database import DISK_FULL, Database
from worker.store.datasets import DatasetRecord
from worker.store.experiments import Record
from worker.store.tables import ACTIVE, Status
from worker.store.workers import can_run, plugins_of

# It was validated when it came in. The OpenAPI document gives it the type `Spec`.
SpecDocument = Annotated[dict[str, Any], Field(title="Spec")]

NO_WORKER = "No worker is alive. The experiment will go on when one starts: `manyarms worker`"
COMPILING = "Compiling code that later experiments will reuse"


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)


def _obstacle(record: Record, database: Database) -> str | None:
    if database.is_full():
        return DISK_FULL
    if not record.live_slots:
        return NO_WORKER
    if not can_run(record.live_builds, plugins := plugins_of(record.engine_version)):
        return (
            f"No worker has this version of its plug-ins ({plugins}). The experiment will go on "
            "when one starts with the same files: `manyarms worker --plugin FILE`"
        )
    return COMPILING if record.is_compiling else None


class Links(Result):
    self: str
    spec: str
    results: str
    results_csv: str
    cancel: str


class ExperimentStatus(Result):
    id: str
    name: str | None
    status: Status
    progress: float
    """From 0 to 1."""
    eta_seconds: float | None
    """The time left at the pace so far. Null unless it is running and has made progress."""
    message: str | None
    """Why it is not moving, if that is known."""
    error: str | None
    """Why it failed."""
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    links: Links

    @classmethod
    def of(cls, record: Record, service: Parts) -> Self:
        share = (record.done_seconds + record.leased_seconds) / (record.total_seconds or 1)
        progress = 1 if record.status == Status.SUCCEEDED else min(share, 0.99)
        stalled = _obstacle(record, service.database) if record.status in ACTIVE else None
        eta = None
        if record.status == Status.RUNNING and record.started_at and progress and not stalled:
            eta = round((record.now - record.started_at) * (1 - progress) / progress, 1)
        path = f"{service.settings.path_prefix}/v1/experiments/{record.id}"
        return cls(
            id=record.id,
            name=record.name,
            status=record.status,
            progress=round(progress, 4),
            eta_seconds=eta,
            message=stalled,
            error=record.error,
            created_at=_time(record.created_at),
            started_at=_time(record.started_at) if record.started_at else None,
            finished_at=_time(record.finished_at) if record.finished_at else None,
            links=Links(
                self=path,
                spec=f"{path}/spec",
                results=f"{path}/results",
                results_csv=f"{path}/results.csv",
                cancel=f"{path}/cancel",
            ),
        )


class ExperimentList(Result):
    items: list[ExperimentStatus]
    next_page_token: str | None
    """Give it as `page_token` for the next page. Null on the last."""


class ExperimentResults(Result):
    id: str
    spec: SpecDocument
    engine_version: str
    cases: list[CaseResult]
    partial: bool
    """Whether these are only the first cases and runs. A case that lacks runs is not ranked."""


class RunPage(Result):
    """A page of one policy's runs. A family may list more of each run, such as its `winner`."""

    model_config = ConfigDict(extra="allow")

    label: str
    runs: int
    """How many there are in all."""
    offset: int
    final_regret: list[float] | None = None
    next_offset: int | None
    """Where the next page starts. Null on the last."""


class Validation(Result):
    spec: SpecDocument
    estimate: SizeEstimate


class PresetSummary(Result):
    name: str
    description: str


class PresetList(Result):
    items: list[PresetSummary]


class DatasetField(Result):
    name: str
    kind: Literal["number", "text", "time"]
    gaps: int
    """Its empty cells, and the words among numbers."""
    values: list[str]
    """The first 20 in sorted order: of a text column's values, or of the words among numbers."""
    distinct: int | None = None
    """How many values a text column has."""
    min: float | None = None
    max: float | None = None


class DatasetSummary(Result):
    id: str
    """What a `trace` arm gives as its `dataset`."""
    name: str | None
    columns: list[str]
    """Those that hold numbers."""
    rows: int
    means: list[float]
    """Of each of those without its gaps, to check that the file was read as it was meant."""
    fields: list[DatasetField]
    """Every column."""
    first_rows: list[list[str | None]]
    """As the file has them, with a cell for each field."""
    notes: list[Note]
    """What was left out of the file, and how its time was read."""
    created_at: datetime

    @classmethod
    def of(cls, record: DatasetRecord) -> Self:
        created_at = _time(record.created_at)
        return cls(id=record.id, name=record.name, created_at=created_at, **record.summary)


class DatasetList(Result):
    items: list[DatasetSummary]
    next_page_token: str | None
    """Give it as `page_token` for the next page. Null on the last."""


class Health(Result):
    status: str = "ok"


class Readiness(Result):
    """The database answers and has room, so experiments are accepted."""

    status: str = "ready"
    worker_slots: int
    """How many chunks the live workers can run at once."""
    message: str | None = None
    """What keeps accepted experiments from running, if anything does."""
