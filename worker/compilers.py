"""Processes that fill the compile cache for a worker, since each compiles on one core only."""

import hashlib
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from engine.numerics.compile_cache import DIRECTORY
lazy from worker.store.workers import build

# Each loads the engine anew, which takes memory.
_MOST_HELPERS = 3
_STANDING_BY: list[subprocess.Popen[bytes]] = []


def common_mark() -> Path:
    """It says that some process has the common policies in hand, or is done with them."""
    return DIRECTORY / f"common-{hashlib.sha256(build().encode()).hexdigest()[:24]}"


def _launched() -> subprocess.Popen[bytes]:
    command, quiet = [sys.executable, "-P", "-m", "worker.compile_ahead"], subprocess.DEVNULL
    return subprocess.Popen(
        command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )


def stand_by(cores: int | None) -> None:
    """With nothing compiled, have the first helper load the engine while this process does."""
    with suppress(OSError):
        if (cores or os.process_cpu_count() or 1) > 1 and not any(DIRECTORY.glob("*.nbc")):
            _STANDING_BY.append(_launched())


class Compilers:
    def __init__(self, cores: int) -> None:
        self._helpers = min(cores - 1, _MOST_HELPERS)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._helped, self._has_looked, self._lock = "", False, threading.Lock()

    def _start(self, task: str) -> None:
        with suppress(OSError):
            process = _STANDING_BY.pop() if _STANDING_BY else _launched()
            self._processes.append(process)
            assert process.stdin
            process.stdin.write(f"{task}\n".encode())

    def _are_free(self) -> bool:
        for process in [own for own in self._processes if own.poll() is not None]:
            with process:
                self._processes.remove(process)
        return not self._processes

    def while_idle(self) -> None:
        with self._lock, suppress(OSError):
            if self._are_free() and not self._has_looked:
                self._has_looked = True
                DIRECTORY.mkdir(parents=True, exist_ok=True)
                common_mark().touch(exist_ok=False)
                self._start("")

    def help_with(self, experiment_id: str) -> None:
        """The worker starts with the first policy, so they start with the last."""
        with self._lock:
            if experiment_id != self._helped and self._are_free():
                self._helped = experiment_id
                for number in range(self._helpers):
                    self._start(f"{experiment_id} {-1 - number} {-self._helpers}")
