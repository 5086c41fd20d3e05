"""Distances from rows to class centres, in each class's own scales. Every array is float64 in C order.

A term is (min(|value − centre|, limit) / scale) ** power. A category's limit is 1, which makes it a mismatch.
"""

from featsift_sdk import Floats
from featsift_sdk.jit import kernel

CACHED_ROWS = 512


@kernel(fastmath={"contract", "nnan", "nsz"})
def _add_terms(values: Floats, centre: float, scale: float, limit: float, power: float, sums: Floats) -> None:
    inverse = 1 / scale
    if power == 2:
        for row in range(len(values)):
            term = min(abs(values[row] - centre), limit) * inverse
            sums[row] += term * term
    else:
        for row in range(len(values)):
            sums[row] += (min(abs(values[row] - centre), limit) * inverse) ** power


@kernel()
def add_terms(values: Floats, centres: Floats, scales: Floats, limits: Floats, power: float, sums: Floats) -> None:
    """Adds the terms of (columns, rows) values, for (columns, classes) centres and scales, to (classes, rows) sums.

    A stretch of the sums stays in the cache while every column passes.
    """
    for start in range(0, values.shape[1], CACHED_ROWS):
        stop = start + CACHED_ROWS
        for column in range(len(values)):
            for code in range(len(sums)):
                centre, scale = centres[column, code], scales[column, code]
                _add_terms(values[column, start:stop], centre, scale, limits[column], power, sums[code, start:stop])


@kernel(fastmath={"nnan", "nsz"})
def nearest_with_each(
    values: Floats,
    centres: Floats,
    scales: Floats,
    offsets: Floats,
    limits: Floats,
    power: float,
    sums: Floats,
    trial: Floats,
    nearest: Floats,
) -> None:
    """Lowers (columns, rows) `nearest` to each row's least of `sums`, with that column added."""
    for column in range(len(values)):
        for code in range(len(sums)):
            offset = offsets[column, code]
            for row in range(len(trial)):
                trial[row] = sums[code, row] + offset
            _add_terms(values[column], centres[column, code], scales[column, code], limits[column], power, trial)
            for row in range(len(trial)):
                nearest[column, row] = min(nearest[column, row], trial[row])
