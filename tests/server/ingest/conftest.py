"""Reading a file, and getting back both what was said of it and what was stored."""

import itertools
from dataclasses import dataclass

import pyarrow as pa
import pytest

from featsift_engine.kinds import kind_of
from featsift_server.ingest.formats import chunks
from featsift_server.ingest.reader import read_table
from featsift_server.ingest.records import Limits, ReadOptions, TableInfo


@dataclass(frozen=True)
class Read:
    info: TableInfo
    table: pa.Table

    @property
    def cells(self):
        return self.table.to_pydict()

    @property
    def kinds(self):
        return {column.name: column.kind for column in self.info.columns}

    @property
    def warnings(self):
        return {notice.code: notice for notice in self.info.warnings}


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Takes text, bytes or an Arrow table, and `ReadOptions` as keywords."""
    root, numbers = tmp_path_factory.mktemp("ingest"), itertools.count()

    def read(content, *, like=None, limits=None, **options):
        folder = root / str(next(numbers))
        folder.mkdir()
        source, stored = folder / "upload", folder / "table"
        if isinstance(content, pa.Table):
            with pa.ipc.new_stream(source, content.schema) as writer:
                writer.write_table(content)
        else:
            source.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            info = read_table(source, stored, ReadOptions(**options), limits or Limits(), like=like and like.info)
            table = pa.ipc.open_stream(stored.read_bytes()).read_all()
            stored.unlink()
        finally:
            source.unlink()
            folder.rmdir()  # fails if anything was left behind
        table.validate(full=True)
        assert info.row_count == table.num_rows
        assert [(each.name, each.kind) for each in info.columns] == [(f.name, kind_of(f.type)) for f in table.schema]
        return Read(info, table)

    return read


@pytest.fixture
def small_chunks(monkeypatch):
    """So that a few hundred rows are several blocks."""
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 512)
    monkeypatch.setattr(chunks, "WIDE_CHUNK_BYTES", 512)
