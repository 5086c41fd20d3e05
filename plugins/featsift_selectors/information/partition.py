"""A labelling of the rows: by a column, by the target, or by both."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk import Ints


@dataclass(frozen=True)
class Partition:
    cells: Ints  # (rows,) uint32
    sizes: Ints  # the rows in each cell, none of which is empty

    @classmethod
    def of(cls, labels: Ints, limit: int) -> "Partition":
        """From a label below `limit` for each row."""
        if limit > 16 * len(labels):
            _, cells, sizes = np.unique(labels, return_inverse=True, return_counts=True)
            return cls(cells.astype(np.uint32), sizes)
        sizes = np.bincount(labels)
        dense = labels if sizes.all() else (np.cumsum(sizes > 0) - 1).take(labels)
        return cls(dense.astype(np.uint32), sizes[sizes > 0])

    def split_by(self, other: "Partition") -> "Partition":
        labels = self.cells * np.intp(len(other.sizes)) + other.cells
        return Partition.of(labels, len(self.sizes) * len(other.sizes))
