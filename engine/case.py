"""What a family of problems provides for one case of an experiment."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple, Protocol

from engine.results import CaseResult, Replay
from engine.schema import Floats

# Long computations call this several times a second with the share done. It raises to stop them.
Pulse = Callable[[float], None]

# Long enough to hide the cost of a chunk's SQL, and short enough to take turns with other work.
PART_SECONDS = 0.5


class Part(NamedTuple):
    """A range of runs of one policy. A part with no runs is a solve."""

    policy: int
    first_run: int
    runs: int
    seconds: float
    """Estimated from the spec alone, never measured."""


class Cost(NamedTuple):
    cpu_seconds: float
    memory_bytes: float
    result_values: float


class Outcome(NamedTuple):
    result: CaseResult
    final_regrets: list[Floats]
    """For each simulated policy, the final regret of every run."""


class Case(Protocol):
    """Building one checks the spec and raises `SpecError`. It neither compiles nor computes."""

    def cost(self) -> Cost: ...

    def parts(self) -> Iterator[Part]:
        """The work, in policy and then run order.

        Float sums depend on grouping, so a policy's split must not depend on the other policies.
        """

    def run(self, part: Part, pulse: Pulse) -> bytes: ...

    def summarise(self, outputs: Iterator[tuple[Part, bytes]]) -> Outcome:
        """Merge the outputs of all parts, which come in the order of `parts`."""

    def replay(self, policy: int, run: int, offset: int, limit: int, pulse: Pulse) -> Replay:
        """Up to `limit` actions of one run, after skipping `offset`."""


def split_runs(policy: int, runs: int, seconds_per_run: float, grain: int = 1) -> Iterator[Part]:
    """Equal ranges of runs, each of about `PART_SECONDS`, in whole multiples of `grain`."""
    grains = math.ceil(runs / grain)
    count = min(grains, int(runs * seconds_per_run / PART_SECONDS) + 1)
    edges = (min(runs, grains * number // count * grain) for number in range(count + 1))
    for first, end in pairwise(edges):
        yield Part(policy, first, end - first, (end - first) * seconds_per_run)
