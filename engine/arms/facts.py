"""What a policy may know of a problem before it starts, and the scales on which it sees samples."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from engine.numerics.divergences import DIVERGENCES
from engine.spec.errors import SpecError


class Scale(NamedTuple):
    """How a sample becomes a signal, for which higher is always better."""

    origin: float
    factor: float
    clips: bool = False  # to [0, 1]
    flips: bool = False  # a coin, to give 0 or 1

    def signal(self, sample: float) -> float:
        return (sample - self.origin) * self.factor

    def sums_of_binary(self, ones: float, count: int) -> tuple[float, float]:
        """The sum and the sum of squares of the signals of so many 0s and 1s."""
        one, zero = self.signal(1.0), self.signal(0.0)
        return ones * one + (count - ones) * zero, ones * one**2 + (count - ones) * zero**2


@dataclass(frozen=True)
class Facts:
    arms: int
    horizon: int
    kinds: frozenset[str]
    """The types of the arms."""
    support: tuple[float, float]
    bounds: tuple[float, float] | None
    """The reward range, if there is one."""
    largest_sd: float
    sign: int = 1
    """−1 where lower is better."""
    plays: int = 1
    use_duration: int = 1
    origin: float = 0.0
    """Where to count samples from, so that a large offset does not drown their sums."""
    best_mean_is_positive: bool = True
    batch: int = 1
    is_delayed: bool = False
    """Whether a sample may arrive after the next decision."""
    trials: int = 0
    """If every sample counts the successes of equally many trials, how many. Otherwise 0."""
    measure_cost: float | None = None
    is_trial: bool = False
    """Whether a stopping rule watches the run."""

    @property
    def steps(self) -> int:
        """How many uses fit in the horizon."""
        return math.ceil(self.horizon / self.use_duration)

    def unit_scale(self, unit: float = 1.0) -> Scale:
        """Samples as multiples of `unit`, from an origin that the policy must not care about."""
        return Scale(self.origin, self.sign / max(unit or 1.0, 1e-100))

    def range_scale(self) -> Scale:
        """Samples as shares of the reward range or, with none, in the largest deviations."""
        if self.bounds is None:
            return self.unit_scale(self.largest_sd)
        low, high = self.bounds
        return self.unit_scale(high - low)._replace(origin=float(low if self.sign > 0 else high))

    def is_binary(self, scale: Scale) -> bool:
        """Whether all samples are 0 or 1, and are their own signals."""
        return self.kinds == {"bernoulli"} and scale[:2] == (0, 1)

    def bounded_scale(self) -> Scale:
        """Signals within [0, 1]."""
        if self.bounds is None:
            detail = "This policy needs bounded rewards here, and these arms have no bounds"
            raise SpecError.at(detail=f"{detail}. Set the problem's `reward_range`, or use `ucb1`")
        clips = self.support[0] < self.bounds[0] or self.support[1] > self.bounds[1]
        return self.range_scale()._replace(clips=clips)

    def trial_scale(self) -> Scale:
        """The share of a sample's trials that went well."""
        return Scale(0.0 if self.sign > 0 else float(self.trials), self.sign / self.trials)

    def divergence_name(self) -> str:
        if len(self.kinds) == 1 and self.kinds <= set(DIVERGENCES):
            return min(self.kinds)
        return "bernoulli" if self.bounds else "gaussian"

    def divergence_scale(self, name: str) -> Scale:
        if name == "bernoulli":
            return self.bounded_scale()
        if name == "gaussian":
            return self.unit_scale(self.largest_sd)
        if self.support[0] < 0:
            detail = "These arms can pay less than 0, which this divergence rules out"
            raise SpecError.at("divergence", detail=f"{detail}. Leave it unset")
        return self.unit_scale(1 if name == "poisson" else self.largest_sd)._replace(origin=0.0)
