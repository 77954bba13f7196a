"""Refusals of specs whose fields are each valid, but too large or meaningless together."""

from collections.abc import Callable, Iterator

from engine.faults import SpecError
from engine.limits import Limits
from engine.markov.model import arriving, play_options
from engine.markov.problems import (
    BayesianProblem,
    FiniteProblem,
    RestedProblem,
    RestlessProblem,
    SearchProblem,
)
from engine.markov.spec import (
    GittinsRule,
    LookaheadRule,
    MarkovSpec,
    SwitchingIndexRule,
    WhittleRule,
)
from engine.results import Note
from engine.spec import Policy

# An index of a posterior looks about 20/(1 − β) plays ahead.
MAX_BAYESIAN_DISCOUNT = 0.9999


def check_problem(spec: MarkovSpec, limits: Limits) -> None:
    problem = spec.problem
    if isinstance(problem, SearchProblem):
        limits.check("arms", len(problem.prior), "problem", "prior")
        limits.check("states", len(problem.movement or ()), "problem", "movement")
    else:
        limits.check("arms", sum(arm.copies for arm in problem.arms), "problem", "arms")
        if isinstance(problem, BayesianProblem):
            _check_bayesian(problem, spec.horizon)
            limits.check("result_values", problem.table_values(), "problem", "table_depth")
        else:
            _check_finite(problem, limits)
    check_policies(spec, lambda policy: _misfit(policy, spec))


def check_policies(spec: MarkovSpec, objection: Callable[[Policy], str | None]) -> None:
    for number, policy in enumerate(spec.policies):
        if detail := objection(policy):
            raise SpecError.at("policies", number, detail=detail)


def _check_finite(problem: FiniteProblem, limits: Limits) -> None:
    for number, arm in enumerate(problem.arms):
        limits.check("states", arm.states, "problem", "arms", number)
    for number, (arm, _) in enumerate(arriving(problem)):
        limits.check("states", arm.states, "problem", "arrivals", number, "arm")
        limits.check("arms", arm.copies, "problem", "arrivals", number, "arm", "copies")
    options, arms = play_options(problem), sum(arm.copies for arm in problem.arms)
    if options.plays > arms:
        detail = f"There are only {arms} arms to play. Add arms, or play fewer at once"
        raise SpecError.at("problem", "plays", detail=detail)
    if arriving(problem) and (options.plays > 1 or options.switching_cost):
        detail = "Arrivals need one play and no switching cost. Remove them, or those fields"
        raise SpecError.at("problem", "arrivals", detail=detail)


def _check_bayesian(problem: BayesianProblem, horizon: int | None) -> None:
    if problem.discount is None and horizon is None:
        detail = "Give a `discount` for Gittins indices, or a `horizon` for the Bayes-optimal value"
        raise SpecError.at("problem", "discount", detail=detail)
    if problem.discount in (None, 1) and problem.table_depth is not None:
        detail = "A table of Gittins indices needs a `discount` below 1"
        raise SpecError.at("problem", "table_depth", detail=detail)
    if MAX_BAYESIAN_DISCOUNT < (problem.discount or 0) < 1:
        detail = f"Indices of priors need a discount of at most {MAX_BAYESIAN_DISCOUNT}"
        raise SpecError.at("problem", "discount", detail=detail)


def _misfit(policy: Policy, spec: MarkovSpec) -> str | None:
    problem = spec.problem
    if isinstance(problem, RestlessProblem) and isinstance(policy, WhittleRule):
        return None
    by_index = isinstance(policy, GittinsRule | SwitchingIndexRule | WhittleRule)
    if by_index and problem.discount in (None, 1):
        other = "whittle" if isinstance(problem, RestlessProblem) else "myopic"
        return f"`{policy.type}` needs a `discount` below 1. Give one, or use `{other}`"
    if isinstance(problem, SearchProblem) and problem.movement and isinstance(policy, WhittleRule):
        return "A moving target couples the cells, so they have no Whittle index. Use `gittins`"
    plans_ahead = isinstance(policy, LookaheadRule) and policy.steps > 1
    if isinstance(problem, BayesianProblem) and plans_ahead:
        return "Priors take no `lookahead` beyond one step. Use `myopic` or `optimal`"
    return None


def idle_fields(spec: MarkovSpec) -> Iterator[Note]:
    """Notes on what was asked for but has no effect, as may happen in some cases of a sweep."""
    problem = spec.problem
    fixed_method = isinstance(problem, RestlessProblem | SearchProblem | BayesianProblem)
    if spec.method.index == "online" and (fixed_method or getattr(problem, "arrivals", None)):
        message = "The online method is for rested arms without arrivals, and was not used."
        yield Note(code="method_unused", message=message)
    has_terminal = isinstance(problem, RestedProblem) and any(
        arm.terminal_rewards for arm in problem.arms
    )
    if has_terminal and not spec.objective_horizon:
        message = "Terminal rewards count only in solve mode with a `horizon`, so here they do not."
        yield Note(code="terminal_rewards_unused", message=message)
