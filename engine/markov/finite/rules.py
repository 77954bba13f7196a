"""What each policy does, as priorities of single arms or as a table over the joint problem."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.case import Pulse
from engine.markov.finite.joint import START, Joint, Table
from engine.markov.model import Bandit
from engine.markov.ties import ranks
from engine.schema import Floats, Ints


class Priorities(NamedTuple):
    """For each kind of arm and each state. The arms with the highest are played."""

    playing: Sequence[Floats]  # while the arm is in play
    waiting: Sequence[Floats]  # while it is not, and never higher
    controls: Sequence[Ints]

    def ranks(self) -> tuple[Ints, Ints]:
        """`playing` and `waiting` on one scale of whole numbers, over the states of all kinds."""
        playing, waiting = np.split(ranks(np.concatenate([*self.playing, *self.waiting])), 2)
        return playing, waiting


def myopic_priorities(bandit: Bandit) -> Priorities:
    gains = [kind.rewards.max(axis=0) - kind.passive_rewards for kind in bandit.kinds]
    controls = [kind.rewards.argmax(axis=0) for kind in bandit.kinds]
    return Priorities(gains, [gain - bandit.switching_cost for gain in gains], controls)


def priority_table(joint: Joint, priorities: Priorities, pulse: Pulse) -> Table:
    edges = np.cumsum([kind.states for kind in joint.bandit.kinds])[:-1]
    playing, waiting = (np.split(rank.astype(np.float64), edges) for rank in priorities.ranks())
    totals = np.zeros_like(joint.rewards)
    for total, played, controls in zip(totals, joint.played, joint.controls, strict=True):
        for arm, control in zip(played, controls, strict=True):
            kind = joint.kind_of[arm]
            right_control = priorities.controls[kind] == control
            joint.add(total, arm, np.where(right_control, waiting[kind], -np.inf))

    def scores(before: int) -> Floats:
        result = totals
        for arm in np.flatnonzero(joint.in_play[before]).tolist():
            kind = joint.kind_of[arm]
            if (advantage := playing[kind] - waiting[kind]).any():
                bonus = np.zeros(joint.states)
                joint.add(bonus, arm, advantage)
                result = result + joint.in_play[:START, arm, None] * bonus
        return result

    return joint.choose(scores, 0, pulse)


def round_robin_table(joint: Joint) -> Table:
    arms, plays = len(joint.arms), joint.bandit.plays
    first_controls = np.flatnonzero(~joint.controls.any(axis=1)).tolist()
    action_of = {tuple(joint.played[action]): action for action in first_controls}
    table = np.zeros((len(joint.switches), joint.states), dtype=np.int16)
    before = START
    for step in range(arms + 1):
        action = action_of[tuple(np.sort((step * plays + np.arange(plays)) % arms))]
        table[before], before = action, action
        if step and action == table[START, 0]:
            break
    return table
