"""Find the table in a CSV file: its separator, its header and its cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from statistics import median_high
from typing import NamedTuple

import polars as pl

MAX_COLUMNS = 10_000
MAX_CELLS = 20_000_000
MAX_NAME = 200
# The separator and the header are judged from this many rows.
SAMPLE_ROWS = 200
BATCH_CELLS = 200_000

NAMED_GAPS = ("na", "n/a", "#n/a", "nan", "null")
GAPS = ("", "-", "none", *NAMED_GAPS)
# Loosely a number, a date or a time: enough to tell data from names such as 5G or 2.4 GHz.
DATUM = re.compile(
    r"[-+−(]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?[-)]?$|\d+[-/. ]\w+[-/. ]\d{2}|\w+ \d+, \d{4}|\d+:\d\d",
    re.IGNORECASE,
)


class MeasurementsError(ValueError):
    """A refused file. The message names the line, the value and the fix."""


def quoted(text: str) -> str:
    shown = "".join(character if character.isprintable() else " " for character in text[:60])
    return f"`{shown}…`" if len(text) > 60 else f"`{shown}`"


class Row(NamedTuple):
    line: int
    cells: list[str]


class Column(NamedTuple):
    position: int
    """Counted from 1, as people do."""
    name: str
    cells: pl.Series
    """Text without surrounding space, and null for a gap."""
    lines: pl.Series

    def __str__(self) -> str:
        return f"Column {quoted(self.name) if self.name else self.position}"

    def first(self, where: pl.Series) -> tuple[int, str]:
        """The line and the quoted text of the first cell that `where` marks."""
        row = where.arg_true()[0]
        return self.lines[row], quoted(self.cells[row] or "")

    def refuse(self, where: pl.Series, complaint: str) -> None:
        if where.any():
            line, cell = self.first(where)
            raise MeasurementsError(f"{self}, line {line}: {cell} {complaint}")


def read_sheet(data: bytes, decimal: str | None) -> tuple[list[Column], str | None]:
    """The columns below the header, and the separator unless there is only one column."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MeasurementsError(f"Line {line} is not UTF-8. Save the file as CSV UTF-8") from None
    separator = _separator(text, decimal)
    header = _header(list(islice(_rows(text, separator), SAMPLE_ROWS)))
    body = (row for row in _rows(text, separator) if row.line > header.line)
    return _columns(header, body), separator


def _rows(text: str, separator: str | None, strict: bool = True) -> Iterator[Row]:
    """The rows that hold something."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator or "\t", skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip() and not cells[0].startswith("```"):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise MeasurementsError(f"Line {line} is not CSV ({error}). Check its quotes") from None


def _separator(text: str, decimal: str | None) -> str | None:
    # The comma comes last, since it may be a decimal mark, and then it separates only with quotes.
    start = re.sub(r'"[^"]*"', '"cell"', text[:1_000_000])
    for separator in "\t;|" if decimal == "," and '"' not in start else "\t;|,":
        rows = list(islice(_rows(start, separator, strict=False), SAMPLE_ROWS))
        if rows and median_high(len(row.cells) for row in rows[len(rows) // 2 :]) > 1:
            return separator
    return None


def _cell(row: Row, place: int) -> str:
    return row.cells[place].strip() if place < len(row.cells) else ""


def _is_text(cell: str) -> bool:
    return cell.lower() not in GAPS and not DATUM.match(cell)


def _data_places(sample: list[Row]) -> list[int]:
    """Where the later rows of the sample, which are below any title, mostly hold data."""
    rows = sample[len(sample) // 2 :]
    width = max(len(row.cells) for row in rows)
    if width > MAX_COLUMNS:
        raise MeasurementsError(f"The file has over {MAX_COLUMNS:,} columns. Remove some")
    places = []
    for place in range(width):
        cells = [cell for row in rows if (cell := _cell(row, place)).lower() not in GAPS]
        if len(cells) > len(rows) / 2 and sum(map(_is_text, cells)) <= len(cells) / 2:
            places.append(place)
    return places


def _header(sample: list[Row]) -> Row:
    """The row just above the first row of data."""
    if len(sample) < 2:
        raise MeasurementsError("The file has no measurements. Give a header and rows of numbers")
    places = _data_places(sample)

    def is_data(row: Row) -> bool:
        cells = [_cell(row, place) for place in places]
        # A dash may stand for a missing unit, but NA only for a missing measurement.
        has_data = any(DATUM.match(cell) or cell.lower() in NAMED_GAPS for cell in cells)
        return has_data and not any(map(_is_text, cells))

    def is_full(row: Row) -> bool:
        # Data frames leave the name of their index, the first column, empty.
        return all(_cell(row, place) for place in places if place or len(places) == 1)

    start = next((number for number, row in enumerate(sample) if is_data(row)), None)
    if start is None:
        raise MeasurementsError(
            f"No row holds plain numbers: line {sample[-1].line} has "
            f"{quoted(' '.join(sample[-1].cells))}. Remove any units from the cells, and separate "
            "columns with commas, semicolons or tabs"
        )
    if start == 0:
        raise MeasurementsError(
            f"Line {sample[0].line} holds numbers, and no names. Add a header, such as wifi,lte"
        )
    header, above = sample[start - 1], sample[max(start - 2, 0)]
    names = [name for place in places if (name := _cell(header, place))]
    word = quoted(next(filter(_is_text, names), "".join(names[:1])))
    # One column's title looks like its header, so there only a spoilt number is a sign.
    is_doubtful = len(header.cells) > 1 or any(map(str.isdigit, word)) or word[1] in "#-"
    if above.line == header.line - 1 and is_full(above) and is_doubtful:
        raise MeasurementsError(
            f"Line {header.line} has {word} where a number should follow the names on line "
            f"{above.line}. Correct it, or keep only one line of names"
        )
    if not is_full(header):
        raise MeasurementsError(
            f"Line {header.line} should name every column of line {sample[start].line}, but has "
            f"{quoted(' '.join(header.cells))}. Add the names or, if commas are decimal marks, "
            "set `decimal` to a comma"
        )
    return header


def _columns(header: Row, body: Iterator[Row]) -> list[Column]:
    width = len(header.cells)
    lines, cells = pl.Series(dtype=pl.Int64), pl.Series(dtype=pl.String)
    # Python's strings are large, so only a batch of them lives at a time.
    while batch := list(islice(body, BATCH_CELLS // width + 1)):
        lines.append(pl.Series([row.line for row in batch]))
        if len(lines) * width > MAX_CELLS:
            raise MeasurementsError(f"The file has over {MAX_CELLS:,} cells. Send a part of it")
        cells.append(pl.Series([cell for row in batch for cell in _fitted(row, width)]))
    cells = cells.str.strip_chars()
    cells = cells.set(cells.str.to_lowercase().is_in(GAPS), None)
    return [
        Column(place + 1, _name(name, header.line), cells.gather_every(width, place), lines)
        for place, name in enumerate(header.cells)
    ]


def _fitted(row: Row, width: int) -> list[str]:
    if len(row.cells) == width:
        return row.cells
    if extra := "".join(row.cells[width:]).strip():
        raise MeasurementsError(
            f"Line {row.line} has more cells than the header has names: {quoted(extra)} is left "
            "over. Remove it, or quote any cell that holds the separator"
        )
    return (row.cells + [""] * width)[:width]


def _name(cell: str, line: int) -> str:
    name = unicodedata.normalize("NFC", " ".join(cell.split()))
    if len(name) > MAX_NAME or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise MeasurementsError(
            f"Line {line}: {quoted(name)} is no name for a column. Use at most {MAX_NAME} "
            "characters, and no control characters"
        )
    return name
