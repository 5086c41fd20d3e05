"""A run's numbered events. Every change to a run goes through `append`, so the two never disagree."""

from typing import Any

from sqlalchemy import Connection, insert, select, update

from featsift_server.records import Record
from featsift_server.storage.database import Database, now
from featsift_server.storage.schema import events, runs


def append(database: Database, connection: Connection, run: Record, body: Record, **changes: Any) -> Record:
    """Change a run whose row this transaction has locked, record the event, and return the run as changed."""
    changes["last_sequence"] = run["last_sequence"] + 1
    connection.execute(update(runs).where(runs.c.key == run["key"]).values(changed_at=database.clock), changes)
    run = run | changes
    event = {"run_key": run["key"], "sequence": run["last_sequence"], "attempt": run["attempt"], "state": run["state"]}
    connection.execute(insert(events), event | {"time": now(), "body": {"progress": run["progress"], **body}})
    return run


def after(database: Database, run_key: int, sequence: int, limit: int | None = None) -> list[Record]:
    query = select(events).where(events.c.run_key == run_key, events.c.sequence > sequence)
    return [event.pop("body") | event for event in database.rows(query.order_by(events.c.sequence).limit(limit))]
