"""A helper of `Compilers`, which compiles what the first line of its standard input names.

An empty line names the common policies, and `ID FIRST STEP` some policies of that experiment. It
ends when its standard input does, and so with its parent.
"""

import gc
import os
import sys
import threading

from engine.experiment import Experiment
from worker.compilers import common_mark
from worker.settings import load_settings
from worker.store.database import Database
from worker.store.loading import load_experiment

_COMMON = ["ucb1", "thompson", "kl_ucb", "epsilon_greedy", "mu_ucb1", "mli", "uniform"]


def _main(experiment_id: str = "", first: str = "", step: str = "") -> None:
    def end_with_parent() -> None:
        os.read(0, 1)
        if not experiment_id:
            common_mark().unlink(missing_ok=True)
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
    _main(*input().split())
