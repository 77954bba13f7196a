"""A Celery worker inside the API's process, on threads and a broker in memory."""

import ctypes
import threading

from worker.broker import Waker, celery_app, celery_worker
from worker.compilers import Compilers
from worker.runner import Runner
from worker.settings import Settings
from worker.store import recovery
from worker.store.database import Database
from worker.sweeper import Sweeper

# Enough for every lease to be handed back.
STOP_SECONDS = 2.0


class EmbeddedWorker:
    def __init__(self, database: Database, settings: Settings, slots: int, stays: bool) -> None:
        """One that `stays` compiles the common policies while it is idle."""
        self._database, self._compilers, self._stays = database, Compilers(slots), stays
        self._stopping = ctypes.c_bool(False)
        self._runner = Runner(database, settings.lease_seconds, self._stopping, slots)
        self._sweeper = Sweeper(database, settings, slots)
        # A chunk may have crashed the last process. Running anything before its lease has expired
        # could crash this one too, again and again, with no crash ever counted.
        self._inherited = recovery.leases(database)
        self._runner.one_at_a_time, self._runner.on_compiling = True, self._compilers.help_with
        self._may_work = False

        def task() -> None:
            if self._may_work:
                self._runner.work()

        app = celery_app(None)
        self.waker = Waker(app)
        self._controller = celery_worker(app, task, "threads", slots)
        threading.Thread(target=self._controller.start, name="celery", daemon=True).start()
        self._sweeper.start(self._after_sweep)

    def _after_sweep(self, pending: int) -> None:
        if self._inherited:
            self._inherited &= recovery.leases(self._database)
        if self._inherited:
            return
        if self._runner.one_at_a_time:
            self._runner.one_at_a_time = recovery.any_last_attempt(self._database)
        self._may_work = True
        self.waker.wake(pending)
        if self._stays and not pending:
            self._compilers.while_idle()

    def stop(self) -> None:
        """Hand back all chunks. A thread that is compiling is not waited for."""
        self._stopping.value = True
        self._sweeper.stop()
        self.waker.close()
        stopper = threading.Thread(target=self._controller.stop, daemon=True)
        stopper.start()
        stopper.join(STOP_SECONDS)
