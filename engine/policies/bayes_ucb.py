"""An upper quantile of the posterior as the index.

Kaufmann, Cappé and Garivier, PMLR 22:592–600.
"""

import math
from typing import Literal

from engine.arms.facts import Facts
from engine.numerics.jit import jit_outline
from engine.numerics.special import beta_quantile, normal_quantile
from engine.policies.agent import Estimate
from engine.policies.base import Speed
from engine.policies.bayesian import BayesianPolicy
from engine.policies.index import IndexPolicy


class BayesUcb(BayesianPolicy, IndexPolicy):
    """Kaufmann, Cappé and Garivier's Bayes-UCB."""

    formula = "the posterior's 1 − 1/(t + 1) quantile"
    monotone = has_prior = True
    type: Literal["bayes_ucb"] = "bayes_ucb"

    def speed(self, facts: Facts) -> Speed:
        return Speed(3000 if self._model.is_beta else 5, has_shortcut=True, explores=0.005)

    def level(self, t: float) -> float:
        """Minus the mass above the quantile, or for normal posteriors the standard quantile."""
        above = 1 / (max(t, 1.0) + 1)
        return -above if self._model.is_beta else -float(normal_quantile(above, 0))

    def score(self, arm: Estimate, level: float) -> float:
        mean = max(arm.mean, 0.0) if self._model.is_beta else arm.mean
        count, total = self._model.with_prior(arm.number, arm.count, mean * arm.count)
        if self._model.is_beta:
            return 1 - float(beta_quantile(count - total, total, -level, 0))
        return total / count + level / math.sqrt(count) if count > 0 else math.inf

    def at_least(self, arm: Estimate, level: float, later_level: float, later: float) -> float:
        """Levels differ by a mass, so quantiles differ by at most that over the lowest density."""
        return self._step_back(arm, later_level - level, later, later)

    def at_most(self, arm: Estimate, level: float, later_level: float, later: float) -> float:
        low = self.at_least(arm, level, later_level, later)
        high = self._step_back(arm, later_level - level, later, low)
        return high if high > -math.inf else later

    @jit_outline
    def _step_back(self, arm: Estimate, mass: float, end: float, at: float) -> float:
        """`end` less the mass over the density `at`, or −∞ unless the density falls from there."""
        count, total = self._model.with_prior(arm.number, arm.count, arm.mean * arm.count)
        weight, mode = self._model.peak(count, total)
        if not (self._model.is_beta and weight > 0 and mode < at):
            return -math.inf
        start = end - mass * math.exp(-self._model.log_density_and_slope(weight, mode, at)[0])
        return start if start > mode else -math.inf
