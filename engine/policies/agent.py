"""What a compiled policy knows at a decision, and what it says of its choice."""

import math
from typing import NamedTuple

import numpy as np

from engine.numerics.draws import Key, bits, uniform
from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.variates import category

# Stands for any number of steps, and keeps sums of them far from overflow.
LONGEST_STREAK = 2**20
FOR_EVER = 2**62
# The counters of a decision's draws. Ties take the negative ones, and arm k takes _ARM_DRAWS + k.
COIN, PICK, _ARM_DRAWS = range(3)
# Counts this small are dropped before they turn subnormal, which is slow.
_FORGOTTEN = 1e-100


class Estimate(NamedTuple):
    """One arm's samples."""

    mean: float
    count: float  # type: ignore[assignment]
    width: float  # 1/√count, or 0 with no sample
    variance: float
    number: int = 0  # of the arm, unless runs go side by side


@jit_inline
def width_of(count: float) -> float:
    return math.sqrt(1 / count)


@jit_inline
def tie_break(key: Key, ties: int, play: int) -> int:
    return int(uniform(key, -1 - play) * ties)


class Agent:
    """Arrays have an entry for each arm. Sums are of signals: samples on the policy's scale."""

    constants = ("arms", "plays", "shortcuts", "streaks")

    def __init__(
        self,
        arms: int,
        plays: int = 1,
        shortcuts: bool = False,
        streaks: bool = False,
        lanes: int = 1,
    ) -> None:
        """With several `lanes`, arm k of lane l is entry k·lanes + l."""
        self.arms, self.plays = arms, plays
        # Whether the policy may skip arms that cannot win, and whether its `steps` are taken up.
        self.shortcuts, self.streaks = shortcuts, streaks
        self.tick = self.decisions = 0
        self.samples = 0.0  # t, the sum of `count`
        self.count, self.total, self.squares = np.zeros((3, arms * lanes))
        self.mean, self.width = np.zeros((2, arms * lanes))  # width is 1/√count; both start at 0
        self.uses, self.measures, self.last_turn = np.zeros((3, arms * lanes))
        self.key = self.run_key = np.uint64(0)  # of this decision's draws, and of all their keys
        self.keys, self.run_keys = np.zeros((2, lanes), np.uint64)  # the same, for each lane
        self.changes = arms  # how many arms have new samples since the last decision
        self._changed, self._tied = np.zeros((2, arms + 1), np.int64)

        # The policy sets these. With several plays, the loop takes the other arms by `score`.
        self.score = np.zeros(arms * lanes)
        self.measure = False
        self.probability = 0.0  # of this choice; it comes back to `learn` with the sample
        # It would choose this arm `steps` times in a row, while its mean stays at `floor` or above.
        self.steps, self.floor = 0, 0.0
        # Or, until that tick or the next sample, it draws by these chances or takes turns.
        self.allocated_until, self.cumulative, self.is_taking_turns = 0, np.zeros(arms), False

        # A stopping rule may drop arms.
        self.dropped = np.zeros(arms, bool)
        self.active, self.active_count = np.arange(arms), arms

    def estimate(self, arm: int) -> Estimate:
        mean, width = self.mean[arm], self.width[arm]
        variance = max(self.squares[arm] * width * width - mean * mean, 0.0)
        return Estimate(mean, self.count[arm], width, variance, arm)

    def mean_or(self, arm: int, unsampled: float) -> float:
        return float(self.mean[arm]) if self.count[arm] > 0 else unsampled

    def uniform(self, counter: int) -> float:
        """A draw on (0, 1). In one decision, the same counter gives the same draw."""
        return uniform(self.key, counter)

    def arm_key(self, arm: int) -> Key:
        """The key of the policy's draws for one arm in this decision."""
        return bits(self.key, _ARM_DRAWS + arm)

    def set_lane_keys(self) -> None:
        for lane in range(len(self.keys)):
            self.keys[lane] = bits(self.run_keys[lane], self.decisions)

    def lane_arm_key(self, lane: int, arm: int) -> Key:
        return bits(self.keys[lane], _ARM_DRAWS + arm)

    def any_arm(self) -> int:
        return int(self.uniform(PICK) * self.arms)

    def any_arms(self) -> int:
        """A uniformly random choice, for any number of plays."""
        if self.plays > 1:
            self.score.fill(0.0)
        return self.any_arm()

    def allocate(self, until: int) -> int:
        """Draw in proportion to `score`, as it will until then or until a sample arrives."""
        total = 0.0
        for arm in range(self.arms):
            total += 0.0 if self.dropped[arm] else self.score[arm]
            self.cumulative[arm] = total
        for arm in range(self.arms):
            self.cumulative[arm] /= total
        self.allocated_until = until
        return self.allocated_arm()

    def allocate_equally(self, until: int) -> int:
        self.score.fill(1.0)
        return self.allocate(until)

    def allocation_key(self) -> Key:
        return bits(self.run_key, -1)

    def arm_at(self, decision: int) -> int:
        return category(self.cumulative, 0, self.arms, uniform(self.allocation_key(), decision))

    def allocated_arm(self) -> int:
        """The next draw by the chances that stand."""
        return self.arm_at(self.decisions)

    def take_turns(self) -> int:
        self.allocated_until, self.is_taking_turns = FOR_EVER, True
        return int(self.active[self.decisions % self.active_count])

    def drop(self, arm: int) -> None:
        self.dropped[arm], self.changes, self.active_count = True, self.arms, 0
        for other in range(self.arms):
            self.active[self.active_count] = other
            self.active_count += not self.dropped[other]

    def highest_mean(self) -> int:
        """Among the sampled arms that remain, if there are any."""
        for arm in range(self.arms):
            self.score[arm] = math.nan if self.dropped[arm] else self.mean_or(arm, -math.inf)
        return self.highest()

    def highest(self, play: int = 0) -> int:
        """The arm with the highest score, with ties broken at random. NaN is passed over."""
        best, ties = -math.inf, 0
        for arm in range(self.arms):
            best, ties = self.consider(best, ties, arm, self.score[arm])
        return self.winner(ties, play)

    def consider(self, best: float, ties: int, arm: int, score: float) -> tuple[float, int]:
        """One step of an argmax: the best score so far, and how many arms have it."""
        # Written without branches, which random scores would mispredict.
        ties *= not score > best
        self._tied[np.uint64(ties)] = arm
        return score if score > best else best, ties + (score >= best)

    def winner(self, ties: int, play: int = 0) -> int:
        """One of the best arms that were considered, uniformly at random."""
        return int(self._tied[tie_break(self.key, ties, play) if ties > 1 else 0])

    def changed_arm(self, number: int) -> int:
        """One of the `changes` arms with new samples. A full list stands for every arm."""
        return number if self.changes == self.arms else int(self._changed[number])

    def is_under_floor(self, arm: int, floor: float) -> bool:
        return bool(self.total[arm] < floor * self.count[arm])

    def set_sums(self, arm: int | np.uint64, count: float, total: float, squares: float) -> None:
        if count > 0:
            mean, width = total / count, width_of(count)
        else:
            total = squares = mean = width = 0.0  # Rounding errors leave with the last sample.
        self.count[arm], self.total[arm], self.squares[arm] = count, total, squares
        self.mean[arm], self.width[arm] = mean, width

    def add_sums(self, arm: int, count: float, total: float, squares: float) -> None:
        column = np.uint64(arm)  # An unsigned index spares numba's check for negative ones.
        total, squares = self.total[column] + total, self.squares[column] + squares
        self.set_sums(column, self.count[column] + count, total, squares)
        self.samples += count
        if self.changes < self.arms:
            self._changed[self.changes] = arm
            self.changes += 1

    @jit_outline
    def forget(self, factor: float) -> None:
        widening, self.changes = 1 / math.sqrt(factor), self.arms
        self.samples = self.samples * factor if self.samples > _FORGOTTEN else 0.0
        for column in range(len(self.count)):
            is_kept = 1.0 if self.count[column] * factor > _FORGOTTEN else 0.0
            self.count[column] *= factor * is_kept
            self.total[column] *= factor * is_kept
            self.squares[column] *= factor * is_kept
            self.mean[column] *= is_kept
            self.width[column] *= widening * is_kept
