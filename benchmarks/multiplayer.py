"""Six players on nine arms with `mc_top_m`, through HTTP on one worker and in a plain loop."""

import math
import time
from collections.abc import Iterator
from statistics import median

import numba
import numpy as np

from benchmarks.plain import INDICES, compiled, next_uniform
from benchmarks.tables import table
from benchmarks.timing import http_rate, millions, times
from engine.spec.schema import Floats, Ints
from tests.support.client import Json, run
from tests.support.deployment import Deployment

MEANS, PLAYERS, HORIZON = np.arange(1, 10) / 10, 6, 10_000


@compiled
def _is_among_top(scores: Floats, arm: int) -> bool:
    above = 0
    for score in scores:
        above += score > scores[arm]
    return above < PLAYERS


@compiled
def _redrawn(scores: Floats, earlier: Floats, limit: float, found: Ints, state: Floats) -> int:
    count = 0
    for arm in range(len(scores)):
        found[count] = arm
        count += _is_among_top(scores, arm) and earlier[arm] <= limit
    return int(found[int(next_uniform(state) * count)]) if count else -1


def _plain_rate(name: str) -> float:
    index = INDICES[name]

    @numba.njit(error_model="numpy")
    def play(means: Floats, runs: int) -> float:
        arms, state, gained = len(means), np.array([0, math.nan]), 0.0
        found, draws = np.zeros(arms + 1, np.int64), np.zeros(arms)
        for _ in range(runs):
            wins, counts = np.zeros((PLAYERS, arms)), np.zeros((PLAYERS, arms))
            scores, crowd = np.zeros((2, PLAYERS, arms)), np.zeros(arms, np.int64)
            chosen, seated = np.zeros(PLAYERS, np.int64), np.zeros(PLAYERS, np.bool_)
            for t in range(HORIZON):
                log_t = math.log(t)
                for player in range(PLAYERS):
                    now, earlier, own = (
                        scores[t % 2, player],
                        scores[1 - t % 2, player],
                        chosen[player],
                    )
                    if t < arms:
                        chosen[player] = (t + player) % arms
                        continue
                    for arm in range(arms):
                        now[arm] = index(
                            wins[player, arm], counts[player, arm], t, log_t, 0.0, state
                        )
                    must_move = crowd[own] > 1 and not seated[player]
                    seated[player] = not must_move and _is_among_top(now, own)
                    if not seated[player]:
                        arm = _redrawn(
                            now, earlier, math.inf if must_move else earlier[own], found, state
                        )
                        chosen[player] = own if arm < 0 else arm
                crowd[:] = 0
                for arm in chosen:
                    draws[arm], crowd[arm] = next_uniform(state) < means[arm], crowd[arm] + 1
                for player, arm in enumerate(chosen):
                    wins[player, arm] += draws[arm]
                    counts[player, arm] += 1
                    gained += draws[arm] * (crowd[arm] == 1)
        return gained

    play(MEANS, 0)
    start, runs = time.process_time(), 0
    while (seconds := time.process_time() - start) < 0.6:
        play(MEANS, 4)
        runs += 4
    return runs * HORIZON / seconds


def report() -> Iterator[str]:
    rows = []
    with Deployment("embedded", concurrency=1) as deployment:
        for name in ("ucb1", "kl_ucb"):
            spec: Json = {
                "problem": {"type": "multiplayer", "arms": MEANS.tolist(), "players": PLAYERS},
                "policies": [{"type": "mc_top_m", "index": name}],
                "horizon": HORIZON,
                "runs": 1000,
                "seed": 1,
            }
            run(deployment.client, spec | {"runs": 2})
            pairs = [(http_rate(deployment.client, spec), _plain_rate(name)) for _ in range(5)]
            ratios = [rate / plain for rate, plain in pairs]
            spread = f"{times(min(ratios))} to {times(max(ratios))}"
            rate = median(rate for rate, _ in pairs)
            rows.append([f"`{name}`", millions(rate), times(median(ratios)), spread])
    yield table("Six players on nine arms", ["Index", "M ticks/s", "Over plain", "Range"], rows)
