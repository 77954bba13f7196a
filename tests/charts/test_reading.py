"""What charts and tables say, and whether it can be read."""

import csv
from xml.etree import ElementTree

import pytest
import vl_convert

from service.charts.figure import styles
from service.charts.view import View
from service.cli.report import _print_digest
from tests.support.client import TINY, body, run
from tests.support.specs import PATIENCE_PAYS

LONG = [f"the upper confidence bound policy, tuned with alpha {n}" for n in range(1, 10)]
NINE = TINY | {
    "policies": [{"type": "ucb1", "alpha": n, "label": own} for n, own in enumerate(LONG, 1)],
    "sweep": {"seed": [1, 2]},
}
FIXED = [{"type": "fixed", "arm": arm, "label": name} for arm, name in enumerate("bac")]
RESTING = {"transitions": [[1]], "rewards": [0]}


def path_of(api, spec):
    return f"/v1/experiments/{run(api, spec)['id']}"


def tables(api, path, **query):
    return {own["name"]: own for own in body(api.get(f"{path}/tables", params=query))["items"]}


def marks(api, path, chart, role):
    """The drawn elements of that role."""
    svg = vl_convert.vegalite_to_svg(body(api.get(f"{path}/charts/{chart}")))
    groups = ElementTree.fromstring(svg).iterfind(".//*[@class]")
    return [mark for group in groups if role in group.get("class").split() for mark in group]


def words(marks):
    return [" ".join(mark.itertext()) for mark in marks]


@pytest.fixture(scope="module")
def nine(api):
    return path_of(api, NINE)


@pytest.mark.parametrize("chart", ["regret", "final_regret", "uses"])
def test_nine_policies_each_have_their_own_legend_entry(api, nine, chart):
    symbols = marks(api, nine, chart, "role-legend-symbol")
    assert len({(own.get("fill"), own.get("stroke")) for own in symbols}) == len(symbols) == 9
    assert sum(own.get("stroke-dasharray") == "6,3" for own in symbols) == 2 * (chart != "uses")
    assert sorted(words(marks(api, nine, chart, "role-legend-label"))) == LONG


def test_no_two_of_the_most_policies_have_the_same_line():
    names = list(map(str, range(64)))
    ranges = (own["scale"]["range"] for own in styles(View(), names, names, dashed=True).values())
    assert len(set(map(repr, zip(*ranges, strict=True)))) == 64


def test_long_labels_stay_whole_on_spread(api, nine):
    assert set(LONG) <= set(words(marks(api, nine, "spread", "role-axis-label")))


def test_an_overview_of_nine_policies_is_listed_and_printed_in_blocks(api, nine, capsys):
    found = tables(api, nine)
    assert found["overview"]["columns"] == ["seed", *LONG]
    _print_digest([found["overview"]], "id")
    first, _, rest = capsys.readouterr().out.partition("continued")
    cells = found["overview"]["rows"][0]
    assert (cells[1] in first, cells[9] in rest, "seed" in rest) == (True, True, True)


def test_tables_follow_the_chosen_policies_and_the_answer_says_of_which_it_speaks(api):
    path = path_of(api, TINY | {"policies": FIXED, "sweep": {"seed": [1, 2]}})
    assert tables(api, path)["answer"]["rows"][0][1].startswith("a is best. Its lead over b, 20")
    found = tables(api, path, policy=["c", "b"])
    assert found["answer"]["rows"][0][1].startswith(
        "Of those chosen: b is best. Its lead over c, 50"
    )
    assert found["overview"]["columns"] == ["seed", "b", "c"]
    assert [row[1] for row in found["policies"]["rows"]] == ["b", "c"] * 2
    assert tables(api, path, policy=["c", "b"], limit=1)["comparisons"]["row_count"] == 2
    alone = api.get(f"{path}/tables/answer?policy=c").text
    assert "Of all the policies: a is best" in alone
    assert "no policy `d`" in body(api.get(f"{path}/tables?policy=d"), 422)["detail"]


def test_a_tuned_policy_is_chosen_by_its_name_in_charts(api):
    path = path_of(api, TINY | {"policies": ["mli", "ucb1"], "sweep": {"policies.1.alpha": [1, 3]}})
    tuning = tables(api, path, policy="ucb1", limit=1, only="tuning")
    assert list(tuning) == ["tuning"]
    assert (tuning["tuning"]["rows"][0][0], tuning["tuning"]["row_count"]) == ("ucb1 alpha=1", 2)


def test_chosen_exact_values_that_are_equal_share_the_lead(api):
    policies = ["gittins", "myopic", {"type": "myopic", "label": "twin"}]
    path = path_of(api, PATIENCE_PAYS | {"policies": policies})
    assert tables(api, path)["answer"]["rows"] == [
        ["gittins has the best exact value. Its lead over myopic is 8."]
    ]
    assert tables(api, path, policy=["myopic", "twin"])["answer"]["rows"] == [
        ["Of those chosen: myopic and twin share the best exact value."]
    ]


def test_discounting_and_average_reward_are_named(api):
    path = path_of(api, PATIENCE_PAYS | {"mode": "simulate", "horizon": 20})
    said = "eward is discounted by 0.5 a step"
    assert said in tables(api, path)["policies"]["title"]
    assert said in body(api.get(f"{path}/charts/reward"))["description"]

    arms = [{"active": RESTING | {"rewards": [1]}, "passive": RESTING, "copies": 2}]
    problem = {"type": "restless", "discount": None, "arms": arms}
    spec = {"mode": "solve", "problem": problem, "policies": ["whittle"]}
    assert "average reward" in tables(api, path_of(api, spec))["solution"]["title"]
    path = path_of(api, spec | {"sweep": {"problem.discount": [0.5, None]}})
    assert body(api.get(f"{path}/charts"))["cases"] == ["discount = 0.5", "average reward"]
    assert [row[0] for row in tables(api, path)["policies"]["rows"]] == ["0.5", "average reward"]


def test_the_chart_of_indices_shows_the_switching_index(api):
    results = run(
        api, PATIENCE_PAYS | {"problem": PATIENCE_PAYS["problem"] | {"switching_cost": 1}}
    )
    path, arms = f"/v1/experiments/{results['id']}", results["cases"][0]["solution"]["arms"]
    figure = body(api.get(f"{path}/charts/indices"))
    drawn = [row["waiting"] for row in figure["concat"][0]["data"]["values"]]
    assert drawn == [index for arm in arms for index in arm["switching_index"]]
    assert "switching index" in figure["description"]
    assert len(marks(api, path, "indices", "role-mark")) == 2 * len(drawn)


def test_a_bayesian_table_is_a_grid_and_keeps_its_rows_for_programs(api):
    problem = {"type": "bayesian", "discount": 0.5, "arms": [{"type": "beta"}], "table_depth": 2}
    results = run(api, {"mode": "solve", "problem": problem})
    path = f"/v1/experiments/{results['id']}/tables"
    head, *rows = csv.reader(api.get(f"{path}/index_grid").text.splitlines())
    assert head == ["arm", "successes", "0 failures", "1 failure", "2 failures"]
    table = results["cases"][0]["solution"]["arms"][0]["table"]
    assert [list(map(float, row[2:])) for row in rows] == table
    listed = csv.DictReader(api.get(f"{path}/indices").text.splitlines())
    assert [float(row["index"]) for row in listed] == [own for line in table for own in line]


def test_a_note_that_several_policies_have_is_said_once(api):
    problem = {"arms": [{"type": "exponential", "mean": 1}, 0.5], "reward_range": [0, 3]}
    policies = [{"type": "exp3", "label": name} for name in "ab"]
    spec = TINY | {"problem": problem}
    for more, about in ([], "every policy"), (["uniform"], "a, b"):
        results = run(api, spec | {"policies": policies + more})
        note = results["cases"][0]["policies"][0]["notes"][0]["message"]
        rows = tables(api, f"/v1/experiments/{results['id']}")["notes"]["rows"]
        assert [row for row in rows if row[1] == note] == [[about, note]]


def test_designs_open_with_power_false_positives_and_stopping_time(api):
    designs = [
        {"type": "round_robin", "label": label, "decision": {"type": "z_test", **more}}
        for label, more in [("once", {}), ("peeking", {"every": 10, "spending": "none"})]
    ]
    results = run(api, TINY | {"problem": {"arms": [0.3, 0.5]}, "policies": designs, "runs": 100})
    path = f"/v1/experiments/{results['id']}"
    once, peeking = (
        {name: 100 * own["decision"][name]["mean"] for name in ("power", "false_positive")}
        for own in results["cases"][0]["policies"]
    )
    found = tables(api, path)
    assert list(found)[:2] == ["answer", "decision"]
    [[sentence]] = found["answer"]["rows"]
    low, high = once["false_positive"], peeking["false_positive"]
    assert f"false positives from {low:g}% (once) to {high:g}% (peeking)" in sentence
    assert sentence.endswith("(peeking) to 100 ticks (once).")
    assert tables(api, path, policy="once")["answer"]["rows"] == [
        [
            f"Of those chosen: once has power of {once['power']:g}%, false positives of {low:g}% "
            "and a mean stopping time of 100 ticks."
        ]
    ]


def test_cases_are_listed_under_the_titles_of_their_panels(api):
    sweep = {"problem.arms": {"hard": [0.5, 0.4], "easy": [0.9, 0.1]}, "horizon": [30, 10, 20]}
    path = path_of(api, TINY | {"sweep": sweep})
    titles = [panel["title"]["text"] for panel in body(api.get(f"{path}/charts/regret"))["concat"]]
    assert body(api.get(f"{path}/charts"))["cases"] == titles
    assert titles[1] == "hard, horizon = 10"


def test_all_policies_that_share_the_lead_are_named(api):
    policies = [{"type": "fixed", "arm": 1, "label": name} for name in "abc"]
    [[answer]] = tables(api, path_of(api, TINY | {"policies": policies}))["answer"]["rows"]
    assert answer == "No single best: a, b and c share the least regret."
