"""Designs with a decision, from the spec to tables, charts and single runs."""

import csv

import pytest
import vl_convert

from tests.support.client import body, run

SPEC = {
    "problem": {"type": "stochastic", "arms": [0.3, 0.5]},
    "policies": ["round_robin"],
    "decision": {"type": "z_test"},
    "sweep": {"horizon": [100, 200, 400]},
    "horizon": 100,
    "runs": 2000,
    "seed": 1,
}


@pytest.fixture
def path(any_api):
    return f"/v1/experiments/{run(any_api, SPEC)['id']}"


def test_a_sweep_gives_the_sample_size(any_api, path):
    def first(*targets):
        table = any_api.get(f"{path}/tables/target", params={"target": targets})
        return [row["horizon"] for row in csv.DictReader(table.text.splitlines())]

    # The textbook formula asks for 182.
    assert first("power>=0.8") == first("power > 80%", "false_positive<=0.1") == ["200"]
    assert first("false_positive<=0.001") == ["none"]
    for target, words in [("power>=80", "0.8"), ("powr>0.8", "`power`"), ("power", ">=")]:
        assert (
            words in body(any_api.get(f"{path}/tables", params={"target": target}), 422)["detail"]
        )


def test_power_comes_first_and_nothing_is_ranked(any_api, path):
    tables = body(any_api.get(f"{path}/tables"))["items"]
    assert [table["name"] for table in tables] == ["answer", "decision", "by_arm", "notes"]
    assert tables[1]["columns"][:5] == [
        "horizon",
        "policy",
        "power",
        "false positives",
        "stopping time",
    ]
    charts = [chart["name"] for chart in body(any_api.get(f"{path}/charts"))["items"]]
    assert charts[:2] == ["power", "false_positive"]
    for name in charts:
        assert "<path" in vl_convert.vegalite_to_svg(body(any_api.get(f"{path}/charts/{name}")))


def test_runs_list_their_winners(any_api, path):
    decision = body(any_api.get(f"{path}/results"))["cases"][0]["policies"][0]["decision"]
    winners = body(any_api.get(f"{path}/runs?limit=2000"))["winner"]
    assert winners.count(1) / 2000 == pytest.approx(decision["power"]["mean"])
    rows = list(csv.DictReader(any_api.get(f"{path}/runs.csv").text.splitlines()))[:2000]
    assert [row["winner"] for row in rows] == ["" if own is None else str(own) for own in winners]
    assert {row["stop_tick"] for row in rows} == {"100"}
