"""Results as replies of any size, in bounded memory."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from worker.store.experiments import Record
from worker.store.tables import Status

BLOCK_BYTES = 2**20
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[-+=@－＋＝＠])')


def cell(value: object) -> object:
    """A user's value for a CSV file. Text that a spreadsheet would evaluate gets an apostrophe."""
    if isinstance(value, bool | list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return _FORMULA_START.sub(r"\1'", value) if isinstance(value, str) else value


def csv_lines(rows: Iterable[Sequence[object]]) -> bytes:
    return b"".join(csv_pieces(rows))


def csv_pieces(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Lines a block at a time, since each repeats the swept values, which can be matrices."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(row)
        if text.tell() >= BLOCK_BYTES:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


def _blocks(pieces: Iterator[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for piece in pieces:
        block += piece
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def download(request: Request, record: Record, name: str, pieces: Iterator[bytes]) -> Response:
    """Send a JSON or CSV file about an experiment. Once that has succeeded, it never changes."""
    headers = {"Cache-Control": "private, no-cache"}
    if record.status == Status.SUCCEEDED:
        headers["ETag"] = f'"{record.id}-{name}"'
        if headers["ETag"] in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
    media_type = "application/json"
    if name.endswith(".csv"):
        media_type = "text/csv"
        headers["Content-Disposition"] = f'attachment; filename="{record.id[:8]}-{name}"'
    blocks = _blocks(pieces)
    # Read ahead, so that most replies have a length and most errors a status.
    first = list(islice(blocks, 2))
    if len(first) == 1:
        return Response(first[0], headers=headers, media_type=media_type)
    return StreamingResponse(chain(first, blocks), headers=headers, media_type=media_type)
