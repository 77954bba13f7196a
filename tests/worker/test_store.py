"""The job protocol step by step, on both databases."""

import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from engine.experiment import Chunk, Experiment
from tests.support.client import TINY
from tests.support.deployment import clean_environment
from tests.support.servers import Postgres
from worker.partial import cancel
from worker.settings import Settings, StartupError
from worker.store import chunks, experiments, recovery, removal, results, tables
from worker.store.chunks import LeaseLostError
from worker.store.database import Database
from worker.store.experiments import DatasetGoneError, QueueFullError
from worker.store.tables import Status, metadata

pytestmark = pytest.mark.xdist_group("store")

EXPIRED = -1
CLAIM = """
from worker.settings import load_settings
from worker.store import chunks, database
print(bool(chunks.claim_next(database.Database(load_settings()), 60)))
"""


@pytest.fixture(scope="module")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    if request.param == "sqlite":
        return Settings(database_url=f"sqlite:///{tmp_path}/manyarms.db")
    return Settings(database_url=request.getfixturevalue("postgres").new_database())


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        database.migrate()
        yield database


def submit(database, chunk_count, max_active=10):
    plan = [Chunk(b"parts", 1.0)] * chunk_count
    return experiments.submit(database, Experiment(TINY), plan, None, max_active).id


def claim(database, lease_seconds=60):
    return chunks.claim_next(database, lease_seconds)


def test_the_migrations_equal_the_models(database):
    database.migrate()
    with database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []


def test_a_start_waits_for_a_restarting_server(postgres):
    with closing(Database(Settings(database_url=postgres.new_database()))) as database:
        postgres.crash()
        with ThreadPoolExecutor() as pool:
            pool.submit(postgres.start)
            database.await_server()
            database.migrate()
        assert experiments.active_count(database) == 0


def test_a_newer_schema_is_refused(database):
    with database.transaction() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StartupError, match="newer manyarms"):
        database.migrate()


def test_workers_with_other_blas_kernels_never_share_an_experiment(settings, database):
    def claims(kernels):
        environment = clean_environment(DATABASE_URL=settings.database_url.get_secret_value())
        command = [sys.executable, "-c", CLAIM]
        environment["OPENBLAS_CORETYPE"] = kernels
        return subprocess.check_output(command, env=environment, text=True).strip() == "True"

    if platform.machine() != "x86_64":
        pytest.skip("These kernels are for x86")
    submit(database, 3)
    assert [claims(kernels) for kernels in ("Nehalem", "Sandybridge", "Nehalem")] == [1, 0, 1]


def test_a_new_experiment_goes_first_and_then_they_take_turns(database):
    large = submit(database, 5)
    assert claim(database).experiment_id == large
    small = submit(database, 2)
    assert claim(database).experiment_id == small
    rest = [claim(database).experiment_id for _ in range(5)]
    assert rest == [large, small, large, large, large]
    assert claim(database) is None


def test_racing_workers_get_each_chunk_once_and_then_the_merge(database):
    submit(database, 40)

    def drain(worker):
        while chunks.any_pending(database):
            if held := claim(database):
                if held.merges:
                    return list(chunks.payloads(database, held))
                chunks.complete(database, held, bytes([held.number]), 0.1)
        return None

    with ThreadPoolExecutor(4) as pool:
        merged = list(filter(None, pool.map(drain, range(4))))
    assert merged == [[bytes([number]) for number in range(40)]]


def test_an_expired_lease_can_write_nothing(database):
    experiment_id = submit(database, 2)
    late = claim(database, EXPIRED)
    assert list(recovery.expire_leases(database)) == [(experiment_id, 0, 1)]
    current = claim(database)
    assert current.number == late.number
    assert not chunks.renew(database, late, 60, 0.9)
    for write in (
        lambda: chunks.complete(database, late, b"late", 0.1),
        lambda: chunks.fail(database, late, "late"),
        lambda: chunks.release(database, late),
        lambda: chunks.publish(database, late, [], None),
    ):
        with pytest.raises(LeaseLostError):
            write()
    assert chunks.renew(database, current, 60, 0.5)
    record = experiments.find(database, experiment_id)
    assert (record.status, record.done_seconds, record.leased_seconds) == (Status.RUNNING, 0, 0.5)


def test_three_crashes_fail_an_experiment_and_releases_do_not_count(database):
    experiment_id = submit(database, 1)
    for crashes in range(3):
        chunks.release(database, claim(database))
        assert recovery.any_last_attempt(database) == (crashes == 2)
        assert claim(database, EXPIRED).crashes == crashes
        list(recovery.expire_leases(database))
    assert experiments.find(database, experiment_id).status == Status.FAILED
    assert claim(database) is None


def test_cases_can_be_read_with_only_the_ends_of_their_series(database):
    spec = TINY | {"policies": ["ucb1", "mli"], "sweep": {"problem.use_duration": [1, 2]}}
    experiment_id, outcomes = submit(database, 1), Experiment(spec).outcomes()
    chunks.publish(database, claim(database), outcomes, None)
    whole, ends = results.read_cases(database, experiment_id, whole={0})
    assert whole == outcomes[0].result
    assert ends.t == [1, 100]
    assert ends.asymptotic_bound == outcomes[1].result.asymptotic_bound[::99]
    assert ends.policies[1].regret.mean == outcomes[1].result.policies[1].regret.mean[::99]

    removal.remove(database, experiment_id)
    with pytest.raises(results.ResultsGoneError):
        next(results.read_cases(database, experiment_id))


def test_a_refused_submission_stores_nothing(database):
    submit(database, 1)
    with pytest.raises(QueueFullError):
        submit(database, 1, max_active=1)
    reader = Experiment(TINY)
    reader.dataset_ids.add("0" * 32)
    with pytest.raises(DatasetGoneError):
        experiments.submit(database, reader, [Chunk(b"parts", 1.0)], None, 10)
    assert experiments.active_count(database) == 1


def test_cancelling_keeps_the_chunks_of_another_engine_version(database):
    experiment_id = submit(database, 3)
    chunks.complete(database, claim(database), b"payload", 1.0)
    cancel(database, experiments.find(database, experiment_id)._replace(engine_version="other"))
    assert experiments.find(database, experiment_id).status == "cancelled"
    assert database.read(tables.chunks.select().with_only_columns(tables.chunks.c.payload)) == [
        (b"payload",)
    ]
