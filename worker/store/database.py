"""Connections, and everything in which SQLite and PostgreSQL differ."""

import logging
import math
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from pydantic_core import from_json, to_json
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from worker.settings import Settings, StartupError, load_settings

# The database is down, busy or full. Trying again later may work.
OUTAGES = (
    sa.exc.OperationalError,
    sa.exc.InterfaceError,
    sa.exc.InternalError,
    sa.exc.TimeoutError,
)

Row = sa.Row[*tuple[Any, ...]]

_SQLITE_SETUP = (
    "PRAGMA busy_timeout = 30000",
    "PRAGMA journal_mode = WAL",
    "PRAGMA journal_size_limit = 16777216",
    "PRAGMA synchronous = FULL",
    "PRAGMA foreign_keys = ON",
)
# A frozen worker must not keep its row locks for good. Behind a pooler, sessions are not ours.
_POSTGRESQL_BEGIN = (
    "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '8s'; SET LOCAL lock_timeout = '30s'"
)
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "10000",
    "keepalives_idle": "5",
    "client_encoding": "utf8",
}
_LEAST_FREE_BYTES, _RESERVE_BYTES = 2**20, 2**24
DISK_FULL = "The database's disk is full. Delete some experiments, or free space on it"
_MIGRATION_LOCK = int.from_bytes(b"manyarms")
_START_ATTEMPTS = 30

log = logging.getLogger(__name__)


class _Now(FunctionElement[float]):
    type = sa.Double()
    inherit_cache = True


@compiles(_Now)
def _compile_now(element: _Now, compiler: SQLCompiler, **options: object) -> str:
    if compiler.dialect.name == "sqlite":
        return "((julianday('now') - 2440587.5) * 86400)"
    return "date_part('epoch', statement_timestamp())"


NOW = _Now()


class Database:
    def __init__(self, settings: Settings) -> None:
        url = sa.make_url(settings.database_url.get_secret_value())
        self._is_sqlite = url.drivername == "sqlite"
        self._reserve = Path(f"{url.database}-reserve")
        if self._is_sqlite and sqlite3.sqlite_version_info < (3, 35):
            raise StartupError(f"SQLite 3.35 is needed, and Python has {sqlite3.sqlite_version}")
        if not self._is_sqlite:
            query = {**_POSTGRESQL_DEFAULTS, **url.query}
            url = url.set(drivername="postgresql+psycopg", query=query)
        self._engine = sa.create_engine(
            url,
            # A read is one statement, which needs no round trips to begin and end.
            isolation_level="AUTOCOMMIT",
            pool_size=10,
            pool_timeout=10,
            pool_pre_ping=not self._is_sqlite,
            hide_parameters=True,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
        )
        sa.event.listen(self._engine, "connect", self._set_up_session)
        # SQLite's writers sleep and poll for their turn; a lock hands it over at once.
        self._turn: AbstractContextManager[object] = (
            threading.Lock() if self._is_sqlite else nullcontext()
        )

    def _set_up_session(self, driver_connection: Any, record: object) -> None:
        if not self._is_sqlite:
            driver_connection.prepare_threshold = None  # A pooler would lose prepared statements.
            return
        if not driver_connection.execute("PRAGMA page_count").fetchone()[0]:
            driver_connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
        for statement in _SQLITE_SETUP:
            driver_connection.execute(statement)

    def _free_bytes(self) -> float:
        """Only a file's disk can be seen from here."""
        return shutil.disk_usage(self._reserve.parent).free if self._is_sqlite else math.inf

    def is_full(self) -> bool:
        return self._free_bytes() < _LEAST_FREE_BYTES

    def keep_reserve(self) -> None:
        """Hold some room in a file, since even deleting rows has to write."""
        if self._is_sqlite and not self._reserve.exists():
            with suppress(OSError):
                if self._free_bytes() > 4 * _RESERVE_BYTES:
                    self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # which won't compress

    def make_room(self) -> None:
        """Before cancelling or deleting."""
        if self._free_bytes() < _RESERVE_BYTES:
            self._reserve.unlink(missing_ok=True)

    def read(self, query: sa.Executable, **parameters: object) -> Sequence[Row]:
        with self._engine.connect() as connection:
            return connection.execute(query, parameters).all()

    def scalar(self, query: sa.Executable, **parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.read(query, **parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._turn, self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._is_sqlite else _POSTGRESQL_BEGIN)
            yield connection

    def close(self) -> None:
        """Close idle connections. Later calls open new ones."""
        self._engine.dispose()

    def await_server(self) -> None:
        """Give a PostgreSQL that is restarting some time, rather than refuse to start."""
        for _ in range(0 if self._is_sqlite else _START_ATTEMPTS):
            try:
                self._engine.connect().close()
                return
            except OUTAGES as error:
                log.warning("Waiting for the database: %s", reason(error))
                time.sleep(1)

    def migrate(self) -> None:
        """Bring the schema up to date. Many processes may try at once."""
        config = Config()
        config.set_main_option("script_location", "migrations:.")
        place = self._engine.url.set(query={})
        try:
            with self.transaction() as connection:
                if not self._is_sqlite:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except sa.exc.DBAPIError as error:
            raise StartupError(f"Cannot use the database at {place}: {reason(error)}") from None
        except CommandError as error:
            message = f"The database at {place} is of a newer manyarms, or of another program"
            raise StartupError(f"{message}: {error}") from None


def reason(error: Exception) -> str:
    """The driver's own words, without the statement."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def is_disk_full(error: Exception) -> bool:
    cause = getattr(error, "orig", None)
    return getattr(cause, "sqlite_errorname", getattr(cause, "sqlstate", None)) in (
        "SQLITE_FULL",
        "53100",
    )


def give_back_space(connection: sa.Connection) -> None:
    """Shrink SQLite's file by its free pages. PostgreSQL vacuums by itself."""
    if connection.dialect.name == "sqlite":
        free = connection.exec_driver_sql("PRAGMA freelist_count").scalar_one()
        driver: Any = connection.connection.driver_connection
        # Python's driver takes one step of the statement, which frees one page.
        for _ in range(min(free, 4096)):
            driver.execute("PRAGMA incremental_vacuum(1)").fetchall()


def insert_rows(connection: sa.Connection, table: sa.Table, rows: Sequence[Sequence[Any]]) -> None:
    """Insert whole rows of plain values, by the driver's fastest way."""
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(table.columns))
        connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({marks})", list(rows))
        return
    statement = f"COPY {table.name} FROM STDIN"
    cursor: Any
    try:
        with closing(connection.connection.cursor()) as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except connection.dialect.loaded_dbapi.OperationalError as error:
        connection.invalidate()
        raise sa.exc.OperationalError(statement, None, error) from None


def migrate() -> None:
    with closing(Database(load_settings())) as database:
        database.migrate()
