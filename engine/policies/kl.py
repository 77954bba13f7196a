"""Policies that weigh the evidence against an arm by a Kullback–Leibler divergence.

kl-UCB: arXiv:1102.2490. IMED: Honda and Takemura, JMLR 16:3721–3756.
"""

import math
from typing import Literal

from engine.arms.facts import Facts, Scale
from engine.numerics.divergences import (
    BERNOULLI_KL,
    EXPONENTIAL_KL,
    Divergence,
    confidence_bound,
)
from engine.policies.agent import LONGEST_STREAK, Agent, Estimate
from engine.policies.base import ForgetfulPolicy, Speed
from engine.policies.bounds import raised
from engine.policies.index import IndexPolicy, log_samples
from engine.spec.schema import NonNegative


class DivergencePolicy(IndexPolicy):
    divergence: Literal["bernoulli", "gaussian", "poisson", "exponential"] | None = None
    """By default the arms' own type; else `bernoulli` if rewards are bounded, or `gaussian`."""

    def signal_scale(self, facts: Facts) -> Scale:
        return facts.divergence_scale(self.divergence or facts.divergence_name())

    def prepare(self, facts: Facts) -> None:
        self._family = Divergence.of(self.divergence or facts.divergence_name(), facts.sign)

    def index(self, arm: Estimate, level: float) -> float:
        """The largest q with n·kl(m, q) ≤ level."""
        return confidence_bound(self._family.family, arm.mean, level / arm.count, self._family.sign)


class KlUcb(DivergencePolicy, ForgetfulPolicy):
    """Garivier and Cappé's kl-UCB, which reaches Lai and Robbins' bound."""

    formula = "the largest q with n·kl(m, q) ≤ ln t + c·max(0, ln ln t)"
    monotone = True
    type: Literal["kl_ucb"] = "kl_ucb"
    c: NonNegative = 0.0
    """The proof needs 3; the authors advise 0."""

    def speed(self, facts: Facts) -> Speed:
        return Speed(arm_nanoseconds=70, has_shortcut=True, explores=0.005)

    def level(self, t: float) -> float:
        log_t = log_samples(t)
        return log_t + self.c * math.log(log_t) if self.c and log_t > 1 else log_t

    def at_least(self, arm: Estimate, level: float, later_level: float, later: float) -> float:
        """Where the divergence is convex in q, the index is concave in the level."""
        if self._family.family == EXPONENTIAL_KL or arm.width == 0:
            return -math.inf
        chord = arm.mean + (later - arm.mean) * level / later_level
        if self._family.family != BERNOULLI_KL or not chord > arm.mean:
            return chord
        return max(chord, later - (later_level - level) * self._slope(arm, chord))

    def at_most(self, arm: Estimate, level: float, later_level: float, later: float) -> float:
        if self._family.family != BERNOULLI_KL or not arm.mean < later < 1:
            return later
        return later - (later_level - level) * self._slope(arm, later)

    def _slope(self, arm: Estimate, q: float) -> float:
        """Of a Bernoulli index in the level, where the index is q. It falls as q rises."""
        return q * (1 - q) / (arm.count * (q - arm.mean))


class Imed(DivergencePolicy):
    """Honda and Takemura's IMED. With several plays, m* is the lowest of as many best means."""

    formula = "the lowest n·kl(m, m*) + ln n"
    type: Literal["imed"] = "imed"

    def speed(self, facts: Facts) -> Speed:
        return Speed(arm_nanoseconds=25, has_shortcut=True, explores=0.005)

    def index(self, arm: Estimate, level: float) -> float:
        """Its level is m*."""
        distance = self._family.kl(arm.mean, level) if arm.mean < level else 0.0
        return -arm.count * distance - math.log(arm.count)

    def choose(self, agent: Agent) -> int:
        if not agent.shortcuts:
            return self.highest_of_all(agent)
        # Scores fall as the best mean rises, so those at a slightly lower one are bounds.
        bounds, (leader, best, runner_up) = self._bounds, self.ranked_means(agent)
        renew = not -math.inf < bounds.level <= best or bounds.is_loose(agent)
        renew |= agent.decisions == 0
        if renew:
            bounds.adapt_span(agent)
            bounds.level = best - math.sqrt(bounds.span) / (1 + agent.count[leader])
        bounds.keep(self, agent, renew)
        arm, score, rival = bounds.contest(self, agent, best)
        if arm == leader and score > rival:
            agent.steps = int(min(math.exp(-rival) - agent.count[arm], LONGEST_STREAK))
            agent.floor = raised(max(bounds.level, runner_up))
        return arm

    def highest_of_all(self, agent: Agent) -> int:
        for arm in range(agent.arms):
            agent.score[arm] = agent.mean_or(arm, -math.inf)
        for _ in range(agent.plays):
            arm = agent.highest()
            agent.score[arm] = math.nan
        best_mean = agent.mean_or(arm, -math.inf)
        for arm in range(agent.arms):
            agent.score[arm] = self.score(agent.estimate(arm), best_mean)
        return agent.highest()
