"""How stored things travel inside the server: as plain data, under the names that the protos use."""

import json
import zlib
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]
ROWS_A_PACK = 10_000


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


def packed(rows: Sequence[Sequence[Any]]) -> list[bytes]:
    """At least one pack. A server opens one at a time, so that it never holds a very wide run's features whole."""
    parts = (rows[first : first + ROWS_A_PACK] for first in range(0, len(rows) or 1, ROWS_A_PACK))
    return [zlib.compress(json.dumps(part).encode(), 1) for part in parts]


def unpacked(pack: bytes) -> list[list[Any]]:
    rows: list[list[Any]] = json.loads(zlib.decompress(pack))
    return rows
