"""A fast path that advances many runs together, each in a lane, with the general loop's decisions.

Lanes are at the same tick unless the policy measures. Delays, changes and paths need them to be.
"""

import numpy as np

from engine.arms.laws import Record, bernoulli_sample
from engine.numerics.draws import advanced
from engine.numerics.jit import jit_outline, lean_kernel
from engine.numerics.structs import call
from engine.policies.lanes import take_lane
from engine.stochastic.fast.group import Group, record
from engine.stochastic.fast.passes import Passes
from engine.stochastic.run import Options


@lean_kernel
def advance_together(group: Group, passes: Passes, options: Options, decisions: int) -> bool:
    """Go on for that many decisions in each lane, and say whether all runs are done."""
    lanes, agent, state = group.lanes, group.lanes.agent, group.state[0]
    duration, width = group.problem.use_duration, lanes.width
    for _ in range(decisions):
        if not group.is_started:
            group.start()
        if agent.tick == group.problem.phase_ends[group.phase] and options.changes:
            group.phase += 1
            for lane in range(width):
                state.first_law[lane] += np.uint64(agent.arms)
            group.enter_phase()
        lanes.score()
        for play in range(options.plays):
            lanes.choose(play)
            arms, row = lanes.work[0].choice, lanes.row(lanes.sent)
            lanes.sent += 1
            for lane in range(width):
                row.column[lane] = np.uint32(arms[lane]) * np.uint32(width) + np.uint32(lane)
            if passes.samples.code:
                call(passes.samples, group, row, play)
            else:
                _sample_binary(group, row)
            for own in (passes.plays, passes.measures, passes.paths):
                if own.code:
                    call(own, group, row, play)
        if options.forgetting < 1:
            lanes.forget(options.forgetting)
        agent.decisions, agent.tick = agent.decisions + 1, agent.tick + duration
        arrived = lanes.sent
        if options.delay or options.batch > 1:
            latest_end = agent.tick - agent.tick % options.batch - options.delay
            arrived = latest_end // duration * options.plays
        while lanes.received < arrived:
            lanes.receive()
        if _act(state, width, float(duration)) and record(group, options.plays):
            group.row, group.is_started = group.row + width, False
            if group.row == group.out.regret.shape[1]:
                return True
    group.tick = state.tick[0]
    return False


@jit_outline
def _sample_binary(group: Group, row: Record) -> None:
    state, width, switched = group.state[0], group.lanes.width, 0
    for lane in range(width):
        switched |= (row.column[lane] != state.held[lane]) << lane
    while switched:
        one, switched = take_lane(switched)
        group.hold(one, row.column[one])
    for lane in range(width):
        state.drawn[lane], state.gap[lane] = state.drawn[lane] + 1, state.held_gap[lane]
        sample = bernoulli_sample(state.chance[lane], state.key[lane], 1)
        state.key[lane] = advanced(state.key[lane], 1)
        state.sample[lane] = row.signal[lane] = sample


@jit_outline
def _act(state: Record, width: int, use_duration: float) -> bool:
    """Book each lane's action, and say whether any has reached a checkpoint."""
    due = 0
    for lane in range(width):
        gap, measure = state.gap[lane], state.measure[lane]
        use_ticks = use_duration * (1 - measure)
        state.regret[lane] += gap * use_ticks + (state.worth[lane] + gap) * measure
        state.reward[lane] += state.sample[lane] * use_ticks
        state.tick[lane] += use_ticks + measure
        due += state.tick[lane] >= state.due[lane]
    return due > 0
