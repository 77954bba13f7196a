"""Policies as compiled code sees them: each can `start`, `choose` and `learn`."""

import math
from typing import NamedTuple

import numpy as np

from engine.contextual.predictors import Predictor
from engine.contextual.scene import EXPLORING, Scene
from engine.numerics.draws import Key, uniform
from engine.policies.agent import COIN, PICK
from engine.policies.learner import Learner, signal_of


class RidgePlayer:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    def start(self, scene: Scene) -> None:
        self.predictor.start(scene)

    def learn(self, scene: Scene, arm: int, reward: float) -> None:
        self.predictor.learn(scene, arm, reward)

    def highest(self, scene: Scene) -> int:
        self.predictor.predict(scene)
        return self.predictor.highest(scene)


class UcbPlayer(RidgePlayer):
    """LinUCB: Li, Chu, Langford and Schapire (2010), arXiv:1003.0146."""

    def __init__(self, predictor: Predictor, alpha: float) -> None:
        super().__init__(predictor)
        predictor.boosts.fill(alpha)

    def choose(self, scene: Scene) -> int:
        return self.highest(scene)


class ThompsonPlayer(RidgePlayer):
    """Linear Thompson sampling: Agrawal and Goyal (2013), arXiv:1209.3352."""

    def __init__(self, predictor: Predictor, noise_sd: float) -> None:
        super().__init__(predictor)
        self.noise_sd = noise_sd

    def choose(self, scene: Scene) -> int:
        self.predictor.sample(scene, self.noise_sd)
        return self.predictor.highest(scene)


class GreedyPlayer(RidgePlayer):
    """ε-greedy on the predicted rewards."""

    def __init__(self, predictor: Predictor, epsilon: float) -> None:
        super().__init__(predictor)
        self.epsilon = epsilon

    def choose(self, scene: Scene) -> int:
        key = scene.draws(EXPLORING)
        if uniform(key, COIN) < self.epsilon:
            return int(uniform(key, PICK) * self.predictor.arms)
        return self.highest(scene)


class InverseGapPlayer(RidgePlayer):
    """SquareCB: Foster and Rakhlin (2020), arXiv:2002.04926. γ is `gamma` + `growth`·√samples."""

    def __init__(self, predictor: Predictor, gamma: float, growth: float) -> None:
        super().__init__(predictor)
        self.gamma, self.growth, self.samples = gamma, growth, 0

    def choose(self, scene: Scene) -> int:
        leader, arms, means = self.highest(scene), self.predictor.arms, self.predictor.means
        gamma = self.gamma + self.growth * math.sqrt(self.samples)
        left = uniform(scene.draws(EXPLORING), PICK)
        for arm in range(arms):
            left -= (arm != leader) / (arms + gamma * (means[leader] - means[arm]))
            if left < 0:
                return arm
        return leader

    def learn(self, scene: Scene, arm: int, reward: float) -> None:
        self.samples += 1
        self.predictor.learn(scene, arm, reward)


class _Coin(NamedTuple):
    """Where `signal_of` finds the draw that rounds a reward to 0 or 1."""

    key: Key
    drawn: int


class BlindPlayer:
    """A stochastic policy, which ignores the context.

    On a log it keeps its choice until an event counts, so that it sees no trace of the other rows.
    """

    def __init__(self, learner: Learner, window: int, forgetting: float) -> None:
        self.learner, self.window, self.forgetting = learner, window, forgetting
        self.arm, self.step = 0, -1

    def start(self, scene: Scene) -> None:
        self.learner.start(scene.key)

    def choose(self, scene: Scene) -> int:
        learner, agent = self.learner, self.learner.agent
        if self.step != scene.steps:
            self.step = agent.tick = agent.decisions = scene.steps
            self.arm = learner.choose()
            agent.changes = 0
            agent.uses[np.uint64(self.arm)] += 1
            agent.last_turn[np.uint64(self.arm)] = scene.steps + 1
            if self.forgetting < 1:
                learner.agent.forget(self.forgetting)
        scene.probability = agent.probability
        return self.arm

    def learn(self, scene: Scene, arm: int, reward: float) -> None:
        signal = signal_of(self.learner.scale, reward, _Coin(scene.key, scene.event))
        self.learner.receive(arm, signal, scene.probability, self.window)
