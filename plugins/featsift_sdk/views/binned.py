"""The binned view."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from featsift_sdk.arrays import Floats, Ints, read_only
from featsift_sdk.threads import blocks, in_parallel
from featsift_sdk.views.extremes import Extremes

Binning: TypeAlias = Literal["quantile", "uniform"]

BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Binned:
    codes: Ints  # (columns, rows), unsigned; in the order of the values, with missing last
    levels: Ints  # (columns,): a column's codes run from 0 to below this, and each of them occurs
    sizes: Ints  # (levels.sum(),): how many rows hold each code, column after column


def cut(values: Floats, levels: Ints, extremes: Extremes, bins: int, binning: Binning, few: int = 0) -> Binned:
    """Quantile bins keep the values of a column that has at most `bins`, or `few`, of them. Categories stay whole."""
    from featsift_sdk.views.binning_kernels import close_gaps

    few = max(few, bins) if binning == "quantile" else bins
    codes = np.empty(values.shape[::-1], np.uint8 if max(few, levels.max()) < 256 else np.uint32)
    if binning == "uniform":
        _code_uniform(values, extremes, bins, codes)
    else:
        _code_quantile(values, bins, few, codes)
    used = np.empty(len(codes), np.intp)

    def finish(block: slice) -> Ints:
        for column in block.start + np.flatnonzero(levels[block]):
            codes[column] = np.fmin(values[:, column], levels[column])
        return close_gaps(codes[block], max(few, int(levels[block].max())) + 1, used[block])

    sizes = in_parallel(finish, blocks(len(codes), 4 * BLOCK_CELLS // len(values)))
    return Binned(read_only(codes), read_only(used), read_only(np.concatenate(sizes)))


def _code_uniform(values: Floats, extremes: Extremes, bins: int, codes: Ints) -> None:
    from featsift_sdk.views.binning_kernels import code_uniform, code_uniform_across

    low, spans = extremes.low, extremes.high / 2 - extremes.low / 2
    # A hair more, so that rounding cannot put a whole number on an edge into the bin below.
    scale = bins / 2 * (1 + 1e-15) / np.where(spans > 1e-300, spans, np.inf)
    if values.flags.f_contiguous or len(values) < 8 or bins > 255:
        parts = blocks(len(codes), BLOCK_CELLS // len(values))
        in_parallel(lambda part: code_uniform(values.T[part], low[part], scale[part], bins, codes[part]), parts)
    else:
        parts = blocks(len(values), 64 * max(1, BLOCK_CELLS // 16 // len(codes)))
        in_parallel(lambda part: code_uniform_across(values, low, scale, bins, (part.start, part.stop), codes), parts)


def _code_quantile(values: Floats, bins: int, few: int, codes: Ints) -> None:
    from featsift_sdk.views.binning_kernels import code_quantile, transpose

    def code(block: slice) -> None:
        columns = values.T[block]
        if not values.flags.f_contiguous:
            columns = np.empty(columns.shape, values.dtype)
            transpose(values, block.start, columns)
        for part in blocks(len(columns), BLOCK_CELLS // len(values)):
            code_quantile(read_only(columns[part]), np.sort(columns[part]), bins, few, codes[block][part])

    in_parallel(code, blocks(len(codes), 8 * max(1, BLOCK_CELLS // len(values) // 8)))
