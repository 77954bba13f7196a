"""Removing an experiment: it is hidden at once, and its rows go in steps that stall no one."""

import math
import time

import sqlalchemy as sa

from worker.store import tables
from worker.store.database import NOW, Database, give_back_space
from worker.store.tables import REMOVED, dataset_readers, experiments

# About a megabyte each. Cases go first and in order, by which a reader notices the removal.
_STEPS = (
    (tables.chunks, 8),
    (tables.cases, 8),
    (tables.policies, 64),
    (tables.series, 10_000),
    (tables.metric_values, 10_000),
    (tables.run_values, 16),
)


def _first_rows(table: sa.Table, count: int) -> sa.Delete:
    own = table.alias()
    rows = sa.select(*own.primary_key).where(own.c.experiment_id == sa.bindparam("id"))
    rows = rows.order_by(*own.primary_key).limit(count)
    return table.delete().where(sa.tuple_(*table.primary_key).in_(rows))


_DELETES = [(_first_rows(table, count), count) for table, count in _STEPS]


def due(database: Database, keep_days: float | None) -> list[str]:
    """Those that ended too long ago, and those whose removal was cut short."""
    is_due = experiments.c.status == REMOVED
    if keep_days:
        is_due |= experiments.c.finished_at < NOW - keep_days * 86_400
    return [row.id for row in database.read(sa.select(experiments.c.id).where(is_due).limit(100))]


def remove(database: Database, experiment_id: str, until: float = math.inf) -> None:
    """If the monotonic clock passes `until` first, a sweep does the rest."""
    is_it = experiments.c.id == experiment_id
    database.make_room()
    with database.transaction() as connection:
        connection.execute(
            experiments.update().where(is_it).values(status=REMOVED, idempotency_key=None)
        )
        connection.execute(
            dataset_readers.delete().where(dataset_readers.c.experiment_id == experiment_id)
        )
        # No lease is left to write with.
        leases = tables.chunks.c.experiment_id == experiment_id, tables.chunks.c.token.is_not(None)
        connection.execute(tables.chunks.delete().where(*leases))
    while time.monotonic() < until:
        with database.transaction() as connection:
            connection.execute(sa.select(experiments.c.id).where(is_it).with_for_update())
            steps = (
                connection.execute(own, {"id": experiment_id}).rowcount == count
                for own, count in _DELETES
            )
            if not (has_more := any(steps)):
                connection.execute(experiments.delete().where(is_it))
            give_back_space(connection)
        if not has_more:
            return
        time.sleep(0.001)  # or this thread would take the database again before others wake
