"""Uploaded tables. They never change, and stay for as long as an experiment reads them."""

import io
from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
lazy import polars as pl

from engine.data.clock import Clock
from engine.data.dataset import Dataset
from worker.store.database import NOW, Database
from worker.store.tables import ID, dataset_readers
from worker.store.tables import datasets as table


class DatasetInUseError(Exception):
    def __init__(self, readers: list[str]) -> None:
        self.readers = readers


class DatasetRecord(NamedTuple):
    number: int
    id: str
    name: str | None
    created_at: float
    summary: dict[str, Any]


_COLUMNS = [table.c[name] for name in DatasetRecord._fields]


def add(
    database: Database, dataset_id: str, name: str | None, dataset: Dataset, summary: dict[str, Any]
) -> DatasetRecord:
    """Store it, unless one with that id is there."""
    row = {"id": dataset_id, "name": name, "summary": summary, "packed": _packed(dataset)}
    while not (record := find(database, dataset_id)):
        with suppress(sa.exc.IntegrityError), database.transaction() as connection:
            connection.execute(table.insert().values(created_at=NOW), row)
    return record


def _packed(dataset: Dataset) -> bytes:
    """An Arrow file, with each column's role before its name."""
    columns: dict[str, Any] = {"line": dataset.lines.astype(np.int32)}
    columns |= {f"number {name}": numbers for name, numbers in dataset.numbers.items()}
    columns |= {f"text {name}": cells for name, cells in dataset.texts.items()}
    if dataset.clock:
        columns[f"clock {dataset.clock.kind}"] = dataset.clock.times
    return pl.DataFrame(columns).write_ipc(None, compression="lz4").getvalue()


def _unpacked(names: list[str], packed: bytes) -> Dataset:
    roles: dict[str, dict[Any, pl.Series]] = defaultdict(dict)
    for column in pl.read_ipc(io.BytesIO(packed)):
        role, _, name = column.name.partition(" ")
        roles[role][name] = column
    return Dataset(
        names,
        {name: numbers.to_numpy() for name, numbers in roles["number"].items()},
        roles["text"],
        roles["line"][""].to_numpy(),
        next((Clock(times.to_numpy(), kind) for kind, times in roles["clock"].items()), None),
    )


def find(database: Database, dataset_id: str) -> DatasetRecord | None:
    rows = database.read(sa.select(*_COLUMNS).where(table.c.id == dataset_id))
    return DatasetRecord(*rows[0]) if rows else None


def newest(database: Database, before: int | None, limit: int) -> list[DatasetRecord]:
    query = sa.select(*_COLUMNS).order_by(table.c.number.desc()).limit(limit)
    if before is not None:
        query = query.where(table.c.number < before)
    return [DatasetRecord(*row) for row in database.read(query)]


def load(database: Database, dataset_id: str) -> Dataset | None:
    query = sa.select(table.c.summary, table.c.packed).where(table.c.id == dataset_id)
    if not (ID.fullmatch(dataset_id) and (rows := database.read(query))):
        return None
    summary, packed = rows[0]
    return _unpacked([field["name"] for field in summary["fields"]], packed)


def delete(database: Database, dataset_id: str) -> None:
    database.make_room()
    try:
        with database.transaction() as connection:
            connection.execute(table.delete().where(table.c.id == dataset_id))
    except sa.exc.IntegrityError:
        readers = sa.select(dataset_readers.c.experiment_id).limit(5)
        rows = database.read(readers.where(dataset_readers.c.dataset_id == dataset_id))
        raise DatasetInUseError([row.experiment_id for row in rows]) from None
