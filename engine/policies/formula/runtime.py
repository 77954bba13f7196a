"""What runs a formula: the rule of choice around its expressions, and the functions they call."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, cast

import numpy as np

from engine.arms.facts import Facts, Scale
from engine.numerics.divergences import BERNOULLI_KL, GAUSSIAN_KL, confidence_bound, divergence
from engine.numerics.draws import Key
from engine.numerics.jit import AuthorError, jit_inline, jit_outline
from engine.numerics.variates import beta, gamma
from engine.policies.agent import COIN, Agent
from engine.policies.base import Speed
from engine.policies.index import IndexPolicy
from engine.policies.weights import Weights

# An infinite score stays below that of an arm that goes first.
_HIGHEST = sys.float_info.max
PARTS = ("index", "epsilon", "measure", "update")
INDEX, EPSILON, MEASURE, UPDATE = range(len(PARTS))
_FAULT = ("part", "tick", "arm", "n", "mean", "variance", "total", "t")


class NanError(AuthorError):
    pass


@jit_inline
def least(a: float, b: float) -> float:
    """Unlike `min`, it never hides a NaN."""
    return a if a < b or math.isnan(a) else b


@jit_inline
def greatest(a: float, b: float) -> float:
    return a if a > b or math.isnan(a) else b


@jit_inline
def checked_beta(a: float, b: float, key: Key) -> float:
    return beta(a, b, key) if 0 < a < 1e100 and 0 < b < 1e100 else math.nan


@jit_inline
def checked_gamma(shape: float, key: Key) -> float:
    return gamma(shape, key) if 0 < shape < 1e100 else math.nan


class CompiledFormula(IndexPolicy):
    """Each shape of formula has a subclass, which defines the first four methods and the traits."""

    is_softmax: ClassVar[bool]
    explores: ClassVar[bool]
    forgets: ClassVar[bool]
    reads_best_mean: ClassVar[bool]
    reads_probability: ClassVar[bool]
    is_local: ClassVar[bool]
    """Whether an arm's score changes only with its own samples."""
    runs_in_lanes: ClassVar[bool]
    shared = ("_fault", "_faulty_state")

    spec: Any
    arms: float
    horizon: float
    use_duration: float
    first_samples: float

    def index_at(self, agent: Agent, arm: int, t: float, tick: float, best: float) -> float:
        raise NotImplementedError

    epsilon_at: ClassVar[Any] = index_at
    measure_at: ClassVar[Any] = index_at

    def update(self, agent: Agent, arm: int, best: float, sample: float, chance: float) -> bool:
        """Says whether the new state holds no NaN, and else leaves the old one."""
        raise NotImplementedError

    def prepare(self, facts: Facts) -> None:
        starts = np.array(list(self.spec.state.values()), float)
        self._state = np.outer(starts, np.ones(facts.arms))  # [variable, arm]
        self._received, self._sampled_at = np.zeros((2, facts.arms))
        self._weights, self._is_trying = Weights(facts.arms), True
        is_share = self.signal_scale(facts) == facts.range_scale() and facts.bounds
        self._family = BERNOULLI_KL if is_share else GAUSSIAN_KL
        self._fault, self._faulty_state = np.zeros(len(_FAULT)), starts.copy()
        self._updates = 0

    def signal_scale(self, facts: Facts) -> Scale:
        return Scale(0.0, float(facts.sign)) if self.spec.scale == "raw" else facts.range_scale()

    def speed(self, facts: Facts) -> Speed:
        return Speed(self.spec.arm_nanoseconds())

    def memory(self) -> tuple[float, float]:
        return cast(tuple[float, float], self.spec.memory())

    def is_vectorised(self, facts: Facts) -> bool:
        return self.runs_in_lanes

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except NanError:
            values = dict(zip(_FAULT, self._fault.tolist(), strict=True))
            part, tick = PARTS[int(values.pop("part"))], int(values.pop("tick"))
            values |= zip(self.spec.state, self._faulty_state.tolist(), strict=True)
            listed = ", ".join(
                f"{name} = {x:g}" for name, x in (values | self.spec.parameters).items()
            )
            text = getattr(self.spec, part)
            raise AuthorError(
                f"The {part} `{text}` is NaN at tick {tick:,}, with {listed}"
            ) from None

    def kl(self, p: float, q: float) -> float:
        if self._family == BERNOULLI_KL:
            p, q = least(greatest(p, 0.0), 1.0), least(greatest(q, 0.0), 1.0)
        return math.nan if math.isnan(p + q) else divergence(self._family, p, q)

    def kl_upper(self, mean: float, level: float) -> float:
        if math.isnan(mean) or not level >= 0:
            return math.nan
        return confidence_bound(self._family, mean, level, 1.0)

    @jit_outline
    def fail(self, agent: Agent, part: int, column: int) -> None:
        mean, count, _, variance, _ = agent.estimate(column)
        arm = column * agent.arms // len(agent.score)
        values = 1.0 * part, 1.0 * agent.tick, 1.0 * arm, count, mean, variance, agent.total[column]
        for place, value in enumerate(values):
            self._fault[place] = value
        self._fault[-1] = agent.samples
        for variable in range(len(self._state)):
            self._faulty_state[variable] = self._state[variable, arm]
        raise NanError("A formula is NaN")

    def best_mean(self, agent: Agent) -> float:
        best = -math.inf
        for arm in range(agent.arms if self.reads_best_mean else 0):
            best = max(best, agent.mean_or(arm, -math.inf))
        return best if best > -math.inf else 0.0

    def score_all(self, agent: Agent) -> None:
        t, tick, best, scores = agent.samples, 1.0 * agent.tick, self.best_mean(agent), agent.score
        counts, first, nans = self._received if self.forgets else agent.count, 0, 0
        for column in range(len(scores)):
            score = self.index_at(agent, column, t, tick, best)
            score = _HIGHEST if score > _HIGHEST else -_HIGHEST if score < -_HIGHEST else score
            is_first = counts[column] < self.first_samples
            scores[column] = math.inf if is_first else score
            first, nans = first + is_first, nans + (math.isnan(score) & (not is_first))
        if nans:
            self.check_scores(agent)
        self._is_trying = first > 0

    @jit_outline
    def check_scores(self, agent: Agent) -> None:
        """No score matters while the arms that go first fill the plays, so a NaN then goes last."""
        lanes = len(agent.keys)
        for lane in range(lanes):
            first, faulty = 0, -1
            for column in range(lane, len(agent.score), lanes):
                first += agent.score[column] == math.inf
                if math.isnan(agent.score[column]):
                    agent.score[column], faulty = -math.inf, column if faulty < 0 else faulty
            if faulty >= 0 and first < agent.plays:
                self.fail(agent, INDEX, faulty)

    def choose(self, agent: Agent) -> int:
        weights, t, tick = self._weights, agent.samples, 1.0 * agent.tick
        if self.is_softmax and self.is_local and not self._is_trying and agent.plays == 1:
            for number in range(agent.changes):
                arm = agent.changed_arm(number)
                logit = self.index_at(agent, arm, t, tick, 0.0)
                if math.isnan(logit):
                    self.fail(agent, INDEX, arm)
                weights.logit[arm] = min(max(logit, -_HIGHEST), _HIGHEST)
        else:
            self.score_all(agent)
            for arm in range(agent.arms if self.is_softmax else 0):
                weights.logit[arm], agent.changes = agent.score[arm], agent.arms
        is_drawn, best = self.is_softmax and not self._is_trying, self.best_mean(agent)
        arm = weights.softmax(agent) if is_drawn else agent.highest()
        top, epsilon = agent.score[arm], 0.0
        if self.explores and not self._is_trying:
            epsilon = self.epsilon_at(agent, arm, t, tick, best)
            if math.isnan(epsilon):
                self.fail(agent, EPSILON, arm)
            epsilon = min(max(epsilon, 0.0), 1.0)
            if agent.uniform(COIN) < epsilon:
                arm = agent.any_arms()
        if self.reads_probability:
            ties = 0
            for score in agent.score:
                ties += score == top
            share = (
                weights.weight[arm] / weights.total
                if is_drawn
                else (agent.score[arm] == top) / ties
            )
            agent.probability = (1 - epsilon) * share + epsilon / agent.arms
        if self.may_measure:
            condition = self.measure_at(agent, arm, t, tick, best)
            if math.isnan(condition):
                self.fail(agent, MEASURE, arm)
            agent.measure = condition != 0
        return arm

    def keep_state(self, agent: Agent, arm: int, signal: float, probability: float) -> None:
        """It is `learn`, for the shapes that need one."""
        self._received[arm] += 1
        self._updates += 1
        if not self.update(agent, arm, self.best_mean(agent), signal, probability):
            self.fail(agent, UPDATE, arm)
        self._sampled_at[arm] = agent.tick
