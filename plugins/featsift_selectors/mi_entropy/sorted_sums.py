"""Likeness sums against classes: one sort and one pass for each column."""

from collections.abc import Callable

import numpy as np

from featsift_sdk import Floats, Ints, Problem, blocks, in_parallel, mean_ranks
from featsift_selectors.mi_entropy.likeness import Triangle, by_range

BLOCK_CELLS = 1 << 16
FEW_CELLS = 1 << 15  # NumPy is done with so small a table long before Numba has loaded
MAGNITUDE = np.int64(2**63 - 1)


class SortedSums:
    def __init__(self, problem: Problem, triangle: Triangle) -> None:
        self.problem, self.triangle = problem, triangle
        self.classes = problem.targets[0].values
        for target in problem.targets[1:]:
            self.classes = np.unique(self.classes * target.class_count + target.values, return_inverse=True)[1]
        self.sizes = np.bincount(self.classes)
        shares = self.sizes[self.sizes > 0] / problem.row_count
        self.target_entropy = float(-shares @ np.log2(shares))
        self.target_levels = float(len(shares))
        self.sweep = sweep_by_prefix_sums
        if problem.values.size > FEW_CELLS:
            from featsift_selectors.kernels.likeness_sweep import sweep

            self.sweep = sweep

    def observed(self, report: Callable[[float], None]) -> Floats:
        def measure(block: slice) -> Floats:
            report(block.start / self.problem.column_count)
            return self.sweep(*self._sorted(block), len(self.sizes))

        parts = blocks(self.problem.column_count, BLOCK_CELLS // self.problem.row_count)
        return np.hstack(in_parallel(measure, parts))

    def shuffled(self, columns: Ints, rng: np.random.Generator, report: Callable[[float], None]) -> Floats:
        # Shuffled from sorted classes and met by sorted values, so that the order of the rows changes nothing.
        in_order = np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)
        streams = rng.spawn(int(np.clip(BLOCK_CELLS // len(in_order), 12, 48)))
        classes = np.array(in_parallel(lambda stream: stream.permutation(in_order), streams))

        def measure(place: int) -> float:
            report(place / len(columns))
            points, _ = self._sorted(slice(columns[place], columns[place] + 1))
            return float(self.sweep(points, classes, len(self.sizes))[0].mean())

        return np.array(in_parallel(measure, range(len(columns))))

    def _sorted(self, block: slice) -> tuple[Floats, Ints]:
        """Points, and the classes in their order.

        The class rides in the last bits of the value, since a sort is several times faster than an argsort.
        """
        values = np.fmin(self.problem.values[:, block].T, np.inf, dtype=np.float64, order="C")
        keys, class_bits = values.view(np.int64), (1 << (len(self.sizes) - 1).bit_length()) - 1
        keys ^= (keys >> 63) & MAGNITUDE  # these whole numbers sort as the floats do
        keys &= ~class_bits
        keys |= self.classes
        keys.sort(axis=1)
        classes = keys.astype(np.int32) & class_bits
        keys ^= (keys >> 63) & MAGNITUDE
        keys &= ~class_bits
        scaled = mean_ranks(values) if self.triangle.on_ranks else by_range(values)
        return self.triangle.points(scaled, values, self.problem.levels[block] > 0), classes


def sweep_by_prefix_sums(points: Floats, classes: Ints, class_count: int) -> Floats:
    """What the kernel `sweep` gives, without a compiler."""
    alike = _likeness_within(points, np.arange(len(points))[:, None])
    groups = classes + class_count * np.arange(len(classes))[:, None]
    joint = _likeness_within(np.broadcast_to(points, classes.shape), groups)
    return np.array(
        [term.sum(axis=1) for term in np.broadcast_arrays(np.log2(joint / alike), np.log2(alike), 1 / alike)]
    )


def _likeness_within(points: Floats, groups: Ints) -> Floats:
    """Each point's summed likeness to the points of its group."""
    spread_out = (points + groups * (points.max() + 2)).ravel()
    order = np.argsort(spread_out, kind="stable")
    spread_out, ordered, here = spread_out[order], points.ravel()[order], np.arange(points.size)
    low, high = np.searchsorted(spread_out, spread_out - 1), np.searchsorted(spread_out, spread_out + 1)
    before = np.append(0, np.cumsum(ordered))
    sums = np.empty(points.size)
    sums[order] = high - low + ordered * (high + low - 2 * here) + 2 * before[:-1] - before[low] - before[high]
    return sums.reshape(points.shape)
