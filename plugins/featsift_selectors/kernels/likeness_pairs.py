"""Sums of triangular likeness over all pairs of rows, for what no sort can order."""

import math

import numpy as np

from featsift_sdk import Floats
from featsift_sdk.jit import kernel

ZERO, ONE = np.float32(0), np.float32(1)


def all_pairs(points: Floats, given: Floats, targets: Floats, rows: slice) -> Floats:
    """(columns, n), (given columns, n) and (targets, n) float32 points in C order to (3, columns), over some rows.

    With s a row's summed likeness under a column and the given ones, and j that under the targets too:
    Σ log2(j / s), Σ log2(s) and Σ 1 / s.
    """
    sums = np.zeros((3, len(points)))
    _all_pairs(points, given, targets, rows.start, rows.stop, np.empty((2, points.shape[1]), np.float32), sums)
    return sums


@kernel(fastmath=True)
def _all_pairs(
    points: Floats, given: Floats, targets: Floats, start: int, stop: int, caps: Floats, sums: Floats
) -> None:
    """One row's likeness under the given columns, and under the targets too, is found once and caps every column's."""
    count = points.shape[1]
    for x in range(start, stop):
        for y in range(count):
            caps[0, y] = ONE
        _narrow(given, x, caps[0])
        for y in range(count):
            caps[1, y] = caps[0, y]
        _narrow(targets, x, caps[1])
        for column in range(len(points)):
            own, alike, joint = points[column, x], ZERO, ZERO
            for y in range(count):
                likeness = max(ZERO, ONE - abs(points[column, y] - own))
                alike += min(likeness, caps[0, y])
                joint += min(likeness, caps[1, y])
            sums[0, column] += math.log2(np.float64(joint) / alike)
            sums[1, column] += math.log2(np.float64(alike))
            sums[2, column] += 1 / alike


@kernel(fastmath=True)
def _narrow(points: Floats, x: int, cap: Floats) -> None:
    for column in range(len(points)):
        own = points[column, x]
        for y in range(points.shape[1]):
            cap[y] = min(cap[y], max(ZERO, ONE - abs(points[column, y] - own)))
