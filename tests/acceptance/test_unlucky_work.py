"""Honest work of an unexpected shape must not harm the rest."""

import shutil
import subprocess
from itertools import repeat
from pathlib import Path

import numpy as np
import pytest

from engine.experiment import Experiment
from tests.support.client import TINY, body, results_of, run, status_of, submit
from tests.support.deployment import MANYARMS
from tests.support.processes import until

ENDLESS = TINY | {"policies": ["exp3"], "horizon": 10**11, "runs": 1, "checkpoints": 10}
# One run, and so one chunk, which is too long to count as short.
SECONDS = ENDLESS | {"horizon": 2 * 10**7}
LARGE = TINY | {"horizon": 10_000, "checkpoints": 10_000, "sweep": {"seed": [*range(10)]}}


@pytest.mark.parametrize("mode", ["embedded", "distributed"])
def test_long_runs_share_their_slot(deploy, api, mode):
    client = deploy(mode, workers=1, concurrency=1).client
    endless = [submit(client, ENDLESS) for _ in range(2)]
    until(lambda: all(status_of(client, own)["status"] == "running" for own in endless))
    assert run(client, SECONDS)["cases"] == run(api, SECONDS)["cases"]
    assert [status_of(client, own)["status"] for own in endless] == ["running"] * 2


def test_deleting_gives_the_space_back(deploy):
    service = deploy("embedded")
    kept, large = run(service.client, TINY), run(service.client, LARGE)["id"]
    [(before,)] = service.query("PRAGMA page_count")
    assert service.client.delete(f"/v1/experiments/{large}").status_code == 204
    [(after,)] = service.query("PRAGMA page_count")
    assert after < before / 20
    assert body(service.client.get(f"/v1/experiments/{kept['id']}/results")) == kept


def test_experiments_go_some_time_after_they_end(deploy):
    service = deploy("embedded", KEEP_DAYS=2 / 86_400)
    running, ended = submit(service.client, ENDLESS), submit(service.client, TINY)
    until(lambda: service.client.get(f"/v1/experiments/{ended}").status_code == 404)
    until(lambda: service.query("SELECT id FROM experiments") == [(running,)])
    assert not service.query("SELECT 1 FROM series")


def test_comparisons_count_in_the_estimate(api):
    policy = {"type": "ucb1", "vary": {"alpha": [*range(1, 65)]}}
    spec = TINY | {"policies": [policy], "horizon": 20, "runs": 2, "checkpoints": 1}
    estimate = body(api.post("/v1/validate", json=spec))["estimate"]
    assert estimate["result_values"] > 5 * 64 * 63 / 2


def test_a_long_run_goes_on_after_a_crash(deploy):
    service = deploy("distributed", workers=1, LEASE_SECONDS=1)
    experiment = submit(service.client, spec := SECONDS | {"horizon": 6 * 10**7})
    until(lambda: service.query("SELECT 1 FROM saved_runs"))
    service.workers[0].kill()
    service.add_worker()
    [whole] = Experiment(spec).outcomes()
    assert results_of(service.client, experiment)["cases"] == [whole.result.model_dump(mode="json")]
    assert not service.query("SELECT 1 FROM saved_runs")


def test_samples_do_not_wait_in_the_database(api):
    spec = TINY | {"policies": ["uniform"], "horizon": 20_000, "runs": 1000, "checkpoints": 10_000}
    experiment = Experiment(spec)
    assert sum(len(experiment.run(chunk.parts)) for chunk in experiment.chunks()) < 10**6
    assert body(api.post("/v1/validate", json=spec))["estimate"]["disk_bytes"] < 3 * 10**6


def test_thompson_is_estimated_dearer_on_equal_arms(api):
    def seconds(arms):
        spec = TINY | {"problem": {"arms": arms}, "policies": ["thompson"], "horizon": 10**7}
        return body(api.post("/v1/validate", json=spec))["estimate"]["cpu_seconds"]

    assert seconds([0.5] * 100) > 50 * seconds([0.9] + [0.1] * 99)


def test_a_full_disk_is_named_and_can_be_freed(deploy, tmp_path):
    mount = f"mount -t tmpfs -o size=120m none {tmp_path}"
    isolated = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mount} && exec "$@"', "-"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], check=False).returncode:
        pytest.skip("This machine lets no process mount a small disk of its own")
    url = f"sqlite:///{tmp_path}/manyarms.db"
    service = deploy("embedded", program=[*isolated, *MANYARMS], DATABASE_URL=url)
    client, disk = service.client, Path(f"/proc/{service.api.popen.pid}/root{tmp_path}")
    large, endless = run(client, LARGE)["id"], submit(client, ENDLESS)

    with (disk / "other").open("ab", buffering=0) as file, pytest.raises(OSError, match="space"):
        file.writelines(repeat(bytes(2**16)))
    assert "disk is full" in body(client.get("/readyz"), 503)["detail"]
    assert "disk is full" in status_of(client, endless)["message"]
    assert body(client.post(f"/v1/experiments/{endless}/cancel"))["status"] == "cancelled"
    assert client.delete(f"/v1/experiments/{large}").status_code == 204
    assert run(client, TINY)["cases"]


def test_the_status_says_when_it_compiles(deploy, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    client = deploy("embedded", concurrency=1).client
    experiment = submit(client, TINY)
    until(lambda: "Compiling" in (status_of(client, experiment)["message"] or ""))
    assert len(list(tmp_path.glob("common-*"))) == 1


def test_slow_arms_are_estimated_dearer(api):
    def seconds(leaving):
        moves = (1 - leaving) * np.eye(8) + leaving * np.roll(np.eye(8), 1, axis=1)
        chain = {"transitions": moves.tolist(), "rewards": [*range(8)]}
        problem = {"type": "restless", "arms": [{"active": chain, "passive": chain, "copies": 4}]}
        spec = {"mode": "solve", "problem": problem | {"discount": None}}
        return body(api.post("/v1/validate", json=spec))["estimate"]["cpu_seconds"]

    assert seconds(1e-5) > 100 * seconds(0.3)
