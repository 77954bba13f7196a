"""Markov experiments through the whole service."""

import pytest

from tests.support.client import body, run

pytestmark = pytest.mark.xdist_group("distributed")


@pytest.mark.parametrize(
    "preset", ["switching-index", "restless", "arm-acquiring", "search", "bayesian-tables"]
)
def test_both_deployments_give_the_same_results(api, distributed_api, preset):
    spec = body(api.get(f"/v1/presets/{preset}")) | {"seed": 1}
    assert run(api, spec)["cases"] == run(distributed_api, spec)["cases"]
