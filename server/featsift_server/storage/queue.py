"""Runs that wait: adding, cancelling and resuming them, and handing them to servers under a lease."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    bindparam,
    delete,
    exc,
    exists,
    func,
    insert,
    select,
    update,
)

from featsift_server.errors import Conflict, Exhausted, NotFound
from featsift_server.records import RESUMABLE, UNFINISHED, Record, State
from featsift_server.storage import endings, events
from featsift_server.storage import runs as stored_runs
from featsift_server.storage.database import Database, now, rows
from featsift_server.storage.schema import features, runs


@dataclass(frozen=True)
class Owner:
    """A server, as the queue knows it."""

    embedded: bool  # it runs what was asked of it, and nobody else runs that
    lease_seconds: float
    most_queued: int
    id: str = field(default_factory=lambda: secrets.token_hex(8))


def add(database: Database, owner: Owner, request: Record) -> Record:
    progress = {"fraction": 0.0, "phase": "queued"}
    new = {"id": secrets.token_hex(6), "state": State.QUEUED, "create_time": now(), "progress": progress}
    try:
        with database.write() as connection:
            _refuse_if_full(connection, owner)
            values = request | new | _hold(database, owner) | {"changed_at": database.clock}
            (run,) = rows(connection, insert(runs).values(values).returning(runs))
            return events.append(database, connection, run, {})
    except exc.IntegrityError:
        if first := stored_runs.by_request(database, request["request_id"]):
            return first
        raise NotFound("UNKNOWN_DATASET", f'the dataset "{request["dataset_name"]}" has just been deleted') from None


def cancel(database: Database, id_or_prefix: str) -> Record:
    key = stored_runs.find(database, id_or_prefix)["key"]
    with database.write() as connection:
        run = _locked(connection, key)
        if run["state"] == State.QUEUED:
            return endings.leave(database, connection, run, State.CANCELLED, endings.ON_REQUEST)
        if run["state"] == State.RUNNING:
            connection.execute(update(runs).where(runs.c.key == key).values(cancel_requested=True))
        return run


def resume(database: Database, owner: Owner, id_or_prefix: str) -> Record:
    key = stored_runs.find(database, id_or_prefix)["key"]
    with database.write() as connection:
        run = _locked(connection, key)
        if run["state"] not in RESUMABLE:
            message = f"run {run['id']} is {run['state']}; only a cancelled or interrupted run can be resumed"
            raise Conflict("NOT_RESUMABLE", message.replace("is succeeded", "succeeded").replace("is failed", "failed"))
        _refuse_if_full(connection, owner)
        connection.execute(delete(features).where(features.c.run_key == key))
        connection.execute(update(runs).where(runs.c.key == key).values(_hold(database, owner)))
        afresh = dict.fromkeys(("end_time", "result", "summary", "warnings")) | {"stop_reason": "", "lost_workers": 0}
        body = {"message": "resumed"}
        return events.append(database, connection, run, body, state=State.QUEUED, cancel_requested=False, **afresh)


def claim(database: Database, owner: Owner, quick_only: bool) -> Record | None:
    """The oldest run that this server may start. It is taken, and its lease written, by one statement."""
    with database.write() as connection:
        for run in rows(connection, _taking(database, owner, quick_only), start_time=now()):
            return events.append(database, connection, run, {}, progress=run["progress"] | {"phase": "starting"})
    return None


def quick_run_waits(database: Database, owner: Owner) -> bool:
    return database.row(select(runs.c.key).where(_may_start(owner, quick_only=True)).limit(1)) is not None


def renew(database: Database, owner: Owner, running: Collection[int]) -> None:
    """Only for runs that are really at work, so that one which this server lost track of lapses."""
    held = (runs.c.owner == owner.id) & (runs.c.key.in_(running) | (runs.c.state == State.QUEUED))
    held &= runs.c.state.in_(UNFINISHED)
    with database.write() as connection:
        connection.execute(update(runs).where(held).values(lease_expires_at=database.clock + owner.lease_seconds))


def holdings(database: Database, owner: Owner) -> dict[tuple[int, int], bool]:
    """For the key and attempt of each run that this server holds: whether someone has cancelled it."""
    query = select(runs.c.key, runs.c.attempt, runs.c.cancel_requested)
    held = database.rows(query.where(runs.c.state == State.RUNNING, runs.c.owner == owner.id))
    return {(run["key"], run["attempt"]): run["cancel_requested"] for run in held}


def release_lapsed(database: Database, leaving: Owner | None = None) -> None:
    """Queue again the runs of servers that died, or of one that is leaving. An embedded server's are interrupted."""
    gone = runs.c.owner == leaving.id if leaving else runs.c.lease_expires_at < database.clock
    lapsed = select(runs).where(runs.c.state.in_(UNFINISHED), gone)
    if not database.row(lapsed.limit(1)):
        return
    with database.write() as connection:
        for run in rows(connection, lapsed.with_for_update(skip_locked=True)):
            state = State.INTERRUPTED if run["pinned"] else State.QUEUED
            endings.leave(database, connection, run, state, "its server went away")


@lru_cache(maxsize=8)
def _taking(database: Database, owner: Owner, quick_only: bool) -> Executable:
    """Built once, since building it takes longer than running it."""
    oldest = select(runs.c.key).where(_may_start(owner, quick_only)).order_by(runs.c.key).limit(1)
    lease = {"owner": owner.id, "lease_expires_at": database.clock + owner.lease_seconds}
    take = (
        update(runs)
        .where(runs.c.key == oldest.with_for_update(skip_locked=True).correlate(None).scalar_subquery())
        .values(**lease, state=State.RUNNING, attempt=runs.c.attempt + 1, start_time=bindparam("start_time"))
    )
    return take.returning(runs)


def _may_start(owner: Owner, quick_only: bool) -> ColumnElement[bool]:
    other = runs.alias("other")
    is_ahead = (other.c.state == State.RUNNING) | ((other.c.state == State.QUEUED) & (other.c.key < runs.c.key))
    its_turn = runs.c.series.is_(None) | ~exists().where(other.c.series == runs.c.series, is_ahead)
    ours = ~runs.c.pinned
    if owner.embedded:  # no other server may be there for the runs that come before its own in a series
        is_behind = (other.c.owner == owner.id) & (other.c.state == State.QUEUED) & (other.c.key > runs.c.key)
        ours = (runs.c.owner == owner.id) | (ours & exists().where(other.c.series == runs.c.series, is_behind))
    may_start = (runs.c.state == State.QUEUED) & ours & its_turn
    return may_start & ~runs.c.is_long if quick_only else may_start


def _hold(database: Database, owner: Owner) -> Record:
    if owner.embedded:
        return {"pinned": True, "owner": owner.id, "lease_expires_at": database.clock + owner.lease_seconds}
    return {"pinned": False, "owner": None, "lease_expires_at": None}


def _locked(connection: Connection, key: int) -> Record:
    for run in rows(connection, select(runs).where(runs.c.key == key).with_for_update()):
        return run
    raise NotFound("UNKNOWN_RUN", "the run has just been deleted")


def _refuse_if_full(connection: Connection, owner: Owner) -> None:
    if connection.execute(select(func.count()).where(runs.c.state == State.QUEUED)).scalar_one() >= owner.most_queued:
        raise Exhausted("QUEUE_FULL", f"{owner.most_queued:,} runs are waiting already; try again later")
