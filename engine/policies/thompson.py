"""Thompson sampling, and our variant of it that may measure.

Thompson, doi:10.1093/biomet/25.3-4.285.
"""

import math
from typing import Literal

from engine.arms.facts import Facts
from engine.numerics.tournament import Tournament
from engine.policies.agent import Agent
from engine.policies.allocation import ProbabilityMatching
from engine.policies.base import LARGE_BATCH, ForgetfulPolicy, Speed, StochasticPolicy
from engine.policies.bayesian import BayesianPolicy
from engine.policies.lane_draws import LaneDraws
from engine.policies.lazy_thompson import FIRST_DECISION, LazyDraws
from engine.policies.prices import Prices


class PosteriorSampling(BayesianPolicy):
    has_exact_shortcuts = False
    learns_variance = True

    def prepare(self, facts: Facts) -> None:
        super().prepare(facts)
        self._lazy = LazyDraws(facts.arms, self._model)
        # A short window would make the threshold of lazy draws stale.
        self._is_lazy = self.memory()[0] == math.inf and not self._model.learns_variance

    def speed(self, facts: Facts) -> Speed:
        return Speed(25, self._is_lazy, explores=0.1, lane_nanoseconds=15, rival_nanoseconds=37)

    def highest_draw(self, agent: Agent) -> int:
        if agent.shortcuts and self._is_lazy and agent.decisions >= FIRST_DECISION:
            return self._lazy.highest(agent)
        return self.draw_all(agent)

    def draw_all(self, agent: Agent) -> int:
        model = self._model
        for arm in range(agent.arms):
            (count, total), key = model.posterior(agent, arm), agent.arm_key(arm)
            agent.score[arm] = (
                model.draw_student(agent, arm, key)
                if model.learns_variance
                else model.draw(count, total, key)
            )
        return agent.highest()


class Thompson(PosteriorSampling, ForgetfulPolicy):
    """Thompson sampling: uses each arm with the posterior chance that it is the best."""

    formula = "the highest of one draw from each arm's posterior"
    type: Literal["thompson"] = "thompson"

    def scores_arms(self) -> bool:
        return True

    def prepared(self, facts: Facts) -> StochasticPolicy:
        """In a large batch it draws an arm by its chance of being best, which is the same law."""
        is_batched = facts.batch >= LARGE_BATCH * facts.use_duration and facts.plays == 1
        if is_batched and self.memory() == (math.inf, 1) and not self.decision:
            return ProbabilityMatching(prior=self.prior, noise_sd=self.noise_sd).prepared(facts)
        return super().prepared(facts)

    def choose(self, agent: Agent) -> int:
        return self.highest_draw(agent)

    def prepare(self, facts: Facts) -> None:
        super().prepare(facts)
        self._lanes = LaneDraws()

    def is_vectorised(self, facts: Facts) -> bool:
        return not self._model.learns_variance

    def score_lanes(self, agent: Agent) -> None:
        self._lanes.score(self._model, agent)


class MuThompson(PosteriorSampling, ForgetfulPolicy):
    """Our own: takes Thompson's arm, and measures it where that is the cheaper way to a sample."""

    formula = "measure arm k if μ̂* − μ̂_k exceeds μ̂*/N, or `measure_cost`, on posterior means"
    may_measure = True
    type: Literal["mu_thompson"] = "mu_thompson"

    def prepare(self, facts: Facts) -> None:
        super().prepare(facts)
        self._prices, self._means = (
            Prices.of(facts, self.signal_scale(facts)),
            Tournament(facts.arms),
        )

    def choose(self, agent: Agent) -> int:
        arm, means = self.highest_draw(agent), self._means
        self._model.rank_means(agent, means)
        agent.measure = self._prices.favours_measuring(means.nodes[agent.arms + arm], means.top())
        if agent.steps > 1:
            leader, runner_up = means.top_two()
            needed = self._prices.cheapest_use(runner_up if arm == leader else means.top())
            agent.floor = max(
                agent.floor, self._model.floor_for_mean(arm, agent.count[arm], needed)
            )
        return arm
