"""Who sits on which arm and what they gain, and the loop that asks each player at every tick."""

from typing import NamedTuple

import numpy as np

from engine.arms.facts import Scale
from engine.arms.laws import (
    POLICY_STREAM,
    SOURCE,
    Record,
    Records,
    bernoulli_sample,
    next_sample,
    restart,
)
from engine.multiplayer.player import Player
from engine.numerics.draws import advanced, bits, run_key
from engine.numerics.jit import jit_outline, lean_kernel
from engine.numerics.structs import BoundMethod, call, packed_at, restore
from engine.policies.learner import signal_of
from engine.spec.schema import Floats, Ints
from engine.stochastic.regret import worth_at

MOVE = np.dtype(
    [(name, "i8") for name in ("t", "player", "arm")]
    + [("collision", "?"), ("sample", "f8"), ("regret", "f8")],
    align=True,
)


class Outcomes(NamedTuple):
    regret: Floats  # [run, checkpoint], as are the next four
    reward: Floats
    best_arm_rate: Floats
    collisions: Floats
    switches: Floats
    uses: Floats  # [run, arm]
    player_rewards: Floats  # [run, seat]


class GameSetting(NamedTuple):
    seed: int
    first_run: int
    laws: Records  # [run or 1, arm]
    data: Floats
    sampler: BoundMethod
    has_paths: bool
    is_binary: bool
    checkpoints: Ints
    players: Ints  # their addresses, table after table
    scale: Scale
    sees_draws: bool
    window: int
    forgetting: float
    log: Records  # for a replay
    log_offset: int


# One run in progress. `loss` and `colliding` are those of one tick, as its players now sit.
_TABLE = np.dtype(
    [("key", "u8")]
    + [(name, "f8") for name in ("regret", "loss", "collisions", "colliding", "switches")]
)
# An arm gains a draw in each tick with a `crowd`, and a use for each of its players. Both counts
# are kept less the tick times that rate, so they change only when a player moves.
_ARM = np.dtype([("crowd", "i8"), ("draws", "i8"), ("uses", "i8")])


class Game:
    """Runs at several tables at once. A seat's number counts on from table to table."""

    constants = ("arms", "seats")

    def __init__(self, setting: GameSetting, out: Outcomes, tables: int) -> None:
        self.setting, self.out = setting, out
        self.tables: Records = np.zeros(tables, _TABLE)
        self.arms, self.seats = arms, seats = out.uses.shape[1], out.player_rewards.shape[1]
        self.row = self.tick = self.checkpoint = 0
        self.sources = np.zeros((tables, arms), SOURCE)
        self.tallies: Records = np.zeros((tables, arms), _ARM)
        # For each seat, what it needs of its arm from one move to the next.
        self.chosen = np.zeros(tables * seats, np.int64)
        self.key, self.is_alone = np.zeros(tables * seats, np.uint64), np.ones(tables * seats)
        self.chance, self.worth, self.part = np.zeros((3, tables * seats))
        self.sample, self.signal, self.gained = np.zeros((3, tables * seats))

    def law(self, table: int, arm: int | np.uint64) -> Record:
        laws = self.setting.laws
        return laws[np.uint64(min(self.row + table, len(laws) - 1)), np.uint64(arm)]

    def learners(self) -> int:
        """At each table."""
        return 1 if len(self.setting.players) == len(self.tables) else self.seats

    @jit_outline
    def start(self, like: Player) -> None:
        setting, row, learners = self.setting, self.row, self.learners()
        restore(self)
        self.row = row
        for table in range(len(self.tables)):
            self.tables[table].key = key = run_key(setting.seed, setting.first_run + row + table)
            for number in range(learners):
                player = packed_at(like, setting.players[table * learners + number])
                player.start(bits(bits(key, POLICY_STREAM), number))
            for arm in range(self.arms):
                restart(self.sources[table, arm], key, arm)
            for seat in range(table * self.seats, (table + 1) * self.seats):
                self._sit(table, np.uint64(seat), np.uint64(0))

    def move(self, player: Player, table: int, seat: np.uint64) -> bool:
        """Have it choose, and say whether it changes arms. `seat` is its first."""
        tick, collided, moved = self.tick, not self.is_alone[seat], False
        player.learner.agent.tick = player.learner.agent.decisions = tick
        player.collided = collided
        call(player.move, player)
        for arm in player.chosen:
            if arm != self.chosen[seat]:
                self._leave(table, seat)
                self._sit(table, seat, np.uint64(arm))
                self.tables[np.uint64(table)].switches += tick > 0
                moved = True
            seat += np.uint64(1)
        return moved

    def _leave(self, table: int, seat: np.uint64) -> None:
        tally, tick = self.tallies[np.uint64(table), np.uint64(self.chosen[seat])], self.tick
        crowd, draws, uses = tally.crowd - 1, tally.draws, tally.uses
        tally.crowd, tally.draws, tally.uses = crowd, draws + tick * (crowd == 0), uses + tick

    def _sit(self, table: int, seat: np.uint64, arm: np.uint64) -> None:
        tally, law, tick = self.tallies[np.uint64(table), arm], self.law(table, arm), self.tick
        draws, chance, worth = tally.draws - tick * (tally.crowd == 0), law.first, law.mean
        key = advanced(self.sources[np.uint64(table), arm].key, draws)
        tally.crowd, tally.draws, tally.uses = tally.crowd + 1, draws, tally.uses - tick
        self.chosen[seat], self.key[seat] = arm, key
        self.chance[seat], self.worth[seat] = chance, worth

    @jit_outline
    def price(self, table: int) -> None:
        """Find who collides, and the loss of a tick as the players now sit."""
        own, tallies = self.tables[np.uint64(table)], self.tallies[np.uint64(table)]
        best_worth, loss, size, colliding = self._best_worth(table), 0.0, 0.0, 0
        for place in range(self.seats):
            seat = np.uint64(table * self.seats + place)
            crowd = tallies[np.uint64(self.chosen[seat])].crowd
            self.is_alone[seat] = is_alone = float(max(2 - crowd, 0))
            self.part[seat] = part = best_worth - is_alone * self.worth[seat]
            loss, size, colliding = loss + part, size + abs(part), colliding + (crowd > 1)
        # The gaps of the best arms cancel, but for rounding.
        own.loss = loss if abs(loss) > 1e-12 * size + 1e-14 * abs(best_worth) else 0.0
        own.colliding = colliding

    def _best_worth(self, table: int) -> float:
        """For each seat. Traces and chains are worth their values of the moment."""
        if not self.setting.has_paths:
            return float(self.law(table, 0).mean + self.law(table, 0).gap)
        worth = 0.0
        for place in range(self.seats):
            seat = table * self.seats + place
            self.worth[seat] = self._worth_now(table, self.chosen[seat])
            worth += self._worth_now(table, self.law(table, place).ranked) / self.seats
        return worth

    @jit_outline
    def _worth_now(self, table: int, arm: int) -> float:
        law, source = self.law(table, arm), self.sources[table, arm]
        return worth_at(law, self.setting.data, source, self.tables[table].key, self.tick)

    @jit_outline
    def draw(self) -> None:
        """Players on one arm see one draw."""
        setting, seats, drawn = self.setting, len(self.chosen), self.tick + 1
        for seat in range(seats * setting.is_binary):
            self.sample[seat] = bernoulli_sample(self.chance[seat], self.key[seat], drawn)
        for seat in range(seats * setting.is_binary):
            gain = self.sample[seat] * self.is_alone[seat]
            self.gained[seat] += gain
            self.signal[seat] = self.sample[seat] if setting.sees_draws else gain
        for table in range(len(self.tables) * (not setting.is_binary)):
            for seat in range(table * self.seats, (table + 1) * self.seats):
                self._draw_any(table, np.uint64(seat))
        for own in self.tables:
            own.regret += own.loss
            own.collisions += own.colliding

    def _draw_any(self, table: int, seat: np.uint64) -> None:
        setting, arm = self.setting, np.uint64(self.chosen[seat])
        law, source = self.law(table, arm), self.sources[table, arm]
        source.drawn = self.tallies[table, arm].draws + self.tick
        sample = next_sample(law, setting, source, self.tables[table].key, self.tick)
        self.sample[seat], gain = sample, sample * self.is_alone[seat]
        self.gained[seat] += gain
        self.signal[seat] = signal_of(setting.scale, sample if setting.sees_draws else gain, source)

    def write_log(self) -> bool:
        """Says whether it is full."""
        log, first = self.setting.log, self.tick * self.seats - self.setting.log_offset
        for seat in range(max(0, -first), min(self.seats, len(log) - first)):
            move = log[first + seat]
            move.t, move.player, move.arm = self.tick, seat, self.chosen[seat]
            move.sample, move.regret = self.sample[seat], self.part[seat]
            move.collision = not self.is_alone[seat]
        return 0 < len(log) <= first + self.seats

    def end_tick(self) -> bool:
        """Says whether all runs are done."""
        self.tick += 1
        if self.tick == self.setting.checkpoints[self.checkpoint]:
            self._record()
        if self.checkpoint == len(self.setting.checkpoints):
            if self.row + len(self.tables) == len(self.out.regret):
                return True
            self.row, self.tick = self.row + len(self.tables), 0
        return False

    @jit_outline
    def _record(self) -> None:
        out = self.out
        for table in range(len(self.tables)):
            own, cell = self.tables[table], (self.row + table, self.checkpoint)
            out.regret[cell], out.collisions[cell] = own.regret, own.collisions
            out.switches[cell], reward, best = own.switches, 0.0, 0.0
            for place in range(self.seats):
                seat = table * self.seats + place
                out.player_rewards[self.row + table, place] = self.gained[seat]
                reward += self.gained[seat]
                best += self.law(table, self.chosen[seat]).best
            out.reward[cell], out.best_arm_rate[cell] = reward, best / self.seats
            for arm in range(self.arms * (self.checkpoint + 1 == len(self.setting.checkpoints))):
                tally = self.tallies[table, arm]
                out.uses[self.row + table, arm] = tally.uses + tally.crowd * self.tick
        self.checkpoint += 1


@lean_kernel
def play(game: Game, like: Player, ticks: int) -> bool:
    """Go on for so many ticks, at one table. Say whether all runs are done, or the log is full."""
    setting = game.setting
    for _ in range(ticks):
        if game.tick == 0:
            game.start(like)
        moved = game.tick == 0 or setting.has_paths
        for seat, address in enumerate(setting.players):
            moved |= game.move(packed_at(like, address), 0, np.uint64(seat))
        if moved:
            game.price(0)
        game.draw()
        for first, address in enumerate(setting.players):
            player = packed_at(like, address)
            if setting.forgetting < 1:
                player.learner.agent.forget(setting.forgetting)
            for place, arm in enumerate(player.chosen):
                player.receive(arm, game.signal[np.uint64(first + place)], setting.window)
        is_logged = game.write_log()
        if game.end_tick() or is_logged:
            return True
    return False
