"""How samples reach a policy: scaled, perhaps late, and perhaps forgotten again."""

import math
from typing import NamedTuple

import numpy as np

from engine.draws import bits, uniform
from engine.jit import step
from engine.schema import Floats
from engine.stochastic.agent import COUNT, MEAN, SQUARES, TOTAL, WIDTH, mark_changed, set_sums
from engine.stochastic.laws import Record, Records
from engine.stochastic.rule import Learn, Scale
from engine.stochastic.stage import Options

SAMPLE = np.dtype(
    [("arm", "i8"), ("signal", "f8"), ("probability", "f8"), ("due", "i8")], align=True
)
# Counts this small are dropped before they turn subnormal, which is slow.
_FORGOTTEN = 1e-100


class Mind(NamedTuple):
    """A policy in one run."""

    agents: Records  # the agent, and a fresh one to start each run from
    table: Floats
    memory: Floats
    scale: Scale
    learns: bool
    window: Records  # a ring of the samples that still count; empty if all do
    waiting: Records  # a ring of the samples on their way; empty if they arrive at once


def ring_size(samples: int) -> int:
    """A power of two, so that finding a slot takes no division."""
    return 1 << (samples - 1).bit_length() if samples else 0


@step
def _slot(ring: Records, number: int) -> Record:
    return ring[np.uint64(number & (len(ring) - 1))]


@step
def signal_of(scale: Scale, sample: float, source: Record) -> float:
    signal = (sample - scale.origin) * scale.factor
    if scale.flips:
        return 1.0 if uniform(bits(source.key, -1), source.drawn) < signal else 0.0
    return min(max(signal, 0.0), 1.0) if scale.clips else signal


@step
def _count(agent: Record, table: Floats, arm: int, signal: float, weight: float) -> None:
    column = np.uint64(arm)
    total = table[TOTAL, column] + weight * signal
    squares = table[SQUARES, column] + weight * signal**2
    set_sums(table, column, table[COUNT, column] + weight, total, squares)
    agent.samples += weight
    mark_changed(agent, table, arm)


@step
def receive(
    mind: Mind,
    options: Options,
    learn: Learn,
    run: Record,
    arm: int,
    signal: float,
    probability: float,
) -> None:
    agent, table = mind.agents[0], mind.table
    if options.window:
        if run.received >= options.window:
            oldest = _slot(mind.window, run.received - options.window)
            _count(agent, table, oldest.arm, oldest.signal, -1.0)
        newest = _slot(mind.window, run.received)
        newest.arm, newest.signal = arm, signal
    run.received += 1
    _count(agent, table, arm, signal, 1.0)
    if mind.learns:
        learn(agent, table, mind.memory, arm, signal, probability)


@step
def send(mind: Mind, run: Record, arm: int, signal: float, due: int) -> None:
    sample = _slot(mind.waiting, run.sent)
    sample.arm, sample.signal, sample.due = arm, signal, due
    sample.probability = mind.agents[0].probability
    run.sent += 1


@step
def receive_due(mind: Mind, options: Options, learn: Learn, run: Record) -> None:
    while (options.delay or options.batch > 1) and run.received < run.sent:
        sample = _slot(mind.waiting, run.received)
        if sample.due > mind.agents[0].tick:
            break
        receive(mind, options, learn, run, sample.arm, sample.signal, sample.probability)


@step
def forget(agent: Record, table: Floats, factor: float) -> None:
    agent.samples = agent.samples * factor if agent.samples > _FORGOTTEN else 0.0
    widening = 1 / math.sqrt(factor)
    for arm in range(agent.arms):
        is_kept = table[COUNT, arm] * factor > _FORGOTTEN
        table[COUNT, arm] *= factor * is_kept
        table[TOTAL, arm] *= factor * is_kept
        table[MEAN, arm] *= is_kept
        table[WIDTH, arm] *= widening * is_kept
