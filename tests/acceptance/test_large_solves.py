"""Specs and solves far larger than a chunk."""

import numpy as np

from benchmarks.load import dense_restless_spec
from tests.support.client import body, finish, status_of, submit
from tests.support.processes import until


def test_a_dense_arm_of_a_thousand_states_fits_the_default_limits(api):
    spec = dense_restless_spec()
    assert len(spec) > 45e6
    headers = {"Content-Type": "application/json"}
    accepted = body(api.post("/v1/experiments", content=spec, headers=headers), 202)
    assert finish(api, accepted["id"])["status"] == "succeeded"
    results = body(api.get(accepted["links"]["results"]))
    assert len(results["cases"][0]["solution"]["arms"][0]["index"]) == 1000
    api.delete(accepted["links"]["self"])


def test_a_long_solve_shows_progress_and_can_be_cancelled(embedded):
    cycle = {"transitions": np.roll(np.eye(20), 1, axis=1).tolist(), "rewards": [*range(20)]}
    problem = {"type": "markov", "discount": 0.9999, "switching_cost": 1}
    spec = {
        "mode": "solve",
        "problem": problem | {"arms": [cycle | {"copies": 3}]},
        "method": {"optimum": "value_iteration"},
    }
    solve = submit(embedded.client, spec)
    try:
        until(lambda: status_of(embedded.client, solve)["eta_seconds"])
    finally:
        body(embedded.client.post(f"/v1/experiments/{solve}/cancel"))
    until(lambda: f'lease has ended", "experiment": "{solve}"' in embedded.logs(), 30)
