"""Uploaded measurements. They never change, and stay for as long as an experiment reads them."""

import hashlib
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from pydantic_core import to_json

from engine.dataset import Dataset
from engine.results import Note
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


def add(database: Database, name: str | None, dataset: Dataset, notes: list[Note]) -> DatasetRecord:
    """Store it under an id that follows from its content, so that a repeat stores nothing."""
    summary = {
        "columns": dataset.columns,
        "rows": len(dataset.values),
        "means": dataset.values.mean(axis=0).tolist(),
        "notes": notes,
    }
    packed = dataset.values.astype("<f8").tobytes()
    dataset_id = hashlib.sha256(to_json([name, dataset.columns, notes]) + packed).hexdigest()[:32]
    row = {"id": dataset_id, "name": name, "summary": summary, "packed": packed}
    while not (record := find(database, dataset_id)):
        with suppress(sa.exc.IntegrityError), database.transaction() as connection:
            connection.execute(table.insert().values(created_at=NOW), row)
    return record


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
    values = np.frombuffer(packed, "<f8").reshape(summary["rows"], -1)
    return Dataset(summary["columns"], values.astype(np.float64))


def delete(database: Database, dataset_id: str) -> None:
    try:
        with database.transaction() as connection:
            connection.execute(table.delete().where(table.c.id == dataset_id))
    except sa.exc.IntegrityError:
        readers = sa.select(dataset_readers.c.experiment_id).limit(5)
        rows = database.read(readers.where(dataset_readers.c.dataset_id == dataset_id))
        raise DatasetInUseError([row.experiment_id for row in rows]) from None
