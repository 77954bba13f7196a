"""The Gittins index of each arm's posterior.

Gittins, doi:10.1111/j.2517-6161.1979.tb01068.x.
"""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from engine.arms.facts import Facts
from engine.arms.priors import AnyBelief, BetaBelief, beliefs_of
from engine.cases.progress import Progress
from engine.numerics.beta_index import beta_index, beta_lookahead
from engine.numerics.draws import bits
from engine.numerics.normal_index import standard_normal_indices
from engine.numerics.variates import beta, binomial
from engine.policies.agent import LONGEST_STREAK, PICK, Agent
from engine.policies.base import Speed
from engine.policies.bayesian import BayesianPolicy
from engine.policies.bounds import raised
from engine.spec.errors import SpecError

# Half is for the lookahead, and half for the search.
_TOLERANCE = 1e-5
# Beta indices with fewer successes and failures than this are remembered from run to run.
_REMEMBERED = 400
# Normal indices are interpolated between this many counts for each doubling.
_NODES = 4


class Gittins(BayesianPolicy):
    """The Bayes-optimal rule for discounted reward. It may settle on a poor arm for good.

    Beta indices are within 10⁻⁵, and normal ones within 10⁻³ of the noise's standard deviation.
    """

    formula = "the highest Gittins index of the posterior"
    shared = ("_known", "_scratch", "_log_bonuses")
    type: Literal["gittins"] = "gittins"
    discount: Annotated[float, Field(strict=True, gt=0, le=0.999)] = 0.95
    """β. The closer to 1, the longer it explores, and the longer its indices take."""

    def prepare(self, facts: Facts) -> None:
        super().prepare(facts)
        self._lookahead = beta_lookahead(self.discount, _TOLERANCE / 2)
        self._known = np.zeros((_REMEMBERED, _REMEMBERED))  # at [⌊α⌋, ⌊β⌋], or 0
        self._scratch = np.zeros((2, self._lookahead + 2))
        # The table is by posterior, so it serves priors that differ by whole numbers.
        model = self._model
        self._remembers = not (np.ptp(model.prior_count % 1) or np.ptp(model.prior_total % 1))
        self._prior_counts, self._rows = np.unique(model.prior_count, return_inverse=True)
        nodes = int(_NODES * math.log2(1 + facts.horizon)) + 2
        self._log_bonuses = np.zeros((len(self._prior_counts), nodes))
        # Each arm's index or, until that is needed, its posterior mean.
        self._value, self._is_mean = np.zeros(facts.arms), np.zeros(facts.arms, bool)

    def tabulate(self, facts: Facts, progress: Progress) -> None:
        if not self._model.is_beta:
            samples = 2 ** (np.arange(self._log_bonuses.shape[1]) / _NODES)
            for row, prior_count in zip(self._log_bonuses, self._prior_counts, strict=True):
                counts = np.maximum(prior_count + samples - 1, 1e-30)
                row[:] = np.log(standard_normal_indices(counts, self.discount, progress))

    def speed(self, facts: Facts) -> Speed:
        cost = 10 * self._lookahead**1.5 if self._model.is_beta else 20
        return Speed(cost / facts.arms, has_shortcut=True, explores=0, is_lazy=True, grain=256)

    def tabulated_index(self, agent: Agent, arm: int) -> float:
        count, total = self._model.posterior(agent, arm)
        if not self._model.is_beta:
            node, share = divmod(_NODES * math.log2(1 + agent.count[arm]), 1.0)
            row = self._log_bonuses[self._rows[arm]]
            below, above = row[int(node)], row[int(node) + 1]
            bonus = math.exp((1 - share) * below + share * above)
            return total / count + bonus if count > 0 else math.inf
        return self.beta_index(count, total)

    def beta_index(self, count: float, total: float) -> float:
        wins, losses = int(total + 1e-9), int(count - total + 1e-9)
        is_kept = self._remembers and max(wins, losses) < _REMEMBERED
        if is_kept and self._known[wins, losses]:
            return float(self._known[wins, losses])
        index = beta_index(
            total, count - total, self.discount, self._lookahead, _TOLERANCE / 2, self._scratch
        )
        if is_kept:
            self._known[wins, losses] = index
        return index

    def scores_arms(self) -> bool:
        return not self.needs_one_play

    def choose(self, agent: Agent) -> int:
        # An index is never below the posterior mean, so an arm that leads on its mean needs none.
        value, is_mean = self._value, self._is_mean
        for number in range(agent.changes):
            arm = agent.changed_arm(number)
            count, total = self._model.posterior(agent, arm)
            value[arm], is_mean[arm] = total / count if count else -math.inf, True
        rival, lowest_mean, means = -math.inf, math.inf, 0
        for arm in range(agent.arms):
            if is_mean[arm]:
                lowest_mean, means = min(lowest_mean, value[arm]), means + 1
            else:
                rival = max(rival, value[arm])
        means_decide = 0 < means <= agent.plays and lowest_mean > rival
        for arm in range(agent.arms):
            if is_mean[arm] and not means_decide:
                value[arm], is_mean[arm] = self.tabulated_index(agent, arm), False
            agent.score[arm] = value[arm]
        arm = agent.highest()
        if means_decide:
            agent.steps = LONGEST_STREAK
            agent.floor = self._model.floor_for_mean(arm, agent.count[arm], raised(rival))
        return arm


class ForwardGittins(Gittins):
    """Villar, Wason and Bowden's forward-looking Gittins index, doi:10.1111/biom.12337.

    Each choice plays the Gittins rule in imagination up to a random place in the batch, and takes
    its arm there. That has exactly the chances of the rule, with no Monte Carlo error.
    """

    formula = "an arm's chance is the share of the batch that the Gittins rule expects to give it"
    needs_bounds = needs_one_play = True
    example = {"discount": 0.7}
    type: Literal["forward_gittins"] = "forward_gittins"  # type: ignore[assignment]

    def beliefs(self, facts: Facts) -> list[AnyBelief]:
        beliefs = beliefs_of(self.prior or BetaBelief(), facts)
        if not isinstance(beliefs[0], BetaBelief):
            raise SpecError.at(
                "prior", detail="It imagines successes and failures. Give a `beta` prior"
            )
        return beliefs

    def prepare(self, facts: Facts) -> None:
        super().prepare(facts)
        self._places = max(1, min(facts.batch, facts.horizon) // facts.use_duration)
        self._count, self._total = np.zeros((2, facts.arms))

    def speed(self, facts: Facts) -> Speed:
        is_known = self._remembers and facts.steps * self._model.trials < 2 * _REMEMBERED
        index = 20 + 10 * self._lookahead**1.5 * (0.002 if is_known else 1)
        return Speed(self._places * (5 + index / facts.arms / 2), grain=256)

    def choose(self, agent: Agent) -> int:
        count, total = self._count, self._total
        for number in range(agent.changes):
            arm = agent.changed_arm(number)
            posterior = self._model.posterior(agent, arm)
            self._value[arm] = self.beta_index(posterior[0], posterior[1])
        for arm in range(agent.arms):
            count[arm], total[arm] = self._model.posterior(agent, arm)
            agent.score[arm] = math.nan if agent.dropped[arm] else self._value[arm]
        place, trials = int(agent.uniform(PICK) * self._places), self._model.trials
        for imagined in range(place):
            arm, key = agent.highest(1 + imagined), bits(agent.arm_key(0), imagined)
            chance = (
                total[arm] / count[arm]
                if trials == 1
                else beta(total[arm], count[arm] - total[arm], key)
            )
            count[arm], total[arm] = count[arm] + trials, total[arm] + binomial(trials, chance, key)
            agent.score[arm] = self.beta_index(count[arm], total[arm])
        return agent.highest()
