"""Rows as the built-in models need them, whatever their gaps, categories and outliers."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk import Bools, Floats, Ints, blocks

BLOCK_CELLS = 1 << 16
MOST_LEVELS = 64  # of one category that get an indicator each; the forest sees them all
MISSING = -1e6  # below every code and every standardised number, so that one cut sets the gaps apart


@dataclass(frozen=True)
class Rows:
    plain: Floats  # (rows, columns) float32: standardised numbers, codes, and MISSING
    design: Floats  # (rows, terms) float32: standardised numbers, and indicators of levels and of gaps
    is_category: Bools  # (columns,)

    def take(self, which: Ints | Bools) -> "Rows":
        plain = self.plain[which]
        return Rows(plain, plain if self.design is self.plain else self.design[which], self.is_category)


@dataclass(frozen=True)
class Encoding:
    is_category: Bools
    low: Floats
    high: Floats
    centres: Floats
    scales: Floats
    indicated: Ints  # an indicator says whether this column ...
    indicated_values: Floats  # ... has this plain value

    @classmethod
    def fit(cls, values: Floats, levels: Ints) -> "Encoding":
        is_category = levels > 0
        parts = blocks(len(levels), max(16, BLOCK_CELLS // len(values)))
        low, high, centres, scales, gaps = np.hstack([_summary(values[:, part]) for part in parts])
        low[is_category], high[is_category], centres[is_category], scales[is_category] = -np.inf, np.inf, 0, 1
        indicators = [(column, MISSING) for column in np.flatnonzero(gaps)]
        for column in np.flatnonzero(is_category):
            counts = np.bincount(values[~np.isnan(values[:, column]), column].astype(np.intp))
            commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            indicators += [(column, float(code)) for code in commonest if counts[code]]
        columns, codes = np.array(indicators, np.float64).reshape(-1, 2).T
        return cls(is_category, low, high, centres, scales, columns.astype(np.intp), codes)

    def apply(self, rows: Floats) -> Rows:
        plain = np.empty(rows.shape, np.float32)
        for part in blocks(len(rows), BLOCK_CELLS // rows.shape[1]):
            plain[part] = (np.clip(rows[part], self.low, self.high) - self.centres) / self.scales
        gaps = np.isnan(plain)
        if not (gaps.any() or len(self.indicated) or self.is_category.any()):
            return Rows(plain, plain, self.is_category)
        numbers = np.where(gaps, np.float32(0), plain)[:, ~self.is_category]
        plain[gaps] = MISSING
        indicators = plain[:, self.indicated] == self.indicated_values
        return Rows(plain, np.concatenate([numbers, indicators], axis=1, dtype=np.float32), self.is_category)


def _summary(values: Floats) -> Floats:
    """(5, columns): the two fences, the centre and the scale within them, and the number of gaps."""
    gaps = np.isnan(values)
    missing = gaps.sum(axis=0)
    low, high = _fences(values, len(values) - missing)
    present = np.maximum(len(values) - missing, 1)
    clipped = np.where(gaps, 0.0, np.clip(values, low, high))
    centres = clipped.sum(axis=0) / present
    deviations = np.where(gaps, 0.0, clipped - centres)
    scales = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / present)
    return np.stack([low, high, centres, np.where((scales == 0) | (low == high), 1.0, scales), missing])


def _fences(values: Floats, present: Ints) -> tuple[Floats, Floats]:
    """Beyond the middle 98% of a column by three times its width, so that a wild value cannot flatten the others."""
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])
    last = np.maximum(present - 1, 0)
    tail = np.minimum(1 + present // 100, last // 2)
    least, low, high, most = (
        np.nan_to_num(ordered[place, columns].astype(np.float64)) for place in (0, tail, last - tail, last)
    )
    width = 3 * (high - low)
    return np.where(width > 0, low - width, least), np.where(width > 0, high + width, most)
