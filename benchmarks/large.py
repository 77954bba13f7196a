"""Many comparisons, many checkpoints and large deletes, at one size and at ten times that."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.service import seconds
from benchmarks.tables import table
from tests.support.client import TINY, Json, body, finish, run, submit
from tests.support.deployment import Deployment

POLICIES = [{"type": "ucb1", "vary": {"alpha": [*range(1, 65)]}}]
SERIES = TINY | {"policies": ["uniform"], "horizon": 20_000, "checkpoints": 10_000}
# Each with its smaller number of cases.
WORK = {
    "64 policies": (TINY | {"policies": POLICIES, "horizon": 20, "runs": 2, "checkpoints": 1}, 20),
    "10,000 checkpoints, 1,000 runs": (SERIES | {"runs": 1000}, 3),
    "10,000 checkpoints, 2 runs": (SERIES | {"runs": 2}, 30),
}


def _database_megabytes(service: Deployment) -> float:
    return float(service.query("PRAGMA page_count")[0][0] * 4096 / 1e6)


def _row(spec: Json) -> list[str]:
    with Deployment("embedded", concurrency=1) as service, ThreadPoolExecutor() as pool:
        client = service.client
        run(client, spec | {"sweep": None}), run(client, TINY)
        estimate = body(client.post("/v1/validate", json=spec))["estimate"]
        before, start = _database_megabytes(service), time.perf_counter()
        path = f"/v1/experiments/{finish(client, submit(client, spec))['id']}"
        taken, size = time.perf_counter() - start, _database_megabytes(service) - before
        reading = seconds(lambda: body(client.get(f"{path}/tables")))
        deleting, waits = pool.submit(seconds, partial(client.delete, path)), [0.0]
        while not deleting.done():
            waits.append(seconds(partial(submit, client, TINY)))
            time.sleep(0.1)
        return [
            f"{taken:.1f} s ({estimate['cpu_seconds']:.1f})",
            f"{size:.0f} MB ({estimate['disk_bytes'] / 1e6:.0f})",
            f"{reading:.1f} s",
            f"{service.api.peak_megabytes()} MB",
            f"{deleting.result():.1f} s",
            f"{max(waits):.2f} s",
        ]


def report() -> Iterator[str]:
    rows = [
        [name, cases, *_row(spec | {"sweep": {"seed": [*range(cases)]}})]
        for name, (spec, fewer) in WORK.items()
        for cases in (fewer, 10 * fewer)
    ]
    header = ["Each case", "Cases", "Time (estimate)", "Database (estimate)", "`/tables`"]
    yield table("Large results", [*header, "Peak memory", "Delete", "A POST meanwhile"], rows)
