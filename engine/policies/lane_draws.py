"""Draws from posteriors in many lanes at once, with the values that `Conjugate.draw` would give."""

import math

from engine.arms.posteriors import Conjugate
from engine.numerics.draws import bits
from engine.numerics.variates import quick_gamma, quick_normal
from engine.policies.agent import Agent
from engine.policies.lanes import lane_arrays


class LaneDraws:
    """Looking up the ziggurat's layers has its own pass, as it would keep the others scalar."""

    scratch = ("work",)

    def __init__(self) -> None:
        self.work = lane_arrays(u8="key first_word second_word", f8="count total first second")

    def score(self, model: Conjugate, agent: Agent) -> None:
        work, width = self.work[0], len(agent.keys)
        agent.set_lane_keys()
        for arm in range(agent.arms):
            counts, totals = agent.count[arm * width :], agent.total[arm * width :]
            for lane in range(width):
                work.count[lane], work.total[lane] = model.with_prior(
                    arm, counts[lane], totals[lane]
                )
                work.key[lane] = agent.lane_arm_key(lane, arm)
            if model.is_beta:
                self._quick_betas(width)
            else:
                self._quick_normals(width)
            scores = agent.score[arm * width :]
            for lane in range(width):
                scores[lane] = work.first[lane]
                if math.isnan(work.first[lane]):
                    scores[lane] = model.draw(work.count[lane], work.total[lane], work.key[lane])

    def _quick_betas(self, width: int) -> None:
        work = self.work[0]
        for lane in range(width):
            key = work.key[lane]
            work.first_word[lane], work.second_word[lane] = bits(key, 0), bits(key, 1)
        for lane in range(width):
            work.first[lane] = quick_normal(work.first_word[lane])
            work.second[lane] = quick_normal(work.second_word[lane])
        for lane in range(width):
            a, b = work.total[lane], work.count[lane] - work.total[lane]
            first = quick_gamma(a, work.first_word[lane], work.first[lane])
            second = quick_gamma(b, work.second_word[lane], work.second[lane])
            work.first[lane] = first / (first + second) if (a >= 1) & (b >= 1) else math.nan

    def _quick_normals(self, width: int) -> None:
        work = self.work[0]
        for lane in range(width):
            work.first[lane] = quick_normal(work.key[lane])
        for lane in range(width):
            count, noise = work.count[lane], work.first[lane]
            work.first[lane] = work.total[lane] / count + noise / math.sqrt(count)
