"""Distances over a few columns, summed from the differences themselves: a matrix product would split true ties."""

import numpy as np

from featsift_sdk import Floats
from featsift_sdk.jit import kernel
from featsift_selectors.kernels.lanes import WIDTH, lesser, load, magnitude, root, spread, store


def summed_differences(queries: Floats, rows: Floats, mismatch: Floats, power: int, rooted: bool = False) -> Floats:
    """(q, c) and (n, c) to (q, n) float32: the sum of |difference| to the power 1 or 2, or its square root."""
    if rows.dtype != np.float32:
        # float32 would lose a column such as 1.7e9 ± 1.
        queries, rows = queries - rows[0], rows - rows[0]
    count = len(rows)
    if count < WIDTH:
        rows = np.resize(rows, (WIDTH, rows.shape[1]))
    sums = np.empty((len(queries), len(rows)), np.float32)
    _tiles(_by_column(queries), _by_column(rows), _by_column(mismatch), power == 2, rooted, sums)
    return sums[:, :count]


def directions(rows: Floats, mismatch: Floats) -> tuple[Floats, Floats]:
    """(n, c) to each row's numbers divided by its length, with one more column for all its categories; and 1 / length.

    A category counts as a vector of length mismatch / √2 along its code's own axis. A zero row gives zeros.
    """
    units, inverses = np.empty((rows.shape[1] + 1, len(rows)), np.float32), np.empty(len(rows))
    _divide_by_length(np.array(rows.T, np.float64, order="C"), _by_column(mismatch), units, inverses)
    return units.T, inverses


def _by_column(rows: Floats) -> Floats:
    """Always the same type of array, so that there is one signature to compile."""
    columns = np.ascontiguousarray(rows.T, np.float32).view()
    columns.setflags(write=False)
    return columns


@kernel()
def _tiles(queries: Floats, rows: Floats, mismatch: Floats, squared: bool, rooted: bool, out: Floats) -> None:
    """Four queries meet 32 rows at a time, and their sums stay in registers. A tile at the edge overlaps the last."""
    count, last = rows.shape[1], queries.shape[1] - 1
    for a in range(0, last + 1, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for start in range(0, count, WIDTH):
            at = min(start, count - WIDTH)
            sa = sb = sc = sd = spread(0.0)
            for column in range(len(rows)):
                cells = load(rows, column * count + at)
                da, db = cells - spread(queries[column, a]), cells - spread(queries[column, b])
                dc, dd = cells - spread(queries[column, c]), cells - spread(queries[column, d])
                if mismatch[column] > 0:
                    # Unequal codes are at least 1 apart.
                    one, cost = spread(1.0), spread(mismatch[column])
                    da, db = lesser(magnitude(da), one) * cost, lesser(magnitude(db), one) * cost
                    dc, dd = lesser(magnitude(dc), one) * cost, lesser(magnitude(dd), one) * cost
                if squared:
                    sa, sb, sc, sd = sa + da * da, sb + db * db, sc + dc * dc, sd + dd * dd
                else:
                    sa, sb, sc, sd = sa + magnitude(da), sb + magnitude(db), sc + magnitude(dc), sd + magnitude(dd)
            if rooted:
                sa, sb, sc, sd = root(sa), root(sb), root(sc), root(sd)
            store(out, a * count + at, sa)
            store(out, b * count + at, sb)
            store(out, c * count + at, sc)
            store(out, d * count + at, sd)


@kernel()
def _divide_by_length(columns: Floats, mismatch: Floats, units: Floats, inverses: Floats) -> None:
    """In float64, so that parallel rows round to the same direction."""
    width, count = columns.shape
    categories = 0.0
    for column in range(width):
        categories += mismatch[column] * mismatch[column] / 2
    for row in range(count):
        inverses[row] = categories
    for column in range(width):
        is_number = mismatch[column] == 0
        for row in range(count):
            columns[column, row] *= is_number
            inverses[row] += columns[column, row] * columns[column, row]
    for row in range(count):
        inverses[row] = 1 / np.sqrt(inverses[row]) if inverses[row] > 0 else 0.0
        units[width, row] = np.sqrt(categories) * inverses[row]
    for column in range(width):
        for row in range(count):
            units[column, row] = columns[column, row] * inverses[row]
