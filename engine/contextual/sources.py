"""Where contexts and rewards come from, in compiled code. Each source has four methods.

- `start` begins a run.
- `event` names a tick's event, or gives `PASSED` where no choice could count.
- `show` puts an event's context in the scene. It is called again for a reward that comes late, so
  that no context has to be kept.
- `outcome` gives whether a choice counts, its reward and its regret.

Draws depend on the run and the event alone, so all policies meet the same ones.
"""

import math

import numpy as np

from engine.contextual.columns import Features
from engine.contextual.problems import ContextualProblem, LinearProblem
from engine.contextual.scene import EVENT_STREAM, PARAMETER_STREAM, REWARD_STREAM, Scene
from engine.numerics.draws import Key, bits, uniform
from engine.numerics.jit import jit_inline
from engine.numerics.quads import multiply, padded, padded_zeros
from engine.numerics.variates import normal
from engine.spec.schema import Floats, Ints

PASSED = -1


@jit_inline
def _fill_normal(vector: Floats, size: int, sd: float, key: Key) -> None:
    for entry in range(size):
        vector[entry] = sd * normal(bits(key, entry))


@jit_inline
def _largest(values: Floats, size: int) -> float:
    best = -math.inf
    for entry in range(size):
        best = values[entry] if values[entry] > best else best
    return best


class Source:
    def __init__(self) -> None:
        self.event_key = self.reward_key = np.uint64(0)

    def set_keys(self, key: Key) -> None:
        self.event_key, self.reward_key = bits(key, EVENT_STREAM), bits(key, REWARD_STREAM)


class SimulatedSource(Source):
    """`weights` are drawn for each run unless they are given."""

    constants = ("arms", "features")
    shared: tuple[str, ...] = ("weights", "means")

    def __init__(self, problem: ContextualProblem | LinearProblem, models: int) -> None:
        super().__init__()
        self.arms, self.features = problem.shape
        self.weight_sd, self.noise_sd = problem.weight_sd, problem.noise_sd
        self.weights = padded_zeros(padded(models), self.features)
        self.means = padded_zeros(self.arms)
        self.drawn_models = 0 if problem.weights else models
        if problem.weights:
            self.weights[:models, : self.features] = problem.weights

    def draw_weights(self, key: Key) -> None:
        for model in range(self.drawn_models):
            _fill_normal(self.weights[model], self.features, self.weight_sd, bits(key, model))

    def event(self, tick: int) -> int:
        return tick

    def noise(self, scene: Scene) -> float:
        return self.noise_sd * normal(bits(self.reward_key, scene.event))


class NormalContexts(SimulatedSource):
    """x ~ N(0, I/d), and weights for each arm."""

    def __init__(self, problem: ContextualProblem) -> None:
        super().__init__(problem, models=problem.shape[0])
        self.is_logistic, self.context_sd = (
            problem.model == "logistic",
            1 / math.sqrt(self.features),
        )

    def start(self, scene: Scene, key: Key) -> None:
        self.set_keys(key)
        self.draw_weights(bits(key, PARAMETER_STREAM))

    def show(self, scene: Scene) -> None:
        key = bits(self.event_key, scene.event)
        _fill_normal(scene.context, self.features, self.context_sd, key)

    def outcome(self, scene: Scene, arm: int) -> tuple[bool, float, float]:
        multiply(self.weights, scene.context, self.means)
        mean, best = self.means[arm], _largest(self.means, self.arms)
        if not self.is_logistic:
            return True, mean + self.noise(scene), best - mean
        chance, best = 1 / (1 + math.exp(-mean)), 1 / (1 + math.exp(-best))
        return True, 1.0 * (uniform(self.reward_key, scene.event) < chance), best - chance


class ArmVectors(SimulatedSource):
    """Arms that are vectors, given or drawn for each run, and one row of weights for all."""

    shared = (*SimulatedSource.shared, "_given")

    def __init__(self, problem: LinearProblem) -> None:
        super().__init__(problem, models=1)
        self._given = np.array(problem.arms if isinstance(problem.arms, list) else [[]], float)
        self.best = 0.0

    def start(self, scene: Scene, key: Key) -> None:
        self.set_keys(key)
        self.draw_weights(bits(key, PARAMETER_STREAM))
        for arm in range(self.arms):
            for feature in range(self.features):
                if self._given.size:
                    scene.vectors[arm, feature] = self._given[arm, feature]
                else:
                    entry = 2 * uniform(bits(self.event_key, arm), feature) - 1
                    scene.vectors[arm, feature] = entry / math.sqrt(self.features)
        multiply(scene.vectors, self.weights[0], self.means)
        self.best = _largest(self.means, self.arms)

    def show(self, scene: Scene) -> None:
        """The arms are all the context there is."""

    def outcome(self, scene: Scene, arm: int) -> tuple[bool, float, float]:
        return True, self.means[arm] + self.noise(scene), self.best - self.means[arm]


class TableRows(Source):
    """Each row at most once. `arms` has each row's label, or its logged action."""

    shared: tuple[str, ...] = ("arms", "_order")

    def __init__(self, features: Features, arms: Ints, shuffles: bool) -> None:
        super().__init__()
        self.features, self.arms, self.shuffles = features, arms, shuffles
        self._order = np.zeros(len(arms), np.int64)

    def start(self, scene: Scene, key: Key) -> None:
        self.set_keys(key)
        for row in range(len(self._order)):
            self._order[row] = row

    def next_row(self, tick: int) -> int:
        """One step of Fisher and Yates's shuffle."""
        order = self._order
        pick = tick + int(uniform(self.event_key, tick) * (len(order) - tick)) * self.shuffles
        row, order[pick] = order[pick], order[tick]
        return int(row)

    def show(self, scene: Scene) -> None:
        numbers, context = self.features.numbers[scene.event], scene.context
        for feature in range(len(numbers)):
            context[feature] = numbers[feature]
        for feature in range(len(numbers), self.features.size):
            context[feature] = 0.0
        for feature in self.features.hot[scene.event]:
            context[feature] = 1.0


class LabelledRows(TableRows):
    def event(self, tick: int) -> int:
        return self.next_row(tick)

    def outcome(self, scene: Scene, arm: int) -> tuple[bool, float, float]:
        reward = 1.0 * (self.arms[scene.event] == arm)
        return True, reward, 1 - reward


class LoggedRows(TableRows):
    """Replay with rejection sampling: Li, Chu, Langford and Wang (2011), arXiv:1003.5956.

    Whatever the context and the choice, a row counts with the chance of the least propensity. So
    the events that count are distributed as if the policy had run live.
    """

    shared = (*TableRows.shared, "rewards", "propensities")

    def __init__(
        self, features: Features, actions: Ints, rewards: Floats, propensities: Floats
    ) -> None:
        super().__init__(features, actions, shuffles=True)
        self.rewards, self.propensities = rewards, propensities
        self.least = float(propensities.min())

    def event(self, tick: int) -> int:
        row = self.next_row(tick)
        is_kept = uniform(self.reward_key, row) * self.propensities[row] < self.least
        return row if is_kept else PASSED

    def outcome(self, scene: Scene, arm: int) -> tuple[bool, float, float]:
        return self.arms[scene.event] == arm, self.rewards[scene.event], 0.0
