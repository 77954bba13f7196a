"""Recovery. Every worker sweeps, so no other process has to run."""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from engine.spec.errors import SpecError
from worker.settings import Settings
from worker.store import experiments, recovery, removal, workers
from worker.store.database import OUTAGES, Database, reason
from worker.store.loading import load_experiment
from worker.store.tables import Status

SWEEP_SECONDS = 0.5

log = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, database: Database, settings: Settings, slots: int) -> None:
        self._database = database
        self._lease_seconds, self._keep_days = settings.lease_seconds, settings.keep_days
        self._slots = slots
        self._id = uuid.uuid4().hex
        self._in_touch_since = self._last_report = 0.0
        self._was_reachable = True
        self._stopped = threading.Event()
        self.busy = threading.Lock()
        """Held while it uses the database."""

    def start(self, on_pending: Callable[[int], None]) -> None:
        """Sweep now and from then on. Each sweep tells how many of our slots could be at work."""

        def keep_sweeping() -> None:
            while not self._stopped.wait(SWEEP_SECONDS):
                self._try_sweep(on_pending)

        self._try_sweep(on_pending)
        threading.Thread(target=keep_sweeping, name="sweeper", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        with self.busy, suppress(*OUTAGES):
            workers.report_stopped(self._database, self._id)

    def _try_sweep(self, on_pending: Callable[[int], None]) -> None:
        try:
            with self.busy:
                if not self._stopped.is_set():
                    self._sweep()
                    on_pending(recovery.pending_count(self._database, self._slots))
        except OUTAGES as error:
            if self._was_reachable:
                log.warning("The database is unreachable: %s", reason(error))
            self._was_reachable = False
        except Exception:
            log.exception("A sweep failed")

    def _sweep(self) -> None:
        workers.report_alive(self._database, self._id, self._slots, self._lease_seconds)
        self._database.keep_reserve()
        if not self._has_been_in_touch():
            return
        for experiment_id, number, crashes in recovery.expire_leases(self._database):
            fate = "It will be retried" if crashes < recovery.MAX_ATTEMPTS else "Experiment failed"
            about = {"experiment": experiment_id, "chunk": number}
            log.warning("The worker of a chunk went silent. %s", fate, extra=about)
        ends = time.monotonic() + SWEEP_SECONDS
        for experiment_id, version in recovery.stranded(self._database):
            if time.monotonic() < ends:
                self._adopt(experiment_id, version)
        for experiment_id in removal.due(self._database, self._keep_days):
            if time.monotonic() < ends:
                removal.remove(self._database, experiment_id, ends)

    def _has_been_in_touch(self) -> bool:
        """After an outage or a laptop's sleep everyone seems dead, until they have renewed."""
        now = time.time()  # the monotonic clock stops during sleep
        if not 0 <= now - self._last_report < SWEEP_SECONDS + self._lease_seconds / 2:
            self._in_touch_since = now
        self._last_report, self._was_reachable = now, True
        return now - self._in_touch_since >= self._lease_seconds / 4

    def _adopt(self, experiment_id: str, version: str) -> None:
        about = {"experiment": experiment_id}
        try:
            experiment = load_experiment(self._database, experiment_id)
            if experiment and experiments.restart(
                self._database, experiment_id, version, experiment
            ):
                log.warning(
                    "Experiment restarted, as no worker has engine %s", version, extra=about
                )
        except SpecError as error:
            message = f"No worker has engine {version}, and this one refuses it: {error}"
            experiments.abandon(self._database, experiment_id, Status.FAILED, message)
            log.warning("Experiment failed. %s", message, extra=about)
