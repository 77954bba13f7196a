"""One sharing policy in one case."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.cases.progress import SLICE_SECONDS, Progress, cancel_only
from engine.cases.saving import resume
from engine.cases.simulated import Effort
from engine.metrics.declarations import Recorded
from engine.metrics.results import Action
from engine.multiplayer.game import MOVE, Game, GameSetting, Outcomes, play
from engine.multiplayer.lockstep import play_together
from engine.multiplayer.player import Board, Player
from engine.multiplayer.policies import SharingPolicy
from engine.numerics.structs import Packed, pack, packed_bytes
from engine.policies.agent import Agent
from engine.policies.arrivals import SAMPLE, ring_size
from engine.policies.index import IndexPolicy
from engine.policies.lanes import MOST_ROWS, Lanes
from engine.policies.learner import Learner
from engine.spec.errors import SpecError
from engine.spec.schema import Ints
from engine.stochastic.environment import Environment

_BLOCK_VALUES = 2**19
# In lanes, each seat takes time to set up, and sorting many arms takes longer than bounding them.
_SEATS, _MOST_ARMS = 48, 32
_PACKING_SECONDS = 3e-4


class _Seating(NamedTuple):
    """The players of all tables, and what they hold the addresses of."""

    tables: int
    players: list[Any]
    parts: list[Packed]
    loop: Callable[..., bool]
    arguments: list[Any]  # that the loop takes after a player


class MultiplayerSimulator:
    def __init__(
        self,
        environment: Environment,
        policy: SharingPolicy,
        seed: int,
        ticks: Ints,
        fast: bool = True,
    ) -> None:
        """The environment's `plays` are the players. Without `fast`, all indices are computed."""
        self.environment, self.seed, self.ticks = environment, seed, ticks
        facts, self.seats = environment.facts, environment.facts.plays
        self.facts = facts = replace(facts, plays=policy.ranks(self.seats))
        if not policy.sees_draws:
            support, bounds = facts.support, facts.bounds
            self.facts = facts = replace(
                facts,
                support=(min(support[0], 0), support[1]),
                bounds=bounds and (min(bounds[0], 0), bounds[1]),
            )
        try:
            self.index = index = policy.index.prepared(facts)
        except SpecError as error:
            raise error.under("index") from None
        self.rule, self.scale = policy.model_copy(), index.signal_scale(facts)
        self.rule.prepare(facts.arms, self.seats)
        self.learners = 1 if policy.is_central else self.seats
        window, self.forgetting = index.memory()
        self.window = int(window) * self.seats // self.learners if window < facts.horizon else 0
        self.is_rising = fast and isinstance(index, IndexPolicy) and index.rises_with_t()
        is_narrow = facts.arms <= _MOST_ARMS and self.window < MOST_ROWS
        is_scored = index.is_vectorised(facts) and not policy.is_central
        self.in_lanes = fast and is_narrow and is_scored
        self._tables = _SEATS // self.seats if self.in_lanes else 1
        self._width = 5 * len(ticks) + facts.arms + self.seats
        groups = _BLOCK_VALUES // (self._width + 10 * facts.arms) // self._tables
        self._block_runs = max(1, groups) * self._tables

    def _tick_seconds(self, scored_share: float) -> float:
        facts, environment, speed = self.facts, self.environment, self.index.speed(self.facts)
        sorting = scored_share * facts.arms * (1 + 1.5 * facts.plays)
        scoring = speed.arm_nanoseconds * (1 + facts.arms * scored_share) + 0.3 * facts.arms + 40
        if self.in_lanes:
            sorting = (10 + 4 * facts.arms) * min(1, 0.03 + environment.rivals / 2)
            scoring = facts.arms * speed.in_lanes + 3 + 6 / self.seats
        paths = 20 * facts.arms * environment.has_paths
        samples = self.seats * environment.sample_nanoseconds
        return 1e-9 * (self.learners * (scoring + sorting) + samples + paths)

    def effort(self) -> Effort:
        facts = self.facts
        exploring = min(1, 0.03 + 30 * facts.arms / facts.horizon + self.environment.rivals)
        is_bounded = self.is_rising and not (self.rule.is_central or self.in_lanes)
        each = packed_bytes(self.index) + 3 * (
            200 * facts.arms + ring_size(self.window) * SAMPLE.itemsize
        )
        ticks = facts.horizon * self._tick_seconds(exploring if is_bounded else 1)
        starting = 1e-7 * (self._width + self.learners * (10 + facts.arms / 5))
        packing = _PACKING_SECONDS * (_SEATS if self.in_lanes else self.learners)
        memory = self.learners * each + 24 * _BLOCK_VALUES
        return Effort(ticks + starting, memory, self._tables, packing)

    def blocks(self, runs: range, progress: Progress) -> Iterator[Recorded]:
        self.index.tabulate(self.facts, cancel_only(progress))
        seating = self._together(min(len(runs), self._tables)) if self.in_lanes else self._alone()
        for first in range(0, len(runs), self._block_runs):
            block = runs[first : first + self._block_runs]

            def report(done: float, first: int = first) -> None:
                progress((first + done) / len(runs))

            out, _ = self._play(seating, block, np.zeros(0, MOVE), 0, report)
            yield out._asdict()

    def actions(self, run: int, first: int, count: int, progress: Progress) -> list[Action]:
        self.index.tabulate(self.facts, cancel_only(progress))
        log = np.zeros(count, MOVE)
        _, ticks = self._play(self._alone(), range(run, run + 1), log, first, progress)
        rows = log[: max(0, ticks * self.seats - first)].tolist()
        return [
            Action(measure=False, **dict(zip(MOVE.names or (), row, strict=True))) for row in rows
        ]

    def _play(
        self, seating: _Seating, runs: range, log: Any, log_offset: int, done: Progress
    ) -> tuple[Outcomes, int]:
        environment, facts = self.environment, self.facts
        tables, players, parts, loop, arguments = seating
        rows = len(runs) + -len(runs) % tables
        setting = GameSetting(
            self.seed,
            runs.start,
            environment.laws_of_runs(self.seed, runs.start, rows)[:, 0],
            environment.data,
            environment.sampler(),
            environment.has_paths,
            facts.is_binary(self.scale),
            self.ticks,
            np.array([player.address for player in players]),
            self.scale,
            self.rule.sees_draws,
            self.window,
            self.forgetting,
            log,
            log_offset,
        )
        widths = (*[len(self.ticks)] * 5, facts.arms, self.seats)
        out = Outcomes(*(np.zeros((rows, width)) for width in widths))
        game = pack(Game(setting, out, tables))
        ticks = math.ceil(SLICE_SECONDS / self._tick_seconds(1) / tables)
        setting.players.flags.writeable = False
        save = resume(game, players, parts, arguments)
        done(0)
        with self.index.explaining():
            while not loop(game, players[0], *arguments, ticks):
                save()
                done(min(len(runs), game["row"] + tables * game["tick"] / facts.horizon))
        return Outcomes(*(values[: len(runs)] for values in out)), game["tick"]

    def _alone(self) -> _Seating:
        """One table, at which each player computes its own indices."""
        facts, seats, players = self.facts, self.seats // self.learners, []
        parts: list[Packed] = []
        for _ in range(self.learners):
            index, rule = Packed(self.index), Packed(self.rule)
            learner = Learner(index, Agent(facts.arms, facts.plays), self.scale, self.window)
            rising = index if self.is_rising else None
            players.append(pack(Player(learner, rule, Board.of(facts.arms), 0, seats, rising)))
            parts += index, rule
        return _Seating(1, players, parts, play, [])

    def _together(self, tables: int) -> _Seating:
        index, facts, width = Packed(self.index), self.facts, tables * self.seats
        board, rules = Board.of(facts.arms, width), [Packed(self.rule) for _ in range(width)]
        learner = Learner(index, Agent(facts.arms, facts.plays), self.scale)
        players = [pack(Player(learner, rule, board, lane)) for lane, rule in enumerate(rules)]
        lanes = Lanes(index, facts.arms, width, facts.plays, self.window, 1)
        return _Seating(tables, players, [index, *rules], play_together, [pack(lanes), pack(board)])
