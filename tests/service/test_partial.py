"""Results while an experiment runs, and after it was cancelled."""

from engine.experiment import Experiment
from tests.support.client import MANY_RUNS, TINY, body, run, submit
from tests.support.processes import until

THREE = MANY_RUNS | {"policies": ["ucb1", "uniform", "mu_ucb1"], "horizon": 20_000}


def test_runs_so_far_cover_all_policies_and_outlast_a_cancellation(any_deployment):
    api = any_deployment.client
    path = f"/v1/experiments/{submit(api, THREE)}"

    def so_far():
        response = api.get(f"{path}/results?partial=true")
        assert body(response)["partial"]
        assert "ETag" not in response.headers
        return response.json()["cases"]

    until(lambda: any(all(own["runs"] for own in case["policies"]) for case in so_far()))
    [before] = so_far()
    assert body(api.post(f"{path}/cancel"))["status"] == "cancelled"
    [case] = so_far()
    assert (case["ranking"], case["comparisons"]) == (None, [])
    for earlier, policy in zip(before["policies"], case["policies"], strict=True):
        assert 0 < earlier["runs"] <= policy["runs"] < THREE["runs"] / 2
        assert len(policy["regret"]["mean"]) == len(case["t"])
    assert "partial=true" in body(api.get(f"{path}/results"), 409)["detail"]
    assert not any_deployment.query("SELECT 1 FROM chunks WHERE experiment_id = :id", id=path[-32:])


def test_a_finished_experiment_is_not_partial(api):
    results = run(api, TINY)
    assert body(api.get(f"/v1/experiments/{results['id']}/results?partial=true")) == results
    assert results["cases"][0]["policies"][0]["runs"] == TINY["runs"]


def test_the_runs_before_a_missing_chunk_are_those_of_a_smaller_experiment(monkeypatch):
    monkeypatch.setattr("engine.experiment.PART_SECONDS", 1e-5)
    monkeypatch.setattr("engine.cases.simulated.PART_SECONDS", 1e-5)
    spec = TINY | {"policies": ["ucb1", "uniform"], "runs": 640}
    experiment = Experiment(spec)
    chunks = list(experiment.chunks())
    payloads = [experiment.run(own.parts) for own in chunks if not 0.3 <= own.turn < 0.5]
    [outcome] = experiment.merge(payloads)
    for number, policy in enumerate(outcome.result.policies):
        assert 192 <= policy.runs < 320
        smaller = Experiment(spec | {"runs": policy.runs}).outcomes()[0]
        assert (
            outcome.listed[number]["final_regret"] == smaller.listed[number]["final_regret"]
        ).all()
    assert not list(experiment.merge(payloads[1:]))
