"""Each column's least and greatest value. One pass over a table serves screening, imputing and binning."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk.arrays import Bools, Floats, read_only
from featsift_sdk.threads import blocks, in_parallel

BLOCK_CELLS = 1 << 17
LARGE_CELLS = 1 << 19  # a smaller table does not repay a kernel's loading


@dataclass(frozen=True)
class Extremes:
    low: Floats  # (columns,), NaN for an empty column
    high: Floats
    has_gaps: Bools

    @classmethod
    def of(cls, values: Floats) -> "Extremes":
        by_rows = values.flags.c_contiguous and values.size >= LARGE_CELLS
        return cls(*(_along_rows if by_rows else _along_columns)(read_only(values)))

    @property
    def varies(self) -> Bools:
        """A column of one value and gaps varies too: that is how a tick box is saved."""
        return (self.high > self.low) | (self.has_gaps & ~np.isnan(self.low))


def _along_columns(values: Floats) -> tuple[Floats, Floats, Bools]:
    low, high, has_gaps = np.empty(values.shape[1]), np.empty(values.shape[1]), np.empty(values.shape[1], bool)

    def measure(block: slice) -> None:
        part = values[:, block]
        low[block], high[block] = part.min(axis=0), part.max(axis=0)
        has_gaps[block] = np.isnan(low[block])
        if has_gaps[block].any():
            low[block], high[block] = np.fmin.reduce(part), np.fmax.reduce(part)

    in_parallel(measure, blocks(len(low), BLOCK_CELLS // len(values) if values.flags.f_contiguous else len(low)))
    return low, high, has_gaps


def _along_rows(values: Floats) -> tuple[Floats, Floats, Bools]:
    from featsift_sdk.views.binning_kernels import widen

    def measure(block: slice) -> Floats:
        bounds = np.repeat(np.array([[np.inf], [-np.inf], [0]], values.dtype), values.shape[1], axis=1)
        widen(values[block], *bounds)
        return bounds

    parts = np.array(in_parallel(measure, blocks(len(values), max(100, LARGE_CELLS // values.shape[1]))), np.float64)
    low, high = parts[:, 0].min(axis=0), parts[:, 1].max(axis=0)
    return np.where(low > high, np.nan, low), np.where(low > high, np.nan, high), parts[:, 2].max(axis=0) > 0
