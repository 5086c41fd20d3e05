"""Columns as bit planes, and their tables against a partition of the rows."""

import numpy as np

from featsift_sdk import Binned, Floats, Ints, blocks, in_parallel
from featsift_selectors.information.partition import Partition
from featsift_selectors.kernels.bit_planes import LANES, MASKS_AT_ONCE, NO_LEVEL, concentrations, pack
from featsift_selectors.kernels.memory import aligned_zeros

BLOCK_CELLS = 1 << 21


class Planes:
    """With `strata`, each stratum's rows lie in words of their own, so counting within strata costs no more ANDs."""

    def __init__(self, binned: Binned, columns: Ints, strata: Partition | None) -> None:
        self.codes, self.rows = binned.codes, binned.codes.shape[1]
        self.columns = columns[np.argsort(binned.levels[columns], kind="stable")]
        self.mean_depth = float(binned.levels[columns].mean())
        sizes = np.array([self.rows]) if strata is None else strata.sizes
        self.bounds = np.cumsum([0, *-(-sizes // 64)])  # in words
        self.places = np.empty(0 if strata is None else self.rows, np.uint32)
        if strata is not None:
            shifts = np.repeat(64 * self.bounds[:-1] - (np.cumsum(sizes) - sizes), sizes)
            self.places[np.argsort(strata.cells, kind="stable")] = np.arange(self.rows) + shifts
        groups = self.columns.take(np.arange(len(columns) + -len(columns) % LANES), mode="clip").reshape(-1, LANES)
        self.depths = binned.levels[groups[:, -1]]
        self.bits = aligned_zeros((len(groups), self.depths[-1], self.bounds[-1], LANES), np.uint64)
        self.blocks = blocks(len(groups), BLOCK_CELLS // (LANES * (self.rows + 512)))
        in_parallel(lambda at: pack(self.codes, self.places, groups[at], self.depths[at], self.bits[at]), self.blocks)

    def repay(self, partition: Partition, by_strata: bool) -> bool:
        """In cycles a column, planes pay for each cell of a table, and counting row by row for each row."""
        cost = self.bounds[-1] / LANES + (len(self.bounds) - 1 if by_strata else 1)
        return len(partition.sizes) < NO_LEVEL and self.mean_depth * len(partition.sizes) * cost < 2 * self.rows

    def against(self, partition: Partition, by_strata: bool, terms: Floats) -> Floats:
        """The concentration of each of `columns`, or what splitting the partition by the strata adds to that."""
        depth, cells = len(partition.sizes), partition.cells.astype(self.codes.dtype)[None]
        cells.flags.writeable = False  # one signature to compile
        masks = np.zeros((depth + -depth % MASKS_AT_ONCE, self.bounds[-1]), np.uint64)
        pack(cells, self.places, np.zeros((1, 1), np.intp), np.array([depth]), masks[None, :, :, None])
        bounds, out = self.bounds if by_strata else self.bounds[[0, -1]], np.zeros((len(self.bits), LANES))
        in_parallel(
            lambda at: concentrations(self.bits[at], self.depths[at], masks, bounds, terms, out[at]), self.blocks
        )
        return out.ravel()[: len(self.columns)]
