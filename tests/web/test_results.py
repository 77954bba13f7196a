"""Results, while they are computed and afterwards."""

import csv
import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.client import MANY_RUNS, TINY, run, status_of, submit
from tests.support.specs import SWEEP
from tests.web.actions import chart, click, results_page, saved

pytestmark = pytest.mark.xdist_group("browser")


def test_curves_are_drawn_while_it_runs_and_outlast_a_cancellation(visit, embedded):
    experiment = submit(embedded.client, MANY_RUNS | {"policies": ["ucb1", "uniform"]})
    try:
        page = visit(embedded, f"#/experiments/{experiment}", refusals=[409])
        expect(chart(page, "regret")).to_contain_text("uniform")
        expect(page.get_by_text("They will change")).to_contain_text("Partial results")
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.wait_for_event("response", lambda own: "regret?" in own.url and "partial" in own.url)
        click(page, "Cancel")
        expect(page.get_by_text("It was cancelled")).to_contain_text("Partial results")
    finally:
        embedded.client.post(f"/v1/experiments/{experiment}/cancel")
    page.reload()
    expect(chart(page, "regret")).to_contain_text("uniform")
    assert b'"partial":true' in saved(page, "Results as JSON")


def test_a_design_opens_with_its_power_and_no_ranking(visit, embedded):
    design = TINY | {"policies": ["ucb1", "uniform"], "decision": {"type": "z_test", "every": 50}}
    page = results_page(visit, embedded, design)
    expect(page.locator(".chart svg")).to_be_visible()
    for figure in ("power", "false positive", "stopping time"):
        expect(page.locator("main .card").first).to_contain_text(figure, ignore_case=True)
    expect(page.locator("main")).not_to_contain_text("is best")


def test_tables_and_their_exports_follow_the_chosen_policies(visit, embedded):
    page = results_page(visit, embedded, SWEEP)
    table = page.get_by_role("group", name="Final regret")
    expect(table).to_contain_text("ucb1")
    click(page, "ucb1", "checkbox")
    expect(table).not_to_contain_text("ucb1")
    header, *rows = csv.reader(saved(table, "Save CSV").decode().splitlines())
    assert "ucb1" not in "".join(header)
    assert [float(row[0]) for row in rows] == [1, 3, 6]
    assert all(float(cell) > 0 for row in rows for cell in row)


def test_log_y_outlasts_a_change_of_chart(visit, embedded):
    page = results_page(visit, embedded, SWEEP)
    click(page, "Log y", "checkbox")
    with page.expect_request(re.compile(r"/final_regret\?.*y=log")):
        click(page, "Final regret", "radio")
    expect(page.get_by_role("checkbox", name="Log y")).to_be_checked()


def test_a_phone_is_told_of_hidden_columns(visit, embedded):
    page = results_page(visit, embedded, SWEEP, width=375)
    hints = page.get_by_text(re.compile(r"Scroll for \d+ more column")).filter(visible=True)
    expect(hints.first).to_be_visible()
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(hints).to_have_count(0)


def page_with_status(visit, service, status):
    page = visit(service)
    page.route(f"**/v1/experiments/{status['id']}", lambda route: route.fulfill(json=status))
    page.goto(f"{service.url}/#/experiments/{status['id']}")
    return page


def test_took_leaves_out_the_queue(visit, embedded):
    status = status_of(embedded.client, run(embedded.client, TINY)["id"])
    end = datetime.fromisoformat(status["finished_at"])
    for name, seconds in (("created_at", 3600), ("started_at", 12)):
        status[name] = (end - timedelta(seconds=seconds)).isoformat()
    expect(page_with_status(visit, embedded, status).locator(".facts")).to_contain_text("took 12 s")


def test_compiling_is_news_and_no_fault(visit, embedded):
    status = status_of(embedded.client, run(embedded.client, TINY)["id"])
    page = page_with_status(
        visit, embedded, status | {"status": "running", "message": "Compiling…"}
    )
    expect(page.get_by_text("Compiling…")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.unroute_all(behavior="ignoreErrors")


def test_a_table_is_copied_without_the_clipboard_api(visit, embedded):
    page = results_page(visit, embedded, SWEEP)
    page.evaluate("window.reader = navigator.clipboard; delete Navigator.prototype.clipboard")
    click(page.get_by_role("group", name="Final regret"), "Copy Markdown")
    expect(page.get_by_role("status")).to_have_text("Copied as Markdown")
    assert page.evaluate("navigator.clipboard") is None
    assert page.evaluate("reader.readText()").startswith(r"| use\_duration | ucb1 | mli |")
