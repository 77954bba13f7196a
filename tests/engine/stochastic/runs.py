"""Short ways to run stochastic experiments in tests."""

import math

import numpy as np

from engine.checkpoints import checkpoint_ticks
from engine.experiment import Experiment, ignore_pulse
from engine.limits import UNLIMITED
from engine.stochastic.simulator import Simulator
from engine.stochastic.world import World
from engine.tally import Runs

NETWORKS = [0.6, 0.8, 0.1, 0.3, 0.7]


def spec(arms, *policies, horizon, runs=100, seed=1, checkpoints=None, **options):
    return {
        "problem": {"type": "stochastic", "arms": arms, **options},
        "policies": list(policies),
        "horizon": horizon,
        "runs": runs,
        "seed": seed,
        "checkpoints": checkpoints,
    }


def simulate(*arguments, datasets=None, **options):
    """The result of the only case."""
    (outcome,) = Experiment(spec(*arguments, **options), (datasets or {}).get).outcomes()
    return outcome.result


def only(*arguments, **options):
    """The result of the only policy."""
    (policy,) = simulate(*arguments, **options).policies
    return policy


def simulator(document, fast=True, datasets=None):
    parsed = Experiment(document).spec
    world = World(parsed.problem, parsed.horizon, (datasets or {}).get, UNLIMITED)
    ticks = checkpoint_ticks(parsed.checkpoints, parsed.horizon, UNLIMITED)
    return Simulator(world, parsed.policies[0].rule(world), parsed.seed, ticks, parsed.runs, fast)


def every_run(document, fast=True):
    """What each run of the first policy recorded."""
    blocks = simulator(document, fast).blocks(0, document["runs"], ignore_pulse)
    return Runs(*map(np.concatenate, zip(*(runs for _, runs in blocks), strict=True)))


def actions(document, run=0, datasets=None):
    replay = Experiment(document, (datasets or {}).get).replay(0, 0, run, 0, 10**6)
    return replay.actions


def constants(*values):
    return [{"type": "constant", "value": value} for value in values]


def gaussians(*means, sd=1):
    return [{"type": "gaussian", "mean": mean, "sd": sd} for mean in means]


def assert_agrees(final, mean, stderr=0.0):
    """Within four standard errors of the difference."""
    assert abs(final.mean - mean) <= 4 * math.hypot(final.stderr, stderr) + 1e-9


def assert_same_mean(first, second):
    error = math.sqrt(first.var() / len(first) + second.var() / len(second))
    assert abs(first.mean() - second.mean()) <= 4 * error + 1e-9
