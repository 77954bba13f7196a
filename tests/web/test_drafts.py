"""The editor keeps what was typed, and results open with what was found."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.client import TINY, run
from tests.web.actions import (
    click,
    control,
    draft,
    editor_page,
    estimate,
    group,
    source,
    submitted_spec,
)

pytestmark = pytest.mark.xdist_group("browser")

TUNED = TINY | {
    "policies": ["ucb1", "thompson", {"type": "mli", "d1": 3}],
    "sweep": {"policies.2.d2": [2, 3], "policies.0.alpha": [2, 4]},
}


@pytest.fixture
def editor(visit, embedded):
    page = editor_page(visit, embedded, spec=TUNED)
    expect(estimate(page)).to_contain_text("Cases4")
    return page


def test_json_that_does_not_parse_is_kept_and_marked_at_its_box(editor):
    def expect_it_kept():
        expect(source(editor)).to_have_value('{"horizon": 5 "runs": 2}')
        expect(source(editor)).to_have_attribute("aria-invalid", "true")
        expect(source(editor)).to_have_accessible_description(re.compile("JSON at position 14"))

    source(editor).fill('{"horizon": 5 "runs": 2}')
    editor.reload()
    expect_it_kept()
    click(editor, "Presets", "link")
    expect(source(editor)).to_have_count(0)
    editor.go_back()
    expect_it_kept()
    editor.locator("[aria-label=runs]").click(force=True)
    editor.keyboard.type("7")
    expect_it_kept()
    click(editor, "Go back to the last valid JSON")
    assert draft(editor)["sweep"] == TUNED["sweep"]


def test_the_new_link_returns_to_the_draft_until_it_is_run(editor, embedded):
    for links in (["New"], ["Presets", "New"]):
        control(editor, "runs").fill(f"{len(links)}")
        for link in links:
            click(editor, link, "link")
        expect(editor).to_have_url(re.compile("#/new$"))
        expect(estimate(editor)).to_contain_text("Cases4")
        assert draft(editor)["runs"] == len(links)
    click(editor, "Remove policy 1")
    submitted_spec(editor, embedded.client)
    click(editor, "New", "link")
    expect(editor.get_by_role("heading", level=1)).to_have_text("What do you want to find out?")


def test_two_sweep_rows_with_one_path_do_not_run(editor):
    path = control(group(editor, "sweep 1"), "path")
    path.fill("policies.2.d2")
    click(editor, "Run experiment")
    expect(path).to_have_accessible_description(re.compile("Another row already has this"))
    expect(estimate(editor)).to_contain_text("Correct what is marked")
    assert "#/new" in editor.url
    control(group(editor, "sweep 0"), "path").fill("policies.2.d1")
    expect(estimate(editor)).to_contain_text("Cases4")
    assert draft(editor)["sweep"] == {"policies.2.d1": [2, 3], "policies.2.d2": [2, 4]}


def test_json_of_any_shape_gives_a_form_and_an_error(editor):
    for odd in (None, 7, "constructor", [None], [[]], {"type": "constructor"}):
        problem = {"type": "stochastic", "arms": odd, "changes": [{"arms": odd}]}
        policy = {"type": "thompson", "prior": odd, "vary": odd}
        for spec in (dict.fromkeys(TUNED, odd), TUNED | {"problem": problem, "policies": [policy]}):
            source(editor).fill(json.dumps(spec | {"decision": odd}))
            expect(control(editor, "horizon")).to_be_editable()
    expect(estimate(editor)).to_contain_text("Correct what is marked")


def test_a_sweep_follows_its_policy(editor):
    editor.get_by_label("Remove policy 0").click()
    assert draft(editor)["sweep"] == {"policies.1.d2": [2, 3]}


def test_parameters_come_back_with_their_type(editor):
    editor.get_by_label("Type of policy 2").select_option("greedy")
    assert draft(editor)["policies"][2] == {"type": "greedy"}
    editor.get_by_label("Type of policy 2").select_option("mli")
    assert draft(editor)["policies"][2] == {"type": "mli", "d1": 3}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (".5, 1.5", [0.5, 1.5]),
        ("0.5, 0.5; .2, 0.8", [[0.5, 0.5], [0.2, 0.8]]),
        ('{"low": 1, "high": 2}', {"low": 1, "high": 2}),
    ],
)
def test_values_are_read_as_people_type_them(editor, text, values):
    editor.get_by_role("group", name="sweep 0").get_by_label("values").fill(text)
    assert draft(editor)["sweep"]["policies.2.d2"] == values


def test_results_open_with_the_answer_and_tables_sort(visit, embedded):
    named = {"problem.arms": {"easy": [0.9, 0.1], "hard": [0.5, 0.4]}}
    results = run(embedded.client, TINY | {"policies": ["ucb1", "uniform"], "sweep": named})
    page = visit(embedded, f"#/experiments/{results['id']}")
    expect(page.locator("main .card").first).to_contain_text("ucb1 is best")
    expect(page.get_by_role("checkbox", name="hard", exact=True)).to_be_visible()
    policies = page.get_by_role("group", name="Policies").last
    for is_reversed in (False, True):
        policies.get_by_role("button", name="final regret").click()
        regrets = [float(text) for text in policies.locator("td:nth-child(3)").all_inner_texts()]
        assert len(regrets) == 4
        assert regrets == sorted(regrets, reverse=is_reversed)
