"""Charts and tables of an experiment that has not succeeded."""

import pytest
import vl_convert

from engine.experiment import Experiment
from service.charts import charts_of, draw, source
from service.charts.view import ChartError, View
from service.tables.results import tables_of
from service.tables.targets import targets_of
from tests.support.client import LONG_RUNS, MANY_RUNS, TINY, body, run, submit
from tests.support.processes import until
from tests.support.specs import PATIENCE_PAYS

SWEPT = TINY | {"policies": ["ucb1", "uniform"], "sweep": {"horizon": [50, 100, 200]}}


def test_runs_so_far_are_drawn_and_counted_while_it_runs_and_once_cancelled(api):
    path = f"/v1/experiments/{submit(api, MANY_RUNS | {'policies': ['ucb1', 'uniform']})}"
    try:
        until(lambda: api.get(f"{path}/charts?partial=true").is_success)
        assert "partial" in body(api.get(f"{path}/charts/regret?partial=true"))["description"]
        assert api.get(f"{path}/charts").status_code == 409
    finally:
        api.post(f"{path}/cancel")
    [case] = body(api.get(f"{path}/results?partial=true"))["cases"]
    runs = [policy["runs"] for policy in case["policies"]]
    figure = body(api.get(f"{path}/charts/regret?partial=true&policy=ucb1"))
    line = figure["concat"][0]["layer"][-1]["data"]["values"][0]
    assert line["mean"] == case["policies"][0]["regret"]["mean"]
    assert f"partial, with {runs[0]:,} runs" in figure["description"]
    assert "200,000" not in figure["description"]
    tables = body(api.get(f"{path}/tables?partial=true"))["items"]
    assert [table["title"] for table in tables] == ["Policies (partial)", "Notes (partial)"]
    lines = api.get(f"{path}/tables/policies?partial=true").text.splitlines()
    assert [line.split(",")[1] for line in lines] == ["runs so far", *map(str, runs)]


def test_nothing_is_drawn_before_the_first_figures(api):
    path = f"/v1/experiments/{submit(api, LONG_RUNS)}"
    waiting = api.get(f"{path}/charts?partial=true")
    api.post(f"{path}/cancel")
    assert (waiting.status_code, waiting.headers["Retry-After"]) == (409, "1")
    for route in ("charts", "charts/regret", "tables", "tables/policies"):
        assert "cancelled" in body(api.get(f"{path}/{route}?partial=true"), 409)["detail"]


def test_a_finished_experiment_is_not_called_partial(api):
    path = f"/v1/experiments/{run(api, TINY)['id']}"
    for route in ("charts/regret", "tables"):
        assert body(api.get(f"{path}/{route}?partial=true")) == body(api.get(f"{path}/{route}"))


def so_far(spec, monkeypatch):
    """The first case is finished, and in the second only the first policy has run."""
    monkeypatch.setattr("engine.experiment.PART_SECONDS", 0)
    experiment = Experiment(spec)
    payloads = (experiment.run(chunk.parts) for chunk in experiment.chunks() if chunk.turn <= 1)
    cases = (own.result for own in experiment.merge(list(payloads)[:-1]))
    return source.partial_outline(cases, experiment.spec.model_dump(mode="json"), range(12))


def test_only_a_finished_case_has_a_verdict_and_every_chart_draws(monkeypatch):
    outline = so_far(SWEPT, monkeypatch)
    tables = tables_of(outline, outline.policy_names)
    assert [row[0] for row in tables["answer"].rows] == [50]
    assert [row[2] for row in tables["policies"].rows] == [10, 10, 10, 0]
    for name in charts_of(outline):
        figure = draw(outline, name, View())
        assert "first 2 of 3 cases. The results are partial, with 0 to 10" in figure["description"]
        assert "NaN" not in vl_convert.vegalite_to_svg(figure)
    assert "NaN" not in vl_convert.vegalite_to_svg(
        draw(outline, "spread", View(policy=["uniform"]))
    )


def test_exact_values_give_an_unfinished_simulation_no_verdict(monkeypatch):
    spec = PATIENCE_PAYS | {"mode": "simulate", "horizon": 5, "sweep": {"seed": [1, 2]}}
    outline = so_far(spec, monkeypatch)
    assert outline.cases[1].ranking
    assert [row[0] for row in tables_of(outline, outline.policy_names)["answer"].rows] == [1]


def test_a_legend_lists_only_what_is_drawn(monkeypatch):
    outline = so_far(SWEPT, monkeypatch)
    line = draw(outline, "regret", View(case=[1]))["concat"][0]["layer"][-1]
    assert line["encoding"]["color"]["scale"]["domain"] == ["ucb1"]


def test_an_unfinished_case_meets_no_target(monkeypatch):
    outline = so_far(SWEPT | {"decision": {"type": "z_test"}}, monkeypatch)
    tables = tables_of(outline, ["ucb1"], targets_of(outline, ["stop_tick>=100"]))
    assert tables["target"].rows == [["ucb1", "none so far", None]]
    assert [row[0] for row in tables["answer"].rows] == [50]


def test_only_the_first_cases_are_read_and_only_those_drawn_keep_their_series(monkeypatch):
    monkeypatch.setattr(source, "PARTIAL_RESULTS", 4)
    experiment = Experiment(SWEPT)
    first, second, third = (own.result for own in experiment.outcomes())
    cases = iter([first, second, third])
    outline = source.partial_outline(cases, experiment.spec.model_dump(mode="json"), drawn=[1])
    assert list(cases) == [third]
    assert outline.whole_case(1) == second
    whole = first.policies[0].regret.mean
    assert outline.cases[0].policies[0].regret.mean == [whole[0], whole[-1]]
    with pytest.raises(KeyError):
        outline.whole_case(0)
    with pytest.raises(ChartError, match="no case 2 in the partial results"):
        draw(outline, "regret", View(case=[2]))
