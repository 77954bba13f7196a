"""Uses of one arm in a row, which a policy has vouched for and need not be asked about."""

from engine.draws import Key, uniform
from engine.jit import step, subroutine
from engine.schema import Floats
from engine.stochastic.agent import COUNT, SQUARES, TOTAL, set_sums
from engine.stochastic.feedback import signal_of
from engine.stochastic.laws import BERNOULLI, Record, next_sample
from engine.stochastic.rule import Scale

# From this length on, a vectorised count is quicker than a check after each sample.
_BLOCK = 32


@step
def _bernoulli_streak(
    p: float, source: Record, count: float, total: float, floor: float, limit: int
) -> tuple[int, int]:
    key, drawn = source.key, source.drawn
    steps = wins = 0
    while steps < limit:
        slack = total + wins - floor * (count + steps)
        if slack < 0:
            break
        if slack >= floor * _BLOCK and limit - steps >= _BLOCK:
            # Even a block of zeros would leave the mean above the floor.
            for number in range(_BLOCK):
                wins += uniform(key, drawn + steps + number + 1) < p
            steps += _BLOCK
        else:
            steps += 1
            wins += uniform(key, drawn + steps) < p
    source.drawn += steps
    return steps, wins


@subroutine
def streak(
    agent: Record,
    table: Floats,
    scale: Scale,
    arm: int,
    law: Record,
    data: Floats,
    source: Record,
    key: Key,
    duration: int,
    limit: int,
) -> tuple[int, float]:
    """Use the arm again up to `limit` times. Returns how often, and the sum of the samples."""
    count, total, squares = table[COUNT, arm], table[TOTAL, arm], table[SQUARES, arm]
    floor = agent.floor
    if law.kind == BERNOULLI and scale.origin == 0 and scale.factor == 1:
        steps, wins = _bernoulli_streak(law.first, source, count, total, floor, limit)
        gain, total, squares = float(wins), total + wins, squares + wins
    else:
        steps, gain = 0, 0.0
        while steps < limit and total >= floor * (count + steps):
            steps += 1
            sample = next_sample(law, data, source, key, agent.tick + steps * duration)
            signal = signal_of(scale, sample, source)
            gain, total, squares = gain + sample, total + signal, squares + signal * signal
    set_sums(table, arm, count + steps, total, squares)
    agent.samples += steps
    return steps, gain
