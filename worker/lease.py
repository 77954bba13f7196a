"""Holding on to a chunk while it is computed."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, Self

from engine.numerics.compiling import is_compiling
from worker.store import chunks
from worker.store.chunks import Claim, LeaseLostError
from worker.store.database import OUTAGES, Database, reason

# Also how soon a worker learns of a cancellation, and how often progress moves.
RENEWAL_SECONDS = 0.4


class Flag(Protocol):
    value: bool


class Lease:
    """Renews from a thread of its own, since compiling or one LAPACK call can outlast a lease.

    When the worker is told to stop, that thread hands the chunk back, wherever the computation is.
    """

    def __init__(self, database: Database, claim: Claim, seconds: float, stopping: Flag) -> None:
        self.claim = claim
        self.share_done = 0.0
        self.on_compiling: Callable[[], None] = lambda: None
        self.log = logging.LoggerAdapter(
            logging.getLogger(__name__), {"experiment": claim.experiment_id, "chunk": claim.number}
        )
        self._database = database
        self._seconds = seconds
        self._stopping = stopping
        self._thread = threading.get_ident()
        self._lost = False
        self._over = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep, name="lease", daemon=True).start()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        self._over.set()
        if self._stopping.value or error_type is SystemExit:
            self._release()

    @property
    def is_over(self) -> bool:
        return self._over.is_set()

    def check(self) -> None:
        """Raise if the chunk is no longer ours to compute."""
        if self._lost or self._stopping.value:
            raise LeaseLostError

    def patiently[Value](self, step: Callable[[], Value]) -> Value:
        """Repeat a step until the database is back, so that an outage costs no attempt."""
        while True:
            try:
                return step()
            except OUTAGES as error:
                self.log.warning("Waiting for the database: %s", reason(error))
                time.sleep(1)
                self.check()

    def _keep(self) -> None:
        while not (self._over.wait(RENEWAL_SECONDS) or self._lost):
            if self._stopping.value:
                self._release()
                return
            if compiles := is_compiling(self._thread):
                self.on_compiling()
            with suppress(*OUTAGES):
                news = self.share_done, compiles
                self._lost = not chunks.renew(self._database, self.claim, self._seconds, *news)

    def _release(self) -> None:
        with suppress(LeaseLostError, *OUTAGES):
            chunks.release(self._database, self.claim)
