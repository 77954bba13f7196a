import re

import pytest
from playwright.sync_api import expect

from tests.support.specs import SWEEP
from tests.web.actions import chart, click, control, editor_page


@pytest.mark.xdist_group("distributed")
def test_the_page_works_on_redis_and_postgresql(visit, distributed):
    page = editor_page(visit, distributed, spec=SWEEP | {"name": "far away"}, refusals=[])
    click(page, "Run experiment")
    expect(page.get_by_role("region", name="Data", exact=True)).to_be_visible()
    expect(chart(page, "regret")).to_contain_text("mli")
    expect(page.locator("main .card").first).to_contain_text("best")
    click(page, "Experiments", "link")
    control(page, "Search by name").fill("FAR away")
    expect(page.get_by_role("listitem")).to_have_text([re.compile("far away.*succeeded")])
