"""Many learners with one policy, side by side, so that vector instructions do most of the work.

Each learner is a lane, and arm k of lane l is column k·width + l of the agent's arrays. All lanes
get equally many samples. The passes are separate loops since only simple ones vectorise.
"""

import math
from functools import cache

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from engine.arms.laws import Record, Records
from engine.numerics.draws import bits
from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.structs import BoundMethod, Packed, aligned_zeros, call
from engine.policies.agent import Agent, tie_break, width_of
from engine.policies.arrivals import ring_size
from engine.policies.base import StochasticPolicy

# A set of lanes is the bits of one integer.
LANES = 64
# With more arms, the lanes' arrays no longer fit the processor's cache.
MOST_ARMS = 400
# Each takes 1 kB.
MOST_ROWS = 2**14
# A choice holds an arm in its low bits, and above them the number of arms that tie with it.
_TIE = 2**32


def lane_arrays(**names_by_type: str) -> Records:
    """One record of arrays. Their offsets are then fixed, so the compiler sees no overlap."""
    return aligned_zeros((1,), _record_type(*names_by_type.items()))


@cache
def _record_type(*kinds: tuple[str, str]) -> np.dtype:
    return np.dtype([(name, kind, LANES) for kind, names in kinds for name in names.split()])


@jit_inline
def take_lane(lanes: int) -> tuple[np.uint64, int]:
    """The first of a set, and the rest. Finding the set vectorises, where a branch would not."""
    lane = trailing_zeros(lanes)
    return np.uint64(lane), lanes ^ (1 << lane)


class Lanes:
    """A row is one sample for each lane. A ring keeps those that are awaited or in the window."""

    constants = ("width", "window", "_shows_sums")
    scratch = ("_rows",)

    def __init__(
        self, policy: Packed, arms: int, width: int, plays: int, window: int, waiting: int
    ) -> None:
        self.agent, self.width, self.window = Agent(arms, plays, lanes=width), width, window
        self._score = BoundMethod.of(policy, "score_lanes", None, self.agent)
        self.work = lane_arrays(i8="choice", u8="held", f8="best count total squares mean width")
        self.work["held"] = np.arange(LANES)
        self._rows = lane_arrays(u8="column", f8="signal").repeat(ring_size(window + waiting))
        self._learn = BoundMethod()
        if policy.overrides(StochasticPolicy.learn_lanes):
            self._learn = BoundMethod.of(policy, "learn_lanes", None, self.agent, self._rows[0])
        # A window makes a lane take up two columns at each step, so holding back gains nothing.
        self._shows_sums = window > 0 or not vars(policy.owner).get("needs_no_sums")
        self.sent = self.received = 0

    def score(self) -> None:
        call(self._score, self.agent)

    def row(self, number: int) -> Record:
        return self._rows[np.uint64(number & (len(self._rows) - 1))]

    def receive(self) -> None:
        """Take in the next row."""
        if 0 < self.window <= self.received:
            self._add(self.row(self.received - self.window), -1.0)
        self._add(self.row(self.received), 1.0)
        if self._learn.code:
            call(self._learn, self.agent, self.row(self.received))
        self.received += 1

    @jit_outline
    def forget(self, factor: float) -> None:
        for lane in range(self.width * (not self._shows_sums)):
            self._put_back(lane)
        self.agent.forget(factor)
        for lane in range(self.width):
            self._take_up(lane, self.work[0].held[lane])

    @jit_outline
    def _add(self, row: Record, weight: float) -> None:
        """A lane holds the sums of its latest column, as it mostly keeps to one."""
        agent, work, switched = self.agent, self.work[0], 0
        agent.samples += weight
        for lane in range(self.width):
            switched |= (row.column[lane] != work.held[lane]) << lane
        while switched:
            one, switched = take_lane(switched)
            if not self._shows_sums:
                self._put_back(one)
            self._take_up(one, row.column[one])
        for lane in range(self.width):
            work.count[lane] += weight
            work.total[lane] += weight * row.signal[lane]
            work.squares[lane] += weight * row.signal[lane] ** 2
            work.mean[lane] = work.total[lane] / work.count[lane]
            work.width[lane] = width_of(work.count[lane])
        for lane in range(self.width):
            column = work.held[lane]
            agent.mean[column], agent.width[column] = work.mean[lane], work.width[lane]
        for lane in range(self.width * self._shows_sums):
            self._put_back(lane)
        for lane in range(self.width * (weight < 0)):
            if work.count[lane] == 0:
                work.total[lane] = work.squares[lane] = 0.0
                agent.set_sums(work.held[lane], 0.0, 0.0, 0.0)

    def _put_back(self, lane: int | np.uint64) -> None:
        """At each step if the policy reads the sums, and else once the lane leaves the column."""
        agent, work, column = self.agent, self.work[0], self.work[0].held[lane]
        sums = work.count[lane], work.total[lane], work.squares[lane]
        agent.count[column], agent.total[column], agent.squares[column] = sums

    def _take_up(self, lane: int | np.uint64, column: np.uint64) -> None:
        agent, work = self.agent, self.work[0]
        sums = agent.count[column], agent.total[column], agent.squares[column]
        work.held[lane] = column
        work.count[lane], work.total[lane], work.squares[lane] = sums

    @jit_outline
    def choose(self, play: int) -> None:
        """Set each lane's `choice` to the arm that `Agent.highest` would take."""
        scores, work, width, arms = self.agent.score, self.work[0], self.width, self.agent.arms
        for lane in range(width):
            work.best[lane], work.choice[lane] = -math.inf, 0
        # Several arms in one pass save loads and stores.
        for arm in range(0, arms - 3, 4):
            a, b = scores[arm * width :], scores[(arm + 1) * width :]
            c, d = scores[(arm + 2) * width :], scores[(arm + 3) * width :]
            for lane in range(width):
                best, choice = _compare(work.best[lane], work.choice[lane], a[lane], arm)
                best, choice = _compare(best, choice, b[lane], arm + 1)
                best, choice = _compare(best, choice, c[lane], arm + 2)
                work.best[lane], work.choice[lane] = _compare(best, choice, d[lane], arm + 3)
        for arm in range(arms - arms % 4, arms):
            a = scores[arm * width :]
            for lane in range(width):
                best, choice = _compare(work.best[lane], work.choice[lane], a[lane], arm)
                # Adding 0 keeps it from becoming a masked store, which is slow on some processors.
                work.best[lane], work.choice[lane] = best + 0.0, choice
        tied = 0
        for lane in range(width):
            tied |= (work.choice[lane] >= _TIE) << lane
        while tied:
            one, tied = take_lane(tied)
            work.choice[one] = self._break_tie(one, work.best[one], work.choice[one], play)

    def _break_tie(self, lane: np.uint64, best: float, choice: int, play: int) -> int:
        agent, arm = self.agent, choice & (_TIE - 1)
        key = bits(agent.run_keys[lane], agent.decisions)
        ties = 1 + tie_break(key, choice // _TIE + (best > -math.inf), play)
        while ties:
            ties -= agent.score[np.uint64(arm * self.width) + lane] == best
            arm += 1
        return arm - 1


@jit_inline
def _compare(best: float, choice: int, score: float, arm: int) -> tuple[float, int]:
    kept = choice + _TIE * (score == best)
    return score if score > best else best, arm if score > best else kept
