"""What a server writes about a run that it has claimed. Each write first checks that the claim still holds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from featsift_server.records import Record, State, failure, unpacked
from featsift_server.storage import endings, events, series
from featsift_server.storage.database import Database, insert_many, rows
from featsift_server.storage.schema import checkpoints, features, runs

MOST_LOST_WORKERS = 3


class LeaseLost(Exception):
    """The run has passed to another attempt, so this one must write nothing more."""


def saved(database: Database, claim: Record, follows: int | None = None) -> dict[str, bytes]:
    """A checkpoint of a series' run holds only while the series ends on the period with key `follows`."""
    prefix, path = _prefix(follows), checkpoints.c.path
    query = select(checkpoints).where(checkpoints.c.run_key == claim["key"], path.startswith(prefix))
    found = database.rows(query) if claim["attempt"] > 1 else []
    return {row["path"].removeprefix(prefix): row["data"] for row in found}


def advance(
    database: Database,
    claim: Record,
    sequence: int,
    body: Record | None,
    states: Mapping[str, bytes],
    follows: int | None = None,
) -> None:
    """Progress and checkpoints commit together, so that a resumed run's curves go on where they stopped.

    The event is to have the number `sequence`, so a write whose commit went unanswered is safe to repeat.
    """
    states = {_prefix(follows) + path: data for path, data in states.items()}
    with _holding(database, claim) as (connection, run):
        if states:
            its = (checkpoints.c.run_key == run["key"]) & checkpoints.c.path.in_(states)
            connection.execute(delete(checkpoints).where(its))
            new = [{"run_key": run["key"], "path": path, "data": data} for path, data in states.items()]
            connection.execute(insert(checkpoints), new)
        if body and run["last_sequence"] < sequence:
            reached, before = body["progress"]["fraction"], run["progress"]["fraction"]
            progress = run["progress"] | body["progress"] | {"fraction": max(reached, before)}
            lost = 0 if reached > before else run["lost_workers"]
            events.append(
                database, connection, run, body | {"progress": progress}, progress=progress, lost_workers=lost
            )


def finish(database: Database, claim: Record, state: State, why: str, outcome: Record, follows: int | None) -> None:
    """Store an outcome. Its periods commit with it, if the series' last period is still the one with key `follows`."""
    (*earlier, last), count = outcome["features"], 0
    for pack in earlier:  # nobody reads them until the run has a result
        with _holding(database, claim) as (connection, run):
            count = _add_features(connection, run, pack, count)
    with _holding(database, claim) as (connection, run):
        in_series = state == State.SUCCEEDED and run["series"]
        if in_series and not series.extend(connection, claim, outcome, follows):
            endings.leave(database, connection, run, State.QUEUED, "its series changed meanwhile, so it starts again")
            return
        _add_features(connection, run, last, count)
        changes = {"warnings": outcome["warnings"], "versions": outcome["versions"]}
        endings.end(database, connection, run, state, why, outcome["result"], **changes)


def leave(database: Database, claim: Record, state: State, why: str, **changes: Any) -> None:
    with _holding(database, claim) as (connection, run):
        endings.leave(database, connection, run, state, why, **changes)


def fail(database: Database, claim: Record, error: Record) -> None:
    leave(database, claim, State.FAILED, error["message"], error=error)


def lose_worker(database: Database, claim: Record, how: str) -> None:
    with _holding(database, claim) as (connection, run):
        if (lost := run["lost_workers"] + 1) < MOST_LOST_WORKERS:
            endings.leave(database, connection, run, State.QUEUED, f"its worker {how}", lost_workers=lost)
        else:
            why = f"its worker was lost {lost} times without progress; the last one {how}"
            endings.leave(database, connection, run, State.FAILED, why, error=failure("WORKER_LOST", why))


@contextmanager
def _holding(database: Database, claim: Record) -> Iterator[tuple[Connection, Record]]:
    needed = ("key", "state", "attempt", "series", "progress", "last_sequence", "pinned", "cancel_requested")
    query = select(*runs.c[needed], runs.c.lost_workers).with_for_update()
    same = [runs.c[name] == claim[name] for name in ("key", "owner", "attempt", "state")]
    with database.write() as connection:
        if not (held := rows(connection, query.where(*same))):
            raise LeaseLost
        yield connection, held[0]


def _prefix(follows: int | None) -> str:
    return f"{follows or 0}:"


def _add_features(connection: Connection, run: Record, pack: bytes, count: int) -> int:
    """Add them after the first `count`, and give the new count. Deleting first makes the write safe to repeat."""
    connection.execute(delete(features).where(features.c.run_key == run["key"], features.c.position > count))
    new = [(run["key"], position, *feature) for position, feature in enumerate(unpacked(pack), count + 1)]
    insert_many(connection, features, new)
    return count + len(new)
