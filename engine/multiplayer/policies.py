"""How players choose among shared arms, given the indices of a stochastic policy.

See Besson and Kaufmann, Multi-player bandits revisited (arXiv:1711.02317).
"""

from collections.abc import Collection
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from pydantic import Field, model_validator

from engine.multiplayer.player import Player
from engine.policies.registry import AnyPolicy
from engine.spec.base import Policy, PolicyTypes
from engine.spec.compiled import Compilable
from engine.spec.errors import SpecError


class SharingPolicy(Policy, Compilable):
    sees_draws: ClassVar[bool] = True
    """Whether a player learns from its arm's draw, and not from its gain."""
    is_central: ClassVar[bool] = False

    index: AnyPolicy = Field(default=cast(Any, "kl_ucb"), validate_default=True)
    """A stochastic policy that scores arms, such as `ucb1`, `thompson` or a `formula`."""

    @model_validator(mode="after")
    def _check_index(self) -> Self:
        if not self.index.scores_arms():
            detail = (
                f"This `{self.index.type}` does not just take the highest of some scores. Use "
                "`kl_ucb`, `ucb1`, `thompson`, or a `formula` with no exploration or measure"
            )
            raise SpecError.at("index", detail=detail)
        if self.index.vary or self.index.label:
            detail = "Give `label` and `vary` to the outer policy, with paths such as `index.alpha`"
            raise SpecError.at("index", detail=detail)
        return self

    def default_label(self, without: Collection[str] = ()) -> str:
        inner = [path.removeprefix("index.") for path in without]
        is_hidden = "index" in without or self.index.default_label(inner) == "kl_ucb"
        return self.type if is_hidden else f"{self.type} {self.index.default_label(inner)}"

    def prepare(self, arms: int, players: int) -> None:
        """Set each player's state."""

    def ranks(self, players: int) -> int:
        """How many of the highest indices matter."""
        return players

    def move(self, player: Player) -> None:
        """Compiled. Set `player.chosen`, which holds the last tick's choice.

        It may be left out while the player is alone, and its last `surely_ranks` still holds.
        """
        raise NotImplementedError


class Selfish(SharingPolicy):
    """Takes its highest index, and learns from its gain alone, which is 0 in a collision."""

    sees_draws = False
    type: Literal["selfish"] = "selfish"

    def ranks(self, players: int) -> int:
        return 1

    def move(self, player: Player) -> None:
        if not player.surely_ranks(0, 0):
            player.sort()
            player.chosen[0] = player.top[0]


class RhoRand(SharingPolicy):
    """Takes the arm of its rank, which it draws at the start and after each collision."""

    type: Literal["rho_rand"] = "rho_rand"

    def prepare(self, arms: int, players: int) -> None:
        self._rank = -1

    def move(self, player: Player) -> None:
        if player.collided or self._rank < 0:
            self._rank = player.pick(len(player.top))
        if not player.surely_ranks(self._rank, self._rank):
            player.sort()
            player.chosen[0] = player.top[self._rank]


class _TopM(SharingPolicy):
    sits: ClassVar[bool]

    def prepare(self, arms: int, players: int) -> None:
        self._untried, self._drawn_at = np.arange(arms), 0

    def move(self, player: Player) -> None:
        tick, players = player.learner.agent.tick, len(player.top)
        left, is_seated = len(self._untried) - tick, self.sits and self._drawn_at < tick - 1
        if left > 0:
            player.sort()
            place = player.pick(left)
            player.chosen[0], self._untried[place] = self._untried[place], self._untried[left - 1]
        elif player.collided and not is_seated:
            player.sort()
            player.chosen[0] = player.top[player.pick(players)]
        elif player.surely_ranks(0, players - 1) or self._stay_or_leave(player):
            return
        self._drawn_at = tick

    def _stay_or_leave(self, player: Player) -> bool:
        player.sort()
        if player.chosen[0] in player.top:
            return True
        player.recall()
        # It takes one of those that were no higher than its own a tick ago, or else any.
        own, count, rank = player.earlier(player.chosen[0]), 0, 0
        for arm in player.top:
            count += player.earlier(arm) <= own
        skipped = player.pick(count if count else len(player.top))
        for arm in player.top:
            skipped -= (player.earlier(arm) <= own) | (count == 0)
            rank += skipped >= 0
        player.chosen[0] = player.top[rank]
        return False


class RandTopM(_TopM):
    """Stays on an arm among its M highest indices, and draws another after a collision."""

    sits = False
    type: Literal["rand_top_m"] = "rand_top_m"


class McTopM(_TopM):
    """Musical chairs: as `rand_top_m`, but once it has stayed alone it ignores collisions."""

    sits = True
    type: Literal["mc_top_m"] = "mc_top_m"


class Centralized(SharingPolicy):
    """One learner seats all players, so none collide. A player moves only when its arm is left."""

    is_central = True
    type: Literal["centralized"] = "centralized"

    def prepare(self, arms: int, players: int) -> None:
        self._is_open = np.zeros(arms, bool)

    def move(self, player: Player) -> None:
        player.sort()
        for arm in player.top:
            self._is_open[arm] = True
        for seat, arm in enumerate(player.chosen):
            player.chosen[seat], self._is_open[arm] = arm if self._is_open[arm] else -1, False
        seat = 0
        for arm in player.top:
            if self._is_open[arm]:
                while player.chosen[seat] >= 0:
                    seat += 1
                player.chosen[seat], self._is_open[arm] = arm, False


POLICIES = PolicyTypes(Selfish, RhoRand, RandTopM, McTopM, Centralized)
