"""Counting rows into the cells of a table. A table's concentration is Σ c·log2(c) over its cells' counts c.

`terms[c]` holds c·log2(c), and `counts` is zeroed room to count in. With `weights`, rows count by their weight.
"""

import math

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

COPIES = 4


@kernel()
def concentrations(
    codes: Ints,
    levels: Ints,
    columns: Ints,
    cells: Ints,
    cell_count: int,
    weights: Floats | None,
    terms: Floats,
    counts: Ints,
    out: Floats,
) -> None:
    """Of each of `columns` against `cells`, which labels the rows."""
    for column in columns:
        out[column] = _concentration(codes[column], levels[column], cells, cell_count, weights, terms, counts)


@kernel(fastmath={"reassoc"})
def _concentration(
    codes: Ints, levels: int, cells: Ints, cell_count: int, weights: Floats | None, terms: Floats, counts: Ints
) -> float:
    size, stride = levels * cell_count, np.uint64(cell_count)
    if size > len(counts):
        cells, stride, size = _hashed(codes, cells, stride, len(counts)), np.uint64(0), len(counts)
    for row in range(len(codes)):
        counts[codes[row] * stride + cells[row]] += 1 if weights is None else weights[row]
    total = 0.0
    if weights is None and size <= 2 * len(codes):
        for place in range(size):
            total += terms[np.uint64(counts[place])]
        for place in range(size):
            counts[place] = 0
        return total
    # Most cells are empty, so the rows lead to the others.
    for row in range(len(codes)):
        slot = codes[row] * stride + cells[row]
        count, counts[slot] = counts[slot], 0
        if weights is None:
            total += terms[np.uint64(count)]
        elif count > 0:
            total += count * math.log2(count)
    return total


@kernel()
def _hashed(codes: Ints, cells: Ints, stride: np.uint64, room: int) -> Ints:
    """A slot for each pair that occurs, where a table of all pairs would not fit. `room` is at least twice the rows."""
    slots, keys = np.empty(len(codes), np.uint32), np.empty(room, np.uint64)
    for slot in range(room):
        keys[slot] = 0
    for row in range(len(codes)):
        key = (codes[row] * stride + cells[row] + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        slot = int(np.int64(key >> np.uint64(32))) % room
        while keys[slot] != 0 and keys[slot] != key:
            slot = (slot + 1) % room
        keys[slot], slots[row] = key, slot
    return slots


@kernel()
def conditional_concentration(
    first: Ints,
    first_levels: int,
    second: Ints,
    second_levels: int,
    classes: Ints,
    class_count: int,
    weights: Floats | None,
    terms: Floats,
    counts: Ints,
    cells: Ints,
) -> float:
    """That of two columns and the classes, less that of the two columns. `cells` is room for a number a row."""
    pairs = first_levels * second_levels
    size = pairs * class_count
    if weights is None and COPIES * size <= min(len(cells), len(counts)):
        # One pass fills both tables. Rows take turns among copies, so that a run in one cell need not wait on itself.
        for row in range(len(cells)):
            cells[row] = (
                (first[row] * second_levels + second[row]) * class_count + classes[row]
            ) * COPIES + row % COPIES
        for cell in cells:
            counts[cell] += 1
        total = 0.0
        for pair in range(pairs):
            together = 0
            for place in range(COPIES * pair * class_count, COPIES * (pair + 1) * class_count, COPIES):
                count = 0
                for copy in range(np.uint64(place), np.uint64(place + COPIES)):
                    count += counts[copy]
                    counts[copy] = 0
                total, together = total + terms[np.uint64(count)], together + count
            total -= terms[np.uint64(together)]
        return total
    for row in range(len(cells)):
        cells[row] = second[row]
    total = -_concentration(first, first_levels, cells, second_levels, weights, terms, counts)
    for row in range(len(cells)):
        cells[row] = cells[row] * class_count + classes[row]
    return total + _concentration(first, first_levels, cells, second_levels * class_count, weights, terms, counts)
