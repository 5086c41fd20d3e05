"""Counting each column's distinct words in bounded memory: exactly up to millions, then from a sample of hashes."""

import zlib

import numpy as np
import pyarrow as pa

from featsift_server.ingest.arrays import Ints

MOST_KEYS = 1 << 22
_SPREAD = np.uint32(2654435761)  # a CRC is linear, so its high bits alone would not sample fairly


class DistinctWords:
    def __init__(self, width: int) -> None:
        self._width = width
        self._keys: list[Ints] = [np.empty(0, np.int64)]  # the column above the word's hash
        self._halvings = 0

    def add(self, columns: Ints, codes: Ints, texts: pa.Array) -> None:
        """Pairs of a column and a code into `texts`."""
        hashes = np.fromiter(map(zlib.crc32, texts.cast(pa.binary()).to_pylist()), np.uint32, len(texts)) * _SPREAD
        self._keys.append(self._sampled(columns.astype(np.int64) << 32 | hashes[codes]))
        if sum(map(len, self._keys)) > 2 * MOST_KEYS:
            while len(keys := self._merged()) > MOST_KEYS:
                self._halvings += 1
                self._keys = [self._sampled(keys)]

    def counts(self) -> Ints:
        return np.bincount(self._merged() >> 32, minlength=self._width) << self._halvings

    def _sampled(self, keys: Ints) -> Ints:
        return keys.compress((keys & 0xFFFFFFFF) >> (32 - self._halvings) == 0)

    def _merged(self) -> Ints:
        keys = np.concatenate(self._keys)
        keys.sort()
        self._keys = [keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]]
        return self._keys[0]
