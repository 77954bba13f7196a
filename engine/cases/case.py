"""What a family of problems provides for one case of an experiment."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from engine.cases.progress import Progress
from engine.data.dataset import LoadDataset
from engine.metrics.declarations import Metric
from engine.metrics.results import CaseResult, Note, Replay
from engine.spec.base import BaseSpec, Policy
from engine.spec.limits import Limits
from engine.spec.schema import Entry, Floats

# Long enough to hide the cost of a chunk's SQL, and short enough to take turns with other work.
PART_SECONDS = 0.5


class Part(NamedTuple):
    """A range of runs of one policy. A part with no runs does the rest, such as a solve."""

    policy: int
    first_run: int
    runs: int
    seconds: float
    """Estimated from the spec alone, never measured."""


class Cost(NamedTuple):
    cpu_seconds: float
    memory_bytes: float
    result_values: float
    waiting_values: float = 0
    """Further numbers that are stored only until the merge."""


class Outcome(NamedTuple):
    result: CaseResult
    listed: list[dict[str, Floats]]
    """For each policy, what `runs` lists of every run."""
    metrics: Sequence[Metric] = ()


class Case(Protocol):
    """Building one checks the spec and raises `SpecError`. It neither compiles nor computes."""

    def cost(self) -> Cost: ...

    def parts(self) -> Iterator[Part]:
        """The work, in policy and then run order.

        Float sums depend on grouping, so a policy's split must not depend on the other policies.
        """

    def run(self, part: Part, progress: Progress) -> bytes: ...

    def summarise(self, outputs: Iterator[tuple[Part, bytes]]) -> Outcome:
        """Merge outputs that come in the order of `parts`. Any but the first may be missing."""

    def replay(self, policy: int, run: int, offset: int, limit: int, progress: Progress) -> Replay:
        """Up to `limit` actions of one run, after skipping `offset`."""

    def listed(self, policy: int, run: int, progress: Progress) -> dict[str, float]:
        """What `runs` lists of one run, computed again."""


class Family(NamedTuple):
    """A kind of problem, with all that the rest of the service needs to know of it."""

    name: str
    spec: type[BaseSpec]
    problems: Sequence[type[Entry]]
    arms: Sequence[type[Entry]]
    policies: Sequence[type[Policy]]
    metrics: Sequence[Metric]
    case: Callable[[Any, LoadDataset, Limits], Case]
    """Builds a case from a spec of this family."""
    decisions: Sequence[type[Entry]] = ()


class NoAnswerError(Exception):
    """A value or policy does not exist or is out of reach, which the results explain in a note."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.note = Note(code=code, message=message)
