"""Published figures, and ones computed by other programs. reference.json credits each."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.engine.markov.specs import (
    chain,
    codes,
    rested,
    restless,
    search,
    sequence,
    solve,
    values,
)

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
BY_PROGRAMMING = {"optimum": "policy_iteration"}


def reference(name):
    """The inputs, the expected figures, and `approx` with their tolerance."""
    case = REFERENCE[name]

    def near(expected):
        return pytest.approx(np.array(expected), abs=case["tolerance"], rel=0)

    return case["inputs"], case["expected"], near


def named(*prefixes):
    return pytest.mark.parametrize(
        "name", [name for name in REFERENCE if name.startswith(prefixes)]
    )


def prior_solution(prior, discount, **fields):
    problem = {"type": "bayesian", "discount": discount, "arms": [prior], **fields}
    return solve(problem).solution.arms[0]


@named("bernoulli_gittins_book", "bernoulli_gittins_jl")
def test_beta_indices(name):
    inputs, expected, near = reference(name)
    priors = [
        ({"type": "beta", "alpha": i["alpha"], "beta": i["beta"]}, i["discount"]) for i in inputs
    ]
    assert [prior_solution(*prior).index for prior in priors] == near(expected)


@named("bernoulli_gittins_table")
def test_beta_tables(name):
    inputs, expected, near = reference(name)
    arm = prior_solution({"type": "beta"}, inputs["discount"], table_depth=5)
    assert np.array(arm.table) == near(expected)
    assert arm.index == arm.table[0][0]
    assert 0 < arm.index_error < 1e-8


@named("normal_gittins")
def test_normal_indices(name):
    inputs, expected, near = reference(name)
    table = prior_solution({"type": "gaussian"}, inputs["discount"], table_depth=99).table
    assert [table[n - 1] for n in inputs["n"]] == near(expected)
    scaled = [{"type": "gaussian", "mean": 7, "sd": 3 / n**0.5, "noise_sd": 3} for n in inputs["n"]]
    assert [(prior_solution(p, inputs["discount"]).index - 7) / 3 for p in scaled] == near(expected)


@named("gittins_")
@pytest.mark.parametrize("method", ["offline", "online"])
def test_gittins_indices(name, method):
    inputs, expected, near = reference(name)
    problem = rested([chain(inputs["P"], inputs["r"])], inputs["discount"])
    arm = solve(problem, method={"index": method}).solution.arms[0]
    assert arm.index == near(expected)
    assert arm.order == np.argsort(expected)[::-1].tolist()


@named("whittle_circulant", "whittle_restart", "whittle_nonindexable", "whittle_indexable")
def test_whittle_indices(name):
    inputs, expected, near = reference(name)
    arm = {side: chain(inputs[f"P_{side}"], inputs[f"r_{side}"]) for side in ("active", "passive")}
    solution = solve(restless([arm | {"copies": 50}], inputs["discount"], plays=20)).solution
    assert solution.arms[0].indexable is expected["indexable"]
    assert not solution.index_rule.optimal
    if expected["indexable"]:
        assert solution.arms[0].index == near(expected["index"])
    else:
        assert solution.arms[0].index is None
        assert codes(solution.arms[0]) == ["not_indexable"]
    if "active_fraction" in inputs:
        assert solution.relaxation_bound / 50 == near(expected["relaxation_bound_per_arm"])


@named("whittle_liu_zhao")
def test_whittle_indices_of_a_hidden_channel(name):
    inputs, expected, near = reference(name)
    low, high, length = inputs["p01"], inputs["p11"], 60
    for belief, index in zip(inputs["belief"], expected, strict=True):
        # Three lines of beliefs that drift while the channel is not watched.
        beliefs = np.tile([[belief], [low], [high]], length)
        for age in range(1, length):
            beliefs[:, age] = low + (high - low) * beliefs[:, age - 1]
        beliefs, active = beliefs.ravel(), np.zeros((3 * length, 3 * length))
        active[:, length], active[:, 2 * length] = 1 - beliefs, beliefs
        drift = np.kron(np.eye(3), sequence([0] * (length - 1))["transitions"])
        arm = {"active": chain(active, beliefs), "passive": chain(drift, 0 * beliefs)}
        assert solve(restless([arm], inputs["discount"])).solution.arms[0].index[0] == near(index)


def bayes_value(horizon):
    problem = {"type": "bayesian", "arms": [{"type": "beta", "copies": 2}]}
    return solve(problem, horizon=horizon).solution.optimal_value


def test_bayes_optimal_values():
    inputs, expected, near = reference("two_armed_bayes_optimal")
    assert [bayes_value(horizon) for horizon in inputs["horizon"]] == near(expected)
    inputs, expected, near = reference("two_armed_bayes_optimal_60")
    assert bayes_value(inputs["horizon"]) == near(expected["bayes_value"])


@named("switching_gittins", "switching_asawa")
def test_switching_costs_defeat_index_rules(name):
    inputs, expected, near = reference(name)
    arms = list(map(sequence, inputs["sequences"]))
    problem = rested(arms, inputs["discount"], switching_cost=inputs["cost"])
    result = solve(problem, ["gittins", "switching_index"])
    assert result.solution.optimal_value == near(expected["optimal"])
    assert values(result)["gittins"] == near(expected["gittins_rule"])
    assert values(result)["switching_index"] == near(expected["asawa_teneketzis_rule"])
    assert result.policies[0].gap == near(expected["optimal"] - expected["gittins_rule"])
    assert not result.solution.index_rule.optimal
    for number, arm in enumerate(result.solution.arms):
        assert arm.index == near(expected["gittins_index"][number])
        assert arm.switching_index == near(expected["switching_index"][number])


def test_switching_index():
    inputs, expected, near = reference("switching_index_four_state")
    arms = [chain(inputs["P"], inputs["r"])]
    problem = rested(arms, inputs["discount"], switching_cost=inputs["cost"])
    assert solve(problem).solution.arms[0].switching_index == near(expected)


@named("multiple_plays")
def test_multiple_plays(name):
    inputs, expected, near = reference(name)
    arms = list(map(sequence, inputs["sequences"]))
    result = solve(rested(arms, inputs["discount"], plays=inputs["plays"]), ["gittins"])
    assert result.solution.optimal_value == near(expected["optimal"])
    assert values(result)["gittins"] == near(expected["top2_gittins"])
    assert result.solution.index_rule.optimal is result.solution.separated is name.endswith("holds")


def test_superprocess_without_dominance():
    inputs, expected, near = reference("superprocess_no_dominance")
    once = chain([[0, 1, 0], [0, 1, 0], [0, 0, 1]], [10, 0, 6])
    for_ever = chain([[0, 0, 1], [0, 1, 0], [0, 0, 1]], [6, 0, 6])
    for constant in inputs["other_arm_constant"]:
        arms = [{"controls": [once, for_ever]}, {"controls": [chain([[1]], [constant])]}]
        problem = {"type": "superprocess", "discount": inputs["discount"], "arms": arms}
        result = solve(problem, ["gittins"])
        assert result.solution.optimal_value == near(expected[str(constant)]["optimal"])
        assert values(result)["gittins"] == near(expected[str(constant)]["highest_index_control"])
        assert [arm.dominant_control for arm in result.solution.arms] == [None, 0]
        assert not result.solution.index_rule.optimal


def test_arrivals_defeat_the_plain_index():
    inputs, expected, near = reference("arm_acquiring_plain_gittins_suboptimal")
    arms, discount = [sequence(inputs["arm_A"]), sequence(inputs["arm_B"])], inputs["discount"]
    problem = rested(arms, discount, arrivals=[{"probability": 0.5, "arm": sequence([20])}])
    plain = {"type": "gittins", "ignore_arrivals": True, "label": "plain"}
    result = solve(problem, ["gittins", plain])
    assert result.solution.optimal_value == near(expected["optimal"])
    assert values(result)["gittins"] == near(expected["arrival_aware_rule"])
    assert values(result)["plain"] == near(expected["plain_gittins_rule"])
    a, b = result.solution.arms
    assert [a.plain_index[0], b.plain_index[0]] == near(list(expected["plain_index"].values()))
    assert "AB"[b.index[0] > a.index[0]] == expected["optimal_first_arm"]
    # A job is the arm's own plays at the effective discount, with arrivals paying 20 in between.
    effective = expected["effective_discount"]
    own = np.array(list(expected["index_at_effective_discount"].values()))
    assert [arm.index[0] for arm in solve(rested(arms, effective)).solution.arms] == near(own)
    assert [a.index[0], b.index[0]] == near(20 + (own - 20) * (1 - discount) / (1 - effective))


@pytest.mark.parametrize("method", [{}, BY_PROGRAMMING])
def test_tax_problem(method):
    inputs, expected, near = reference("tax_problem")
    arms = [
        {"transitions": p, "costs": c} for p, c in zip(inputs["P"], inputs["cost"], strict=True)
    ]
    problem = {"type": "tax", "discount": inputs["discount"], "arms": arms}
    result = solve(problem, ["gittins"], method=method)
    assert result.solution.optimal_value == near(expected["minimal_cost"])
    assert values(result)["gittins"] == near(expected["index_rule_cost"])
    assert result.solution.lower_is_better
    for arm, index in zip(result.solution.arms, expected["index"], strict=True):
        assert arm.index == near(index)


def test_sensor_search():
    inputs, expected, near = reference("sensor_search")
    result = solve(search(**inputs), ["gittins"])
    assert result.solution.optimal_value == near(expected["value"])
    assert values(result)["gittins"] == near(expected["value"])
    looks = [cell for [cell] in result.policies[0].plan.cells[:10]]
    assert sorted(looks) == sorted(expected["first_looks"])
