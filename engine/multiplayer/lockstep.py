"""A fast path with a lane for each player at several tables, and the same moves as `play`.

All indices are computed in vector instructions. A player is asked to move only if it collided, or
if the rank of its arm has left the range that it last asked about.
"""

import numpy as np

from engine.multiplayer.game import Game
from engine.multiplayer.player import Board, Player, has_left
from engine.numerics.jit import jit_outline, lean_kernel
from engine.numerics.quads import count_above, count_at_least, load, quad, splat, store
from engine.numerics.structs import packed_at, restore
from engine.policies.lanes import LANES, Lanes, take_lane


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
                ranks.table[lane] = lane // game.seats
        agent.tick = agent.decisions = game.tick
        lanes.score()
        _move(game, like, board, _rank(game, lanes, board))
        game.draw()
        row = lanes.row(lanes.received)
        for lane in range(lanes.width):
            row.column[lane], row.signal[lane] = ranks.column[lane], game.signal[lane]
        if setting.forgetting < 1:
            lanes.forget(setting.forgetting)
        lanes.receive()
        if game.end_tick():
            return True
    return False


@jit_outline
def _rank(game: Game, lanes: Lanes, board: Board) -> int:
    """Returns the set of lanes whose players may want to move."""
    ranks, scores, width = board.ranks[0], lanes.agent.score, lanes.width
    kept, columns, arms = board.indices[lanes.agent.tick & 1], ranks.column, lanes.agent.arms
    restless = may_rank_too_high = 0
    for lane in range(width):
        may_rank_too_high |= ranks.first[lane] > 0
    # The last quad may read up to three values too many, which still lie in the packed lanes.
    # The bound on the blocks lets the compiler drop its checks for negative indices.
    for block in range(min((width + 3) >> 2, LANES >> 2)):
        lane, above, level = 4 * block, splat(0), splat(0)
        a, b, c, d = columns[lane], columns[lane + 1], columns[lane + 2], columns[lane + 3]
        own = quad(scores[a], scores[b], scores[c], scores[d])
        for arm in range(arms):
            other = load(scores, arm * width + lane)
            store(kept, arm * width + lane, other)
            level = count_at_least(level, other, own)
        for arm in range(arms * may_rank_too_high):
            above = count_above(above, load(scores, arm * width + lane), own)
        store(ranks.above, lane, above)
        store(ranks.level, lane, level)
    for lane in range(width):
        restless |= (has_left(ranks, lane) | (game.is_alone[lane] == 0)) << lane
    return restless


@jit_outline
def _move(game: Game, like: Player, board: Board, restless: int) -> None:
    ranks, players = board.ranks[0], game.setting.players
    changed = (1 << len(game.tables)) - 1 if game.tick == 0 or game.setting.has_paths else 0
    while restless:
        lane, restless = take_lane(restless)
        player, own_table = packed_at(like, players[lane]), ranks.table[lane]
        changed |= game.move(player, own_table, lane) << own_table
        ranks.column[lane] = np.uint64(game.chosen[lane] * len(players)) + lane
    while changed:
        table, changed = take_lane(changed)
        game.price(int(np.int64(table)))
