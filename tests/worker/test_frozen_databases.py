"""A database of every schema that there has been gives the results that it gave then."""

import json
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from engine.experiment import Experiment
from engine.families import problem_types
from engine.metrics.results import CaseResult
from tests.support.client import TINY, body, run
from tests.support.freeze import FROZEN
from tests.support.processes import ROOT
from tests.support.servers import Postgres

REVISIONS = [file.name.partition("_")[0] for file in ROOT.glob("migrations/versions/*.py")]
RELEASED_TYPES = {"stochastic", "markov", "restless", "superprocess", "tax", "search", "bayesian"}


def copy_into(url, source_url, revision):
    """That revision's own migration makes the tables, as it did then."""
    config, tables = Config(), sa.MetaData()
    config.set_main_option("script_location", "migrations:.")
    source, target = (sa.create_engine(own, poolclass=sa.NullPool) for own in (source_url, url))
    tables.reflect(source)
    with source.connect() as reading, target.begin() as writing:
        config.attributes["connection"] = writing
        command.upgrade(config, revision)
        for table in tables.sorted_tables:
            # PostgreSQL counts these itself.
            columns = [own for own in table.c if own.name != "number"]
            rows = reading.execute(sa.select(*columns)).mappings().all()
            if rows and table.name != "alembic_version":
                writing.execute(table.insert(), rows)


@pytest.fixture
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.mark.parametrize(
    ("revision", "store"), [*((own, "sqlite") for own in sorted(REVISIONS)), ("0001", "postgres")]
)
def test_a_frozen_database_opens(deploy, request, tmp_path, revision, store):
    with closing(sqlite3.connect(tmp_path / "frozen.db")) as database:
        database.executescript((FROZEN / f"{revision}.sql").read_text())
    url = frozen = f"sqlite:///{tmp_path}/frozen.db"
    if store == "postgres":
        copy_into(url := request.getfixturevalue(store).new_database(), frozen, revision)
    client = deploy("embedded", DATABASE_URL=url).client
    types = set()
    for then in map(json.loads, (FROZEN / f"{revision}.jsonl").read_text().splitlines()):
        path = f"/v1/experiments/{then['id']}"
        now = body(client.get(f"{path}/results"))
        # Fields that were added since then have their defaults.
        cases = [CaseResult(**case).model_dump(mode="json") for case in then["cases"]]
        assert now == then | {"cases": cases, "partial": False}
        assert client.get(f"{path}/results.csv").status_code == 200
        assert client.get(f"{path}/runs.csv").status_code == 200
        if "trace" not in str(then["spec"]) and then["spec"]["mode"] == "simulate":
            assert body(client.get(f"{path}/runs/1/replay"))["actions"]
        types.add(Experiment(now["spec"]).spec.problem.type)
    assert types == (RELEASED_TYPES if revision == "0001" else set(problem_types()))
    [dataset] = body(client.get("/v1/datasets"))["items"]
    assert (dataset["columns"], dataset["fields"][1]["max"]) == (["a", "b"], 1)
    arms = [{"type": "trace", "dataset": dataset["id"], "column": "a"}]
    [case] = run(client, TINY | {"problem": {"arms": arms}, "horizon": 3})["cases"]
    assert case["policies"][0]["reward"]["mean"] == [0.5, 0.75, 0.75]
