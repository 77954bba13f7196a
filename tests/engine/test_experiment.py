"""Specs, sweeps, chunks and summaries."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from engine.catalog import catalog
from engine.experiment import Experiment
from engine.metrics.tally import QUANTILE_RUNS
from engine.presets import presets
from engine.spec.checkpoints import checkpoint_ticks
from engine.spec.errors import SpecError
from engine.spec.limits import Limits
from tests.engine.stochastic.runs import NETWORKS, constants, every_run, simulate, spec

SMALL = spec(NETWORKS, "ucb1", {"type": "mli", "d1": 2}, horizon=200, runs=10)


def results(document):
    return [outcome.result for outcome in Experiment(document).outcomes()]


def accept(document):
    return Experiment.accept(document, {}.get, Limits())


@pytest.mark.parametrize(
    ("changes", "pointer", "words"),
    [
        ({"horizn": 5}, "/horizn", "Did you mean `horizon`"),
        ({"horizon": 1.5}, "/horizon", "integer"),
        ({"horizon": True}, "/horizon", "integer"),
        ({"horizon": math.inf}, "/horizon", "integer"),
        ({"horizon": 10**15}, "/horizon", "MANYARMS_MAX_CPU_SECONDS"),
        ({"runs": 10**12}, "/runs", "limit"),
        ({"seed": 2**53}, "/seed", "9007199254740991"),
        ({"name": "a\x00b"}, "/name", "control characters"),
        ({"mode": "solve"}, "/mode", "Only Markov problems"),
        ({"problem": {"type": "stocastic"}}, "/problem/type", "Did you mean `stochastic`"),
        ({"problem": {"arms": [math.nan]}}, "/problem/arms/0", "finite"),
        ({"policies": ["ucb2"]}, "/policies/0", "Did you mean `ucb1`"),
        ({"policies": ["ucb1", {"type": "ucb1", "alpha": 2}]}, "/policies/1", "own `label`"),
        ({"checkpoints": [5, 201]}, "/checkpoints/1", "past the horizon"),
        ({"checkpoints": 10**6, "horizon": 10**7}, "/checkpoints", "limit"),
        ({"sweep": {"problem.use_durations": [1]}}, "/sweep/problem.use_durations", "Did you mean"),
        ({"sweep": {"problem.use_duration": [1, 0]}}, "/sweep/problem.use_duration/1", "or equal"),
        ({"sweep": {"problem.arms": [[0.5], [0.1, 2]]}}, "/sweep/problem.arms/1/1", "0 to 1"),
        ({"sweep": {"policies.2.d1": [1]}}, "/sweep/policies.2.d1", "0 to 1"),
        ({"sweep": {"horizon.x": [1]}}, "/sweep/horizon.x", "end the path"),
        ({"sweep": {"name": ["a"]}}, "/sweep/name", "same for all cases"),
        ({"sweep": {"problem.plays": [1, 2]}}, "/policies/1", "case 1 of the sweep"),
        ({"sweep": {"runs": [1] * 99, "seed": [1] * 99}}, "/sweep", "9,801 cases"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_bad_spec_names_the_field_and_the_fix(changes, pointer, words):
    with pytest.raises(SpecError) as refusal:
        accept(SMALL | changes)
    assert refusal.value.faults[0].pointer == pointer
    assert words in refusal.value.faults[0].detail


@pytest.mark.parametrize("document", [None, [], "ucb1", {}, {"problem": 3}])
def test_what_is_no_spec_is_refused(document):
    with pytest.raises(SpecError):
        accept(document)


def test_a_resolved_spec_gives_the_same_numbers():
    written = {"problem": {"type": "stochastic", "arms": NETWORKS}, "policies": ["thompson"]}
    first = Experiment(written | {"horizon": 1e2})
    resolved = json.loads(first.spec.model_dump_json())
    assert (resolved["runs"], resolved["horizon"], resolved["checkpoints"]) == (100, 100, None)
    assert results(resolved) == [outcome.result for outcome in first.outcomes()]


def test_a_sweep_is_its_cases_in_row_major_order():
    cases = results(SMALL | {"sweep": {"problem.arms.0.p": [0.2, 0.9], "policies.1.d1": [1, 5, 3]}})
    assert [list(case.parameters.values()) for case in cases[:4]] == [
        [0.2, 1],
        [0.2, 5],
        [0.2, 3],
        [0.9, 1],
    ]
    assert [case.policies[1].label for case in cases[:2]] == ["mli d1=1", "mli"]
    alone = simulate([0.9, *NETWORKS[1:]], "ucb1", "mli", horizon=200, runs=10)
    assert cases[4].policies == alone.policies


def test_merged_chunks_give_the_statistics_of_all_runs(monkeypatch):
    monkeypatch.setattr("engine.cases.simulated.PART_SECONDS", 1e-4)
    monkeypatch.setattr("engine.experiment.PART_SECONDS", 1e-4)
    document = spec(NETWORKS, "thompson", "uniform", horizon=50, runs=1500, checkpoints=5)
    experiment, runs = Experiment(document), every_run(document)
    chunks = list(experiment.chunks())
    assert len(chunks) > 20
    # Workers finish in any order.
    payloads = [experiment.run(chunk.parts) for chunk in reversed(chunks)][::-1]
    ((case, listed, _),) = experiment.merge(payloads)
    finals = [own["final_regret"] for own in listed]
    result = case.policies[0]
    assert (finals[0] == runs.regret[:, -1]).all()
    assert result.regret.mean == pytest.approx(runs.regret.mean(axis=0))
    assert result.regret.stderr == pytest.approx(stats.sem(runs.regret))
    assert result.reward.stderr == pytest.approx(stats.sem(runs.reward))
    assert result.regret.q95 == np.quantile(runs.regret[:QUANTILE_RUNS], 0.95, axis=0).tolist()
    assert result.final_regret.median == np.median(finals[0])
    assert result.best_arm_rate == runs.best_arm_rate.mean(axis=0).tolist()
    assert case.comparisons[0].ci95 == pytest.approx(stats.ttest_rel(*finals).confidence_interval())


def test_crossings_name_the_new_leader():
    policies = [{"type": "fixed", "arm": arm, "label": label} for arm, label in enumerate("ab")]
    changes = [{"at": 10, "arms": constants(0, 1)}, {"at": 30, "arms": constants(1, 0)}]
    (pair,) = simulate(constants(1, 0), *policies, horizon=60, changes=changes).comparisons
    assert [(crossing.t, crossing.leader) for crossing in pair.crossings] == [(21, "b"), (41, "a")]
    assert (pair.difference, pair.ci95) == (-20, (-20, -20))


def test_one_run_has_no_errors():
    (case,) = results(SMALL | {"runs": 1})
    assert case.policies[0].regret.stderr is case.comparisons[0].ci95 is None
    assert case.notes[0].code == "single_run"


@pytest.mark.parametrize("horizon", [1, 2, 299, 300, 301, 1000, 10**5, 2**53 - 1])
def test_default_checkpoints_suit_both_axes(horizon):
    ticks = checkpoint_ticks(None, horizon, Limits())
    assert (ticks[0], ticks[-1], len(ticks)) == (1, horizon, min(horizon, 300))
    assert (
        0 < np.diff(ticks, prepend=0).min() <= np.diff(ticks, prepend=0).max() <= horizon / 100 + 1
    )
    assert (ticks[1:] <= 1.3 * ticks[:-1] + 1).all()


def test_a_long_run_can_be_interrupted():
    def progress(share):
        if share > 0:
            raise KeyboardInterrupt

    for runs in (1, 64):
        experiment = Experiment(spec([0.5] * 100, "ucb1", horizon=10**7, runs=runs))
        with pytest.raises(KeyboardInterrupt):
            experiment.run(next(experiment.chunks()).parts, progress)


@pytest.mark.parametrize("name", presets())
def test_presets_are_within_the_default_limits(name):
    assert accept(presets()[name].spec)[1].cpu_seconds < 60


def test_the_catalog_explains_everything():
    entries = [*catalog().problems, *catalog().arms, *catalog().policies]
    assert all(entry.description for entry in entries)
    assert all(parameter.description for entry in entries for parameter in entry.parameters)


def test_a_sweep_of_a_problems_field_is_told_its_path():
    spec = {"problem": {"arms": [0.5]}, "policies": ["ucb1"], "horizon": 9}
    with pytest.raises(SpecError, match=r"Did you mean `problem\.use_duration`"):
        Experiment.accept(spec | {"sweep": {"use_duration": [1, 2]}}, {}.get, Limits())
