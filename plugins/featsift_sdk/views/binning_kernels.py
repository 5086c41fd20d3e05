"""The loops behind the binned view. They take a block of columns, each one contiguous."""

import numpy as np

from featsift_sdk.arrays import Floats, Ints
from featsift_sdk.jit import kernel


@kernel()
def transpose(values: Floats, first: int, out: Floats) -> None:
    """Columns from `first` into (columns, rows). Eight go at a time, as they share a line of the cache."""
    for start in range(0, len(out), 8):
        part = out[start : start + 8]
        for row in range(len(values)):
            for column in range(len(part)):
                part[column, row] = values[row, np.uint64(first + start + column)]


@kernel(fastmath={"nsz"})
def code_uniform(columns: Floats, bins: int, codes: Ints) -> None:
    """Bins of equal width. Missing is the code `bins`."""
    for column in range(len(columns)):
        low, high = np.inf, -np.inf
        for row in range(columns.shape[1]):
            low, high = np.fmin(low, columns[column, row]), np.fmax(high, columns[column, row])
        # A hair more, so that rounding cannot put a whole number on an edge into the bin below.
        scale = bins / (high - low) * (1 + 1e-15) if high > low else 0.0
        for row in range(columns.shape[1]):
            place = (columns[column, row] - low) * scale
            codes[column, row] = np.int32(min(place, bins - 1.0) if place == place else bins)


@kernel()
def code_quantile(columns: Floats, ordered: Floats, bins: int, few: int, codes: Ints) -> None:
    """Bins of equal size, or a code for each of `few` values. Missing is the code `few`. `ordered` is sorted."""
    cuts = np.empty(few, columns.dtype)
    for column in range(len(columns)):
        for row in range(columns.shape[1]):
            codes[column, row] = few * (columns[column, row] != columns[column, row])
        for cut in range(_find_cuts(ordered[column], bins, cuts)):
            edge = cuts[cut]
            for row in range(columns.shape[1]):
                codes[column, row] += columns[column, row] >= edge


@kernel()
def _find_cuts(ordered: Floats, bins: int, cuts: Floats) -> int:
    """Fills in the lowest value of each bin after the first, and returns how many those are."""
    present = len(ordered)
    while present and ordered[present - 1] != ordered[present - 1]:
        present -= 1
    found = 0
    for row in range(1, present):
        if ordered[row] != ordered[row - 1] and found < len(cuts):
            cuts[found] = ordered[row]
            found += 1
        if found == len(cuts):
            break
    if found < len(cuts):
        return found
    found = start = stop = 0
    for quantile in range(1, bins):
        wanted = quantile * present // bins
        if wanted >= stop:
            start = stop = wanted
            while start and ordered[start - 1] == ordered[wanted]:
                start -= 1
            while stop < present and ordered[stop] == ordered[wanted]:
                stop += 1
        # Equal values share a bin, so the cut moves to the nearer end of their run that has rows beyond it.
        edge = ordered[start if stop == present or (start and wanted - start <= stop - wanted) else stop]
        if not found or edge > cuts[found - 1]:
            cuts[found] = edge
            found += 1
    return found


@kernel()
def close_gaps(codes: Ints, limit: int, levels: Ints) -> Ints:
    """Renumbers codes below `limit` so that each occurs. Fills in `levels`, and returns the rows in each code."""
    sizes = np.empty(len(codes) * limit, np.intp)
    counts = np.empty(limit, np.intp)
    done = 0
    for column in range(len(codes)):
        for code in range(limit):
            counts[code] = 0
        for row in range(codes.shape[1]):
            counts[codes[column, row]] += 1
        used, has_gaps = 0, False
        for code in range(limit):
            if counts[code]:
                has_gaps = used != code
                sizes[done + used], counts[code] = counts[code], used
                used += 1
        if has_gaps:
            for row in range(codes.shape[1]):
                codes[column, row] = counts[codes[column, row]]
        levels[column] = used
        done += used
    return sizes[:done]
