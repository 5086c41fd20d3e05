"""How a run leaves a worker: back to the queue, or to a final state."""

from typing import Any

from sqlalchemy import Connection, delete

from featsift_server.records import RESUMABLE, Record, State
from featsift_server.storage import events
from featsift_server.storage.database import Database, now
from featsift_server.storage.schema import checkpoints, features

ON_REQUEST = "cancelled on request"
NO_LEASE = {"owner": None, "lease_expires_at": None}


def leave(database: Database, connection: Connection, run: Record, state: State, why: str, **changes: Any) -> Record:
    """With no word from its worker. A run that can be resumed keeps the best that it last reported."""
    connection.execute(delete(features).where(features.c.run_key == run["key"]))
    if run["cancel_requested"] and state != State.FAILED:
        state, why = State.CANCELLED, ON_REQUEST
    if state == State.QUEUED:
        changes |= {"state": state, "progress": run["progress"] | {"phase": "queued"}}
        return events.append(
            database, connection, run, {"message": why}, **changes, **{} if run["pinned"] else NO_LEASE
        )
    best = run["progress"].get("best") if state in RESUMABLE else None
    note = "This is the best that the run had reported (at most 100 columns); resume it for a whole answer."
    return end(database, connection, run, state, why, {"selected": best, "notes": [note]} if best else None, **changes)


def end(
    database: Database,
    connection: Connection,
    run: Record,
    state: State,
    why: str,
    result: Record | None,
    **changes: Any,
) -> Record:
    """The last event commits with the final state."""
    if state not in RESUMABLE:
        connection.execute(delete(checkpoints).where(checkpoints.c.run_key == run["key"]))
    progress = run["progress"] | {"phase": state.value, "scope": ""}
    if state == State.SUCCEEDED and result:
        progress |= {"fraction": 1.0, "phase": "done", "best": result["selected"][:100]}
    changes |= {"state": state, "stop_reason": why, "end_time": now(), "progress": progress, **NO_LEASE}
    body = {"message": why, "warnings": changes.get("warnings"), "leaderboard": result and result.get("leaderboard")}
    return events.append(database, connection, run, body, **changes, result=result, summary=result and _summary(result))


def _summary(result: Record) -> Record:
    evaluation = result.get("evaluation")
    return {
        "selected_count": len(result["selected"]),
        "task": result.get("task"),
        "evaluation": evaluation and evaluation | {"by_size": []},
    }
