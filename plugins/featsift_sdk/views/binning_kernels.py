"""The loops behind the binned view. `values` are (rows, columns) of a table; `columns` are (columns, rows)."""

import numpy as np

from featsift_sdk.arrays import Floats, Ints
from featsift_sdk.jit import kernel

FEW_CODES, MANY_ROWS = 12, 1000  # a vector pass for each code then costs less than one that counts into memory


@kernel()
def widen(values: Floats, low: Floats, high: Floats, gaps: Floats) -> None:
    """Stretches each column's bounds over these rows, four at a time, and marks in `gaps` where one is missing."""
    last = len(values) - 1
    for row in range(0, len(values), 4):
        b, c, d = min(row + 1, last), min(row + 2, last), min(row + 3, last)
        for column in range(len(low)):
            least, most, gap = low[column], high[column], False
            for value in values[row, column], values[b, column], values[c, column], values[d, column]:
                least, most = value if value < least else least, value if value > most else most
                gap |= value != value
            low[column], high[column], gaps[column] = least, most, gaps[column] + np.float32(gap)


@kernel()
def transpose(values: Floats, first: int, out: Floats) -> None:
    """Columns from `first` into (columns, rows). Eight go at a time, as they share a line of the cache."""
    for start in range(0, len(out), 8):
        part = out[start : start + 8]
        for row in range(len(values)):
            for column in range(len(part)):
                part[column, row] = values[row, np.uint64(first + start + column)]


@kernel()
def _uniform_code(value: float, low: float, scale: float, bins: int) -> np.uint64:
    place = (value - low) * scale
    place = bins - 1.0 if place > bins - 1.0 else place
    return np.uint64(np.int64(place if place == place else bins))


@kernel()
def code_uniform(columns: Floats, low: Floats, scale: Floats, bins: int, codes: Ints) -> None:
    """Bins of equal width. Missing is the code `bins`."""
    for column in range(len(columns)):
        start, factor = low[column], scale[column]
        for row in range(columns.shape[1]):
            codes[column, row] = _uniform_code(columns[column, row], start, factor, bins)


@kernel()
def code_uniform_across(
    values: Floats, low: Floats, scale: Floats, bins: int, rows: tuple[int, int], codes: Ints
) -> None:
    """The same for the rows from `rows[0]` to `rows[1]`, read as they lie. Eight of them go to a column as one word."""
    words = np.empty(512, np.uint64)
    for first in range(0, len(low), len(words)):
        width = min(len(words), len(low) - first)
        for row in range(rows[0], rows[1], 8):
            start = np.uint64(min(row, rows[1] - 8))
            for at in range(width):
                column, word = np.uint64(first + at), np.uint64(0)
                for step in range(8):
                    code = _uniform_code(values[start + np.uint64(step), column], low[column], scale[column], bins)
                    word |= code << np.uint64(8 * step)
                words[at] = word
            for at in range(width):
                word = words[at]
                for step in range(8):
                    codes[np.uint64(first + at), start + np.uint64(step)] = np.uint8(word >> np.uint64(8 * step))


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
    done, by_code = 0, limit <= FEW_CODES and codes.shape[1] >= MANY_ROWS
    for column in range(len(codes)):
        for code in range(limit):
            counts[code] = _occurrences(codes[column], np.uint8(code)) if by_code else 0
        for row in range(0 if by_code else codes.shape[1]):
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


@kernel()
def _occurrences(codes: Ints, code: np.uint8) -> int:
    found = 0
    for start in range(0, len(codes), 1 << 15):
        part, count = codes[start : start + (1 << 15)], np.uint16(0)  # narrow, for more rows an instruction
        for row in range(len(part)):
            count = np.uint16(count + (part[row] == code))
        found += int(count)
    return found
