"""The ranked view."""

import numpy as np

from featsift_sdk.arrays import Floats, Ints
from featsift_sdk.views.view import View


def rank(values: Floats, levels: Ints) -> View:
    def apply(rows: Floats, columns: Ints) -> Floats:
        ranks = np.array(rows, np.float64, order="F")
        for place in np.flatnonzero(levels[columns] == 0):
            known = np.sort(values[:, columns[place]])
            known = known[~np.isnan(known)]
            given = rows[:, place]
            middle = (np.searchsorted(known, given, "left") + np.searchsorted(known, given, "right") - 1) / 2
            ranks[:, place] = np.where(np.isnan(given), np.nan, np.clip(middle / max(len(known) - 1, 1), 0, 1))
        return ranks

    return View(apply(values, np.arange(len(levels))), apply)
