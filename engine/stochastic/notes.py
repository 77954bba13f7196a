"""What a reader of a stochastic case's results must know, to draw the right conclusion."""

from collections.abc import Iterator

import numpy as np

from engine.arms.facts import Scale
from engine.arms.laws import CHAIN, DISCRETE, TRACE, Records, draw_parameter
from engine.arms.parametric import Span
from engine.arms.traces import arm_differences, file_notes
from engine.metrics.results import CaseResult, Note
from engine.spec.base import copy_names
from engine.spec.schema import Floats
from engine.stochastic.environment import Environment

_DRAWS = 2_000_000


def describe(result: CaseResult, environment: Environment, runs: int, scales: list[Scale]) -> None:
    """Add what follows from the arms, and from each policy's scale."""
    result.arm_names = copy_names((name, arm.copies) for arm, _, name, _ in environment.listed)
    result.regret_definition = regret_definition(environment)
    result.arm_differences = arm_differences(environment.listed, environment.sign)
    result.notes += [*file_notes(environment.listed), *trace_notes(environment, runs)]
    pairs = zip(result.policies, scales, strict=True)
    if clipped := [policy for policy, scale in pairs if scale.clips]:
        notes = list(clipping_notes(environment, result.arm_names))
        for policy in clipped:
            policy.notes += notes


def regret_definition(environment: Environment) -> str:
    problem = environment.problem
    best = "best arm" if problem.plays == 1 else f"{problem.plays} best arms"
    clauses = [
        ("regret on the run's path" if environment.has_paths else "pseudo-regret")
        + f" against always using the {best}"
        + (" of each moment" if problem.changes else ""),
        f"where best means the {'highest' if problem.objective == 'maximize' else 'lowest'} mean",
    ]
    if problem.use_duration > 1:
        at_start = ", fixed when it starts" if problem.changes else ""
        clauses.append(f"with one gain for each use of {problem.use_duration} ticks{at_start}")
    if problem.switching_cost:
        clauses.append(f"plus {problem.switching_cost:g} for each switch")
    if problem.measure_cost is not None:
        clauses.append(f"plus {problem.measure_cost:g} for each measure")
    if environment.has_paths:
        clauses.append("so it is negative for a policy that profits from good spells")
    return ", ".join(clauses)


def trace_notes(environment: Environment, runs: int) -> Iterator[Note]:
    traces = environment.laws[environment.laws["kind"] == TRACE]
    starts = traces["first"][traces["second"] == 0]
    if len(starts) and starts.min() < runs:
        message = (
            f"The {runs:,} runs have only {starts.min():,.0f} rows to start from, so they repeat "
            "one another, and errors and intervals say nothing about other stretches of time. "
            "Set `block` on the trace arms to resample them."
        )
        yield Note(code="few_trace_starts", message=message)
    if len(traces) and environment.facts.bounds and not environment.problem.reward_range:
        message = (
            "Policies that need bounds take the range {:g} to {:g}. The wider it is, the longer "
            "they explore."
        ).format(*environment.facts.bounds)
        yield Note(code="reward_range", message=message)


def clipping_notes(environment: Environment, names: list[str]) -> Iterator[Note]:
    """For the policies that see samples clipped to `reward_range`."""
    bounds = environment.facts.bounds
    assert bounds
    message = "Samples outside `reward_range` reach this policy clipped to it."
    yield Note(code="clipped_samples", message=message)
    draws = min(100_000, max(100, _DRAWS // environment.laws.size))
    for laws in environment.typical_laws:
        clipped = [
            _clipped_mean(laws[arm : arm + 1], environment.data, bounds, draws)
            for arm in range(environment.arms)
        ]
        means, errors = np.array(clipped).T
        is_best = laws["best"] == 1
        at_least, at_most = (
            environment.sign * means - 3 * errors,
            environment.sign * means + 3 * errors,
        )
        rival = np.where(is_best, -np.inf, at_least).argmax()
        # Of the arms that tie for the last play, the policy needs only enough to fill the plays.
        best = np.argsort(np.where(is_best, -at_most, np.inf))[environment.problem.plays - 1]
        if not is_best[rival] and at_least[rival] > at_most[best]:
            message = (
                f"Clipping changes which arm is best. To this policy `{names[rival]}` looks better "
                f"than `{names[best]}`, at {means[rival]:.4g} against {means[best]:.4g}, but their "
                f"true means are {laws['mean'][rival]:.4g} and {laws['mean'][best]:.4g}. "
                "Widen `reward_range`, or remove it."
            )
            yield Note(code="clipping_changes_best_arm", message=message)
            return


def _clipped_mean(law: Records, data: Floats, bounds: Span, draws: int) -> tuple[float, float]:
    """With its standard error, which is 0 for an arm whose values are listed."""
    kind, start, size = law[["kind", "start", "size"]].item()
    if kind in (TRACE, CHAIN, DISCRETE):
        cumulative = data[start + size : start + 2 * size]
        shares = None if kind == TRACE else np.diff(cumulative, prepend=0)
        return float(np.average(data[start : start + size].clip(*bounds), weights=shares)), 0.0
    samples = np.empty((1, draws))
    draw_parameter(law, data, 0, 0, 0, samples)
    samples = samples.clip(*bounds)
    return float(samples.mean()), float(samples.std() / np.sqrt(draws))
