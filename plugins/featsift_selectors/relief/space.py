"""The rows as points: numbers scaled by their range, categories that differ by 0 or 1, and Manhattan distance."""

from collections.abc import Callable

import numpy as np

from featsift_sdk import Context, Floats, Ints, Problem, blocks, in_parallel
from featsift_selectors.kernels import slabs as kernels
from featsift_selectors.kernels.memory import aligned_zeros

PANEL_CELLS = 1 << 22  # distances held at once
STRIP_ROWS = 64  # queries in one task


class Space:
    def __init__(self, problem: Problem) -> None:
        values, self.rows, self.is_category = problem.values, problem.row_count, problem.is_category
        numbers = values[:, ~self.is_category] if self.is_category.any() else values
        codes = values[:, self.is_category]
        self.numbers, self.categories = _empty_slabs(numbers), _empty_slabs(codes)
        for slab, block in zip(self.categories, _stretches(codes, self.categories), strict=True):
            slab[:, : block.stop - block.start] = codes[:, block]
        stretches = _stretches(numbers, self.numbers)
        totals = np.empty((len(stretches), self.rows), np.int64)
        numbers.flags.writeable = False  # one signature to compile

        def scale(slab: int) -> None:
            block = stretches[slab]
            kernels.scale(numbers, block.start, block.stop - block.start, self.numbers[slab], totals[slab])

        in_parallel(scale, range(len(stretches)))
        self.totals = totals.sum(axis=0)

    def score(self, pull: Callable[[Floats, int], None], context: Context) -> Floats:
        """Each column's Σ pull · difference. `pull(distances, first row)` turns distances into pulls, in place."""
        height = max(1, min(self.rows, PANEL_CELLS // self.rows))
        room, scores = np.empty((height, self.rows), np.float32), np.zeros(len(self.is_category))
        for panel in blocks(self.rows, height):
            context.report(panel.start / self.rows, "comparing rows")
            scores += self._score_panel(panel.start, room[: panel.stop - panel.start], pull)
        return scores

    def _score_panel(self, first: int, distances: Floats, pull: Callable[[Floats, int], None]) -> Floats:
        strips = blocks(len(distances), min(STRIP_ROWS, 4 * (len(distances) // 48 + 1)))
        within = distances[:, first : first + len(distances)]

        def measure(strip: slice) -> None:
            # Distances are symmetric, so those to the panel's earlier strips are left to these to fill in.
            for rows in slice(0, first), slice(first + strip.start, self.rows):
                distances[strip, rows] = self._between(slice(first + strip.start, first + strip.stop), rows)
            within[strip.stop :, strip] = within[strip, strip.stop :].T

        def weigh(strip: slice) -> Floats:
            pull(distances[strip], first + strip.start)
            scores = np.empty(len(self.is_category))
            for slabs, cap, columns in (
                (self.numbers, kernels.UNIT, ~self.is_category),
                (self.categories, 1, self.is_category),
            ):
                sums = np.zeros((len(slabs), slabs.shape[2]))
                kernels.weigh_differences(slabs, np.int32(cap), first + strip.start, distances[strip], sums)
                scores[columns] = sums.ravel()[: np.count_nonzero(columns)] / cap
            return scores

        in_parallel(measure, strips)
        return np.add.reduce(in_parallel(weigh, strips))

    def _between(self, queries: slice, rows: slice) -> Ints:
        out = np.zeros((queries.stop - queries.start, rows.stop - rows.start), np.int64)
        kernels.add_differences(self.numbers, self.totals, queries.start, rows.start, out)
        if len(self.categories):
            kernels.add_mismatches(self.categories, queries.start, rows.start, out)
        return out


def _empty_slabs(values: Floats) -> Ints:
    """As few as hold the columns, equally wide, and padded to whole vectors."""
    rows, columns = values.shape
    count = -(-columns // kernels.MOST_WIDTH)
    width = -(-columns // max(count, 1))
    return aligned_zeros((count, rows, width + -width % (32 if width > 16 else 16)), np.int32)


def _stretches(values: Floats, slabs: Ints) -> list[slice]:
    return blocks(values.shape[1], slabs.shape[2])
