"""Runs one policy in one setting, a block of runs at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from engine.cases.progress import SLICE_SECONDS, Progress, cancel_only
from engine.cases.saving import resume
from engine.cases.simulated import Effort
from engine.contextual.entrants import entrant_of
from engine.contextual.loop import (
    CHOICE,
    PENDING,
    Episode,
    Ledger,
    PlayerMethods,
    Timetable,
    advance_episode,
)
from engine.contextual.scene import Scene
from engine.contextual.settings import Setting
from engine.metrics.declarations import Recorded
from engine.metrics.results import Action
from engine.numerics.structs import Packed
from engine.spec.base import Policy

_BLOCK_BYTES = 2**21


class ContextualSimulator:
    groups = 0
    """Into how many groups of rows it sums the rewards."""

    def __init__(self, setting: Setting, policy: Policy, timetable: Timetable) -> None:
        self.setting, self.timetable = setting, timetable
        self.entrant = entrant = entrant_of(policy, setting, timetable.delay + timetable.batch - 1)
        self._start_nanoseconds = 200 + setting.start_nanoseconds + entrant.start_nanoseconds
        self._run_bytes = 8 * (
            4 * len(timetable.checkpoints) + setting.facts.arms + 3 * self.groups
        )

    def effort(self) -> Effort:
        setting, entrant = self.setting, self.entrant
        tick = 10 + setting.event_nanoseconds + setting.kept_share * entrant.choice_nanoseconds
        tick += (setting.counted_share or 1) * entrant.learn_nanoseconds
        nanoseconds = self._start_nanoseconds + setting.facts.horizon * tick + 2 * self._run_bytes
        memory = (
            setting.memory_bytes + entrant.memory_bytes + 3 * max(_BLOCK_BYTES, self._run_bytes)
        )
        return Effort(1e-9 * nanoseconds, memory + self.timetable.waiting * PENDING.itemsize)

    def blocks(self, runs: range, progress: Progress) -> Iterator[Recorded]:
        parts = self.entrant.player(cancel_only(progress))
        length = math.ceil(_BLOCK_BYTES / self._run_bytes)
        for first in range(0, len(runs), length):
            out = self._ledger(runs[first : first + length])
            for done in self._slices(parts, out):
                progress((first + done) / len(runs))
            yield self.recorded(out)

    def recorded(self, out: Ledger) -> Recorded:
        return {name: getattr(out, name) for name in ("regret", "reward", "best_arm_rate", "uses")}

    def actions(self, run: int, first: int, count: int, progress: Progress) -> list[Action]:
        parts, lines = self.entrant.player(cancel_only(progress)), self.setting.lines
        out = self._ledger(range(run, run + 1))
        out = out._replace(choices=np.zeros(count, CHOICE), first_choice=first)
        for done in self._slices(parts, out):
            progress(done)
        actions = []
        for event, t, arm, sample, regret in out.choices[: max(0, int(out.uses.sum()) - first)]:
            line = {} if lines is None else {"line": int(lines[event])}
            actions.append(
                Action(t=int(t), arm=int(arm), measure=False, sample=sample, regret=regret, **line)
            )
        return actions

    def _ledger(self, runs: range) -> Ledger:
        checkpoints = len(self.timetable.checkpoints)
        return Ledger.zeros(runs, checkpoints, self.setting.facts.arms, self.groups)

    def _episode(self, player: Packed, out: Ledger) -> Packed:
        setting = self.setting
        scene = Scene(setting.features, setting.facts.arms if setting.has_vectors else 0)
        methods = PlayerMethods.of(player, scene)
        return Packed(Episode(setting.source(), scene, methods, self.timetable, out))

    def _slices(self, parts: Sequence[Packed], out: Ledger) -> Iterator[float]:
        """Run a block, pausing now and then to yield how many runs are done."""
        setting, entrant = self.setting, self.entrant
        slowest = (
            setting.event_nanoseconds + entrant.slowest_nanoseconds + entrant.learn_nanoseconds
        )
        budget = math.ceil(SLICE_SECONDS * 1e9 / slowest)
        yield 0
        start = math.ceil(self._start_nanoseconds / slowest)
        episode: Any = self._episode(parts[0], out)
        save = resume(episode, parts)
        with entrant.explaining():
            while not advance_episode(episode, budget, start):
                save()
                yield episode["row"] + episode["scene"]["tick"] / setting.facts.horizon
