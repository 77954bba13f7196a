import numpy as np
import pytest

from tests.engine.markov.oracle import Process
from tests.engine.markov.specs import (
    EVERY_POLICY,
    FINITE_KINDS,
    chain,
    codes,
    random_chain,
    random_problem,
    random_restless_arm,
    rested,
    restless,
    sequence,
    solve,
    values,
)

METHODS = ["auto", "value_iteration", "policy_iteration"]
BY_PROGRAMMING = {"optimum": "policy_iteration"}


def oracle_policies(process, solution):
    policies = {
        "myopic": process.lookahead(1),
        "lookahead": process.lookahead(2),
        "uniform": process.uniform(),
    }
    if all(arm.index for arm in solution.arms):
        policies["whittle"] = process.by_index(solution.arms)
        if solution.arms[0].indexable is None:
            policies["gittins"] = policies["whittle"]
            policies["switching_index"] = process.by_index(solution.arms, switching=True)
    return policies


@pytest.mark.parametrize("kind", FINITE_KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_every_value_matches_explicit_matrices(kind, seed):
    problem = random_problem(kind, seed, awkward=seed > 1)
    result = solve(problem, EVERY_POLICY, method={"optimum": METHODS[seed % 3]})
    process = Process(problem)
    policies = oracle_policies(process, result.solution) | {"optimal": process.optimal()}
    expected = {label: process.value(chances) for label, chances in policies.items()}
    expected["round_robin"] = process.round_robin_value(300)
    assert {label: values(result)[label] for label in expected} == pytest.approx(expected, abs=1e-9)
    solution = result.solution
    assert solution.optimal_value == pytest.approx(expected["optimal"], abs=1e-9)
    assert process.sign * (solution.relaxation_bound - solution.optimal_value) >= -1e-9
    for policy in result.policies:
        if policy.value is not None:
            assert policy.gap == pytest.approx(abs(policy.value - solution.optimal_value), abs=1e-9)


@pytest.mark.parametrize("kind", FINITE_KINDS)
@pytest.mark.parametrize("discount", [0.999, 0.99999])
def test_discounts_near_one(kind, discount):
    for seed in range(3):
        problem = random_problem(kind, seed, awkward=seed > 0, discount=discount)
        result, process = solve(problem, ["myopic", "uniform"]), Process(problem)
        found = [result.solution.optimal_value, *values(result).values()]
        expected = map(process.value, [process.optimal(), process.lookahead(1), process.uniform()])
        assert found == pytest.approx(list(expected), abs=1e-7 / (1 - discount))


@pytest.mark.parametrize("kind", FINITE_KINDS)
@pytest.mark.parametrize("discount", [0.8, 1])
def test_backward_induction(kind, discount):
    problem = random_problem(kind, 1, discount=discount)
    if problem["type"] == "markov":
        problem["arms"][0]["terminal_rewards"] = [3, 0, -1]
    far = {"type": "lookahead", "steps": 50, "label": "far"}
    result, process = solve(problem, ["uniform", "myopic", far], horizon=7), Process(problem)
    assert result.solution.optimal_value == pytest.approx(process.value(None, 7))
    assert values(result) == pytest.approx(
        {
            "uniform": process.value(process.uniform(), 7),
            "myopic": process.value(process.lookahead(1), 7),
            "far": process.value(None, 7),
        }
    )
    assert not result.solution.index_rule.optimal
    assert result.solution.method == "backward_induction"


@pytest.mark.parametrize("discount", [0, 0.6, 0.999])
@pytest.mark.parametrize("offset", [0, 10**6])
def test_gittins_is_optimal_where_the_theorem_applies(discount, offset):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        problem = rested([random_chain(rng, n, seed > 2, offset) for n in (4, 3, 1, 3)], discount)
        by_indices = solve(problem).solution
        result = solve(problem, ["gittins"], method=BY_PROGRAMMING)
        assert (by_indices.method, result.solution.method) == ("indices", "policy_iteration")
        assert by_indices.index_rule.optimal
        expected = pytest.approx(by_indices.optimal_value, abs=1e-9 / (1 - discount), rel=1e-15)
        assert result.solution.optimal_value == expected
        assert values(result)["gittins"] == expected


def test_every_certificate_of_optimality_is_true():
    certified = {"markov": 0, "superprocess": 0}
    for seed in range(120):
        rng = np.random.default_rng(seed)
        scales = 4.0 ** rng.permutation(4)
        arms = [random_chain(rng, 2) for _ in scales]
        for arm, scale in zip(arms, scales, strict=True):
            arm["rewards"] = (scale * (1 + rng.random(2)) * [1, rng.integers(2)]).tolist()
        controlled = [{"controls": [random_chain(rng, 4, seed % 2) for _ in "ab"]} for _ in "ab"]
        for problem in (
            rested(arms, 0.5, plays=2),
            {"type": "superprocess", "discount": 0.9, "arms": controlled},
        ):
            result = solve(problem, ["gittins"], method={"optimum": "value_iteration"})
            if result.solution.index_rule.optimal:
                certified[problem["type"]] += 1
                assert result.policies[0].gap == pytest.approx(0, abs=1e-9)
    assert 10 < min(certified.values()) <= max(certified.values()) < 110


def test_copies_never_pass_the_separation_test():
    arms = [sequence([1000]), sequence([1]) | {"copies": 2}]
    assert solve(rested(arms, plays=2)).solution.separated is False


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(12))
def test_average_reward_is_the_limit_of_discounted_reward(method, seed):
    rng = np.random.default_rng(seed)
    problem = restless([random_restless_arm(rng, 3, seed > 1) for _ in range(2)], None)
    problem["switching_cost"] = seed % 2 / 4
    result = solve(problem, ["myopic", "uniform"], method={"optimum": method})
    process = Process(problem | {"discount": 1 - 1e-7})
    expected = map(process.value, [process.optimal(), process.lookahead(1), process.uniform()])
    found = [result.solution.optimal_value, *values(result).values()]
    assert found == pytest.approx([1e-7 * value for value in expected], abs=1e-4)


def test_average_reward_pays_any_price_to_reach_a_better_class():
    stay, move = chain(np.eye(2), [0, 1]), chain([[0, 1], [0, 1]], [-500, 1])
    result = solve(beside_an_idle_arm(move, stay), ["myopic", "whittle"])
    assert result.solution.optimal_value == pytest.approx(1)
    assert values(result) == pytest.approx({"myopic": 0, "whittle": None}, abs=1e-9)
    assert codes(result.policies[1]) == ["multichain"]


def uphill(states, up):
    """A walk that pays only at the top, where it stays."""
    transitions = up * np.eye(states, k=1) + (1 - up) * np.eye(states, k=-1)
    transitions[0, 0], transitions[-1] = 1 - up, np.eye(states)[-1]
    return chain(transitions, np.eye(states)[-1])


def beside_an_idle_arm(active, passive):
    nothing = chain([[1]], [0])
    arms = [{"active": active, "passive": passive}, {"active": nothing, "passive": nothing}]
    return restless(arms, None)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("walk", [uphill(2, 1e-13), uphill(12, 0.1), uphill(25, 0.1)])
def test_states_that_are_hardly_ever_left_are_not_taken_for_closed(method, walk, monkeypatch):
    monkeypatch.setattr("engine.markov.finite.size.MAX_SWEEPS", 5000)
    waiting = walk | {"transitions": np.eye(len(walk["rewards"])).tolist()}
    result = solve(beside_an_idle_arm(walk, waiting), ["uniform"], method={"optimum": method})
    assert (result.solution.optimal_value, values(result)) == (None, {"uniform": None})
    assert codes(result) == codes(result.policies[0]) == ["not_converged"]
    assert result.notes[0].message.endswith(" and 1.")


@pytest.mark.parametrize("method", METHODS)
def test_a_gamble_that_can_be_put_off_for_ever_has_its_average(method):
    ruin = uphill(12, 0.4)
    ruin["transitions"][0] = np.eye(12)[0].tolist()
    problem = beside_an_idle_arm(ruin, ruin | {"transitions": np.eye(12).tolist()})
    problem["arms"][0]["start"] = 6
    result = solve(problem, ["uniform"], method={"optimum": method})
    chance = pytest.approx((1.5**6 - 1) / (1.5**11 - 1), abs=1e-7)
    assert result.solution.optimal_value == chance
    assert values(result)["uniform"] == chance


def test_long_cycles_near_discount_one():
    rng = np.random.default_rng(0)
    arms = [chain(np.roll(np.eye(n), 1, axis=1), rng.random(n)) for n in (7, 11)]
    problem = rested(arms, 0.99999, switching_cost=0.01)
    result, process = solve(problem, ["uniform"]), Process(problem)
    assert result.solution.optimal_value == pytest.approx(
        process.value(process.optimal()), rel=1e-7
    )
    assert values(result)["uniform"] == pytest.approx(process.value(process.uniform()), rel=1e-7)


def test_a_problem_too_large_to_solve_keeps_its_indices():
    arm = random_chain(np.random.default_rng(0), 10) | {"copies": 5000}
    result = solve(rested([arm], switching_cost=1), ["gittins", "optimal"])
    assert len(result.solution.arms[0].index) == 10
    assert result.solution.optimal_value is None
    assert "10^5004" in result.notes[0].message
    assert [(policy.value, codes(policy)) for policy in result.policies] == [
        (None, ["too_large"])
    ] * 2


def test_the_classical_optimum_needs_only_indices():
    result = solve(rested([sequence([2, 1]) | {"copies": 40}]), ["gittins", "optimal"])
    expected = sum(0.9**t * (2 if t < 40 else 1) for t in range(80))
    assert list(values(result).values()) == pytest.approx([expected] * 2, abs=1e-12)
