"""Whatever a user calls data, as chunks of bytes to upload."""

import io
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from featsift.errors import InputError
from featsift.files import no_such
from featsift_api.v1.dataset_pb2 import Dataset

CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Source:
    name: str
    chunks: Callable[[], Iterator[bytes]]
    repeatable: bool = True  # a pipe is not


def stored_name(data: Any) -> str:
    """The id or name of the stored dataset that `data` stands for, if it does."""
    if isinstance(data, Dataset):
        return data.id
    return data[1:] if isinstance(data, str) and data.startswith("@") else ""


def in_memory(data: Any) -> bool:
    return not isinstance(data, str | os.PathLike | io.IOBase | Dataset)


def source_of(data: Any) -> Source:
    if in_memory(data):
        from featsift import frames

        table = frames.to_arrow(data)
        return Source("table", partial(frames.ipc_chunks, table, CHUNK_BYTES))
    if isinstance(data, io.IOBase):
        name = getattr(data, "name", None)
        return Source(Path(name).name if isinstance(name, str) else "stream", partial(_read, data), repeatable=False)
    path = Path(data).expanduser()
    if not path.exists():
        raise no_such(data)
    if path.is_dir():
        raise InputError(f'"{data}" is a folder; name a file', reason="NO_FILE")
    return Source(os.fsencode(path.name).decode(errors="replace"), partial(_open, path), repeatable=path.is_file())


def _open(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from _read(file)


def _read(file: Any) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk.encode() if isinstance(chunk, str) else chunk
