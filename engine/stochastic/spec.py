"""The spec of a stochastic experiment, and the catalog of what it may hold."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, field_validator

from engine.schema import Count
from engine.spec import BaseSpec, one_policy_of
from engine.stochastic import arms
from engine.stochastic.policies import (
    adversarial,
    baselines,
    bayes_ucb,
    gittins,
    glr,
    greedy,
    kl,
    mli,
    softmax,
    thompson,
    ucb,
)
from engine.stochastic.problem import StochasticProblem

PROBLEMS = (StochasticProblem,)
ARMS = arms.ARMS
POLICIES = (
    ucb.Ucb1,
    ucb.MuUcb1,
    mli.Mli,
    thompson.MuThompson,
    baselines.Uniform,
    baselines.Fixed,
    baselines.ExploreThenCommit,
    greedy.Greedy,
    greedy.EpsilonGreedy,
    softmax.Softmax,
    softmax.Gradient,
    ucb.UcbTuned,
    ucb.UcbV,
    ucb.Moss,
    kl.KlUcb,
    kl.Imed,
    thompson.Thompson,
    bayes_ucb.BayesUcb,
    gittins.Gittins,
    adversarial.Exp3,
    adversarial.TsallisInf,
    glr.GlrKlUcb,
)

AnyPolicy: TypeAlias = one_policy_of(POLICIES)  # type: ignore[valid-type]


class StochasticSpec(BaseSpec):
    """Simulates policies that learn unknown rewards."""

    mode: Literal["simulate"] = "simulate"
    """Only Markov problems can be solved exactly."""
    problem: StochasticProblem
    policies: Annotated[list[AnyPolicy], Field(min_length=1)]
    """What to compare. A bare string is that policy with its defaults."""
    horizon: Count
    """The length of a run, in ticks."""

    @field_validator("mode", mode="before")
    @classmethod
    def _refuse_solving(cls, mode: object) -> object:
        if mode == "solve":
            raise ValueError("Only Markov problems can be solved. Use `simulate`")
        return mode
