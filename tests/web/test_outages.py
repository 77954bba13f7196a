"""The page recovers by itself when the service does."""

import pytest
from playwright.sync_api import expect

from tests.support.client import TINY, run
from tests.web.actions import chart, click, control, editor_page, estimate

pytestmark = pytest.mark.xdist_group("browser")

NO_ANSWER = "ERR_FAILED"


def through_an_outage(page, action, message="The service does not answer.", of="**/v1/**"):
    page.route(of, lambda route: route.abort())
    action()
    expect(page.get_by_role("alert").first).to_have_text(message)
    page.unroute(of)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_message_ends_with_the_outage(visit, embedded):
    page = editor_page(visit, embedded, refusals=[NO_ANSWER])
    through_an_outage(page, lambda: control(page, "runs").fill("5"))
    expect(estimate(page)).to_contain_text("Cases1")
    through_an_outage(page, lambda: click(page, "Presets", "link"))
    expect(page.get_by_role("article", name="auer")).to_be_visible()


def test_the_chart_library_is_loaded_again(visit, embedded):
    page = visit(embedded, f"#/experiments/{run(embedded.client, TINY)['id']}", [NO_ANSWER])
    page.wait_for_selector(".chart svg")
    through_an_outage(page, page.reload, "The chart library did not load.", of="**/vega.js*")
    expect(chart(page, "regret")).to_contain_text("ucb1")
