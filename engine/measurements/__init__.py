"""Read a CSV file of measurements as people save it, or say what stands in the way."""

from typing import NamedTuple

import numpy as np
import polars as pl

from engine.dataset import Dataset
from engine.measurements.clock import find_clock
from engine.measurements.numbers import DecimalMark, decimal_mark, is_number, read_numbers
from engine.measurements.sheet import Column, MeasurementsError, quoted, read_sheet
from engine.results import Note
from engine.schema import Floats

__all__ = ["DecimalMark", "Measurements", "MeasurementsError", "read_measurements"]

# Past this share of gaps, filling them would invent too much of a column.
MAX_GAPS = 0.2
TOTALS = r"(?i)^(grand |sub)?(totals?|sum|summe|average|avg|mean|median|min|max)( ?\(.*\))?:?$"


class Measurements(NamedTuple):
    dataset: Dataset
    notes: list[Note]
    """What was left out, filled in or reordered."""


def read_measurements(data: bytes, decimal: DecimalMark | None = None) -> Measurements:
    """One arm for each column of numbers. `decimal` settles what 1,234 or 1.234 means."""
    columns, separator = read_sheet(data, decimal)
    if separator is None and " " in columns[0].name:
        spaced = columns[0].cells.str.contains(r"^\S*\d +[-+]?\d")
        columns[0].refuse(spaced, "may be several numbers. Separate columns with commas or tabs")
    _refuse_labelled_totals(columns)
    clock = find_clock(columns)
    arms, notes = [], list(clock.notes)
    for column in columns:
        if column.position in clock.positions:
            continue
        if reason := _why_no_arm(column):
            notes.append(Note(code="column_left_out", message=f"{column} is left out: {reason}."))
        else:
            arms.append(column)
    if not arms:
        reasons = " ".join(note.message for note in notes[:3])
        raise MeasurementsError(f"No column holds measurements. {reasons}")
    _refuse_twins(arms)
    mark = decimal or decimal_mark(arms, separator)
    numbers = [read_numbers(arm, mark) for arm in arms]
    _refuse_bare_totals(numbers, arms[0].lines[-1])
    notes += [_gap_note(arm) for arm in arms if arm.cells.has_nulls()]
    values = np.column_stack([_filled(series.gather(clock.order)) for series in numbers])
    return Measurements(Dataset([arm.name for arm in arms], values), notes)


def _why_no_arm(column: Column) -> str | None:
    rows, gaps = len(column.cells), column.cells.null_count()
    if gaps == rows:
        return "it is empty"
    if not column.name:
        return "it has no name"
    text = ~is_number(column.cells)
    if text.sum() > (rows - gaps) / 2:
        line, cell = column.first(text)
        return f"it holds text, such as {cell} on line {line}, where plain numbers are needed"
    if gaps > max(1, MAX_GAPS * rows):
        return f"{gaps:,} of its {rows:,} cells are gaps, and at most {MAX_GAPS:.0%} are filled"
    return None


def _refuse_twins(arms: list[Column]) -> None:
    seen: dict[str, Column] = {}
    for arm in arms:
        if (twin := seen.setdefault(arm.name, arm)) is not arm:
            raise MeasurementsError(
                f"Columns {twin.position} and {arm.position} are both called {quoted(arm.name)}. "
                "Rename one"
            )


def _refuse_labelled_totals(columns: list[Column]) -> None:
    for column in columns:
        labels = column.cells.str.contains(TOTALS)
        # A word that runs through a whole column is a category, not the label of a summary.
        if labels.sum() == labels.tail(5).sum() > 0:
            line, cell = column.first(labels)
            raise MeasurementsError(f"Line {line} is a summary ({cell}). Remove that line")


def _refuse_bare_totals(numbers: list[pl.Series], line: int) -> None:
    if len(numbers[0]) < 5:
        return
    last = np.array([series[-1] or 0 for series in numbers])
    sums = np.array([series[:-1].sum() for series in numbers])
    # Rare successes can add up to their last value by chance.
    is_largest = any((series[:-1] < (series[-1] or 0)).all() for series in numbers)
    is_empty = [series[-1] is None for series in numbers]
    if is_largest and (np.isclose(last, sums, rtol=1e-6, atol=0) | is_empty).all():
        raise MeasurementsError(f"Line {line} holds the sum of each column. Remove that line")


def _gap_note(arm: Column) -> Note:
    line, _ = arm.first(arm.cells.is_null())
    message = (
        f"{arm} has gaps in {arm.cells.null_count():,} of {len(arm.cells):,} rows, first on line "
        f"{line}. Each takes the value measured before it."
    )
    return Note(code="gaps_filled", message=message)


def _filled(series: pl.Series) -> Floats:
    return series.fill_null(strategy="forward").fill_null(strategy="backward").to_numpy()
