"""Reading an Arrow stream that arrives in chunks of bytes."""

import io
from collections.abc import Iterable
from typing import Any

import pyarrow as pa


def open_stream(chunks: Iterable[bytes]) -> pa.RecordBatchReader:
    return pa.ipc.open_stream(io.BufferedReader(_Joined(chunks)))


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._rest = iter(chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count
