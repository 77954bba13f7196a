"""The figures behind /metrics."""

import math
from itertools import accumulate
from typing import NamedTuple

import sqlalchemy as sa

from worker.store.database import NOW, Database
from worker.store.tables import ChunkState, Status, chunks, counters, experiments, workers

CHUNK_SECONDS = (0.01, 0.05, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 600.0, math.inf)

# Both databases spell this upsert the same way.
_COUNT = sa.text(
    "INSERT INTO counters (name, events, seconds) VALUES (:name, 1, :seconds) ON CONFLICT (name) "
    "DO UPDATE SET events = counters.events + 1, seconds = counters.seconds + excluded.seconds"
)


class Figures(NamedTuple):
    experiments: dict[Status, int]
    pending_chunks: int
    leased_chunks: int
    worker_slots: list[int]
    retries: int
    chunks_within: dict[float, int]
    """How many chunks took at most so many seconds."""
    chunk_seconds: float


def count_chunk(connection: sa.Connection, seconds: float) -> None:
    bound = next(bound for bound in CHUNK_SECONDS if seconds <= bound)
    connection.execute(_COUNT, {"name": f"chunk {bound}", "seconds": seconds})


def count_retry(connection: sa.Connection) -> None:
    connection.execute(_COUNT, {"name": "retry", "seconds": 0.0})


def figures(database: Database) -> Figures:
    def tally(column: sa.Column[str], values: list[str]) -> dict[str, int]:
        query = sa.select(column, sa.func.count()).where(column.in_(values)).group_by(column)
        return dict.fromkeys(values, 0) | {row[0]: row[1] for row in database.read(query)}

    statuses = tally(experiments.c.status, list(Status))
    states = tally(chunks.c.state, [ChunkState.PENDING, ChunkState.LEASED])
    live = database.read(sa.select(workers.c.slots).where(workers.c.expires_at > NOW))
    counted = database.read(counters.select())
    events = {row.name: row.events for row in counted}
    within = accumulate(events.get(f"chunk {bound}", 0) for bound in CHUNK_SECONDS)
    return Figures(
        experiments={status: statuses[status] for status in Status},
        pending_chunks=states[ChunkState.PENDING],
        leased_chunks=states[ChunkState.LEASED],
        worker_slots=[row.slots for row in live],
        retries=events.get("retry", 0),
        chunks_within=dict(zip(CHUNK_SECONDS, within, strict=True)),
        chunk_seconds=sum(row.seconds for row in counted),
    )
