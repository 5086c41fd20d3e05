"""Datasets. One is written, and removed, in many small transactions; users see it only while it has an id."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from sqlalchemy import Table, delete, exc, func, insert, select, update

from featsift_server.errors import Conflict, NotFound, RequestError, Unavailable
from featsift_server.records import UNFINISHED, Record
from featsift_server.storage.database import Database, insert_many, now, rows
from featsift_server.storage.schema import dataset_chunks, dataset_columns, datasets, periods, runs, series

CHUNK_BYTES = 1 << 20
CHUNKS_AT_ONCE = 8  # each commit waits for the disk, but other writers wait for each commit
COLUMNS_AT_ONCE = 20_000
ABANDONED_SECONDS = 300
published = select(datasets).where(datasets.c.id.is_not(None))


def find(database: Database, id_or_name: str) -> Record:
    named = published.where(datasets.c.name == id_or_name).order_by(datasets.c.create_time.desc()).limit(1)
    if found := database.row(published.where(datasets.c.id == id_or_name)) or database.row(named):
        return found
    raise NotFound("UNKNOWN_DATASET", f'no dataset "{id_or_name}"; `featsift datasets` lists them')


def newest(database: Database, before: int | None, limit: int) -> list[Record]:
    query = published if before is None else published.where(datasets.c.key < before)
    return database.rows(query.order_by(datasets.c.key.desc()).limit(limit))


def columns(database: Database, dataset: Record, after: int | None = None, limit: int | None = None) -> list[Record]:
    position = dataset_columns.c.position
    query = select(dataset_columns).where(dataset_columns.c.dataset_key == dataset["key"], position > (after or 0))
    return database.rows(query.order_by(position).limit(limit))


def chunks(database: Database, dataset: Record) -> Iterator[bytes]:
    query = select(dataset_chunks.c.data).where(dataset_chunks.c.dataset_key == dataset["key"])
    position, left = 0, dataset["stored_bytes"]
    while left > 0:
        if not (chunk := database.row(query.where(dataset_chunks.c.position == position))):
            raise NotFound("UNKNOWN_DATASET", f'the dataset "{dataset["name"]}" was deleted while it was being read')
        position, left = position + 1, left - len(chunk["data"])
        yield chunk["data"]


def rename(database: Database, dataset_id: str, name: str) -> Record | None:
    """The dataset as if it had just been uploaded under this name, if it is stored."""
    change = update(datasets).where(datasets.c.id == dataset_id).values(name=name, create_time=now())
    with database.write() as connection:
        return next(iter(rows(connection, change.returning(datasets))), None)


def store(database: Database, dataset_id: str, facts: Record, described: Sequence[Record], stream: Path) -> Record:
    sizes = {"column_count": len(described), "stored_bytes": stream.stat().st_size}
    with database.write() as connection:
        start = insert(datasets).values(**facts, **sizes, create_time=now(), touched_at=database.clock)
        key: int = connection.execute(start.returning(datasets.c.key)).scalar_one()
    try:
        with stream.open("rb") as file:
            pieces = enumerate(iter(partial(file.read, CHUNK_BYTES), b""))
            while some := [(key, at, data) for at, data in islice(pieces, CHUNKS_AT_ONCE)]:
                _add(database, key, dataset_chunks, some)
        facts_of = itemgetter("name", "kind", "missing_count", "doubt")
        for first in range(0, len(described), COLUMNS_AT_ONCE):
            batch = enumerate(described[first : first + COLUMNS_AT_ONCE], first + 1)
            _add(database, key, dataset_columns, [(key, position, *facts_of(column)) for position, column in batch])
        with suppress(exc.IntegrityError), database.write() as connection:  # else a twin was published first
            connection.execute(update(datasets).where(datasets.c.key == key).values(id=dataset_id))
    finally:
        with suppress(RequestError):  # the sweep will see to it
            _erase_if_unpublished(database, key)
    return find(database, dataset_id)


def remove(database: Database, id_or_name: str, force: bool) -> int:
    """How many runs went with it."""
    dataset = find(database, id_or_name)
    its_runs, its_periods = runs.c.dataset_id == dataset["id"], periods.c.dataset_id == dataset["id"]
    with database.write() as connection:
        connection.execute(select(datasets.c.key).where(datasets.c.key == dataset["key"]).with_for_update())
        users = rows(connection, select(runs.c.id, runs.c.state).where(its_runs).with_for_update())
        names = connection.scalars(select(series.c.name).join_from(periods, series).where(its_periods).distinct()).all()
        if busy := [run["id"] for run in users if run["state"] in UNFINISHED]:
            raise Conflict("DATASET_IN_USE", f"the dataset is in use by {_listed('run', busy)}; cancel first")
        if (users or names) and not force:
            who = filter(None, [_listed("run", [run["id"] for run in users]), _listed("series", names)])
            message = f"the dataset is used by {' and '.join(who)}; --force deletes its runs too, and keeps series"
            raise Conflict("DATASET_HAS_DEPENDENTS", message)
        connection.execute(delete(runs).where(its_runs))
        connection.execute(update(periods).where(its_periods).values(dataset_id=None))
        connection.execute(update(datasets).where(datasets.c.key == dataset["key"]).values(id=None, touched_at=0))
    _erase_if_unpublished(database, dataset["key"])
    database.scrub()
    return len(users)


def sweep(database: Database) -> None:
    """Remove what a server that died left half written or half removed."""
    stale = datasets.c.id.is_(None) & (datasets.c.touched_at < database.clock - ABANDONED_SECONDS)
    for dataset in database.rows(select(datasets.c.key).where(stale)):
        _erase_if_unpublished(database, dataset["key"])


def _add(database: Database, key: int, table: Table, parts: Sequence[tuple[Any, ...]]) -> None:
    touch = update(datasets).where(datasets.c.key == key).values(touched_at=database.clock)
    with database.write() as connection:
        if not connection.execute(touch).rowcount:
            raise Unavailable("UPLOAD_STALLED", "the upload stalled for so long that it was swept away; send it again")
        insert_many(connection, table, parts)


def _erase_if_unpublished(database: Database, key: int) -> None:
    if not database.row(select(datasets.c.key).where(datasets.c.key == key, datasets.c.id.is_(None))):
        return
    its, position = dataset_chunks.c.dataset_key == key, dataset_chunks.c.position
    last = database.rows(select(func.max(position).label("position")).where(its))[0]["position"] or 0
    for start in reversed(range(0, last + 1, 16)):
        with database.write() as connection:
            connection.execute(delete(dataset_chunks).where(its, position >= start))
            if start == 0:
                connection.execute(delete(datasets).where(datasets.c.key == key))


def _listed(what: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - 5:,} more" * (len(names) > 5)
    return f"{what} {', '.join(names[:5])}{more}" if names else ""
