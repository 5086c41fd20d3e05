"""The rows as points: numbers scaled by their range, categories that differ by 0 or 1, and Manhattan distance."""

from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

import numpy as np

from featsift_sdk import Context, Floats, Ints, Problem, blocks, in_parallel
from featsift_selectors.kernels import slabs as kernels
from featsift_selectors.kernels.memory import aligned_zeros
from featsift_selectors.kernels.slabs import MOST_WIDTH, TILE, UNIT

PANEL_CELLS = 1 << 22  # distances held at once
DENSE_SHARE = 0.25  # of the pairs; with fewer that pull, it is quicker to list them
STRIP_ROWS = 64  # rows in one task

Pull: TypeAlias = Callable[[Floats, int], None]  # turns the distances from the rows at an index into pulls, in place


class Space:
    def __init__(self, problem: Problem) -> None:
        self.rows, self.is_category = problem.row_count, problem.is_category
        self.padded, self.groups_apart = _round_up(self.rows, TILE), problem.groups_apart
        codes = problem.values[:, self.is_category]
        self.codes = aligned_zeros((self.padded, _round_up(codes.shape[1], 16)), np.int32)
        self.codes[: self.rows, : codes.shape[1]] = np.fmin(
            codes, problem.levels[self.is_category]
        )  # missing is a code
        self.slabs, self.totals = _scaled(problem, self.padded)

    def score(self, pull: Pull, context: Context) -> Floats:
        """Each column's Σ pull · difference over all pairs of rows, which are taken a panel at a time."""
        height = min(self.padded, _round_up(1 + PANEL_CELLS // self.padded, TILE))
        room, sums = np.empty((height, self.padded), np.float32), []
        for panel in blocks(self.padded, height):
            sums.append(self._score_panel(panel.start, room[: panel.stop - panel.start], pull, context))
        numbers, categories = np.split(np.add.reduce(sums), [self.slabs[:, 0].size])
        scores = np.empty(len(self.is_category))
        for found, columns in (numbers, ~self.is_category), (categories, self.is_category):
            scores[columns] = found[: np.count_nonzero(columns)]
        return scores

    def _score_panel(self, first: int, panel: Floats, pull: Pull, context: Context) -> Floats:
        strips = blocks(len(panel), min(STRIP_ROWS, _round_up(1 + len(panel) // 6, TILE)))
        # A pair of the panel's own rows is measured and weighed once, by the strip of the earlier row.
        square = panel[:, first : first + len(panel)]

        def partners(strip: slice) -> list[slice]:
            return [rows for rows in (slice(0, first), slice(first + strip.start, self.padded)) if rows.stop]

        def measure(strip: slice) -> None:
            context.report((first + strip.start) / self.padded, "comparing rows")
            for rows in partners(strip):
                sums = np.zeros(panel[strip, rows].shape, np.int64)
                kernels.add_differences(self.slabs, self.totals, first + strip.start, rows.start, sums)
                if self.codes.size:
                    kernels.add_mismatches(self.codes, first + strip.start, rows.start, sums)
                panel[strip, rows] = sums
            square[strip.stop :, strip] = square[strip, strip.stop :].T

        def find_pulls(strip: slice) -> None:
            rows = slice(first + strip.start, min(first + strip.stop, self.rows))
            distances = panel[strip.start : rows.stop - first]
            distances[:, : self.rows] = self.groups_apart(distances[:, : self.rows], rows)
            pull(distances, rows.start)

        def weigh(strip: slice) -> Floats:
            square[strip, strip.stop :] += square[strip.stop :, strip].T
            square[strip, strip] = np.triu(square[strip, strip] + square[strip, strip].T)
            parts = [self._weigh(panel[strip, rows], first + strip.start, rows.start) for rows in partners(strip)]
            return reduce(np.add, parts)

        in_parallel(measure, strips)
        panel[:, self.rows :] = panel[self.rows - first :] = 0
        in_parallel(find_pulls, blocks(len(panel), STRIP_ROWS))
        return reduce(np.add, in_parallel(weigh, strips))

    def _weigh(self, pulls: Floats, first: int, start: int) -> Floats:
        """For each padded column, numbers first, Σ pull · difference between the rows from `first` and from `start`."""
        numbers, categories = np.zeros(self.slabs.shape[::2]), np.zeros((1, self.codes.shape[1]))
        pulling = pulls != 0
        is_dense = np.count_nonzero(pulling) > DENSE_SHARE * pulls.size
        if is_dense:
            kernels.weigh_differences(self.slabs, first, start, np.ascontiguousarray(pulls), numbers)
        if self.codes.size or not is_dense:
            ones, others = np.divmod(np.flatnonzero(pulling), pulls.shape[1])
            listed = first + ones, start + others, pulls[ones, others]
            kernels.weigh_listed(self.slabs[: 0 if is_dense else None], np.int32(UNIT), *listed, numbers)
            kernels.weigh_listed(self.codes[None][: self.codes.size], np.int32(1), *listed, categories)
        return np.append(numbers / UNIT, categories)


def _scaled(problem: Problem, rows: int) -> tuple[Ints, Ints]:
    """The number columns in as few slabs as hold them, padded to whole vectors; and each row's total."""
    is_number, extremes = ~problem.is_category, problem.extremes()
    values = problem.values if is_number.all() else problem.values[:, is_number]
    values.flags.writeable = False  # one signature to compile
    low, high = np.nan_to_num(extremes.low[is_number]), np.nan_to_num(extremes.high[is_number])
    # Gaps are filled on the way, since the imputed view would be another copy of the table.
    fillers = low.copy()
    for column in np.flatnonzero(extremes.has_gaps[is_number] & (high > low)):
        fillers[column] = np.nanmedian(values[:, column])
    factors = UNIT / np.where(high - low > 1e-300, high - low, np.inf)
    count = -(-len(low) // MOST_WIDTH)
    width = _round_up(-(-len(low) // max(count, 1)), 32 if len(low) > 16 else 16)
    slabs, totals = aligned_zeros((count, rows, width), np.int32), np.zeros((count, rows), np.int64)

    def scale(slab: int) -> None:
        columns = slice(slab * width, (slab + 1) * width)
        kernels.scale(
            values, columns.start, low[columns], factors[columns], fillers[columns], slabs[slab], totals[slab]
        )

    in_parallel(scale, range(count))
    return slabs, totals.sum(axis=0)


def _round_up(count: int, step: int) -> int:
    return count + -count % step
