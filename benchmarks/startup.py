"""How long a person waits at the command line, from pressing Enter to the answer."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.tables import table
from engine.experiment import Experiment
from tests.support.client import TINY
from tests.support.deployment import MANYARMS, Deployment, clean_environment

LARGE = TINY | {
    "problem": {"arms": [0.31, 0.52, 0.47, 0.66, 0.12, 0.58, 0.4]},
    "horizon": 100_000,
    "runs": 30_000,
}


def _seconds(action: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def _serve_seconds() -> float:
    start = time.perf_counter()
    with Deployment("embedded"):
        return time.perf_counter() - start


def _timings(folder: Path) -> Iterator[tuple[str, float]]:
    cache = folder / "numba"
    environment = clean_environment(DATABASE_URL=f"sqlite:///{folder}/manyarms.db")
    environment["NUMBA_CACHE_DIR"] = str(cache)

    def timed(*arguments: str, spec: object = None, repeats: int = 1) -> float:
        def call() -> None:
            command, stdin = [*MANYARMS, *arguments], json.dumps(spec).encode()
            subprocess.run(command, input=stdin, env=environment, capture_output=True, check=True)

        return _seconds(call, repeats)

    def compiled() -> dict[Path, int]:
        return {file: file.stat().st_mtime_ns for file in cache.rglob("*.nb[ci]")}

    yield "`--help`", timed("--help", repeats=9)
    yield "`serve`, until it is ready", median(_serve_seconds() for _ in range(3))
    yield "`run measure-use`, with nothing compiled", timed("run", "measure-use")
    first = compiled()
    yield "`run measure-use`, again", timed("run", "measure-use")
    if not first or compiled() != first:
        raise RuntimeError("The second run compiled again")
    yield "`run`, 10 runs of 100 ticks", timed("run", "-", spec=TINY, repeats=5)
    with Deployment("embedded") as service:
        yield "The same with `--url`", timed("run", "-", "--url", service.url, spec=TINY, repeats=5)
    one_core = ("--concurrency", "1")
    yield "`run`, 30,000 runs of 100,000 ticks, one core", timed("run", "-", *one_core, spec=LARGE)
    Experiment(LARGE | {"runs": 100}).outcomes()
    yield "The same in the engine alone", _seconds(Experiment(LARGE).outcomes)


def report() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        rows = [(name, f"{seconds:.2f}") for name, seconds in _timings(Path(folder))]
    yield table("The command line (second runs compile nothing)", ("Command", "Seconds"), rows)
