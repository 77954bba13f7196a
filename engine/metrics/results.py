"""What an experiment reports. Series line up with `t`, and what has no meaning is null."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, JsonValue


class Result(BaseModel):
    model_config = ConfigDict(
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


# The code of a note by which a case says that its regret must not be read alone.
NOT_RANKED = "designs_not_ranked"


class Note(Result):
    code: str
    message: str


class MeanSeries(Result):
    mean: list[float]
    stderr: list[float] | None
    """Null for a single run."""


class RegretSeries(MeanSeries):
    """Means and errors use every run; the quantiles use the first 1,000."""

    q05: list[float]
    median: list[float]
    q95: list[float]


class FinalRegret(Result):
    """Regret at the horizon, over every run."""

    mean: float
    stderr: float | None
    sd: float | None
    median: float
    max: float


class SearchPlan(Result):
    """The first steps of a search, for as long as the target stays hidden."""

    cells: list[list[int]] | None
    """The cells searched in each step. Null for a random policy."""
    modes: list[list[int]] | None
    """The mode of each of those looks."""
    found: list[float]
    """The chance of having found the target after each step."""


class Variant(Result):
    of: str
    """What the policies of one `vary` are called together."""
    values: dict[str, JsonValue]


class PolicyResult(Result):
    """A family may add fields of its own, which the catalog lists as `metrics`."""

    model_config = ConfigDict(extra="allow")

    label: str
    type: str | None = None
    """Null, like `parameters`, in results that release 0.1.0 stored."""
    parameters: dict[str, JsonValue] | None = None
    """All of them as they ran, with defaults and swept values."""
    variant: Variant | None = None
    """For a policy that `vary` made, its values."""
    runs: int | None = None
    """How many the figures are of. Null if solved, and in results that release 0.1.0 stored."""
    value: float | None = None
    """The exact value from the start states, for Markov problems."""
    gap: float | None = None
    """What the policy loses against the optimum, exactly."""
    regret: RegretSeries | None = None
    reward: MeanSeries | None = None
    """Cumulative gain, in the arms' units."""
    best_arm_rate: list[float] | None = None
    """The share of runs that act on a best arm in that tick."""
    found: list[float] | None = None
    """For a search, the chance of having found the target by that tick."""
    plan: SearchPlan | None = None
    """For a search, where the policy looks first."""
    final_regret: FinalRegret | None = None
    uses: list[float] | None = None
    """The mean number of uses of each arm."""
    measures: list[float] | None = None
    """The mean number of measures of each arm."""
    notes: list[Note] = []

    def read(self, path: Sequence[str]) -> Any:
        """What lies at that path, or None."""
        node: Any = self
        for key in path:
            node = node.get(key) if isinstance(node, dict) else getattr(node, key, None)
        return node


class Crossing(Result):
    t: int
    leader: str
    """The policy whose mean regret is lower from `t` on."""


class Comparison(Result):
    a: str
    b: str
    difference: float
    """a's final regret minus b's, paired by run, unless the ranking goes `by` something else."""
    ci95: tuple[float, float] | None
    """Student's interval for the difference. Null for a single run."""
    p_value: float | None = None
    """Of the paired t-test, with Holm's correction over the case's pairs. Null for a single run."""
    clear: bool | None = None
    """Whether `p_value` is below 0.05. Null in results that release 0.1.0 stored."""
    crossings: list[Crossing]


class ArmDifference(Result):
    """Two resampled arms, judged by the log's own rows. More runs don't make it surer."""

    a: str
    """The arm with the best mean."""
    b: str
    difference: float
    """a's mean minus b's."""
    ci95: tuple[float, float]
    rows: tuple[int, int]
    p_value: float
    """With Bonferroni's correction over all pairs of arms."""
    clear: bool


class Ranking(Result):
    order: list[str]
    """The labels, best first: by final regret or, in solve mode, by exact value."""
    tied: list[str]
    """Those that are not clearly worse than the first, itself included."""
    by: str = "regret"
    """What the order and the comparisons go by."""
    lower_is_better: bool = True


class IndexRule(Result):
    optimal: bool
    """Whether the index rule is proved optimal for this problem."""
    reason: str


class ArmSolution(Result):
    """One listed arm, which stands for all its copies. Indices are rewards per step."""

    name: str
    index: list[float] | float | None = None
    """One for each state, or one for a Bayesian prior or a cell of a search."""
    index_error: float | None = None
    """For a Bayesian prior, how far `index` and `table` may be from the true values."""
    order: list[int] | None = None
    """The states from the highest index down."""
    switching_index: list[float] | None = None
    """The index of each state while the arm is not in play."""
    plain_index: list[float] | None = None
    """Where arms arrive, the Gittins index that ignores them."""
    indexable: bool | None = None
    """For a restless arm, whether it has Whittle indices."""
    dominant_control: int | list[int] | None = None
    """For a superprocess, the control that is best whatever the other arms pay, or one for each
    state if they differ. Null if there is none."""
    controls: list[int] | None = None
    """For a superprocess, the control that the index rule uses in each state."""
    table: list[list[float]] | list[float] | None = None
    """For a Beta prior, the index after s successes and f failures, at `[s][f]`. For a normal
    prior, the index after n samples that leave its mean unchanged, at `[n]`."""
    notes: list[Note] = []


class Solution(Result):
    optimal_value: float | None = None
    """From the start states. Null, with a note, where the problem is too large to solve."""
    optimal_value_error: float | None = None
    """A bound on the error of `optimal_value`, rounding aside."""
    method: str | None = None
    """How `optimal_value` was found."""
    lower_is_better: bool = False
    """Whether values and `reward` are costs."""
    relaxation_bound: float | None = None
    """No policy does better: the optimum if the number of plays need only hold on average."""
    horizon_bound: float | None = None
    """No policy's expected total over the `horizon` is better: the optimum over those steps if
    each step's number of plays need only hold in expectation."""
    index_rule: IndexRule
    separated: bool | None = None
    """For several plays, whether the indices pass the separation test."""
    arms: list[ArmSolution]
    arrivals: list[ArmSolution] = []
    """The arms that may arrive."""


class CaseResult(Result):
    parameters: dict[str, JsonValue] = {}
    """The swept values of this case."""
    arm_names: list[str] = []
    """One for each arm and copy, in the order of `uses` and `measures`."""
    regret_definition: str | None = None
    t: list[int] | None = None
    asymptotic_bound: list[float] | None = None
    solution: Solution | None = None
    policies: list[PolicyResult]
    comparisons: list[Comparison] = []
    ranking: Ranking | None = None
    answer: str | None = None
    """What the case shows, in words, where a ranking does not say it."""
    arm_differences: list[ArmDifference] = []
    """For traces with `block` 1."""
    notes: list[Note] = []


class Action(Result):
    """A family may add fields of its own."""

    model_config = ConfigDict(extra="allow")

    t: int
    """Ticks that had passed when the action began."""
    arm: int
    measure: bool
    """Whether the arm was measured rather than used."""
    sample: float
    regret: float
    """What this action adds to the run's regret."""
    state: int | None = None
    """For a Markov arm, the state in which it was played."""
    control: int | None = None
    """For a superprocess or a search, the control or mode that was used."""


class Replay(Result):
    """A page of one run's actions."""

    label: str
    actions: list[Action]
    next_offset: int | None
    """Where the next page starts. Null on the last."""
