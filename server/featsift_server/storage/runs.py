"""Reading runs and their features, and removing them."""

from collections.abc import Collection

from sqlalchemy import Select, delete, func, select

from featsift_server.errors import Conflict, Invalid, NotFound
from featsift_server.records import UNFINISHED, Record
from featsift_server.storage.database import Database
from featsift_server.storage.schema import features, runs

LONG_PARTS = ("asked", "versions", "warnings", "result")
in_short = select(*(column for column in runs.columns if column.name not in LONG_PARTS))
# Longer than any transaction, so that one which was stamped before a look and committed after it is still seen.
OVERLAP_SECONDS = 5


def find(database: Database, id_or_prefix: str) -> Record:
    if run := database.row(select(runs).where(runs.c.id == id_or_prefix)):
        return run
    starting = select(runs).where(runs.c.id.startswith(id_or_prefix, autoescape=True)).limit(2)
    found = database.rows(starting) if id_or_prefix else []
    if not found:
        raise NotFound("UNKNOWN_RUN", f'no run "{id_or_prefix}"; `featsift runs` lists them')
    if len(found) > 1:
        raise Invalid("AMBIGUOUS_RUN", f'several runs start with "{id_or_prefix}"; give more of the id')
    return found[0]


def by_request(database: Database, request_id: str) -> Record | None:
    return database.row(select(runs).where(runs.c.request_id == request_id)) if request_id else None


def newest(database: Database, before: int | None, limit: int) -> list[Record]:
    query = in_short if before is None else in_short.where(runs.c.key < before)
    return database.rows(query.order_by(runs.c.key.desc()).limit(limit))


def board(database: Database, recent: int) -> list[Record]:
    """The unfinished runs and the latest to end, newest first."""
    ended = select(runs.c.key).where(runs.c.state.not_in(UNFINISHED)).order_by(runs.c.changed_at.desc()).limit(recent)
    query = in_short.where(runs.c.state.in_(UNFINISHED) | runs.c.key.in_(ended))
    return database.rows(query.order_by(runs.c.key.desc()))


def recently_changed(database: Database, since: float | None) -> tuple[float, dict[int, int]]:
    """The time to ask from next, and the last sequence of at least every run that changed after `since`."""
    moment: float = database.rows(select(database.clock.label("moment")))[0]["moment"]
    changed = runs.c.changed_at > (since or moment) - OVERLAP_SECONDS
    return moment, _sequences(database, select(runs.c.key, runs.c.last_sequence).where(changed))


def last_sequences(database: Database, keys: Collection[int]) -> dict[int, int]:
    return _sequences(database, select(runs.c.key, runs.c.last_sequence).where(runs.c.key.in_(keys)))


def by_keys(database: Database, keys: Collection[int]) -> list[Record]:
    return database.rows(in_short.where(runs.c.key.in_(keys)).order_by(runs.c.key.desc()))


def count_by_state(database: Database) -> dict[str, int]:
    counts = select(runs.c.state, func.count().label("runs")).group_by(runs.c.state)
    return {row["state"]: row["runs"] for row in database.rows(counts)}


def features_of(database: Database, run: Record, after: int | None = None, limit: int | None = None) -> list[Record]:
    query = select(features).where(features.c.run_key == run["key"], features.c.position > (after or 0))
    return database.rows(query.order_by(features.c.position).limit(limit)) if run["result"] else []


def remove(database: Database, id_or_prefix: str) -> None:
    run = find(database, id_or_prefix)
    with database.write() as connection:
        ended = delete(runs).where(runs.c.key == run["key"], runs.c.state.not_in(UNFINISHED))
        if not connection.execute(ended).rowcount:
            raise Conflict("RUN_UNFINISHED", f"run {run['id']} has not ended; cancel it first")
    database.scrub()


def _sequences(database: Database, query: Select[int, int]) -> dict[int, int]:
    return {row["key"]: row["last_sequence"] for row in database.rows(query)}
