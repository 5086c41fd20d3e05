"""Setting aside the columns from which nothing can be learned. Screening never sees the target."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featsift_engine.kinds import differs_in_nearly_every_row
from featsift_engine.table import Table
from featsift_sdk import Bools, Floats, Ints, Reason, blocks, in_parallel

BLOCK_CELLS = 1 << 16
IDENTIFIER_ROWS = 50
ROUNDING = 1e-6  # a copy that was stored as float32 differs by this share


@dataclass(frozen=True)
class Extremes:
    low: Floats  # (columns,), NaN for an empty column
    high: Floats
    has_gaps: Bools

    @classmethod
    def of(cls, values: Floats) -> "Extremes":
        low, high = (
            np.array(bound, np.float64) for bound in in_parallel(lambda f: f(values, axis=0), [np.min, np.max])
        )
        has_gaps = np.isnan(low)
        for column in np.flatnonzero(has_gaps):
            low[column], high[column] = np.fmin.reduce(values[:, column]), np.fmax.reduce(values[:, column])
        return cls(low, high, has_gaps)

    @property
    def varies(self) -> Bools:
        """A column of one value and gaps varies too: that is how a tick box is saved."""
        return (self.high > self.low) | (self.has_gaps & ~np.isnan(self.low))


def screen(table: Table, extremes: Extremes, protected: Ints, declared: Ints) -> list[Reason]:
    """Why each set-aside column is. `protected` ones all stay; `declared` ones are not taken for identifiers."""
    is_open = np.ones(len(table.names), bool)
    is_open[protected] = False
    empty = np.flatnonzero(is_open & np.isnan(extremes.low))
    constant = np.flatnonzero(is_open & ~np.isnan(extremes.low) & ~extremes.varies)
    suspects = is_open & extremes.varies
    suspects[declared] = False
    counters, labels = _counters(table, extremes, suspects), _unique_labels(table, suspects)
    comparable = extremes.varies.copy()
    comparable[counters] = comparable[labels] = False
    copies, originals = _duplicates(table, extremes, np.flatnonzero(comparable), is_open)
    return [
        Reason("EMPTY", "empty: every value is missing", empty),
        Reason("CONSTANT", "constant: every row has the same value", constant),
        Reason("IDENTIFIER", "an identifier: it counts the rows", counters),
        Reason("IDENTIFIER", "an identifier: it differs in nearly every row", labels),
        Reason("DUPLICATE", "indistinguishable from {related} in these rows", copies, originals),
    ]


def _counters(table: Table, extremes: Extremes, suspects: Bools) -> Ints:
    """Distinct and nearly consecutive whole numbers, in any order."""
    row_count, span = len(table.values), extremes.high - extremes.low + 1
    possible = suspects & ~extremes.has_gaps & (table.levels == 0) & (span >= row_count) & (span <= 1.25 * row_count)

    def counts_rows(values: Floats) -> bool:
        steps = values - values.min()
        return bool((values == np.round(values)).all() and np.bincount(steps.astype(np.intp)).max() == 1)

    candidates = np.flatnonzero(possible & (row_count >= IDENTIFIER_ROWS))
    return candidates[[counts_rows(table.values[:, column]) for column in candidates]]


def _unique_labels(table: Table, suspects: Bools) -> Ints:
    def is_unique(column: int) -> bool:
        present = int(np.count_nonzero(~np.isnan(table.values[:, column])))
        return differs_in_nearly_every_row(len(table.labels[column]), present)

    return np.array([column for column in sorted(table.labels) if suspects[column] and is_unique(column)], np.intp)


def _duplicates(table: Table, extremes: Extremes, columns: Ints, is_open: Bools) -> tuple[Ints, Ints]:
    """Columns that are a linear function of an earlier, or of a protected, one; and which one."""
    copies, originals = [], []
    levels = table.levels
    signatures = _signatures(table.values, extremes)[:, columns]
    for group in _alike(signatures, np.arange(len(columns))):
        standing: list[int] = []
        for column in sorted(columns[group].tolist(), key=lambda column: (is_open[column], column)):
            # Codes mean nothing on a line, so a category of many levels can only copy another.
            same_kind = (
                other
                for other in standing
                if max(levels[column], levels[other]) <= 2 or levels[column] == levels[other]
            )
            original = next((o for o in same_kind if _is_linear(table.values[:, o], table.values[:, column])), None)
            if original is None or not is_open[column]:
                standing.append(column)
            else:
                copies.append(column)
                originals.append(original)
    return np.array(copies, np.intp), np.array(originals, np.intp)


def _signatures(values: Floats, extremes: Extremes) -> Floats:
    """(3, columns): random projections that no linear function changes, so that only a few pairs need comparing."""
    row_count, column_count = values.shape
    directions = np.random.default_rng(0).random((3, row_count), np.float32).astype(np.float64) - 0.5
    directions /= np.sqrt(row_count)
    spread = extremes.high > extremes.low
    middle = np.nan_to_num(np.where(spread, extremes.high / 2 + extremes.low / 2, extremes.low - 0.5))
    scale = np.where(spread, extremes.high - extremes.low, 1.0)

    def project(tile: tuple[slice, slice]) -> Floats:
        rows, columns = tile
        centred = values[rows, columns] - middle[columns]
        if extremes.has_gaps[columns].any():
            np.copyto(centred, 0.0, where=np.isnan(centred))
        return directions[:, rows] @ centred

    width = min(column_count, 256 if values.flags.c_contiguous else max(1, BLOCK_CELLS // row_count))
    tiles = [
        (rows, columns) for columns in blocks(column_count, width) for rows in blocks(row_count, BLOCK_CELLS // width)
    ]
    sums = np.zeros((3, column_count))
    for (_, columns), part in zip(tiles, in_parallel(project, tiles), strict=True):
        sums[:, columns] += part
    return np.abs(sums / scale)


def _alike(signatures: Floats, members: Ints) -> Iterator[Ints]:
    """The groups of two or more whose signatures all agree to within rounding."""
    if not len(signatures):
        yield members
        return
    members = members[np.argsort(signatures[0, members])]
    joined = np.concatenate([[False], np.diff(signatures[0, members]) <= ROUNDING, [False]])
    edges = np.flatnonzero(joined[1:] != joined[:-1])
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        yield from _alike(signatures[1:], members[start : stop + 1])


def _is_linear(first: Floats, second: Floats) -> bool:
    gaps = np.isnan(first)
    if not np.array_equal(gaps, np.isnan(second)):
        return False
    x, y = first[~gaps].astype(np.float64), second[~gaps].astype(np.float64)
    # Measured from a middle row, so that an outlier that both share cannot make all else look like rounding.
    middle = np.argpartition(x, len(x) // 2)[len(x) // 2]
    dx, dy = x - x[middle], y - y[middle]
    far = np.abs(dx).argmax()
    slope = dy[far] / dx[far] if dx[far] else 0.0
    allowed = ROUNDING * (np.abs(y) + abs(y[middle]) + abs(slope) * (np.abs(x) + abs(x[middle])))
    return bool((np.abs(dy - slope * dx) <= allowed).all())
