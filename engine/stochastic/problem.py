"""A stochastic problem, as users write it."""

from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from engine.arms.parametric import Prior
from engine.arms.spec import Arms, TraceArm
from engine.spec.errors import SpecError
from engine.spec.schema import Count, Entry, Model, Natural, NonNegative, Real


class Change(Model):
    at: Count
    """How many ticks pass before the change."""
    arms: Arms
    """The arms from then on, as many as before."""


class StochasticProblem(Entry):
    """Arms with unknown rewards, which a policy learns by using or measuring them."""

    formula = "regret per tick: (μ* − μ_k)/N while using arm k, and μ*/N while measuring"
    type: Literal["stochastic"] = "stochastic"
    arms: Arms
    """The arms. A bare number is a Bernoulli arm."""
    use_duration: Count = 1
    """N, the ticks that a use takes. A measure takes one, so 1 is the classical bandit."""
    plays: Count = 1
    """How many arms are used at once."""
    switching_cost: NonNegative = 0.0
    """The cost of each arm that enters the used set. The first set is free."""
    measure_cost: NonNegative | None = None
    """Makes a measure a probe beside the traffic: it takes no time, and costs this much."""
    delay: Annotated[
        Annotated[Natural, Tag("<number>")] | Annotated[Prior, Tag("<law>")],
        Discriminator(lambda value: "<law>" if isinstance(value, dict | Entry) else "<number>"),
    ] = 0
    """Ticks from the end of an action until its sample reaches the policy. A law, written as an arm
    is, gives each sample its own, rounded to whole ticks."""
    batch: Count = 1
    """Samples reach the policy only at multiples of this many ticks."""
    changes: list[Change] = []
    """New arms from given ticks on, in time order."""
    period: Count | None = None
    """The first arms and the `changes` repeat every so many ticks, as the days of a week do."""
    reward_range: Annotated[list[Real], Field(min_length=2, max_length=2)] | None = None
    """[low, high], for policies that need bounds. By default [0, 1] or the arms' support."""
    objective: Literal["maximize", "minimize"] = "maximize"
    """Whether samples are gains, or costs such as latency."""

    def dataset_ids(self) -> set[str]:
        phases = (self.arms, *(change.arms for change in self.changes))
        return {arm.dataset for arms in phases for arm in arms if isinstance(arm, TraceArm)}

    @model_validator(mode="after")
    def _check(self) -> Self:
        previous = 0
        if self.reward_range and self.reward_range[0] >= self.reward_range[1]:
            raise SpecError.at("reward_range", detail="Give [low, high], with low below high")
        for number, change in enumerate(self.changes):
            if change.at <= previous:
                detail = f"List changes in time order: this one must come after tick {previous}"
                raise SpecError.at("changes", number, "at", detail=detail)
            previous = change.at
        if self.period and not 0 < previous < self.period:
            raise SpecError.at(
                "period", detail="Give `changes` to repeat, all before the period's end"
            )
        law = self.delay
        if not isinstance(law, int) and (
            law.is_drawn or law.name or law.copies > 1 or law.support()[0] < 0
        ):
            detail = "A delay's law takes plain numbers and is never below 0, as `exponential` is"
            raise SpecError.at("delay", detail=detail)
        return self
