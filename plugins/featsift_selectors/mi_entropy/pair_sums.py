"""Likeness sums over all pairs of rows: for a numeric target, and for several columns at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from featsift_sdk import Floats, Ints, Problem, blocks, in_parallel
from featsift_selectors.mi_entropy.likeness import Triangle, by_range

CACHED_CELLS = 1 << 17
TASK_PAIRS = 1 << 27
SHUFFLES = 8


@dataclass(frozen=True)
class PairSums:
    points: Floats  # (columns, rows)
    targets: Floats  # (targets, rows)
    given: Floats  # (columns that every other is joined with, rows)
    target_entropy: float = 0.0
    target_levels: float = 1.0

    @classmethod
    def of(cls, problem: Problem, triangle: Triangle) -> "PairSums":
        values = np.column_stack([target.values for target in problem.targets]).astype(np.float64)
        levels = np.array([target.class_count for target in problem.targets])
        targets = _points(replace(problem, values=values, levels=levels, cache={}), triangle)
        _, log_sizes, inverses = cls(targets[:1], targets[:1], targets).observed(lambda _: None)[:, 0]
        entropy = np.log2(problem.row_count) - log_sizes / problem.row_count
        return cls(_points(problem, triangle), targets, targets[:0], float(entropy), float(inverses))

    def joined(self, given: Ints, columns: Ints) -> "PairSums":
        return replace(self, points=self.points[columns], given=self.points[given])

    def observed(self, report: Callable[[float], None]) -> Floats:
        from featsift_selectors.kernels.likeness_pairs import all_pairs

        count, rows = self.points.shape
        width = min(count, max(16, CACHED_CELLS // rows))
        stretches = blocks(rows, min(TASK_PAIRS // (rows * width), 256))
        tasks = [(columns, stretch) for columns in blocks(count, width) for stretch in stretches]

        def measure(task: int) -> Floats:
            report(task / len(tasks))
            return all_pairs(self.points[tasks[task][0]], self.given, self.targets, tasks[task][1])

        sums = np.zeros((3, count))
        for (columns, _), part in zip(tasks, in_parallel(measure, range(len(tasks))), strict=True):
            sums[:, columns] += part
        return sums

    def shuffled(self, columns: Ints, rng: np.random.Generator, report: Callable[[float], None]) -> Floats:
        points = self.points[columns]

        def measure(done: int) -> Floats:
            targets = self.targets.take(rng.permutation(points.shape[1]), axis=1)
            return replace(self, points=points, targets=targets).observed(lambda part: report((done + part) / SHUFFLES))

        return np.asarray(np.mean([measure(done)[0] for done in range(SHUFFLES)], axis=0))


def _points(problem: Problem, triangle: Triangle) -> Floats:
    values = problem.values.T.astype(np.float64)
    scaled = problem.ranked().values.T.copy() if triangle.on_ranks else by_range(values)
    return np.ascontiguousarray(triangle.points(scaled, values, problem.is_category), np.float32)
