"""Setting aside the columns from which nothing can be learned. Screening never sees the target."""

import numpy as np

from featsift_engine.kinds import differs_in_nearly_every_row
from featsift_engine.table import Table
from featsift_sdk import Bools, Extremes, Floats, Ints, Reason, blocks, in_parallel

BLOCK_CELLS = 1 << 16
FIRST_LOOK_ROWS = 32
IDENTIFIER_ROWS = 50
ROUNDING = 1e-6  # a copy that was stored as float32 differs by this share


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
    # A few rows tell most columns apart, so only the rest are read whole.
    for values in table.values[:: max(1, len(table.values) // FIRST_LOOK_ROWS)], table.values:
        columns = np.sort(columns)
        columns, starts = _alike(_signatures(values, columns, extremes), columns)
    for group in np.split(columns, starts[1:]):
        standing: list[int] = []
        for column in sorted(group.tolist(), key=lambda column: (is_open[column], column)):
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


def _signatures(values: Floats, columns: Ints, extremes: Extremes) -> Floats:
    """(3, columns): random projections that no linear function changes, so that only a few pairs need comparing."""
    row_count, sums = len(values), np.zeros((3, len(columns)))
    if not len(columns):
        return sums
    directions = np.random.default_rng(0).random((3, row_count), np.float32).astype(np.float64) - 0.5
    directions /= np.sqrt(row_count)
    low, high, has_gaps = extremes.low[columns], extremes.high[columns], extremes.has_gaps[columns]
    middle, scale = np.where(high > low, high / 2 + low / 2, low - 0.5), np.where(high > low, high - low, 1.0)

    def project(tile: tuple[slice, slice]) -> Floats:
        rows, some = tile
        centred = values[rows, columns[some]] - middle[some]
        if has_gaps[some].any():
            np.copyto(centred, 0.0, where=np.isnan(centred))
        return directions[:, rows] @ centred

    width = min(len(columns), max(1 if values.flags.f_contiguous else 256, BLOCK_CELLS // row_count))
    tiles = [(rows, some) for some in blocks(len(columns), width) for rows in blocks(row_count, BLOCK_CELLS // width)]
    for (_, some), part in zip(tiles, in_parallel(project, tiles), strict=True):
        sums[:, some] += part
    return np.abs(sums / scale)


def _alike(signatures: Floats, columns: Ints) -> tuple[Ints, Ints]:
    """The columns whose signatures all agree with another's to within rounding, by group; and where groups start."""
    members, groups = np.arange(len(columns)), np.zeros(len(columns), np.intp)
    for signature in signatures:
        order = np.argsort(signature[members])
        order = order[np.argsort(groups[order], kind="stable")]
        members, groups = members[order], groups[order]
        is_first = (np.diff(signature[members], prepend=-1) > ROUNDING) | (np.diff(groups, prepend=-1) != 0)
        groups = np.cumsum(is_first)
        has_company = np.bincount(groups)[groups] > 1
        members, groups = members[has_company], groups[has_company]
    return columns[members], np.flatnonzero(np.diff(groups, prepend=-1))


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
