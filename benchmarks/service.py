"""What the service adds to the engine's time, embedded and on Redis with PostgreSQL."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from pydantic import SecretStr

from benchmarks.tables import table
from engine.cases.case import PART_SECONDS
from engine.experiment import Chunk, Experiment
from engine.presets import presets
from tests.support.client import LONG_RUNS, MANY_RUNS, TINY, run, status_of, submit
from tests.support.deployment import Deployment, Mode
from tests.support.processes import until
from tests.support.servers import Postgres
from worker.settings import Settings
from worker.store import chunks, experiments
from worker.store.database import Database

MODES: tuple[Mode, ...] = ("embedded", "distributed")
PRESET = presets()["measure-use"].spec
LARGE = PRESET | {"sweep": None, "policies": ["ucb1"], "runs": 10_000}
HUGE = TINY | {"horizon": 1000, "runs": 40_000_000, "checkpoints": 10}


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def with_slots(mode: Mode, slots: int) -> Deployment:
    """So many threads of one embedded service, or so many workers of one slot each."""
    return Deployment(mode, workers=slots, concurrency=slots if mode == "embedded" else 1)


def warm_up(service: Deployment) -> None:
    """Have every slot load every kernel of the preset."""
    for _ in range(2):
        run(service.client, PRESET | {"runs": 100})


def _tiny_beside(service: Deployment, large: dict[str, object]) -> float:
    large_id = submit(service.client, large)
    until(lambda: status_of(service.client, large_id)["eta_seconds"])
    worst = max(seconds(partial(run, service.client, TINY)) for _ in range(8))
    service.client.delete(f"/v1/experiments/{large_id}")
    return worst


def _cancelling(service: Deployment) -> float:
    """Until both slots have let go of their long runs."""
    large_id = submit(service.client, LONG_RUNS)
    until(lambda: service.metric("running_chunks") == 2)
    dropped = f'lease has ended", "experiment": "{large_id}"'

    def cancel() -> None:
        service.client.post(f"/v1/experiments/{large_id}/cancel")
        until(lambda: service.logs().count(dropped) == 2)

    return seconds(cancel)


def _figures(mode: Mode) -> dict[str, str]:
    with with_slots(mode, 1) as service:
        run(service.client, LARGE | {"runs": 100})
        # In turns, so that a drift in the machine's speed falls on both.
        pairs = [
            (seconds(Experiment(LARGE).outcomes), seconds(partial(run, service.client, LARGE)))
            for _ in range(2)
        ]
        engine, one = map(min, zip(*pairs, strict=True))
    with with_slots(mode, 2) as service:
        warm_up(service)
        two = min(seconds(partial(run, service.client, LARGE)) for _ in range(2))
        preset = min(seconds(partial(run, service.client, PRESET)) for _ in range(2))
        tiny = sorted(seconds(partial(run, service.client, TINY)) for _ in range(200))
        beside = max(_tiny_beside(service, large) for large in (HUGE, MANY_RUNS))
        beside_long, cancelling = _tiny_beside(service, LONG_RUNS), _cancelling(service)
    return {
        "Tiny experiment, POST to results, median": f"{statistics.median(tiny) * 1e3:.0f} ms",
        "The same, 99th percentile": f"{tiny[-3] * 1e3:.0f} ms",
        "The same beside a huge one of many runs, worst of 16": f"{beside:.2f} s",
        "The same beside runs that hold every slot, worst of 8": f"{beside_long:.2f} s",
        "From a cancellation until the slots are free": f"{cancelling:.2f} s",
        "10⁹ ticks of `ucb1`: the engine called directly": f"{engine:.2f} s",
        "The same through HTTP, one slot": f"{one:.2f} s ({one / engine - 1:+.0%})",
        "The same, two slots": f"{two:.2f} s ({one / two:.2f}× one)",
        "`measure-use`, POST to results, two slots": f"{preset:.2f} s",
    }


def _chunk_cost(number: int) -> tuple[str, ...]:
    """The SQL of that chunk of a large experiment. The first ones carry runs for the quantiles."""
    experiment = Experiment(LARGE)
    payload = experiment.run(list(experiment.chunks())[number].parts)
    count = 300
    with closing(Postgres()) as postgres:
        settings = Settings(database_url=SecretStr(postgres.new_database()))
        with closing(Database(settings)) as database:
            database.migrate()
            experiments.submit(database, experiment, [Chunk(b"parts", 1)] * 10_000, None, 1)

            def one_chunk() -> None:
                assert chunks.any_pending(database)
                claim = chunks.claim_next(database, 60)
                assert claim
                chunks.renew(database, claim, 60, 0.5)
                chunks.complete(database, claim, payload, 0.5)

            cost = statistics.mean(seconds(one_chunk) for _ in range(count))
    return f"{len(payload) / 1e3:.0f} kB", f"{cost * 1e3:.1f} ms", f"{PART_SECONDS / cost:.0f}"


def report() -> Iterator[str]:
    Experiment(LARGE | {"runs": 100}).outcomes()
    columns = [_figures(mode) for mode in MODES]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    yield table("The service", ["", "Embedded", "Redis and PostgreSQL"], rows)
    yield table(
        "PostgreSQL's cost for each chunk",
        ["Payload", "Claim, renewal and commit", "Slots it feeds, even if none of that overlaps"],
        [_chunk_cost(number) for number in (-1, 0)],
    )
