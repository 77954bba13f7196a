"""The spec of an experiment on a Markov problem, and the policies that it may list."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from engine.faults import SpecError
from engine.markov.problems import (
    PRIORS,
    UNDISCOUNTED,
    BayesianProblem,
    FiniteProblem,
    RestedProblem,
    RestlessProblem,
    SearchProblem,
    SuperprocessProblem,
    TaxProblem,
)
from engine.schema import Count, Flag, Model, one_of
from engine.spec import BaseSpec, Policy, one_policy_of


class GittinsRule(Policy):
    """Play the arms with the highest Gittins indices."""

    formula = "ν(s) = max over stopping times τ ≥ 1 of E Σ_{t<τ} βᵗ r_t / E Σ_{t<τ} βᵗ"
    type: Literal["gittins"] = "gittins"
    ignore_arrivals: Flag = False
    """Use the plain index even though arms arrive. It is then not optimal."""


class SwitchingIndexRule(Policy):
    """Asawa and Teneketzis' heuristic: arms in play keep their Gittins index, and the others
    are charged the switching cost once."""

    formula = "ν_c(s) = max over τ ≥ 1 of (E Σ_{t<τ} βᵗ r_t − c) / E Σ_{t<τ} βᵗ"
    type: Literal["switching_index"] = "switching_index"


class WhittleRule(Policy):
    """Play the arms with the highest Whittle indices. Every arm must be indexable."""

    formula = "W(s) = the price of a play at which playing and resting in s are equally good"
    type: Literal["whittle"] = "whittle"


class MyopicRule(Policy):
    """Take the action that pays most in this step, net of switching costs."""

    formula = "argmax_a r(s, a)"
    type: Literal["myopic"] = "myopic"


class LookaheadRule(Policy):
    """Take the first action of the best plan for the next few steps, net of switching costs."""

    formula = "argmax_a Q_T(s, a), where Q_k = r + β·P·max_a Q_{k−1} and Q_0 = 0"
    type: Literal["lookahead"] = "lookahead"
    steps: Count = 2
    """T, the length of the plan. One step is the myopic policy."""


class OptimalRule(Policy):
    """The optimal policy, from dynamic programming on all arms together."""

    formula = "argmax_a Q*(s, a)"
    type: Literal["optimal"] = "optimal"


class RoundRobinRule(Policy):
    """Play the arms in turn, each with its first control."""

    formula = "arms t·m, …, t·m + m − 1 (mod K) at step t, for m plays"
    type: Literal["round_robin"] = "round_robin"


class UniformRule(Policy):
    """Play arms, and their controls, drawn uniformly at random in each step."""

    formula = "each set of m arms has the chance 1 / C(K, m)"
    type: Literal["uniform"] = "uniform"


PROBLEMS = (
    RestedProblem,
    RestlessProblem,
    SuperprocessProblem,
    TaxProblem,
    SearchProblem,
    BayesianProblem,
)
ARMS = PRIORS
POLICIES = (
    GittinsRule,
    SwitchingIndexRule,
    WhittleRule,
    MyopicRule,
    LookaheadRule,
    OptimalRule,
    RoundRobinRule,
    UniformRule,
)

if TYPE_CHECKING:
    MarkovProblem = FiniteProblem | SearchProblem | BayesianProblem
    MarkovPolicy = Policy
else:
    MarkovProblem = one_of(PROBLEMS)
    MarkovPolicy = one_policy_of(POLICIES)


class Method(Model):
    index: Literal["offline", "online"] = "offline"
    """Gittins indices by ranking all states at once, or by one restart problem for each state."""
    optimum: Literal["auto", "value_iteration", "policy_iteration"] = "auto"
    """How to find the optimum over an infinite horizon. A finite one takes backward induction."""


class MarkovSpec(BaseSpec):
    """An experiment on arms whose dynamics, or priors, are known."""

    mode: Literal["simulate", "solve"] = "simulate"
    """`solve` gives exact answers and samples nothing."""
    method: Method = Method()
    """Which algorithms to use."""
    problem: MarkovProblem
    policies: list[MarkovPolicy] = Field(default=[])
    """The policies to simulate, or to value exactly."""
    horizon: Count | None = None
    """Steps to simulate. In solve mode it is optional, and makes the objective finite."""

    @property
    def objective_horizon(self) -> int | None:
        """A simulation's horizon only cuts its series short, and leaves the objective infinite."""
        return self.horizon if self.mode == "solve" else None

    @model_validator(mode="after")
    def _sums_converge(self) -> Self:
        if self.problem.discount == 1 and not self.objective_horizon:
            detail = "With a discount of 1 the sum of rewards has no end. " + UNDISCOUNTED
            raise SpecError.at("problem", "discount", detail=detail)
        return self

    @model_validator(mode="after")
    def _fits_the_mode(self) -> Self:
        if self.mode == "solve":
            return self
        if isinstance(self.problem, BayesianProblem):
            detail = (
                "Set `mode` to `solve`. To simulate learning, use a `stochastic` problem with "
                "drawn parameters"
            )
            raise SpecError.at("mode", detail=detail)
        for field in ("policies", "horizon"):
            if not getattr(self, field):
                detail = f"A simulation needs `{field}`. Add it, or set `mode` to `solve`"
                raise SpecError.at(field, detail=detail)
        return self
