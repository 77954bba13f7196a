"""What every stochastic policy in the catalog must do."""

import json
import math
import subprocess
import sys

import numba
import numpy as np
import pytest

from engine.cases.progress import ignore_progress
from engine.experiment import Experiment
from engine.numerics.structs import Packed
from engine.policies.agent import Estimate
from engine.policies.registry import POLICIES
from engine.policies.ucb import Ucb1
from engine.spec.errors import SpecError
from engine.spec.limits import Limits
from engine.spec.schema import type_name
from engine.stochastic.simulator import StochasticSimulator
from tests.engine.stochastic.runs import (
    NETWORKS,
    actions,
    assert_same_mean,
    constants,
    every_run,
    gaussians,
    only,
    simulate,
    simulator,
    spec,
)

NAMES = [type_name(policy) for policy in POLICIES]


def declaring(*traits, value=True):
    """The policies that give any of those traits that value."""
    return [
        type_name(policy)
        for policy in POLICIES
        if any(getattr(policy, trait, None) == value for trait in traits)
    ]


MEASURING = set(declaring("may_measure"))
SINGLE_PLAY = (
    MEASURING | set(declaring("needs_one_play")) | set(declaring("is_symmetric", value=False))
)
BOUNDED = set(declaring("needs_bounds"))
SAME_IN_DISTRIBUTION = set(declaring("has_exact_shortcuts", value=False))

every_policy = pytest.mark.parametrize("name", NAMES)


def accepts(document):
    try:
        Experiment.accept(document, {}.get, Limits())
    except SpecError:
        return False
    return True


def test_another_process_gives_the_same_numbers():
    document = spec(NETWORKS, *NAMES, horizon=300, runs=20, use_duration=2)
    program = (
        "import json, sys; from engine.experiment import Experiment; "
        "print(Experiment(json.load(sys.stdin)).outcomes()[0].result.model_dump_json())"
    )
    here = Experiment(document).outcomes()[0].result.model_dump_json()
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, input=json.dumps(document), text=True).strip() == here


@every_policy
def test_other_policies_and_labels_change_nothing(name):
    alone = only(NETWORKS, name, horizon=400, runs=20)
    policies = ({"type": "uniform", "label": "a"}, {"type": name, "label": "b"})
    among = simulate(NETWORKS, *policies, horizon=400, runs=20).policies[1]
    assert among.model_copy(update={"label": alone.label}) == alone


@every_policy
def test_a_chunk_can_pause_for_another_of_the_same_policy(name, monkeypatch):
    monkeypatch.setattr("engine.stochastic.cost.SLICE_SECONDS", 2e-5)
    changes = [{"at": 500, "arms": NETWORKS[::-1]}]
    own = simulator(spec(NETWORKS, name, horizon=1000, runs=2, changes=changes))
    [alone] = own.blocks(range(2), ignore_progress)
    [paused] = own.blocks(range(2), lambda _: list(own.blocks(range(5, 6), ignore_progress)))
    np.testing.assert_equal(paused, alone)


@every_policy
def test_each_arm_gives_every_policy_the_same_samples(name):
    def samples(policy):
        taken = actions(spec(gaussians(0.5, 0.6), policy, horizon=200, reward_range=[0, 1]))
        return [action.sample for action in taken if action.arm == 0]

    own = samples(name)
    assert own == samples({"type": "fixed", "arm": 0})[: len(own)]


@pytest.mark.parametrize("name", declaring("is_symmetric"))
@pytest.mark.parametrize("delay", [0, 15, 1000])
def test_the_order_of_arms_does_not_matter(name, delay):
    arms, sizes = [0.9, 0.5, 0.1], {"horizon": 100, "runs": 400, "checkpoints": [1, 10]}
    forward = every_run(spec(arms, name, delay=delay, **sizes))
    backward = every_run(spec(arms[::-1], name, delay=delay, seed=2, **sizes))
    for checkpoint in range(3):
        assert_same_mean(forward.regret[:, checkpoint], backward.regret[:, checkpoint])
    for arm in range(3):
        assert_same_mean(forward.uses[:, arm], backward.uses[:, 2 - arm])


EXTREME_ARMS = [
    [0, 1],
    [1, 1, 1],
    [0, 0],
    [1e-12, 1 - 1e-12],
    [0.5],
    constants(1000, 999),
    constants(1e100 / 2, -1e100 / 2, 0),
    constants(3, 3),
    gaussians(1e9, 1e9 + 1, sd=1e-3),
    gaussians(1e99, -1e99, sd=1e-99),
    gaussians(-5, 5, sd=1e100),
    [{"type": "exponential", "mean": 1e-200}, {"type": "exponential", "mean": 1e90}],
    [{"type": "poisson", "mean": 0}, {"type": "poisson", "mean": 1e11}],
    [{"type": "beta", "alpha": 1e-9, "beta": 1e-9}, {"type": "beta", "alpha": 1e9, "beta": 1}],
]


@every_policy
@pytest.mark.parametrize("objective", ["maximize", "minimize"])
def test_extreme_arms_give_finite_results(name, objective):
    for arms in EXTREME_ARMS:
        document = spec(arms, name, horizon=300, runs=3, objective=objective)
        if not accepts(document):
            assert name in MEASURING | BOUNDED
            continue
        runs = every_run(document)
        assert all(np.isfinite(values).all() for values in runs)
        assert (runs.regret >= 0).all()
        assert ((runs.uses + runs.measures).sum(axis=1) == 300).all()
        assert math.isfinite(Experiment(document).outcomes()[0].result.policies[0].final_regret.sd)


FAST_CASES = [
    {"arms": NETWORKS, "use_duration": 3},
    {"arms": [0.5, 0.5, 0.49, 1.0, 1.0, 0.0]},
    {"arms": [{"type": "bernoulli", "p": {"type": "uniform"}, "copies": 12}]},
    {"arms": gaussians(100, 100.3, 99)},
    {"arms": [{"type": "exponential", "mean": m} for m in (1, 1.3, 4)], "objective": "minimize"},
    {"arms": [{"type": "poisson", "mean": mean} for mean in (0.1, 2, 2.4)]},
    {"arms": [{"type": "uniform", "low": 1, "high": high} for high in range(2, 20)], "delay": 7},
    {"arms": NETWORKS * 4, "batch": 3, "changes": [{"at": 900, "arms": NETWORKS[::-1] * 4}]},
    {"arms": NETWORKS, "switching_cost": 1, "changes": [{"at": 900, "arms": NETWORKS[::-1]}]},
]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in SAME_IN_DISTRIBUTION])
def test_fast_paths_make_the_decisions_of_the_general_loop(name):
    for problem in FAST_CASES:
        sizes = {"horizon": 3000, "checkpoints": 7}
        document = spec(None, name, **sizes) | {"problem": problem, "runs": 2}
        if not accepts(document):
            assert name in MEASURING | BOUNDED
            continue
        general = every_run(document, fast=False)
        # More runs are taken in lockstep, by the policies that can be.
        for runs in (2, 19) if simulator(document | {"runs": 19}).plan.lockstep else (2,):
            fast = every_run(document | {"runs": runs})
            assert (fast.uses[:2] == general.uses).all()
            assert (fast.measures[:2] == general.measures).all()
            assert fast.regret[:2] == pytest.approx(general.regret)
            assert fast.reward[:2] == pytest.approx(general.reward)


LANE_OPTIONS = [
    {"use_duration": 3, "delay": 4, "batch": 5},
    {"plays": 3, "delay": 2, "use_duration": 2},
    {"plays": 2, "objective": "minimize", "arms": gaussians(1, 1.2, 0.8, 1.1)},
    {"changes": [{"at": 7, "arms": NETWORKS[::-1]}], "period": 100},
    {"delay": 1000},
]


@pytest.mark.parametrize(
    "policy",
    [
        *("ucb1", "mu_ucb1", "thompson", "formula", "exp3", "gradient", "softmax"),
        {"type": "softmax", "initial": 3, "temperature": 1e-3},
        {"type": "thompson", "prior": {"type": "beta", "alpha": 0.5, "beta": 0.5}},
        *({"type": name, "window": 9} for name in ("ucb1", "thompson")),
        *({"type": name, "forgetting": 0.9} for name in ("ucb1", "thompson")),
    ],
    ids=str,
)
def test_lanes_record_what_the_general_loop_does(policy):
    documents = [spec(NETWORKS, policy, horizon=301, runs=70, checkpoints=30) for _ in LANE_OPTIONS]
    for document, options in zip(documents, LANE_OPTIONS, strict=True):
        document["problem"] |= options
    in_lanes = [own for own in documents if accepts(own) and simulator(own).plan.lockstep]
    assert in_lanes
    for document in in_lanes:
        for fast, general in zip(every_run(document), every_run(document, False), strict=True):
            np.testing.assert_allclose(fast, general, atol=1e-9)


def test_lanes_keep_the_sums_that_only_a_subclass_reads():
    class ByCount(Ucb1):
        def index(self, arm, level):
            return arm.mean + level / arm.count

    own, uses = simulator(spec(NETWORKS, "ucb1", horizon=300, runs=16)), []
    for fast in (True, False):
        other = StochasticSimulator(own.environment, ByCount(), 1, own.ticks, 16, fast)
        assert other.plan.lockstep == fast
        uses += [block["uses"] for block in other.blocks(range(16), ignore_progress)]
    np.testing.assert_array_equal(*uses)


@pytest.mark.parametrize("name", sorted(SAME_IN_DISTRIBUTION))
def test_fast_paths_keep_the_distribution_of_the_general_loop(name, monkeypatch):
    monkeypatch.setattr("engine.stochastic.plan.MOST_ARMS", 0)  # Lanes have a sharper test.
    for problem in FAST_CASES:
        document = spec(None, name, horizon=2000, runs=600, checkpoints=2) | {"problem": problem}
        if not accepts(document):
            assert name in MEASURING
            continue
        general, fast = every_run(document, fast=False), every_run(document | {"seed": 2})
        assert_same_mean(fast.regret[:, -1], general.regret[:, -1])
        for arm in range(general.uses.shape[1]):
            # Logarithms tame the heavy tail, and so make the test sharper.
            assert_same_mean(np.log1p(fast.uses[:, arm]), np.log1p(general.uses[:, arm]))
            assert_same_mean(np.log1p(fast.measures[:, arm]), np.log1p(general.measures[:, arm]))


@every_policy
def test_a_replay_adds_up_to_the_reported_regret(name):
    everything = {
        "switching_cost": 0.2,
        "delay": 3,
        "batch": 2,
        "plays": 1 if name in SINGLE_PLAY else 2,
        "changes": [{"at": 1000, "arms": NETWORKS[::-1]}],
    }
    for options in ({}, everything):
        document = spec(NETWORKS, name, horizon=5000, runs=20, use_duration=3, **options)
        experiment = Experiment(document)
        reported = experiment.outcomes()[0].listed[0]["final_regret"][17]
        pages = [experiment.replay(0, 0, 17, 0, 700)]
        while pages[-1].next_offset:
            pages.append(experiment.replay(0, 0, 17, pages[-1].next_offset, 700))
        taken = [action for page in pages for action in page.actions]
        assert taken == actions(document, 17)
        assert math.fsum(action.regret for action in taken) == pytest.approx(reported)


@pytest.mark.parametrize("name", declaring("learns"))
def test_every_learner_prefers_the_better_arms(name):
    cases = [({}, [1]), ({"objective": "minimize"}, [2]), ({"plays": 2}, [0, 1])]
    for options, best in cases:
        document = spec([0.55, 0.9, 0.1], name, horizon=2000, runs=30, **options)
        if not accepts(document):
            assert name in SINGLE_PLAY
            continue
        uses = every_run(document).uses
        assert (uses.sum(axis=1) <= 2000 * len(best)).all()
        assert uses.mean(axis=0)[best].min() > 1200


@pytest.mark.parametrize("name", declaring("monotone"))
def test_an_index_that_is_declared_monotone_is_so(name):
    policy, rng = simulator(spec(NETWORKS, name, horizon=10**6)).policy, np.random.default_rng(0)
    index = numba.njit(
        lambda own, mean, count, variance, t: own.score(
            Estimate(mean, count, count**-0.5, variance, 0), own.level(t)
        )
    )
    packed = Packed(policy)
    for _ in range(2000):
        point = [
            rng.random(),
            float(rng.integers(1, 500)),
            rng.random() / 4,
            10 ** rng.uniform(0, 6),
        ]
        rises = [(1 - point[0]) * rng.random(), 1.0 * rng.integers(99), rng.random() / 4, point[3]]
        for place, sign in enumerate([1, 0 if policy.has_prior else -1, 1, 1]):
            moved = [value + rises[place] * (at == place) for at, value in enumerate(point)]
            assert sign * (index(packed, *moved) - index(packed, *point)) >= -1e-9, (point, moved)


@pytest.mark.parametrize("name", ["kl_ucb", "bayes_ucb"])
def test_cheap_bounds_enclose_the_index(name):
    @numba.njit
    def enclosed(own, arm, t, until):
        level, later_level = own.level(t), own.level(until)
        known = level, later_level, own.score(arm, later_level)
        return own.at_least(arm, *known), own.score(arm, level), own.at_most(arm, *known)

    packed = Packed(simulator(spec(NETWORKS, name, horizon=10**6)).policy)
    rng, widths = np.random.default_rng(0), []
    for count in np.floor(10 ** rng.uniform(0, 7, 3000)):
        mean, t = rng.binomial(count, rng.beta(0.4, 0.4)) / count, count * 10 ** rng.uniform(0, 3)
        arm = Estimate(mean, count, count**-0.5, 0.0, 0)
        low, index, high = enclosed(packed, arm, t, t + 1 + t * rng.random())
        assert low - 1e-11 <= index <= high + 1e-11, (arm, t)
        widths.append((high - low) / max(index - mean, 1e-9))
    assert np.median(widths) < 0.05


@every_policy
def test_a_misspelt_key_is_refused(name):
    with pytest.raises(SpecError, match=r"/policies/0/lable: .*Did you mean `label`"):
        Experiment(spec(NETWORKS, {"type": name, "lable": "x"}, horizon=1))
