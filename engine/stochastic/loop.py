"""The general loop, which runs any policy on any stochastic problem.

Regret and reward are summed tick by tick in units of 1/N, and divided when they are recorded.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.draws import bits, run_key
from engine.jit import lean_kernel, step
from engine.schema import Floats, Ints
from engine.stochastic.agent import LAST_TURN, LONGEST_STREAK, MEASURES, SCORE, USES, highest
from engine.stochastic.feedback import Mind, forget, receive, receive_due, send, signal_of
from engine.stochastic.laws import ARM_STREAMS, POLICY_STREAM, Record, Records, next_sample
from engine.stochastic.rule import Choose, Learn
from engine.stochastic.streak import streak
from engine.tally import Runs

# The run in progress. With the mind and the sources, it is all that a pause has to keep.
RUN = np.dtype(
    [
        ("row", "i8"),
        ("key", "u8"),
        ("started", "?"),
        ("phase", "i8"),
        ("checkpoint", "i8"),
        ("regret", "f8"),
        ("reward", "f8"),
        ("rounds", "i8"),  # of uses
        ("sent", "i8"),
        ("received", "i8"),
    ],
    align=True,
)
ACTION = np.dtype(
    [("t", "i8"), ("arm", "i8"), ("measure", "?"), ("sample", "f8"), ("regret", "f8")], align=True
)
# How many steps of a streak take as long as one decision.
_STREAK_SPEEDUP = 8


class Stage(NamedTuple):
    """The problem, for a block of runs."""

    seed: int
    first_run: int
    laws: Records  # [run or 1, phase, arm]
    data: Floats
    phase_ends: Ints
    checkpoints: Ints
    use_duration: int
    switching_cost: float
    delay: int
    batch: int
    sign: int
    runs: Records  # the run in progress, and a fresh one
    sources: Records  # [arm]
    chosen: Ints  # [play]
    log: Records  # for a replay, the actions after the first `log_offset`; else empty
    log_offset: int


@lean_kernel
def advance(
    stage: Stage, mind: Mind, choose: Choose, learn: Learn, results: Runs, decisions: int
) -> bool:
    """Go on for about that many decisions, and say whether all runs are done or the log is full."""
    run, agent, horizon = stage.runs[0], mind.agents[0], stage.checkpoints[-1]
    while run.row < len(results.regret):
        if not run.started:
            _start(stage, mind)
        laws = stage.laws[min(run.row, len(stage.laws) - 1)]
        while agent.tick < horizon:
            if len(stage.log) and agent.decisions * agent.plays >= stage.log_offset + len(
                stage.log
            ):
                return True
            if decisions <= 0:
                return False
            steps = _decide(stage, mind, choose, learn, laws, results)
            decisions -= 1 + steps // _STREAK_SPEEDUP
        for arm in range(agent.arms):
            results.uses[run.row, arm] = mind.table[USES, arm]
            results.measures[run.row, arm] = mind.table[MEASURES, arm]
        run.row, run.started = run.row + 1, False
    return True


@step
def _start(stage: Stage, mind: Mind) -> None:
    run, agent, row = stage.runs[0], mind.agents[0], stage.runs[0].row
    stage.runs[0], mind.agents[0] = stage.runs[1], mind.agents[1]
    run.row, run.started, run.key = row, True, run_key(stage.seed, stage.first_run + row)
    agent.run_key = bits(run.key, POLICY_STREAM)
    mind.table.fill(0.0)
    for arm in range(agent.arms):
        source = stage.sources[arm]
        source.key = bits(run.key, ARM_STREAMS + arm)
        source.drawn, source.chain_tick, source.last_use = 0, -1, 0


@step
def _decide(
    stage: Stage, mind: Mind, choose: Choose, learn: Learn, laws: Records, results: Runs
) -> int:
    """Ask the policy, act, and book the outcome. Returns the number of steps taken."""
    run, agent, table = stage.runs[0], mind.agents[0], mind.table
    receive_due(mind, learn, run)
    agent.key = bits(agent.run_key, agent.decisions)
    agent.measure, agent.steps = False, 1
    arm = choose(agent, table, mind.memory)
    agent.changes = 0
    if mind.forgetting < 1:
        forget(agent, table, mind.forgetting)

    start, duration = agent.tick, 1 if agent.measure else stage.use_duration
    end = min(start + duration, stage.checkpoints[-1])
    gain = 0.0
    for play in range(agent.plays):
        if play:
            table[SCORE, arm] = math.nan
            arm = highest(agent, table, play)
        stage.chosen[play] = arm
        gain += _act(stage, mind, learn, laws, arm, play, end)
    if agent.measure:
        run.regret += laws[run.phase, arm].mean + laws[run.phase, arm].gap
    else:
        run.regret += _loss(stage, laws, start, end)
        run.reward += gain * (end - start)
        run.rounds += 1

    steps = 1
    if agent.steps > 1 and agent.streaks and not agent.measure:
        steps += _use_again(stage, mind, laws[run.phase, arm], arm)
    agent.tick += steps * duration
    agent.decisions += steps
    if stage.checkpoints[run.checkpoint] <= agent.tick:
        _record(stage, laws, results, min(agent.tick, stage.checkpoints[-1]), gain)
    run.phase = _phase_of(stage, min(agent.tick, stage.checkpoints[-1] - 1))
    return steps


@step
def _act(
    stage: Stage, mind: Mind, learn: Learn, laws: Records, arm: int, play: int, end: int
) -> float:
    """Sample one arm, pay for a switch to it, and return its gain."""
    run, agent, source = stage.runs[0], mind.agents[0], stage.sources[arm]
    law = laws[run.phase, arm]
    sample = next_sample(law, stage.data, source, run.key, agent.tick)
    signal = signal_of(mind.scale, sample, source)
    if len(mind.waiting):
        due = -(-(end + stage.delay) // stage.batch) * stage.batch
        send(mind, run, arm, signal, due)
    else:
        receive(mind, learn, run, arm, signal, agent.probability)
    mind.table[MEASURES if agent.measure else USES, arm] += 1
    mind.table[LAST_TURN, arm] = agent.decisions + 1

    cost = 0.0
    if stage.switching_cost and not agent.measure:
        cost = stage.switching_cost * stage.use_duration * (source.last_use != run.rounds)
        source.last_use = run.rounds + 1
        run.regret += cost
        run.reward -= cost * stage.sign

    line = agent.decisions * agent.plays + play - stage.log_offset
    if len(stage.log) and 0 <= line < len(stage.log):
        action = stage.log[line]
        action.t, action.arm, action.measure, action.sample = agent.tick, arm, agent.measure, sample
        loss = law.mean + law.gap if agent.measure else _arm_loss(stage, laws, arm, agent.tick, end)
        action.regret = (loss + cost) / stage.use_duration
    return 0.0 if agent.measure else sample


@step
def _use_again(stage: Stage, mind: Mind, law: Record, arm: int) -> int:
    """Take the streak that the policy offers, up to the next checkpoint, change or logged action."""
    run, agent, duration = stage.runs[0], mind.agents[0], stage.use_duration
    ticks = min(stage.checkpoints[run.checkpoint], stage.phase_ends[run.phase]) - agent.tick
    limit = min(agent.steps, ticks // duration, LONGEST_STREAK)
    if len(stage.log):
        limit = min(limit, stage.log_offset - agent.decisions)
    source = stage.sources[arm]
    steps, gain = streak(
        agent, mind.table, mind.scale, arm, law, stage.data, source, run.key, duration, limit - 1
    )
    mind.table[USES, arm] += steps
    run.regret += law.gap * (steps * duration)
    run.reward += gain * duration
    return steps


@step
def _phase_of(stage: Stage, tick: int) -> int:
    phase: int = stage.runs[0].phase
    while stage.phase_ends[phase] <= tick:
        phase += 1
    return phase


@step
def _arm_loss(stage: Stage, laws: Records, arm: int, start: int, end: int) -> float:
    loss = 0.0
    while start < end:
        phase = _phase_of(stage, start)
        stop = min(end, stage.phase_ends[phase])
        loss += laws[phase, arm].gap * (stop - start)
        start = stop
    return loss


@step
def _loss(stage: Stage, laws: Records, start: int, end: int) -> float:
    """The regret of using the chosen arms between two ticks."""
    loss = size = 0.0
    for play in range(len(stage.chosen)):
        part = _arm_loss(stage, laws, stage.chosen[play], start, end)
        loss, size = loss + part, size + abs(part)
    # The gaps of the best few arms cancel, but for rounding.
    return loss if loss > 1e-13 * size else 0.0


@step
def _record(stage: Stage, laws: Records, results: Runs, end: int, gain: float) -> None:
    """Fill the checkpoints up to `end`, less the part of the last action that lies beyond each."""
    run = stage.runs[0]
    while run.checkpoint < len(stage.checkpoints) and stage.checkpoints[run.checkpoint] <= end:
        tick, cell = stage.checkpoints[run.checkpoint], (run.row, run.checkpoint)
        results.regret[cell] = (run.regret - _loss(stage, laws, tick, end)) / stage.use_duration
        results.reward[cell] = (run.reward - gain * (end - tick)) / stage.use_duration
        phase, best = _phase_of(stage, tick - 1), 0.0
        for play in range(len(stage.chosen)):
            best += laws[phase, stage.chosen[play]].best
        results.best[cell] = best / len(stage.chosen)
        run.checkpoint += 1
