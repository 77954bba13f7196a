"""Each arm's predicted reward, and the arm for which mean + boost·width is highest.

A width √(xᵀA⁻¹x) takes O(d²), but A⁻¹ only shrinks, so any earlier bound on a width still holds.
Only arms whose bound reaches the best score so far get their width computed. That is branch and
bound, and makes the same choice as scoring every arm.
"""

import math

import numpy as np

from engine.contextual.ridge import Ridge
from engine.contextual.scene import POSTERIOR, TIES, Scene
from engine.numerics.draws import bits
from engine.numerics.quads import dot, multiply, padded
from engine.numerics.variates import normal

# Far more than any rounding error in a width.
_SLACK = 1 + 1e-6


class Predictor:
    """`reach` times `scale` bounds each arm's width."""

    constants = ("arms", "_prefers_lowest")

    def __init__(self, arms: int, ridge: Ridge, prefers_lowest: bool) -> None:
        self.arms, self.ridge, self._prefers_lowest = arms, ridge, prefers_lowest
        self.means, self.boosts, self.reach, self._ceilings = np.zeros((4, padded(arms)))

    def start(self, scene: Scene) -> None:
        raise NotImplementedError

    def predict(self, scene: Scene) -> None:
        """Fill `means`."""
        raise NotImplementedError

    def sample(self, scene: Scene, noise_sd: float) -> None:
        """Fill `means` and `boosts` so that the scores are a draw from the posterior."""
        raise NotImplementedError

    def scale(self, scene: Scene) -> float:
        raise NotImplementedError

    def width(self, scene: Scene, arm: int) -> float:
        raise NotImplementedError

    def learn(self, scene: Scene, arm: int, reward: float) -> None:
        raise NotImplementedError

    def highest(self, scene: Scene) -> int:
        scale, ceilings, leader, top = self.scale(scene), self._ceilings, 0, -math.inf
        for arm in range(self.arms):
            boost = self.boosts[arm]
            ceiling = self.means[arm] + (boost if boost > 0 else 0.0) * (self.reach[arm] * scale)
            ceilings[arm], is_higher = ceiling, ceiling > top
            leader += (arm - leader) * is_higher  # A branch would be mispredicted.
            top = ceiling if is_higher else top
        best, ceilings[leader] = self._score(scene, leader), -math.inf
        for arm in range(self.arms):
            if ceilings[arm] >= best:
                score = self._score(scene, arm)
                if score > best or (score == best and self._wins_tie(scene, arm, leader)):
                    leader, best = arm, score
        return leader

    def _score(self, scene: Scene, arm: int) -> float:
        mean, boost = float(self.means[arm]), float(self.boosts[arm])
        return mean + boost * self.width(scene, arm) if boost else mean

    def _wins_tie(self, scene: Scene, arm: int, other: int) -> bool:
        """Each arm draws a lot, so the order in which arms are scored makes no difference."""
        key = scene.draws(TIES)
        return arm < other if self._prefers_lowest else bool(bits(key, arm) > bits(key, other))


class DisjointPredictor(Predictor):
    """A model for each arm, all on the same context. A width is at most ‖x‖·√λ, with λ a bound on
    the eigenvalues of the arm's A⁻¹."""

    def __init__(self, arms: int, features: int, ridge: float, prefers_lowest: bool) -> None:
        super().__init__(arms, Ridge(arms, features, ridge), prefers_lowest)
        self.reach += _SLACK / math.sqrt(ridge)
        self._samples, self._renewal = np.zeros(arms, np.int64), np.full(arms, 2 * features)

    def start(self, scene: Scene) -> None:
        self.ridge.clear()

    def predict(self, scene: Scene) -> None:
        multiply(self.ridge.weights, scene.context, self.means)

    def sample(self, scene: Scene, noise_sd: float) -> None:
        """Only x·θ matters, and that is N(x·θ̂, sd²·xᵀA⁻¹x), independently for each arm."""
        self.predict(scene)
        key = scene.draws(POSTERIOR)
        for arm in range(self.arms):
            self.boosts[arm] = noise_sd * normal(bits(key, arm))

    def scale(self, scene: Scene) -> float:
        return math.sqrt(dot(scene.context, scene.context))

    def width(self, scene: Scene, arm: int) -> float:
        return math.sqrt(self.ridge.variance(arm, scene.context, scene.event))

    def learn(self, scene: Scene, arm: int, reward: float) -> None:
        ridge = self.ridge
        ridge.update(arm, scene.context, scene.event, reward)
        self._samples[arm] += 1
        # A new bound costs as much as d/4 updates, so it waits for at least d of them.
        if self._samples[arm] == self._renewal[arm]:
            self._renewal[arm] += max(ridge.features, self._samples[arm] >> 2)
            reach = _SLACK * math.sqrt(ridge.eigenvalue_bound(arm))
            self.reach[arm] = min(self.reach[arm], reach)


class JointPredictor(Predictor):
    """One model for all arms, each a fixed vector. A width is at most what it was last time."""

    def __init__(self, arms: int, features: int, ridge: float, prefers_lowest: bool) -> None:
        super().__init__(arms, Ridge(1, features, ridge), prefers_lowest)
        self._drawn = np.zeros(padded(features))

    def start(self, scene: Scene) -> None:
        self.ridge.clear()
        for arm in range(self.arms):
            vector = scene.vectors[arm]
            self.reach[arm] = _SLACK * math.sqrt(self.ridge.prior * dot(vector, vector))

    def predict(self, scene: Scene) -> None:
        multiply(scene.vectors, self.ridge.weights[0], self.means)

    def sample(self, scene: Scene, noise_sd: float) -> None:
        self.ridge.draw(0, noise_sd, scene.draws(POSTERIOR), self._drawn)
        multiply(scene.vectors, self._drawn, self.means)

    def scale(self, scene: Scene) -> float:
        return 1.0

    def width(self, scene: Scene, arm: int) -> float:
        width = math.sqrt(self.ridge.variance(0, scene.vectors[arm], arm))
        self.reach[arm] = _SLACK * width
        return width

    def learn(self, scene: Scene, arm: int, reward: float) -> None:
        self.ridge.update(0, scene.vectors[arm], arm, reward)
