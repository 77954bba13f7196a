"""State elimination, which gives both Gittins and Whittle indices at the speed of an LU.

Each step takes the state s with the highest reward/time, and folds it into the others:
c = Q[:, s] / (1 − Q[s, s]); reward += c·reward[s]; time += c·time[s]; Q += c·Q[s, :].
The updates of Q are saved up for a block of steps, and then applied as one matrix product.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.case import Pulse
from engine.jit import inline, kernel
from engine.schema import Floats, Ints

BLOCK = 48
# Rows of Q that are updated at once, few enough for the product to stay in the cache.
PANEL = 96
# A time, or a chance of leaving a state, that is smaller than this is taken for 0.
NEGLIGIBLE = 1e-9


class Steps(NamedTuple):
    """Consecutive eliminations."""

    states: Ints
    ratios: Floats
    rewards: Floats  # [step, watched row], after the step
    times: Floats


def eliminate(
    matrix: Floats, rewards: Floats, times: Floats, watch_all: bool, pulse: Pulse
) -> Iterator[Steps]:
    """Eliminate states 1, 2, … in place, and stop early if no state can be.

    Row 0 is an observer that is never eliminated, and column 0 is empty. Unless `watch_all` is set
    only the observer is reported, and the rows of eliminated states are dropped to save work.
    """
    size = live = len(matrix)
    states = np.arange(size)
    block = min(BLOCK, size - 1)
    columns, rows = np.empty((2, block, size))
    while live > 1:
        pulse(1 - (live / size) ** 3)
        wanted = min(block, live - 1)
        ratios, history = np.empty(wanted), np.empty((2, wanted, size if watch_all else 1))
        done = _take_steps(matrix, rewards, times, states, live, columns, rows, ratios, history)
        live -= done
        yield Steps(states[live : live + done][::-1], ratios[:done], *history[:, :done])
        if done < wanted or live == 1:
            return
        height = size if watch_all else live
        for top in range(0, height, PANEL):
            panel = slice(top, min(top + PANEL, height))
            matrix[panel, :live] += columns[:, panel].T @ rows[:, :live]


@inline
def _add_multiple(target: Floats, factor: float, source: Floats, count: int) -> None:
    for i in range(count):
        target[i] += factor * source[i]


@inline
def _swap(values: Floats | Ints, a: int, b: int) -> None:
    values[a], values[b] = values[b], values[a]


@kernel
def _take_steps(
    matrix: Floats,
    rewards: Floats,
    times: Floats,
    states: Ints,
    live: int,
    columns: Floats,
    rows: Floats,
    ratios: Floats,
    history: Floats,
) -> int:
    """Eliminate states, moving each behind the `live` ones. Returns how many."""
    watched = history.shape[2]
    for step in range(len(ratios)):
        pivot, best = 0, -np.inf
        for i in range(1, live):
            if times[i] > NEGLIGIBLE and rewards[i] / times[i] > best:
                pivot, best = i, rewards[i] / times[i]
        if pivot == 0:
            return step
        height = max(live, watched)
        live -= 1

        column, row = columns[step], rows[step]
        for i in range(height):
            column[i] = matrix[i, pivot]
            matrix[i, pivot] = matrix[i, live]
        for j in range(live):
            row[j] = matrix[pivot, j]
            matrix[pivot, j] = matrix[live, j]
            matrix[live, j] = row[j]
        _swap(column, pivot, live)
        for earlier in range(step):
            _swap(columns[earlier], pivot, live)
            _swap(rows[earlier], pivot, live)
            _add_multiple(column, rows[earlier, live], columns[earlier], height)
            _add_multiple(row, columns[earlier, live], rows[earlier], live)
        _swap(rewards, pivot, live)
        _swap(times, pivot, live)
        _swap(states, pivot, live)

        leaving = 1 - column[live]
        if abs(leaving) < NEGLIGIBLE:
            return step
        for i in range(height):
            column[i] /= leaving
        _add_multiple(rewards, rewards[live], column, height)
        _add_multiple(times, times[live], column, height)

        ratios[step] = best
        for i in range(watched):
            history[0, step, states[i]] = rewards[i]
            history[1, step, states[i]] = times[i]
    return len(ratios)
