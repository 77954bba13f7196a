"""What every policy for unknown rewards is: parameters, a state, and two compiled methods."""

import math
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, ClassVar, NamedTuple, Self

from pydantic import Field, JsonValue, model_validator

from engine.arms.facts import Facts, Scale
from engine.arms.laws import Record
from engine.cases.progress import Progress
from engine.decisions.registry import Decision
from engine.policies.agent import Agent
from engine.spec.base import Policy, as_words
from engine.spec.compiled import Compilable
from engine.spec.errors import SpecError
from engine.spec.schema import Count

# From so many decisions in a batch, it pays to settle their chances once.
LARGE_BATCH = 200


class Speed(NamedTuple):
    """Rough costs, from which chunks are sized."""

    arm_nanoseconds: float = 2.0
    """To score one arm."""
    has_shortcut: bool = False
    explores: float = 0.02
    """The share of steps that a long run spends outside streaks."""
    measures: float = 0
    """How many decisions a run may spend on measures, if they can far outnumber its uses."""
    lane_nanoseconds: float | None = None
    """The same in one of many lanes, if it is not a third of that."""
    rival_nanoseconds: float = 0
    """What each arm that is still in contention adds to a step with shortcuts, if that is much."""
    is_lazy: bool = False
    """Whether it scores arms only while it explores, even with no streaks."""
    grain: int = 1
    """How many runs should share a chunk, to pay for what they have in common."""
    allocates: bool = False
    """Whether it chooses through `agent.allocate` or `agent.take_turns`."""

    @property
    def in_lanes(self) -> float:
        return self.lane_nanoseconds or self.arm_nanoseconds / 3


class LearningPolicy(Policy):
    """What a spec lists. Most are their own compiled form."""

    # What it needs and does. The contract tests check each.
    needs_bounds: ClassVar[bool] = False
    needs_one_play: ClassVar[bool] = False
    may_measure: ClassVar[bool] = False
    learns: ClassVar[bool] = True
    reads_samples: ClassVar[bool] = True
    is_symmetric: ClassVar[bool] = True
    """Whether the order of the arms makes no difference."""
    has_exact_shortcuts: ClassVar[bool] = True
    """Whether its shortcuts keep every decision, and not only their distribution."""
    identifies: ClassVar[bool] = False
    """Whether it keeps sampling the close rivals, so that a stopping rule soon has its answer."""

    decision: Decision | None = None
    """When its runs stop and name a winner, in place of the spec's `decision`."""

    def default_label(self, without: Collection[str] = ()) -> str:
        return super().default_label([*without, "decision"]) + self.decision_label(without)

    def settings(self) -> dict[str, JsonValue]:
        return {name: own for name, own in super().settings().items() if own or name != "decision"}

    def decision_label(self, without: Collection[str]) -> str:
        if not self.decision or "decision" in without:
            return ""
        hidden = {path.removeprefix("decision.") for path in without}
        changed = self.decision.model_dump(mode="json", exclude_defaults=True, exclude=hidden)
        if len(changed.get("looks", ())) > 4:
            changed["looks"] = len(changed["looks"])
        return " ".join([" +", self.decision.type, *as_words(changed)])

    def scores_arms(self) -> bool:
        """Whether it always fills `agent.score` and uses the highest, so that it ranks all arms."""
        return False

    def memory(self) -> tuple[float, float]:
        """How many of the latest steps count, and the factor by which each step ages a sample."""
        return math.inf, 1.0

    def prepared(self, facts: Facts) -> StochasticPolicy:
        """What runs in that problem, with its state."""
        raise NotImplementedError


class StochasticPolicy(LearningPolicy, Compilable):
    """`choose`, `learn` and the methods that they call are compiled, and may not allocate.

    There `self` has the parameters that are plain numbers, and the state that `prepare` sets.
    """

    needs_no_sums: ClassVar[bool] = False
    """Whether its lanes read only each arm's `mean` and `width`. A subclass must say so again."""

    def prepare(self, facts: Facts) -> None:
        """Set the state with which each run starts: numbers and arrays, named with an underscore.

        Raise `SpecError` for a problem that the policy cannot serve.
        """

    def tabulate(self, facts: Facts, progress: Progress) -> None:
        """Fill shared arrays that take a while. Unlike `prepare`, only workers call it."""

    def choose(self, agent: Agent) -> int:
        raise NotImplementedError

    def learn(self, agent: Agent, arm: int, signal: float, probability: float) -> None:
        """Called after each sample is counted, for a policy that needs more than sums."""

    def is_vectorised(self, facts: Facts) -> bool:
        """Whether many runs can share `self`, and `score_lanes` is all there is to its choice."""
        return False

    def score_lanes(self, agent: Agent) -> None:
        """Fill `agent.score` for many runs side by side."""
        raise NotImplementedError

    def learn_lanes(self, agent: Agent, samples: Record) -> None:
        """`learn`, for each lane's `column` and `signal`."""
        raise NotImplementedError

    def signal_scale(self, facts: Facts) -> Scale:
        return facts.bounded_scale() if self.needs_bounds else facts.range_scale()

    def speed(self, facts: Facts) -> Speed:
        return Speed()

    def may_skip(self) -> bool:
        """Whether its shortcuts hold with these parameters."""
        return True

    def prepared(self, facts: Facts) -> StochasticPolicy:
        if self.decision:
            raise SpecError.at("decision", detail="Only `stochastic` problems take a decision")
        if facts.plays > 1 and (self.needs_one_play or self.may_measure):
            detail = f"`{self.type}` acts on one arm at a time. Set `plays` to 1, or use `thompson`"
            raise SpecError.at(detail=detail)
        is_loss = facts.measure_cost is not None or (facts.sign > 0 and facts.best_mean_is_positive)
        if self.may_measure and not is_loss:
            cause = "lower is better" if facts.sign < 0 else "the best mean may not be positive"
            detail = (
                f"`{self.type}` measures, which gains nothing, and that is no loss when {cause}. "
                "Set the problem's `measure_cost`, or use a policy that never measures"
            )
            raise SpecError.at(detail=detail)
        self.signal_scale(facts)
        copy = self.model_copy()
        copy.prepare(facts)
        return copy

    def explaining(self) -> AbstractContextManager[None]:
        """Around its runs, to add details to an error, which compiled code cannot."""
        return nullcontext()


class ForgetfulPolicy(LearningPolicy):
    window: Count | None = None
    """Count only the samples of this many latest steps."""
    forgetting: Annotated[float, Field(strict=True, gt=0, le=1)] | None = None
    """Multiply the weight of every arm's samples by this at each step."""

    @model_validator(mode="after")
    def _check_one_way(self) -> Self:
        if self.window and self.forgetting:
            raise SpecError.at("forgetting", detail="Give `window` or `forgetting`, not both")
        return self

    def memory(self) -> tuple[float, float]:
        return self.window or math.inf, self.forgetting or 1.0
