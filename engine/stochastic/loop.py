"""The general loop, which runs any policy on any stochastic problem."""

import math

import numpy as np

from engine.arms.laws import CHAIN, Records, chain_sample, has_path, independent_sample, next_sample
from engine.decisions.base import GO_ON
from engine.numerics.draws import bits
from engine.numerics.jit import jit_inline, lean_kernel
from engine.policies.learner import signal_of
from engine.stochastic.fast.bulk import take_in_bulk
from engine.stochastic.fast.streak import streak
from engine.stochastic.regret import loss_of_action, loss_of_play, worth_of
from engine.stochastic.run import Options, Run, RunArrays
from engine.stochastic.trial import Trial, hand_over

NO_OPTIONS = Options()
# How many steps of a streak, and in bulk, take as long as one decision.
_STREAK_SPEEDUP, _BULK_SPEEDUP = 8, 4


@lean_kernel
def advance(run: Run, options: Options, trial: Trial | None, budget: int) -> bool:
    """Go on for about `budget` decisions. Say whether all runs are done, or the log is full.

    With no `trial`, the code for stopping rules and for decisions in bulk is not even compiled.
    """
    return _advance(run, options, trial, budget)


@lean_kernel
def advance_without_options(run: Run, options: Options, trial: Trial | None, budget: int) -> bool:
    """The same loop with constant options, so that the compiler drops the code for them."""
    return _advance(run, NO_OPTIONS, trial, budget)


@jit_inline
def _advance(run: Run, options: Options, trial: Trial | None, budget: int) -> bool:
    problem, learner, agent = run.problem, run.learner, run.learner.agent
    horizon = problem.checkpoints[-1]
    while run.row < len(run.out.regret):
        if not run.is_started:
            run.start()
            if trial is not None:
                trial.start()
        laws = problem.laws[min(run.row, len(problem.laws) - 1)]
        while agent.tick < horizon:
            logged = agent.decisions * options.plays - options.log_offset
            is_logged = options.log_offset >= 0 and logged >= len(problem.log)
            if is_logged or budget <= 0:
                tick = max(agent.tick - (options.measure_cost >= 0), 0)  # A probe looks back.
                _move_chains(problem, laws[run.phase_at(options, tick)], tick)
                return is_logged

            if trial is not None and options.decides:
                winner = trial.look(run, agent.tick) if agent.tick >= trial.next_look else GO_ON
                if winner != GO_ON:
                    hand_over(run, options, laws, winner if winner >= 0 else options.control)
                    break
                trial.collect(agent.tick)
            if options.delay or options.batch > 1:
                learner.receive_due(options.window)
            arm = run.chosen[0]
            # A checkpoint or a change may have cut a streak short, and then its offer still stands.
            if agent.steps <= 0 or agent.is_under_floor(arm, agent.floor):
                has_dropped = agent.active_count < agent.arms
                arm = (
                    learner.choose_remaining()
                    if trial is not None and has_dropped
                    else learner.choose()
                )
            agent.changes = 0
            if options.measure_cost >= 0 and agent.measure:
                if problem.sources[arm].last_probe < run.rounds:
                    _probe(run, options, trial, laws, arm)
                    budget -= 1
                    continue
                arm, agent.measure = agent.highest_mean(), False
            if options.forgetting < 1:
                agent.forget(options.forgetting)

            start, phase = agent.tick, run.phase_at(options, agent.tick)
            duration = 1 if agent.measure else problem.use_duration
            run.phase, end, gain = phase, min(start + duration, horizon), 0.0
            for play in range(options.plays):
                if play:
                    agent.score[arm] = math.nan
                    arm = agent.highest(play)
                run.chosen[play] = arm
                gain += _act(run, options, trial, laws, phase, arm, play, end)
            run.regret += loss_of_action(run, options, laws, agent.measure, start, end)
            if not agent.measure:
                run.reward += gain * (end - start)
                run.rounds += 1

            steps = 1
            if agent.steps > 1 and end < problem.checkpoints[run.checkpoint]:
                steps += _use_again(run, options, laws, arm, budget)
            agent.steps -= steps
            agent.tick = start + steps * duration
            agent.decisions += steps
            budget -= 1 + steps // _STREAK_SPEEDUP
            if problem.checkpoints[run.checkpoint] <= agent.tick:
                _record(run, options, laws, min(agent.tick, horizon), gain)
            if trial is not None and options.in_bulk and agent.tick < horizon:
                budget -= (
                    take_in_bulk(run, options, trial, laws, budget * _BULK_SPEEDUP) // _BULK_SPEEDUP
                )
        else:
            if trial is not None and options.decides:
                trial.look(run, horizon)
        for arm in range(agent.arms):
            run.out.uses[run.row, arm] = agent.uses[arm]
            run.out.measures[run.row, arm] = agent.measures[arm]
        run.row, run.is_started = run.row + 1, False
    return True


@jit_inline
def _move_chains(problem: RunArrays, laws: Records, tick: int) -> None:
    """Or a chain that was long left alone would catch up all at once, with no pause."""
    for arm in range(len(laws)):
        if laws[arm].kind == CHAIN:
            chain_sample(laws[arm], problem.data, problem.sources[arm], tick)


@jit_inline
def _report(
    run: Run, options: Options, trial: Trial | None, arm: int, sample: float, end: int
) -> None:
    """Pass on the sample of an action that ends then."""
    learner, agent, column = run.learner, run.learner.agent, np.uint64(arm)
    source, due = run.problem.sources[column], end + options.delay
    (agent.measures if agent.measure else agent.uses)[column] += 1
    agent.last_turn[column] = agent.decisions + 1
    signal = signal_of(learner.scale, sample, source)
    if options.delay or options.batch > 1:
        if len(run.problem.delay_law):
            law, key = run.problem.delay_law[0], bits(source.key, -2)
            due = end + int(
                min(independent_sample(law, run.problem, key, source.drawn), 1e18) + 0.5
            )
        due += -due % options.batch if options.batch > 1 else 0
        learner.send(arm, signal, due)
    else:
        learner.receive(arm, signal, agent.probability, options.window)
    if trial is not None and options.decides:
        seen = trial.scale.signal(sample)
        trial.observe(arm, due, 1.0, seen, seen * seen)


@jit_inline
def _act(
    run: Run,
    options: Options,
    trial: Trial | None,
    laws: Records,
    phase: int,
    arm: int,
    play: int,
    end: int,
) -> float:
    """Sample one arm, pay for a switch to it, and return its gain."""
    problem, agent = run.problem, run.learner.agent
    law, source = laws[phase, np.uint64(arm)], problem.sources[np.uint64(arm)]
    sample = next_sample(law, problem, source, run.key, agent.tick)
    if options.moves:
        run.worths[play] = worth_of(law, sample)
    _report(run, options, trial, arm, sample, end)
    cost = run.pay_switch(options, source) if options.switching_cost and not agent.measure else 0.0
    if options.log_offset >= 0:
        loss = loss_of_play(run, options, laws, play, agent.measure, agent.tick, end)
        run.log(options, play, agent.tick, arm, agent.measure, sample, loss + cost)
    return 0.0 if agent.measure else sample


@jit_inline
def _probe(run: Run, options: Options, trial: Trial | None, laws: Records, arm: int) -> None:
    """Measure beside the traffic. A path is read a tick back, or the probe would see ahead."""
    problem, agent, source = run.problem, run.learner.agent, run.problem.sources[arm]
    tick = max(agent.tick - has_path(laws[run.phase_at(options, agent.tick), arm]), 0)
    sample = next_sample(laws[run.phase_at(options, tick), arm], problem, source, run.key, tick)
    _report(run, options, trial, arm, sample, agent.tick)
    cost, source.last_probe = options.measure_cost * problem.use_duration, run.rounds
    run.regret, run.reward = run.regret + cost, run.reward - problem.sign * cost
    run.log(options, 0, agent.tick, arm, True, sample, cost)
    agent.decisions, agent.steps = agent.decisions + 1, 0


@jit_inline
def _use_again(run: Run, options: Options, laws: Records, arm: int, budget: int) -> int:
    """Take the streak on offer, up to the next checkpoint, change or logged action."""
    problem, agent = run.problem, run.learner.agent
    ticks = min(problem.checkpoints[run.checkpoint], problem.phase_ends[run.phase]) - agent.tick
    limit = min(agent.steps, ticks // problem.use_duration, budget * _STREAK_SPEEDUP)
    if options.log_offset >= 0:
        limit = min(limit, options.log_offset - agent.decisions)
    steps, gain, loss = streak(run, options, laws, arm, limit - 1)
    agent.uses[arm] += steps
    run.regret += loss
    run.reward += gain * problem.use_duration
    return steps


@jit_inline
def _record(run: Run, options: Options, laws: Records, end: int, gain: float) -> None:
    """Fill the checkpoints up to `end`, less the part of the last action that lies beyond each."""
    checkpoints = run.problem.checkpoints
    while run.checkpoint < len(checkpoints) and checkpoints[run.checkpoint] <= end:
        tick = checkpoints[run.checkpoint]
        beyond = loss_of_action(run, options, laws, False, tick, end) if tick < end else 0.0
        phase, best = run.phase_at(options, tick - 1), 0.0
        for play in range(options.plays):
            best += laws[phase, run.chosen[play]].best
        run.record(run.regret - beyond, run.reward - gain * (end - tick), best / options.plays)
