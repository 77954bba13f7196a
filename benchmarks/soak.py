"""Faults under default settings: how soon work resumes after each, and a seeded storm of them.

It takes about ten minutes, and fails if an experiment is lost, doubled or changed.
"""

import os
import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import httpx

from benchmarks.tables import table
from engine.presets import presets
from tests.support.client import TINY, Json, finish, results_of, run
from tests.support.deployment import SABOTAGED, Deployment, Mode
from tests.support.processes import Process, until
from tests.support.trials import Trial, undisturbed

SEED = int(os.environ.get("SOAK_SEED", 1))
PAST_THE_LEASE = 10
EXPERIMENTS_PER_FAULT = 10
OTHER_FAMILIES = ("shared-channels", "contextual", "restless", "best-arm")

# A fault takes the service, the process that runs chunks, and how long an outage should last.
Fault = Callable[[Deployment, Process, float], None]


def _restart(process: Process, number: signal.Signals) -> None:
    process.signal_group(signal.SIGCONT)
    process.stop(number)
    process.start()


def _kill_child(service: Deployment, worker: Process, seconds: float) -> None:
    for child in worker.children():
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)


def _freeze_worker(service: Deployment, worker: Process, seconds: float) -> None:
    worker.signal_group(signal.SIGSTOP)
    threading.Timer(PAST_THE_LEASE, worker.signal_group, [signal.SIGCONT]).start()


def _kill_redis(service: Deployment, worker: Process, seconds: float) -> None:
    service.redis.process.kill()
    time.sleep(seconds)
    service.redis.start()


def _freeze_redis(service: Deployment, worker: Process, seconds: float) -> None:
    service.redis.process.signal_group(signal.SIGSTOP)
    time.sleep(seconds)
    service.redis.process.signal_group(signal.SIGCONT)


def _crash_postgres(service: Deployment, worker: Process, seconds: float) -> None:
    service.postgres.crash()
    time.sleep(seconds)
    service.postgres.start()


FAULTS: dict[Mode, dict[str, Fault]] = {
    "distributed": {
        "kill -9 of a worker's child": _kill_child,
        "kill -9 of a worker": lambda service, worker, _: _restart(worker, signal.SIGKILL),
        "SIGTERM to a worker": lambda service, worker, _: _restart(worker, signal.SIGTERM),
        "a worker frozen past its lease": _freeze_worker,
        "kill -9 of the API": lambda service, *_: _restart(service.api, signal.SIGKILL),
        "Redis killed": _kill_redis,
        "Redis frozen": _freeze_redis,
        "Redis flushed": lambda service, *_: service.redis.flush(),
        "PostgreSQL crashed": _crash_postgres,
    },
    "embedded": {
        "kill -9 of the service": lambda service, *_: _restart(service.api, signal.SIGKILL),
        "SIGTERM to the service": lambda service, *_: _restart(service.api, signal.SIGTERM),
    },
}


def _recovery_times(mode: Mode) -> Iterator[tuple[str, str, str]]:
    """From a fault's end until the experiment that it hit, and then a new one, have finished."""
    with Deployment(mode, program=SABOTAGED) as service:
        for name, fault in FAULTS[mode].items():
            trial = Trial(service)
            trial.holders(len(service.workers) or 1)
            # Long enough for a reconnection that backs off to miss the promise.
            fault(service, (service.workers or [service.api])[0], 45 if "Redis k" in name else 12)
            ended = time.monotonic()
            trial.open()
            until(lambda: _answers(service))
            finish(service.client, trial.id)
            run(service.client, TINY)
            taken = time.monotonic() - ended
            trial.assert_unharmed()
            yield mode, name, f"{taken:.1f} s"
            service.wait_until_ready()


def _answers(service: Deployment) -> bool:
    with suppress(httpx.TransportError):
        return service.client.get("/readyz").status_code == 200
    return False


def _spec(kind: int) -> Json:
    """Most are one chunk, and one in five is several. Every family has some of each."""
    if kind >= 20:
        spec = presets()[OTHER_FAMILIES[kind % len(OTHER_FAMILIES)]].spec
        return spec | {"seed": kind, "runs": 4 if kind % 5 else 30, "sweep": None}
    if kind % 5:
        return TINY | {"seed": kind, "horizon": 20_000, "checkpoints": 20}
    sweep = {"problem.arms.0.p": [0.5, 0.7]}
    return TINY | {"seed": kind, "horizon": 100_000, "runs": 400, "checkpoints": 20, "sweep": sweep}


def _submit_until_accepted(service: Deployment, name: str, kind: int) -> str:
    def attempt() -> str | None:
        spec, headers = _spec(kind) | {"name": name}, {"Idempotency-Key": name}
        with suppress(httpx.TransportError):
            response = service.client.post("/v1/experiments", json=spec, headers=headers)
            assert response.status_code in (202, 503), response.text
            return str(response.json().get("id", ""))
        return None

    return until(attempt)


def _storm(mode: Mode, fault_count: int) -> tuple[object, ...]:
    """Faults overlap: the next comes as soon as some worker has taken a chunk."""
    chance = random.Random(SEED)
    kinds = [chance.randrange(40) for _ in range(fault_count * EXPERIMENTS_PER_FAULT)]
    expected = cache(lambda kind: undisturbed(_spec(kind)))
    started = time.monotonic()
    with Deployment(mode) as service, ThreadPoolExecutor(2) as clients:
        submissions: list[Future[str]] = []
        for _ in range(fault_count):
            last_claim = "SELECT coalesce(max(served_at), 0) FROM experiments"
            before = service.query(last_claim)
            for number in range(len(submissions), len(submissions) + EXPERIMENTS_PER_FAULT):
                arguments = (service, f"soak {number}", kinds[number])
                submissions.append(clients.submit(_submit_until_accepted, *arguments))
            until(lambda: service.query(last_claim) != before)  # noqa: B023
            time.sleep(chance.uniform(0, 0.2))
            assert all(map(Process.is_alive, [service.api, *service.workers])), service.logs()[
                -3000:
            ]
            fault = chance.choice(list(FAULTS[mode].values()))
            fault(service, chance.choice(service.workers or [service.api]), chance.uniform(0, 3))
        ids = [submission.result() for submission in submissions]
        until(lambda: _answers(service))
        lost = [i for i in ids if finish(service.client, i)["status"] != "succeeded"]
        assert not lost, [finish(service.client, i) for i in lost]
        stored = Counter(name for (name,) in service.query("SELECT name FROM experiments"))
        doubled = stored.total() - len(stored)
        changed = sum(
            results_of(service.client, experiment_id)["cases"] != expected(kind)
            for experiment_id, kind in zip(ids, kinds, strict=True)
        )
        assert (doubled, changed) == (0, 0)
        retries = f"{service.metric('chunk_retries_total'):.0f}"
    taken = f"{time.monotonic() - started:.0f} s"
    return mode, len(ids), fault_count, retries, len(lost), doubled, changed, taken


def report() -> Iterator[str]:
    rows = [row for mode in FAULTS for row in _recovery_times(mode)]
    yield table("Recovery under default settings", ["Set-up", "Fault", "Finished after"], rows)
    header = ["Set-up", "Experiments", "Faults", "Retries", "Lost", "Doubled", "Changed", "Time"]
    yield table(f"Soak, seed {SEED}", header, [_storm("distributed", 100), _storm("embedded", 10)])
