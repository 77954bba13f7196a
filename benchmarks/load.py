"""How the service bears many waiting clients, a very large body, and ten times the work."""

import json
import socket
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlsplit

import numpy as np

from benchmarks.service import MODES, PRESET, seconds, warm_up, with_slots
from benchmarks.tables import table
from tests.support.client import MANY_RUNS, TINY, body, finish, run, status_of, submit
from tests.support.deployment import Deployment
from tests.support.processes import until

WAITING_CLIENTS = 200
STATES = 1000


def _status_time(service: Deployment, experiment_id: str) -> float:
    time.sleep(0.005)
    return seconds(partial(status_of, service.client, experiment_id))


def _percentiles(times: list[float]) -> list[str]:
    return [f"{value * 1e3:.1f} ms" for value in np.percentile(times, [50, 99, 100])]


def _while_clients_wait(service: Deployment) -> list[float]:
    large = submit(service.client, MANY_RUNS | {"runs": 2_000_000})
    address = urlsplit(service.url)
    request = f"GET /v1/experiments/{large} HTTP/1.1\r\nHost: localhost\r\nPrefer: wait=300\r\n\r\n"
    with ExitStack() as stack:
        clients = [
            stack.enter_context(socket.create_connection((address.hostname, address.port), 60))
            for _ in range(WAITING_CLIENTS)
        ]
        for client in clients:
            client.sendall(request.encode())
        until(lambda: service.metric("running_chunks") == 2)
        time.sleep(1)
        times = [_status_time(service, large) for _ in range(500)]
        service.client.post(f"/v1/experiments/{large}/cancel")
        assert all(client.recv(12) == b"HTTP/1.1 200" for client in clients)
    return times


def dense_restless_spec() -> bytes:
    random = np.random.default_rng(1)
    arm = {
        control: {
            "transitions": random.dirichlet(np.ones(STATES), STATES).tolist(),
            "rewards": random.random(STATES).tolist(),
        }
        for control in ("active", "passive")
    }
    problem = {"type": "restless", "discount": 0.9, "arms": [arm]}
    return json.dumps({"mode": "solve", "problem": problem}).encode()


def _while_solving(service: Deployment, spec: bytes, other: str) -> tuple[float, list[float]]:
    def solve() -> None:
        headers = {"Content-Type": "application/json"}
        accepted = body(service.client.post("/v1/experiments", content=spec, headers=headers), 202)
        assert finish(service.client, accepted["id"])["status"] == "succeeded"

    with ThreadPoolExecutor() as pool:
        solving, times = pool.submit(seconds, solve), []
        while not solving.done():
            times.append(_status_time(service, other))
    return solving.result(), times


def _responsiveness() -> Iterator[list[str]]:
    spec = dense_restless_spec()
    for mode in MODES:
        with with_slots(mode, 2) as service:
            tiny = run(service.client, TINY)["id"]
            yield [mode, "idle", *_percentiles([_status_time(service, tiny) for _ in range(500)])]
            load = f"{WAITING_CLIENTS} clients waiting, every slot busy"
            yield [mode, load, *_percentiles(_while_clients_wait(service))]
            taken, times = _while_solving(service, spec, tiny)
            load = f"a spec of {len(spec) / 1e6:.0f} MB being sent and solved ({taken:.1f} s)"
            yield [mode, load, *_percentiles(times)]


def _growth() -> Iterator[list[str]]:
    paper = PRESET | {"sweep": {"problem.use_duration": [3]}}
    with with_slots("embedded", 2) as service:
        warm_up(service)
        for runs, horizon in ((500, 10**5), (5000, 10**5), (500, 10**6), (5000, 10**6)):
            taken = seconds(
                partial(run, service.client, paper | {"runs": runs, "horizon": horizon})
            )
            yield [
                f"{runs:,}",
                f"{horizon:,}",
                f"{taken:.2f} s",
                f"{service.api.peak_megabytes()} MiB",
            ]


def report() -> Iterator[str]:
    header = ["Set-up", "Load", "Median", "99th percentile", "Worst"]
    yield table("Time to answer a status request", header, _responsiveness())
    header = ["Runs", "Horizon", "POST to results", "Peak memory of the service so far"]
    yield table("Growth of `measure-use` at N = 3, embedded on two slots", header, _growth())
