"""Thompson's choice, with exactly its distribution, from far fewer draws.

A threshold lies a little below the leader's posterior. An arm whose draw seldom crosses it sleeps
on its side, until a geometric wait is over. Then a point is proposed from an exponential envelope
of the posterior's far tail, which exists as the density is log-concave, and is accepted as in
rejection sampling. So each crossing has its true chance and law. Any other draw of a sleeper is
known to lie on its own side, and is made only if the choice depends on it.
"""

import math

from engine.draws import Key, bits, uniform
from engine.jit import step, subroutine
from engine.schema import Floats
from engine.stochastic.agent import (
    COUNT,
    LONGEST_STREAK,
    OWN,
    arm_key,
    changed_arm,
    consider,
    is_under_floor,
    winner,
)
from engine.stochastic.laws import Record
from engine.stochastic.policies import tournament
from engine.stochastic.policies.posteriors import (
    deviation,
    draw,
    floor_for_mode,
    log_density_and_slope,
    peak,
    posterior,
)
from engine.stochastic.variates import exponential

# Rows: the arm's side, a sleeper's chance of waking at a step, and the list of arms that are awake.
_SIDE, _RATE, _AWAKE_ARMS = OWN, OWN + 1, OWN + 2
_AWAKE, _BELOW, _ABOVE = 0, 1, -1
# Slots of the agent's state.
_LEADER, _FLOOR, _AWAKE_COUNT = range(3)
# Counters under an arm's key, past those that a plain draw takes.
_DRAW, _WAIT, _NEXT_WAIT, _PROPOSAL, _ACCEPTANCE = range(8, 13)
# Waking costs about as much as this many draws would.
_WAKING_COST = 8
# Until then too few arms would sleep.
FIRST_DECISION = 64


@step
def _tail_mass(agent: Record, weight: float, mode: float, side: int) -> float:
    """The mass of the envelope beyond the threshold, or infinity if there is none."""
    if not (weight > 0 and side * (agent.threshold - mode) > 0):
        return math.inf
    log_density, slope = log_density_and_slope(agent, weight, mode, agent.threshold)
    return math.exp(log_density) / abs(slope) if slope else math.inf


@step
def _set_alarm(agent: Record, alarms: Floats, arm: int, rate: float, counter: int) -> None:
    """Alarms are stored negated, so that the tournament finds the earliest."""
    wait = min(exponential(arm_key(agent, arm), counter) / -math.log1p(-rate), 2.0**53)
    first = agent.decisions + (counter == _NEXT_WAIT)
    tournament.update(alarms, agent.arms, arm, -float(first + int(wait)))


@subroutine
def _place(agent: Record, table: Floats, alarms: Floats, arm: int) -> None:
    """Let the arm sleep if that pays, and else keep it awake until the next threshold."""
    count, total = posterior(agent, table, arm)
    weight, mode = peak(agent, count, total)
    side = _BELOW
    if arm == agent.state[_LEADER]:
        # More samples only thin the tail while the mode stays above a floor. The rate is the
        # floor's, so it holds through a streak.
        side, mode = _ABOVE, mode - deviation(agent, count, total) / 2
        agent.state[_FLOOR] = floor_for_mode(agent, table[COUNT, arm], mode)
    rate = max(_tail_mass(agent, weight, mode, side), 1e-300)
    if rate * _WAKING_COST < 1:
        table[_SIDE, arm], table[_RATE, arm] = side, rate
        _set_alarm(agent, alarms, arm, rate, _WAIT)
    else:
        table[_SIDE, arm] = _AWAKE
        tournament.update(alarms, agent.arms, arm, -math.inf)
        table[_AWAKE_ARMS, int(agent.state[_AWAKE_COUNT])] = arm
        agent.state[_AWAKE_COUNT] += 1


@subroutine
def _set_threshold(agent: Record, table: Floats, alarms: Floats) -> None:
    # A leader below the threshold costs a draw for every arm, so more arms call for more room.
    room = 0.5 + math.sqrt(2 * math.log(10 * agent.arms))
    agent.threshold, agent.state[_LEADER] = -math.inf, 0
    for arm in range(agent.arms):
        count, total = posterior(agent, table, arm)
        low = total / count - room * deviation(agent, count, total)
        if low > agent.threshold:
            agent.threshold, agent.state[_LEADER] = low, arm
    agent.until, agent.state[_AWAKE_COUNT] = agent.decisions + agent.decisions // 4, 0
    for arm in range(agent.arms):
        _place(agent, table, alarms, arm)


@subroutine
def _crossing(agent: Record, table: Floats, arm: int) -> float:
    """A waking arm's draw if it lies across the threshold, or else NaN."""
    count, total = posterior(agent, table, arm)
    weight, mode = peak(agent, count, total)
    side, key = table[_SIDE, arm], arm_key(agent, arm)
    steepness = abs(log_density_and_slope(agent, weight, mode, agent.threshold)[1])
    distance = exponential(key, _PROPOSAL)
    x = agent.threshold + side * distance / steepness
    ratio = math.exp(log_density_and_slope(agent, weight, mode, x)[0] + distance) / steepness
    return x if uniform(key, _ACCEPTANCE) * table[_RATE, arm] < ratio else math.nan


@subroutine
def _draw_on_side(agent: Record, table: Floats, arm: int, key: Key) -> float:
    count, total = posterior(agent, table, arm)
    while True:
        key = bits(key, _DRAW)
        x = draw(agent, count, total, key)
        if not table[_SIDE, arm] * (x - agent.threshold) > 0:
            return x


@step
def highest_draw(agent: Record, table: Floats, alarms: Floats) -> int:
    """Calling this between a streak's steps changes nothing, so pauses change no decision."""
    if agent.decisions >= agent.until:
        _set_threshold(agent, table, alarms)
    else:
        for number in range(agent.changes):
            arm = changed_arm(agent, table, number)
            side = table[_SIDE, arm]
            if side == _BELOW or (
                side == _ABOVE and is_under_floor(table, arm, agent.state[_FLOOR])
            ):
                _place(agent, table, alarms, arm)

    leader, awake = int(agent.state[_LEADER]), int(agent.state[_AWAKE_COUNT])
    leader_is_above = table[_SIDE, leader] == _ABOVE
    best, ties = -math.inf, 0
    while -alarms[1] == agent.decisions:
        arm = tournament.top_two(alarms, agent.arms)[0]
        x = _crossing(agent, table, arm)
        _set_alarm(agent, alarms, arm, table[_RATE, arm], _NEXT_WAIT)
        if not math.isnan(x):
            best, ties = consider(table, best, ties, arm, x)
            leader_is_above &= arm != leader
    for number in range(awake):
        arm = int(table[_AWAKE_ARMS, number])
        count, total = posterior(agent, table, arm)
        x = draw(agent, count, total, arm_key(agent, arm))
        best, ties = consider(table, best, ties, arm, x)

    if leader_is_above and best <= agent.threshold:
        if not awake:
            until = min(-alarms[1], agent.until, agent.decisions + LONGEST_STREAK)
            agent.steps, agent.floor = int(until) - agent.decisions, agent.state[_FLOOR]
        return leader
    if leader_is_above:
        x = _draw_on_side(agent, table, leader, arm_key(agent, leader))
        best, ties = consider(table, best, ties, leader, x)
    elif best < agent.threshold:
        for arm in range(agent.arms):
            if table[_SIDE, arm] == _BELOW:
                x = _draw_on_side(agent, table, arm, arm_key(agent, arm))
                best, ties = consider(table, best, ties, arm, x)
    return winner(agent, table, ties)
