"""The quick way through delimited text: chunks of whole rows, parsed by Arrow on two threads."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from featsift_server.ingest.formats.dialect import Dialect
from featsift_server.ingest.formats.margins import empty_rows
from featsift_server.ingest.formats.source import Block, transposed

THREADS = 2
WIDE = 1000  # from this many columns on, Arrow takes longer to set each one up than to parse it
CHUNK_BYTES = 1 << 22
WIDE_CHUNK_BYTES = 1 << 24  # a column's overhead is paid once a chunk


class ChunkParser:
    """`numeric` says which columns to try as floats, with `missing` for null; the others are strings."""

    def __init__(self, dialect: Dialect, decimal: str, numeric: Sequence[bool], missing: Sequence[str]) -> None:
        self._dialect, self._decimal, self._numeric, self._missing = dialect, decimal, numeric, missing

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
        read = self._read if len(self._numeric) < WIDE else self._read_wide
        if any(self._numeric) and (block := read(chunk, self._numeric)) and not empty_rows(block).any():
            return block  # where a row is all null, only its text tells NA from nothing
        return read(chunk, [False] * len(self._numeric))

    def _read_wide(self, chunk: memoryview, numeric: Sequence[bool]) -> Block | None:
        """As two long columns: the longest run of numbers, and all around it."""
        delimiter, width = self._dialect.delimiter.encode(), len(numeric)
        run = max(re.finditer(b"\1*", bytes(numeric)), key=lambda run: len(run[0]))
        before, within, after = run.start(), len(run[0]), width - run.end()
        numbers, others = [], []
        for row in filter(None, bytes(chunk).splitlines()):
            if row.count(delimiter) != width - 1:
                return None
            if within:
                *leading, rest = row.split(delimiter, before)
                middle, *trailing = rest.rsplit(delimiter, after)
                numbers.append(middle.replace(delimiter, b"\n"))
            others.append(b"\n".join(leading + trailing) if within else row.replace(delimiter, b"\n"))
        inner, outer = self._read_long(numbers, within, True), self._read_long(others, width - within, False)
        return None if inner is None or outer is None else outer[:before] + inner + outer[before:]

    def _read_long(self, rows: list[bytes], width: int, numeric: bool) -> Block | None:
        """Each cell is on a line of its own. A quoted delimiter or line break upsets the count, so is not misread."""
        if not width:
            return []
        parts, step = [], max(1, 2**16 // width)  # a few rows at a time stay in the cache
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            cells = self._read(memoryview(b"\n".join([*some, b""])), [numeric], keep_empty_lines=True)
            if not cells or len(cells[0]) != len(some) * width:
                return None
            parts += cells
        return transposed(pa.concat_arrays(parts), width) if parts else None

    def _read(self, chunk: memoryview, numeric: Sequence[bool], keep_empty_lines: bool = False) -> Block | None:
        types = {str(column): pa.float64() if each else pa.string() for column, each in enumerate(numeric)}
        try:
            table = csv.read_csv(
                pa.BufferReader(pa.py_buffer(chunk)),
                csv.ReadOptions(use_threads=False, block_size=len(chunk) + 1, column_names=list(types)),
                csv.ParseOptions(
                    delimiter=self._dialect.delimiter,
                    quote_char=self._dialect.quoted and '"',
                    ignore_empty_lines=not keep_empty_lines,
                ),
                csv.ConvertOptions(
                    column_types=types, null_values=self._missing, decimal_point=self._decimal, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        block: Block = table.combine_chunks().to_batches()[0].columns if table.num_rows else []
        return block if block and not _ends_inside_quotes(block, chunk) else None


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
