"""A problem made ready to run: the laws of its arms, and the facts that policies may know."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arms.chains import stationary_distribution
from engine.arms.facts import Facts
from engine.arms.laws import LAW, TRACE, Records, draw_parameter, sampler_of
from engine.arms.parametric import (
    BaseArm,
    BernoulliArm,
    BinomialArm,
    DiscreteArm,
    ParametricArm,
    Span,
)
from engine.arms.spec import ChainArm, TraceArm
from engine.arms.traces import ListedArm, listed_arms
from engine.data.dataset import LoadDataset
from engine.data.series import Series
from engine.numerics.structs import BoundMethod
from engine.spec.errors import Path, SpecError
from engine.spec.limits import Limits
from engine.spec.schema import MAX_MAGNITUDE, Floats, normalised
from engine.stochastic.problem import StochasticProblem

# The most moves of chains in one use, which cannot be interrupted.
_LONGEST_CATCH_UP = 50_000_000
# Below this, squares of rewards come too close to what a double can hold.
_SMALLEST_REWARDS = 1e-80


class _ArmFacts(NamedTuple):
    law: tuple[float, ...]  # kind, first, second, start and size
    means: Span  # the two differ if parameters are drawn
    support: Span
    sd: float


class _DrawnArm(NamedTuple):
    phase: int
    first_copy: int
    arm: ParametricArm
    priors: list[Records | None]


class Environment:
    """A phase is the time between two changes."""

    def __init__(
        self,
        problem: StochasticProblem,
        horizon: int,
        load_dataset: LoadDataset,
        limits: Limits,
        plays_field: str = "plays",
    ) -> None:
        self.problem, self.horizon = problem, horizon
        self.sign = 1 if problem.objective == "maximize" else -1
        self._limits = limits
        self._tables: list[Floats] = [np.zeros(1)]
        self._table_size = 1
        self._columns: dict[int, _ArmFacts] = {}
        self._drawn: list[_DrawnArm] = []

        self.listed = listed_arms(problem.arms, ("problem", "arms"), load_dataset)
        self.arms = _count(self.listed)
        if problem.plays > self.arms:
            detail = f"There are only {self.arms} arms. Ask for fewer {plays_field}"
            raise SpecError.at("problem", plays_field, detail=detail)
        phases = [(0, self.listed)]
        for number, change in enumerate(problem.changes):
            path = ("problem", "changes", number, "arms")
            phases.append((change.at, listed_arms(change.arms, path, load_dataset)))
            if _count(phases[-1][1]) != self.arms:
                detail = f"A change replaces every arm. Give {self.arms}, copies included"
                raise SpecError.at(*path, detail=detail)
        # A sweep of the horizon may end before some changes.
        phases = [phase for phase in phases if phase[0] < horizon]
        limits.check("arms", self.arms, "problem", "arms")
        starts, laps = (
            np.array([since for since, _ in phases]),
            -(-horizon // (problem.period or horizon)),
        )
        limits.check("memory_bytes", 4 * LAW.itemsize * self.arms * len(phases) * laps, "problem")
        starts = (starts + (problem.period or 0) * np.arange(laps)[:, np.newaxis]).ravel()
        self._starts = starts[starts < horizon]
        self.phase_ends = np.r_[self._starts[1:], horizon]
        self.laws = np.zeros((len(phases), self.arms), LAW)
        facts = [self._add_phase(number, *phase) for number, phase in enumerate(phases)]
        self._share_trace_starts()
        delay = problem.delay
        self.delay_law: Records = np.zeros(0, LAW) if isinstance(delay, int) else self._prior(delay)
        self.data = np.concatenate(self._tables)

        every = [arm for phase in facts for arm in phase]
        kinds = frozenset(listed.arm.type for _, arms in phases for listed in arms)
        self.sample_nanoseconds = max(
            own.arm.sample_nanoseconds for _, arms in phases for own in arms
        )
        self.has_paths, self.is_drawn = bool(kinds & {"trace", "chain"}), bool(self._drawn)
        self._support = min(arm.support[0] for arm in every), max(arm.support[1] for arm in every)
        self._largest_sd = max(arm.sd for arm in every)
        self._rank(self.laws)
        self.typical_laws = self._drawn_laws(0, 0, 1)[0]
        self._check_precision()
        best = self.sign * float((self.sign * self.typical_laws[0]["mean"]).max())
        pairs = ((own.arm, own.series) for _, arms in phases for own in arms)
        self.facts = Facts(
            arms=self.arms,
            horizon=horizon,
            kinds=kinds,
            support=self._support,
            bounds=self._bounds(every),
            largest_sd=self._largest_sd,
            sign=self.sign,
            plays=problem.plays,
            use_duration=problem.use_duration,
            origin=best if abs(best) > 1000 * self._largest_sd > 0 else 0.0,
            batch=problem.batch,
            is_delayed=problem.delay != 0 or problem.batch > 1,
            trials=max(trials) if len(trials := {_trials(*pair) for pair in pairs}) == 1 else 0,
            measure_cost=problem.measure_cost,
            best_mean_is_positive=all(any(arm.means[0] > 0 for arm in arms) for arms in facts),
        )

    def laws_of_runs(
        self, seed: int, first_run: int, runs: int, copied: int | None = None
    ) -> Records:
        """Laws as [run, phase, arm], with one row for all runs unless parameters are drawn.

        With `copied`, every arm is a copy of that one.
        """
        laws = self._drawn_laws(seed, first_run, runs)
        if copied is not None:
            self._rank(laws := laws.take([copied] * self.arms, axis=2))
        if len(self._starts) > len(self.laws):
            laws = laws.take(np.arange(len(self._starts)), axis=1, mode="wrap")
            laws["since"] = self._starts[:, np.newaxis]
        return laws

    def sampler(self) -> BoundMethod:
        return sampler_of(self.laws, self.delay_law)

    @cached_property
    def rivals(self) -> float:
        """How many arms contend with the best at a typical step, each for 60·(sd/gap)² steps."""
        gaps, plays = np.sort(self.typical_laws["gap"]), self.problem.plays
        behind = gaps[:, plays:] - gaps[:, plays - 1 : plays]
        blurred = self.facts.largest_sd * math.sqrt(60 / self.facts.steps) + 1e-300
        return float(((blurred / np.maximum(behind, blurred)) ** 2).sum(axis=1).max())

    def true_means(self, laws: Records) -> tuple[Floats, Floats]:
        """Each arm's mean over the horizon and its gap to the best, as [run or 1, arm]."""
        shares = (self.phase_ends - self._starts) / self.horizon
        means, gaps = (np.einsum("rpk,p->rk", laws[name], shares) for name in ("mean", "gap"))
        rounding = 1e-12 * gaps.max()
        gaps -= gaps.min(axis=1, keepdims=True)
        return means, np.where(gaps > rounding, gaps, 0)

    def _drawn_laws(self, seed: int, first_run: int, runs: int) -> Records:
        if not self._drawn:
            return self.laws[np.newaxis]
        laws = np.repeat(self.laws[np.newaxis], runs, axis=0)
        for phase, first, arm, priors in self._drawn:
            copies = laws[:, phase, first : first + arm.copies]
            fields = ("first", "second")[: len(priors)]
            for number, prior in enumerate(priors):
                if prior is not None:
                    values, slot = np.empty(copies.shape), 2 * (phase * self.arms + first) + number
                    draw_parameter(prior, self.data, seed, first_run, slot, values)
                    low, high = list(arm.domains.values())[number]
                    copies[fields[number]] = values.clip(low, high)
            copies["mean"] = arm.expected(*(copies[field] for field in fields))
        self._rank(laws)
        return laws

    def _rank(self, laws: Records) -> None:
        worth = self.sign * laws["mean"]
        best = np.sort(worth)[..., -self.problem.plays :]
        # Means that differ only by rounding are equal.
        rounding = np.minimum(1e-14 * np.abs(best[..., :1]), 1e-9 * self._largest_sd)
        worth, best = (
            np.where(np.abs(means - best[..., :1]) <= rounding, best[..., :1], means)
            for means in (worth, best)
        )
        # Differences come first, so that large means cancel before they are rounded.
        cutoff = best[..., :1]
        laws["gap"] = (best - cutoff).mean(axis=-1, keepdims=True) + (cutoff - worth)
        laws["best"] = worth >= cutoff
        if self.has_paths or len(self.phase_ends) > 1:
            laws["ranked"] = np.argsort(-worth, kind="stable")

    def _check_precision(self) -> None:
        means = np.sort(self.sign * self.typical_laws["mean"])
        ends = [abs(end) for end in self._support if abs(end) < MAX_MAGNITUDE]
        if 0 < (size := max(np.abs(means).max(), self._largest_sd, *ends)) < _SMALLEST_REWARDS:
            detail = f"Rewards of about {size:.0e} are too small to compute with. Scale them up"
            raise SpecError.at("problem", "arms", detail=detail)
        if (plays := self.problem.plays) < self.arms:
            for next_best, best in means[:, -plays - 1 :][:, :2].tolist():
                spacing = math.ulp(best)
                if 0 < self._largest_sd < 16 * spacing and best - next_best < 1000 * spacing:
                    detail = (
                        f"Near {self.sign * best:.3g} numbers lie {spacing:.2g} apart, which is "
                        "too coarse to tell these arms apart. Subtract their common offset"
                    )
                    raise SpecError.at("problem", "arms", detail=detail)

    def _add_phase(self, phase: int, since: int, arms: list[ListedArm]) -> list[_ArmFacts]:
        facts, first = [], 0
        for arm, path, _, series in arms:
            if isinstance(arm, TraceArm) and series:
                facts.append(self._trace(arm, series.values, path))
            else:
                facts.append(self._facts(arm, path))
            if isinstance(arm, ParametricArm) and arm.is_drawn:
                priors = [self._prior(parameter) for parameter in arm.parameters]
                self._drawn.append(_DrawnArm(phase, first, arm, priors))
            first += arm.copies
        laws = np.array([(*arm.law, since, arm.means[0], 0, 0, 0) for arm in facts], LAW)
        self.laws[phase] = laws.repeat([listed.arm.copies for listed in arms])
        return facts

    def _prior(self, parameter: float | ParametricArm) -> Records | None:
        if isinstance(parameter, ParametricArm):
            return np.array([(*self._parametric(parameter).law, 0, 0, 0, 0, 0)], LAW)
        return None

    def _facts(self, arm: BaseArm, path: Path) -> _ArmFacts:
        if isinstance(arm, ChainArm):
            return self._chain(arm, path)
        assert isinstance(arm, ParametricArm)
        return self._parametric(arm)

    def _parametric(self, arm: ParametricArm) -> _ArmFacts:
        numbers = [value if isinstance(value, float) else 0 for value in arm.parameters]
        place = (0, 0)
        if isinstance(arm, DiscreteArm):
            place = self._store(np.array(arm.values), normalised(arm.probabilities))
        law = (arm.kind, *(*numbers, 0, 0)[:2], *place)
        return _ArmFacts(law, arm.mean_span, arm.support(), arm.largest_deviation)

    def _chain(self, arm: ChainArm, path: Path) -> _ArmFacts:
        self._limits.check("states", len(arm.rewards), *path, "transitions")
        if min(self.problem.use_duration, self.horizon) * self.arms > _LONGEST_CATCH_UP:
            detail = (
                f"Chains move every tick. Keep this times the arms within {_LONGEST_CATCH_UP:,}"
            )
            raise SpecError.at("problem", "use_duration", detail=detail)
        rewards, transitions = np.array(arm.rewards), normalised(arm.transitions)
        try:
            shares = stationary_distribution(transitions)
        except ValueError as error:
            raise SpecError.at(*path, "transitions", detail=str(error)) from None
        law = (arm.kind, 0, 0, *self._store(rewards, shares, transitions))
        return _table_facts(law, rewards, shares)

    def _trace(self, arm: TraceArm, values: Floats, path: Path) -> _ArmFacts:
        rows = len(values)
        if arm.block and arm.block > rows:
            raise SpecError.at(*path, "block", detail=f"Keep blocks within the {rows:,} rows")
        starts = rows if arm.wrap or arm.block else rows - self.horizon + 1
        if starts < 1:
            detail = (
                f"The trace has {rows:,} rows, too few for a horizon of {self.horizon:,}. "
                "Set `wrap` to true, resample with `block`, or shorten the horizon by far"
            )
            raise SpecError.at(*path, detail=detail)
        if (key := hash(values.tobytes())) not in self._columns:
            self._columns[key] = _table_facts(self._store(values), values, None)
        facts = self._columns[key]
        return facts._replace(law=(arm.kind, starts, arm.block or 0, *facts.law))

    def _share_trace_starts(self) -> None:
        """Columns that are equally long start from the same row, even if only some may wrap."""
        if self._columns:
            in_order = (self.laws["kind"] == TRACE) & (self.laws["second"] == 0)
            for rows in np.unique(self.laws["size"][in_order]):
                together = in_order & (self.laws["size"] == rows)
                self.laws["first"][together] = self.laws["first"][together].min()

    def _store(self, values: Floats, *distributions: Floats) -> tuple[int, int]:
        start = self._table_size
        for table in (values, *(rows.cumsum(axis=-1).ravel() for rows in distributions)):
            self._tables.append(table)
            self._table_size += len(table)
        return start, len(values)

    def _bounds(self, arms: list[_ArmFacts]) -> Span | None:
        if self.problem.reward_range:
            low, high = self.problem.reward_range
            for least, most in (arm.means for arm in arms):
                if most < low or least > high:
                    detail = f"An arm's mean, {least:g}, lies outside this range. Widen it"
                    raise SpecError.at("problem", "reward_range", detail=detail)
            return low, high
        low, high = self._support
        if low >= 0 and high <= 1:
            return 0.0, 1.0
        return (low, high) if max(-low, high) < MAX_MAGNITUDE else None


def _trials(arm: BaseArm, series: Series | None) -> int:
    """How many trials a sample counts the successes of, or 0."""
    if isinstance(arm, BinomialArm):
        return arm.n
    return int(
        isinstance(arm, BernoulliArm) or bool(series and np.isin(series.values, (0, 1)).all())
    )


def _count(arms: list[ListedArm]) -> int:
    return sum(listed.arm.copies for listed in arms)


def _table_facts(law: tuple[float, ...], values: Floats, shares: Floats | None) -> _ArmFacts:
    mean = float(np.average(values, weights=shares))
    sd = math.sqrt(np.average((values - mean) ** 2, weights=shares))
    return _ArmFacts(law, (mean, mean), (float(values.min()), float(values.max())), sd)
