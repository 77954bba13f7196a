"""Square matrices as users write them, and in compressed sparse row (CSR) form.

A row is a list, or an object of its nonzero entries such as {"3": 0.5, "4": 0.5}. Both give the
same CSR arrays, so no result depends on how a matrix was written.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Discriminator, Field, Tag

from engine.spec.errors import SpecError
from engine.spec.schema import Floats, Ints, Probabilities, Probability, Real, Reals, summing_to_one

type WrittenRows = Sequence[list[float] | dict[str, float]]


def _square(rows: WrittenRows) -> WrittenRows:
    states = {str(state) for state in range(len(rows))}
    for number, row in enumerate(rows):
        if isinstance(row, list):
            if len(row) != len(rows):
                detail = f"Row {number} has {len(row)} entries; give one for each state"
                raise SpecError.at(number, detail=detail)
        elif unknown := [key for key in row if key not in states]:
            detail = (
                f"Row {number} names the state `{unknown[0][:20]}`, which does not exist. "
                f"There is a row for each state, so count from 0 to {len(rows) - 1}"
            )
            raise SpecError.at(number, unknown[0], detail=detail)
    return rows


def _stochastic(rows: WrittenRows) -> WrittenRows:
    for number, row in enumerate(_square(rows)):
        try:
            summing_to_one(_written(row), f"Row {number}")
        except ValueError as error:
            raise SpecError.at(number, detail=str(error)) from None
    return rows


def _written(row: list[float] | dict[str, float]) -> list[float]:
    return row if isinstance(row, list) else list(row.values())


def nonzeros(rows: WrittenRows) -> int:
    return sum(len(row) - _written(row).count(0.0) for row in rows)


def longest_stay(rows: WrittenRows) -> float:
    """The most steps, on average, in a state that is ever left."""
    stays = (row[n] if isinstance(row, list) else row.get(str(n), 0) for n, row in enumerate(rows))
    return max((1 / (1 - stay) for stay in stays if stay < 1), default=1)


def is_matrix(rewards: object) -> bool:
    return isinstance(rewards, list) and any(isinstance(row, list | dict) for row in rewards[:1])


_BY_FORM = Discriminator(lambda row: "<sparse>" if isinstance(row, dict) else "<dense>")
_ChanceRow = Annotated[
    Annotated[Probabilities, Tag("<dense>")]
    | Annotated[dict[str, Probability], Field(fail_fast=True), Tag("<sparse>")],
    _BY_FORM,
]
_RewardRow = Annotated[
    Annotated[Reals, Tag("<dense>")]
    | Annotated[dict[str, Real], Field(fail_fast=True), Tag("<sparse>")],
    _BY_FORM,
]
TransitionRows = Annotated[
    list[_ChanceRow], Field(min_length=1, fail_fast=True), AfterValidator(_stochastic)
]
Rewards = Annotated[
    Annotated[Reals, Tag("<states>")]
    | Annotated[list[_RewardRow], Field(fail_fast=True), AfterValidator(_square), Tag("<moves>")],
    Discriminator(lambda rewards: "<moves>" if is_matrix(rewards) else "<states>"),
]


class SparseRows(NamedTuple):
    """Row r holds `values[starts[r] : starts[r + 1]]`, none of them 0, in rising columns.

    Positions are unsigned, so that compiled code need not check them for being negative.
    """

    starts: NDArray[np.uint64]
    columns: NDArray[np.uint32]
    values: Floats

    @classmethod
    def _of_lengths(cls, lengths: Ints, columns: NDArray[np.uint32], values: Floats) -> Self:
        starts = np.zeros(len(lengths) + 1, np.uint64)
        starts[1:] = lengths.cumsum()
        return cls(starts, columns, values)

    @classmethod
    def of(cls, rows: WrittenRows) -> Self:
        if not any(isinstance(row, dict) for row in rows):
            matrix = np.array(rows, np.float64)
            kept = matrix != 0
            columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.uint32), matrix.shape)
            return cls._of_lengths(kept.sum(axis=1), columns[kept], matrix[kept])
        pairs = (row.items() if isinstance(row, dict) else enumerate(row) for row in rows)
        entries = [sorted((int(key), value) for key, value in row if value) for row in pairs]
        return cls._of_lengths(
            np.array([len(row) for row in entries]),
            np.array([column for row in entries for column, _ in row], np.uint32),
            np.array([value for row in entries for _, value in row], np.float64),
        )

    @classmethod
    def normalised(cls, rows: WrittenRows) -> Self:
        """Transitions, with the rounding of what was typed taken out."""
        matrix = cls.of(rows)
        sums = matrix._row_sums(matrix.values)
        return matrix._replace(values=matrix.values / sums.repeat(matrix.lengths))

    @classmethod
    def identity(cls, size: int) -> Self:
        starts = np.arange(size + 1, dtype=np.uint64)
        return cls(starts, np.arange(size, dtype=np.uint32), np.ones(size))

    @classmethod
    def stacked(cls, matrices: Sequence[SparseRows]) -> Self:
        parts = zip(*((own.lengths, own.columns, own.values) for own in matrices), strict=True)
        return cls._of_lengths(*map(np.concatenate, parts))

    @property
    def lengths(self) -> Ints:
        return (self.starts[1:] - self.starts[:-1]).astype(np.int64)

    def _positions(self, width: int) -> Ints:
        """Where its entries lie in the flattened dense matrix."""
        return (width * np.arange(len(self.starts) - 1)).repeat(self.lengths) + self.columns

    def _row_sums(self, entries: Floats) -> Floats:
        """For transitions, which have no empty row."""
        return np.add.reduceat(entries, self.starts[:-1].astype(np.int64))

    def dense(self, width: int) -> Floats:
        """It may share its memory, so don't write to it."""
        rows = len(self.starts) - 1
        if len(self.values) == rows * width:
            return self.values.reshape(rows, width)
        matrix = np.zeros((rows, width))
        matrix.ravel()[self._positions(width)] = self.values
        return matrix

    def expected(self, values: Floats) -> Floats:
        """Each row's mean of a function of the next state."""
        return self._row_sums(self.values * values[self.columns])

    def expected_entries(self, other: SparseRows) -> Floats:
        """Each row's mean of the same row of another square matrix."""
        left, right = (matrix._positions(len(self.starts) - 1) for matrix in (self, other))
        _, ours, theirs = np.intersect1d(left, right, assume_unique=True, return_indices=True)
        entries = np.zeros(len(self.values))
        entries[ours] = other.values[theirs]
        return self._row_sums(self.values * entries)
