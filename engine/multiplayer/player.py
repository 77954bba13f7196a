"""One player's samples, and how it ranks the arms by them."""

import math
from typing import NamedTuple, Self

import numpy as np

from engine.arms.laws import Records
from engine.numerics.draws import Key, bits, uniform
from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.structs import BoundMethod, Packed, call, call_for_float, restore
from engine.policies.lanes import lane_arrays
from engine.policies.learner import Learner
from engine.spec.schema import Floats, Ints

# Far more than rounding and root finding can move an index.
_SLACK = 1e-7


class Board(NamedTuple):
    """The indices of many players, each in a lane, if they are computed together."""

    indices: Floats  # [tick mod 2, column]
    ranks: Records
    """How many other arms are `above` a lane's own, or at least `level` with it, and the range from
    `first` to `last` within which its player stays."""

    @classmethod
    def of(cls, arms: int, width: int) -> Self:
        ranks = lane_arrays(i8="counts above level first last is_restless", u8="column", f8="own")
        return cls(np.zeros((2, arms * width)), ranks)


@jit_inline
def _sort_by(values: Floats, order: Ints) -> None:
    """The highest first. The order hardly changes, so insertion is quick."""
    for end in range(1, len(order)):
        arm, place = order[end], end
        while place and values[np.uint64(order[np.uint64(place - 1)])] < values[np.uint64(arm)]:
            order[np.uint64(place)], place = order[np.uint64(place - 1)], place - 1
        order[np.uint64(place)] = arm


class Player:
    """Its learner's `plays` say how many arms it ranks. It has one seat, unless it directs all."""

    def __init__(
        self,
        learner: Learner,
        rule: Packed,
        seats: int,
        rising: Packed | None,
        board: Board,
        lane: int,
    ) -> None:
        """`rising` is its index, if that of an arm left alone only rises, and only with t."""
        agent, self._board, self._lane = learner.agent, board, lane
        self.learner, self.chosen, self.collided = learner, np.zeros(seats, np.int64), False
        self.top = np.zeros(agent.plays, np.int64)  # B, the highest index first
        self._indices, self.earlier = np.zeros((2, agent.arms))
        self._sorted_at, self._has_earlier = -1, False
        self._latest = 0.0  # signal
        self._index_of = self._vouch = BoundMethod()
        if rising:
            self._index_of = BoundMethod.of(rising, "index_of", float, agent, 0, 0.0)
            self._vouch = BoundMethod.of(rising, "vouch", None, agent, 0, 0.0, 0.0, 0.0)
        # Bounds on the other arms' indices, which hold for those counts and up to that t.
        self._floor, self._ceiling, self._counted = np.zeros((3, agent.arms))
        self._until, self._order = -1.0, np.arange(agent.arms)
        self.move = BoundMethod()
        self.move = BoundMethod.of(rule, "move", None, self)

    def start(self, key: Key) -> None:
        restore(self)
        restore(self.move.address)
        self.learner.start(key)

    def pick(self, count: int) -> int:
        """This tick's draw of a number below `count`."""
        agent = self.learner.agent
        return int(uniform(bits(agent.run_key, -2), agent.tick) * count)

    @jit_outline
    def sort(self) -> None:
        """Find `top`, with ties broken at random."""
        agent = self.learner.agent
        if self._board.indices.size:
            if self._read_board():
                return
            agent.key = bits(agent.run_key, agent.decisions)
            self.top[0] = agent.highest()
        else:
            self.top[0], agent.changes, agent.steps = self.learner.choose(), 0, 0
            self._has_earlier, self._sorted_at = self._sorted_at == agent.tick - 1, agent.tick
            for arm in range(agent.arms):
                self.earlier[arm], self._indices[arm] = self._indices[arm], agent.score[arm]
        for rank in range(1, agent.plays):
            agent.score[self.top[rank - 1]] = math.nan
            self.top[rank] = agent.highest(rank)

    def _read_board(self) -> bool:
        """Says whether that settled `top`, as it does unless some of them tie."""
        agent, order, scores = self.learner.agent, self._order, self.learner.agent.score
        now, earlier = self._board.indices[agent.tick & 1], self._board.indices[~agent.tick & 1]
        width, self._has_earlier, is_settled = len(now) // agent.arms, True, True
        for arm in range(agent.arms):
            column = np.uint64(arm * width + self._lane)
            scores[arm], self.earlier[arm] = now[column], earlier[column]
        _sort_by(scores, order)
        for rank in range(1, agent.arms):
            higher, lower = scores[np.uint64(order[rank - 1])], scores[np.uint64(order[rank])]
            is_settled &= (higher > lower) | ((higher == lower) & (rank > agent.plays))
        for rank in range(agent.plays):
            self.top[rank] = order[rank]
        return is_settled

    def receive(self, arm: int, signal: float, window: int) -> None:
        self.learner.receive(arm, signal, 1.0, window)
        self._latest = signal

    @jit_outline
    def recall(self) -> None:
        """Have the indices of a tick ago in `earlier`, for `top` and its own arm. Sort first."""
        agent, own, signal = self.learner.agent, self.chosen[0], self._latest
        if not self._has_earlier:
            count, total, squares = agent.count[own], agent.total[own], agent.squares[own]
            agent.set_sums(own, count - 1, total - signal, squares - signal * signal)
            self.earlier[own] = self._index(int(own), agent.samples - 1)
            agent.set_sums(own, count, total, squares)
            for arm in self.top:
                self.earlier[arm] = self._index(int(arm), agent.samples - 1)

    def _index(self, arm: int, t: float) -> float:
        return float(call_for_float(self._index_of, self.learner.agent, arm, t))

    def surely_ranks(self, first: int, last: int) -> bool:
        """Whether the rank of its arm lies in that range. It mostly takes one index, or none."""
        if self._board.indices.size:
            ranks, lane = self._board.ranks[0], self._lane
            stays = bool(first <= ranks.above[lane] and ranks.level[lane] <= last)
            ranks.first[lane], ranks.last[lane] = first, last if stays else -1
            return stays
        agent = self.learner.agent
        agent.steps -= 1
        if agent.steps > 0 and first == 0 and not agent.is_under_floor(self.chosen[0], agent.floor):
            return True
        return bool(self._index_of.code) and self._ranks_by_bounds(first, last)

    @jit_outline
    def _ranks_by_bounds(self, first: int, last: int) -> bool:
        agent = self.learner.agent
        if agent.samples > self._until or self._sorted_at == agent.tick - 1:
            self._bound_others()
        own, agent.steps = self._index(self.chosen[0], agent.samples), 0
        above = level = 0
        for arm in range(agent.arms):
            above += self._floor[arm] > own
            level += self._ceiling[arm] >= own
        if first == 0 and level <= last:
            rival = self._ceiling[self._order[last]]
            call(self._vouch, agent, self.chosen[0], own, rival, self._until)
        if first <= above and level <= last:
            return True
        for arm in range(agent.arms):
            if self._floor[arm] <= own <= self._ceiling[arm]:
                index = self._index(arm, agent.samples)
                above, level = above + (index > own), level - (index < own)
        return first <= above and level <= last

    @jit_outline
    def _bound_others(self) -> None:
        agent, t = self.learner.agent, self.learner.agent.samples
        if t > self._until:
            self._until = t + 32 + t // 16
            self._counted.fill(-1.0)
        for arm in range(agent.arms):
            if arm == self.chosen[0]:
                self._floor[arm] = self._ceiling[arm] = self._counted[arm] = -math.inf
            elif self._counted[arm] != agent.count[arm]:
                low, high = self._index(arm, t), self._index(arm, self._until)
                self._floor[arm] = low * (1 - math.copysign(_SLACK, low))
                self._ceiling[arm] = high * (1 + math.copysign(_SLACK, high))
                self._counted[arm] = agent.count[arm]
        _sort_by(self._ceiling, self._order)
