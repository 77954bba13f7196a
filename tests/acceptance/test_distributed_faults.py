"""Faults on Redis and PostgreSQL, each while both workers are busy."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from engine.stochastic.case import STOCHASTIC
from engine.version import blas_kernels, family_version
from service.cli import app
from tests.support.client import TINY, body, finish, results_of, run, status_of, submit
from tests.support.deployment import SABOTAGED, Deployment
from tests.support.processes import until
from tests.support.trials import SPEC, Trial, undisturbed

pytestmark = pytest.mark.xdist_group("distributed faults")

LEASE = 2


@pytest.fixture(scope="module")
def shared():
    with Deployment("distributed", program=SABOTAGED, LEASE_SECONDS=LEASE) as deployment:
        yield deployment


@pytest.fixture
def cluster(shared):
    """Two live workers and an API, whatever the last test left behind."""
    for process in (shared.api, *shared.workers[:2]):
        if not process.is_alive():
            process.start()
    shared.wait_until_ready()
    yield shared
    for directory in shared.directory.glob("*/"):
        (directory / "open").touch()
    for (experiment_id,) in shared.query("SELECT id FROM experiments"):
        shared.client.delete(f"/v1/experiments/{experiment_id}")


@pytest.fixture
def trial(cluster):
    trial = Trial(cluster)
    trial.holders(2)
    return trial


def test_a_workers_child_is_killed(cluster, trial):
    retries = cluster.metric("chunk_retries_total")
    os.kill(trial.holders()[0], signal.SIGKILL)
    trial.holders(3)
    trial.assert_unharmed()
    assert cluster.metric("chunk_retries_total") > retries


def test_a_whole_worker_is_killed(cluster, trial):
    cluster.workers[0].kill()
    trial.assert_unharmed()
    until(lambda: cluster.metric("live_workers") == 1)


def test_the_api_is_killed(cluster, trial):
    cluster.api.kill()
    trial.open()
    until(lambda: cluster.query("SELECT status FROM experiments") == [("succeeded",)])
    cluster.api.start()
    cluster.wait_until_ready()
    trial.assert_unharmed()


def test_the_late_write_of_a_frozen_worker_is_fenced(cluster):
    trial = Trial(cluster, "deaf")
    frozen = cluster.workers[0]
    [child] = set(trial.holders(2)) & set(frozen.children())
    frozen.signal_group(signal.SIGSTOP)
    until(lambda: trial.chunks("crashes > 0"))
    (trial.directory / f"garble-{child}").touch()
    frozen.signal_group(signal.SIGCONT)
    until(lambda: f'lease has ended", "experiment": "{trial.id}"' in frozen.log.read_text())
    trial.assert_unharmed()


def test_a_chunk_that_never_pulses_keeps_its_lease(cluster):
    trial = Trial(cluster, "deaf")
    trial.holders(2)
    time.sleep(2 * LEASE)
    assert trial.chunks("state = 'leased' AND crashes = 0") == 2
    trial.assert_unharmed()


def test_a_crash_during_the_merge(cluster):
    trial = Trial(cluster, "crash-merge")
    until((trial.directory / "crashed").exists)
    trial.assert_unharmed()


@pytest.mark.parametrize("fault", ["killed", "frozen", "flushed"])
def test_redis_is(cluster, trial, fault):
    redis = cluster.redis
    begin, end = {
        "killed": (redis.process.kill, redis.start),
        "frozen": (
            lambda: redis.process.signal_group(signal.SIGSTOP),
            lambda: redis.process.signal_group(signal.SIGCONT),
        ),
        "flushed": (redis.flush, redis.flush),
    }[fault]
    begin()
    trial.assert_unharmed()
    # The workers are idle now, so only a message can start this one.
    meanwhile = submit(cluster.client, SPEC)
    if fault == "frozen":
        time.sleep(3)  # past the socket's timeout
    end()
    assert results_of(cluster.client, meanwhile)["cases"] == undisturbed(SPEC)
    afterwards = Trial(cluster)
    afterwards.holders(2)
    afterwards.assert_unharmed()


def test_postgresql_is_restarted(cluster, trial):
    cluster.postgres.crash()
    trial.open()
    refusals = [
        cluster.client.get(f"/v1/experiments/{trial.id}"),
        cluster.client.post("/v1/experiments", json=TINY),
        cluster.client.get("/readyz"),
    ]
    assert cluster.client.get("/healthz").status_code == 200
    time.sleep(LEASE + 1)
    cluster.postgres.start()
    assert [(r.status_code, r.headers["Retry-After"]) for r in refusals] == [(503, "2")] * 3
    trial.assert_unharmed()
    assert urlsplit(cluster.database_url).password not in cluster.logs()
    assert urlsplit(cluster.redis.url).password not in cluster.logs()


def test_a_chunk_that_kills_every_worker_fails_only_its_experiment(cluster):
    poison, bystander = submit(cluster.client, TINY | {"name": "poison"}), Trial(cluster)
    bystander.assert_unharmed()
    status = finish(cluster.client, poison)
    assert status["status"] == "failed"
    assert "died or froze 3 times" in status["error"]
    assert run(cluster.client, SPEC)["cases"] == undisturbed(SPEC)


def test_an_engine_error_fails_the_experiment_with_its_reason(cluster):
    trial = Trial(cluster, "raise")
    assert "no room for the arms" in finish(cluster.client, trial.id)["error"]
    refusal = body(cluster.client.get(f"/v1/experiments/{trial.id}/results"), 409)
    assert "no room for the arms" in refusal["detail"]
    for command in ("status", "results"):
        printed = CliRunner().invoke(app, [command, trial.id], env={"MANYARMS_URL": cluster.url})
        assert (printed.exit_code, "no room for the arms" in printed.output) == (1, True)


def test_cancel_and_delete_race_with_running_chunks(cluster):
    def race(number):
        path = f"/v1/experiments/{submit(cluster.client, SPEC)}"
        time.sleep(number * 0.01)
        if number % 2:
            return cluster.client.delete(path).status_code
        return cluster.client.post(f"{path}/cancel").status_code

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(race, range(24))) <= {200, 204, 409}
    for item in body(cluster.client.get("/v1/experiments"))["items"]:
        if item["status"] != "cancelled":
            assert results_of(cluster.client, item["id"])["cases"] == undisturbed(SPEC)
    kept = "SELECT id FROM experiments WHERE status IN ('succeeded', 'cancelled')"
    assert not cluster.query("SELECT 1 FROM chunks")
    for table in ("cases", "policies", "series", "run_values"):
        assert not cluster.query(f"SELECT 1 FROM {table} WHERE experiment_id NOT IN ({kept})")


def test_stopped_workers_hand_back_their_chunks(cluster, trial):
    terminated, interrupted = cluster.workers[:2]
    terminated.popen.terminate()
    interrupted.signal_group(signal.SIGINT)  # as Ctrl-C does
    assert [worker.popen.wait(30) for worker in (terminated, interrupted)] == [0, 0]
    assert trial.chunks("state = 'leased'") == 0
    queued = submit(cluster.client, TINY)
    assert "No worker is alive" in status_of(cluster.client, queued)["message"]
    terminated.start()
    trial.assert_unharmed()
    assert finish(cluster.client, queued)["message"] is None


def test_another_engine_version_never_mixes_in_and_an_upgrade_restarts(cluster):
    trial = Trial(cluster)
    trial.holders(2)
    upgraded = cluster.add_worker(SABOTAGE_VERSION="next")
    cluster.wait_until_ready()
    time.sleep(LEASE)
    assert len(trial.holders()) == 2
    assert (
        trial.assert_unharmed()["engine_version"]
        == f"{family_version(STOCHASTIC)} {blas_kernels()}"
    )

    trial = Trial(cluster)
    trial.holders(2)
    until(lambda: trial.chunks("state = 'done'"))
    for worker in cluster.workers[:2]:
        worker.kill()
    assert trial.assert_unharmed(seed=SPEC["seed"] + 1)["engine_version"].startswith("next+")
    assert cluster.client.get(f"/v1/experiments/{trial.id}/runs/0/replay").status_code == 409
    upgraded.kill()
