"""Players who share arms, against Besson's thesis and their own replays."""

from collections import Counter
from itertools import groupby

import numpy as np
import pytest

from engine.cases.progress import ignore_progress
from engine.data.dataset import Dataset
from engine.experiment import Experiment
from engine.multiplayer.simulator import MultiplayerSimulator
from engine.spec.errors import SpecError
from engine.spec.limits import UNLIMITED
from engine.stochastic.environment import Environment
from tests.engine.stochastic.runs import assert_agrees, constants, gaussians, only

NINE = [number / 10 for number in range(1, 10)]
POLICIES = ["selfish", "rho_rand", "rand_top_m", "mc_top_m", "centralized"]
DATASETS = {
    "0" * 32: Dataset.of(**dict(zip("abc", np.random.default_rng(1).random((3, 500)), strict=True)))
}
TRACES = [{"type": "trace", "dataset": "0" * 32, "column": column} for column in "abc"]
CHAIN = {"type": "chain", "transitions": [[0.9, 0.1], [0.2, 0.8]], "rewards": [1, 0]}


def spec(arms, players, policy, index="kl_ucb", horizon=300, runs=3, **options):
    return {
        "problem": {"type": "multiplayer", "arms": arms, "players": players, **options},
        "policies": [{"type": policy, "index": index}],
        "horizon": horizon,
        "runs": runs,
        "seed": 1,
    }


def result(*arguments, **options):
    (outcome,) = Experiment(spec(*arguments, **options), DATASETS.get).outcomes()
    return outcome.result.policies[0]


@pytest.mark.parametrize(
    ("policy", "index", "regret", "sd"),
    [
        ("centralized", "kl_ucb", 68, 18),
        ("mc_top_m", "kl_ucb", 410, 54),
        ("rand_top_m", "kl_ucb", 902, 234),
        ("selfish", "kl_ucb", 743, 113),
        ("rho_rand", "kl_ucb", 2385, 412),
        ("mc_top_m", "ucb1", 1466, 132),
    ],
)
def test_regret_is_that_of_bessons_thesis(policy, index, regret, sd):
    final = result(NINE, 6, policy, index, horizon=10_000, runs=300).final_regret
    # The thesis's own two tables differ by as much.
    assert final.mean == pytest.approx(regret, rel=0.06)
    assert final.stderr * 300**0.5 == pytest.approx(sd, rel=0.3)


@pytest.mark.parametrize(
    "index",
    [
        *("ucb1", "kl_ucb", "moss", "thompson", {"type": "ucb1", "window": 99}),
        # It is NaN at first, while untried arms still fill the ranks.
        {"type": "formula", "index": "mean + sqrt(log(log(t)) / n)"},
    ],
    ids=str,
)
@pytest.mark.parametrize("policy", POLICIES[:4])
def test_bounds_and_lanes_change_no_move(policy, index):
    parsed = Experiment(spec(NINE, 5, policy, index, horizon=3000)).spec
    environment = Environment(parsed.problem.with_plays(), 3000, {}.get, UNLIMITED)
    fast, plain = (
        MultiplayerSimulator(environment, parsed.policies[0], 1, np.array([3000]), fast)
        for fast in (True, False)
    )
    assert fast.is_rising or fast.in_lanes
    [ours], [theirs] = (own.blocks(range(14), ignore_progress) for own in (fast, plain))
    np.testing.assert_equal(ours, theirs)


@pytest.mark.parametrize("arms", [NINE[:4], TRACES, [CHAIN, 0.5, *gaussians(1, 0.2)]])
@pytest.mark.parametrize("policy", POLICIES)
def test_a_replay_adds_up_to_the_results(policy, arms):
    experiment = Experiment(spec(arms, 2, policy, "ucb1", runs=1), DATASETS.get)
    figures = experiment.outcomes()[0].result.policies[0]
    moves = experiment.replay(0, 0, 0, 0, 1000).actions
    assert experiment.replay(0, 0, 0, 101, 7).actions == moves[101:108]
    for _, tick in groupby(moves, lambda move: move.t):
        first, second = tick
        assert first.collision == second.collision == (first.arm == second.arm)
        assert first.sample == second.sample or not first.collision
    gains = [sum(own.sample for own in moves[seat::2] if not own.collision) for seat in (0, 1)]
    assert figures.player_rewards["mean"] == pytest.approx(gains)
    assert figures.reward.mean[-1] == pytest.approx(sum(gains))
    assert figures.final_regret.mean == pytest.approx(sum(move.regret for move in moves))
    assert figures.collisions["mean"][-1] == sum(move.collision for move in moves)
    switches = sum(a.arm != b.arm for a, b in zip(moves, moves[2:], strict=False))
    assert figures.switches["mean"][-1] == switches
    assert Counter(dict(enumerate(figures.uses))) == Counter(move.arm for move in moves)


@pytest.mark.parametrize("arms", [TRACES, constants(1, 5, 3)])
def test_regret_agrees_with_reward(arms):
    results = [result(arms, 2, policy) for policy in POLICIES]
    totals = [own.final_regret.mean + own.reward.mean[-1] for own in results]
    assert totals == pytest.approx([totals[0]] * 5)


@pytest.mark.parametrize("index", ["thompson", "imed", {"type": "ucb1", "window": 200}], ids=str)
def test_a_centralized_team_is_one_learner_with_several_plays(index):
    team = result(NINE, 3, "centralized", index, horizon=1000, runs=200)
    alone = only(NINE, index, plays=3, horizon=1000, runs=200).final_regret
    assert_agrees(team.final_regret, alone.mean, alone.stderr)
    assert team.collisions["mean"][-1] == 0


def test_a_formula_serves_as_an_index():
    formula = {"type": "formula", "index": "mean + sqrt(2 * log(t) / n)"}
    own, built_in = (result(NINE, 3, "mc_top_m", index, runs=200) for index in (formula, "ucb1"))
    assert_agrees(own.final_regret, built_in.final_regret.mean, built_in.final_regret.stderr)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (spec(NINE, 10, "selfish"), "/problem/players: There are only 9 arms"),
        (spec(NINE, 2, "selfish", "exp3"), "/policies/0/index: .* Use `kl_ucb`"),
        (spec(NINE, 2, "selfish", "mu_ucb1"), "/policies/0/index"),
        (spec(NINE, 2, "selfish", objective="minimize"), "/problem/objective: .* Give gains"),
        (spec(gaussians(1, -1), 2, "selfish"), "/problem/arms/1: .* negative"),
        (spec(NINE, 2, "selfish", reward_range=[1, 0]), "/problem/reward_range"),
    ],
)
def test_refusals_name_the_fix(document, words):
    with pytest.raises(SpecError, match=words):
        Experiment(document).outcomes()
