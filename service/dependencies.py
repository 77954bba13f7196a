"""What routes are given: the service's parts, and the experiment that a path names."""

import re
from dataclasses import dataclass, field
from typing import Annotated, cast

from anyio import CapacityLimiter
from fastapi import Depends, Header, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from service.http_errors import Problem
from service.waiting import Waiters
from worker.broker import Waker
from worker.settings import Settings
from worker.store import experiments
from worker.store.database import Database
from worker.store.experiments import Record
from worker.store.tables import ACTIVE, ID, Status

MAX_WAIT_SECONDS = 300
_WAIT = re.compile(r'(?:^|[,;])\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)', re.IGNORECASE)


@dataclass
class Parts:
    settings: Settings
    database: Database
    waker: Waker
    waiters: Waiters
    # Slow work has lanes of its own, so that it can't take the threads that answer the rest.
    small_bodies: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(4))
    large_bodies: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
    replays: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))


async def _parts(request: Request) -> Parts:
    return cast(Parts, request.app.state.parts)


async def _wait_seconds(
    request: Request,
    prefer: Annotated[
        str,
        Header(
            description=f"`wait=N` holds the answer until the experiment ends, for up to N seconds "
            f"({MAX_WAIT_SECONDS} at most)."
        ),
    ] = "",
) -> float:
    match = _WAIT.search(",".join([prefer, *request.headers.getlist("prefer")]))
    return min(float(match[1]), MAX_WAIT_SECONDS) if match else 0


Service = Annotated[Parts, Depends(_parts)]
Wait = Annotated[float, Depends(_wait_seconds)]
Id = Annotated[str, Path(alias="id")]


def no_such_experiment() -> Problem:
    return Problem(404, "No experiment has this id. GET /v1/experiments lists them")


async def find_experiment(service: Service, experiment_id: Id) -> Record:
    if ID.fullmatch(experiment_id) and (
        record := await run_in_threadpool(experiments.find, service.database, experiment_id)
    ):
        return record
    raise no_such_experiment()


async def await_end(service: Parts, record: Record, seconds: float) -> Record:
    if not (seconds and record.status in ACTIVE):
        return record
    await service.waiters.wait(record, seconds)
    return await find_experiment(service, record.id)


Found = Annotated[Record, Depends(find_experiment)]


async def _awaited(service: Service, record: Found, seconds: Wait) -> Record:
    return await await_end(service, record, seconds)


Awaited = Annotated[Record, Depends(_awaited)]


async def _succeeded(record: Awaited) -> Record:
    if record.status == Status.SUCCEEDED:
        return record
    if record.status in ACTIVE:
        detail = f"The experiment is {record.status}. To wait for it, send `Prefer: wait=60`"
        raise Problem(409, detail, {"Retry-After": "1"})
    if record.status == Status.CANCELLED:
        raise Problem(409, "The experiment was cancelled. `?partial=true` gives what it computed")
    raise Problem(409, f"There are no results, as the experiment failed: {record.error}")


async def _readable(
    record: Awaited,
    partial: Annotated[
        bool, Query(description="Answer with the runs so far if it is running or was cancelled.")
    ] = False,
) -> Record:
    return record if partial and record.status != Status.FAILED else await _succeeded(record)


Succeeded = Annotated[Record, Depends(_succeeded)]
Readable = Annotated[Record, Depends(_readable)]


def stored_spec(service: Parts, record: Record) -> str:
    """The resolved spec, as JSON."""
    if (document := experiments.spec_json(service.database, record.id)) is None:
        raise no_such_experiment()
    return document
