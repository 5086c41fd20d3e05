"""Differences between rows, over slabs: (slabs, rows, width) int32, each a few columns that stay in the cache.

A number runs from 0 to UNIT, so every distance is exact in whatever order it is summed. A matrix of `pairs` holds the
rows from `first` against those from `start`, and its sides are multiples of TILE.
"""

from typing import TypeAlias

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

UNIT = 1 << 22
MOST_WIDTH = 512  # UNIT times this fits 32 bits
TILE = 4
CACHED_ROWS = 128

Four: TypeAlias = tuple[np.float32, np.float32, np.float32, np.float32]


@kernel()
def scale(values: Floats, first: int, low: Floats, factors: Floats, fillers: Floats, slab: Ints, totals: Ints) -> None:
    """The columns from `first` into one slab, and each row's total. A missing value is its column's filler."""
    for row in range(len(values)):
        total = np.uint32(0)
        for f in range(len(low)):
            value, filler = values[row, np.uint64(first + f)], fillers[f]
            scaled = np.int32(((value if value == value else filler) - low[f]) * factors[f] + 0.5)
            slab[row, f], total = scaled, np.uint32(total + scaled)
        totals[row] = total


@kernel()
def add_differences(slabs: Ints, totals: Ints, first: int, start: int, pairs: Ints) -> None:
    """Adds Σ |a − b|. That is a + b − 2·min(a, b), so a cell costs two instructions; four rows meet two at a time."""
    height, width = pairs.shape
    for q in range(height):
        for x in range(width):
            pairs[q, x] += totals[np.uint64(first + q)] + totals[np.uint64(start + x)]
    for slab in range(len(slabs)):
        queries, rows = slabs[slab, first:], slabs[slab, start:]
        for block in range(0, width, CACHED_ROWS):
            for q in range(height // 4):
                a, b, c, d = 4 * q, 4 * q + 1, 4 * q + 2, 4 * q + 3
                for x in range(block, min(block + CACHED_ROWS, width), 2):
                    y = x + 1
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
                    for query, with_x, with_y in (a, ax, ay), (b, bx, by), (c, cx, cy), (d, dx, dy):
                        pairs[query, x] -= 2 * np.int64(with_x)
                        pairs[query, y] -= 2 * np.int64(with_y)


@kernel(fastmath={"contract", "reassoc", "nsz"})
def weigh_differences(slabs: Ints, first: int, start: int, pairs: Floats, out: Floats) -> None:
    """Adds Σ pairs · |a − b| to each column of `out`, (slabs, width). Four rows meet four at a time."""
    height, width = pairs.shape
    sums = np.empty(slabs.shape[2], np.float32)
    for slab in range(len(slabs)):
        queries, rows = slabs[slab, first:], slabs[slab, start:]
        for block in range(0, width, CACHED_ROWS):
            for q in range(0, height, 4):
                for f in range(len(sums)):
                    sums[f] = 0
                for x in range(block, min(block + CACHED_ROWS, width), 4):
                    a, b, c, d = (
                        _four(pairs, q, x),
                        _four(pairs, q + 1, x),
                        _four(pairs, q + 2, x),
                        _four(pairs, q + 3, x),
                    )
                    for f in range(len(sums)):
                        own, others = _four_down(queries, q, f), _four_down(rows, x, f)
                        part = _weighed(own[1], others, b, _weighed(own[0], others, a, sums[f]))
                        sums[f] = _weighed(own[3], others, d, _weighed(own[2], others, c, part))
                for f in range(len(sums)):
                    out[slab, f] += sums[f]


@kernel(forceinline=True)
def _four(cells: Floats, row: int, column: int) -> Four:
    line = cells[np.uint64(row)]
    return (
        line[np.uint64(column)],
        line[np.uint64(column + 1)],
        line[np.uint64(column + 2)],
        line[np.uint64(column + 3)],
    )


@kernel(forceinline=True)
def _four_down(cells: Ints, row: int, column: int) -> Four:
    a, b = cells[np.uint64(row), column], cells[np.uint64(row + 1), column]
    c, d = cells[np.uint64(row + 2), column], cells[np.uint64(row + 3), column]
    return np.float32(a), np.float32(b), np.float32(c), np.float32(d)


@kernel(forceinline=True, fastmath={"contract"})
def _weighed(value: np.float32, others: Four, weights: Four, total: np.float32) -> np.float32:
    total += weights[0] * abs(value - others[0])
    total += weights[1] * abs(value - others[1])
    total += weights[2] * abs(value - others[2])
    return total + weights[3] * abs(value - others[3])


@kernel()
def add_mismatches(codes: Ints, first: int, start: int, pairs: Ints) -> None:
    """Adds UNIT for each category of `codes`, (rows, width), in which two rows differ."""
    queries, rows = codes[first:], codes[start:]
    for q in range(pairs.shape[0]):
        for x in range(pairs.shape[1]):
            unequal = np.int32(0)
            for f in range(rows.shape[1]):
                unequal = np.int32(unequal + (queries[q, f] != rows[x, f]))
            pairs[q, x] += UNIT * unequal


@kernel(fastmath={"contract"})
def weigh_listed(slabs: Ints, cap: np.int32, ones: Ints, others: Ints, weights: Floats, out: Floats) -> None:
    """Adds Σ weights · min(|a − b|, cap) over the pairs of rows `ones` and `others`. It goes two pairs at a time."""
    sums, last = np.empty(slabs.shape[2], np.float32), len(weights) - 1
    for slab in range(len(slabs)):
        rows = slabs[slab]
        for block in range(0, len(weights), CACHED_ROWS):
            for f in range(len(sums)):
                sums[f] = 0
            for at in range(block, min(block + CACHED_ROWS, len(weights)), 2):
                then = min(at + 1, last)
                a, x, b, y = np.uint64(ones[at]), np.uint64(others[at]), np.uint64(ones[then]), np.uint64(others[then])
                for_a, for_b = weights[at], weights[then] * np.float32(then - at)
                for f in range(len(sums)):
                    from_a = np.float32(min(np.int32(abs(np.int32(rows[a, f] - rows[x, f]))), cap))
                    from_b = np.float32(min(np.int32(abs(np.int32(rows[b, f] - rows[y, f]))), cap))
                    sums[f] = sums[f] + for_a * from_a + for_b * from_b
            for f in range(len(sums)):
                out[slab, f] += sums[f]
