"""The quick way through delimited text: chunks of whole rows, parsed by Arrow on two threads."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from featsift_server.ingest.formats.dialect import Dialect
from featsift_server.ingest.formats.margins import empty_rows
from featsift_server.ingest.formats.source import Block

THREADS = 2
CHUNK_BYTES = 1 << 22
WIDE_CHUNK_BYTES = 1 << 25  # a column's overhead is paid once a chunk


class ChunkParser:
    """`numeric` says which columns to try as floats, with `missing` for null; the others are strings."""

    def __init__(self, dialect: Dialect, decimal: str, numeric: Sequence[bool], missing: Sequence[str]) -> None:
        self._names = [str(column) for column in range(len(numeric))]
        self._parsing = csv.ParseOptions(delimiter=dialect.delimiter, quote_char=dialect.quoted and '"')
        self._attempts = [
            csv.ConvertOptions(
                column_types=dict(zip(self._names, types, strict=True)),
                null_values=missing,
                decimal_point=decimal,
                check_utf8=False,
            )
            for types in (
                *([[pa.float64() if each else pa.string() for each in numeric]] if any(numeric) else []),
                [pa.string()] * len(numeric),
            )
        ]

    def blocks(self, path: Path, start: int, line_bytes: int) -> Iterator[Block | int]:
        """If Arrow cannot parse a chunk, the last item is the offset at which that chunk starts."""
        size = max(CHUNK_BYTES, min(512 * line_bytes, WIDE_CHUNK_BYTES), 4 * line_bytes)
        waiting: deque[tuple[int, Future[Block | None]]] = deque()
        chunks = _chunks(path, start, size)
        with ThreadPoolExecutor(THREADS) as pool:
            while True:
                while len(waiting) < (THREADS if size > CHUNK_BYTES else THREADS + 1) and (found := next(chunks, None)):
                    waiting.append((found[0], pool.submit(self._parse, found[1])))
                if not waiting:
                    return
                offset, future = waiting.popleft()
                if (block := future.result()) is None:
                    yield offset
                    return
                yield block

    def _parse(self, chunk: memoryview) -> Block | None:
        reading = csv.ReadOptions(use_threads=False, block_size=len(chunk) + 1, column_names=self._names)
        for converting in self._attempts:
            try:
                table = csv.read_csv(pa.BufferReader(pa.py_buffer(chunk)), reading, self._parsing, converting)
            except pa.ArrowInvalid:
                continue
            block: Block = table.combine_chunks().to_batches()[0].columns if table.num_rows else []
            if not block or _ends_inside_quotes(block, chunk):
                return None
            if converting is self._attempts[-1] or not empty_rows(block).any():  # as floats, NA looks like empty
                return block
        return None


def _ends_inside_quotes(block: Block, chunk: memoryview) -> bool:
    cell, tail = block[-1][-1].as_py(), bytes(chunk[-8:]).rstrip(b"\r\n")
    return isinstance(cell, str) and ("\n" in cell or "\r" in cell) and not tail.endswith(b'"')


def _chunks(path: Path, start: int, size: int) -> Iterator[tuple[int, memoryview]]:
    """Each ends with a line, and outside quotes as far as counting them tells."""
    with path.open("rb") as file:
        file.seek(start)
        while data := file.read(size):
            end = len(data) if len(data) < size else _last_row_end(data)
            yield start, memoryview(data)[:end]
            start = file.seek(start + end)


def _last_row_end(data: bytes) -> int:
    mark = b"\n" if b"\n" in data else b"\r"
    end = last = data.rfind(mark) + 1
    is_open = b'"' in data and data.count(b'"', 0, end) % 2
    for _ in range(1000):
        if not is_open or not end:
            break
        earlier = data.rfind(mark, 0, end - 1) + 1
        is_open, end = is_open ^ data.count(b'"', earlier, end) % 2, earlier
    return end if end and not is_open else last
