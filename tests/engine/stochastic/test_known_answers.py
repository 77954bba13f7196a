"""Figures from other simulators, from papers, and from pencil and paper."""

import math
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from engine.cases.progress import ignore_progress
from engine.experiment import Experiment
from engine.policies.agent import Agent, Estimate
from engine.policies.ucb import Ucb1
from engine.presets import presets
from engine.spec.errors import SpecError
from tests.engine.stochastic.runs import (
    NETWORKS,
    actions,
    assert_agrees,
    constants,
    gaussians,
    only,
    simulate,
    simulator,
    spec,
)


def preset_cases(name, **changes):
    return [outcome.result for outcome in Experiment(presets()[name].spec | changes).outcomes()]


@pytest.mark.parametrize(
    ("policy", "mean", "stderr"),
    [
        pytest.param("ucb1", 202.5, 0.6, id="ucb1 in libbandit"),
        pytest.param("ucb1", 201.0, 0.6, id="ucb1 in banditbench"),
        pytest.param("thompson", 35.1, 0.5, id="thompson in banditbench"),
        pytest.param("thompson", 34.3, 0.6, id="thompson in banditlib"),
        pytest.param("kl_ucb", 49.6, 0.5, id="kl_ucb in banditlib"),
        pytest.param({"type": "kl_ucb", "c": 3}, 79.5, 1.8, id="kl_ucb in pymab"),
        pytest.param("imed", 35.4, 2.0, id="imed in statrl"),
        pytest.param("bayes_ucb", 36.0, 1.1, id="bayes_ucb in river"),
        pytest.param("epsilon_greedy", 330.1, 1.5, id="epsilon_greedy in banditbench"),
    ],
)
def test_other_simulators(policy, mean, stderr):
    result = only(NETWORKS, policy, horizon=10_000, runs=600, checkpoints=1)
    assert_agrees(result.final_regret, mean, stderr)


def test_mu_thompson_has_a_third_of_the_regret_of_the_papers_best():
    for duration, papers_best, ours, sd in ((3, 186.831, 38.202, 25.5), (6, 99.17, 29.739, 18.9)):
        final = only(NETWORKS, "mu_thompson", horizon=10**5, runs=1000, use_duration=duration)
        assert_agrees(final.final_regret, ours, sd / math.sqrt(500))
        assert final.final_regret.mean <= papers_best / 3


def test_bessons_changing_arms():
    (case,) = preset_cases("besson-changes", runs=300)
    final = {policy.label: policy.final_regret for policy in case.policies}
    assert_agrees(final["thompson"], 493, 175 / math.sqrt(1000))
    assert_agrees(final["kl_ucb"], 283, 76 / math.sqrt(1000))
    assert_agrees(final["sliding-window kl_ucb"], 177, 34 / math.sqrt(1000))
    assert_agrees(final["glr_kl_ucb, local restarts"], 74, 31 / math.sqrt(1000))
    assert_agrees(final["glr_kl_ucb, global restarts"], 97, 32 / math.sqrt(1000))


def test_sutton_and_bartos_testbed():
    (case,) = preset_cases("sutton-barto", checkpoints=[500, 600, 700, 800, 900])
    greedy, _, explorer = case.policies
    best_mean = (greedy.reward.mean[-1] + greedy.regret.mean[-1]) / 1000
    assert best_mean == pytest.approx(1.54, abs=0.05)
    assert (greedy.reward.mean[-1] - greedy.reward.mean[0]) / 500 == pytest.approx(1, abs=0.08)
    assert greedy.best_arm_rate[-1] == pytest.approx(1 / 3, abs=0.05)
    assert 0.7 < max(explorer.best_arm_rate) < 0.91


@pytest.mark.parametrize(
    ("name", "constant", "digits"), [("garivier-cappe", 17.4452, 4), ("komiyama", 8.998, 3)]
)
def test_published_lai_robbins_constants(name, constant, digits):
    (case,) = preset_cases(name, horizon=100, runs=1)
    assert round(case.asymptotic_bound[-1] / math.log(100), digits) == constant


def test_the_bound_for_other_families_and_for_measures():
    def constant(arms, **options):
        case = simulate(arms, "uniform", horizon=10, runs=2, **options)
        return case.asymptotic_bound[-1] / math.log(10), [note.code for note in case.notes]

    assert constant(gaussians(1, 3, sd=2)) == (pytest.approx(2 * 2**2 / 2), [])
    waits = [{"type": "exponential", "mean": mean} for mean in (1, 2)]
    assert constant(waits, objective="minimize") == (pytest.approx(1 / (1 - math.log(2))), [])
    measured = pytest.approx(0.8 / 4 / stats.entropy([0.1, 0.9], [0.8, 0.2]))
    assert constant([0.1, 0.8], use_duration=4) == (measured, ["unproved_bound"])
    undefined = simulate(constants(1, 2), "uniform", horizon=10, runs=2)
    assert (undefined.asymptotic_bound, undefined.notes[0].code) == (None, "no_asymptotic_bound")


@pytest.mark.parametrize("arms", [[0.9, 0.1], [0.1, 0.9]])
def test_ties_favour_no_arm(arms):
    assert_agrees(only(arms, "greedy", horizon=1000, delay=1000).final_regret, 400)


def test_regret_is_against_the_best_arm_of_each_moment():
    changes = [{"at": 500, "arms": [0.1, 0.9]}]
    case = simulate([0.9, 0.1], "fixed", horizon=1000, changes=changes)
    assert case.policies[0].final_regret.mean == pytest.approx(400)
    assert "best arm of each moment" in case.regret_definition


def test_pseudo_regret_is_not_realised_regret():
    result = only([0.5, 0.2], "fixed", horizon=100, runs=4000)
    assert (result.final_regret.mean, result.final_regret.sd) == (0, 0)
    assert result.reward.mean[-1] == pytest.approx(50, abs=0.3)
    assert result.reward.stderr[-1] * math.sqrt(4000) == pytest.approx(5, abs=0.2)


def test_runs_share_no_stream():
    final = only([0.9, 0.1], "uniform", horizon=1000, runs=1000).final_regret
    assert_agrees(final, 400)
    assert final.sd == pytest.approx(12.65, rel=0.08)


def test_weights_do_not_overflow():
    assert_agrees(only(constants(1, 0), "exp3", horizon=100_000, runs=20).final_regret, 5012)
    cold = {"type": "softmax", "temperature": 0.001}
    assert only(constants(1000, 999), cold, horizon=1000).final_regret.max == 1


def test_kl_ucb_at_the_edges():
    final = only([0, 1], "kl_ucb", horizon=1000).final_regret
    assert (final.mean, final.sd) == (1, 0)


def test_idle_arms_are_forgotten_too():
    agent = Agent(2)
    agent.add_sums(0, 1, 1, 1)
    for _ in range(10):
        agent.forget(0.9)
    assert agent.count.tolist() == pytest.approx([0.9**10, 0])


def test_forgetting_follows_the_discounted_rule():
    taken = actions(spec(NETWORKS, {"type": "ucb1", "forgetting": 0.97}, horizon=400))
    counts, totals = np.zeros(5), np.zeros(5)
    for step, action in enumerate(taken):
        if step >= 5:
            index = totals / counts + np.sqrt(2 * math.log(counts.sum()) / counts)
            assert index[action.arm] == pytest.approx(index.max(), abs=1e-12)
        counts, totals = 0.97 * counts, 0.97 * totals
        counts[action.arm] += 1
        totals[action.arm] += action.sample


def test_ucb1_indices():
    level = math.sqrt(2 * math.log(110))
    indices = [Ucb1().index(Estimate(m, n, n**-0.5, 0), level) for m, n in ((0.5, 10), (0.6, 100))]
    assert indices == pytest.approx([1.4696, 0.9066], abs=5e-5)


@pytest.mark.parametrize(
    "policy", [{"type": "ucb1", "window": 80}, "thompson", "glr_kl_ucb"], ids=str
)
def test_memory_does_not_grow_with_the_horizon(policy):
    def first_slices(horizon):
        class Enough(Exception):  # noqa: N818
            pass

        def stop_once_moving(share):
            if share > 0:
                raise Enough

        tracemalloc.start()
        try:
            list(
                simulator(spec(NETWORKS, policy, horizon=horizon)).blocks(
                    range(1), stop_once_moving
                )
            )
        except Enough:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    list(simulator(spec(NETWORKS, policy, horizon=200)).blocks(range(1), ignore_progress))
    assert first_slices(10**12) < 1.2 * first_slices(10**9) < 10**6


def test_results_do_not_grow_with_the_horizon():
    policy = {"type": "ucb1", "window": 80}
    short, long = (only(NETWORKS, policy, horizon=ticks, runs=1) for ticks in (10**5, 10**7))
    assert len(short.regret.mean) == len(long.regret.mean) == 300


def test_a_misspelt_parameter_gets_a_suggestion():
    with pytest.raises(SpecError, match=r"/policies/0/epsilom: .*`epsilom`.*`epsilon`"):
        only(NETWORKS, {"type": "epsilon_greedy", "epsilom": 0.3}, horizon=1)


def test_thompson_finds_the_best_of_means_near_100():
    assert only(gaussians(100, 101), "thompson", horizon=5000).best_arm_rate[-1] > 0.95


def test_a_few_runs_drive_the_mean_of_mli():
    ucb1, mli = simulate(NETWORKS, "ucb1", "mli", horizon=10**5, runs=500).policies
    assert ([note.code for note in ucb1.notes], mli.notes[0].code) == ([], "heavy_tail")
    assert mli.final_regret.median == pytest.approx(177, abs=3)


@pytest.mark.parametrize(("duration", "most"), [(3, 26), (6, 21)])
def test_knowing_the_horizon_on_the_papers_arms(duration, most):
    result = only(NETWORKS, "mu_horizon_ucb", horizon=100_000, runs=1000, use_duration=duration)
    assert result.final_regret.mean <= most


def test_knowing_the_horizon_beats_thompson_on_drawn_arms():
    arms = [{"type": "bernoulli", "p": {"type": "beta", "alpha": 2, "beta": 30}, "copies": 20}]
    ranking = simulate(arms, "thompson", "horizon_ucb", horizon=5000, runs=200).ranking
    assert ranking.tied == ["horizon_ucb"]
