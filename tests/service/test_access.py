"""Who is let in, and how much they may ask for."""

import resource
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from service.serve import serve
from tests.support.client import LONG_RUNS, TINY, body, run
from tests.support.deployment import Deployment
from worker.settings import StartupError

pytestmark = pytest.mark.xdist_group("access")


@pytest.fixture(scope="module")
def guarded():
    limits = {"MAX_BODY_BYTES": 10_000, "MAX_QUEUED": 1, "MAX_ARMS": 3, "MAX_REPLAY_SECONDS": 1e-6}
    with Deployment("embedded", API_KEYS="first, second", **limits) as deployment:
        yield deployment


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "rebound.example:8000"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_without_a_key_host_and_origin_must_be_local(api, headers, status):
    assert api.get("/v1/experiments", headers=headers).status_code == status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "name.example"])
def test_without_a_key_it_refuses_to_listen_beyond_loopback(monkeypatch, tmp_path, host):
    monkeypatch.delenv("MANYARMS_API_KEYS", raising=False)
    monkeypatch.setenv("MANYARMS_DATABASE_URL", f"sqlite:///{tmp_path}/unused.db")
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened"))
    with pytest.raises(StartupError, match="MANYARMS_API_KEYS"):
        serve(host, 0, 1)


def test_with_keys_everything_but_health_and_docs_needs_one(guarded):
    with httpx.Client(base_url=guarded.url) as stranger:
        paths = body(stranger.get("/openapi.json"))["paths"]
        answered = {
            path
            for path, methods in paths.items()
            for method in methods
            if stranger.request(method, path).status_code != 401
        }
        assert answered == {"/healthz", "/readyz"}
        for value, status in [("Bearer second", 200), ("Bearer firs", 401), (b"Bearer \xe9", 401)]:
            headers = {"Authorization": value, "Host": "bandits.example"}
            assert stranger.get("/v1/experiments", headers=headers).status_code == status
        assert stranger.get("/metrics").headers["WWW-Authenticate"] == "Bearer"


def test_a_large_body_is_refused_before_it_is_read(guarded):
    address = urlsplit(guarded.url)
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall(
            b"POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer first\r\n"
            b"Content-Length: 1000000000000\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    unannounced = guarded.client.post("/v1/datasets", content=iter([b"1\n" * 3000] * 2))
    assert "MANYARMS_MAX_BODY_BYTES" in body(unannounced, 413)["detail"]


def test_engine_limits_are_settings(guarded):
    spec = TINY | {"problem": {"type": "stochastic", "arms": [0.5] * 4}}
    assert "limit is 3." in body(guarded.client.post("/v1/validate", json=spec), 422)["detail"]


def test_a_full_queue_refuses_all_but_repeats(guarded):
    def post(spec, key):
        return guarded.client.post("/v1/experiments", json=spec, headers={"Idempotency-Key": key})

    large = body(post(LONG_RUNS, "large"), 202)["id"]
    refusal, repeat = post(TINY, "tiny"), post(LONG_RUNS, "large")
    guarded.client.delete(f"/v1/experiments/{large}")
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "5")
    assert body(repeat, 202)["id"] == large
    assert run(guarded.client, TINY)


def test_a_replay_has_a_budget(guarded):
    results = run(guarded.client, TINY | {"horizon": 2 * 10**7, "runs": 1, "policies": ["uniform"]})
    path = f"/v1/experiments/{results['id']}/runs/0/replay"
    refusal = guarded.client.get(path, params={"offset": 2 * 10**7 - 5})
    assert "MANYARMS_MAX_REPLAY_SECONDS" in body(refusal, 422)["detail"]


def test_the_budget_of_a_replay_covers_its_solve(guarded):
    moves = [[0.5, 0.5], [0.25, 0.75]]
    arm = {"active": {"transitions": moves, "rewards": [1, 0]}, "copies": 2}
    arm["passive"] = {"transitions": moves[::-1], "rewards": [0, 0]}
    problem = {"type": "restless", "arms": [arm], "discount": 0.9}
    results = run(guarded.client, TINY | {"problem": problem, "policies": ["optimal"]})
    refusal = guarded.client.get(f"/v1/experiments/{results['id']}/runs/0/replay?limit=1")
    assert "MANYARMS_MAX_REPLAY_SECONDS" in body(refusal, 422)["detail"]


def stochastic(**fields):
    return TINY | {"problem": TINY["problem"] | fields}


@pytest.mark.skipif(sys.platform != "linux", reason="caps another process with prlimit")
@pytest.mark.parametrize(
    ("spec", "limit"),
    [
        (stochastic(arms=[{"type": "bernoulli", "p": 0.5, "copies": 10**12}]), "ARMS"),
        (TINY | {"horizon": 10**15}, "CPU_SECONDS"),
        (TINY | {"runs": 10**12}, ""),
        (TINY | {"horizon": 10**10, "checkpoints": 10**10}, "CHECKPOINTS"),
        (
            TINY | {"sweep": {key: [*range(1, 1001)] for key in ("runs", "seed", "horizon")}},
            "CASES",
        ),
        (stochastic(delay=10**10) | {"horizon": 2 * 10**10, "runs": 1}, "MEMORY_BYTES"),
    ],
    ids=["arms", "work", "runs", "checkpoints", "cases", "memory"],
)
def test_default_limits_refuse_under_a_cap_on_memory(embedded, spec, limit):
    pid = embedded.api.popen.pid
    used = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
    before = resource.prlimit(pid, resource.RLIMIT_AS)
    resource.prlimit(pid, resource.RLIMIT_AS, (used + 2**29, before[1]))
    try:
        response = embedded.client.post("/v1/experiments", json=spec, timeout=20)
    finally:
        resource.prlimit(pid, resource.RLIMIT_AS, before)
    assert f"MANYARMS_MAX_{limit}" in body(response, 422)["detail"]
