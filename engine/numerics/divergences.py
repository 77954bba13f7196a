"""Kullback–Leibler divergences between arms of one family, and their confidence bounds."""

import math
from typing import NamedTuple, Self

from engine.numerics.jit import jit_inline, jit_outline

DIVERGENCES = ("bernoulli", "gaussian", "poisson", "exponential")
BERNOULLI_KL, GAUSSIAN_KL, POISSON_KL, EXPONENTIAL_KL = range(len(DIVERGENCES))
_TOLERANCE = 1e-12


@jit_inline
def _poisson(p: float, q: float) -> float:
    if p <= 0:
        return q - p
    if q <= 0:
        return math.inf
    # The first form keeps its digits when the means are close.
    return q - p - p * (math.log1p((q - p) / p) if p / 2 < q < 2 * p else math.log(q) - math.log(p))


@jit_outline
def divergence(family: int, p: float, q: float) -> float:
    """kl(p, q), between the arms with those means. Gaussian arms have unit variance."""
    if family == BERNOULLI_KL:
        return _poisson(p, q) + _poisson(1 - p, 1 - q)
    if family == POISSON_KL:
        return _poisson(p, q)
    if family == EXPONENTIAL_KL:
        return _poisson(q, p) / q if q > 0 else math.inf
    return (p - q) ** 2 / 2


@jit_outline
def confidence_bound(family: int, mean: float, budget: float, sign: float) -> float:
    """The highest signal q with kl(mean, q) ≤ budget.

    Poisson and exponential signals are negative, with `sign` −1, when lower is better.
    """
    if family == BERNOULLI_KL:
        return _bernoulli_bound(min(max(mean, 0.0), 1.0), budget)
    if family == GAUSSIAN_KL:
        return mean + math.sqrt(2 * budget)
    size = sign * mean
    if size <= 0:
        return budget if family == POISSON_KL and sign > 0 else 0.0
    if family == POISSON_KL:
        return mean * math.exp(_log_ratio(budget / size, sign))
    return mean * math.exp(-_log_ratio(budget, -sign))


@jit_inline
def _bernoulli_bound(p: float, budget: float) -> float:
    """Halley's method, from the root of (q − p)² = 2·budget·V, with V at ⅔ of the way to q."""
    if p == 0:
        return -math.expm1(-budget)
    if p == 1 or budget == 0:
        return p
    curve, tilt = 1 + budget * (8 / 9), budget * (1 - 2 * p) * (2 / 3)
    q = p + (tilt + math.sqrt(tilt * tilt + 2 * budget * p * (1 - p) * curve)) / curve
    if not 1 - q > 0.3 * (1 - p):
        # Near 1, the term of the failures is nearly all of the divergence.
        q = min(1 - (1 - p) * math.exp((p * math.log(p) - budget) / (1 - p)), q)
    for _ in range(60):
        # Very near p, the start is closer than rounding would let a step come.
        if not p + 1e-4 * p * (1 - p) < q < 1:
            break
        wins, losses = p / q, (1 - p) / (1 - q)
        excess, slope = p * math.log(wins) + (1 - p) * math.log(losses) - budget, losses - wins
        bend = losses / (1 - q) + wins / q
        correction = excess * slope / max(slope * slope - excess * bend / 2, slope * slope / 2)
        q -= correction
        # The error left is about this correction cubed, over the squared distance to an end.
        if abs(correction) ** 3 < _TOLERANCE * min(q - p, 1 - q) ** 2:
            break
    return q


@jit_inline
def _log_ratio(budget: float, side: float) -> float:
    """The root of eˣ − 1 − x = budget that has the sign of `side`, by Newton's method."""
    reach = math.sqrt(2 * budget)
    if reach < 1e-8:
        return side * reach
    x = math.log1p(budget + reach) if side > 0 else -budget - min(reach, 1.0)
    for _ in range(60):
        slope = math.expm1(x)
        correction = (slope - x - budget) / slope
        x -= correction
        if correction * correction < _TOLERANCE * min(abs(x), 1.0):
            break
    return x


class Divergence(NamedTuple):
    """Of one family of arms, between means on the scale of signals."""

    family: int
    sign: float

    @classmethod
    def of(cls, name: str, sign: int) -> Self:
        return cls(DIVERGENCES.index(name), float(sign))

    def kl(self, mean: float, other: float) -> float:
        if self.family == BERNOULLI_KL:
            return divergence(BERNOULLI_KL, min(max(mean, 0.0), 1.0), min(max(other, 0.0), 1.0))
        return divergence(self.family, self.sign * mean, self.sign * other)

    def evidence(self, count: float, mean: float, other_count: float, other: float) -> float:
        """The log-likelihood ratio against two arms having one mean."""
        pooled = (count * mean + other_count * other) / (count + other_count)
        return (
            0.0
            if mean == other
            else count * self.kl(mean, pooled) + other_count * self.kl(other, pooled)
        )

    def interior(self, mean: float) -> float:
        """The nearest mean from which every divergence is finite."""
        if self.family == BERNOULLI_KL:
            return min(max(mean, 1e-9), 1 - 1e-9)
        return mean if self.family == GAUSSIAN_KL else self.sign * max(self.sign * mean, 1e-9)
