import json
import re
import sqlite3
import uuid
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.client import LONG_RUNS, TINY, body, run, status_of, submit
from tests.support.specs import AWKWARD, AWKWARD_LABELS, PATIENCE_PAYS, SWEEP
from tests.web.actions import (
    chart,
    click,
    control,
    editor_page,
    results_page,
    saved,
    source,
    submitted_spec,
    upload,
)

pytestmark = pytest.mark.xdist_group("browser")


def test_from_a_key_and_an_empty_list_to_the_papers_figure_and_its_downloads(visit, deploy):
    page = visit(deploy("embedded", API_KEYS="open-sesame"), refusals=[401, 409])
    for key, greeting in (("wrong", "needs a key"), ("open-sesame", "refused")):
        expect(page.get_by_role("dialog")).to_contain_text(greeting)
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")

    expect(page.get_by_text("No experiments yet")).to_be_visible()
    click(page, "Run")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("region", name="Data", exact=True).wait_for()
    expect(chart(page, "regret").get_by_text("use_duration = ")).to_have_count(7)

    assert b"mli d1=5" in saved(page, "SVG")
    assert saved(page, "PNG").startswith(b"\x89PNG")
    assert len(json.loads(saved(page, "Vega-Lite"))["concat"]) == 7
    assert saved(page, "Results as CSV").startswith(b"case,problem.use_duration,policy,t,")
    click(page.get_by_role("group", name="Final regret"), "Copy LaTeX")
    expect(page.get_by_role("status")).to_have_text("Copied as LaTeX")
    assert page.evaluate("navigator.clipboard.readText()").startswith(r"\begin{tabular}")


def test_a_link_restores_the_view(visit, embedded):
    page = results_page(visit, embedded, SWEEP)
    for name in ("3", "ucb1", "Log y"):
        click(page, name, "checkbox")
    page.get_by_label("First ticks").fill("500")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"\?case=1&policy=mli&y=log&until=500$"))

    page.reload()
    expect(chart(page, "regret").get_by_text("use_duration = ")).to_have_text("use_duration = 3")
    expect(chart(page, "regret")).not_to_contain_text("ucb1")
    expect(page.get_by_role("checkbox", name="Log y")).to_be_checked()
    expect(page.get_by_label("First ticks")).to_have_value("500")


def test_every_chart_is_reached_by_keyboard_and_fits_a_phone(visit, embedded):
    results = run(embedded.client, SWEEP)
    page = visit(embedded, f"#/experiments/{results['id']}", width=375)
    page.get_by_role("radio", name="Regret", exact=True).focus()
    for item in body(embedded.client.get(f"/v1/experiments/{results['id']}/charts"))["items"]:
        expect(chart(page, item["name"])).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.keyboard.press("ArrowRight")


def test_users_text_stays_text(visit, embedded):
    page = results_page(visit, embedded, AWKWARD)
    expect(page.get_by_role("heading", level=1)).to_have_text(AWKWARD["name"])
    for label in AWKWARD_LABELS:
        expect(chart(page, "regret")).to_contain_text(label)
        expect(page.get_by_role("columnheader", name=label)).to_be_visible()
    chart(page, "regret").locator(".mark-rule.role-mark line").nth(50).hover(force=True)
    expect(page.locator("#vg-tooltip-element")).to_contain_text(AWKWARD_LABELS[0])
    expect(page.locator("#x")).to_have_count(0)


def test_a_solved_problem_shows_gaps_and_indices(visit, embedded):
    page = results_page(visit, embedded, PATIENCE_PAYS)
    expect(chart(page, "gap")).to_contain_text("myopic")
    click(page, "Indices", "radio")
    expect(chart(page, "indices")).to_contain_text("slow")
    expect(page.get_by_role("row", name="slow 0 5.00000")).to_be_visible()


def test_a_copy_is_checked_at_the_field_and_survives_a_reload(visit, embedded):
    page = results_page(visit, embedded, SWEEP, refusals=[422])
    click(page, "Edit a copy", "link")
    estimate = page.get_by_role("region", name="Estimate")
    expect(estimate).to_contain_text("Cases3")
    chance = page.get_by_role("group", name="arm 1").get_by_label("p", exact=True)
    chance.fill("1.5")
    expect(chance).to_have_accessible_description(re.compile("less than or equal to 1"))
    chance.fill("0.9")
    expect(chance).not_to_have_attribute("aria-invalid", "true")

    control(page, "values").fill("2, 4")
    click(page, "Remove policy 1")
    expect(estimate).to_contain_text("Cases2")
    page.reload()
    spec = submitted_spec(page, embedded.client)
    assert [arm["p"] for arm in spec["problem"]["arms"]] == [0.6, 0.9, 0.1]
    assert (len(spec["policies"]), spec["sweep"]) == (1, {"problem.use_duration": [2, 4]})


def test_a_csv_file_becomes_arms(visit, embedded):
    page = editor_page(visit, embedded)
    source(page).fill("{")
    expect(page.get_by_role("alert")).to_contain_text("JSON")
    source(page).fill(json.dumps(TINY | {"horizon": 40}))
    expect(control(page, "horizon")).to_have_value("40")

    upload(page, "speeds.csv", "wifi;lte\n" + "1,250;4,750\n" * 40)
    page.get_by_label("Decimal mark").select_option(",")
    click(page, "Try again")
    expect(page.get_by_role("row", name="mean 1.25 mean 4.75")).to_be_visible()
    spec = submitted_spec(page, embedded.client)
    assert [arm["column"] for arm in spec["problem"]["arms"]] == ["wifi", "lte"]


def test_the_list_searches_cancels_and_deletes(visit, embedded):
    name = uuid.uuid4().hex
    page = visit(embedded)
    page.get_by_label("Search by name").fill(name)
    expect(page.get_by_text("No experiment matches")).to_be_visible()
    experiment = submit(embedded.client, LONG_RUNS | {"name": name})
    row = page.get_by_role("listitem")
    try:
        expect(row.get_by_role("progressbar")).to_be_visible()
        click(row, "Cancel")
        expect(row).to_contain_text("cancelled")
    finally:
        embedded.client.post(f"/v1/experiments/{experiment}/cancel")

    click(row, "Delete")
    page.keyboard.press("Escape")
    assert status_of(embedded.client, experiment)["status"] == "cancelled"
    click(row, "Delete")
    click(page.get_by_role("dialog"), "Delete")
    expect(row).to_have_count(0)
    assert embedded.client.get(f"/v1/experiments/{experiment}").status_code == 404


def test_a_failure_and_an_unknown_id_are_explained(visit, embedded):
    experiment = run(embedded.client, TINY)["id"]
    with (
        closing(sqlite3.connect(embedded.directory / "manyarms.db", timeout=60)) as database,
        database,
    ):
        fail = "UPDATE experiments SET status = 'failed', error = 'Out of memory' WHERE id = ?"
        database.execute(fail, [experiment])
    page = visit(embedded, f"#/experiments/{experiment}", refusals=[404])
    expect(page.get_by_role("alert")).to_contain_text("Out of memory")
    page.goto(f"{embedded.url}/#/experiments/unknown")
    expect(page.get_by_role("alert")).to_contain_text("No experiment has this id")


def test_the_api_reference_works_offline(visit, embedded):
    page = visit(embedded, "docs")
    page.get_by_text("/v1/catalog", exact=True).click()
    click(page, "Try it out")
    click(page, "Execute")
    expect(page.locator(".live-responses-table tbody .response-col_status")).to_have_text("200")
