"""A chunk that goes on from a saved state gives the same payload as one that was never stopped."""

import pytest

from engine.cases import saving as module
from engine.cases.saving import saving
from engine.experiment import Experiment
from engine.presets import presets

ARMS = [0.5, 0.6, 0.55]
LATE = {"arms": ARMS, "delay": 9, "changes": [{"at": 900, "arms": ARMS[::-1]}]}
SHARED = {"type": "multiplayer", "arms": ARMS, "players": 2}
CONTEXTS = {"type": "contextual", "arms": 3, "features": 2, "delay": 3}
RESTLESS = presets()["restless"].spec["problem"]
SPECS = [
    {"problem": LATE, "policies": [policy], "runs": runs}
    for policy in ("thompson", "exp3", "glr_kl_ucb", {"type": "ucb1", "window": 50})
    for runs in (1, 16)
] + [
    {"problem": {"arms": ARMS}, "policies": ["gradient"], "runs": 16},
    {"problem": {"arms": [0.5, 0.5]}, "policies": ["ucb1"], "decision": {"type": "z_test"}},
    {"problem": SHARED, "policies": [{"type": "mc_top_m", "index": "ucb1"}]},
    {"problem": SHARED, "policies": ["mc_top_m"]},
    {"problem": CONTEXTS, "policies": ["lin_ucb"]},
    {"problem": CONTEXTS, "policies": ["ucb1"]},
    {"problem": RESTLESS, "policies": ["whittle"]},
]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: str(spec["policies"][0]))
def test_a_run_goes_on_from_where_it_was(spec, monkeypatch):
    for user in ("stochastic.cost", "multiplayer.simulator", "contextual.simulator"):
        monkeypatch.setattr(f"engine.{user}.SLICE_SECONDS", 5e-6)
    monkeypatch.setattr("engine.markov.finite.simulator.SLICE_SECONDS", 5e-6)
    monkeypatch.setattr(module, "_MOST_OVERHEAD", 1e9)
    document = {"horizon": 2000, "runs": 1, "seed": 1, "checkpoints": 5} | spec
    [chunk], states, later = Experiment(document).chunks(), [], []
    with saving(None, states.append, 0):
        whole = Experiment(document).run(chunk.parts)
    assert len(states) > 4
    with saving(states[-3], later.append, 0):
        assert Experiment(document).run(chunk.parts) == whole
    assert len(later) <= 3
