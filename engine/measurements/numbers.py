"""Numbers as spreadsheets write them, with either decimal mark."""

from typing import Literal

import polars as pl

from engine.measurements.sheet import Column
from engine.schema import MAX_MAGNITUDE

DecimalMark = Literal[".", ","]

MARK_NAMES = {".": "point", ",": "comma"}


def _grouping(mark: str) -> str:
    return rf"[{',' if mark == '.' else '.'}'’\s]"


def _fits(cells: pl.Series, mark: str) -> pl.Series:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({_grouping(mark)}[0-9]{{3}})+)"
    digits = rf"({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)"
    return cells.str.contains(rf"^[-+−]?{digits}([eE][-+]?[0-9]+)?$")


def is_number(cells: pl.Series) -> pl.Series:
    return _fits(cells, ".") | _fits(cells, ",")


def decimal_mark(columns: list[Column], separator: str | None) -> DecimalMark:
    """The mark that more of the file's numbers fit. One such as 0,5 settles every 1,234."""
    points, commas = (
        sum(int(_fits(column.cells, mark).sum()) for column in columns) for mark in ".,"
    )
    if points != commas:
        return "." if points > commas else ","
    # Programs that write decimal commas do not separate with commas.
    doubtful = "," if separator in (",", None) else ".,"
    for column in columns:
        column.refuse(
            column.cells.str.contains(rf"^[-+−]?[1-9][0-9]{{0,2}}[{doubtful}][0-9]{{3}}$"),
            "may have a decimal mark or a thousands separator. Set `decimal` to the file's "
            "decimal mark, a point or a comma",
        )
    return "."


def read_numbers(column: Column, mark: DecimalMark) -> pl.Series:
    """The cells as floats, with gaps still null."""
    column.refuse(~is_number(column.cells), "is not a number. Correct it, or leave the cell empty")
    column.refuse(
        ~_fits(column.cells, mark),
        f"does not fit the file's decimal {MARK_NAMES[mark]}. Use one decimal mark throughout",
    )
    plain = column.cells.str.replace_all(_grouping(mark), "")
    numbers = plain.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64)
    column.refuse(numbers.abs() > MAX_MAGNITUDE, f"is beyond ±{MAX_MAGNITUDE:g}. Use a larger unit")
    return numbers
