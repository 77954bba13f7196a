"""Specs of extreme shapes from every family, drawn at random."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from engine.contextual.policies import OFFERED
from engine.markov.policies import MARKOV_POLICIES
from engine.multiplayer.policies import POLICIES as SHARING
from engine.policies.registry import POLICIES
from engine.spec.base import Policy
from engine.spec.schema import type_name
from tests.support.client import Json

DECISIONS = ("z_test", "always_valid", "posterior", "likelihood_ratio", "best_mean")


def _size(chance: Random, largest: float, least: int = 1) -> int:
    """Either end as often as all between."""
    return int(least * (largest / least) ** chance.choice([0, 1, chance.random(), chance.random()]))


def _policy(chance: Random, offered: Sequence[type[Policy]]) -> Json:
    policy = chance.choice(offered)
    return {"type": type_name(policy), **policy.example}


def _means(chance: Random, arms: int) -> list[float]:
    low, spread = chance.choice([(0, 1), (0.5, 0), (0.04, 0.002), (1e-6, 1e-6)])
    return [low + spread * chance.random() for _ in range(arms)]


def _arms(chance: Random, count: int) -> list[Json]:
    law: Callable[[float], Json] = chance.choice(
        [
            lambda mean: {"type": "bernoulli", "p": mean},
            lambda mean: {"type": "bernoulli", "p": mean},
            lambda mean: {"type": "gaussian", "mean": mean},
            lambda mean: {"type": "poisson", "mean": 100 * mean},
            lambda mean: {"type": "binomial", "n": 10**6, "p": mean},
            lambda mean: {"type": "bernoulli", "p": {"type": "uniform"}},
            lambda mean: {
                "type": "chain",
                "transitions": _moves(chance, 3),
                "rewards": [0, mean, 1],
            },
        ]
    )
    kinds = min(count, 50)
    return [law(mean) | {"copies": count // kinds} for mean in _means(chance, kinds)]


def _moves(chance: Random, states: int, leaving: float = 1) -> list[list[float]]:
    moves = np.random.default_rng(chance.getrandbits(32)).dirichlet(np.ones(states), states)
    return list((leaving * moves + (1 - leaving) * np.eye(states)).tolist())


def _stochastic(chance: Random) -> Json:
    count = _size(chance, 20_000, 2)
    options = {
        "use_duration": _size(chance, 1000),
        "plays": _size(chance, min(count, 50)),
        "delay": _size(chance, 10**6),
        "batch": _size(chance, 10**5),
        "measure_cost": 0.01,
        "changes": [{"at": 10, "arms": _arms(chance, count)}],
    }
    problem = {"arms": _arms(chance, count)} | dict(
        chance.sample([*options.items()], chance.randrange(3))
    )
    spec = {"problem": problem, "policies": [_policy(chance, POLICIES)]}
    if chance.random() < 0.2:
        return spec | {"decision": {"type": chance.choice(DECISIONS), "every": _size(chance, 1e4)}}
    return spec


def _multiplayer(chance: Random) -> Json:
    count = _size(chance, 2000, 2)
    problem = {"type": "multiplayer", "arms": _arms(chance, count)}
    index = chance.choice(["ucb1", "kl_ucb", "thompson"])
    return {
        "problem": problem | {"players": _size(chance, max(1, count // 2))},
        "policies": [_policy(chance, SHARING) | {"index": index}],
    }


def _contextual(chance: Random) -> Json:
    problem = {
        "type": chance.choice(["contextual", "linear"]),
        "arms": _size(chance, 2000, 2),
        "features": _size(chance, 1000),
        "batch": _size(chance, 1000),
    }
    return {"problem": problem, "policies": [_policy(chance, OFFERED[: chance.choice([4, 99])])]}


def _markov(chance: Random) -> Json:
    states, leaving = _size(chance, 300, 2), chance.choice([1, 1, 1e-3, 1e-7])

    def chain() -> Json:
        rewards = [chance.random() for _ in range(states)]
        return {"transitions": _moves(chance, states, leaving), "rewards": rewards}

    copies, cells = {"copies": _size(chance, 300)}, _size(chance, 300, 2)
    problem: Json = chance.choice(
        [
            lambda: {"type": "markov", "arms": [chain() | copies, chain()]},
            lambda: {"type": "markov", "arms": [chain(), chain()], "switching_cost": 0.1},
            lambda: {"type": "superprocess", "arms": [{"controls": [chain(), chain()], **copies}]},
            lambda: {"type": "search", "prior": [1 / cells] * cells, "detection": [0.3] * cells},
            *[
                lambda: {
                    "type": "restless",
                    "arms": [{"active": chain(), "passive": chain(), **copies} for _ in "ab"],
                }
            ]
            * 2,
        ]
    )()
    discounts = [0.5, 0.99, 0.9999, *[None] * 2 * (problem["type"] == "restless")]
    return {
        "mode": chance.choice(["solve", "simulate"]),
        "problem": problem | {"discount": chance.choice(discounts)},
        "policies": [chance.choice(["myopic", _policy(chance, MARKOV_POLICIES)])],
    }


FAMILIES = {
    "stochastic": _stochastic,
    "multiplayer": _multiplayer,
    "contextual": _contextual,
    "markov": _markov,
}


def extreme_spec(chance: Random, family: str) -> Json:
    spec = FAMILIES[family](chance)
    if spec.get("mode") != "solve":
        spec |= {"horizon": _size(chance, 10**8, 2), "runs": _size(chance, 10**6)}
        spec["checkpoints"] = _size(chance, 10_000)
    if chance.random() < 0.15:
        spec["policies"] = [spec["policies"][0]] * _size(chance, 64)
        spec["policies"] = [
            (own if isinstance(own, dict) else {"type": own}) | {"label": f"copy {number}"}
            for number, own in enumerate(spec["policies"])
        ]
    if chance.random() < 0.15:
        spec["sweep"] = {"seed": list(range(_size(chance, 300, 2)))}
    return spec | {"seed": 1}
