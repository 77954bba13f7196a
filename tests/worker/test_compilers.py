"""The processes that compile beside a worker."""

from contextlib import closing

from engine.experiment import Chunk, Experiment
from tests.support.client import TINY
from worker import compilers
from worker.settings import Settings
from worker.store import experiments
from worker.store.database import Database


def test_the_helper_that_stands_by_compiles_an_experiments_last_policy(monkeypatch, tmp_path):
    url = f"sqlite:///{tmp_path}/manyarms.db"
    monkeypatch.setenv("MANYARMS_DATABASE_URL", url)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compilers, "DIRECTORY", tmp_path)
    experiment = Experiment(TINY | {"policies": ["kl_ucb", "ucb1"], "runs": 16})
    with closing(Database(Settings(database_url=url))) as database:
        database.migrate()
        record = experiments.submit(database, experiment, [Chunk(b"parts", 1.0)], None, 1)

    compilers.stand_by(2)
    [helper] = compilers._STANDING_BY
    with helper:
        compilers.Compilers(2).help_with(record.id)
        assert helper.wait(120) == 0
    compiled = {file.name.split("-")[0] for file in tmp_path.glob("*.nbc")}
    assert compiled == {"score_lanes", "advance_together"}
    compilers.stand_by(2)
    assert not compilers._STANDING_BY
