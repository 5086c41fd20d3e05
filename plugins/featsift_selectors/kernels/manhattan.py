"""Manhattan distances between two blocks of rows."""

import numpy as np

from featsift_sdk import Floats
from featsift_sdk.jit import kernel

CACHED_CELLS = 1 << 16  # so many cells of `rows` stay in the cache while every query passes them


def manhattan(queries: Floats, rows: Floats, categories: int = 0) -> Floats:
    """(q, c) and (n, c) to (q, n) float32, on this thread. The last `categories` columns differ by 0 or 1.

    Nothing is missing. Arrays that are float32 in C order are not copied.
    """
    distances = np.empty((len(queries), len(rows)), np.float32)
    queries, rows = (np.require(block, np.float32, "C").view() for block in (queries, rows))
    queries.flags.writeable = rows.flags.writeable = False  # one signature to compile
    _tiles(queries, rows, rows.shape[1] - categories, distances)
    return distances


@kernel(fastmath={"reassoc", "nsz"})
def _tiles(queries: Floats, rows: Floats, numbers: int, out: Floats) -> None:
    """Four queries meet two rows at a time, so six loads feed eight sums that stay in registers.

    A tile at the edge repeats its last row: every pair is summed in the same order, and equal rows tie exactly.
    """
    last_query, last_row, width = len(queries) - 1, len(rows) - 1, rows.shape[1]
    stride = 2 * max(1, CACHED_CELLS // (2 * max(width, 1)))
    for start in range(0, len(rows), stride):
        for a in range(0, len(queries), 4):
            b, c, d = min(a + 1, last_query), min(a + 2, last_query), min(a + 3, last_query)
            for x in range(start, min(start + stride, len(rows)), 2):
                y = min(x + 1, last_row)
                ax = bx = cx = dx = ay = by = cy = dy = np.float32(0)
                for f in range(numbers):
                    ax += abs(queries[a, f] - rows[x, f])
                    bx += abs(queries[b, f] - rows[x, f])
                    cx += abs(queries[c, f] - rows[x, f])
                    dx += abs(queries[d, f] - rows[x, f])
                    ay += abs(queries[a, f] - rows[y, f])
                    by += abs(queries[b, f] - rows[y, f])
                    cy += abs(queries[c, f] - rows[y, f])
                    dy += abs(queries[d, f] - rows[y, f])
                out[a, x], out[b, x], out[c, x], out[d, x] = ax, bx, cx, dx
                out[a, y], out[b, y], out[c, y], out[d, y] = ay, by, cy, dy
    if numbers < width:
        for a in range(len(queries)):
            for x in range(len(rows)):
                unequal = np.int32(0)
                for f in range(np.uint64(numbers), np.uint64(width)):  # unsigned: no check for a negative index
                    unequal = np.int32(unequal + (queries[a, f] != rows[x, f]))
                out[a, x] += unequal
