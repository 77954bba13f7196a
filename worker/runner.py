"""The task that every worker runs: claim a chunk, compute it, commit it, and look for the next."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from engine.cases.case import Outcome
from engine.cases.progress import Progress
from engine.cases.saving import saving
from engine.experiment import Experiment
from engine.numerics.jit import AuthorError
from worker.lease import Flag, Lease
from worker.store import chunks
from worker.store.chunks import Claim, LeaseLostError
from worker.store.database import OUTAGES, Database, reason
from worker.store.loading import load_experiment
from worker.store.recovery import MAX_ATTEMPTS
from worker.turns import Turns

# A chunk that has run this long, as one long run or solve may, shares its slot with other work.
LONG_SECONDS = 1.0
TURN_SECONDS = 0.2
# Each keeps its memory while it waits for its turn.
MAX_SHARERS = 8
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")

log = logging.getLogger(__name__)


def pin_blas() -> None:
    """Sums depend on how BLAS splits them among threads, and chunks already use all cores."""
    threadpool_limits(1, user_api="blas")


def usable_cores() -> int:
    """Within a container's CPU quota, if it has one."""
    cores = os.process_cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, CPU_QUOTA.read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


class Runner:
    """One for each process. Each of its threads may call `work`."""

    def __init__(
        self, database: Database, lease_seconds: float, stopping: Flag, slots: int
    ) -> None:
        self._database = database
        self._lease_seconds = lease_seconds
        self._stopping = stopping
        self._turns, self._alone = Turns(slots), threading.Lock()
        # Threads die together, so a chunk's last attempt must run alone for the blame to be fair.
        self.one_at_a_time = False
        self.on_compiling: Callable[[str], None] = lambda experiment_id: None
        """Told of an experiment that compiles, and has policies that others could take."""

    def work(self) -> None:
        """Run chunks until none is pending."""
        if not self.one_at_a_time:
            self._drain()
        elif self._alone.acquire(blocking=False):
            try:
                self._drain()
            finally:
                self._alone.release()

    def _drain(self, hosts: tuple[Lease, ...] = ()) -> None:
        """With `hosts`, only other work, and only while the last of those long chunks runs."""
        database = self._database
        load = lru_cache(maxsize=8)(partial(load_experiment, database))
        passed_over = [host.claim.experiment_id for host in hosts]
        try:
            while not self._stopping.value and chunks.any_pending(database, passed_over):
                with self._turns:
                    if hosts and (hosts[-1].is_over or self.one_at_a_time):
                        return
                    if claim := chunks.claim_next(database, self._lease_seconds, passed_over):
                        if hosts and claim.crashes == MAX_ATTEMPTS - 1:
                            # Were it to crash here, it would take the hosts with it, or they it.
                            chunks.release(database, claim)
                            passed_over.append(claim.experiment_id)
                        else:
                            self._execute(claim, load, hosts)
                    else:
                        time.sleep(0.005)  # another worker has the experiment locked
        except OUTAGES as error:
            log.warning("Cannot claim a chunk: %s", reason(error))

    def _has_guests(self, hosts: tuple[Lease, ...]) -> bool:
        with suppress(*OUTAGES):
            return chunks.any_pending(self._database, [own.claim.experiment_id for own in hosts])
        return False

    def _sharing(self, lease: Lease, hosts: tuple[Lease, ...]) -> Progress:
        """The chunk's progress, at which it takes turns by the clock, whatever its estimate was."""
        started = turn_started = time.monotonic()
        guest = threading.Thread()
        may_host = lease.claim.crashes < MAX_ATTEMPTS - 1

        def progress(share_done: float) -> None:
            nonlocal turn_started, guest
            lease.check()
            lease.share_done, now = share_done, time.monotonic()
            if now - turn_started > TURN_SECONDS:
                sharers = (*(host for host in hosts if not host.is_over), lease)
                has_room = may_host and len(sharers) < MAX_SHARERS and not guest.is_alive()
                if has_room and now - started > LONG_SECONDS and self._has_guests(sharers):
                    guest = threading.Thread(target=self._drain, args=[sharers], daemon=True)
                    guest.start()
                self._turns.give_way()
                turn_started = time.monotonic()

        return progress

    def _execute(
        self, claim: Claim, load: Callable[[str], Experiment | None], hosts: tuple[Lease, ...]
    ) -> None:
        with Lease(self._database, claim, self._lease_seconds, self._stopping) as lease:
            try:
                if not (experiment := lease.patiently(lambda: load(claim.experiment_id))):
                    raise LeaseLostError
                if len(experiment.spec.policies) > 1:
                    lease.on_compiling = partial(self.on_compiling, claim.experiment_id)
                self._compute(experiment, lease, self._sharing(lease, hosts))
            except LeaseLostError:
                lease.log.info("Chunk dropped, since its lease has ended")
            except Exception as error:
                # The same chunk would raise the same error again.
                is_explained = isinstance(error, AuthorError)
                lease.log.error("Experiment failed", exc_info=not is_explained)
                message = str(error) if is_explained else f"The engine failed with {error!r}"
                with suppress(LeaseLostError):
                    lease.patiently(lambda: chunks.fail(self._database, claim, message[:1000]))

    def _run(self, experiment: Experiment, claim: Claim, progress: Progress) -> bytes:
        def store(state: bytes) -> None:
            with suppress(*OUTAGES):
                chunks.save_run(self._database, claim, state)

        assert claim.parts is not None
        with saving(chunks.saved_run(self._database, claim), store, self._lease_seconds):
            return experiment.run(claim.parts, progress)

    def _compute(self, experiment: Experiment, lease: Lease, progress: Progress) -> None:
        claim, database = lease.claim, self._database
        payload = seconds = None
        if claim.parts is not None:
            started = time.perf_counter()
            payload = lease.patiently(partial(self._run, experiment, claim, progress))
            seconds = time.perf_counter() - started
            lease.log.debug("Chunk computed in %.3f s", seconds)
            if not claim.merges:
                lease.patiently(partial(chunks.complete, database, claim, payload, seconds))
                return

        def outcomes() -> Iterator[Outcome]:
            payloads = [payload] if payload else chunks.payloads(database, claim)
            for outcome in experiment.merge(payloads):
                yield outcome
                progress(1)

        lease.patiently(lambda: chunks.publish(database, claim, outcomes(), seconds))
        lease.log.info("Experiment succeeded")
