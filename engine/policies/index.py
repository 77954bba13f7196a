"""Policies that take the arm with the highest index. One definition serves every loop."""

import math
from typing import TYPE_CHECKING, ClassVar

from engine.arms.facts import Facts
from engine.arms.laws import Record
from engine.numerics.jit import AuthorError, jit_inline, jit_outline
from engine.numerics.tournament import Tournament
from engine.policies.agent import Agent, Estimate
from engine.policies.base import Speed, StochasticPolicy
from engine.policies.bounds import IndexBounds, offer_streak, raised


class IndexPolicy(StochasticPolicy):
    """Define `index` and, to compute a term only once for all arms, `level`."""

    monotone: ClassVar[bool] = False
    """Declare it to have arms that cannot win skipped. The level must then never fall with t. The
    index must not fall as the mean, the variance or the level rises, nor rise with the count. An
    arm with the best mean must not be measured."""
    has_prior: ClassVar[bool] = False
    """Whether a monotone index may rise with the count before it falls."""

    def level(self, t: float) -> float:
        return t

    def index(self, arm: Estimate, level: float) -> float:
        raise NotImplementedError

    def score(self, arm: Estimate, level: float) -> float:
        """Each arm is tried once first."""
        return self.index(arm, level) if arm.width > 0 else math.inf

    def at_least(self, arm: Estimate, level: float, later_level: float, later: float) -> float:
        """A lower bound that is cheaper than the index, given the index at a later level."""
        return -math.inf

    def at_most(self, arm: Estimate, level: float, later_level: float, later: float) -> float:
        """An upper bound of the same kind."""
        return later

    def measures(self, arm: Estimate, best_mean: float) -> bool:
        """Whether to measure the chosen arm, for a policy that declares `may_measure`."""
        return False

    def speed(self, facts: Facts) -> Speed:
        return Speed(has_shortcut=self.monotone)

    def prepared(self, facts: Facts) -> StochasticPolicy:
        copy = super().prepared(facts)
        vars(copy).update(_bounds=IndexBounds(facts.arms), _means=Tournament(facts.arms))
        return copy

    def is_vectorised(self, facts: Facts) -> bool:
        own = type(self)
        is_stateless = own.choose is IndexPolicy.choose and own.learn is IndexPolicy.learn
        return is_stateless and (not self.monotone or self.speed(facts).arm_nanoseconds <= 2)

    def scores_arms(self) -> bool:
        return not (self.may_measure or self.needs_one_play)

    def rises_with_t(self) -> bool:
        """Whether `index_of` is all there is to its choice, and never falls as t rises."""
        is_plain = type(self).choose is IndexPolicy.choose and self.memory() == (math.inf, 1)
        return self.monotone and is_plain and self.may_skip()

    def index_of(self, agent: Agent, arm: int, t: float) -> float:
        return self.score(agent.estimate(arm), self.level(t))

    def vouch(self, agent: Agent, arm: int, score: float, rival: float, until: float) -> None:
        """Offer a streak, up to that t, in which the arm's index stays above `rival`."""
        offer_streak(self, agent, arm, self.level(agent.samples), score, rival, until)

    def choose(self, agent: Agent) -> int:
        arm = self.highest_index(agent)
        if self.may_measure:
            _, best, runner_up = self.ranked_means(agent)
            agent.measure = self.measures(agent.estimate(arm), best)
            agent.floor = max(agent.floor, raised(runner_up))
        return arm

    def highest_index(self, agent: Agent) -> int:
        if self.monotone and agent.shortcuts:
            return self._bounds.highest(self, agent)
        self.score_all(agent)
        return agent.highest()

    def score_all(self, agent: Agent) -> None:
        level, scores, is_nan = self.level(agent.samples), agent.score, False
        for column in range(len(scores)):
            scores[column] = score = self.score(agent.estimate(column), level)
            is_nan |= not self.monotone and math.isnan(score)
        if is_nan:
            raise AuthorError("An index is NaN, so no arm is the highest")

    def score_lanes(self, agent: Agent) -> None:
        self.score_all(agent)

    def measure_lanes(self, agent: Agent, chosen: Record, lanes: Record) -> None:
        for lane in range(len(agent.keys)):
            arm = agent.estimate(chosen.column[lane])
            lanes.measure[lane] = self.measures(arm, lanes.best_mean[lane])

    @jit_outline
    def ranked_means(self, agent: Agent) -> tuple[int, float, float]:
        """An arm with the highest mean, that mean, and the highest of the others."""
        if agent.changes == agent.arms:
            for arm in range(agent.arms):
                self._means.nodes[agent.arms + arm] = agent.mean_or(arm, -math.inf)
            self._means.rebuild()
        else:
            for number in range(agent.changes):
                arm = agent.changed_arm(number)
                self._means.update(arm, agent.mean_or(arm, -math.inf))
        leader, runner_up = self._means.top_two()
        return leader, self._means.top(), runner_up

    if TYPE_CHECKING:
        _bounds: IndexBounds
        _means: Tournament


@jit_inline
def log_samples(t: float) -> float:
    return math.log(max(t, 1.0))
