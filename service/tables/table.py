"""A table of values, and how its numbers are rounded for reading."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple


class Figure(NamedTuple):
    """A mean with its standard error. CSV gives each a column."""

    mean: float
    stderr: float

    def __str__(self) -> str:
        mean, stderr = self
        if stderr <= 1e-9 * abs(mean):
            return f"{rounded(mean)} ± 0"
        # Two digits of the error say how many of the mean are worth reading.
        decimals = max(0, 1 - math.floor(math.log10(stderr)))
        if decimals > 8 or mean >= 1e15:
            return f"{mean:.4g} ± {stderr:.2g}"
        return f"{mean:,.{decimals}f} ± {stderr:,.{decimals}f}"


def rounded(value: float) -> str:
    """Four significant digits, and every digit before the point."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


Cell = str | int | float | Figure | None


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    keys: int = 0
    """How many leading columns identify a case. Their numbers are never rounded."""
    digits: int = 4
    """The significant digits of a typical number in a column."""
    omitted: int = 0
    """How many further rows there are."""

    def is_numeric(self, column: int) -> bool:
        """Whether the column is aligned to the right."""
        cells = (row[column] for row in self.rows)
        return column >= self.keys and all(not isinstance(cell, str) for cell in cells)

    def texts(self) -> list[list[str]]:
        columns = (
            [str(cell) for cell in cells] if number < self.keys else aligned(cells, self.digits)
            for number, cells in enumerate(zip(*self.rows, strict=True))
        )
        return [list(row) for row in zip(*columns, strict=True)]


def aligned(cells: Sequence[Cell], digits: int) -> list[str]:
    """A column's cells, with one number of decimals unless that would hide a value."""
    sizes = [abs(cell) for cell in cells if isinstance(cell, float) and cell]
    decimals = min(8, max(0, digits - 1 - math.floor(math.log10(median(sizes))))) if sizes else 0

    def text(cell: Cell) -> str:
        if isinstance(cell, float):
            is_hidden = cell and not 10**-decimals <= abs(cell) < 1e15
            return f"{cell:.2g}" if is_hidden else f"{cell + 0:,.{decimals}f}"
        return "" if cell is None else str(cell)

    return [text(cell) for cell in cells]
