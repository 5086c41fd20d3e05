"""The binned view."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from featsift_sdk.arrays import Floats, Ints, read_only
from featsift_sdk.threads import blocks, in_parallel

Binning: TypeAlias = Literal["quantile", "uniform"]

BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Binned:
    codes: Ints  # (columns, rows), unsigned; in the order of the values, with missing last
    levels: Ints  # (columns,): a column's codes run from 0 to below this, and each of them occurs
    sizes: Ints  # (levels.sum(),): how many rows hold each code, column after column


def cut(values: Floats, levels: Ints, bins: int, binning: Binning, few: int = 0) -> Binned:
    """Quantile bins keep the values of a column that has at most `bins`, or `few`, of them. Categories stay whole."""
    from featsift_sdk.views import binning_kernels as kernels

    row_count, column_count = values.shape
    few = max(few, bins) if binning == "quantile" else bins
    codes = np.empty((column_count, row_count), np.uint8 if max(few, levels.max()) < 256 else np.uint32)
    used = np.empty(column_count, np.intp)

    def code(block: slice) -> Ints:
        columns, coded = values.T[block], codes[block]
        if not values.flags.f_contiguous:
            columns = np.empty(columns.shape, values.dtype)
            kernels.transpose(values, block.start, columns)
        columns = read_only(columns)
        if binning == "uniform":
            kernels.code_uniform(columns, bins, coded)
        else:
            for part in blocks(len(columns), BLOCK_CELLS // row_count):
                kernels.code_quantile(columns[part], np.sort(columns[part]), bins, few, coded[part])
        for place in np.flatnonzero(levels[block]):
            coded[place] = np.fmin(columns[place], levels[block][place])
        return kernels.close_gaps(coded, max(few, int(levels[block].max())) + 1, used[block])

    sizes = in_parallel(code, blocks(column_count, 8 * max(1, BLOCK_CELLS // row_count // 8)))
    return Binned(read_only(codes), read_only(used), read_only(np.concatenate(sizes)))
