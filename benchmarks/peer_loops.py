"""Times one peer through its public API. It runs in that peer's environment, without manyarms."""

import json
import random
import sys
import time
from collections.abc import Callable
from importlib import import_module

import numpy as np

Simulate = Callable[[int], object]
HORIZON = 2000


def smpybandits(policy: str, means: list[float]) -> Simulate:
    name = {"ucb1": "UCB", "thompson": "Thompson", "kl_ucb": "klUCB"}[policy]
    player = getattr(import_module("SMPyBandits.Policies"), name)(len(means))

    def simulate(runs: int) -> None:
        for _ in range(runs):
            player.startGame()
            for _ in range(HORIZON):
                arm = player.choice()
                player.getReward(arm, float(random.random() < means[arm]))

    return simulate


def pymab(policy: str, means: list[float]) -> Simulate:
    library, policies = import_module("pymab"), import_module("pymab.policies")
    player = {
        "ucb1": policies.UCBPolicy(n_arms=len(means)),
        "thompson": policies.BernoulliThompsonSamplingPolicy(n_arms=len(means)),
        "kl_ucb": policies.KLUCBPolicy(n_arms=len(means), c=1e-9),
    }[policy]
    arms = library.BanditEnvironment(np.array(means), library.BernoulliReward())
    return lambda runs: library.Experiment(
        environment=arms,
        policies={policy: player},
        config=library.ExperimentConfig(horizon=HORIZON, n_replicates=runs, seed=1),
    ).run()


def river(policy: str, means: list[float]) -> Simulate | None:
    bandit, arms = import_module("river.bandit"), list(range(len(means)))

    def simulate(runs: int) -> None:
        for _ in range(runs):
            if policy == "ucb1":
                player = bandit.UCB(delta=1)
            else:
                player = bandit.ThompsonSampling(import_module("river.proba").Beta())
            for _ in range(HORIZON):
                arm = player.pull(arms)
                player.update(arm, random.random() < means[arm])

    return None if policy == "kl_ucb" else simulate


def rate(simulate: Simulate) -> float:
    """Steps per CPU-second, with more and more runs, so that start-up costs fade."""
    runs = 1
    while True:
        start = time.process_time()
        simulate(runs)
        if (seconds := time.process_time() - start) > 0.5 and runs > 1:
            return runs * HORIZON / seconds
        runs *= 2


if __name__ == "__main__":
    peer = {"SMPyBandits": smpybandits, "pymab": pymab, "river": river}[sys.argv[1]]
    loops = (peer(policy, means) for policy, means in json.loads(sys.argv[2]))
    print(json.dumps([loop and rate(loop) for loop in loops]))
