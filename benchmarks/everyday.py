"""The work that people mostly run: short runs, close arms, late feedback and forgetting.

Each row is the median and range over several drawn problems, through HTTP on one worker.
"""

from collections.abc import Iterator
from statistics import median
from typing import Any, NamedTuple

import httpx

from benchmarks.plain import plain_rate
from benchmarks.tables import table
from benchmarks.timing import http_rate, millions, random_means, sized, spec_of, times
from tests.support.deployment import Deployment

PROBLEMS = 5
FORMULA = {"type": "formula", "index": "mean + sqrt(c * log(t) / n)", "parameters": {"c": 2}}


class Work(NamedTuple):
    policy: Any
    plain: str
    arms: int = 10
    horizon: int = 10_000
    options: dict[str, Any] = {}
    means: tuple[float, float] = (0, 1)


WORK = {
    "`ucb1`, `delay` 10": Work("ucb1", "ucb1", options={"delay": 10}),
    "`ucb1`, `window` 500": Work({"type": "ucb1", "window": 500}, "ucb1"),
    "`ucb1`, 3 plays": Work("ucb1", "ucb1", options={"plays": 3}),
    **{f"`{name}`": Work(name, "ucb1") for name in ("exp3", "softmax", "gradient")},
    "`glr_kl_ucb`, 5,000 ticks": Work("glr_kl_ucb", "kl_ucb", horizon=5000),
    "`thompson`, means near 4%": Work("thompson", "thompson", means=(0.038, 0.042)),
    "`thompson`, `forgetting` 0.999": Work({"type": "thompson", "forgetting": 0.999}, "thompson"),
    **{
        f"`{name}`, 1,000 ticks": Work(name, name, horizon=1000)
        for name in ("ucb1", "thompson", "kl_ucb")
    },
    **{
        f"`{name}`, {arms} arms, 10⁵ ticks": Work(name, name, arms, 10**5)
        for name in ("ucb1", "thompson", "kl_ucb")
        for arms in (5, 100)
    },
    **{
        f"UCB1 as a formula, {n} arms, 10⁵ ticks": Work(FORMULA, "ucb1", n, 10**5) for n in (5, 100)
    },
}


def _row(client: httpx.Client, work: Work) -> list[str]:
    rates, ratios, (low, high) = [], [], work.means
    for drawn in random_means(work.arms, PROBLEMS):
        means = [low + (high - low) * mean for mean in drawn]
        spec = spec_of(work.policy, [means], **work.options) | {"horizon": work.horizon}
        rates.append(http_rate(client, sized(client, spec, 0.6)))
        ratios.append(
            rates[-1] / plain_rate(work.plain, [means], min(work.horizon, 10**6 // work.arms))
        )
    spread = f"{times(min(ratios))} to {times(max(ratios))}"
    return [millions(median(rates)), f"`{work.plain}`", times(median(ratios)), spread]


def report() -> Iterator[str]:
    with Deployment("embedded", concurrency=1) as deployment:
        rows = [[name, *_row(deployment.client, work)] for name, work in WORK.items()]
    header = [
        "On 10 arms for 10⁴ ticks, unless said",
        "M steps/s",
        "Plain loop",
        "Over it",
        "Range",
    ]
    yield table("Everyday work", header, rows)
