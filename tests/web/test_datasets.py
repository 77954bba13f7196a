"""Files are chosen from menus, and an upload changes nothing that was typed."""

import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.web.actions import (
    click,
    control,
    draft,
    editor_page,
    estimate,
    group,
    submitted_spec,
    upload,
)

pytestmark = pytest.mark.xdist_group("browser")


def test_a_file_is_previewed_and_replayed_through_menus(visit, embedded):
    page = visit(embedded, "#/datasets", refusals=[422])
    upload(page, "probes.csv", "link,rtt\n" + "wifi,20\nlte,50\nwifi,timeout\nlte,41\n" * 30)
    card = group(page, "probes.csv (120 rows)")
    expect(card.get_by_role("row", name="wifi timeout")).to_be_visible()
    expect(card.get_by_role("row", name="lte, wifi mean 37")).to_be_visible()
    expect(card).to_contain_text("30 gaps")

    click(card, "Replay as arms", "link")
    control(page, "by").select_option("link")
    control(page, "gaps").select_option("a number…")
    control(page, "gaps as a number").fill("1000")
    control(page, "objective").select_option("minimize")
    control(page, "horizon").fill("50")
    [arm] = submitted_spec(page, embedded.client)["problem"]["arms"]
    assert (arm["column"], arm["by"], arm["gaps"]) == ("rtt", "link", 1000)


def test_a_logs_columns_come_from_menus(visit, embedded):
    log = "shown,clicked,age\n" + "a,1,20\nb,0,20\nb,1,44\na,0,44\n" * 30
    embedded.client.post("/v1/datasets?name=clicks.csv", content=log).raise_for_status()
    page = editor_page(visit, embedded, "logged")
    control(page, "dataset").select_option(label="clicks.csv (120 rows)")
    for name, column in (("action", "shown"), ("reward", "clicked"), ("propensity", "constant")):
        control(page, name).select_option(column)
    click(page, "age", "checkbox")
    assert submitted_spec(page, embedded.client)["problem"]["features"] == ["age"]
    expect(page.locator("main .card").first).to_have_attribute("aria-label", "Answer")


def test_an_unused_dataset_can_be_deleted(visit, embedded):
    page = visit(embedded, "#/datasets")
    upload(page, "spare.csv", f"x{uuid.uuid4().hex}\n1\n2\n")
    card = group(page, "spare.csv (2 rows)")
    click(card, "Delete")
    click(page.get_by_role("dialog"), "Delete")
    expect(card).to_have_count(0)
    assert "spare.csv" not in embedded.client.get("/v1/datasets").text


def test_uploads_keep_the_horizon_the_names_and_block(visit, embedded):
    page = editor_page(visit, embedded)
    control(page, "horizon").fill("5,000")
    upload(page, "monday.csv", "wifi,lte\n" + "1,4\n2,3\n" * 300)
    expect(page.get_by_role("region", name="monday.csv")).to_be_visible()
    expect(page.locator(".error span").first).to_contain_text("600")
    for place, name in enumerate(("home", "mobile")):
        control(group(page, f"arm {place}"), "name").fill(name)
        control(group(page, f"arm {place}"), "block").fill("10")
    first = draft(page)

    upload(page, "tuesday.csv", "wifi,5g\n" + "1,9\n2,8\n" * 200)
    expect(page.get_by_role("region", name="tuesday.csv")).to_be_visible()
    expect(estimate(page)).to_contain_text("Cases1")
    second = draft(page)
    assert first["horizon"] == second["horizon"] == 5000
    arms = [(arm["column"], arm["name"], arm["block"]) for arm in second["problem"]["arms"]]
    assert arms == [("wifi", "home", 10), ("5g", "mobile", 10)]


def test_nothing_runs_during_an_upload(visit, embedded):
    page = editor_page(visit, embedded)
    held, launched = [], []
    page.route(re.compile(r"/datasets\?name"), lambda route: held.append(route))
    page.route("**/v1/experiments", lambda route: launched.append(route))
    with page.expect_request(re.compile(r"/datasets\?name")):
        upload(page, "slow.csv", "a,b\n1,2\n3,4\n")
    expect(page.get_by_role("dialog")).to_contain_text("Reading slow.csv")
    page.get_by_text("Run experiment").click(force=True)
    held[0].continue_()
    expect(control(group(page, "arm 1"), "column")).to_have_value("b")
    assert not launched
