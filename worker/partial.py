"""What an experiment has computed so far, and keeping that when it is cancelled."""

from collections.abc import Iterator
from contextlib import suppress

import sqlalchemy as sa

from engine.cases.case import Outcome
from engine.metrics.results import CaseResult
from worker.store import results
from worker.store.database import Database
from worker.store.experiments import Record, abandon
from worker.store.loading import load_experiment
from worker.store.tables import ChunkState, Status, chunks, experiments
from worker.store.workers import build, can_run

_IS_DONE = (chunks.c.state == ChunkState.DONE) & (chunks.c.experiment_id == sa.bindparam("id"))
_DONE = sa.select(chunks.c.number).where(_IS_DONE).order_by(chunks.c.number)
_PAYLOAD = sa.select(chunks.c.payload).where(_IS_DONE, chunks.c.number == sa.bindparam("chunk"))
_IS_CANCELLED = (
    sa.select(experiments.c.id)
    .where(experiments.c.id == sa.bindparam("id"), experiments.c.status == Status.CANCELLED)
    .with_for_update()
)


def _can_merge(record: Record) -> bool:
    """Only the version of its family that wrote the payloads can read them."""
    return can_run(build(), record.engine_version.split()[0])


def _outcomes(database: Database, record: Record) -> Iterator[Outcome]:
    def payloads() -> Iterator[bytes]:
        for (number,) in done:
            # They go once the results are stored, and those read until then still add up.
            if payload := database.scalar(_PAYLOAD, id=record.id, chunk=number):
                yield payload

    done = database.read(_DONE, id=record.id)
    if done and _can_merge(record) and (experiment := load_experiment(database, record.id)):
        yield from experiment.merge(payloads())


def cases_so_far(database: Database, record: Record) -> Iterator[CaseResult]:
    """The first cases, of which the last few may lack runs."""
    if database.scalar(_DONE, id=record.id) is not None:
        yield from (outcome.result for outcome in _outcomes(database, record))
    else:
        with suppress(results.ResultsGoneError):
            yield from results.read_cases(database, record.id)


def cancel(database: Database, record: Record) -> None:
    """Stop it, and store what it had computed as results, which later engines can read too."""
    is_full = database.is_full()
    database.make_room()
    if not abandon(database, record.id, Status.CANCELLED) or is_full or not _can_merge(record):
        return
    for batch in results.batches(record.id, _outcomes(database, record)):
        with database.transaction() as connection:
            if not connection.scalar(_IS_CANCELLED, {"id": record.id}):
                return
            batch.insert(connection)
            if batch.is_last:
                connection.execute(chunks.delete().where(chunks.c.experiment_id == record.id))
