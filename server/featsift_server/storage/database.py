"""Connections and transactions, and all that differs between SQLite and Postgres."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Double,
    Engine,
    Executable,
    Table,
    create_engine,
    event,
    exc,
    literal_column,
    make_url,
)

from featsift_server.errors import Exhausted, Invalid, RequestError, Unavailable
from featsift_server.records import Record

BUSY_SECONDS = 60
SCRUB_SECONDS = 1
POOL = {"pool_size": 8, "max_overflow": 8, "pool_timeout": BUSY_SECONDS, "hide_parameters": True}
CLOCKS = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400.0)",
    "postgresql": "extract(epoch from clock_timestamp())::float8",
}
POSTGRES_DISK_FULL = "53100"


class Database:
    def __init__(self, url: str) -> None:
        parsed = _parse(url)
        self.is_sqlite = parsed.drivername == "sqlite"
        self.engine = _sqlite(parsed) if self.is_sqlite else _postgres(parsed)
        # Seconds since 1970 by the database's clock, which all its servers share.
        self.clock = literal_column(CLOCKS[self.engine.name], Double)
        self._reader = self.engine if self.is_sqlite else self.engine.execution_options(isolation_level="AUTOCOMMIT")
        self._turn = threading.Lock()

    def rows(self, query: Executable) -> list[Record]:
        with plain_errors(), self._reader.connect() as connection:
            return rows(connection, query)

    def row(self, query: Executable) -> Record | None:
        return next(iter(self.rows(query)), None)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        if not self.is_sqlite:
            with plain_errors(), self.engine.begin() as connection:
                yield connection
            return
        # Our own threads queue on a lock, since SQLite makes those who wait for it sleep and try again.
        with self._turn, plain_errors(), self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def scrub(self) -> None:
        """Empty SQLite's log, in which deleted rows would linger. No writer can work while it waits for readers."""
        if self.is_sqlite:
            with self._turn, plain_errors(), self.engine.connect() as connection:
                connection.detach()  # so that no other work gets its short patience
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {SCRUB_SECONDS * 1000}")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()


def rows(connection: Connection, query: Executable, **parameters: Any) -> list[Record]:
    result = connection.execute(query, parameters)
    names = [str(name) for name in result.keys()]  # noqa: SIM118 - a result is no mapping
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def insert_many(connection: Connection, table: Table, new: Sequence[tuple[Any, ...]]) -> None:
    """Whole rows of plain values, straight to the driver: SQLAlchemy's work on each would take most of the time."""
    if new:
        marks = ", ".join(["?" if connection.dialect.positional else "%s"] * len(table.columns))
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", list(new))


def now() -> datetime:
    return datetime.now(UTC)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (exc.IntegrityError, exc.ProgrammingError):
        raise
    except exc.DBAPIError as error:
        raise _explain(error) from None
    except exc.TimeoutError:
        raise Unavailable("DATABASE_BUSY", "the database is too busy; try again") from None


def _explain(error: exc.DBAPIError) -> RequestError:
    cause = str(error.orig).partition("\n")[0]
    sqlite_code, postgres_code = getattr(error.orig, "sqlite_errorcode", None), getattr(error.orig, "sqlstate", None)
    if sqlite_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE) or postgres_code == POSTGRES_DISK_FULL:
        return Exhausted("DISK_FULL", f"the database's disk is full ({cause}); free some space and try again")
    if isinstance(error, exc.DataError):
        return Invalid("BAD_VALUE", f"the database cannot hold a value of this request: {cause}")
    return Unavailable("DATABASE_UNAVAILABLE", f"the database cannot be used: {cause}")


def _parse(url: str) -> URL:
    # The URL stays out of the message, as it may hold a password.
    with suppress(exc.ArgumentError, ValueError):
        parsed = make_url(url)
        if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
            return parsed.set(drivername="sqlite")
        if parsed.get_backend_name() in ("postgres", "postgresql"):
            if "@" in f"{parsed.host}{parsed.database}":  # else errors would show the rest of it as the host
                raise Invalid("BAD_DATABASE_URL", "write an @ in the database's password as %40")
            return parsed.set(drivername="postgresql+psycopg")
    raise Invalid("BAD_DATABASE_URL", "the database URL must be sqlite:///FILE or postgresql://USER@HOST/NAME")


def _sqlite(url: URL) -> Engine:
    # Made here so that it is private; SQLite gives its side files the same mode, and reports a bad path.
    with suppress(OSError):
        os.close(os.open(str(url.database), os.O_CREAT | os.O_EXCL, 0o600))
    engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None}, **POOL)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        # Large pages store a dataset's chunks with less work. The size holds only for a new database.
        for pragma in ("page_size = 32768", "foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres(url: URL) -> Engine:
    try:
        return create_engine(url, connect_args={"connect_timeout": 10}, pool_pre_ping=True, **POOL)
    except ImportError:
        raise Invalid("NO_POSTGRES_DRIVER", "Postgres needs featsift's `postgres` extra; install it") from None
