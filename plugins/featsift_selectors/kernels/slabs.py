"""Differences between rows, over slabs: (slabs, rows, width) int32, each a few columns that stay in the cache.

A number runs from 0 to UNIT. Whole numbers make every distance exact, in whatever order it is summed.
"""

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

UNIT = 1 << 22
MOST_WIDTH = 512  # UNIT times this fits 32 bits
CACHED_ROWS = 128


@kernel()
def scale(values: Floats, first: int, width: int, slab: Ints, totals: Ints) -> None:
    """`width` columns from `first`, by their ranges, into one slab; and each row's total."""
    low, high = np.empty(width), np.empty(width)
    for f in range(width):
        low[f], high[f] = np.inf, -np.inf
    for row in range(len(values)):
        for f in range(width):
            value = values[row, np.uint64(first + f)]
            low[f], high[f] = min(low[f], value), max(high[f], value)
    factor = high
    for f in range(width):
        factor[f] = UNIT / (high[f] - low[f]) if high[f] > low[f] else 0.0
    for row in range(len(values)):
        total = 0
        for f in range(width):
            slab[row, f] = np.int32((values[row, np.uint64(first + f)] - low[f]) * factor[f] + 0.5)
            total += slab[row, f]
        totals[row] = total


@kernel()
def add_differences(slabs: Ints, totals: Ints, first: int, start: int, out: Ints) -> None:
    """Adds Σ |a − b| between the rows from `first` and those from `start`, as many of each as `out` holds.

    That is a + b − 2·min(a, b), so a cell costs two instructions. Four rows meet two at a time, in registers.
    """
    height, width = out.shape
    for q in range(height):
        for x in range(width):
            out[q, x] += totals[np.uint64(first + q)] + totals[np.uint64(start + x)]
    for slab in range(len(slabs)):
        queries, rows = slabs[slab, first:], slabs[slab, start:]
        for block in range(0, width, CACHED_ROWS):
            for q in range(0, height, 4):
                a, b, c, d = q, min(q + 1, height - 1), min(q + 2, height - 1), min(q + 3, height - 1)
                for x in range(block, min(block + CACHED_ROWS, width), 2):
                    y = min(x + 1, width - 1)
                    ax = bx = cx = dx = ay = by = cy = dy = np.uint32(0)
                    for f in range(rows.shape[1]):
                        ax = np.uint32(ax + np.uint32(min(queries[a, f], rows[x, f])))
                        bx = np.uint32(bx + np.uint32(min(queries[b, f], rows[x, f])))
                        cx = np.uint32(cx + np.uint32(min(queries[c, f], rows[x, f])))
                        dx = np.uint32(dx + np.uint32(min(queries[d, f], rows[x, f])))
                        ay = np.uint32(ay + np.uint32(min(queries[a, f], rows[y, f])))
                        by = np.uint32(by + np.uint32(min(queries[b, f], rows[y, f])))
                        cy = np.uint32(cy + np.uint32(min(queries[c, f], rows[y, f])))
                        dy = np.uint32(dy + np.uint32(min(queries[d, f], rows[y, f])))
                    # A tile at the edge repeats its last row, which must count once.
                    for place, with_x, with_y in ((q, ax, ay), (q + 1, bx, by), (q + 2, cx, cy), (q + 3, dx, dy)):
                        if place < height:
                            out[np.uint64(place), np.uint64(x)] -= 2 * np.int64(with_x)
                            out[np.uint64(place), np.uint64(y)] -= 2 * np.int64(with_y) * (y - x)


@kernel()
def add_mismatches(slabs: Ints, first: int, start: int, out: Ints) -> None:
    """Likewise, UNIT for each category in which two rows differ."""
    for slab in range(len(slabs)):
        queries, rows = slabs[slab, first:], slabs[slab, start:]
        for q in range(out.shape[0]):
            for x in range(out.shape[1]):
                unequal = np.int32(0)
                for f in range(rows.shape[1]):
                    unequal = np.int32(unequal + (queries[q, f] != rows[x, f]))
                out[q, x] += UNIT * unequal


@kernel(fastmath={"contract"})
def weigh_differences(slabs: Ints, cap: np.int32, first: int, pulls: Floats, out: Floats) -> None:
    """Adds to `out`, (slabs, width), Σ pulls[q, x] · min(|a − b|, cap) between row `first` + q and row x.

    Only rows that pull are visited, four at a time.
    """
    near, sums = np.empty(pulls.shape[1] + 4, np.uint32), np.empty(slabs.shape[2], np.float32)
    pull = np.empty(len(near), np.float32)
    for slab in range(len(slabs)):
        rows = slabs[slab]
        for q in range(len(pulls)):
            found, query = np.uint64(0), rows[first + q]
            for x in range(pulls.shape[1]):
                near[found], pull[found] = x, pulls[q, x]
                found += np.uint64(pulls[q, x] != 0)
            for spare in range(int(found), int(found) + 4):
                near[spare] = pull[spare] = 0
            for f in range(len(sums)):
                sums[f] = 0
            for at in range(0, int(found), 4):
                a, b, c, d = near[at], near[at + 1], near[at + 2], near[at + 3]
                for_a, for_b, for_c, for_d = pull[at], pull[at + 1], pull[at + 2], pull[at + 3]
                for f in range(len(sums)):
                    sums[f] += (for_a * _gap(query[f], rows[a, f], cap) + for_b * _gap(query[f], rows[b, f], cap)) + (
                        for_c * _gap(query[f], rows[c, f], cap) + for_d * _gap(query[f], rows[d, f], cap)
                    )
            for f in range(len(sums)):
                out[slab, f] += sums[f]


@kernel()
def _gap(a: np.int32, b: np.int32, cap: np.int32) -> np.float32:
    return np.float32(min(np.int32(abs(np.int32(a - b))), cap))
