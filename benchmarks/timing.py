"""Steps per second of one stochastic spec, by each way of running it."""

import contextlib
import math
import time
from typing import Any

import httpx
import numpy as np

from engine.cases.progress import ignore_progress
from engine.data.dataset import LoadDataset
from engine.experiment import Experiment
from engine.spec.checkpoints import checkpoint_ticks
from engine.spec.limits import UNLIMITED
from engine.stochastic.environment import Environment
from engine.stochastic.simulator import StochasticSimulator
from engine.stochastic.spec import StochasticSpec
from tests.support.client import Json, run

HORIZON = 100_000
# Unlike the problems that the loops were tuned on, and the same in every run of the benchmark.
SEED = 20270102


def random_means(arms: int, problems: int) -> list[list[float]]:
    means: list[list[float]] = np.random.default_rng([SEED, arms]).random((problems, arms)).tolist()
    return means


def spec_of(policy: object, problems: list[Any], **options: object) -> Json:
    """One case for each list of arms."""
    return {
        "problem": {"type": "stochastic", "arms": problems[0], **options},
        "policies": [policy],
        "horizon": HORIZON,
        "runs": 1,
        "seed": 1,
        "sweep": {"problem.arms": problems},
    }


def steps_of(spec: Json) -> int:
    cases = math.prod(map(len, spec.get("sweep", {}).values()))
    return int(cases * spec["runs"] * spec["horizon"] // spec["problem"].get("use_duration", 1))


def sized(client: httpx.Client, spec: Json, seconds: float = 1.2) -> Json:
    """The spec with enough runs to take about that long. This also compiles its loops."""
    for runs in (2, 64):
        run(client, spec | {"runs": runs, "horizon": 2000, "sweep": None})
    fewer, more = (
        client.post("/v1/validate", json=spec | {"runs": runs}).json()["estimate"]["cpu_seconds"]
        for runs in (64, 128)
    )
    runs = math.ceil(64 * seconds / (more - fewer))  # The difference leaves out compiling.
    return spec | {"runs": runs if runs < 32 else 64 * round(runs / 64 + 0.01)}


def http_rate(client: httpx.Client, spec: Json) -> float:
    """By the clock, from the POST until the results are parsed."""
    start = time.perf_counter()
    run(client, spec)
    return steps_of(spec) / (time.perf_counter() - start)


def engine_rate(spec: Json, load_dataset: LoadDataset = {}.get) -> float:
    """By CPU time, from the spec to merged results, in this process."""
    Experiment(spec | {"horizon": 9, "runs": min(spec["runs"], 64)}, load_dataset).outcomes()
    start = time.process_time()
    Experiment(spec, load_dataset).outcomes()
    return steps_of(spec) / (time.process_time() - start)


def general_rate(spec: Json, load_dataset: LoadDataset = {}.get) -> float:
    """By CPU time, of the general loop with no fast path, on the first case."""
    parsed = Experiment(spec).spec
    assert isinstance(parsed, StochasticSpec)
    environment = Environment(parsed.problem, parsed.horizon, load_dataset, UNLIMITED)
    ticks = checkpoint_ticks(None, parsed.horizon, UNLIMITED)
    simulator = StochasticSimulator(environment, parsed.policies[0], 1, ticks, runs=1, fast=False)
    simulator.actions(0, 0, 1, ignore_progress)
    runs, marks = 10**6, []

    def mark(share: float) -> None:
        # The first slice may load compiled code, so the clock starts after it.
        if share:
            marks.append((time.process_time(), share))
            if marks[-1][0] - marks[0][0] > 0.4:
                raise TimeoutError

    with contextlib.suppress(TimeoutError):
        for _ in simulator.blocks(range(runs), mark):
            pass
    seconds, share = np.subtract(marks[-1], marks[0])
    return float(share * runs * parsed.horizon / parsed.problem.use_duration / seconds)


def millions(rate: float) -> str:
    return np.format_float_positional(rate / 1e6, 3, fractional=False, trim="-")


def times(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 20 else f"{ratio:,.0f}×"
