"""The list of experiments."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.client import LONG_RUNS, TINY, run, status_of, submit
from tests.web.actions import click, control

pytestmark = pytest.mark.xdist_group("browser")


def test_a_double_click_cancels_one_experiment(visit, embedded):
    name = uuid.uuid4().hex
    older, newer = (submit(embedded.client, LONG_RUNS | {"name": name, "runs": 1}) for _ in "ab")
    try:
        page = visit(embedded, f"#/?name={name}&status=running")
        rows = page.get_by_role("listitem")
        expect(rows).to_have_count(2)
        click(rows.first, "Cancel")
        # The second click lands on the row that has moved up.
        expect(rows).to_have_count(1)
        requests = []
        page.on("request", lambda request: requests.append(request.method))
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        expect(rows.get_by_role("button", name="Cancel")).to_be_focused()
        page.wait_for_event("response")
        assert "POST" not in requests
        states = [status_of(embedded.client, own)["status"] for own in (older, newer)]
        assert states == ["running", "cancelled"]
    finally:
        for experiment in (older, newer):
            embedded.client.post(f"/v1/experiments/{experiment}/cancel")


def test_an_unnamed_experiment_is_found_by_the_name_that_it_shows(visit, embedded):
    shown = f"Experiment {run(embedded.client, TINY)['id'][:8]}"
    page = visit(embedded, "#/?name=nothing+has+this+name")
    expect(page.get_by_text("No experiment matches")).to_be_visible()
    control(page, "Search by name").fill(f"{shown} ")
    expect(page.get_by_role("listitem").locator(".name")).to_have_text([shown])


def test_older_pages_link_to_newer_ones(visit, embedded):
    name = uuid.uuid4().hex
    for number in range(3):
        run(embedded.client, TINY | {"name": f"{name} {number}"})
    page = visit(embedded, f"#/?name={name}&page_size=1")
    for link, number in (("Older", 1), ("Older", 0), ("Newer", 1), ("Newer", 2)):
        click(page, f"{link} experiments", "link")
        expect(page.get_by_role("listitem")).to_contain_text(f"{name} {number}")
    expect(page.get_by_role("link", name="Newer")).to_have_count(0)


def test_the_delete_dialog_closes_on_back(visit, embedded):
    experiment = run(embedded.client, TINY)["id"]
    page = visit(embedded)
    click(page, f"Experiment {experiment[:8]}", "link")
    expect(page.locator(".facts")).to_contain_text(experiment)
    click(page, "Delete")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert status_of(embedded.client, experiment)["status"] == "succeeded"
