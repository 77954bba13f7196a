"""Arms that draw from a law with one or two parameters, as users write them."""

import math
from functools import cached_property
from itertools import product
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from pydantic import Discriminator, Tag, model_validator

from engine.arms import laws
from engine.spec.errors import SpecError
from engine.spec.schema import (
    MAX_MAGNITUDE,
    Count,
    Distribution,
    Entry,
    Name,
    NonNegative,
    Positive,
    Probability,
    Real,
    Reals,
    normalised,
    one_of,
)

Span = tuple[float, float]

# Continuous laws never give the ends of their support, and spans say so by starting just inside.
_ABOVE_ZERO = 1e-300
ANY: Span = (-MAX_MAGNITUDE, MAX_MAGNITUDE)
POSITIVE: Span = (_ABOVE_ZERO, MAX_MAGNITUDE)

_Drawn = Annotated["Prior", Tag("<drawn>")]
_NUMBER_OR_DRAWN = Discriminator(
    lambda value: "<drawn>" if isinstance(value, dict | Entry) else "<number>"
)
DrawnReal = Annotated[Annotated[Real, Tag("<number>")] | _Drawn, _NUMBER_OR_DRAWN]
DrawnPositive = Annotated[Annotated[Positive, Tag("<number>")] | _Drawn, _NUMBER_OR_DRAWN]
DrawnNonNegative = Annotated[Annotated[NonNegative, Tag("<number>")] | _Drawn, _NUMBER_OR_DRAWN]
DrawnProbability = Annotated[Annotated[Probability, Tag("<number>")] | _Drawn, _NUMBER_OR_DRAWN]


class BaseArm(Entry):
    kind: ClassVar[int]
    sample_nanoseconds: ClassVar[float] = 8
    name: Name | None = None
    """What results call the arm."""
    copies: Count = 1
    """How many such arms there are."""


class ParametricArm(BaseArm):
    """An arm of one or two parameters, each a number or a law that is drawn for each run."""

    domains: ClassVar[dict[str, Span]]

    def expected(self, *parameters: Any) -> Any:
        """The mean at those parameters, which may be arrays."""
        return parameters[0]

    def deviation(self, *parameters: float) -> float:
        raise NotImplementedError

    def support(self) -> Span:
        raise NotImplementedError

    @cached_property
    def parameters(self) -> list[Any]:
        return [getattr(self, name) for name in self.domains]

    @cached_property
    def is_drawn(self) -> bool:
        return not all(isinstance(parameter, float) for parameter in self.parameters)

    @cached_property
    def mean_span(self) -> Span:
        means = [self.expected(*corner) for corner in product(*map(_ends, self.parameters))]
        return min(means), max(means)

    @cached_property
    def largest_deviation(self) -> float:
        return max(self.deviation(*point) for point in product(*map(_likely, self.parameters)))

    @model_validator(mode="after")
    def _check_parameters(self) -> Self:
        for (name, (low, high)), value in zip(self.domains.items(), self.parameters, strict=True):
            if isinstance(value, BaseArm) and (
                value.name or value.copies > 1 or getattr(value, "is_drawn", False)
            ):
                detail = "The law of a drawn parameter takes plain numbers, and no name or copies"
                raise SpecError.at(name, detail=detail)
            if _ends(value)[0] < low or _ends(value)[-1] > high:
                bounds = "above 0" if low == _ABOVE_ZERO else f"between {low:g} and {high:g}"
                detail = (
                    f"`{name}` must always be {bounds}. Give a number or a law that stays there"
                )
                raise SpecError.at(name, detail=detail)
        return self


def _ends(parameter: Any) -> tuple[float, ...]:
    return (parameter,) if isinstance(parameter, float) else parameter.support()


def _likely(parameter: Any) -> tuple[float, ...]:
    """A drawn parameter's mean, and its values three standard deviations to each side."""
    if isinstance(parameter, float):
        return (parameter,)
    (low, high), (mean, _) = parameter.support(), parameter.mean_span
    reach = 3 * parameter.largest_deviation
    return max(low, mean - reach), mean, min(high, mean + reach)


class BernoulliArm(ParametricArm):
    """Pays 1 or 0. A bare number is an arm of this type."""

    kind, sample_nanoseconds = laws.BERNOULLI, 1
    domains = {"p": (0, 1)}
    type: Literal["bernoulli"] = "bernoulli"
    p: DrawnProbability
    """The chance of a 1."""

    def deviation(self, *parameters: float) -> float:
        return math.sqrt(parameters[0] * (1 - parameters[0]))

    def support(self) -> Span:
        return 0.0, 1.0


class GaussianArm(ParametricArm):
    """Pays a normal variate."""

    kind = laws.GAUSSIAN
    domains = {"mean": ANY, "sd": POSITIVE}
    type: Literal["gaussian"] = "gaussian"
    mean: DrawnReal
    """The mean."""
    sd: DrawnPositive = 1.0
    """The standard deviation."""

    def deviation(self, *parameters: float) -> float:
        return parameters[1]

    def support(self) -> Span:
        return ANY


class BetaArm(ParametricArm):
    """Pays a Beta variate, between 0 and 1."""

    formula = "mean α/(α + β)"
    kind, sample_nanoseconds = laws.BETA, 60
    domains = {"alpha": POSITIVE, "beta": POSITIVE}
    type: Literal["beta"] = "beta"
    alpha: DrawnPositive
    """α, the shape that pulls towards 1."""
    beta: DrawnPositive
    """β, the shape that pulls towards 0."""

    def expected(self, *parameters: Any) -> Any:
        return parameters[0] / sum(parameters)

    def deviation(self, *parameters: float) -> float:
        mean = self.expected(*parameters)
        return math.sqrt(mean * (1 - mean) / (sum(parameters) + 1))

    def support(self) -> Span:
        return _ABOVE_ZERO, 1.0


class ExponentialArm(ParametricArm):
    """Pays an exponential variate."""

    kind, sample_nanoseconds = laws.EXPONENTIAL, 15
    domains = {"mean": POSITIVE}
    type: Literal["exponential"] = "exponential"
    mean: DrawnPositive
    """The mean, which is 1 over the rate."""

    def deviation(self, *parameters: float) -> float:
        return parameters[0]

    def support(self) -> Span:
        return POSITIVE


class PoissonArm(ParametricArm):
    """Pays a Poisson count."""

    kind, sample_nanoseconds = laws.POISSON, 60
    domains = {"mean": (0, MAX_MAGNITUDE)}
    type: Literal["poisson"] = "poisson"
    mean: DrawnNonNegative
    """The mean, at most 10¹²."""

    def deviation(self, *parameters: float) -> float:
        return math.sqrt(parameters[0])

    def support(self) -> Span:
        return 0.0, MAX_MAGNITUDE

    @model_validator(mode="after")
    def _check_precision(self) -> Self:
        if _likely(self.mean)[-1] > 1e12:
            raise SpecError.at("mean", detail="Keep the mean below 1e12, or use a gaussian arm")
        return self


class UniformArm(ParametricArm):
    """Pays a uniform variate."""

    kind = laws.UNIFORM
    domains = {"low": ANY, "high": ANY}
    type: Literal["uniform"] = "uniform"
    low: DrawnReal = 0.0
    """The least value."""
    high: DrawnReal = 1.0
    """The greatest value."""

    def expected(self, *parameters: Any) -> Any:
        return sum(parameters) / 2

    def deviation(self, *parameters: float) -> float:
        return (parameters[1] - parameters[0]) / math.sqrt(12)

    def support(self) -> Span:
        low, high = _ends(self.low)[0], _ends(self.high)[-1]
        return (_ABOVE_ZERO if low == 0 < high else low), high

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if _ends(self.low)[-1] > _ends(self.high)[0]:
            raise SpecError.at("high", detail="`high` must never be below `low`")
        return self


class BinomialArm(ParametricArm):
    """Pays the successes of n trials, such as a day's conversions."""

    formula = "mean n·p"
    kind, sample_nanoseconds = laws.BINOMIAL, 400
    domains = {"n": (1, 1e12), "p": (0, 1)}
    type: Literal["binomial"] = "binomial"
    n: Count
    """The trials in one sample."""
    p: DrawnProbability
    """The chance of a success."""

    @cached_property
    def parameters(self) -> list[Any]:
        return [float(self.n), self.p]

    def expected(self, *parameters: Any) -> Any:
        return parameters[0] * parameters[1]

    def deviation(self, *parameters: float) -> float:
        return math.sqrt(self.expected(*parameters) * (1 - parameters[1]))

    def support(self) -> Span:
        return 0.0, float(self.n)


class LognormalArm(ParametricArm):
    """Pays a log-normal variate, such as the value of an order."""

    kind, sample_nanoseconds = laws.LOGNORMAL, 50
    domains = {"mean": POSITIVE, "sd": POSITIVE}
    type: Literal["lognormal"] = "lognormal"
    mean: DrawnPositive
    """The mean of the sample itself, not of its logarithm."""
    sd: DrawnPositive
    """The standard deviation of the sample itself."""

    def deviation(self, *parameters: float) -> float:
        return parameters[1]

    def support(self) -> Span:
        return POSITIVE


class ConstantArm(ParametricArm):
    """Always pays the same."""

    kind = laws.CONSTANT
    domains = {"value": ANY}
    type: Literal["constant"] = "constant"
    value: DrawnReal
    """What it pays."""

    def deviation(self, *parameters: float) -> float:
        return 0.0

    def support(self) -> Span:
        return _ends(self.value)[0], _ends(self.value)[-1]


class DiscreteArm(ParametricArm):
    """Pays one of the listed values."""

    kind, sample_nanoseconds = laws.DISCRETE, 20
    domains = {}
    type: Literal["discrete"] = "discrete"
    values: Reals
    """What it can pay."""
    probabilities: Distribution
    """The chance of each value."""

    def expected(self, *parameters: Any) -> Any:
        return math.fsum(normalised(self.probabilities) * self.values)

    def deviation(self, *parameters: float) -> float:
        squares = (np.array(self.values) - self.expected()) ** 2
        return math.sqrt(math.fsum(normalised(self.probabilities) * squares))

    def support(self) -> Span:
        return min(self.values), max(self.values)

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.values) != len(self.probabilities):
            detail = f"Give one probability for each of the {len(self.values)} values"
            raise SpecError.at("probabilities", detail=detail)
        return self


PARAMETRIC = (
    BernoulliArm,
    GaussianArm,
    BetaArm,
    ExponentialArm,
    PoissonArm,
    UniformArm,
    BinomialArm,
    LognormalArm,
    ConstantArm,
    DiscreteArm,
)
Prior: TypeAlias = one_of(PARAMETRIC)  # type: ignore[valid-type]

for _arm in PARAMETRIC:
    _arm.model_rebuild()
