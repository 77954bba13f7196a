"""Other Python simulators beside ours, each in an environment and a process of its own."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.environments import isolated_python
from benchmarks.tables import table
from benchmarks.timing import engine_rate, millions, random_means, spec_of

PEERS = {
    "SMPyBandits": ("SMPyBandits==0.9.7", "scipy<1.14", "numba"),
    "pymab": ("pymab==2.0.1",),
    "river": ("river==0.28.0",),
}
# SMPyBandits needs a SciPy that has no builds for the latest Python.
PEERS_PYTHON = "3.12"
POLICIES = ("ucb1", "thompson", "kl_ucb")


def report() -> Iterator[str]:
    tasks = [(policy, random_means(arms, 1)[0]) for policy in POLICIES for arms in (5, 100)]
    ours = [engine_rate(spec_of(policy, [means]) | {"runs": 128}) for policy, means in tasks]
    rows = [["manyarms", *map(millions, ours)]]
    script = Path(__file__).with_name("peer_loops.py")
    for peer, requirements in PEERS.items():
        python = isolated_python(*requirements, version=PEERS_PYTHON)
        command = [*python, str(script), peer, json.dumps(tasks)]
        # Some peers greet on standard output, so the rates are the last line.
        rates = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
        rows.append([peer, *(millions(rate) if rate else "none" for rate in rates)])
    header = ["Simulator", *(f"`{policy}`, {len(means)} arms" for policy, means in tasks)]
    yield table("Other simulators, in M steps per CPU-second", header, rows)
