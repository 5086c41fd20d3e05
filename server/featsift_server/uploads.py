"""From an upload's bytes to a stored dataset, by way of a folder that nothing outlives."""

import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from featsift_engine.kinds import Kind
from featsift_server.errors import Exhausted, Invalid, OverLimit
from featsift_server.ingest.records import Column, Limits, Notice, ReadOptions, TableInfo
from featsift_server.records import Record
from featsift_server.storage import datasets
from featsift_server.storage.database import Database

FOLDER = "uploads"
ABANDONED_SECONDS = 3600


class Upload:
    def __init__(self, folder: Path, file: BinaryIO, limits: Limits) -> None:
        self._folder, self._file, self._limits = folder, file, limits
        self._digest, self._size = hashlib.sha256(), 0
        self._schema: pa.Schema | None = None

    def add_bytes(self, chunk: bytes) -> None:
        if self._schema is not None:
            raise Invalid("BAD_UPLOAD", "an upload holds either chunks or rows, not both")
        self._write(chunk)

    def add_rows(self, rows: pa.RecordBatch) -> None:
        if not self._size:
            self._schema = rows.schema
            self._write(rows.schema.serialize())
        if self._schema is None or rows.schema != self._schema:
            raise Invalid("BAD_UPLOAD", "every part of an upload must hold rows with the same names and types")
        self._write(rows.serialize())

    def store(self, database: Database, name: str, options: Record, like_dataset: str) -> Record:
        from featsift_server.ingest.reader import read_table

        self._file.flush()
        chosen, like = _options(options), _described(database, like_dataset) if like_dataset else None
        guide = like and [[(column.name, column.kind) for column in like.columns], asdict(like.reading)]
        self._digest.update(json.dumps([self._size, asdict(chosen), guide], sort_keys=True).encode())
        dataset_id = self._digest.hexdigest()[:20]
        if stored := datasets.rename(database, dataset_id, name):
            return stored
        stream = self._folder / "table"
        table = read_table(Path(self._file.name), stream, chosen, self._limits, name=name, like=like)
        facts = {"name": name, "row_count": table.row_count, "reading": asdict(table.reading)}
        facts["warnings"] = [asdict(notice) for notice in table.warnings]
        return datasets.store(database, dataset_id, facts, [vars(column) for column in table.columns], stream)

    def _write(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > self._limits.upload_bytes:
            message = f"the upload is over the limit of {self._limits.upload_bytes:,} bytes (--max-upload-bytes)"
            raise OverLimit("TOO_MANY_BYTES", message)
        self._digest.update(data)
        self._file.write(data)


@contextmanager
def receiving(home: Path, limits: Limits) -> Iterator[Upload]:
    try:
        (home / FOLDER).mkdir(0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home / FOLDER) as folder, Path(folder, "upload").open("wb") as file:
            yield Upload(Path(folder), file, limits)
    except OSError as error:
        message = f"the server cannot write the upload to its disk: {error.strerror or error}; free some space"
        raise Exhausted("DISK_FULL", message) from None


def sweep(home: Path, database: Database) -> None:
    """Remove what a killed server left of its uploads."""
    for folder in (home / FOLDER).glob("*"):
        with suppress(OSError):
            if time.time() - max(path.stat().st_mtime for path in (folder, *folder.iterdir())) > ABANDONED_SECONDS:
                shutil.rmtree(folder)
    datasets.sweep(database)


def _options(record: Record) -> ReadOptions:
    kinds = {name: Kind(kind) for name, kind in record.get("kinds", {}).items() if kind}
    return replace(ReadOptions(**record), kinds=kinds)


def _described(database: Database, id_or_name: str) -> TableInfo:
    dataset = datasets.find(database, id_or_name)
    columns = [
        Column(column["name"], Kind(column["kind"]), column["missing_count"], column["doubt"])
        for column in datasets.columns(database, dataset)
    ]
    notices = [Notice(**notice) for notice in dataset["warnings"]]
    return TableInfo(dataset["row_count"], columns, _options(dataset["reading"]), notices)
