"""Stopping rules and allocation policies, against published designs and plain oracles."""

import math

import numpy as np
import pytest
from scipy import stats

from engine.cases.progress import ignore_progress
from engine.experiment import Experiment
from engine.numerics.best_chances import Marginals
from engine.spec.errors import SpecError
from tests.engine.stochastic.runs import (
    actions,
    constants,
    gaussians,
    only,
    simulate,
    simulator,
    spec,
)

ONE_SIDE = {"type": "z_test", "sides": 1}


def assert_near(figure, value, stderr=0.0):
    assert abs(figure["mean"] - value) <= 4 * math.hypot(figure["stderr"], stderr)


def recorded(document, fast=True):
    blocks = list(simulator(document, fast).blocks(range(document["runs"]), ignore_progress))
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


@pytest.mark.parametrize(
    ("spending", "critical"),
    [
        ("obrien_fleming", [3.7103, 2.5114, 1.9930]),
        ("obrien_fleming", [4.8769, 3.3570, 2.6803, 2.2898, 2.0310]),
        ("pocock", [2.2794, 2.2949, 2.2959]),
        ("pocock", [2.4380, 2.4268, 2.4102, 2.3966, 2.3860]),
    ],
)
def test_boundaries_are_those_of_rpact(spending, critical):
    rule = ONE_SIDE | {"alpha": 0.025, "spending": spending, "every": 10}
    policy = only([0.3, 0.5], "round_robin", horizon=10 * len(critical), decision=rule)
    assert policy.decision["boundaries"] == pytest.approx(critical, abs=1e-4)


@pytest.mark.parametrize(
    ("policy", "power", "successes", "level"),
    [
        ("uniform", 0.810, 59.23, 0.050),
        ({"type": "probability_matching", "power": "growing"}, 0.798, 64.65, 0.064),
    ],
)
def test_villars_two_arm_trial(policy, power, successes, level):
    result = only([0.3, 0.5], policy, horizon=148, runs=5000, decision=ONE_SIDE, checkpoints=1)
    assert_near(result.decision["power"], power, 0.002)
    assert_near(result.decision["false_positive"], level, 0.001)
    assert result.reward.mean[-1] == pytest.approx(successes, abs=0.4)


def test_the_chances_of_being_best_are_those_of_rartrials():
    marginals = Marginals(3, is_beta=True)
    marginals.a[:], marginals.b[:] = (30, 41, 35), (30, 20, 27)
    marginals.listed[:], marginals.count = range(3), 3
    marginals.find_best_chances()
    assert marginals.chance == pytest.approx([0.01796526, 0.8788907, 0.1031441], abs=1e-6)


def test_play_the_winner_has_the_power_that_rartrials_gives():
    rule = ONE_SIDE | {"alpha": 0.025}
    result = only([0.5, 0.7], "play_the_winner", horizon=192, runs=10_000, decision=rule)
    assert_near(result.decision["power"], 0.804, 0.006)


def test_forward_gittins_on_the_neosphere_trial():
    policy = {"type": "forward_gittins", "discount": 0.99}
    result = only([0.29, 0.458, 0.168, 0.24], policy, horizon=417, runs=256, batch=9)
    assert result.reward.mean[-1] == pytest.approx(179.6, abs=1.8)
    assert result.uses[1] / 417 == pytest.approx(0.85, abs=0.03)


def test_adaptrs_three_arm_trial():
    rule = {
        "type": "posterior",
        "looks": list(range(400, 2001, 100)),
        "threshold": 0.9814318,
        "drop_below": 1 - 0.9814318,
        "equivalence": {"margin": 0.05, "threshold": 0.9},
    }
    policy = {"type": "probability_matching", "floor": 0.2, "burn_in": 400}
    options = {"delay": 100, "batch": 100, "objective": "minimize", "decision": rule}
    unequal = only([0.25, 0.2, 0.3], policy, horizon=2000, runs=2000, **options).decision
    assert_near(unequal["decided"], 0.731, 0.014)
    assert_near(unequal["stop_tick"], 1242, 17)
    assert_near(unequal["false_positive"], 0.048, 0.007)
    equal = only([0.25] * 3, policy, horizon=2000, runs=2000, **options).decision
    assert_near(equal["stop_tick"], 1750, 11)


def test_track_and_stop_on_garivier_and_kaufmanns_arms():
    rule = {"type": "likelihood_ratio", "delta": 0.1}
    arms = [0.5, 0.45, 0.43, 0.4]
    result = only(arms, "track_and_stop", horizon=10**9, runs=500, decision=rule).decision
    assert_near(result["stop_tick"], 4122, 73)
    assert result["error"]["mean"] < 0.02
    assert result["characteristic_time"] == pytest.approx(989.7921, abs=1e-3)


@pytest.mark.parametrize("policy", ["top_two", "lucb"])
def test_identification_beats_taking_turns(policy):
    arms, rule = [0.6, 0.5, 0.3, 0.2, 0.1], {"type": "likelihood_ratio"}
    own, even = simulate(arms, policy, "round_robin", horizon=10**6, decision=rule).policies
    assert own.decision["power"]["mean"] >= 0.95
    assert own.decision["stop_tick"]["mean"] < 0.7 * even.decision["stop_tick"]["mean"]


def test_successive_halving_gives_each_round_an_equal_budget():
    result = only(constants(1, 4, 2, 3), "successive_halving", horizon=80, decision="best_mean")
    assert result.uses == [10, 30, 10, 30]
    assert result.decision["selected"]["mean"] == [0, 1, 0, 0]


@pytest.mark.parametrize("rule", [{"type": "z_test"}, {"type": "always_valid", "effect": 0.1}])
@pytest.mark.parametrize("arms", [[0.3] * 2, [0.3] * 5, gaussians(0, 0), gaussians(*[0] * 5)])
def test_levels_hold_under_fixed_allocation(rule, arms):
    rule = rule | {"every": 100 * len(arms) if rule["type"] == "z_test" else 10}
    result = only(arms, "round_robin", horizon=500 * len(arms), runs=4000, decision=rule).decision
    assert result["power"]["mean"] == 0
    assert result["decided"]["mean"] <= 0.05 + 3 * result["decided"]["stderr"]
    if rule["type"] == "z_test" and len(arms) == 2:
        assert_near(result["false_positive"], 0.05)


def test_peeking_inflates_the_error_as_armitage_found():
    rule = {"type": "z_test", "spending": "none", "every": 200}
    result = only(gaussians(0, 0), "round_robin", horizon=2000, runs=4000, decision=rule)
    assert_near(result.decision["false_positive"], 0.193)


def plain_stop(samples, critical, every, delay):
    """Two arms, and two sides. `samples` are the actions of a run that never stops."""
    for look, bound in enumerate(critical, 1):
        seen = samples if look == len(critical) else samples[: max(look * every - delay, 0)]
        groups = [[own.sample for own in seen if own.arm == arm] for arm in (0, 1)]
        if set().union(*groups) <= {0, 1}:
            difference = np.mean(groups[1]) - np.mean(groups[0])
            z = difference / math.sqrt(sum(np.var(own) / len(own) for own in groups))
        else:
            welch = stats.ttest_ind(groups[1], groups[0], equal_var=False)
            z = math.copysign(stats.norm.isf(welch.pvalue / 2), welch.statistic)
        if abs(z) > bound:
            return look * every, int(z > 0)
    return len(samples), None


@pytest.mark.parametrize("arms", [[0.4, 0.55], gaussians(0, 0.3)])
@pytest.mark.parametrize(
    ("policy", "delay"), [("round_robin", 0), ("round_robin", 30), ("epsilon_greedy", 0)]
)
def test_stopping_times_agree_with_a_plain_oracle(arms, policy, delay):
    policy = {"type": policy, "epsilon": 0.6} if policy == "epsilon_greedy" else policy
    free = spec(arms, policy, horizon=400, runs=25, delay=delay, checkpoints=2)
    design = free | {"decision": {"type": "z_test", "every": 80, "spending": "pocock"}}
    (outcome,) = Experiment(design).outcomes()
    critical, (listed,) = outcome.result.policies[0].decision["boundaries"], outcome.listed
    winners = [None if math.isnan(own) else own for own in listed["winner"]]
    expected = [plain_stop(actions(free, run), critical, 80, delay) for run in range(25)]
    assert list(zip(listed["stop_tick"], winners, strict=True)) == expected
    assert len(set(expected)) > 3


@pytest.mark.parametrize(
    "policy",
    [
        "uniform",
        "round_robin",
        "thompson",
        {"type": "thompson", "window": 300},
        {"type": "probability_matching", "power": "growing", "burn_in": 333, "floor": 0.1},
        "ucb1",
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"batch": 250, "delay": 70},
        {"batch": 200, "period": 700, "changes": [{"at": 450, "arms": [0.2, 0.3, 0.25]}]},
        {"batch": 200, "arms": gaussians(0, 0.1, 0.15), "objective": "minimize"},
    ],
    ids=str,
)
@pytest.mark.parametrize("rule", [None, {"type": "posterior", "every": 310, "drop_below": 0.05}])
def test_fast_paths_skip_no_look_and_change_no_draw(policy, options, rule):
    if policy in ("thompson", "ucb1") and "batch" not in options and not rule:
        options = {"batch": 200}
    if policy == "thompson" or "window" in policy:  # Alone, its shortcut changes the draws.
        options = {"batch": 200} | options
    options = {"arms": [0.3, 0.35, 0.4], "checkpoints": 7, "decision": rule} | options
    document = spec(options.pop("arms"), policy, horizon=2000, runs=8, **options)
    fast, plain = recorded(document), recorded(document, fast=False)
    for name, values in plain.items():
        np.testing.assert_allclose(fast[name], values, rtol=1e-9, atol=1e-9, err_msg=name)


def test_the_rest_of_the_horizon_goes_to_the_winner():
    rule = {"type": "z_test", "every": 100, "spending": "none"}
    result = only(gaussians(0, 1, sd=0.01), "round_robin", horizon=10**6, decision=rule)
    assert result.decision["stop_tick"]["mean"] == 100
    assert result.uses == [50, 10**6 - 50]
    assert result.final_regret.mean == pytest.approx(50)


def test_a_chunk_can_pause_for_another_of_the_same_design():
    rule = {"type": "posterior", "every": 50, "drop_below": 0.05}
    design = simulator(spec([0.3, 0.4, 0.5], "uniform", horizon=500, decision=rule))
    [alone] = design.blocks(range(20), ignore_progress)
    [paused] = design.blocks(range(20), lambda _: list(design.blocks(range(3), ignore_progress)))
    np.testing.assert_equal(paused, alone)


def test_designs_are_not_ranked():
    result = simulate([0.3, 0.5], "uniform", "thompson", horizon=100, decision="z_test")
    assert not result.ranking
    assert not result.comparisons
    assert "designs_not_ranked" in [note.code for note in result.notes]


def test_random_delays_hold_samples_back():
    late = {"type": "uniform", "low": 298, "high": 302}
    fixed, drawn = (only([0.2, 0.8], "thompson", horizon=900, delay=own) for own in (300, late))
    assert drawn.final_regret.mean == pytest.approx(fixed.final_regret.mean, rel=0.03)


@pytest.mark.parametrize(
    ("rule", "field", "words"),
    [
        ({"type": "z_test", "looks": [50, 20]}, "decision.looks.1", "after tick 50"),
        ({"type": "z_test", "looks": [500]}, "decision.looks.0", "past the horizon"),
        ({"type": "z_test", "control": 2}, "decision.control", "from 0 to 1"),
        ({"type": "z_test", "alpha": 5}, "decision.alpha", "0.05 for 5%"),
        ({"type": "posterior", "threshold": 95}, "decision.threshold", "0.95 for 95%"),
        ({"type": "always_valid"}, "decision.effect", "required"),
        ({"type": "ztest"}, "decision.type", "z_test"),
    ],
)
def test_a_bad_rule_is_refused_with_its_fix(rule, field, words):
    with pytest.raises(SpecError) as refusal:
        simulate([0.3, 0.5], "uniform", horizon=100, decision=rule)
    assert field.replace(".", "/") in str(refusal.value)
    assert words in str(refusal.value)
