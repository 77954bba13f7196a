"""Upper confidence bounds that add a bonus to the mean.

UCB1 and UCB-Tuned: doi:10.1023/A:1013689704352. UCB-V: doi:10.1016/j.tcs.2009.01.016. MOSS:
hal-00834882. Windows and forgetting: arXiv:0805.3415. Measuring: doi:10.3390/a11020013.
"""

import math
from typing import Literal

from engine.arms.facts import Facts
from engine.policies.agent import Estimate
from engine.policies.base import ForgetfulPolicy, Speed
from engine.policies.index import IndexPolicy, log_samples
from engine.spec.schema import Flag, NonNegative


class _Ucb1(IndexPolicy):
    monotone = True
    alpha: NonNegative = 2.0
    """The weight of exploration."""

    def level(self, t: float) -> float:
        return math.sqrt(self.alpha * log_samples(t))

    def index(self, arm: Estimate, level: float) -> float:
        return arm.mean + level * arm.width


class Ucb1(_Ucb1, ForgetfulPolicy):
    """Auer, Cesa-Bianchi and Fischer's UCB1. Each arm once, and then the highest index."""

    formula = "m + √(alpha·ln t / n)"
    needs_no_sums = True
    type: Literal["ucb1"] = "ucb1"


class MuUcb1(_Ucb1):
    """Boldrini, Fiorina and Di Benedetto's modified UCB1, which explores by measuring."""

    formula = "take UCB1's arm; use it if it has been sampled and no m is higher, else measure it"
    may_measure = needs_no_sums = True
    type: Literal["mu_ucb1"] = "mu_ucb1"

    def measures(self, arm: Estimate, best_mean: float) -> bool:
        return (arm.width == 0) | (arm.mean < best_mean)


class _VarianceAware(IndexPolicy):
    monotone = needs_bounds = True

    def level(self, t: float) -> float:
        return math.sqrt(log_samples(t))


class UcbTuned(_VarianceAware):
    """Auer, Cesa-Bianchi and Fischer's UCB1-Tuned, whose bonus follows each arm's variance."""

    formula = "m + √((ln t / n)·min(¼, V + √(2 ln t / n)))"
    type: Literal["ucb_tuned"] = "ucb_tuned"

    def index(self, arm: Estimate, level: float) -> float:
        radius = level * arm.width
        return arm.mean + radius * math.sqrt(min(0.25, arm.variance + math.sqrt(2) * radius))


class UcbV(_VarianceAware):
    """Audibert, Munos and Szepesvári's UCB-V, from an empirical Bernstein bound."""

    formula = "m + √(2V ln t / n) + 3 ln t / n"
    type: Literal["ucb_v"] = "ucb_v"

    def index(self, arm: Estimate, level: float) -> float:
        radius = level * arm.width
        return arm.mean + radius * (math.sqrt(2 * arm.variance) + 3 * radius)


class Moss(IndexPolicy):
    """Audibert and Bubeck's MOSS, which has the best possible regret in the worst case."""

    formula = "m + √(max(0, ln(t/(Kn))) / n)"
    monotone = True
    type: Literal["moss"] = "moss"
    use_horizon: Flag = False
    """Put the number of samples in a whole run in place of t."""

    def prepare(self, facts: Facts) -> None:
        self._arms, self._least_t = facts.arms, float(facts.steps * facts.plays * self.use_horizon)

    def speed(self, facts: Facts) -> Speed:
        return Speed(arm_nanoseconds=6, has_shortcut=True)

    def level(self, t: float) -> float:
        """An arm's equal share of the samples."""
        return max(t, self._least_t) / self._arms

    def index(self, arm: Estimate, level: float) -> float:
        if arm.count >= level:
            return arm.mean
        return arm.mean + arm.width * math.sqrt(math.log(level / arm.count))
