"""One player's samples, and how it ranks the arms by them."""

import math
from typing import NamedTuple, Self

import numpy as np

from engine.arms.laws import Record, Records
from engine.numerics.draws import Key, bits, uniform
from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.quads import padded_zeros
from engine.numerics.structs import BoundMethod, Packed, call, call_for_float, restore
from engine.policies.agent import tie_break
from engine.policies.lanes import lane_arrays
from engine.policies.learner import Learner
from engine.spec.schema import Floats, Ints

# Far more than rounding and root finding can move an index.
_SLACK = 1e-7


class Board(NamedTuple):
    """The indices of this tick and the last, of one player or of many that each have a lane."""

    width: int
    indices: Floats  # [tick mod 2, column]
    ranks: Records
    """With lanes: how many arms are `above` a lane's own, how many are at least `level` with it,
    and the ranks from `first` to `last` at which its player stays. `above` may be too low while
    `first` is 0."""

    @classmethod
    def of(cls, arms: int, lanes: int = 0) -> Self:
        ranks = lane_arrays(i8="above level first last table", u8="column")
        width = lanes or 1
        return cls(width, padded_zeros(2, arms * width + 3), ranks[:lanes])


@jit_inline
def has_left(ranks: Record, lane: int | np.uint64) -> bool:
    """Whether its rank may lie outside its range. Its own arm is level with itself."""
    is_too_high = ranks.above[lane] < ranks.first[lane]
    return bool(is_too_high | (ranks.level[lane] - 1 > ranks.last[lane]))


@jit_inline
def _sort_by(values: Floats, stride: int, order: Ints) -> bool:
    """The highest first, and then by number. Says whether any tie.

    The order hardly changes between calls, so insertion is quick.
    """
    lowest, has_ties = values[np.uint64(order[0] * stride)], False
    for end in range(1, len(order)):
        arm, place = order[end], end
        value = values[np.uint64(arm * stride)]
        if value < lowest:
            lowest = value
            continue
        while place:
            other = order[np.uint64(place - 1)]
            higher = values[np.uint64(other * stride)]
            has_ties |= higher == value
            if (higher > value) | ((higher == value) & (other < arm)):
                break
            order[np.uint64(place)], place = other, place - 1
        order[np.uint64(place)] = arm
    return has_ties


class Player:
    """Its learner's `plays` say how many arms it ranks. It has one seat, unless it directs all."""

    constants = ("_lane",)

    def __init__(
        self,
        learner: Learner,
        rule: Packed,
        board: Board,
        lane: int,
        seats: int = 1,
        rising: Packed | None = None,
    ) -> None:
        """`rising` is its index, if that of an arm left alone only rises, and only with t."""
        agent, self._board, self._lane = learner.agent, board, np.uint64(lane)
        self.learner, self.chosen, self.collided = learner, np.zeros(seats, np.int64), False
        self.top = np.zeros(agent.plays, np.int64)  # B, the highest index first
        self._sorted_at, self._has_earlier = -1, True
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

    def _cell(self, ticks_ago: int, arm: int | np.int64) -> tuple[np.uint64, np.uint64]:
        row = (self.learner.agent.tick - ticks_ago) & 1
        return np.uint64(row), np.uint64(arm * self._board.width) + self._lane

    def earlier(self, arm: int | np.int64) -> float:
        """Its index a tick ago, for `top` and its own arm. `recall` first."""
        return float(self._board.indices[self._cell(1, arm)])

    def sort(self) -> None:
        """Find `top`, with ties broken at random."""
        if len(self._board.ranks):
            self._sort_on_board()
        else:
            self._score_and_sort()

    @jit_outline
    def _score_and_sort(self) -> None:
        agent = self.learner.agent
        self.top[0], agent.changes, agent.steps = self.learner.choose(), 0, 0
        self._has_earlier, self._sorted_at = self._sorted_at == agent.tick - 1, agent.tick
        for arm in range(agent.arms):
            self._board.indices[self._cell(0, arm)] = agent.score[arm]
        for rank in range(1, agent.plays):
            agent.score[self.top[rank - 1]] = math.nan
            self.top[rank] = agent.highest(rank)

    @jit_outline
    def _sort_on_board(self) -> None:
        """The same `top`, from the order of the last sort."""
        agent, order, width = self.learner.agent, self._order, self._board.width
        now = self._board.indices[np.uint64(agent.tick & 1)][self._lane :]
        if _sort_by(now, width, order):
            self._break_ties(now, width)
        for rank in range(agent.plays):
            self.top[rank] = order[rank]

    @jit_outline
    def _break_ties(self, now: Floats, width: int) -> None:
        """Give each rank the arm that `Agent.highest` would draw."""
        agent, order = self.learner.agent, self._order
        for rank in range(agent.plays):
            end, index = rank + 1, now[np.uint64(order[rank] * width)]
            while end < agent.arms and now[np.uint64(order[np.uint64(end)] * width)] == index:
                end += 1
            if end > rank + 1:
                drawn = rank + tie_break(bits(agent.run_key, agent.decisions), end - rank, rank)
                for place in range(drawn, rank, -1):
                    order[place - 1], order[place] = order[place], order[place - 1]

    def receive(self, arm: int, signal: float, window: int) -> None:
        self.learner.receive(arm, signal, 1.0, window)
        self._latest = signal

    def recall(self) -> None:
        """Make `earlier` ready, after a `sort`."""
        if not self._has_earlier:
            self._compute_earlier()

    @jit_outline
    def _compute_earlier(self) -> None:
        agent, own, signal = self.learner.agent, self.chosen[0], self._latest
        count, total, squares = agent.count[own], agent.total[own], agent.squares[own]
        agent.set_sums(own, count - 1, total - signal, squares - signal * signal)
        self._board.indices[self._cell(1, own)] = self._index(int(own), agent.samples - 1)
        agent.set_sums(own, count, total, squares)
        for arm in self.top:
            self._board.indices[self._cell(1, arm)] = self._index(int(arm), agent.samples - 1)

    def _index(self, arm: int, t: float) -> float:
        return float(call_for_float(self._index_of, self.learner.agent, arm, t))

    def surely_ranks(self, first: int, last: int) -> bool:
        """Whether the rank of its arm lies in that range. It mostly takes one index, or none."""
        if len(self._board.ranks):
            ranks, lane = self._board.ranks[0], self._lane
            ranks.first[lane], ranks.last[lane] = first, last
            return not has_left(ranks, lane)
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
        _sort_by(self._ceiling, 1, self._order)
