import csv

import pytest
from markdown_it import MarkdownIt

from engine.metrics.results import CaseResult, Comparison, Ranking
from service.tables.formats import as_csv, as_latex, as_markdown
from service.tables.table import Table
from service.tables.verdicts import answer, verdict
from tests.support.client import body, run
from tests.support.specs import AWKWARD_LABELS, PATIENCE_PAYS, SWEEP

AWKWARD = Table("", ["=name", "value"], [[label, -1 / 3] for label in AWKWARD_LABELS])


def test_csv_keeps_every_digit_and_holds_no_formula():
    header, first, *_ = csv.reader(as_csv(AWKWARD).splitlines())
    assert header == ["'=name", "value"]
    assert first == ["'" + AWKWARD_LABELS[0], repr(-1 / 3)]


def test_markdown_reads_back_as_plain_text():
    tokens = MarkdownIt().enable("table").parse(as_markdown(AWKWARD))
    cells = [[(part.type, part.content) for part in t.children] for t in tokens if t.children]
    assert cells[2::2] == [[("text", label)] for label in AWKWARD_LABELS]


def test_latex_escapes_every_special_sign():
    lines = as_latex(AWKWARD).splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[4] == r'=1+1 \textless{}b id="x"\textgreater{}\& & $-$0.3333 \\'
    assert lines[5].startswith(r"{[}red]a\textbar{}b\_\%\textbackslash{}")


def test_latex_spells_out_greek_letters():
    line = as_latex(Table("", ["policy"], [["ε ≤ λΔ"]])).splitlines()[4]
    assert line == r"$\epsilon$ $\leq$ $\lambda$$\Delta$ \\"


def test_rounding_hides_no_value_and_leaves_swept_values_alone():
    table = Table("", ["key", "value"], [[0.123456, 1234.56], [2, 2345.67], [3, 1e-5]], keys=1)
    assert table.texts() == [["0.123456", "1,235"], ["2", "2,346"], ["3", "1e-05"]]


@pytest.mark.parametrize(
    ("difference", "ci95", "words"),
    [
        (-5, (-7, -3), "a beats b, with 5 less regret (95% interval 3 to 7)."),
        (5, (3, 7), "b beats a, with 5 less regret (95% interval 3 to 7)."),
        (1, (-1, 3), "Too close to call: b has 1 less regret than a (95% interval -1 to 3)."),
        (1, None, "b has 1 less regret than a, in one run, which may be luck."),
        (0, (0, 0), "a and b end with the same regret."),
    ],
)
def test_a_verdict_claims_no_more_than_its_interval(difference, ci95, words):
    comparison = Comparison(a="a", b="b", difference=difference, ci95=ci95, crossings=[])
    assert verdict(comparison) == words


def test_a_verdict_allows_for_the_number_of_pairs():
    comparison = Comparison(a="a", b="b", difference=5, ci95=(1, 9), clear=False, crossings=[])
    assert verdict(comparison).startswith("Too close to call, given the number of pairs")


@pytest.mark.parametrize(
    ("tied", "words"),
    [
        ("a", "a is best. Its lead over b, 5 less regret, is clear."),
        ("abc", "a has the least regret, but its lead over b and c is not clear."),
    ],
)
def test_the_answer_says_whether_the_lead_is_clear(tied, words):
    comparison = Comparison(a="b", b="a", difference=5, ci95=(1, 9), crossings=[])
    case = CaseResult(policies=[], comparisons=[comparison])
    assert answer(case, Ranking(order=list("abc"), tied=list(tied))) == words


def test_the_table_of_policies_holds_the_results(api):
    results = run(api, SWEEP)
    text = api.get(f"/v1/experiments/{results['id']}/tables/policies").text
    assert [
        (int(row["use_duration"]), row["policy"], float(row["final regret"]))
        for row in csv.DictReader(text.splitlines())
    ] == [
        (*case["parameters"].values(), policy["label"], policy["final_regret"]["mean"])
        for case in results["cases"]
        for policy in sorted(case["policies"], key=lambda own: own["final_regret"]["mean"])
    ]


def test_a_note_on_every_case_is_listed_once(api):
    results = run(api, SWEEP | {"sweep": {"horizon": [50, 100]}})
    text = api.get(f"/v1/experiments/{results['id']}/tables/notes").text
    rows = [row for row in csv.reader(text.splitlines()) if row[1] == "regret"]
    assert rows == [["all", "regret", results["cases"][0]["regret_definition"]]]


def test_a_solved_problem_has_values_a_verdict_and_indices(api):
    path = f"/v1/experiments/{run(api, PATIENCE_PAYS)['id']}/tables"
    tables = {table["name"]: table for table in body(api.get(path, params={"limit": 2}))["items"]}
    assert tables["policies"]["rows"][1] == ["myopic", "2.00000", "8.00000"]
    assert "optimal" in tables["solution"]["rows"][0]
    assert (len(tables["indices"]["rows"]), tables["indices"]["row_count"]) == (2, 3)
    assert "policies" in body(api.get(f"{path}/overview"), 422)["detail"]
