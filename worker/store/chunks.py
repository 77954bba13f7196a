"""Leases on chunks. A write counts only if it bears the token of the chunk's current lease."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from engine.cases.case import Outcome
from engine.version import blas_kernels
from worker.store import counters, results
from worker.store.database import NOW, Database
from worker.store.experiments import IS_ACTIVE, end
from worker.store.tables import ChunkState, Status, chunks, experiments, saved_runs
from worker.store.workers import is_ours


class LeaseLostError(Exception):
    """The experiment was cancelled, deleted or restarted, or the chunk went to another worker."""


class Claim(NamedTuple):
    experiment_id: str
    number: int
    token: str
    parts: bytes | None
    merges: bool
    seconds: float
    crashes: int

    @property
    def fence(self) -> dict[str, object]:
        return {"owner": self.experiment_id, "chunk": self.number, "holder": self.token}


_OWNER = sa.bindparam("owner", type_=sa.String)
_EXPIRY = NOW + sa.bindparam("lease_seconds", type_=sa.Double)
_HELD = sa.and_(
    chunks.c.experiment_id == _OWNER,
    chunks.c.number == sa.bindparam("chunk"),
    chunks.c.token == sa.bindparam("holder"),
)


def _next_pending(owner: sa.ColumnElement[str]) -> sa.ScalarSelect[object]:
    pending = chunks.alias()
    query = sa.select(pending.c.number).order_by(pending.c.turn, pending.c.number).limit(1)
    query = query.where(pending.c.state == ChunkState.PENDING, pending.c.experiment_id == owner)
    return query.scalar_subquery()


@cache
def _next_in_turn(locks: bool) -> sa.Select[str]:
    """Experiments take turns, new ones first, so that a small one does not wait for a large one."""
    query = sa.select(experiments.c.id).where(IS_ACTIVE, is_ours())
    query = query.where(_next_pending(experiments.c.id).is_not(None))
    query = query.where(experiments.c.id.not_in(sa.bindparam("passed_over")))
    query = query.order_by(experiments.c.served_at, experiments.c.number).limit(1)
    return query.with_for_update(skip_locked=True) if locks else query


_LOCK = sa.select(experiments.c.id).where(experiments.c.id == _OWNER).with_for_update()
_UPDATE_OWNER = experiments.update().where(experiments.c.id == _OWNER)
# Turns must differ even within one tick of the clock, which in SQLite is a millisecond.
_AFTER_LAST_TURN = (
    sa.select(sa.func.max(experiments.c.served_at) + 1e-6)
    .where(IS_ACTIVE)
    .correlate(None)
    .scalar_subquery()
)
_SERVE = _UPDATE_OWNER.values(
    status=Status.RUNNING,
    engine_version=experiments.c.engine_version
    + sa.case((experiments.c.started_at.is_(None), f" {blas_kernels()}"), else_=""),
    served_at=sa.case((_AFTER_LAST_TURN > NOW, _AFTER_LAST_TURN), else_=NOW),
    started_at=sa.func.coalesce(experiments.c.started_at, NOW),
)
_LEASE = (
    chunks.update()
    .where(chunks.c.experiment_id == _OWNER, chunks.c.number == _next_pending(_OWNER))
    .values(state=ChunkState.LEASED, expires_at=_EXPIRY, share_done=0, is_compiling=False)
    .returning(*(chunks.c[name] for name in Claim._fields))
)
_UPDATE_HELD = chunks.update().where(_HELD)
_RENEW = _UPDATE_HELD.values(expires_at=_EXPIRY)
_IS_HELD = sa.select(chunks.c.number).where(_HELD)
_COUNT_DOWN = _UPDATE_OWNER.values(
    chunks_left=experiments.c.chunks_left - 1,
    done_seconds=experiments.c.done_seconds + sa.bindparam("seconds"),
).returning(experiments.c.chunks_left)
_UNBLOCK = (
    chunks.update()
    .where(chunks.c.state == ChunkState.BLOCKED, chunks.c.experiment_id == _OWNER)
    .values(state=ChunkState.PENDING)
)
_PAYLOAD = sa.select(chunks.c.payload).where(
    chunks.c.experiment_id == _OWNER,
    chunks.c.number == sa.bindparam("earlier"),
    sa.select(chunks.c.number).where(_HELD).correlate(None).exists(),
)
_IS_SAVED = (saved_runs.c.experiment_id == _OWNER) & (saved_runs.c.number == sa.bindparam("chunk"))
_SAVED, _DROP_SAVED = (
    sa.select(saved_runs.c.state).where(_IS_SAVED),
    saved_runs.delete().where(_IS_SAVED),
)


def any_pending(database: Database, passed_over: Sequence[str] = ()) -> bool:
    return database.scalar(_next_in_turn(locks=False), passed_over=passed_over) is not None


def claim_next(
    database: Database, lease_seconds: float, passed_over: Sequence[str] = ()
) -> Claim | None:
    """Lease the next chunk in turn. Experiments that are locked just now are passed over."""
    with database.transaction() as connection:
        owner = connection.scalar(_next_in_turn(locks=True), {"passed_over": passed_over})
        if owner is None:
            return None
        lease = {"owner": owner, "token": uuid.uuid4().hex, "lease_seconds": lease_seconds}
        row = connection.execute(_LEASE, lease).first()
        if row is None:
            return None
        connection.execute(_SERVE, {"owner": owner})
        return Claim(*row)


def renew(
    database: Database,
    claim: Claim,
    lease_seconds: float,
    share_done: float,
    is_compiling: bool = False,
) -> bool:
    renewal = claim.fence | {"lease_seconds": lease_seconds, "share_done": share_done}
    renewal["is_compiling"] = is_compiling
    with database.transaction() as connection:
        return connection.execute(_RENEW, renewal).rowcount > 0


@contextmanager
def _fenced(database: Database, claim: Claim) -> Iterator[sa.Connection]:
    """A transaction throughout which the lease is held."""
    with database.transaction() as connection:
        connection.execute(_LOCK, claim.fence)
        if connection.scalar(_IS_HELD, claim.fence) is None:
            raise LeaseLostError
        yield connection


def release(database: Database, claim: Claim) -> None:
    """Hand the chunk back, with no crash counted against it."""
    with _fenced(database, claim) as connection:
        connection.execute(_UPDATE_HELD, claim.fence | {"state": ChunkState.PENDING, "token": None})


def save_run(database: Database, claim: Claim, state: bytes) -> None:
    row = {"experiment_id": claim.experiment_id, "number": claim.number, "state": state}
    with _fenced(database, claim) as connection:
        connection.execute(_DROP_SAVED, claim.fence)
        connection.execute(saved_runs.insert(), row)


def saved_run(database: Database, claim: Claim) -> bytes | None:
    state: bytes | None = database.scalar(_SAVED, **claim.fence)
    return state


def fail(database: Database, claim: Claim, error: str) -> None:
    with _fenced(database, claim) as connection:
        end(connection, claim.experiment_id, Status.FAILED, error)


def complete(database: Database, claim: Claim, payload: bytes, seconds_taken: float) -> None:
    done = {"state": ChunkState.DONE, "token": None, "payload": payload}
    with _fenced(database, claim) as connection:
        connection.execute(_UPDATE_HELD, claim.fence | done)
        connection.execute(_DROP_SAVED, claim.fence)
        if connection.scalar(_COUNT_DOWN, claim.fence | {"seconds": claim.seconds}) == 0:
            connection.execute(_UNBLOCK, {"owner": claim.experiment_id})
        counters.count_chunk(connection, seconds_taken)


def payloads(database: Database, merge: Claim) -> Iterator[bytes]:
    """What the other chunks computed, in order and one at a time."""
    for number in range(merge.number):
        if (payload := database.scalar(_PAYLOAD, earlier=number, **merge.fence)) is None:
            raise LeaseLostError
        yield payload


def publish(
    database: Database, merge: Claim, outcomes: Iterable[Outcome], seconds_taken: float | None
) -> None:
    """Store the results in short transactions. The last marks success, which makes them visible."""
    for number, batch in enumerate(results.batches(merge.experiment_id, outcomes)):
        with _fenced(database, merge) as connection:
            if number == 0:
                results.discard(connection, merge.experiment_id)  # left by a merge that crashed
            batch.insert(connection)
            if batch.is_last:
                end(connection, merge.experiment_id, Status.SUCCEEDED)
                if seconds_taken is not None:
                    counters.count_chunk(connection, seconds_taken)
