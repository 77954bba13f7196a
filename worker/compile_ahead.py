"""Filling the compile cache from other processes, since each compiles on one core only.

`python -m worker.compile_ahead` takes the common policies, or with `ID FIRST STEP` some policies of
that experiment. It ends when its standard input does, and so with its parent.
"""

import gc
import hashlib
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from engine.experiment import Experiment
from engine.numerics.compile_cache import DIRECTORY
from worker.settings import load_settings
from worker.store.database import Database
from worker.store.loading import load_experiment
from worker.store.workers import build

_COMMON = ["ucb1", "thompson", "kl_ucb", "epsilon_greedy", "mu_ucb1", "mli", "uniform"]
# Each loads the engine anew, which takes memory.
_MOST_HELPERS = 3


def _mark() -> Path:
    """It says that some process has the common policies in hand, or is done with them."""
    return DIRECTORY / f"common-{hashlib.sha256(build().encode()).hexdigest()[:24]}"


class Compilers:
    def __init__(self, cores: int) -> None:
        self._helpers = min(cores - 1, _MOST_HELPERS)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._helped, self._has_looked, self._lock = "", False, threading.Lock()

    def _start(self, *arguments: object) -> None:
        command = [sys.executable, "-P", "-m", __name__, *map(str, arguments)]
        quiet = subprocess.DEVNULL
        with suppress(OSError):
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
            )
            self._processes.append(process)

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
                _mark().touch(exist_ok=False)
                self._start()

    def help_with(self, experiment_id: str) -> None:
        """The worker starts with the first policy, so they start with the last."""
        with self._lock:
            if experiment_id != self._helped and self._are_free():
                self._helped = experiment_id
                for number in range(self._helpers):
                    self._start(experiment_id, -1 - number, -self._helpers)


def _main(experiment_id: str = "", first: str = "", step: str = "") -> None:
    def end_with_parent() -> None:
        os.read(0, 1)
        if not experiment_id:
            _mark().unlink(missing_ok=True)
        os._exit(0)

    gc.freeze()
    settings = load_settings()
    threading.Thread(target=end_with_parent, daemon=True).start()
    if not experiment_id:
        if sys.platform != "win32":
            os.nice(19)
        spec = {"problem": {"arms": [0.2, 0.8]}, "policies": _COMMON}
        # Short runs go side by side, and long ones take shortcuts.
        for size in ({"horizon": 100, "runs": 100}, {"horizon": 10**6, "runs": 1}):
            Experiment(spec | size).compile(slice(None))
    elif experiment := load_experiment(Database(settings), experiment_id):
        experiment.compile(slice(int(first), 0, int(step)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
