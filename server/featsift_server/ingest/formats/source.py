"""What every format gives: the columns' names, and their cells in blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from featsift_engine.kinds import Kind
from featsift_server.ingest.arrays import Bools, array, floats, split, strings
from featsift_server.ingest.records import Limits, Notice, ReadOptions, TableInfo

Block = list[pa.Array]  # some rows, as one array for each column


@dataclass(frozen=True)
class Upload:
    path: Path
    scratch: Path  # a folder that is removed afterwards
    options: ReadOptions
    limits: Limits
    like: TableInfo | None


@dataclass(frozen=True)
class Source:
    names: list[str]  # empty for a column without one
    # From the start each time. Cells are strings, but a column not asked for as text may be parsed to float64 already.
    blocks: Callable[[Bools], Iterator[Block]]
    reading: ReadOptions
    declared: Mapping[int, Kind] = field(default_factory=dict)  # what the file itself says that columns are
    finished: Mapping[int, pa.DataType] = field(default_factory=dict)  # columns that come in a type fit to store
    row_names: bool = False  # whether the first column only labels the rows
    shows_decimal: bool = True  # whether `reading.decimal` rests on more than custom
    notices: list[Notice] = field(default_factory=list)  # complete once the blocks have been read


def block_rows(width: int) -> int:
    """About a million cells, but more where it would be so few rows that each column's overhead tells."""
    return max(1, 2**20 // width, min(256, 2**23 // width))


def blocks_of(rows: Iterable[Sequence[str]], width: int) -> Iterator[Block]:
    """Rows of `width` cells each, as blocks."""
    held: list[Sequence[str]] = []
    size, most = 0, block_rows(width)
    for row in rows:
        held.append(row)
        size += sum(map(len, row))
        if len(held) == most or size > 2**26:
            yield transposed(strings(list(chain.from_iterable(held))), width)
            held, size = [], 0
    if held:
        yield transposed(strings(list(chain.from_iterable(held))), width)


def transposed(cells: pa.Array, width: int) -> Block:
    """Cells that lie row after row, as a block."""
    if cells.type == pa.float64():
        values = np.ascontiguousarray(floats(cells).reshape(-1, width).T)
        return split(array(values, ~np.isnan(values)), width)
    return split(cells.take(array(np.arange(len(cells), dtype=np.int32).reshape(-1, width).T)), width)
