"""An experiment's life: submitted, looked up and ended.

Whatever changes an experiment or its chunks locks the experiment's row first, so that writers
cannot deadlock.
"""

import uuid
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from engine.experiment import Chunk, Experiment
from worker.store import results
from worker.store.database import NOW, Database
from worker.store.tables import ACTIVE, REMOVED, ChunkState, Status, chunks, dataset_readers, specs
from worker.store.tables import experiments as table
from worker.store.workers import LIVE_BUILDS, LIVE_SLOTS

IS_ACTIVE = sa.or_(*(table.c.status == status for status in ACTIVE))


class QueueFullError(Exception):
    pass


class DatasetGoneError(Exception):
    pass


class Idempotency(NamedTuple):
    key: str
    body_digest: str


class Record(NamedTuple):
    """An experiment as it stands."""

    number: int
    id: str
    name: str | None
    status: Status
    error: str | None
    engine_version: str
    body_digest: str | None
    created_at: float
    started_at: float | None
    finished_at: float | None
    total_seconds: float
    done_seconds: float
    leased_seconds: float
    """The estimated work that has been done in chunks that are still running."""
    is_compiling: bool
    live_slots: int
    live_builds: str | None
    now: float


_IS_LEASED = (chunks.c.state == ChunkState.LEASED) & (chunks.c.experiment_id == table.c.id)
_RECORDS = sa.select(
    *(table.c[name] for name in Record._fields if name in table.c),
    sa.select(sa.func.coalesce(sa.func.sum(chunks.c.seconds * chunks.c.share_done), 0.0))
    .where(_IS_LEASED)
    .scalar_subquery(),
    sa.exists().where(_IS_LEASED, chunks.c.is_compiling),
    LIVE_SLOTS.scalar_subquery(),
    LIVE_BUILDS.scalar_subquery(),
    NOW,
).where(table.c.status != REMOVED)
_BY_ID = _RECORDS.where(table.c.id == sa.bindparam("id"))
_ACTIVE_COUNT = sa.select(sa.func.count()).where(IS_ACTIVE)
_STILL_ACTIVE = sa.select(table.c.id, table.c.status).where(table.c.id.in_(sa.bindparam("ids")))
_SPEC = sa.select(specs.c.document).where(specs.c.experiment_id == sa.bindparam("id"))
_INSERT = table.insert().values(created_at=NOW)
_END = table.update().where(table.c.id == sa.bindparam("target"), IS_ACTIVE).values(finished_at=NOW)
_DROP_CHUNKS = chunks.delete().where(chunks.c.experiment_id == sa.bindparam("id"))
_DROP_UNDONE = _DROP_CHUNKS.where(chunks.c.state != ChunkState.DONE)


def _records(database: Database, query: sa.Executable, **parameters: object) -> list[Record]:
    return [Record(*row) for row in database.read(query, **parameters)]


def find(database: Database, experiment_id: str) -> Record | None:
    return next(iter(_records(database, _BY_ID, id=experiment_id)), None)


def find_by_key(database: Database, key: str) -> Record | None:
    return next(iter(_records(database, _RECORDS.where(table.c.idempotency_key == key))), None)


def newest(
    database: Database, status: Status | None, name: str, before: int | None, limit: int
) -> list[Record]:
    query = _RECORDS.order_by(table.c.number.desc()).limit(limit)
    if status:
        query = query.where(table.c.status == status)
    if name:
        shown = sa.func.coalesce(
            table.c.folded_name, "experiment " + sa.func.substr(table.c.id, 1, 8, type_=sa.Text)
        )
        query = query.where(shown.contains(name.casefold(), autoescape=True))
    if before is not None:
        query = query.where(table.c.number < before)
    return _records(database, query)


def active_count(database: Database) -> int:
    return int(database.scalar(_ACTIVE_COUNT))


def still_active(database: Database, ids: Collection[str]) -> set[str]:
    return {row.id for row in database.read(_STILL_ACTIVE, ids=list(ids)) if row.status in ACTIVE}


def spec_json(database: Database, experiment_id: str) -> str | None:
    document: str | None = database.scalar(_SPEC, id=experiment_id)
    return document


def submit(
    database: Database,
    experiment: Experiment,
    plan: Sequence[Chunk],
    idempotency: Idempotency | None,
    max_active: int,
) -> Record:
    """Store an experiment with its chunks. If its key is taken, give the one that has it."""
    experiment_id, name = uuid.uuid4().hex, experiment.spec.name
    document = experiment.spec.model_dump_json()
    key, body_digest = idempotency or (None, None)
    row = {"id": experiment_id, "name": name, "folded_name": name and name.casefold()}
    row |= {"idempotency_key": key, "body_digest": body_digest}
    try:
        with database.transaction() as connection:
            connection.execute(_INSERT, row | _fresh_start(experiment, plan))
            if connection.execute(_ACTIVE_COUNT).scalar_one() > max_active:
                raise QueueFullError
            owner = {"experiment_id": experiment_id}
            connection.execute(specs.insert(), owner | {"document": document})
            for dataset_id in experiment.dataset_ids:
                connection.execute(dataset_readers.insert(), owner | {"dataset_id": dataset_id})
            _insert_chunks(connection, experiment_id, plan)
            return Record._make(connection.execute(_BY_ID, {"id": experiment_id}).one())
    except sa.exc.IntegrityError as error:
        if key and (earlier := find_by_key(database, key)):
            return earlier
        raise DatasetGoneError from error


def _fresh_start(experiment: Experiment, plan: Sequence[Chunk]) -> dict[str, Any]:
    return {
        "status": Status.QUEUED,
        "engine_version": experiment.version(),
        "started_at": None,
        "served_at": 0,
        "chunks_left": len(plan),
        "total_seconds": sum(chunk.seconds for chunk in plan),
        "done_seconds": 0,
    }


def _insert_chunks(connection: sa.Connection, experiment_id: str, plan: Sequence[Chunk]) -> None:
    """The merge is one more chunk, unless there is only one, which then merges itself."""
    work = [(ChunkState.PENDING, len(plan) == 1, *chunk) for chunk in plan]
    merge = [(ChunkState.BLOCKED, True, None, 0.0, 0.0)] if len(plan) > 1 else []
    names = ("experiment_id", "number", "state", "merges", *Chunk._fields)
    rows = [(experiment_id, number, *fields) for number, fields in enumerate([*work, *merge])]
    connection.execute(chunks.insert(), [dict(zip(names, row, strict=True)) for row in rows])


def restart(database: Database, experiment_id: str, version: str, experiment: Experiment) -> bool:
    """Drop all that an engine of that other version did, and start again under this one."""
    plan = list(experiment.chunks())
    stranded = table.update().where(
        table.c.id == experiment_id, table.c.engine_version == version, IS_ACTIVE
    )
    with database.transaction() as connection:
        if not connection.execute(stranded, _fresh_start(experiment, plan)).rowcount:
            return False
        connection.execute(_DROP_CHUNKS, {"id": experiment_id})
        results.discard(connection, experiment_id)
        _insert_chunks(connection, experiment_id, plan)
    return True


def end(
    connection: sa.Connection, experiment_id: str, status: Status, error: str | None = None
) -> bool:
    """End it, unless it has ended. Its chunks go, but for those that a cancelled one has done."""
    ending = {"target": experiment_id, "status": status, "error": error}
    if not connection.execute(_END, ending).rowcount:
        return False
    is_cancelled = status == Status.CANCELLED
    connection.execute(_DROP_UNDONE if is_cancelled else _DROP_CHUNKS, {"id": experiment_id})
    if status != Status.SUCCEEDED:
        results.discard(connection, experiment_id)
    return True


def abandon(
    database: Database, experiment_id: str, status: Status, error: str | None = None
) -> bool:
    with database.transaction() as connection:
        return end(connection, experiment_id, status, error)
