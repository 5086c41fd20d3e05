"""Sums of triangular likeness along sorted columns, in one pass."""

import math

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

TINY = 1e-250


def sweep(points: Floats, classes: Ints, class_count: int) -> Floats:
    """Sorted (lines, rows) float64 points, or one line for all, and (lines, rows) int32 classes to (3, lines).

    With s a row's summed likeness to all rows and j that to its classmates: Σ log2(j / s), Σ log2(s) and Σ 1 / s.
    """
    sums = np.empty((3, len(classes)))
    _sweep(points, classes, np.empty((class_count, 2)), sums)
    return sums


@kernel(fastmath={"contract"})
def _sweep(points: Floats, classes: Ints, running: Floats, sums: Floats) -> None:
    """The summed likeness at x is a straight line, `base + slope * x`, which changes only when a row enters the window,
    passes x or leaves. Logarithms are taken of long products, not of each row.
    """
    count, one = np.uint64(classes.shape[1]), np.uint64(1)  # unsigned: no check for a negative index
    for line in range(len(classes)):
        at = line if len(points) > 1 else 0
        for code in range(len(running)):
            running[code, 0] = running[code, 1] = 0.0
        base = slope = log_shares = log_inverses = inverses = 0.0
        share_product = inverse_product = 1.0
        entering = leaving = np.uint64(0)
        for row in range(count):
            x = points[at, row]
            while entering < count and points[at, entering] < x + 1:
                step, own = 1 - points[at, entering], np.uint32(classes[line, entering])
                base, slope = base + step, slope + 1
                running[own, 0] += step
                running[own, 1] += 1
                entering += one
            while points[at, leaving] <= x - 1:
                step, own = 1 + points[at, leaving], np.uint32(classes[line, leaving])
                base, slope = base - step, slope + 1
                running[own, 0] -= step
                running[own, 1] += 1
                leaving += one
            own = np.uint32(classes[line, row])
            base, slope = base + 2 * x, slope - 2
            running[own, 0] += 2 * x
            running[own, 1] -= 2
            inverse = 1 / (base + slope * x)
            inverses += inverse
            inverse_product *= inverse
            share_product *= (running[own, 0] + running[own, 1] * x) * inverse
            if inverse_product < TINY:  # a share is never below its inverse
                log_shares, share_product = log_shares + math.log2(share_product), 1.0
                log_inverses, inverse_product = log_inverses + math.log2(inverse_product), 1.0
        sums[0, line] = log_shares + math.log2(share_product)
        sums[1, line] = -log_inverses - math.log2(inverse_product)
        sums[2, line] = inverses
