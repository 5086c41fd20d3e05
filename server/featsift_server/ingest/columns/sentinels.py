"""Values such as -200 or 999 that repeat far from all the others in a column, and so may stand for missing."""

import numpy as np

from featsift_server.ingest.arrays import Bools, Floats, Ints

FEWEST_REPEATS = 3
_NINES = [10**digits - last for digits in range(4, 8) for last in (1, 10)]  # 99.99 to 99999.9, in hundredths


class Extremes:
    """For each column's top end, and then for its bottom end negated: the value, its count, and the next one in."""

    def __init__(self, width: int) -> None:
        self._end, self._next = np.full((2, 2, width), -np.inf)
        self._count = np.zeros((2, width), np.int64)

    def add(self, columns: Ints, values: Floats) -> None:
        """`values` is (columns, rows), with NaN for missing."""
        for side, (sign, furthest) in enumerate(((1.0, np.fmax), (-1.0, np.fmin))):
            end = np.nan_to_num(sign * furthest.reduce(values, axis=1), nan=-np.inf, posinf=np.inf, neginf=-np.inf)
            count, following = np.ones(len(columns), np.int64), end.copy()
            if (suspects := _look_chosen(end) & (end >= self._end[side, columns])).any():
                is_end = values[suspects] == sign * end[suspects, None]
                count[suspects] = is_end.sum(axis=1)
                inner = sign * furthest.reduce(np.where(is_end, np.nan, values[suspects]), axis=1)
                following[suspects] = np.where(np.isnan(inner), -np.inf, inner)
            before = self._end[side, columns]
            lesser = np.where(end == before, -np.inf, np.minimum(end, before))
            self._next[side, columns] = np.maximum.reduce([self._next[side, columns], following, lesser])
            self._count[side, columns] = self._count[side, columns] * (before >= end) + count * (end >= before)
            self._end[side, columns] = np.maximum(end, before)

    def sentinels(self) -> dict[int, float]:
        """By column."""
        with np.errstate(invalid="ignore"):
            gap, spread = self._end - self._next, self._next + self._end[::-1]
            is_far = gap > spread
            # Below readings that are never negative, a lesser gap is as odd.
            is_far[1] |= (self._end[1] > 0) & (self._next[1] <= 0) & (gap[1] > spread[1] / 20)
        found = is_far & (spread > 0) & _look_chosen(self._end) & (self._count >= FEWEST_REPEATS)
        return {
            int(column): float(self._end[side, column]) * (-1 if side else 1) for column, side in np.argwhere(found.T)
        }


def _look_chosen(ends: Floats) -> Bools:
    """Whole numbers from 9 up, and runs of nines such as 99.9."""
    size = np.where(np.isfinite(ends) & (ends >= 9) & (ends < 1e15), ends, 0.5)
    is_chosen: Bools = (size == np.floor(size)) | np.isin(np.round(size * 100), _NINES)
    return is_chosen
