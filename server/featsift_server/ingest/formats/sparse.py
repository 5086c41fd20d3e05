"""Rows that list only their filled cells, as blocks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from featsift_server.ingest.arrays import array, split, strings
from featsift_server.ingest.formats.source import Block, block_rows

SparseRow = tuple[Sequence[int], Sequence[str]]  # columns, and their cells


def dense_blocks(rows: Iterable[SparseRow], omitted: Sequence[str]) -> Iterator[Block]:
    """`omitted` has, for each column, the cell that a row means by leaving it out."""
    width, rows = len(omitted), iter(rows)
    while held := list(islice(rows, block_rows(width))):
        columns = np.fromiter(chain.from_iterable(columns for columns, _ in held), np.intp)
        at_rows = np.repeat(np.arange(len(held)), [len(columns) for columns, _ in held])
        codes = np.repeat(np.arange(width, dtype=np.int32)[:, None], len(held), axis=1)
        codes[columns, at_rows] = width + np.arange(len(columns))
        words = strings([*omitted, *chain.from_iterable(cells for _, cells in held)])
        yield split(words.take(array(codes)), width)
