"""The calls that most tests make."""

from typing import Any

import httpx

from tests.support.processes import PATIENCE

Json = dict[str, Any]

TINY: Json = {
    "problem": {"type": "stochastic", "arms": [0.6, 0.8, 0.1]},
    "policies": ["ucb1"],
    "horizon": 100,
    "runs": 10,
    "seed": 1,
}
# Minutes of work: in many short chunks, and in two chunks of one run each.
MANY_RUNS: Json = TINY | {"horizon": 100_000, "runs": 200_000, "checkpoints": 10}
LONG_RUNS: Json = TINY | {"horizon": 10**11, "runs": 2, "checkpoints": 10}


def body(response: httpx.Response, status: int = 200) -> Any:
    assert response.status_code == status, response.text
    return response.json()


def submit(client: httpx.Client, spec: Json) -> str:
    return str(body(client.post("/v1/experiments", json=spec), 202)["id"])


def status_of(client: httpx.Client, experiment_id: str) -> Json:
    return dict(body(client.get(f"/v1/experiments/{experiment_id}")))


def _await(client: httpx.Client, path: str) -> Json:
    return dict(body(client.get(path, headers={"Prefer": f"wait={PATIENCE - 10}"})))


def finish(client: httpx.Client, experiment_id: str) -> Json:
    """The status, once the experiment has ended."""
    return _await(client, f"/v1/experiments/{experiment_id}")


def results_of(client: httpx.Client, experiment_id: str) -> Json:
    return _await(client, f"/v1/experiments/{experiment_id}/results")


def run(client: httpx.Client, spec: Json) -> Json:
    return results_of(client, submit(client, spec))
