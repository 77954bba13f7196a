"""Statistics of many runs, in memory that does not grow with their length."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import msgpack
import numpy as np

from engine.schema import Floats

# Quantiles need whole runs, so they use only the first ones.
QUANTILE_RUNS = 1000
QUANTILES = (0.05, 0.5, 0.95)


class Runs(NamedTuple):
    """What a simulator records, one row for each run."""

    regret: Floats  # [run, checkpoint], cumulative
    reward: Floats  # [run, checkpoint], cumulative
    best: Floats  # [run, checkpoint], 1 where the run acts on a best arm in that tick
    uses: Floats  # [run, arm]
    measures: Floats  # [run, arm]

    @classmethod
    def zeros(cls, runs: int, checkpoints: int, arms: int, order: Literal["C", "F"] = "C") -> Self:
        widths = (checkpoints, checkpoints, checkpoints, arms, arms)
        return cls(*(np.zeros((runs, width), order=order) for width in widths))


@dataclass
class Tally:
    """Consecutive runs of one policy. Merging in run order makes the sums repeatable."""

    runs: int
    mean: Floats  # [regret or reward, checkpoint]
    squares: Floats  # squared deviations from `mean`, summed
    best: Floats
    uses: Floats
    measures: Floats
    finals: list[Floats]
    samples: list[Floats]  # the regret series of runs below QUANTILE_RUNS
    quantiles: Floats | None = None  # takes the place of `samples` once they are complete

    @classmethod
    def of(cls, runs: Runs, first_run: int) -> Self:
        mean, squares = zip(_moments(runs.regret), _moments(runs.reward), strict=True)
        return cls(
            len(runs.regret),
            np.array(mean),
            np.array(squares),
            runs.best.sum(axis=0),
            runs.uses.sum(axis=0),
            runs.measures.sum(axis=0),
            [runs.regret[:, -1].copy()],
            [runs.regret[: QUANTILE_RUNS - first_run].copy()] if first_run < QUANTILE_RUNS else [],
        )

    def merge(self, later: Self) -> Self:
        """Take in the runs that follow, by Chan's update of the moments."""
        share = later.runs / (self.runs + later.runs)
        step = later.mean - self.mean
        self.mean = self.mean + step * share
        self.squares = self.squares + later.squares + step**2 * (self.runs * share)
        self.best = self.best + later.best
        self.uses = self.uses + later.uses
        self.measures = self.measures + later.measures
        self.finals += later.finals
        self.samples += later.samples
        self.runs += later.runs
        return self

    def settle(self, total_runs: int) -> Self:
        """Swap the samples for their far smaller quantiles, if all of them are here."""
        if sum(map(len, self.samples)) == min(total_runs, QUANTILE_RUNS):
            self.quantiles = np.quantile(np.concatenate(self.samples), QUANTILES, axis=0)
            self.samples = []
        return self

    def pack(self) -> bytes:
        return bytes(msgpack.packb(vars(self), default=_pack_array))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls(**msgpack.unpackb(packed, object_hook=_unpack_array))


def _moments(series: Floats) -> tuple[Floats, Floats]:
    # Centring on the first run makes equal runs give their exact value, with no error.
    deviations = series - series[0]
    shift = deviations.mean(axis=0)
    deviations -= shift
    return series[0] + shift, np.einsum("rt,rt->t", deviations, deviations)


def _pack_array(array: Floats) -> dict[str, object]:
    return {"shape": array.shape, "data": array.tobytes()}


def _unpack_array(packed: dict[str, bytes]) -> object:
    return np.frombuffer(packed["data"]).reshape(packed["shape"]) if "data" in packed else packed
