"""The paper's study through HTTP, against an independent simulation of the same rules."""

import csv
import math
from pathlib import Path

import pytest

from tests.support.client import run

pytestmark = pytest.mark.xdist_group("distributed")

TICKS = [100, 1000, 20_000, 100_000]
with Path(__file__).with_suffix(".csv").with_stem("measure_use").open() as file:
    REFERENCE = {(int(row["use_duration"]), row["policy"]): row for row in csv.DictReader(file)}


def study(client, **changes):
    return run(client, client.get("/v1/presets/measure-use").json() | changes)["cases"]


@pytest.fixture(scope="module")
def cases(distributed_api):
    return study(distributed_api, checkpoints=[*range(1, 500), *TICKS])


def assert_agrees_with_the_reference(cases, runs):
    for case in cases:
        for policy in case["policies"]:
            row = REFERENCE[case["parameters"]["problem.use_duration"], policy["label"]]
            share = math.sqrt(1 / runs + 1 / int(row["runs"]))
            for tick in TICKS:
                index = case["t"].index(tick)
                # Either sample may have missed the rare bad runs, so take the larger deviation.
                sd = max(float(row[f"sd_{tick}"]), policy["regret"]["stderr"][index] * runs**0.5)
                expected = pytest.approx(float(row[f"mean_{tick}"]), abs=4 * sd * share)
                assert policy["regret"]["mean"][index] == expected
            tolerance = 0 if policy["label"].startswith("mli") else 0.1
            assert sum(policy["measures"]) == pytest.approx(
                float(row["mean_measures"]), rel=tolerance, abs=1e-6
            )


def test_the_preset_agrees_with_the_reference(cases):
    assert [len(case["policies"]) for case in cases] == [4] * 7
    assert_agrees_with_the_reference(cases, 500)


def test_both_set_ups_give_identical_numbers(cases, api):
    assert study(api, checkpoints=[*range(1, 500), *TICKS]) == cases


def test_the_other_policies_agree_with_the_reference(distributed_api):
    printed = {"type": "mli", "schedule": "as_printed", "label": "mli d1=5 as_printed"}
    policies = [printed, "thompson", "mu_thompson"]
    cases = study(distributed_api, policies=policies, runs=200, checkpoints=TICKS)
    assert_agrees_with_the_reference(cases, 200)


def comparison(case, b):
    return next(pair for pair in case["comparisons"] if (pair["a"], pair["b"]) == ("ucb1", b))


def test_modified_ucb1_needs_six_ticks_to_a_use(cases):
    wins = [comparison(case, "mu_ucb1")["ci95"][0] > 0 for case in cases]
    assert wins == [False] * 5 + [True] * 2


def test_mli_overtakes_sooner_as_uses_get_longer(cases):
    first = [comparison(case, "mli d1=5")["crossings"][0] for case in cases]
    assert {crossing["leader"] for crossing in first} == {"mli d1=5"}
    expected = [344, 201, 158, 144, 127, 122, 110]
    assert [crossing["t"] for crossing in first] == pytest.approx(expected, rel=0.1)
