"""Crowded charts and Markov results, as the page shows them."""

import pytest
from playwright.sync_api import expect

from tests.charts.test_reading import LONG, NINE, RESTING
from tests.support.specs import PATIENCE_PAYS
from tests.web.actions import chart, results_page

pytestmark = pytest.mark.xdist_group("browser")


def test_nine_policies_with_long_labels_stay_apart(visit, embedded):
    page = results_page(visit, embedded, NINE)
    symbols = chart(page, "regret").locator(".role-legend-symbol path")
    expect(symbols).to_have_count(9)
    assert len(set(symbols.evaluate_all("all => all.map((own) => own.outerHTML)"))) == 9
    expect(page.get_by_role("group", name="Final regret")).to_contain_text(LONG[-1])
    page.get_by_text("Spread", exact=True).click()
    for label in LONG:
        expect(chart(page, "spread")).to_contain_text(label[-7:])


def test_markov_results_say_how_rewards_count_and_show_their_indices(visit, embedded):
    switching = PATIENCE_PAYS | {"problem": PATIENCE_PAYS["problem"] | {"switching_cost": 1}}
    page = results_page(visit, embedded, switching)
    expect(page.locator("main")).to_contain_text("discounted by 0.5 a step")
    page.get_by_text("Indices", exact=True).first.click()
    expect(chart(page, "indices")).to_contain_text("switching index")

    arms = [{"active": RESTING | {"rewards": [1]}, "passive": RESTING, "copies": 2}]
    problem = {"type": "restless", "discount": None, "arms": arms}
    spec = {"mode": "solve", "problem": problem, "sweep": {"problem.discount": [0.5, None]}}
    main = results_page(visit, embedded, spec).locator("main")
    expect(main).to_contain_text("average reward")
    expect(main).not_to_contain_text("= null")

    problem = {"type": "bayesian", "discount": 0.5, "arms": [{"type": "beta"}], "table_depth": 9}
    page = results_page(visit, embedded, {"mode": "solve", "problem": problem})
    grid = page.get_by_role("group", name="successes and failures")
    expect(grid.locator("tbody tr")).to_have_count(10)
