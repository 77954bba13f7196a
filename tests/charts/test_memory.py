"""Charts and tables take memory that does not grow with the number of cases."""

import tracemalloc
from contextlib import closing

import pytest

from engine.experiment import Chunk, Experiment
from service.charts import charts_of, draw, source
from service.charts.view import View
from service.tables.results import tables_of
from tests.support.client import TINY
from worker.settings import Settings
from worker.store import chunks, experiments
from worker.store.database import Database

POLICIES = [{"type": "ucb1", "vary": {"alpha": list(range(1, 17))}}]
SPEC = TINY | {"policies": POLICIES, "horizon": 20, "runs": 2, "checkpoints": 5}
FEW, MANY = 26, 104


@pytest.fixture(scope="module")
def outline_of(tmp_path_factory):
    """For a number of seeds. One case is computed, and stored for each."""
    url = f"sqlite:///{tmp_path_factory.mktemp('store')}/manyarms.db"
    [outcome] = Experiment(SPEC).outcomes()

    def stored(count):
        spec = SPEC | {"sweep": {"runs": [2], "seed": list(range(count)), "horizon": [20, 21]}}
        record = experiments.submit(database, Experiment(spec), [Chunk(b"", 1.0)], None, 10)
        swept = ({"runs": 2, "seed": n // 2, "horizon": 20 + n % 2} for n in range(2 * count))
        results = (outcome.result.model_copy(update={"parameters": own}) for own in swept)
        outcomes = (outcome._replace(result=result) for result in results)
        chunks.publish(database, chunks.claim_next(database, 60), outcomes, None)
        return record.id, spec

    with closing(Database(Settings(database_url=url))) as database:
        database.migrate()
        made = {count: stored(count // 2) for count in (FEW, MANY)}
        yield lambda count: source.stored_outline(database, *made[count])


def first_rows(outline):
    tables = tables_of(outline, outline.policy_names, limit=20)
    pairs = tables["comparisons"]
    assert (len(pairs.rows), pairs.omitted + 20) == (20, 120 * len(outline.cases))


def one_table(outline):
    [table] = tables_of(outline, outline.policy_names, only="answer").values()
    assert len(table.rows) == len(outline.cases)


def charts(outline):
    assert "overtaking" in charts_of(outline)
    view = View(against="horizon", policy=outline.policy_names[:2], case=[FEW - 1])
    for name in ("regret", "overtaking"):
        assert draw(outline, name, view)["concat"]
    assert len(draw(outline, "tuning", View(policy=view.policy))["concat"]) == 24


@pytest.mark.parametrize("read", [first_rows, one_table, charts])
def test_four_times_the_cases_take_about_the_same_memory(outline_of, monkeypatch, read):
    monkeypatch.setattr(source, "KEPT_BYTES", 100_000)

    def peak(count):
        source.stored_survey.cache_clear()
        tracemalloc.start()
        try:
            read(outline_of(count))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    read(outline_of(FEW))  # Statements are compiled once.
    assert peak(MANY) < 1.25 * peak(FEW)
