"""Opening a database, and bringing it up to this version's schema."""

import time

from sqlalchemy import Connection, exc, inspect, text

from featsift_migrations import REVISIONS, VERSION_TABLE
from featsift_server.errors import Conflict
from featsift_server.storage.database import BUSY_SECONDS, Database, plain_errors

POSTGRES_LOCK = int.from_bytes(b"featsift")


def open_database(url: str) -> Database:
    database = Database(url)
    try:
        with plain_errors(), database.engine.connect() as connection:
            is_current = _is_current(connection)
            if database.is_sqlite:
                _use_write_ahead_log(connection)
        if not is_current:
            _upgrade(database)
    except BaseException:
        database.close()
        raise
    return database


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table(VERSION_TABLE):
        return False
    revision = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if revision is not None and revision not in REVISIONS:
        message = f"the database was written by a newer featsift (schema {revision}); upgrade featsift to open it"
        raise Conflict("DATABASE_TOO_NEW", message)
    return bool(revision == REVISIONS[-1])


def _upgrade(database: Database) -> None:
    # Alembic takes longer to import than a command takes to run, so it is loaded only when there is work for it.
    from featsift_migrations.upgrade import upgrade

    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": POSTGRES_LOCK})
        if not _is_current(connection):
            upgrade(connection)


def _use_write_ahead_log(connection: Connection) -> None:
    # When two processes switch at once, SQLite fails one of them without waiting.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except exc.OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
