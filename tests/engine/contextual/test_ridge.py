"""The ridge model against exact answers, where rounding is at its worst."""

from fractions import Fraction

import numpy as np
import pytest

from engine.contextual.ridge import Ridge
from engine.numerics.draws import bits
from engine.numerics.jit import lean_kernel
from engine.numerics.quads import padded_zeros
from engine.numerics.structs import Packed


@lean_kernel
def train(ridge, contexts, rewards, passes):
    ridge.clear()
    for _ in range(passes):
        for row in range(len(rewards)):
            ridge.update(0, contexts[row], row, rewards[row])


@lean_kernel
def inspect(ridge, x, drawn):
    for number in range(len(drawn)):
        ridge.draw(0, 2.0, bits(np.uint64(1), number), drawn[number])
    return ridge.variance(0, x, 0), ridge.eigenvalue_bound(0)


def trained(contexts, rewards, penalty, passes=1):
    model, rows = Ridge(1, contexts.shape[1], penalty), padded_zeros(*contexts.shape)
    rows[:, : contexts.shape[1]], packed = contexts, Packed(model)
    train(packed, rows, rewards, passes)
    return packed, model.weights[0, : contexts.shape[1]], rows


def solved_exactly(matrix, columns):
    rows = np.column_stack([matrix, *columns])
    for pivot in range(len(rows)):
        unit = rows[pivot] / rows[pivot, pivot]
        rows = rows - np.outer(rows[:, pivot], unit)
        rows[pivot] = unit
    return rows[:, len(rows) :].T


@pytest.mark.parametrize(("scale", "penalty"), [(1, 1), (10_000, Fraction(1, 1024))])
def test_it_stays_accurate_over_ten_million_updates_with_collinear_features(scale, penalty):
    random = np.random.default_rng(1)
    a, b, noise = random.integers(-9, 10, (3, 1000))
    contexts = np.column_stack([scale * a, b, scale * a, scale * a + b, 0 * a + 1, 0 * a + 1])
    rewards, passes = 3 * a - b + noise, 10_000
    packed, weights, rows = trained(contexts, 1.0 * rewards, float(penalty), passes)

    whole = contexts.astype(object)
    gram = passes * whole.T @ whole + Fraction(penalty) * np.eye(6, dtype=object)
    exact, solved = solved_exactly(gram, [passes * whole.T @ rewards.astype(object), whole[0]])
    assert contexts @ weights == pytest.approx((whole @ exact).astype(float), abs=1e-7)
    assert inspect(packed, rows[0], rows[:0])[0] == pytest.approx(float(whole[0] @ solved), 1e-6)
    # Along a direction that no context has, it is as unsure as at the start.
    unseen = np.array([0, 0, 0, 0, 1.0, -1.0, 0, 0])
    assert inspect(packed, unseen, rows[:0])[0] == pytest.approx(2 / penalty, 1e-6)


@pytest.mark.parametrize("size", [1, 4, 7, 18])
def test_draws_and_the_bound_agree_with_the_inverse(size):
    random = np.random.default_rng(size)
    contexts = random.normal(size=(30, size)) @ random.normal(size=(size, size))
    packed, weights, rows = trained(contexts, random.normal(size=30), 0.5)
    gram = contexts.T @ contexts + 0.5 * np.eye(size)
    drawn = padded_zeros(20_000, size)
    _, bound = inspect(packed, rows[0], drawn)
    assert bound == pytest.approx(abs(np.linalg.inv(gram)).sum(axis=1).max())
    white = (drawn[:, :size] - weights) @ np.linalg.cholesky(gram) / 2
    assert white.T @ white / len(white) == pytest.approx(np.eye(size), abs=0.04)
