"""Single runs: the final regret of each, and the replay of one."""

import math
import time
from collections.abc import Iterator
from itertools import repeat
from typing import Annotated, Any

import numpy as np
from anyio import to_thread
from fastapi import APIRouter, Depends, Path, Query, Request, Response

from engine.cases.progress import SLICE_SECONDS, Progress
from engine.metrics.results import Replay
from engine.spec.schema import MAX_INTEGER, Floats
from service.bodies import RunPage
from service.dependencies import Service, Succeeded, no_such_experiment
from service.downloads import cell, csv_lines, csv_pieces, download
from service.http_errors import RETRY_SOON, Problem, documented
from service.openapi import GIVES_CSV, NOT_MODIFIED
from worker.store import results
from worker.store.loading import load_experiment
from worker.store.results import PAGE_RUNS, RunSet
from worker.store.workers import build, can_run

MAX_WAITING_REPLAYS = 8

router = APIRouter(
    prefix="/v1/experiments/{id}", tags=["results"], responses=documented(404, 409, 422)
)

Position = Annotated[int, Query(ge=0, lt=2**31, description="Its place in the results, from 0.")]
Offset = Annotated[int, Query(ge=0, le=MAX_INTEGER)]
Limit = Annotated[int, Query(ge=1, le=100_000)]


def _run_set(
    service: Service, record: Succeeded, case: Position = 0, policy: Position = 0
) -> RunSet:
    run_set = results.find_run_set(service.database, record.id, case, policy)
    if run_set is None:
        raise Problem(404, f"The results have no policy {policy} in case {case}. Count from 0")
    if not run_set.runs:
        raise Problem(404, "The policy has no runs: it was solved exactly, or its notes say why")
    return run_set


Chosen = Annotated[RunSet, Depends(_run_set)]


def _as_lists(listed: dict[str, Floats]) -> dict[str, Any]:
    """NaN stands for a value that a run lacks. Arms and ticks are written as integers."""
    lists = {}
    for name, values in listed.items():
        is_whole = ~(np.abs(values) > MAX_INTEGER) & ~(values % 1 > 0)
        kind = int if is_whole.all() else float
        lists[name] = [None if math.isnan(value) else kind(value) for value in values.tolist()]
    return lists


@router.get("/runs")
def get_runs(
    service: Service, record: Succeeded, run_set: Chosen, offset: Offset = 0, limit: Limit = 1000
) -> RunPage:
    """The final regret of each run of one policy. Runs with the same number saw the same draws."""
    listed = results.read_runs(service.database, record.id, run_set, offset, limit)
    return RunPage(
        label=run_set.label,
        runs=run_set.runs,
        offset=offset,
        next_offset=offset + limit if offset + limit < run_set.runs else None,
        **_as_lists(listed or {"final_regret": np.empty(0)}),
    )


@router.get("/runs.csv", response_class=Response, responses=GIVES_CSV | NOT_MODIFIED)
def get_runs_csv(request: Request, service: Service, record: Succeeded) -> Response:
    """One row for each case, policy and run."""

    def pieces() -> Iterator[bytes]:
        run_sets = results.run_sets(service.database, record.id)
        names = results.run_value_names(service.database, record.id) or ["final_regret"]
        swept = run_sets[0].parameters if run_sets else {}
        yield csv_lines([["case", *map(cell, swept), "policy", "run", *names]])
        for run_set in run_sets:
            keys = (run_set.case, *map(cell, run_set.parameters.values()), cell(run_set.label))
            for offset in range(0, run_set.runs, PAGE_RUNS):
                page = results.read_runs(service.database, record.id, run_set, offset, PAGE_RUNS)
                lists, runs = _as_lists(page), range(offset, min(offset + PAGE_RUNS, run_set.runs))
                columns = (lists.get(name, repeat(None)) for name in names)
                yield from csv_pieces((*keys, *run) for run in zip(runs, *columns, strict=False))

    return download(request, record, "runs.csv", pieces())


def _cpu_budget(seconds: float) -> Progress:
    """Ends a replay after so much CPU time. A pause for compiling counts as one slice."""
    spent, last = 0.0, time.thread_time()

    def progress(share_done: float) -> None:
        nonlocal spent, last
        now = time.thread_time()
        spent, last = spent + min(now - last, 4 * SLICE_SECONDS), now
        if spent > seconds:
            detail = (
                f"Replaying this far takes over {seconds:g} CPU seconds. Ask for earlier actions, "
                "or raise MANYARMS_MAX_REPLAY_SECONDS"
            )
            raise Problem.in_parameter("offset", detail)

    return progress


@router.get("/runs/{run}/replay", response_model=Replay, responses=documented(429))
async def replay_run(
    service: Service,
    record: Succeeded,
    run_set: Chosen,
    run: Annotated[int, Path(ge=0)],
    offset: Offset = 0,
    limit: Limit = 1000,
) -> Response:
    """Run one run again and list its actions, whose regrets add up to its final regret."""
    if run >= run_set.runs:
        raise Problem(404, f"There is no such run. Count from 0 to {run_set.runs - 1}")
    if service.replays.statistics().tasks_waiting >= MAX_WAITING_REPLAYS:
        raise Problem(429, "Too many replays are waiting. Try again shortly", RETRY_SOON)

    def replay() -> str:
        if not (experiment := load_experiment(service.database, record.id)):
            raise no_such_experiment()
        progress = _cpu_budget(service.settings.max.replay_seconds)
        if not can_run(build(), record.engine_version.rpartition(" ")[0] or record.engine_version):
            stored = results.read_runs(service.database, record.id, run_set, run, 1)
            again = experiment.listed(run_set.case, run_set.policy, run, progress)
            if not all(
                np.isclose(again.get(name, np.inf), own[0], 1e-9, 1e-9, equal_nan=True)
                for name, own in stored.items()
            ):
                detail = f"Engine {record.engine_version} ran this experiment, and this one gives"
                raise Problem(409, f"{detail} that run another result. Submit its spec again")
        page = experiment.replay(run_set.case, run_set.policy, run, offset, limit, progress)
        return page.model_dump_json()

    content = await to_thread.run_sync(replay, limiter=service.replays)
    return Response(content, media_type="application/json")
