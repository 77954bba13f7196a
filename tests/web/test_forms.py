"""Every kind of experiment can be set up without JSON."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.client import body
from tests.support.processes import ROOT
from tests.web.actions import click, control, draft, editor_page, estimate, group, submitted_spec

pytestmark = pytest.mark.xdist_group("browser")


def paste(cell, text):
    cell.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    cell.press("Control+A")
    cell.press("Control+V")


def test_every_type_of_problem_has_a_question_that_fills_a_form(visit, embedded):
    questions = body(embedded.client.get("/static/questions.json"))
    problems = body(embedded.client.get("/v1/catalog"))["problems"]
    assert {own["spec"]["problem"]["type"] for own in questions} == {p["type"] for p in problems}
    page = visit(embedded, "#/new", refusals=[422], width=375)
    for question in questions:
        page.get_by_role("link", name=question["title"]).click()
        # Those that read a file wait for one.
        expect(estimate(page)).to_contain_text("marked" if "use" in question else "Cases1")
        expect(page.locator(".field textarea")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.go_back()


def test_a_family_from_a_plug_in_gets_a_form(deploy, visit):
    service = deploy("embedded", PLUGINS=ROOT / "tests/engine/toy_family.py")
    page = visit(service, "#/new", refusals=[422])
    page.get_by_role("link", name="Coins that each land heads").click()
    control(page, "chances").fill("1 .25")
    control(page, "horizon").fill("4")
    control(page, "coin").fill("1")
    spec = submitted_spec(page, service.client)
    assert (spec["problem"]["chances"], spec["policies"][0]["coin"]) == ([1, 0.25], 1)


def test_a_matrix_takes_cells_from_a_spreadsheet_and_marks_a_wrong_row(visit, embedded):
    page = editor_page(visit, embedded, "markov")
    arm = group(page, "arm 0")
    paste(control(arm, "row 0, column 0"), "0,5\t0,5\t\r\n0\t.5\t.4\r\n\t\t1\r\n")
    paste(control(arm, "rewards"), "3\n2\n0\n")
    expect(control(arm, "row 1, column 2")).to_have_accessible_description(re.compile("sum to 1"))
    expect(arm.locator("[aria-invalid]")).to_have_count(3)
    expect(control(arm, "row 1, column 0")).to_have_attribute("aria-invalid", "true")
    control(arm, "row 1, column 2").fill(".5")

    other = group(page, "arm 1")
    control(other, "row 0, column 0").fill("0.5, 0.5; 0.2, 0.8")
    page.keyboard.press("Enter")
    expect(control(other, "row 1, column 1")).to_have_value("0.8")
    first, second = submitted_spec(page, embedded.client)["problem"]["arms"]
    assert first["transitions"] == [[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]]
    assert first["rewards"] == [3, 2, 0]
    assert second["transitions"] == [[0.5, 0.5], [0.2, 0.8]]


def test_a_formulas_error_is_marked_where_it_is(visit, embedded):
    page = editor_page(visit, embedded, "formula")
    control(page, "index").fill("mean + sqrt(c * lgo(t) / n)")
    expect(page.locator(".error mark")).to_have_text("lgo")
    expect(control(page, "index")).to_have_accessible_description(re.compile("unknown function"))


def test_a_decision_a_drawn_parameter_and_a_named_sweep_need_no_json(visit, embedded):
    page = editor_page(visit, embedded)
    click(page.get_by_role("region", name="Decision"), "Add decision")
    control(page, "Type of decision").select_option("posterior")
    control(page, "every").fill("500")
    control(group(page, "arm 0"), "Given as").select_option("entry")
    control(page, "Type of p").select_option("uniform")

    click(page, "Add path")
    row = group(page, "sweep 0")
    control(row, "path").fill("problem.arms.1.p")
    control(row, "values").fill(".1, .6")
    control(row, "Given as").select_option("pairs")
    control(group(row, "values 0"), "name").fill("easy")
    control(group(row, "values 1"), "name").fill("hard")
    expect(estimate(page)).to_contain_text("Cases2")
    spec = draft(page)
    assert spec["decision"] == {"type": "posterior", "every": 500}
    assert spec["problem"]["arms"][0]["p"] == {"type": "uniform"}
    assert spec["sweep"] == {"problem.arms.1.p": {"easy": 0.1, "hard": 0.6}}


def test_a_sweep_suggests_the_whole_path(visit, embedded):
    page = editor_page(visit, embedded)
    click(page, "Add path")
    expect(page.locator(".error span")).to_have_text("Fill in this row, or remove it")
    control(page, "path").fill("use_duration")
    control(page, "values").fill("1, 3")
    click(page, "problem.use_duration")
    expect(estimate(page)).to_contain_text("Cases2")
    assert draft(page)["sweep"] == {"problem.use_duration": [1, 3]}


def test_messages_show_no_paths_routes_or_backticks(visit, embedded):
    page = editor_page(visit, embedded, "search")
    control(page, "prior").fill("0.5, half")
    expect(page.locator(".error span")).to_have_text("“half”: Input should be a valid number")
    assert "`" not in page.locator("main").inner_html()
    page = visit(embedded, "#/experiments/unknown", refusals=[404])
    expect(page.get_by_role("alert")).to_have_text("No experiment has this id.")
