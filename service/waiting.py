"""Clients that wait for experiments to end. One query looks for all of them."""

import asyncio
import time
from contextlib import suppress

from fastapi.concurrency import run_in_threadpool

from worker.store import experiments
from worker.store.database import OUTAGES, Database
from worker.store.experiments import Record

# Looking again after this share of an experiment's age delays no answer by more than that share.
PAUSE_SHARE = 0.03
MIN_PAUSE, MAX_PAUSE = 0.002, 0.05


class Waiters:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[asyncio.Event, str] = {}
        self._youngest_since = 0.0
        self._arrived = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None
        self._closed = False

    async def wait(self, record: Record, seconds: float) -> None:
        """Return when the experiment has ended or is gone, or after so many seconds."""
        if self._closed:
            return
        ended = asyncio.Event()
        self._waiting[ended] = record.id
        created = time.monotonic() - (record.now - record.created_at)
        if created > self._youngest_since:
            self._youngest_since = created
            self._arrived.set()
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await _until(ended, seconds)
        finally:
            del self._waiting[ended]

    def close(self) -> None:
        """Let everyone go, so that the server can stop."""
        self._closed = True
        for ended in self._waiting:
            ended.set()

    async def _watch(self) -> None:
        while self._waiting:
            self._arrived.clear()
            age = time.monotonic() - self._youngest_since
            await _until(self._arrived, min(max(age * PAUSE_SHARE, MIN_PAUSE), MAX_PAUSE))
            asked = dict(self._waiting)
            with suppress(*OUTAGES):
                ids = set(asked.values())
                active = await run_in_threadpool(experiments.still_active, self._database, ids)
                for ended, experiment_id in asked.items():
                    if experiment_id not in active:
                        ended.set()


async def _until(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
