"""A fast path with a lane for each player at several tables, and the same moves as `play`.

All indices are computed in vector instructions. A player is asked to move only if it collided, or
if the rank of its arm has left the range that it last asked about.
"""

import numpy as np

from engine.multiplayer.game import Game
from engine.multiplayer.player import Board, Player
from engine.numerics.jit import jit_outline, lean_kernel
from engine.numerics.structs import packed_at, restore
from engine.policies.lanes import Lanes

# Two counts share a word, which halves the loads and stores.
_LEVEL = 2**32


@lean_kernel
def play_together(game: Game, like: Player, lanes: Lanes, board: Board, ticks: int) -> bool:
    """Go on for so many ticks, and say whether all runs are done."""
    setting, agent, ranks = game.setting, lanes.agent, board.ranks[0]
    for _ in range(ticks):
        if game.tick == 0:
            game.start(like)
            restore(lanes)
            for lane, address in enumerate(setting.players):
                agent.run_keys[lane] = packed_at(like, address).learner.agent.run_key
                ranks.last[lane], ranks.column[lane] = -1, lane
        agent.tick = agent.decisions = game.tick
        lanes.score()
        _rank(lanes, board)
        for table in range(len(game.tables)):
            restless = int(setting.has_paths)
            for lane in range(table * game.seats, (table + 1) * game.seats):
                restless |= ranks.is_restless[np.uint64(lane)]
            if restless:
                _move(game, like, board, table)
        game.draw()
        row = lanes.row(lanes.received)
        for lane in range(lanes.width):
            row.column[lane], row.signal[lane] = ranks.column[lane], game.signal[lane]
        if setting.forgetting < 1:
            agent.forget(setting.forgetting)
        lanes.receive()
        if game.end_tick():
            return True
    return False


@jit_outline
def _rank(lanes: Lanes, board: Board) -> None:
    ranks, scores, width = board.ranks[0], lanes.agent.score, lanes.width
    kept = board.indices[lanes.agent.tick & 1]
    for lane in range(width):
        ranks.own[lane], ranks.counts[lane] = scores[ranks.column[lane]], -_LEVEL
    for arm in range(lanes.agent.arms):
        others, copy = scores[arm * width :], kept[arm * width :]
        for lane in range(width):
            copy[lane] = other = others[lane]
            ranks.counts[lane] += (other > ranks.own[lane]) + _LEVEL * (not other < ranks.own[lane])
    for lane in range(width):
        above, level = ranks.counts[lane] & (_LEVEL - 1), ranks.counts[lane] >> 32
        ranks.above[lane], ranks.level[lane] = above, level
        ranks.is_restless[lane] = (above < ranks.first[lane]) | (level > ranks.last[lane])


@jit_outline
def _move(game: Game, like: Player, board: Board, table: int) -> None:
    ranks, players, moved = board.ranks[0], game.setting.players, game.setting.has_paths
    for lane in range(table * game.seats, (table + 1) * game.seats):
        if ranks.is_restless[np.uint64(lane)]:
            player, ranks.last[lane] = packed_at(like, players[lane]), -1
            game.move(player)
            moved |= game.has_moved(player, lane)
            ranks.column[lane] = player.chosen[0] * len(players) + lane
    if moved:
        game.seat(like, table)
    for lane in range(
        table * game.seats, (table + 1) * game.seats * (game.tables[table].colliding > 0)
    ):
        if not game.is_alone[lane]:
            ranks.last[lane] = -1
