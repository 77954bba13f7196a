"""A binary tree of maxima, in an array of twice as many nodes as arms. Arm k is node K + k."""

import math

from engine.jit import step
from engine.schema import Floats


@step
def rebuild(tree: Floats, arms: int) -> None:
    for node in range(arms - 1, 0, -1):
        tree[node] = max(tree[2 * node], tree[2 * node + 1])


@step
def update(tree: Floats, arms: int, arm: int, value: float) -> None:
    node = arms + arm
    tree[node] = value
    while node > 1:
        value = max(value, tree[node ^ 1])
        node >>= 1
        tree[node] = value


@step
def top_two(tree: Floats, arms: int) -> tuple[int, float]:
    """An arm with the highest value, and the highest value of all others."""
    node, runner_up = 1, -math.inf
    while node < arms:
        left, right = tree[2 * node], tree[2 * node + 1]
        runner_up = max(runner_up, min(left, right))
        node = 2 * node + (right > left)
    return node - arms, runner_up
