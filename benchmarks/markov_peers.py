"""Times other libraries on arrays saved in a file. It runs in an environment without manyarms.

Usage: python markov_peers.py TASK ARRAYS.npz. Prints the best CPU time and the answer as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial, reduce
from importlib import import_module
from typing import Any

import numpy as np

# The accuracy asked of QuantEcon's iterative methods. Ours is tighter.
EPSILON = 1e-9


def best_time(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        times.append(time.process_time() - start)
    return min(times), answer


def indices(arrays: Any) -> dict[str, Any]:
    library, discount = import_module("markovianbandit"), float(arrays["discount"])
    restless = "passive_transitions" in arrays
    library.random_restless(8).whittle_indices(discount=discount)  # compiles

    def timed_once() -> tuple[float, Any]:
        active = arrays["transitions"], arrays["rewards"]
        if not restless:
            return best_time(
                partial(library.rested_bandit_from_P1_R1(*active).whittle_indices, False, discount),
                1,
            )
        arm = library.restless_bandit_from_P0P1_R0R1(
            arrays["passive_transitions"], active[0], arrays["passive_rewards"], active[1]
        )
        return best_time(partial(arm.whittle_indices, True, discount), 1)

    seconds, answer = min((timed_once() for _ in range(2)), key=lambda timing: timing[0])
    return {"seconds": seconds, "answer": answer.tolist(), "method": "whittle_indices"}


def optimum(arrays: Any) -> dict[str, Any]:
    """Only the solve is timed, not the building of the joint matrix."""
    sparse, markov = import_module("scipy.sparse"), import_module("quantecon.markov")
    transitions, rewards, cost = arrays["transitions"], arrays["rewards"], float(arrays["cost"])
    arms, size = rewards.shape
    states, contexts = size**arms, arms if cost else 1
    local = np.indices([size] * arms).reshape(arms, states)
    rows, payments, pairs = [], [], []
    for before in range(contexts):
        for arm in range(arms):
            factors = [transitions[arm] if other == arm else np.eye(size) for other in range(arms)]
            after = np.eye(contexts)[[arm % contexts]]
            rows.append(reduce(partial(sparse.kron, format="csr"), [after, *factors]))
            payments.append(rewards[arm, local[arm]] - cost * (arm != before))
            pairs.append([before * states + np.arange(states), np.full(states, arm)])
    process = markov.DiscreteDP(
        np.concatenate(payments), sparse.vstack(rows), float(arrays["discount"]), *np.hstack(pairs)
    )
    options = {"value_iteration": {"method": "value_iteration"}} | {
        f"modified_policy_iteration, k={k}": {"method": "modified_policy_iteration", "k": k}
        for k in (20, 50, 100)
    }
    if not cost:
        options["policy_iteration"] = {"method": "policy_iteration"}
    timings = {
        name: best_time(
            partial(process.solve, epsilon=EPSILON, max_iter=10**5, **own), 5 if "k" in own else 1
        )
        for name, own in options.items()
    }
    method = min(timings, key=lambda name: timings[name][0])
    seconds, solved = timings[method]
    # The first play pays for a switch, whichever arm it goes to.
    return {"seconds": seconds, "answer": solved.v[::states].max() - cost, "method": method}


if __name__ == "__main__":
    task = {"indices": indices, "optimum": optimum}[sys.argv[1]]
    print(json.dumps(task(dict(np.load(sys.argv[2])))))
