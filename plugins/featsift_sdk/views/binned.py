"""The binned view."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from featsift_sdk.arrays import Floats, Ints

Binning: TypeAlias = Literal["quantile", "uniform"]


@dataclass(frozen=True)
class Binned:
    codes: Ints  # (columns, rows)
    levels: Ints  # (columns,): every code is below its column's


def cut(values: Floats, levels: Ints, bins: int, binning: Binning) -> Binned:
    codes = np.empty(values.shape[::-1], np.int32)
    for index, column in enumerate(values.T):
        present = column[~np.isnan(column)]
        if not levels[index] and len(np.unique(present)) > bins:
            steps = np.arange(1, bins) / bins
            cuts = np.quantile(present, steps) if binning == "quantile" else present.min() + steps * np.ptp(present)
            column = np.where(np.isnan(column), np.nan, np.searchsorted(cuts, column))
        codes[index] = np.unique(column, return_inverse=True)[1]
    return Binned(codes, codes.max(axis=1) + 1)
