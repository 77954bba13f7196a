from itertools import combinations, product

import numpy as np
import pytest

from tests.engine.markov.specs import codes, random_matrix, rested, search, sequence, solve, values

PRIOR, DETECTION = [0.5, 0.3, 0.2], [0.3, 0.8, 0.6]
MODES = [{"detection": DETECTION, "cost": 0.01}, {"detection": [0.8, 0.9, 0.9], "cost": 0.15}]
MOVEMENT = random_matrix(np.random.default_rng(0), 3).tolist()
VARIANTS = {
    "modes": search(PRIOR, modes=MODES),
    "switching": search(PRIOR, DETECTION, switching_cost=0.1),
    "sensors": search(PRIOR, DETECTION, sensors=2),
    "moving": search(PRIOR, DETECTION, movement=MOVEMENT),
    "all": search(PRIOR, modes=MODES, switching_cost=0.05, sensors=2, movement=MOVEMENT),
}


def best_by_recursion(problem, belief, before, steps):
    """The optimum, on normalised beliefs."""
    if not steps:
        return 0
    modes = problem.get("modes") or [{"detection": problem["detection"], "cost": 0}]
    sensors, worths = problem.get("sensors", 1), []
    for cells, used in product(combinations(range(3), sensors), product(modes, repeat=sensors)):
        missed = np.array(belief)
        for cell, mode in zip(cells, used, strict=True):
            missed[cell] *= 1 - mode["detection"][cell]
        switches = len(set(cells) - set(before))
        cost = sum(mode["cost"] for mode in used) + problem.get("switching_cost", 0) * switches
        after = missed / missed.sum() @ problem.get("movement", np.eye(3))
        later = best_by_recursion(problem, after, cells, steps - 1)
        worths.append(1 - missed.sum() - cost + problem["discount"] * missed.sum() * later)
    return max(worths)


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("discount", [0.9, 1])
def test_finite_optimum_matches_plain_recursion(name, discount):
    problem, horizon = VARIANTS[name] | {"discount": discount}, 3 if name == "all" else 4
    result = solve(problem, ["optimal", {"type": "lookahead", "steps": 4}], horizon=horizon)
    found = [result.solution.optimal_value, *values(result).values()]
    assert found == pytest.approx([best_by_recursion(problem, PRIOR, (), horizon)] * 3)


@pytest.mark.parametrize("name", VARIANTS)
def test_no_policy_beats_the_proved_optimum(name):
    policies = ["optimal", "gittins", "switching_index", "myopic", "lookahead", "round_robin"]
    result = solve(VARIANTS[name], policies)
    assert not result.solution.index_rule.optimal
    assert result.solution.optimal_value_error < 1e-9
    assert values(result)["optimal"] == pytest.approx(result.solution.optimal_value, abs=1e-9)
    assert max(values(result).values()) <= result.solution.optimal_value + 1e-9


def as_sequences(length):
    pairs = zip(PRIOR, DETECTION, strict=True)
    return [sequence([p * q * (1 - q) ** n for n in range(length)]) for p, q in pairs]


def test_several_sensors_are_several_plays():
    expected = solve(rested(as_sequences(24), 0.5, plays=2), ["gittins", "uniform", "round_robin"])
    result = solve(search(PRIOR, DETECTION, 0.5, sensors=2), ["gittins", "uniform", "round_robin"])
    assert result.solution.optimal_value == pytest.approx(expected.solution.optimal_value, abs=1e-9)
    assert values(result) == pytest.approx(values(expected), abs=1e-9)


@pytest.mark.parametrize("cost", [0.01, 0.2, 3])
def test_switching_indices_are_those_of_the_cells_as_arms(cost):
    arms = solve(rested(as_sequences(80), switching_cost=cost)).solution.arms
    cells = solve(search(PRIOR, DETECTION, switching_cost=cost)).solution.arms
    expected = [arm.switching_index[0] for arm in arms]
    assert [cell.switching_index[0] for cell in cells] == pytest.approx(expected, abs=1e-9)


def test_chance_of_having_found_the_target():
    result = solve(search([0.75, 0.25, 0], [1, 0, 1]), ["round_robin", "uniform"])
    assert result.policies[0].plan.found[:4] == [0.75] * 4
    assert result.policies[1].plan.found[:2] == pytest.approx([0.25, 0.75 * (1 - (2 / 3) ** 2)])
    assert result.solution.optimal_value == 0.75


def test_a_search_with_too_many_looks_still_values_its_policies():
    result = solve(search([0.01] * 100, [1] * 100, sensors=10), ["gittins", "optimal"])
    assert (result.solution.optimal_value, codes(result)) == (None, ["too_large"])
    assert values(result) == pytest.approx({"gittins": 1 - 0.9**10, "optimal": None})
