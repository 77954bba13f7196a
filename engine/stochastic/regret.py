"""What acting loses against the comparator, which always uses the arms with the best means.

An independent arm is worth its mean. A trace or a chain is worth its value on the run's path, as a
policy can profit from good spells. So regret differs between policies as expected reward does.
"""

from engine.arms.laws import Record, Records, has_path, path_value
from engine.numerics.draws import Key
from engine.numerics.jit import jit_inline, jit_outline
from engine.spec.schema import Floats
from engine.stochastic.run import Options, Run


@jit_inline
def worth_of(law: Record, sample: float) -> float:
    return sample if has_path(law) else float(law.mean)


@jit_inline
def worth_at(law: Record, data: Floats, source: Record, key: Key, tick: int) -> float:
    return path_value(law, data, source, key, tick) if has_path(law) else float(law.mean)


@jit_inline
def _comparator_worth(run: Run, options: Options, laws: Records, use: int) -> float:
    """Of its arms, on average. It keeps the last two uses, as chains cannot go back."""
    problem, slot = run.problem, use % 2
    if run.compared[slot] != use + 1:
        tick, total = use * problem.use_duration, 0.0
        arms = laws[run.phase_at(options, tick)]
        # A policy that measures falls out of step, so the comparator follows its own chains.
        sources = problem.sources[len(problem.sources) - len(arms) :]
        for play in range(options.plays):
            arm = arms[play].ranked
            total += worth_at(arms[arm], problem.data, sources[arm], run.key, tick)
        run.compared[slot], run.comparator[slot] = use + 1, total / options.plays
    return float(run.comparator[slot])


@jit_outline
def shortfall(
    run: Run, options: Options, laws: Records, worth: float, start: int, end: int
) -> float:
    """The regret, times N, of one arm with that worth, between two ticks of an action."""
    duration = run.problem.use_duration
    use = start // duration if duration > 1 else start
    turn = min(end, (use + 1) * duration)
    loss = (_comparator_worth(run, options, laws, use) - worth) * (turn - start)
    if turn < end:
        loss += (_comparator_worth(run, options, laws, use + 1) - worth) * (end - turn)
    return run.problem.sign * loss


@jit_inline
def loss_of_play(
    run: Run, options: Options, laws: Records, play: int, measure: bool, start: int, end: int
) -> float:
    """The regret, times N, of one arm of the latest action, between two of its ticks."""
    if options.moves:
        return shortfall(run, options, laws, 0.0 if measure else run.worths[play], start, end)
    law = laws[run.phase if options.changes else 0, run.chosen[play]]
    return float(law.gap + law.mean if measure else law.gap) * (end - start)


@jit_inline
def loss_of_action(
    run: Run, options: Options, laws: Records, measure: bool, start: int, end: int
) -> float:
    loss = size = 0.0
    for play in range(options.plays):
        part = loss_of_play(run, options, laws, play, measure, start, end)
        loss, size = loss + part, size + abs(part)
    return loss if options.plays == 1 else cancelled(loss, size)


@jit_inline
def cancelled(loss: float, size: float) -> float:
    """The gaps of the best few arms cancel, but for rounding. `size` adds up their magnitudes."""
    return loss if abs(loss) > 1e-13 * size else 0.0
