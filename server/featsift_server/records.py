"""How stored things travel inside the server: as plain data, under the names that the protos use."""

from enum import StrEnum
from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"


UNFINISHED = (State.QUEUED, State.RUNNING)
RESUMABLE = (State.CANCELLED, State.INTERRUPTED)


def failure(reason: str, message: str, *, refused: bool = False, traceback: str = "") -> Record:
    return {"reason": reason, "message": message, "refused": refused, "traceback": traceback}
