"""Contingency tables of every column against one partition of the rows, each summed to its concentration.

A concentration is Σ c·log2(c) over the counts c, so n rows have an entropy of log2(n) − concentration / n.
"""

import numpy as np

from featsift_sdk import Binned, Floats, Ints, blocks, in_parallel
from featsift_selectors.information.partition import Partition

BLOCK_CELLS = 1 << 18
DENSE_CELLS = 1 << 20  # a larger table is hashed
PLANE_LEVELS = 16  # a column with more has no bit planes
PLANE_WORK = 1 << 19  # cells to count in all, below which bit planes would not repay their compiling


class Tables:
    """Counts in bit planes where tables are small and will be asked for many times, and else row by row."""

    def __init__(self, binned: Binned, weights: Floats | None, passes: int, strata: Partition | None = None) -> None:
        """Every column will be counted about `passes` times, often within `strata`."""
        self.codes, self.levels, self.sizes = binned.codes, binned.levels, binned.sizes
        self.starts = np.concatenate([[0], np.cumsum(self.levels)])
        self.rows = rows = self.codes.shape[1]
        self.weights = None if weights is None else weights * (rows / weights.sum())
        # Rounded so that every sum of them is exact: equal tables then tie, in whatever order they are counted.
        grain = np.spacing(4 * rows * np.log2(rows + 1))
        counts = np.arange(rows + 1.0)
        self.terms = np.rint(counts * np.log2(np.maximum(counts, 1)) / grain) * grain
        repays = weights is None and passes * self.codes.size >= PLANE_WORK
        is_narrow = repays & (self.levels <= PLANE_LEVELS)
        self.planes, self._wide = None, np.flatnonzero(~is_narrow)
        # Strata are padded to whole words, which must not double the planes.
        self._stratified = strata is not None and 1 < len(strata.sizes) <= rows / 64
        if is_narrow.any():
            from featsift_selectors.information.planes import Planes

            self.planes = Planes(binned, np.flatnonzero(is_narrow), strata if self._stratified else None)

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
        """Each column's concentration with the partition."""
        out, left = np.empty(len(self.levels)), np.arange(len(self.levels))
        if self.planes and self.planes.repay(partition, by_strata=False):
            out[self.planes.columns], left = self.planes.against(partition, False, self.terms), self._wide
        out[left] = self._by_rows(partition, left)
        return out

    def change(self, partition: Partition, split: Partition) -> Floats:
        """`against(split) − against(partition)`, where `split` is the partition split by the strata."""
        if not (self._stratified and self.planes and self.planes.repay(partition, by_strata=True)):
            return self.against(split) - self.against(partition)
        out = np.empty(len(self.levels))
        out[self.planes.columns] = self.planes.against(partition, True, self.terms)
        out[self._wide] = self._by_rows(split, self._wide) - self._by_rows(partition, self._wide)
        return out

    def room(self, cells: int) -> Ints:
        """Zeros in which to count tables of up to so many cells."""
        size = min(cells, max(DENSE_CELLS, 2 * self.rows))
        return np.zeros(size, np.uint32 if self.weights is None else np.float64)

    def _by_rows(self, partition: Partition, columns: Ints) -> Floats:
        from featsift_selectors.kernels.counting import concentrations

        out = np.empty(len(self.levels))

        def count(block: slice) -> None:
            some, cells = columns[block], len(partition.sizes)
            room = self.room(int(self.levels[some].max()) * cells)
            concentrations(self.codes, self.levels, some, partition.cells, cells, self.weights, self.terms, room, out)

        in_parallel(count, blocks(len(columns), BLOCK_CELLS // self.rows))
        return out[columns]
