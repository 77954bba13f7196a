"""The schema. Times are seconds since 1970, on the database's clock."""

import re
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

from engine.metrics.declarations import COMMON_SERIES

ID = re.compile("[0-9a-f]{32}")


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)
# In place of a status, while the rows of a deleted experiment are being removed.
REMOVED = "removed"


class ChunkState(StrEnum):
    BLOCKED = "blocked"  # a merge, until the other chunks are done
    PENDING = "pending"
    LEASED = "leased"
    DONE = "done"


# The columns of `series`, and where each lies in a policy's result.
SERIES = {name: path for metric in COMMON_SERIES for name, path in metric.paths.items()}

metadata = MetaData()


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _key(name: str) -> Column[int]:
    return Column(name, Integer, primary_key=True)


def _owner() -> Column[str]:
    reference = ForeignKey("experiments.id", ondelete="CASCADE")
    return Column("experiment_id", String(32), reference, primary_key=True)


experiments = Table(
    "experiments",
    metadata,
    _key("number"),  # the order of submission
    _required("id", String(32), unique=True),
    Column("name", Text),
    Column("folded_name", Text),  # for search, since SQLite folds only ASCII
    _required("status", String(16), index=True),
    Column("error", Text),
    _required("engine_version", Text),
    Column("idempotency_key", Text, unique=True),
    Column("body_digest", Text),
    _required("created_at", Double),
    Column("started_at", Double),
    Column("finished_at", Double),
    _required("served_at", Double),  # when a worker last took a chunk of it
    _required("chunks_left", Integer),  # the merge aside
    _required("total_seconds", Double),  # of estimated work
    _required("done_seconds", Double),
)

# Apart, because SQLite rewrites a whole row at each update and a spec can be large.
specs = Table("specs", metadata, _owner(), _required("document", Text))

chunks = Table(
    "chunks",
    metadata,
    _owner(),
    _key("number"),
    _required("state", String(16)),
    _required("merges", Boolean),
    _required("seconds", Double),  # estimated
    Column("crashes", Integer, nullable=False, server_default="0"),
    Column("token", String(32)),  # new for each lease, to fence off earlier holders
    Column("expires_at", Double),
    Column("share_done", Double),
    Column("parts", LargeBinary),
    Column("payload", LargeBinary),
    Column("turn", Double, nullable=False, server_default="0"),  # the lowest runs first
    Column("is_compiling", Boolean),
    Index("ix_chunks_state", "state", "experiment_id", "turn", "number"),
)

# Apart from its chunk, whose row each renewal of the lease rewrites.
saved_runs = Table(
    "saved_runs",
    metadata,
    Column("experiment_id", String(32), primary_key=True),
    _key("number"),
    _required("state", LargeBinary),
    ForeignKeyConstraint(
        ["experiment_id", "number"], ["chunks.experiment_id", "chunks.number"], ondelete="CASCADE"
    ),
)

cases = Table(
    "cases",
    metadata,
    _owner(),
    _key("case_number"),
    _required("parameters", JSON),
    _required("summary", JSON),  # the rest of its result, but for the policies
)

policies = Table(
    "policies",
    metadata,
    _owner(),
    _key("case_number"),
    _key("policy_number"),
    _required("label", Text),
    _required("runs", BigInteger),
    _required("summary", JSON),  # the rest of its result, with [] for each series
)

series = Table(
    "series",
    metadata,
    # No foreign key: checking one for each row would double the time to store results.
    Column("experiment_id", String(32), primary_key=True),
    _key("case_number"),
    _key("policy_number"),
    Column("t", BigInteger, primary_key=True),
    *(Column(name, Double) for name in SERIES),
    sqlite_with_rowid=False,
)

# For people who query the results with SQL: the metrics that `series` has no columns for.
metric_values = Table(
    "metric_values",
    metadata,
    Column("experiment_id", String(32), primary_key=True),
    Column("metric", Text, primary_key=True),
    _key("case_number"),
    _key("policy_number"),
    Column("position", BigInteger, primary_key=True),  # the tick, arm or player, or else 0
    Column("mean", Double),
    Column("stderr", Double),
    sqlite_with_rowid=False,
)

run_values = Table(
    "run_values",
    metadata,
    _owner(),
    _key("case_number"),
    _key("policy_number"),
    _key("page"),
    Column("name", Text, primary_key=True),
    _required("packed", LargeBinary),  # little-endian doubles, in run order
)

datasets = Table(
    "datasets",
    metadata,
    _key("number"),
    _required("id", String(32), unique=True),
    Column("name", Text),
    _required("created_at", Double),
    _required("summary", JSON),
    _required("packed", LargeBinary),  # an Arrow IPC file
)

dataset_readers = Table(
    "dataset_readers",
    metadata,
    _owner(),
    Column("dataset_id", String(32), ForeignKey("datasets.id"), primary_key=True, index=True),
)

workers = Table(
    "workers",
    metadata,
    Column("id", String(32), primary_key=True),
    _required("engine_version", Text),
    _required("host", Text),
    _required("slots", Integer),
    _required("expires_at", Double),
)

# In SQL, so that the API can report what the workers did.
counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    _required("events", BigInteger),
    _required("seconds", Double),
)
