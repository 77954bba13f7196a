"""A policy in one run, and how samples reach it: perhaps late, and perhaps forgotten again."""

import math

import numpy as np

from engine.arms.facts import Scale
from engine.arms.laws import Record
from engine.numerics.draws import Key, bits, uniform
from engine.numerics.jit import AuthorError, jit_inline, jit_outline
from engine.numerics.structs import BoundMethod, Packed, call, call_for_int, restore
from engine.policies.agent import PICK, Agent
from engine.policies.arrivals import Arrivals
from engine.policies.base import StochasticPolicy


class Learner:
    """Its type is the same for all policies, so a loop that holds one compiles only once."""

    def __init__(
        self,
        policy: Packed,
        agent: Agent,
        scale: Scale,
        window: int = 0,
        waiting: int = 0,
        in_any_order: bool = False,
    ) -> None:
        """`window` and `waiting` are the most samples that still count, and that are under way."""
        self.agent, self.scale = agent, scale
        self._choose, self._learn = BoundMethod.of(policy, "choose", int, agent), BoundMethod()
        if policy.overrides(StochasticPolicy.learn):
            self._learn = BoundMethod.of(policy, "learn", None, agent, 0, 0.0, 0.0)
        self.waiting, self._window = Arrivals(waiting, in_any_order), Arrivals(window)

    def start(self, key: Key) -> None:
        """Call it once the learner itself is restored."""
        restore(self._choose.address)
        self.agent.run_key = key

    def choose(self) -> int:
        agent = self.agent
        agent.key = bits(agent.run_key, agent.decisions)
        agent.measure, agent.steps = False, 1
        arm: int = call_for_int(self._choose, agent)
        if np.uint64(arm) >= np.uint64(agent.arms):
            raise AuthorError("`choose` must return an arm, from 0 to `agent.arms` − 1")
        if agent.measure or not agent.streaks:
            agent.steps = 1
        return arm

    @jit_outline
    def choose_remaining(self) -> int:
        """With dropped arms. A policy that scores arms gets its next best; others draw again."""
        agent = self.agent
        agent.score.fill(math.nan)
        arm = self.choose()
        for attempt in range(100):
            if not agent.dropped[arm]:
                return arm
            top, is_top, scored = agent.score[arm], True, 0
            for other in range(agent.arms):
                is_top &= not agent.score[other] > top
                agent.score[other] = math.nan if agent.dropped[other] else agent.score[other]
                scored += not math.isnan(agent.score[other])
            if scored and is_top and not math.isnan(top):
                return agent.highest()
            agent.key, agent.changes = bits(agent.key, -99 - attempt), 0
            arm = call_for_int(self._choose, agent)
        return int(agent.active[int(agent.uniform(PICK) * agent.active_count)])

    def receive(self, arm: int, signal: float, probability: float, window: int) -> None:
        """Only the latest `window` samples count, or all if it is 0."""
        if window:
            if self._window.size == window:
                oldest = self._window.slot(0)
                self.agent.add_sums(oldest.arm, -1.0, -oldest.total, -oldest.squares)
                self._window.remove_first()
            self._window.add(arm, 0, 1.0, signal, signal**2, 0.0)
        self.agent.add_sums(arm, 1.0, signal, signal**2)
        if self._learn.code:
            call(self._learn, self.agent, np.int64(arm), signal, probability)

    def send(self, arm: int, signal: float, due: int) -> None:
        self.waiting.add(arm, due, 1.0, signal, signal**2, self.agent.probability)

    def receive_due(self, window: int) -> None:
        while self.waiting.is_due(self.agent.tick):
            sample = self.waiting.slot(0)
            if sample.count == 1:
                self.receive(sample.arm, sample.total, sample.probability, window)
            else:
                self.agent.add_sums(sample.arm, sample.count, sample.total, sample.squares)
            self.waiting.remove_first()


@jit_inline
def signal_of(scale: Scale, sample: float, source: Record) -> float:
    """What a policy sees of the arm's latest sample."""
    signal = scale.signal(sample)
    if scale.flips:
        return 1.0 if uniform(bits(source.key, -1), source.drawn) < signal else 0.0
    return min(max(signal, 0.0), 1.0) if scale.clips else signal
