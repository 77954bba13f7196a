"""The choices that a reader makes about a chart."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from engine.metrics.results import CaseResult, PolicyResult
from engine.spec.schema import MAX_INTEGER, suggest
from service.outline import Outline

MAX_PANELS = 24
DEFAULT_PANELS = 12

Scale = Literal["linear", "log"]
Position = Annotated[int, Field(ge=0)]


class ChartError(ValueError):
    """The results cannot be drawn that way. The message says why."""


class View(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    case: list[Position] = Field(default=[], max_length=MAX_PANELS)
    """The cases to draw, counted from 0. By default the first 12."""
    policy: list[str] = []
    """The labels of the policies to draw. By default all."""
    x: Scale = "linear"
    y: Scale = "linear"
    until: int | None = Field(default=None, ge=1, le=MAX_INTEGER)
    """The last tick to draw."""
    band: Literal["ci95", "quantiles", "none"] = "ci95"
    """The 95% confidence interval of the mean, or the 5th to 95th percentile of runs."""
    bound: bool = False
    """Whether to draw the asymptotic bound."""
    against: str | None = None
    """The swept path on the x axis. By default the first."""
    baseline: str | None = None
    """The label of the policy to overtake. By default the first."""
    width: int = Field(default=960, ge=240, le=4000)
    """The pixels available, which decide how many panels share a row."""
    tooltips: bool = False
    """Whether curves show their values under the pointer."""
    partial: bool = False
    """Answer with the runs so far if it is running or was cancelled."""

    def case_numbers(self, outline: Outline) -> list[int]:
        count = len(outline.cases)
        if self.case and max(self.case) >= count:
            where = " in the partial results" * outline.is_partial
            raise ChartError(
                f"There is no case {max(self.case)}{where}. Count from 0 to {count - 1}"
            )
        return list(dict.fromkeys(self.case) or range(min(count, DEFAULT_PANELS)))

    def cases(self, outline: Outline) -> Iterator[CaseResult]:
        return (outline.cases[number] for number in self.case_numbers(outline))

    def policy_names(self, outline: Outline) -> list[str]:
        for name in self.policy:
            check_choice("policy", name, outline.policy_names)
        return [name for name in outline.policy_names if name in self.policy or not self.policy]

    def policies(self, outline: Outline, case: CaseResult) -> dict[str, PolicyResult]:
        every = outline.policies(case).items()
        return {name: policy for name, policy in every if name in self.policy or not self.policy}


def check_choice(kind: str, name: str, names: list[str]) -> str:
    if name not in names:
        raise ChartError(f"These results have no {kind} `{name}`. {suggest(name, names)}")
    return name
