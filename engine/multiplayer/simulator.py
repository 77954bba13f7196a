"""One sharing policy in one case."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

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
# The indices, the players, their loop, and what else it takes.
type _SetUp = tuple[list[Packed], list[Any], Callable[..., bool], list[Any]]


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
        self._tables = _SEATS // self.seats
        self._width = 5 * len(ticks) + facts.arms + self.seats
        self._block_runs = max(1, _BLOCK_VALUES // (self._width + 10 * facts.arms))

    def _tick_seconds(self, scored_share: float) -> float:
        facts, environment, speed = self.facts, self.environment, self.index.speed(self.facts)
        sorting = scored_share * facts.arms * (1 + 1.5 * facts.plays)
        scoring = speed.arm_nanoseconds * (1 + facts.arms * scored_share) + 0.3 * facts.arms + 40
        if self.in_lanes:
            sorting *= min(1, 0.02 + environment.rivals / 2)
            scoring = facts.arms * speed.in_lanes + 12 + 60 / self.seats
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
        grain = self._tables if self.in_lanes else 1
        return Effort(ticks + starting + packing / self._block_runs, memory, grain, packing)

    def blocks(self, runs: range, progress: Progress) -> Iterator[Recorded]:
        for first in range(0, len(runs), self._block_runs):
            block = runs[first : first + self._block_runs]

            def report(done: float, first: int = first) -> None:
                progress((first + done) / len(runs))

            out, _ = self._play(block, np.zeros(0, MOVE), 0, report)
            yield out._asdict()

    def actions(self, run: int, first: int, count: int, progress: Progress) -> list[Action]:
        log = np.zeros(count, MOVE)
        _, ticks = self._play(range(run, run + 1), log, first, progress)
        rows = log[: max(0, ticks * self.seats - first)].tolist()
        return [
            Action(measure=False, **dict(zip(MOVE.names or (), row, strict=True))) for row in rows
        ]

    def _play(self, runs: range, log: Any, log_offset: int, done: Progress) -> tuple[Outcomes, int]:
        environment, facts = self.environment, self.facts
        self.index.tabulate(facts, cancel_only(done))
        in_lanes = self.in_lanes and not len(log)
        tables = min(len(runs), self._tables) if in_lanes else 1
        rows = len(runs) + -len(runs) % tables
        # Players hold the addresses of the rules and the indices.
        rules = [Packed(self.rule) for _ in range(tables * self.learners)]
        indices, players, loop, arguments = (self._in_lanes if in_lanes else self._alone)(rules)
        setting = GameSetting(
            self.seed,
            runs.start,
            environment.laws_of_runs(self.seed, runs.start, rows)[:, 0],
            environment.data,
            environment.has_paths,
            facts.kinds == {"bernoulli"} and self.scale[:2] == (0, 1),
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
        save = resume(game, arguments, players, indices, rules)
        done(0)
        with self.index.explaining():
            while not loop(game, players[0], *arguments, ticks):
                save()
                done(min(len(runs), game["row"] + tables * game["tick"] / facts.horizon))
        return Outcomes(*(values[: len(runs)] for values in out)), game["tick"]

    def _alone(self, rules: list[Packed]) -> _SetUp:
        """Each player computes its own indices."""
        indices, players, facts = [Packed(self.index) for _ in rules], [], self.facts
        for index, rule in zip(indices, rules, strict=True):
            learner = Learner(index, Agent(facts.arms, facts.plays), self.scale, self.window)
            seats, rising = self.seats // self.learners, index if self.is_rising else None
            players.append(pack(Player(learner, rule, Board.of(facts.arms), 0, seats, rising)))
        return indices, players, play, []

    def _in_lanes(self, rules: list[Packed]) -> _SetUp:
        index, facts = Packed(self.index), self.facts
        board = Board.of(facts.arms, len(rules))
        learner = Learner(index, Agent(facts.arms, facts.plays), self.scale)
        players = [pack(Player(learner, rule, board, lane)) for lane, rule in enumerate(rules)]
        lanes = Lanes(index, facts.arms, len(rules), facts.plays, self.window, 1)
        return [index], players, play_together, [pack(lanes), pack(board)]
