"""Submitting experiments, and following, stopping and removing them."""

import hashlib
import logging
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from fastapi.concurrency import run_in_threadpool

from engine.experiment import Experiment, SizeEstimate
from service.bodies import ExperimentList, ExperimentStatus, Validation
from service.dependencies import (
    Awaited,
    Found,
    Parts,
    Service,
    Wait,
    await_end,
    find_experiment,
    stored_spec,
)
from service.http_errors import Problem, documented
from service.intake import JsonBody, digest_spec, parse_json
from service.openapi import GIVES_SPEC, TAKES_SPEC
from service.paging import PageSize, PageToken, page_of
from worker.partial import cancel
from worker.store import datasets, experiments, removal
from worker.store.database import OUTAGES
from worker.store.experiments import DatasetGoneError, Idempotency, QueueFullError, Record
from worker.store.tables import Status

router = APIRouter(prefix="/v1", tags=["experiments"], responses=documented(422))
log = logging.getLogger(__name__)

IdempotencyKey = Annotated[
    str,
    Header(
        max_length=255,
        description="A repeat with the same key and body gives the first experiment again.",
    ),
]
NameFilter = Annotated[
    str, Query(max_length=200, pattern=r"^[^\x00]*$", description="Part of the name, in any case.")
]


def _accept(service: Parts, body: bytes) -> tuple[Experiment, SizeEstimate]:
    load_dataset = partial(datasets.load, service.database)
    try:
        return Experiment.accept(parse_json(body), load_dataset, service.settings.max)
    except UnicodeEncodeError as error:  # pydantic can't even word a message that quotes it
        half = error.object[error.start]
        raise Problem(422, f"Remove `{half}`, which is half of a surrogate pair") from None


def _store(service: Parts, body: bytes, idempotency: Idempotency | None) -> Record:
    database, limit = service.database, service.settings.max.queued
    is_full = experiments.active_count(database) >= limit
    if idempotency and (earlier := experiments.find_by_key(database, idempotency.key)):
        return earlier
    try:
        if is_full:
            raise QueueFullError
        experiment, _ = _accept(service, body)
        plan = list(experiment.chunks())
        record = experiments.submit(database, experiment, plan, idempotency, limit)
    except QueueFullError:
        detail = (
            f"The queue is full, with {limit:,} experiments. Try again later, cancel some, or "
            "raise MANYARMS_MAX_QUEUED"
        )
        raise Problem(429, detail, {"Retry-After": "5"}) from None
    except DatasetGoneError:
        raise Problem(422, "A dataset that the spec reads has just been deleted") from None
    service.waker.wake(min(len(plan), record.live_slots))
    log.info("Experiment accepted", extra={"experiment": record.id})
    return record


def _store_once(service: Parts, body: bytes, key: str) -> Record:
    idempotency = Idempotency(key, hashlib.sha256(body).hexdigest()) if key else None
    record = _store(service, body, idempotency)
    if idempotency and record.body_digest != idempotency.body_digest:
        detail = "This key was used with another body. Send the same bytes, or a new key"
        raise Problem.in_parameter("Idempotency-Key", detail)
    return record


@router.post(
    "/experiments",
    status_code=202,
    responses=documented(400, 413, 415, 429),
    openapi_extra=TAKES_SPEC,
)
async def submit_experiment(
    service: Service,
    body: JsonBody,
    seconds: Wait,
    response: Response,
    idempotency_key: IdempotencyKey = "",
) -> ExperimentStatus:
    """Store an experiment and queue it. From this answer on, no fault can lose it."""
    store = partial(_store_once, service, body, idempotency_key)
    record = await digest_spec(service, body, store)
    # It was accepted, whatever happens during the wait.
    with suppress(Problem, *OUTAGES):
        record = await await_end(service, record, seconds)
    status = ExperimentStatus.of(record, service)
    response.headers["Location"] = status.links.self
    return status


@router.post(
    "/validate",
    response_model=Validation,
    responses=documented(400, 413, 415),
    openapi_extra=TAKES_SPEC,
)
async def validate_spec(service: Service, body: JsonBody) -> Response:
    """Check a spec as a submission would, fill in its defaults and estimate its cost."""

    def check() -> str:
        experiment, estimate = _accept(service, body)
        spec = experiment.spec.model_dump_json()
        return f'{{"spec":{spec},"estimate":{estimate.model_dump_json()}}}'

    return Response(await digest_spec(service, body, check), media_type="application/json")


@router.get("/experiments")
def list_experiments(
    service: Service,
    status: Status | None = None,
    name: NameFilter = "",
    page_size: PageSize = 50,
    page_token: PageToken = "",
) -> ExperimentList:
    """Newest first."""
    newest = partial(experiments.newest, service.database, status, name)
    records, token = page_of(newest, page_token, page_size)
    items = [ExperimentStatus.of(record, service) for record in records]
    return ExperimentList(items=items, next_page_token=token)


@router.get("/experiments/{id}", responses=documented(404))
async def get_status(service: Service, record: Awaited) -> ExperimentStatus:
    return ExperimentStatus.of(record, service)


@router.get("/experiments/{id}/spec", responses=GIVES_SPEC | documented(404))
def get_spec(service: Service, record: Found) -> Response:
    """The spec with its defaults and seed filled in. Posting it again gives the same numbers."""
    return Response(stored_spec(service, record), media_type="application/json")


@router.post("/experiments/{id}/cancel", responses=documented(404, 409))
async def cancel_experiment(service: Service, record: Found) -> ExperimentStatus:
    """Stop a queued or running experiment. It stays in the list, with what it had computed."""
    await run_in_threadpool(cancel, service.database, record)
    record = await find_experiment(service, record.id)
    if record.status != Status.CANCELLED:
        raise Problem(409, f"The experiment has already {record.status}. DELETE removes it")
    log.info("Experiment cancelled", extra={"experiment": record.id})
    return ExperimentStatus.of(record, service)


@router.delete("/experiments/{id}", status_code=204, responses=documented(404))
def delete_experiment(service: Service, record: Found) -> None:
    """Stop an experiment if it is running, and remove it with all its results."""
    removal.remove(service.database, record.id)
    log.info("Experiment deleted", extra={"experiment": record.id})
