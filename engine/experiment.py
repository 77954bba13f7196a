"""The engine's front door: check a spec, split it into chunks, run them and merge the outputs."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, count, groupby
from typing import NamedTuple, Self

import msgpack
from pydantic import ValidationError

from engine.cases.case import PART_SECONDS, Case, Outcome, Part
from engine.cases.progress import Progress, ignore_progress
from engine.data.dataset import LoadDataset
from engine.families import family_of
from engine.metrics.results import Replay, Result
from engine.numerics.compile_cache import IS_AHEAD
from engine.numerics.jit import AuthorError
from engine.plugins import plugin_versions
from engine.spec import sweep
from engine.spec.errors import SpecError
from engine.spec.limits import UNLIMITED, Limits
from engine.spec.variants import Variants
from engine.version import family_version

COMPILE_SECONDS = 2


def _disk_bytes(values: float, waiting: float) -> int:
    """A number of the results shares a row with its keys, or is text."""
    return int(24 * values + 8 * waiting)


class SizeEstimate(Result):
    """The size of an experiment, judged from its spec."""

    cases: int
    cpu_seconds: float
    """Rough. It counts compiling each shape of formula, but not the built-in policies."""
    memory_bytes: int
    """The most that one worker needs at a time."""
    result_values: int
    """How many numbers the results hold."""
    disk_bytes: int
    """The most that it takes in the database, with the runs that wait to be merged."""


class Chunk(NamedTuple):
    """The work that one task does."""

    parts: bytes
    seconds: float
    turn: float = 0
    """Lower ones run first, so that all policies of a case advance alike."""


class Experiment:
    def __init__(
        self,
        document: object,
        load_dataset: LoadDataset = lambda dataset_id: None,
        limits: Limits = UNLIMITED,
    ) -> None:
        """Read a spec from parsed JSON. Cases are built and checked only when they are needed."""
        self.family = family_of(document)
        try:
            self.spec = self.family.spec.model_validate(document)
        except ValidationError as error:
            raise SpecError.from_validation(error).within(document) from None
        self.case_count = sweep.case_count(self.spec)
        self.dataset_ids: set[str] = set()
        self._classes: set[type] = {self.family.spec}
        self._compiled: set[object] = {None}
        self._load_dataset = cache(load_dataset)
        self._limits = limits
        self._case = lru_cache(maxsize=2)(self._build_case)

    @classmethod
    def accept(
        cls, document: object, load_dataset: LoadDataset, limits: Limits
    ) -> tuple[Self, SizeEstimate]:
        """Check every case of a user's spec. Afterwards `dataset_ids` holds all that it reads."""
        experiment = cls(document, load_dataset, limits)
        try:
            return experiment, experiment._estimate()
        except SpecError as error:
            raise error.within(document) from None

    def _estimate(self) -> SizeEstimate:
        self._limits.check("cases", self.case_count, "sweep")
        seconds = memory = values = waiting = 0.0
        for number in range(self.case_count):
            known, cost = len(self._compiled), self._case(number).cost()
            seconds += cost.cpu_seconds + COMPILE_SECONDS * (len(self._compiled) - known)
            values, waiting = values + cost.result_values, waiting + cost.waiting_values
            memory = max(memory, cost.memory_bytes)
            self._limits.check("result_values", values, "runs")
            self._limits.check("disk_bytes", _disk_bytes(values, waiting), "runs")
            self._limits.check("memory_bytes", memory, "problem")
            self._limits.check("cpu_seconds", seconds, "horizon")
        return SizeEstimate(
            cases=self.case_count,
            cpu_seconds=seconds,
            memory_bytes=int(memory),
            result_values=int(values),
            disk_bytes=_disk_bytes(values, waiting),
        )

    def _build_case(self, number: int) -> Case:
        try:
            variants = Variants(sweep.case_spec(self.spec, number), self._limits)
            spec = variants.spec
            self.dataset_ids |= spec.dataset_ids()
            for part in (part for policy in spec.policies for part in policy.parts()):
                self._classes.add(type(part))
                self._compiled.add(part.compiled_as())
            try:
                return self.family.case(spec, self._load_dataset, self._limits)
            except SpecError as error:
                raise variants.blame(error) from None
        except SpecError as error:
            raise sweep.blame(self.spec, number, error) from None

    def version(self) -> str:
        """What a worker must have to run it. Call it once its cases have been built."""
        return " ".join([family_version(self.family), *plugin_versions(self._classes)])

    def chunks(self) -> Iterator[Chunk]:
        """The work in merging order. Small parts share a chunk, which changes no number."""
        parts: list[tuple[int, Part]] = []
        seconds, turn = 0.0, math.inf
        for case in range(self.case_count):
            listed = list(self._case(case).parts())
            runs = max(part.first_run + part.runs for part in listed) or 1
            for part in listed:
                if seconds and seconds + part.seconds > PART_SECONDS:
                    yield Chunk(msgpack.packb(parts), seconds, turn)
                    parts, seconds, turn = [], 0.0, math.inf
                parts.append((case, part))
                seconds, turn = seconds + part.seconds, min(turn, case + part.first_run / runs)
        yield Chunk(msgpack.packb(parts), seconds, turn)

    def run(self, parts: bytes, progress: Progress = ignore_progress) -> bytes:
        """Compute one chunk. The same chunk always gives the same payload."""
        work = msgpack.unpackb(parts)
        outputs: list[tuple[int, Part, bytes]] = []

        def part_progress(share: float) -> None:
            progress((len(outputs) + share) / len(work))

        for case, fields in work:
            part = Part(*fields)
            part_progress(0)
            try:
                outputs.append((case, part, self._case(case).run(part, part_progress)))
            except IndexError as error:
                if not plugin_versions(self._classes):
                    raise
                raise AuthorError(f"A plug-in raised {error!r}") from None
        return bytes(msgpack.packb(outputs))

    def merge(self, payloads: Iterable[bytes]) -> Iterator[Outcome]:
        """Each case's outcome, from the payloads of chunks in order, one at a time.

        If some are missing, it stops at the first case that lacks its first part.
        """
        outputs = (output for payload in payloads for output in msgpack.unpackb(payload))
        replaced = list(sweep.replacement_notes(self.spec))
        for expected, (case, group) in enumerate(groupby(outputs, key=lambda output: output[0])):
            parts = ((Part(*part), data) for _, part, data in group)
            if case != expected or (first := next(parts))[0].runs:
                return
            outcome = self._case(case).summarise(chain([first], parts))
            result, variants = outcome.result, Variants(sweep.case_spec(self.spec, case), UNLIMITED)
            result.parameters = sweep.parameters(self.spec, case)
            result.notes[:0] = replaced
            listed = zip(result.policies, variants.spec.policies, variants.variants, strict=True)
            for own, policy, variant in listed:
                own.type, own.parameters, own.variant = policy.type, policy.settings(), variant
            yield outcome

    def compile(self, policies: slice) -> None:
        """Start a run of each of those policies of the first case, which compiles what it needs."""

        def stop(share: float) -> None:
            if share or next(calls) > 3:
                raise InterruptedError

        case = self._case(0)
        firsts = [part for part in case.parts() if part.runs and not part.first_run]
        for part in firsts[policies]:
            calls = count()
            with IS_AHEAD.set(True), suppress(InterruptedError):
                case.run(part._replace(runs=1), stop)

    def outcomes(self) -> list[Outcome]:
        """Run the whole experiment in this thread."""
        return list(self.merge(self.run(chunk.parts) for chunk in self.chunks()))

    def replay(
        self,
        case: int,
        policy: int,
        run: int,
        offset: int,
        limit: int,
        progress: Progress = ignore_progress,
    ) -> Replay:
        """Run one run again, and list up to `limit` of its actions after the first `offset`."""
        return self._case(case).replay(policy, run, offset, limit, progress)

    def listed(self, case: int, policy: int, run: int, progress: Progress) -> dict[str, float]:
        """What `runs` lists of one run, computed again."""
        return self._case(case).listed(policy, run, progress)
