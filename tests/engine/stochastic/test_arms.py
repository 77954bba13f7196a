"""Each type of arm, seen through the samples that it gives."""

import numpy as np
import pytest

from engine.data.dataset import Dataset
from tests.engine.stochastic.runs import actions, constants, every_run, only, simulate, spec

ROWS = np.arange(100.0)
DATASETS = {"ping": Dataset.of(wifi=ROWS, lte=ROWS + 1000)}
SLOW_CHAIN = {"type": "chain", "transitions": [[0.9, 0.1], [0.3, 0.7]], "rewards": [0, 4]}


def samples(arms, policy="fixed", horizon=100, run=0, **options):
    taken = actions(spec(arms, policy, horizon=horizon, **options), run, DATASETS)
    return np.array([action.sample for action in taken])


def trace(column="wifi", **options):
    return {"type": "trace", "dataset": "ping", "column": column, **options}


@pytest.mark.parametrize(
    ("arm", "mean", "sd"),
    [
        (0.2, 0.2, 0.4),
        ({"type": "gaussian", "mean": -3, "sd": 2}, -3, 2),
        ({"type": "beta", "alpha": 2, "beta": 3}, 0.4, 0.2),
        ({"type": "exponential", "mean": 3}, 3, 3),
        ({"type": "poisson", "mean": 4}, 4, 2),
        ({"type": "uniform", "low": 1, "high": 4}, 2.5, 0.75**0.5),
        ({"type": "constant", "value": 7}, 7, 0),
        ({"type": "discrete", "values": [0, 1, 5], "probabilities": [0.5, 0, 0.5]}, 2.5, 2.5),
        ({"type": "discrete", "values": [0, 3, 6], "probabilities": [0.3333] * 3}, 3, 6**0.5),
        ({"type": "discrete", "values": [0, 3, 6], "probabilities": [0.33] * 3}, 3, 6**0.5),
        (SLOW_CHAIN, 1, 3**0.5),
    ],
    ids=str,
)
def test_mean_and_deviation(arm, mean, sd):
    drawn = samples([arm], horizon=20_000)
    assert drawn.mean() == pytest.approx(mean, abs=0.05 * sd)
    assert drawn.std() == pytest.approx(sd, rel=0.05)
    policy = only([arm, *constants(10)], "fixed", horizon=1)
    worth = policy.reward.mean[0] if arm is SLOW_CHAIN else mean
    assert policy.final_regret.mean == pytest.approx(10 - worth)


def test_a_chain_moves_every_tick_whoever_looks():
    every_tick = samples([SLOW_CHAIN, 0.5], horizon=3000)
    assert np.mean(every_tick[1:][every_tick[:-1] == 4] == 4) == pytest.approx(0.7, abs=0.06)
    now_and_then = actions(spec([SLOW_CHAIN, 0.5], "uniform", horizon=3000, use_duration=3))
    assert all(action.sample == every_tick[action.t] for action in now_and_then if action.arm == 0)


def test_a_chain_starts_in_equilibrium_outside_its_transient_states():
    rows = [[0.7, 0.2, 0.1], [0, 0, 1], [0, 0.5, 0.5]]
    chain = {"type": "chain", "transitions": rows, "rewards": [100, 3, 0]}
    assert only([chain], "fixed", horizon=1, runs=4000).reward.mean[0] == pytest.approx(1, abs=0.1)


def test_drawn_parameters_differ_by_run_and_copy_but_not_by_policy():
    arms = [{"type": "constant", "value": {"type": "uniform"}, "copies": 3}]
    first, second = (
        every_run(spec(arms, {"type": "fixed", "arm": arm}, horizon=1, runs=4000)) for arm in (0, 1)
    )
    assert first.reward + first.regret == pytest.approx(second.reward + second.regret)
    assert (first.reward + first.regret).mean() == pytest.approx(3 / 4, abs=0.015)
    assert abs(np.corrcoef(first.reward[:, 0], second.reward[:, 0])[0, 1]) < 0.06


def test_a_trace_is_replayed_in_order_from_a_row_that_fits():
    replays = [samples([trace()], horizon=97, run=run) for run in range(40)]
    assert all((np.diff(replay) == 1).all() for replay in replays)
    assert {replay[0] for replay in replays} == {0, 1, 2, 3}


def test_columns_share_their_row_which_moves_every_tick():
    arms = [trace(wrap=True), trace("lte")]
    rows = samples(arms, "uniform", horizon=60, use_duration=3) % 1000
    assert (np.diff(rows) == 3).all()


def test_a_trace_can_wrap():
    assert (np.diff(samples([trace(wrap=True)], horizon=350)) % 100 == 1).all()


def test_blocks_keep_neighbours_together_and_the_mean_intact():
    blocks = samples([trace(block=10)], horizon=20_000).reshape(-1, 10)
    assert (np.diff(blocks) % 100 == 1).all()
    assert len(set(blocks[:, 0])) == 100
    assert blocks.mean() == pytest.approx(49.5, abs=2)


def test_latencies_stay_in_their_units():
    arms, policy = [trace(), trace("lte")], {"type": "fixed", "arm": 1}
    case = simulate(arms, policy, horizon=100, objective="minimize", datasets=DATASETS)
    assert case.arm_names == ["wifi", "lte"]
    assert case.policies[0].final_regret.mean == 100 * 1000
    assert case.policies[0].reward.mean[-1] == 100 * 1049.5


def test_a_switch_adds_to_a_cost():
    policy = {"type": "explore_then_commit", "samples": 1}
    result = only(constants(5, 5), policy, horizon=2, objective="minimize", switching_cost=3)
    assert (result.reward.mean[-1], result.final_regret.mean) == (13, 3)


def test_clipping_is_reported():
    arms = [{"type": "exponential", "mean": 1}, 0.5]
    ucb1, exp3 = simulate(arms, "ucb1", "exp3", horizon=9, runs=2, reward_range=[0, 3]).policies
    assert (ucb1.notes, exp3.notes[0].code) == ([], "clipped_samples")


def test_a_trace_says_what_limits_its_results():
    def codes(arm, **options):
        case = simulate([arm], "ucb1", horizon=100, datasets=DATASETS, **options)
        return [note.code for note in case.notes if note.code != "no_asymptotic_bound"]

    assert codes(trace()) == ["verdicts_for_this_file", "few_trace_starts", "reward_range"]
    assert codes(trace(block=10), reward_range=[0, 80]) == ["verdicts_for_this_file"]


def test_means_that_differ_only_by_rounding_are_equal():
    result = only([{"type": "uniform", "low": 0.1, "high": 0.7}, 0.4], "uniform", horizon=50)
    assert (result.final_regret.max, min(result.best_arm_rate)) == (0, 1)


def test_pauses_leave_a_chain_as_it_was(monkeypatch):
    changes = [{"at": 150, "arms": [0.5, SLOW_CHAIN]}]
    document = spec([SLOW_CHAIN] * 2, "ucb1", horizon=400, use_duration=3, changes=changes)
    unpaused = actions(document)
    monkeypatch.setattr("engine.stochastic.cost.SLICE_SECONDS", 1e-9)
    assert actions(document) == unpaused
