"""Beta and normal posteriors of an arm's mean, on the scale of signals.

Both add a prior's count and total to the arm's own. Normal ones are in units of the noise.
"""

import math
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from engine.draws import Key
from engine.faults import SpecError
from engine.jit import step
from engine.schema import Entry, Floats, Positive, Real, one_of
from engine.stochastic import variates
from engine.stochastic.agent import COUNT, TOTAL
from engine.stochastic.laws import GAUSSIAN, Record
from engine.stochastic.policies.base import StochasticPolicy, unit_scale
from engine.stochastic.rule import Choose, Rule, Speed
from engine.stochastic.world import World

_IS_BETA, _PRIOR_COUNT, _PRIOR_TOTAL, OWN_SETTING = range(4)

_Shape = Annotated[float, Field(strict=True, ge=1e-6, le=1e9)]


class BetaBelief(Entry):
    """A Beta prior on the mean, as a share of the reward range."""

    type: Literal["beta"] = "beta"
    alpha: _Shape = 1.0
    beta: _Shape = 1.0


class GaussianBelief(Entry):
    """A normal prior on the mean, in the arms' units. It is flat without `sd`."""

    type: Literal["gaussian"] = "gaussian"
    mean: Real = 0.0
    sd: Positive | None = None

    @model_validator(mode="after")
    def _check_spread(self) -> Self:
        if self.mean and self.sd is None:
            raise SpecError.at("sd", detail="Give an `sd`: without one the prior is flat")
        return self


Belief: TypeAlias = one_of((BetaBelief, GaussianBelief))  # type: ignore[valid-type]


class BayesianPolicy(StochasticPolicy):
    prior: Belief | None = None
    """`beta` (`alpha`, `beta`) or `gaussian` (`mean`, `sd`). By default Beta(1, 1) for bounded
    rewards, which a coin flip turns into 0 or 1, and else flat, with each arm tried once first."""
    noise_sd: Positive | None = None
    """The standard deviation of samples under a normal prior. By default the arms' largest."""

    def belief(self, world: World) -> BetaBelief | GaussianBelief:
        is_normal = self.noise_sd or world.kinds == {GAUSSIAN} or world.bounds is None
        return self.prior or (GaussianBelief() if is_normal else BetaBelief())

    def bayesian_rule(self, world: World, choose: Choose, speed: Speed, memory: int) -> Rule:
        prior = self.belief(world)
        if isinstance(prior, GaussianBelief):
            scale = unit_scale(world, self.noise_sd or world.largest_sd)
            count = min(1 / abs(scale.factor) / prior.sd, 1e20) ** 2 if prior.sd else 0
            settings = (False, count, count * scale.signal(prior.mean))
        elif self.noise_sd:
            raise SpecError.at("noise_sd", detail="A Beta prior has no `noise_sd`. Remove one")
        else:
            scale = self.bounded_scale(world, flips=True)
            settings = (
                True,
                prior.alpha + prior.beta,
                prior.alpha if world.sign > 0 else prior.beta,
            )
        return Rule(choose, scale, settings, speed, memory=memory)


@step
def is_beta(agent: Record) -> bool:
    return bool(agent.settings[_IS_BETA])


@step
def with_prior(agent: Record, count: float, total: float) -> tuple[float, float]:
    return count + agent.settings[_PRIOR_COUNT], total + agent.settings[_PRIOR_TOTAL]


@step
def posterior(agent: Record, table: Floats, arm: int) -> tuple[float, float]:
    """A count and a total: α + β and α, or the precision and the mean times the precision."""
    return with_prior(agent, table[COUNT, arm], table[TOTAL, arm])


@step
def draw(agent: Record, count: float, total: float, key: Key) -> float:
    if is_beta(agent):
        return variates.beta(total, count - total, key)
    return total / count + variates.normal(key) / math.sqrt(count) if count > 0 else math.inf


@step
def deviation(agent: Record, count: float, total: float) -> float:
    if is_beta(agent):
        return math.sqrt(total * (count - total) / (count + 1)) / count
    return 1 / math.sqrt(count)


@step
def peak(agent: Record, count: float, total: float) -> tuple[float, float]:
    """The weight and mode of a posterior, or a weight of 0 if its density is not log-concave."""
    if not is_beta(agent):
        return count, total / count
    return (count - 2, (total - 1) / (count - 2)) if 1 <= total <= count - 1 else (0.0, 0.0)


@step
def _floor(target: float, count: float, extra_count: float, extra_total: float) -> float:
    return target + max(target * extra_count - extra_total, 0.0) / max(count, 1.0) + 1e-12


@step
def floor_for_mean(agent: Record, count: float, mean: float) -> float:
    """A sample mean that keeps the posterior's mean this high, from `count` samples on."""
    prior_count, prior_total = with_prior(agent, 0.0, 0.0)
    return _floor(mean, count, prior_count, prior_total) if mean > -math.inf else mean


@step
def floor_for_mode(agent: Record, count: float, mode: float) -> float:
    """A sample mean that keeps the posterior's mode this high, from `count` samples on."""
    prior_count, prior_total = with_prior(agent, -2.0 * is_beta(agent), -1.0 * is_beta(agent))
    return _floor(mode, count, prior_count, prior_total)


@step
def log_density_and_slope(
    agent: Record, weight: float, mode: float, x: float
) -> tuple[float, float]:
    if not is_beta(agent):
        return (math.log(weight / math.tau) - weight * (x - mode) ** 2) / 2, weight * (mode - x)
    if not 0 < x < 1:
        return -math.inf, 0.0
    wins, losses = weight * mode, weight * (1 - mode)
    log_norm = math.lgamma(weight + 2) - math.lgamma(wins + 1) - math.lgamma(losses + 1)
    log_density = log_norm + wins * math.log(x) + losses * math.log1p(-x)
    return log_density, weight * (mode - x) / (x * (1 - x))
