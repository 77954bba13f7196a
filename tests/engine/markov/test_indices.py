import numpy as np
import pytest

from tests.engine.markov.oracle import brute_force_index, priced_worth
from tests.engine.markov.specs import (
    chain,
    codes,
    random_chain,
    random_matrix,
    random_restless_arm,
    rested,
    restless,
    sequence,
    solve,
    values,
)


def only_arm(problem, **fields):
    return solve(problem, **fields).solution.arms[0]


@pytest.mark.parametrize("discount", [0, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("offset", [0, 10**6])
def test_offline_online_and_brute_force_agree(discount, offset):
    for seed in range(16):
        arm = random_chain(np.random.default_rng(seed), 1 + seed % 6, seed > 5, offset)
        problem = rested([arm], discount, switching_cost=0.7)
        expected = pytest.approx(brute_force_index(arm, discount), abs=1e-9, rel=1e-12)
        offline = only_arm(problem)
        assert offline.index == expected
        assert only_arm(problem, method={"index": "online"}).index == expected
        charged = brute_force_index(arm, discount, 0.7)
        assert offline.switching_index == pytest.approx(charged, abs=1e-9, rel=1e-12)
        assert (np.diff(np.take(offline.index, offline.order)) <= 0).all()


@pytest.mark.parametrize("awkward", [False, True])
def test_blocked_elimination_agrees_with_other_methods(awkward):
    arm = random_chain(np.random.default_rng(0), 131, awkward)
    expected = pytest.approx(only_arm(rested([arm]), method={"index": "online"}).index, abs=1e-10)
    assert only_arm(rested([arm])).index == expected
    assert only_arm(rested([arm], switching_cost=1)).index == expected
    frozen = chain(np.eye(131), [0] * 131)
    assert only_arm(restless([{"active": arm, "passive": frozen}])).index == expected


@pytest.mark.parametrize("reward", [0.5, 0, -3.3, 1e6 + 0.1])
@pytest.mark.parametrize("method", ["offline", "online"])
def test_equal_rewards_give_exactly_equal_indices(reward, method):
    arm = chain(random_matrix(np.random.default_rng(0), 3), [reward] * 3)
    solution = only_arm(rested([arm], 0.999), method={"index": method})
    assert solution.index == [reward] * 3
    assert solution.order == [0, 1, 2]


def test_whittle_verdicts_and_indices_match_the_definition():
    verdicts = set()
    for seed in range(90):
        arm = random_restless_arm(np.random.default_rng(seed), 4, awkward=True)
        arm["active"]["rewards"] = np.random.default_rng(seed).random(4).tolist()
        solution = only_arm(restless([arm], 0.95))
        verdicts.add(solution.indexable)
        if solution.indexable:
            edges = np.add.outer(solution.index, [-1e-6, 1e-6]).ravel()
            for price in [*edges, *np.linspace(min(edges) - 1, max(edges) + 1, 15)]:
                resting, playing = priced_worth(arm, 0.95, price)
                assert list(playing > resting) == [index > price for index in solution.index]
        else:
            worths = np.array([priced_worth(arm, 0.95, p) for p in np.linspace(-10, 10, 1000)])
            assert (np.diff((worths[:, 1] > worths[:, 0]).astype(int), axis=0) > 0).any()
    assert verdicts == {True, False}


def test_average_reward_indices_are_the_limit_of_discounted_ones():
    arm = random_restless_arm(np.random.default_rng(0), 60)
    limit = only_arm(restless([arm], 0.999999)).index
    assert only_arm(restless([arm], None)).index == pytest.approx(limit, abs=1e-5)


def test_sparse_average_reward_arms_get_a_right_index_or_none():
    verdicts = set()
    for seed in range(150):
        arm = random_restless_arm(np.random.default_rng(seed), 4, awkward=True)
        arm["active"]["rewards"] = np.random.default_rng(seed).random(4).tolist()
        average, limit = (only_arm(restless([arm], discount)) for discount in (None, 0.999999))
        verdicts.add(average.indexable)
        if average.indexable:
            assert average.index == pytest.approx(limit.index, rel=1e-2, abs=1e-3)
        elif average.indexable is False:
            assert limit.indexable is False
        else:
            assert (average.index, codes(average)) == (None, ["multichain"])
    assert verdicts >= {True, None}


def queue(*chances_to_grow):
    """A queue that costs its length, with each length's chance to grow when active and passive."""
    arm = {}
    for action, up in zip(("active", "passive"), np.array(chances_to_grow), strict=True):
        moves = np.diag(up[:-1], 1) + np.diag(1 - up[1:], -1)
        arm[action] = chain(
            moves + np.diag(1 - moves.sum(axis=1)), -np.arange(len(up), dtype=float)
        )
    return arm


@pytest.mark.parametrize("length", [12, 40, 60])
def test_long_queues_keep_their_average_reward_indices(length):
    arm = queue([0.3] * length, [0.45] * length)
    near, nearer = (np.array(only_arm(restless([arm], 1 - gap)).index) for gap in (2e-6, 1e-6))
    assert only_arm(restless([arm], None)).index == pytest.approx(2 * nearer - near, rel=1e-4)


@pytest.mark.parametrize(
    ("active", "passive"),
    [
        ([0.01] * 10, [0.01] * 6 + [0.99] * 4),
        ([0.01] * 18, [0.99] * 18),
        ([0.01] * 9 + [0.99] * 9, [0.99] * 18),
        ([0.3] * 200, [0.8] * 200),
    ],
)
def test_no_verdict_is_given_where_rounding_would_decide_it(active, passive):
    problem = restless([queue(active, passive) | {"copies": 10}], None)  # too many to solve jointly
    solution = only_arm(problem)
    assert (solution.indexable, solution.index, codes(solution)) == (None, None, ["multichain"])
    assert only_arm(problem | {"discount": 0.999}).indexable is not None


@pytest.mark.parametrize("seed", range(12))
def test_relaxation_bound_is_the_least_lagrangian(seed):
    rng = np.random.default_rng(seed)
    arms = [random_restless_arm(rng, 3, awkward=True) | {"start": n} for n in range(3)]

    def lagrangian(price):
        worths = (priced_worth(arm, 0.9, price)[:, arm["start"]].max() for arm in arms)
        return sum(worths) + 2 * price / (1 - 0.9)

    low, high = -50, 50
    for _ in range(70):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if lagrangian(left) < lagrangian(right) else (left, high)
    solution = solve(restless(arms, plays=2)).solution
    assert solution.relaxation_bound == pytest.approx(lagrangian(low), abs=1e-8)
    assert solution.optimal_value <= solution.relaxation_bound + 1e-9


def superprocess(*arms):
    return {"type": "superprocess", "discount": 0.9, "arms": [{"controls": c} for c in arms]}


def test_superprocess_indices_agree_between_methods():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        problem = superprocess([random_chain(rng, 5, seed % 2) for _ in range(3)])
        online = only_arm(problem, method={"index": "online"})
        assert only_arm(problem).index == pytest.approx(online.index, abs=1e-9)


def test_dominance_matches_its_definition():
    verdicts = set()
    for seed in range(30):
        controls = [random_chain(np.random.default_rng([seed, n]), 4) for n in range(2)]
        moves, rewards = (np.array([c[key] for c in controls]) for key in controls[0])
        net = rewards - np.linspace(-0.1, 1, 2000)[:, None, None]
        worth = net
        for _ in range(200):
            worth = net + 0.9 * np.tensordot(worth.max(axis=1).clip(0), moves, (1, 2))
        best = worth.max(axis=1, keepdims=True)
        dominant = ((worth == best) | (best <= 0)).all(axis=0).any(axis=0).all()
        assert (only_arm(superprocess(controls)).dominant_control is not None) == dominant
        verdicts.add(dominant)
    assert verdicts == {True, False}


def test_dominance_may_depend_on_the_state_and_survives_tied_indices():
    moves = sequence([0, 0])["transitions"]
    better = superprocess([chain(moves, [5, 1, 0]), chain(moves, [5, 2, 0])])
    assert only_arm(better).dominant_control == 1
    mixed = superprocess([chain(moves, [5, 1, 0]), chain(moves, [4, 2, 0])])
    assert only_arm(mixed).dominant_control == [0, 1, 0]
    # Both start with 5, so their indices tie, but only the second goes on paying.
    dead_end = chain([[0, 0, 1]] * 3, [5, 2, 0])
    assert only_arm(superprocess([dead_end, chain(moves, [5, 2, 0])])).dominant_control == 1


def test_arrivals_that_never_come_leave_the_plain_index():
    rng = np.random.default_rng(0)
    arms = [random_chain(rng, 4), random_chain(rng, 3) | {"copies": 2}]
    arrivals = [{"probability": 0, "arm": random_chain(rng, 3)}]
    policies = ["gittins", "myopic"]
    with_them, without = (
        solve(rested(arms, arrivals=arrivals), policies),
        solve(rested(arms), policies),
    )
    assert with_them.solution.arms[0].index == pytest.approx(without.solution.arms[0].index)
    assert values(with_them) == pytest.approx(values(without))


def test_no_priority_rule_beats_the_index_that_counts_arrivals():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        arrivals = [{"probability": p, "arm": random_chain(rng, 3)} for p in (0.3, seed / 9)]
        problem = rested([random_chain(rng, 4)], arrivals=arrivals)
        result = solve(problem, ["myopic", {"type": "gittins", "ignore_arrivals": True}])
        assert max(values(result).values()) <= result.solution.optimal_value + 1e-12


def test_ties_that_matter_leave_a_rule_without_a_value_when_arms_arrive():
    arrivals = [{"probability": 0.1, "arm": sequence([3])}]
    result = solve(
        rested([sequence([1, 9]), sequence([1])], arrivals=arrivals), ["myopic", "uniform"]
    )
    assert [(policy.value, codes(policy)) for policy in result.policies] == [
        (None, ["not_a_priority_rule"]),
        (None, ["too_large"]),
    ]
