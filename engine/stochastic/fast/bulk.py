"""Many decisions at once, while a policy's chances stand and no sample arrives.

The arms drawn are counted, and then each arm's successes. Both counts vectorise, and use the very
draws that the general loop would.
"""

from engine.arms.laws import BERNOULLI, Records, next_sample
from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.variates import count_below
from engine.policies.agent import Agent
from engine.policies.learner import signal_of
from engine.spec.schema import Ints
from engine.stochastic.run import Options, Run
from engine.stochastic.trial import Trial


@jit_inline
def _count_drawn(agent: Agent, counts: Ints, steps: int) -> None:
    first, below = agent.decisions, 0
    for arm in range(agent.arms):
        counts[arm] = 0
    if agent.is_taking_turns:
        laps, rest = divmod(steps, agent.active_count)
        for place in range(agent.active_count):
            counts[agent.active[(first + place) % agent.active_count]] = laps + (place < rest)
    elif agent.arms <= 8:
        for arm in range(agent.arms - 1):
            counts[arm] = (
                count_below(agent.allocation_key(), first, steps, agent.cumulative[arm]) - below
            )
            below += counts[arm]
        counts[agent.arms - 1] = steps - below
    else:
        for decision in range(first, first + steps):
            counts[agent.arm_at(decision)] += 1


@jit_outline
def take_in_bulk(run: Run, options: Options, trial: Trial, laws: Records, budget: int) -> int:
    """Go on to just before the next event, so that the general loop deals with that.

    Returns how many decisions it took.
    """
    problem, learner, agent = run.problem, run.learner, run.learner.agent
    tick, batch = agent.tick, options.batch
    end = min(
        problem.checkpoints[run.checkpoint] - 1, problem.phase_ends[run.phase], trial.next_look
    )
    end = min(end, agent.allocated_until, tick + budget)
    due = tick + 1 + options.delay + -(tick + 1 + options.delay) % batch
    if options.delay or batch > 1:
        end = min(end, tick + -tick % batch, due - options.delay)
    if options.log_offset >= 0:
        end = min(end, tick + options.log_offset - agent.decisions)
    if end - tick < 8:
        return 0
    due, counts = max(due, end), run.counts
    _count_drawn(agent, counts, end - tick)
    for arm in range(agent.arms):
        law, source, count = laws[run.phase, arm], problem.sources[arm], counts[arm]
        gain = total = squares = seen = seen_squares = 0.0
        if law.kind == BERNOULLI and not (learner.scale.flips or learner.scale.clips):
            gain = 1.0 * count_below(source.key, source.drawn + 1, count, law.first)
            source.drawn += count
            total, squares = learner.scale.sums_of_binary(gain, count)
            seen, seen_squares = trial.scale.sums_of_binary(gain, count)
        else:
            for _ in range(count):
                sample = next_sample(law, problem, source, run.key, tick)
                signal, value = signal_of(learner.scale, sample, source), trial.scale.signal(sample)
                gain, total, squares = gain + sample, total + signal, squares + signal * signal
                seen, seen_squares = seen + value, seen_squares + value * value
        if count:
            agent.uses[arm] += count
            run.regret, run.reward = run.regret + law.gap * count, run.reward + gain
            if options.delay or batch > 1:
                learner.waiting.add(arm, due, count, total, squares, 0.0)
            else:
                agent.add_sums(arm, count, total, squares)
            if options.decides:
                trial.observe(arm, due, count, seen, seen_squares)
    agent.tick, agent.decisions = end, agent.decisions + end - tick
    return end - tick
