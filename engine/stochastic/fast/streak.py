"""Uses of one arm in a row, which a policy has vouched for and need not be asked about."""

from engine.arms.laws import BERNOULLI, Record, Records, next_sample
from engine.numerics.draws import uniform
from engine.numerics.jit import jit_inline
from engine.numerics.variates import count_below
from engine.policies.learner import signal_of
from engine.stochastic.regret import shortfall, worth_of
from engine.stochastic.run import Options, Run

# From this length on, a vectorised count is quicker than a check after each sample.
_BLOCK = 32


@jit_inline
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
            wins += count_below(key, drawn + steps + 1, _BLOCK, p)
            steps += _BLOCK
        else:
            steps += 1
            wins += uniform(key, drawn + steps) < p
    source.drawn += steps
    return steps, wins


@jit_inline
def streak(
    run: Run, options: Options, laws: Records, arm: int, limit: int
) -> tuple[int, float, float]:
    """Use the arm again up to `limit` times. Returns how often, their samples' sum and regret."""
    agent, scale, source = run.learner.agent, run.learner.scale, run.problem.sources[arm]
    count, total, squares = agent.count[arm], agent.total[arm], agent.squares[arm]
    law, floor, loss, duration = laws[run.phase, arm], agent.floor, 0.0, run.problem.use_duration
    # With one tick to a use, the comparator's own arm loses nothing, whatever its path.
    compares = options.moves and (duration > 1 or arm != laws[run.phase, 0].ranked)
    if law.kind == BERNOULLI and scale.origin == 0 and scale.factor == 1 and not compares:
        steps, wins = _bernoulli_streak(law.first, source, count, total, floor, limit)
        gain, total, squares = float(wins), total + wins, squares + wins
    else:
        steps, gain = 0, 0.0
        while steps < limit and total >= floor * (count + steps):
            steps += 1
            tick = agent.tick + steps * duration
            sample = next_sample(law, run.problem, source, run.key, tick)
            signal = signal_of(scale, sample, source)
            gain, total, squares = gain + sample, total + signal, squares + signal * signal
            if compares:
                worth = worth_of(law, sample)
                loss += shortfall(run, options, laws, worth, tick, tick + duration)
    agent.set_sums(arm, count + steps, total, squares)
    agent.samples += steps
    return steps, gain, loss if compares else law.gap * (steps * duration)
