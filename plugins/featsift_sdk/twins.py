"""Telling rows apart by what they hold."""

from collections.abc import Iterator

import numpy as np

from featsift_sdk.arrays import Floats, Ints
from featsift_sdk.threads import blocks

NATURAL_TWINS = 0.1  # how many a row may expect from independent columns before twins count as natural


def twins(values: Floats) -> Ints | None:
    """A code for each row that identical rows share. None if there are none, or the columns make repeats natural."""
    keys = np.zeros(len(values), np.uint64)
    for block, hashes in _hashed(values):
        keys += _mixed(hashes + np.arange(block.start, block.stop, dtype=np.uint64)).sum(axis=1)
    distinct, codes = np.unique(keys, return_inverse=True)
    if len(distinct) == len(values):
        return None
    expected = float(len(values))
    for column in values.T:
        expected *= ((np.unique(column, return_counts=True)[1] / len(values)) ** 2).sum()
        if expected < NATURAL_TWINS:
            return codes
    return None


def fingerprints(values: Floats) -> tuple[Ints, Ints]:
    """A number for each row and for each column, which stays the same however the table is shuffled."""
    of_rows, of_columns = np.zeros(len(values), np.uint64), np.zeros(values.shape[1], np.uint64)
    for block, hashes in _hashed(values):
        of_rows += hashes.sum(axis=1)
        of_columns[block] = hashes.sum(axis=0)
    return of_rows, of_columns


def _hashed(values: Floats) -> Iterator[tuple[slice, Ints]]:
    for block in blocks(values.shape[1], max(8, (1 << 16) // len(values))):
        cells = values[:, block].astype(np.float64) + 0.0  # no negative zero
        cells[np.isnan(cells)] = np.inf
        yield block, _mixed(cells.view(np.uint64))


def _mixed(bits: Ints) -> Ints:
    for _ in range(2):
        bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ bits >> np.uint64(32)
