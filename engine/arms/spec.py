"""Arms that follow a path, and the union of all arms as users write them."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from engine.arms import laws
from engine.arms.parametric import PARAMETRIC, BaseArm
from engine.data.series import Gaps, Where
from engine.spec.errors import SpecError
from engine.spec.schema import (
    Count,
    Flag,
    Name,
    Probability,
    Reals,
    Transitions,
    one_of,
)


class ChainArm(BaseArm):
    """A Markov chain that starts in equilibrium and moves every tick, used or not."""

    formula = "μ is the stationary mean"
    kind = laws.CHAIN
    type: Literal["chain"] = "chain"
    transitions: Transitions
    """Row i holds the chances of moving from state i to each state."""
    rewards: Reals
    """What each state pays."""

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.rewards) != len(self.transitions):
            detail = f"Give one reward for each of the {len(self.transitions)} states"
            raise SpecError.at("rewards", detail=detail)
        return self


class TraceArm(BaseArm):
    """Replays a column of measurements, a row a tick, from a random row that columns share."""

    formula = "μ is the column's mean"
    kind = laws.TRACE
    type: Literal["trace"] = "trace"
    dataset: Name
    """The id of an uploaded dataset."""
    column: Name
    """The column's header."""
    by: Name | None = None
    """Stand for one arm for each value of this column, named by it, in sorted order."""
    where: Where = {}
    """Take only the rows with these values, as in `{"site": "north"}`. A list allows several."""
    gaps: Gaps | None = None
    """What an empty cell, a word such as `timeout` or a missing row is worth: a number, or
    `"hold"` for the value before it. Required if there is one."""
    pool: Flag = False
    """Read the rows as one series, though another column seems to tell several apart."""
    wrap: Flag = False
    """Go on from the first row after the last, so that the horizon need not fit."""
    block: Count | None = None
    """Resample blocks of this many consecutive rows, in place of one pass in time order. With
    1, each arm draws from all its own rows, as a log of visitors needs."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.wrap and self.block:
            raise SpecError.at("block", detail="Blocks already wrap. Give `wrap` or `block`")
        return self


ARMS = (*PARAMETRIC, ChainArm, TraceArm)


def _bare_number(value: object) -> dict[str, object] | None:
    if not isinstance(value, int | float):
        return None
    if value < 0 or value > 1:
        raise ValueError(
            "A bare number is a Bernoulli arm's chance, from 0 to 1. For other rewards give an "
            "object with a `type`, such as `gaussian` or `constant`"
        )
    return {"type": "bernoulli", "p": value}


Arm: TypeAlias = one_of(ARMS, Probability, _bare_number)  # type: ignore[valid-type]
Arms = Annotated[list[Arm], Field(min_length=1)]
