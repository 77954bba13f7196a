"""Experiments of unusual shapes, against the plain loop on the same shape."""

from collections.abc import Iterator

from benchmarks.plain import plain_rate
from benchmarks.tables import table
from benchmarks.timing import engine_rate, http_rate, millions, random_means, spec_of, times
from tests.support.client import run
from tests.support.deployment import Deployment

# Arms, cases, runs and horizon.
SHAPES = {
    "1 run of 10⁸ ticks": (5, 1, 1, 10**8),
    "10⁶ runs of 100 ticks": (5, 1, 10**6, 100),
    "10,000 arms, 2 runs of 10⁵ ticks": (10_000, 1, 2, 10**5),
    "500 cases, 100 runs of 10⁴ ticks": (5, 500, 100, 10**4),
    "5 arms, 1,280 runs of 10⁵ ticks": (5, 4, 320, 10**5),
    "100 arms, 256 runs of 10⁵ ticks": (100, 2, 128, 10**5),
}


def _plain_horizon(arms: int, horizon: int) -> int:
    """Its cost per step does not depend on the time, once its free first round is past."""
    return horizon if arms > 1000 else min(horizon, 10**6 // arms)


def report() -> Iterator[str]:
    rows = []
    with Deployment("embedded", concurrency=1) as deployment:
        for shape, (arms, cases, runs, horizon) in SHAPES.items():
            row, problems = [shape], random_means(arms, cases)
            for policy in ("ucb1", "thompson"):
                spec = spec_of(policy, problems) | {"runs": runs, "horizon": horizon}
                run(deployment.client, spec | {"horizon": 9, "runs": min(runs, 64), "sweep": None})
                served = http_rate(deployment.client, spec)
                plain = plain_rate(policy, problems[:8], _plain_horizon(arms, horizon))
                row += [millions(served), times(served / plain), times(engine_rate(spec) / plain)]
            rows.append(row)
    columns = ["M steps/s", "over plain", "engine alone"]
    header = [
        "Shape",
        f"`ucb1`, {columns[0]}",
        *columns[1:],
        f"`thompson`, {columns[0]}",
        *columns[1:],
    ]
    yield table("Shapes", header, rows)
