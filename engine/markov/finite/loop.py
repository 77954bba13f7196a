"""The compiled loop that plays runs of any finite problem.

States are numbered across all kinds of arm. Control 0 is the passive one here.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.draws import Key, bits, run_key, uniform
from engine.jit import inline, kernel
from engine.markov.finite.joint import Table
from engine.schema import Floats, Ints
from engine.tally import Runs

BY_TABLE, BY_RANDOM_ACTION, BY_PRIORITY, BY_TURNS, BY_RANDOM_ARMS = range(5)

# A priority's key holds, from the top: its rank, whether the arm is in play, and ARM_MASK − arm.
ARM_MASK = 2**32 - 1
IN_PLAY = 2**32
RANK = 2**33

# Smaller weights change no sum, and would soon be denormal, which is slow.
SMALLEST_WEIGHT = 1e-150


class World(NamedTuple):
    rewards: Floats  # [control, state]
    first_entry: Ints  # [control, state]: where that row of the alias tables starts
    thresholds: Floats
    outcomes: NDArray[np.int32]  # [entry, 2]: the next state below the threshold, and above it
    sizes: Floats  # for each state, how many its arm has
    control_counts: Ints  # likewise
    starts: Ints  # for each arm that is there at first
    arrival_chances: Floats
    arrival_starts: Ints
    arrival_copies: Ints
    restless: bool
    discount: float
    switching_cost: float


class Rule(NamedTuple):
    """A policy. The fields that its `way` does not use are empty."""

    way: int
    playing_keys: Ints = np.empty(0, np.int64)
    waiting_keys: Ints = np.empty(0, np.int64)
    controls: Ints = np.empty(0, np.int64)
    table: Table = np.empty((0, 0), np.int16)
    first_actions: Ints = np.empty(0, np.int64)  # of each set of arms, and then their count


class Guide(NamedTuple):
    """The solved joint problem, which prices each action. Empty if there is none."""

    played: Ints = np.empty((0, 0), np.int64)  # [action, play]
    controls: Ints = np.empty((0, 0), np.int64)
    strides: Ints = np.empty(0, np.int64)
    start: int = 0
    worth: Floats = np.empty((0, 0))  # [joint state, action]
    best: Floats = np.empty((0, 0))  # [action before, or one row for all, joint state]
    noise: float = 0.0


class Progress(NamedTuple):
    """Where a run stands between two calls."""

    counters: Ints  # run, step, checkpoint, arms, action before, joint state, next turn
    sums: Floats  # weight, reward, regret, passive rewards of all arms
    keys: NDArray[Key]  # for each arm
    arms: Ints  # [state, plays, control, step after its last play, column in `uses`, queue][arm]
    chosen: Ints  # [arm, control, key][play]


@inline
def _sink(heap: Ints, size: int, position: int, key: int) -> None:
    """Put `key` at or below `position` of a max-heap."""
    while 2 * position + 1 < size:
        child = 2 * position + 1
        child += heap[min(child + 1, size - 1)] > heap[child]
        if heap[child] <= key:
            break
        heap[position], position = heap[child], child
    heap[position] = key


@inline
def _rise(heap: Ints, position: int, key: int) -> None:
    while position and heap[(position - 1) // 2] < key:
        heap[position], position = heap[(position - 1) // 2], (position - 1) // 2
    heap[position] = key


@inline
def _arm_of(key: int) -> int:
    return ARM_MASK - (key & ARM_MASK)


@inline
def _at(position: int) -> np.uint64:
    """An index that numba need not check for being negative."""
    return np.uint64(position)


@kernel
def advance(
    world: World,
    rule: Rule,
    guide: Guide,
    seed: int,
    first_run: int,
    ticks: Ints,
    out: Runs,
    log: Floats,
    progress: Progress,
    budget: int,
) -> None:
    """Play on for `budget` steps, or to the end of the last run.

    If `log` is not empty, it gets each play's arm, state, control and reward at every checkpoint.
    """
    rewards, way, keys = world.rewards, rule.way, progress.keys
    states, uses, controls = progress.arms[0], progress.arms[1], progress.arms[2]
    fresh_at, columns, queue = progress.arms[3], progress.arms[4], progress.arms[5]
    played, played_controls, contenders = progress.chosen[0], progress.chosen[1], progress.chosen[2]
    run, step, checkpoint, arms, before, joint, turn = progress.counters
    weight, reward, regret, idle = progress.sums
    plays, guided = len(played), len(guide.strides) > 0

    def move(arm: int, control: int, draw: int) -> None:
        nonlocal joint
        state = states[_at(arm)]
        position = uniform(keys[_at(arm)], draw) * world.sizes[_at(state)]
        entry = world.first_entry[_at(control), _at(state)] + int(position)
        above = position >= world.thresholds[_at(entry)]
        states[_at(arm)] = world.outcomes[_at(entry), _at(above)]
        if guided:
            joint += (states[_at(arm)] - state) * guide.strides[_at(arm)]

    while run < len(out.regret) and budget > 0:
        key = run_key(seed, first_run + run)
        policy_key, arrival_key = bits(key, 0), bits(key, 1)
        stop, fresh = min(ticks[checkpoint], step + budget), step == 0
        budget -= stop - step
        if fresh:
            arms, before, joint, turn = 0, len(guide.played), guide.start, 0
            weight, reward, regret, idle = 1.0, 0.0, 0.0, 0.0
        loss = 0.0
        while step < stop:
            # Arms enter: at first the listed ones, and later those that arrived after a step.
            for source in range(len(world.arrival_chances) if step else len(world.starts)):
                start, copies, column = world.starts[0 if step else source], 1, source
                if step:
                    if uniform(bits(arrival_key, source), step) >= world.arrival_chances[source]:
                        continue
                    start, copies = world.arrival_starts[source], world.arrival_copies[source]
                    column += len(world.starts)
                for arm in range(arms, arms + copies):
                    keys[arm], states[arm], columns[arm] = bits(key, 2 + arm), start, column
                    uses[arm], controls[arm], fresh_at[arm], queue[arm] = 0, 0, -1, arm
                    idle += rewards[0, start]
                    if way == BY_PRIORITY and arm < plays:
                        played[arm] = arm
                    elif way == BY_PRIORITY and not world.restless:
                        _rise(queue, arm - plays, rule.waiting_keys[start] - arm)
                arms += copies

            action = 0
            if way == BY_PRIORITY:
                # The contenders are a min-heap, whose weakest gives way to a stronger arm.
                ranking = rule.playing_keys if step else rule.waiting_keys
                for play in range(plays - 1, -1, -1):
                    arm = played[_at(play)]
                    controls[_at(arm)] = -1
                    _sink(contenders, plays, play, arm - ranking[_at(states[_at(arm)])])
                if world.restless:
                    for arm in range(arms):
                        rival = rule.waiting_keys[_at(states[arm])] - arm
                        if rival > -contenders[0] and controls[arm] == 0:
                            _sink(contenders, plays, 0, -rival)
                else:
                    while arms > plays and queue[0] > -contenders[0]:
                        arm = _arm_of(-contenders[0])
                        _sink(contenders, plays, 0, -queue[0])
                        _sink(queue, arms - plays, 0, rule.waiting_keys[_at(states[arm])] - arm)
                for play in range(plays):
                    controls[_at(played[play])] = 0
                    played[play] = _arm_of(-contenders[play])
                    played_controls[play] = rule.controls[_at(states[_at(played[play])])]
            elif way == BY_TURNS:
                for play in range(plays):
                    turn = turn if turn < arms else 0
                    played[play], played_controls[play], turn = turn, 0, turn + 1
            elif way == BY_RANDOM_ARMS:
                for play in range(plays):
                    draw = 2 * (step * plays + play)
                    other = play + int(uniform(policy_key, draw) * (arms - play))
                    played[play] = arm = queue[_at(other)]
                    if plays > 1:
                        queue[play], queue[other] = arm, queue[play]
                    count = world.control_counts[_at(states[_at(arm)])] if len(rewards) > 2 else 1
                    played_controls[play] = int(uniform(policy_key, draw + 1) * count)
            else:
                if way == BY_TABLE:
                    action = rule.table[_at(before), _at(joint)]
                else:
                    group = int(uniform(policy_key, 2 * step) * (len(rule.first_actions) - 1))
                    action = rule.first_actions[group]
                    count = rule.first_actions[group + 1] - action
                    if count > 1:
                        action += int(uniform(policy_key, 2 * step + 1) * count)
                for play in range(plays):
                    played[play] = guide.played[_at(action), play]
                    played_controls[play] = guide.controls[_at(action), play]

            if guided:
                row = before if len(guide.best) > 1 else 0
                loss = guide.best[_at(row), _at(joint)] - guide.worth[_at(joint), _at(action)]
                before = action
            gain, waiting = 0.0, idle
            for play in range(plays):
                arm, control = played[play], played_controls[play] + 1
                state = states[_at(arm)]
                charge = world.switching_cost * (fresh_at[_at(arm)] != step)
                paid = rewards[_at(control), _at(state)] - charge
                gain, loss, waiting = gain + paid, loss + charge, waiting - rewards[0, _at(state)]
                if len(log) and step + 1 == ticks[checkpoint]:
                    log[checkpoint, play, 0], log[checkpoint, play, 1] = arm, state
                    log[checkpoint, play, 2], log[checkpoint, play, 3] = control - 1, paid
                fresh_at[_at(arm)] = step + 1
                uses[_at(arm)] += 1
                if world.restless:
                    controls[_at(arm)] = control
                else:
                    # A rested arm's draws follow its own plays, so all policies see one path.
                    move(arm, control, uses[_at(arm)])
                    idle += rewards[0, _at(states[_at(arm)])] - rewards[0, _at(state)]
            if world.restless:
                idle = 0.0
                for arm in range(arms):
                    move(arm, controls[arm], step)
                    controls[arm] = 0
                    idle += rewards[0, _at(states[arm])]
            if len(log):
                log[checkpoint, 0, 4] = waiting

            loss = loss if loss > guide.noise else 0.0
            reward, regret = reward + weight * (gain + waiting), regret + weight * loss
            weight = weight * world.discount if weight > SMALLEST_WEIGHT else 0.0
            step += 1

        if step == ticks[checkpoint]:
            out.reward[run, checkpoint], out.regret[run, checkpoint] = reward, regret
            out.best[run, checkpoint] = loss == 0
            checkpoint += 1
        if checkpoint == len(ticks):
            for arm in range(arms):
                out.uses[run, columns[arm]] += uses[arm]
            run, step, checkpoint, budget = run + 1, 0, 0, budget - arms // plays

    for slot, counter in enumerate((run, step, checkpoint, arms, before, joint, turn)):
        progress.counters[slot] = counter
    for slot, total in enumerate((weight, reward, regret, idle)):
        progress.sums[slot] = total
