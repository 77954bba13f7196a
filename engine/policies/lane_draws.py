"""Draws from posteriors in many lanes at once: those of `Conjugate.draw`, but for rounding."""

import math

from engine.arms.laws import Record
from engine.arms.posteriors import Conjugate
from engine.numerics.draws import bits
from engine.numerics.jit import jit_outline
from engine.numerics.variates import gamma_in_full, gamma_scale, quick_cube, quick_normal
from engine.policies.agent import Agent
from engine.policies.lanes import lane_arrays, take_lane


class LaneDraws:
    """Looking up the ziggurat's layers has its own pass, as it would keep the others scalar."""

    scratch = ("work", "wins", "losses")

    def __init__(self) -> None:
        self.work = lane_arrays(u8="key", f8="count total draw")
        self.wins = self.losses = lane_arrays(u8="word", f8="shape scale normal cube")

    def score(self, model: Conjugate, agent: Agent) -> None:
        work, width = self.work[0], len(agent.keys)
        agent.set_lane_keys()
        for arm in range(agent.arms):
            counts, totals = agent.count[arm * width :], agent.total[arm * width :]
            for lane in range(width):
                count, total = model.with_prior(arm, counts[lane], totals[lane])
                work.count[lane], work.total[lane] = count, total
                work.key[lane] = agent.lane_arm_key(lane, arm)
            if model.is_beta:
                self._quick_betas(width)
            else:
                self._quick_normals(width)
            scores, missing = agent.score[arm * width :], 0
            for lane in range(width):
                scores[lane] = work.draw[lane]
                missing |= math.isnan(work.draw[lane]) << lane
            while missing:
                one, missing = take_lane(missing)
                scores[one] = model.draw(work.count[one], work.total[one], work.key[one])

    def _quick_betas(self, width: int) -> None:
        work, wins, losses = self.work[0], self.wins[0], self.losses[0]
        for lane in range(width):
            key, total = work.key[lane], work.total[lane]
            wins.word[lane], losses.word[lane] = bits(key, 0), bits(key, 1)
            wins.shape[lane], losses.shape[lane] = total, work.count[lane] - total
        _gammas(wins, width)
        _gammas(losses, width)
        for lane in range(width):
            # Both gamma variates times both scales, which saves two divisions.
            first = wins.cube[lane] * losses.scale[lane]
            second = losses.cube[lane] * wins.scale[lane]
            is_quick = (wins.shape[lane] >= 1) & (losses.shape[lane] >= 1)
            work.draw[lane] = first / (first + second) if is_quick else math.nan

    def _quick_normals(self, width: int) -> None:
        work = self.work[0]
        for lane in range(width):
            work.draw[lane] = quick_normal(work.key[lane])
        for lane in range(width):
            count, noise = work.count[lane], work.draw[lane]
            work.draw[lane] = work.total[lane] / count + noise / math.sqrt(count)


@jit_outline
def _gammas(gammas: Record, width: int) -> None:
    """Each is `cube` over `scale`, for shapes from 1."""
    missing = 0
    for lane in range(width):
        gammas.normal[lane] = quick_normal(gammas.word[lane])
        gammas.scale[lane] = gamma_scale(gammas.shape[lane])
    for lane in range(width):
        gammas.cube[lane] = quick_cube(gammas.scale[lane], gammas.word[lane], gammas.normal[lane])
    for lane in range(width):
        missing |= (math.isnan(gammas.cube[lane]) & (gammas.shape[lane] >= 1)) << lane
    while missing:
        one, missing = take_lane(missing)
        gammas.cube[one] = gammas.scale[one] * gamma_in_full(gammas.scale[one], gammas.word[one])
