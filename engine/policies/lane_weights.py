"""Drawing from a softmax in many lanes at once, with the draws that `Weights` would make."""

import math

import numpy as np

from engine.numerics.draws import uniform
from engine.numerics.jit import jit_outline
from engine.numerics.quads import count_above, load, splat, store
from engine.numerics.special import exp_near_zero, split_exponent
from engine.policies.agent import COIN, PICK, Agent
from engine.policies.lanes import LANES, MOST_ARMS, lane_arrays


class LaneWeights:
    """Arrays have the agent's columns. `work.arm` is each lane's latest draw."""

    scratch = ("logit", "weight", "work")

    def __init__(self, arms: int) -> None:
        self.logit, self.weight = np.zeros((2, arms * LANES * (arms <= MOST_ARMS)))
        self.work = lane_arrays(i8="arm", f8="shift rest power total target baseline push pull")

    def start(self, logit: float) -> None:
        self.logit.fill(logit)
        self.weight.fill(1.0)
        for lane in range(LANES):
            self.work[0].shift[lane], self.work[0].baseline[lane] = logit, 0.0

    def set(self, lane: int, column: int, logit: float) -> None:
        self.logit[column] = logit
        self.weight[column] = math.exp(logit - self.work[0].shift[lane])

    @jit_outline
    def exponentiate(self, agent: Agent) -> None:
        """Compute all weights again, with each lane's highest as 1."""
        work, width = self.work[0], len(agent.keys)
        for lane in range(width):
            work.shift[lane] = -math.inf
        for arm in range(agent.arms):
            logits = self.logit[arm * width :]
            for lane in range(width):
                work.shift[lane] = max(logits[lane], work.shift[lane]) + 0.0
        for arm in range(agent.arms):
            logits, weights = self.logit[arm * width :], self.weight[arm * width :]
            for lane in range(width):
                work.rest[lane], work.power[lane] = split_exponent(logits[lane] - work.shift[lane])
            for lane in range(width):
                weights[lane] = exp_near_zero(work.rest[lane]) * work.power[lane]

    def _add_up(self, agent: Agent) -> bool:
        """Says whether all totals are far from overflow and underflow."""
        work, width, extreme = self.work[0], len(agent.keys), 0
        for lane in range(width):
            work.total[lane] = 0.0
        for arm in range(agent.arms):
            weights = self.weight[arm * width :]
            for lane in range(width):
                work.total[lane] += weights[lane]
        for lane in range(width):
            extreme += (work.total[lane] < 1e-30) | (work.total[lane] > 1e30)
        return not extreme

    @jit_outline
    def draw(self, agent: Agent, uniform_share: float) -> None:
        """Score 1 for the arm that each lane draws, and 0 for the others."""
        work, width = self.work[0], len(agent.keys)
        agent.set_lane_keys()
        if not self._add_up(agent):
            self.exponentiate(agent)
            self._add_up(agent)
        for lane in range(width):
            work.target[lane] = uniform(agent.keys[lane], PICK)
        # A quad keeps its sums in registers. The last may reach into the next arm's weights.
        for first in range(0, width, 4):
            passed = arms = splat(0.0)
            target = load(work.target, first) * load(work.total, first)
            for arm in range(agent.arms - 1):
                passed += load(self.weight, arm * width + first)
                arms = count_above(arms, target, passed)
            store(work.arm, first, arms)
        for lane in range(width * (uniform_share > 0)):
            explores = uniform(agent.keys[lane], COIN) < uniform_share
            any_arm = np.int32(work.target[lane] * agent.arms)
            work.arm[lane] = any_arm if explores else work.arm[lane]
        for arm in range(agent.arms):
            scores = agent.score[arm * width :]
            for lane in range(width):
                scores[lane] = work.arm[lane] == arm
