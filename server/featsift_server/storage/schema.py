"""The tables, as the migrations make them. A `key` joins tables; an `id` or a `name` is what users see."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()
Json = JSON(none_as_null=True)
Time = DateTime(timezone=True)


def _part_of(table: str, name: str) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.key", ondelete="CASCADE"), primary_key=True)


def _required(name: str, type_: Any, **options: Any) -> Column[Any]:
    return Column(name, type_, nullable=False, **options)


datasets = Table(
    "datasets",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, unique=True),  # null while it is being written or removed
    _required("name", Text, index=True),
    _required("create_time", Time),
    _required("row_count", BigInteger),
    _required("column_count", Integer),
    _required("stored_bytes", BigInteger),
    _required("reading", Json),
    _required("warnings", Json),
    _required("touched_at", Double),  # by the database's clock, so that a sweep can tell an abandoned upload
    sqlite_autoincrement=True,
)

dataset_columns = Table(
    "dataset_columns",
    metadata,
    _part_of("datasets", "dataset_key"),
    Column("position", Integer, primary_key=True),
    _required("name", Text),
    _required("kind", Text),
    _required("missing_count", BigInteger),
    _required("doubt", Text),
)

dataset_chunks = Table(
    "dataset_chunks",
    metadata,
    _part_of("datasets", "dataset_key"),
    Column("position", Integer, primary_key=True),
    _required("data", LargeBinary),  # joined, they are one compressed Arrow IPC stream
)

runs = Table(
    "runs",
    metadata,
    Column("key", Integer, primary_key=True),
    _required("id", Text, unique=True),
    Column("request_id", Text, unique=True),
    _required("state", Text),
    Column("dataset_id", Text, ForeignKey("datasets.id"), nullable=False, index=True),
    _required("dataset_name", Text),
    Column("series", Text, index=True),
    _required("settings", Json),
    _required("asked", Json),  # the settings before defaults were filled in: what a series inherits
    _required("versions", Json),
    _required("create_time", Time),
    Column("start_time", Time),
    Column("end_time", Time),
    _required("progress", Json),
    _required("stop_reason", Text, default=""),
    Column("error", Json),
    Column("warnings", Json),
    Column("result", Json),
    Column("summary", Json),  # the few figures of `result` that lists show
    _required("last_sequence", Integer, default=0),
    _required("changed_at", Double, index=True),
    _required("attempt", Integer, default=0),
    Column("owner", Text),
    Column("lease_expires_at", Double),
    _required("pinned", Boolean),  # to its owner, an embedded server
    _required("cancel_requested", Boolean, default=False),
    _required("is_long", Boolean, default=False),  # it has had its turn on the worker for quick runs
    _required("lost_workers", Integer, default=0),  # since it last made progress
    Index("ix_runs_state", "state", "key"),
    sqlite_autoincrement=True,
)

events = Table(
    "events",
    metadata,
    _part_of("runs", "run_key"),
    Column("sequence", Integer, primary_key=True),
    _required("time", Time),
    _required("attempt", Integer),
    _required("state", Text),
    _required("body", Json),
)

checkpoints = Table(
    "checkpoints",
    metadata,
    _part_of("runs", "run_key"),
    Column("path", Text, primary_key=True),
    _required("data", LargeBinary),
)

features = Table(
    "features",
    metadata,
    _part_of("runs", "run_key"),
    Column("position", Integer, primary_key=True),
    *(_required(name, Text) for name in ("name", "status", "reason_code", "reason", "related")),
    Column("rank", Integer),
    *(Column(name, Double) for name in ("score", "step_score", "pick_rate", "worth")),
)

periods = Table(
    "periods",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("series_key", Integer, ForeignKey("series.key", ondelete="CASCADE"), nullable=False),
    _required("number", Integer),
    _required("label", Text),
    _required("fingerprint", Text),
    _required("run_id", Text),  # no foreign keys: a period outlives its run and its dataset
    Column("dataset_id", Text),
    _required("settings", Json),  # what the next period inherits
    _required("create_time", Time),
    _required("row_count", BigInteger),
    _required("details", Json),
    _required("changes", Json),
    Column("turnover", Double),
    Column("previous_picks_score", Double),
    _required("remark", Text),
    UniqueConstraint("series_key", "number"),
    UniqueConstraint("series_key", "label"),
    sqlite_autoincrement=True,
)

series = Table(
    "series",
    metadata,
    Column("key", Integer, primary_key=True),
    _required("name", Text, unique=True),
)

retained_features = Table(
    "retained_features",
    metadata,
    _part_of("periods", "period_key"),
    Column("position", Integer, primary_key=True),
    _required("name", Text),
    Column("rank", Integer),  # from 1, in pick order; null for a column that has only a sensitivity
    Column("sensitivity", Double),
)
