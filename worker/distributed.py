"""A Celery worker on Redis, with a child process for each slot."""

import ctypes
import gc
import logging
import os
import signal
import threading
import time
from functools import cache
from multiprocessing.sharedctypes import RawValue

import billiard
from celery.worker import state

from worker.broker import Waker, celery_app, celery_worker, check_password
from worker.compilers import Compilers
from worker.embedded import STOP_SECONDS
from worker.logs import configure_logs
from worker.runner import Runner, pin_blas, usable_cores
from worker.settings import StartupError, load_settings
from worker.store.database import Database
from worker.store.workers import build
from worker.sweeper import Sweeper

log = logging.getLogger(__name__)


def work(concurrency: int | None) -> None:
    """Run chunks until SIGTERM or Ctrl-C."""
    settings = load_settings()
    if not settings.broker_url:
        raise StartupError(
            "Set MANYARMS_BROKER_URL to a redis:// URL. Without one, `manyarms serve` runs a "
            "worker of its own"
        )
    configure_logs(settings.log_level)
    pin_blas()
    slots = concurrency or usable_cores()
    database = Database(settings)
    database.await_server()
    database.migrate()
    # Shared with the children, and with no lock that a killed one could take with it.
    stopping = RawValue(ctypes.c_bool, False)

    # Where children are spawned, as on macOS, they would have neither the task nor the plug-ins.
    can_fork = billiard.get_start_method() == "fork"

    @cache
    def child_runner() -> Runner:
        return Runner(
            Database(settings), settings.lease_seconds, stopping, 1 if can_fork else slots
        )

    def task() -> None:
        child_runner().work()

    app = celery_app(settings.broker_url.get_secret_value())
    check_password(app)
    controller = celery_worker(app, task, "prefork" if can_fork else "threads", slots)
    sweeper = Sweeper(database, settings, slots)
    _fork_without_connections(sweeper, database)
    waker, compilers = Waker(app), Compilers(slots)

    def after_sweep(pending: int) -> None:
        waker.wake(pending)
        if not pending:
            compilers.while_idle()

    sweeper.start(after_sweep)

    def stop(*signal_details: object) -> None:
        stopping.value = True
        state.should_stop = 0
        threading.Thread(target=_exit_soon, args=[sweeper], daemon=True).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    log.info("Worker started with %d slots, on engine %s", slots, build())
    gc.freeze()  # or each child's full collections would walk through, and copy, the libraries
    controller.start()
    sweeper.stop()
    if not stopping.value:
        raise SystemExit(1)


def _fork_without_connections(sweeper: Sweeper, database: Database) -> None:
    """A child must not inherit a connection, and least of all one to SQLite."""

    def pause() -> None:
        sweeper.busy.acquire()
        database.close()

    resume = sweeper.busy.release
    os.register_at_fork(before=pause, after_in_parent=resume, after_in_child=resume)


def _exit_soon(sweeper: Sweeper) -> None:
    """Celery would wait for a child that is compiling, or for a Redis that is down."""
    threading.Thread(target=sweeper.stop, daemon=True).start()
    time.sleep(STOP_SECONDS)
    os._exit(0)
