"""The ranked view."""

import numpy as np

from featsift_sdk.arrays import Floats, Ints
from featsift_sdk.threads import blocks, in_parallel
from featsift_sdk.views.view import View

BLOCK_CELLS = 1 << 15


def rank(values: Floats, levels: Ints) -> View:
    ranks = np.empty(values.shape[::-1])

    def fit(block: slice) -> None:
        # A gap sorts as infinity, since one NaN costs NumPy its vectorised sort.
        part = np.fmin(values[:, block].T, np.inf, dtype=np.float64, order="C")
        order = np.argsort(part, axis=1)
        order += np.arange(len(part))[:, None] * len(values)
        ranks[block].ravel()[order] = mean_ranks(part.take(order))

    def apply(rows: Floats, columns: Ints) -> Floats:
        placed = np.array(rows, np.float64, order="F")
        for place in np.flatnonzero(levels[columns] == 0):
            known = np.sort(values[:, columns[place]])
            known = known[~np.isnan(known)]
            given = rows[:, place]
            middle = (np.searchsorted(known, given, "left") + np.searchsorted(known, given, "right") - 1) / 2
            placed[:, place] = np.where(np.isnan(given), np.nan, np.clip(middle / max(len(known) - 1, 1), 0, 1))
        return placed

    in_parallel(fit, blocks(len(levels), BLOCK_CELLS // len(values)))
    ranks[levels > 0] = values[:, levels > 0].T
    return View(ranks.T, apply)


def mean_ranks(ordered: Floats) -> Floats:
    """Mean ranks, from 0 to 1, within each sorted line of (columns, rows). Gaps come last as infinity, and give NaN."""
    count = ordered.shape[1]
    opens = np.ones(ordered.shape, bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=opens[:, 1:])
    if opens.all():
        places: Floats = np.arange(count, dtype=np.float64)
    else:
        starts = np.flatnonzero(opens)
        ties = np.diff(starts, append=opens.size)
        places = np.repeat(starts + (ties - 1) / 2, ties).reshape(ordered.shape)
        places -= np.arange(len(ordered))[:, None] * count
    gaps = ordered == np.inf
    missing = gaps.sum(axis=1) if gaps[:, -1].any() else np.zeros(len(ordered))
    ranks: Floats = places / np.maximum(count - 1 - missing, 1)[:, None]
    ranks[gaps] = np.nan
    return ranks
