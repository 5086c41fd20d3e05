"""Contingency tables of every column against one partition of the rows, each summed to its concentration.

A concentration is Σ c·log2(c) over the counts c, so n rows have an entropy of log2(n) − concentration / n.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift_sdk import Binned, Floats, Ints, blocks, in_parallel
from featsift_selectors.kernels.memory import aligned_zeros

BLOCK_CELLS = 1 << 18
PLANE_BLOCK_CELLS = 1 << 21
DENSE_CELLS = 1 << 20  # a larger table is hashed
PLANE_LEVELS = 16  # a column with more has no bit planes
PLANE_WORK = 1 << 19  # cells to count in all, below which bit planes would not repay their compiling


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
        cells = labels if sizes.all() else (np.cumsum(sizes > 0) - 1).take(labels)
        return cls(cells.astype(np.uint32), sizes[sizes > 0])

    def split_by(self, other: "Partition") -> "Partition":
        labels = self.cells * np.intp(len(other.sizes)) + other.cells
        return Partition.of(labels, len(self.sizes) * len(other.sizes))


class Tables:
    """Counts in bit planes where tables are small and will be asked for many times, and else row by row."""

    def __init__(self, binned: Binned, weights: Floats | None, passes: int) -> None:
        self.codes, self.levels, self.sizes = binned.codes, binned.levels, binned.sizes
        self.starts = np.concatenate([[0], np.cumsum(self.levels)])
        self.rows = rows = self.codes.shape[1]
        self.weights = None if weights is None else weights * (rows / weights.sum())
        # Rounded so that every sum of them is exact: equal tables then tie, in whatever order they are counted.
        grain = np.spacing(4 * rows * np.log2(rows + 1))
        counts = np.arange(rows + 1.0)
        self.terms = np.rint(counts * np.log2(np.maximum(counts, 1)) / grain) * grain
        repays = weights is None and passes * self.codes.size >= PLANE_WORK
        narrow = repays & (self.levels <= PLANE_LEVELS)
        self._narrow, self._wide = np.flatnonzero(narrow), np.flatnonzero(~narrow)
        self._narrow = self._narrow[np.argsort(self.levels[self._narrow], kind="stable")]
        self._plane_depth = self.levels[narrow].sum() / max(1, len(self._narrow))

    def partition(self, column: int) -> Partition:
        return Partition(
            self.codes[column].astype(np.uint32), self.sizes[self.starts[column] : self.starts[column + 1]]
        )

    def of_partition(self, partition: Partition) -> float:
        if self.weights is None:
            return float(self.terms[partition.sizes].sum())
        totals = np.bincount(partition.cells, self.weights)
        return float(totals @ np.log2(totals))

    def of_columns(self) -> Floats:
        if self.weights is None:
            return np.add.reduceat(self.terms[self.sizes], self.starts[:-1])
        return self.against(Partition.of(np.zeros(self.rows, np.intp), 1))

    def against(self, partition: Partition) -> Floats:
        out = np.empty(len(self.levels))
        # In cycles a column: planes pay for each cell of the table, and the other way for each row.
        cells = self._plane_depth * len(partition.sizes)
        by_planes = len(self._narrow) and len(partition.sizes) < 252 and cells * (self.rows / 512 + 1) < 1.5 * self.rows
        if by_planes:
            out[self._narrow] = self._by_planes(partition)
        self._by_rows(partition, self._wide if by_planes else np.arange(len(out)), out)
        return out

    def room(self, cells: int) -> Ints:
        """Zeros in which to count tables of up to so many cells."""
        size = min(cells, max(DENSE_CELLS, 2 * self.rows))
        return np.zeros(size, np.uint32 if self.weights is None else np.float64)

    def _by_rows(self, partition: Partition, columns: Ints, out: Floats) -> None:
        from featsift_selectors.kernels.counting import concentrations

        def count(block: slice) -> None:
            some, cells = columns[block], len(partition.sizes)
            room = self.room(int(self.levels[some].max()) * cells)
            concentrations(self.codes, self.levels, some, partition.cells, cells, self.weights, self.terms, room, out)

        in_parallel(count, blocks(len(columns), BLOCK_CELLS // self.rows))

    def _by_planes(self, partition: Partition) -> Floats:
        from featsift_selectors.kernels.bit_planes import LANES, MASKS_AT_ONCE, concentrations, pack

        planes, depths = self._planes
        depth, cells = len(partition.sizes), partition.cells.astype(self.codes.dtype)[None]
        cells.flags.writeable = False  # one signature to compile
        masks = np.zeros((depth + -depth % MASKS_AT_ONCE, planes.shape[2]), np.uint64)
        pack(cells, np.zeros((1, 1), np.intp), np.array([depth]), masks[None, :, :, None])
        out = np.zeros((len(planes), LANES))
        in_parallel(
            lambda block: concentrations(planes[block], depths[block], masks, self.terms, out[block]),
            blocks(len(planes), PLANE_BLOCK_CELLS // (LANES * (self.rows + 512))),
        )
        return out.ravel()[: len(self._narrow)]

    @cached_property
    def _planes(self) -> tuple[Ints, Ints]:
        from featsift_selectors.kernels.bit_planes import LANES, pack

        groups = np.pad(self._narrow, (0, -len(self._narrow) % LANES), "edge").reshape(-1, LANES)
        depths = self.levels[groups[:, -1]]
        planes = aligned_zeros((len(groups), depths[-1], -(-self.rows // 64), LANES), np.uint64)
        in_parallel(
            lambda block: pack(self.codes, groups[block], depths[block], planes[block]),
            blocks(len(groups), PLANE_BLOCK_CELLS // (LANES * (self.rows + 512))),
        )
        return planes, depths
