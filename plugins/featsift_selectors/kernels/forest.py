"""Trees on binned columns, grown only to learn how much each column's splits lower the squared error.

A sample is (rows, slots, amounts, weights). A row puts its amount in its slot: its weight in its class's, which makes
the error Gini's impurity, or its weighted target in slot 0. Samples are reordered so that a node's rows lie together.
A tally holds the amounts by slot, and the weight last.
"""

from typing import TypeAlias

import numpy as np

from featsift_sdk import Bools, Floats, Ints
from featsift_sdk.jit import kernel

Columns: TypeAlias = tuple[Ints, Ints, Bools]  # codes, levels, and which are categories
Sample: TypeAlias = tuple[Ints, Ints, Floats, Floats]

MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's 64-bit generator
SMALLEST_SPLIT = 6  # rows; the splits of smaller nodes cost the most, and are mostly noise


@kernel()
def add_gains(
    columns: Columns, drawn: Sample, judges: Sample, tallies: Floats, tries: int, state: np.uint64, out: Floats
) -> None:
    """Grows one tree on `drawn`, and adds to each split's column what the split explains in `judges`.

    `tallies` is zeroed room, (most levels + 5, slots + 1).
    """
    whole, left, right, judged_left, judged_right = tallies[-1], tallies[-2], tallies[-3], tallies[-4], tallies[-5]
    renamed, stack = np.empty(len(whole), np.uint32), np.empty((len(drawn[0]) + 1, 4), np.int64)
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3], depth = 0, len(drawn[0]), 0, len(judges[0]), 1
    while depth:
        depth -= 1
        start, stop, first, last = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        if stop - start < SMALLEST_SPLIT or first == last:
            continue
        width = _keep_present_slots(drawn, start, stop, judges, first, last, renamed, whole)
        if not width:
            continue
        column, low, high, state = _best_split(columns, drawn, start, stop, tallies, width, tries, state)
        if column < 0:
            continue
        middle = _divide(drawn, start, stop, columns[0][column], low, high, left, right)
        judged_middle = _divide(judges, first, last, columns[0][column], low, high, judged_left, judged_right)
        for slot in range(width):
            # How the split moves each side's mean, times how far that side's judges lie from the node's mean.
            mean = whole[slot] / whole[-1]
            out[column] += (left[slot] / left[-1] - mean) * (judged_left[slot] - mean * judged_left[-1])
            out[column] += (right[slot] / right[-1] - mean) * (judged_right[slot] - mean * judged_right[-1])
        stack[depth, 1], stack[depth, 3] = middle, judged_middle
        depth += 2
        stack[depth - 1, 0], stack[depth - 1, 1] = middle, stop
        stack[depth - 1, 2], stack[depth - 1, 3] = judged_middle, last


@kernel()
def _keep_present_slots(
    drawn: Sample, start: int, stop: int, judges: Sample, first: int, last: int, renamed: Ints, whole: Floats
) -> int:
    """Renumbers the slots that a node holds from 0, and tallies it. Returns how many they are, or 0 if it is pure."""
    _, slots, amounts, weights = drawn
    absent, width, mixed = len(whole), 0, False
    for slot in range(len(whole)):
        renamed[slot], whole[slot] = absent, 0
    for at in range(np.uint64(start), np.uint64(stop)):
        if renamed[slots[at]] == absent:
            renamed[slots[at]] = width
            width += 1
        slots[at] = renamed[slots[at]]
        whole[slots[at]] += amounts[at]
        whole[-1] += weights[at]
        mixed |= amounts[at] * weights[start] != amounts[start] * weights[at]
    _, slots, amounts, _ = judges
    for at in range(np.uint64(first), np.uint64(last)):
        is_present = renamed[slots[at]] != absent
        slots[at], amounts[at] = renamed[slots[at]] * is_present, amounts[at] * is_present
    return width if mixed or width > 1 else 0


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _best_split(
    columns: Columns, drawn: Sample, start: int, stop: int, tallies: Floats, width: int, tries: int, state: np.uint64
) -> tuple[int, int, int, np.uint64]:
    """Among random columns, the one and the range of its codes to send left; column −1 if none helps."""
    (codes, levels, is_category), (rows, slots, amounts, weights) = columns, drawn
    whole, left, last = tallies[-1], tallies[-2], np.uint64(tallies.shape[1] - 1)
    best, best_column, best_low, best_high = 0.0, -1, 0, 0
    for slot in range(width):
        best += whole[slot] * whole[slot] / whole[last] * (1 + 1e-9)
    for attempt in range(4 * tries):
        if attempt >= tries and best_column >= 0:
            break
        state = state * MULTIPLIER + INCREMENT
        column = int(np.int64(state >> np.uint64(33))) * len(levels) >> 31
        for at in range(np.uint64(start), np.uint64(stop)):
            code = codes[column, rows[at]]
            tallies[code, slots[at]] += amounts[at]
            tallies[code, last] += weights[at]
        # A category also tries each code alone. The last pass, with the codes up to each one, clears the tallies.
        for alone in range(int(is_category[column]), -1, -1):
            weight = 0.0
            for level in range(levels[column]):
                if tallies[level, last] == 0:
                    continue
                carried = 1.0 * (weight > 0 and not alone)
                weight, on_left, on_right = weight * carried + tallies[level, last], 0.0, 0.0
                for slot in range(width):
                    left[slot] = left[slot] * carried + tallies[level, slot]
                    on_left += left[slot] * left[slot]
                    on_right += (whole[slot] - left[slot]) * (whole[slot] - left[slot])
                    tallies[level, slot] *= alone
                tallies[level, last] *= alone
                rest = whole[last] - weight
                after = on_left * rest + on_right * weight  # still to be divided, which only a better split repays
                if after > best * weight * rest and rest > 1e-9 * weight:
                    best, best_column, best_low, best_high = after / (weight * rest), column, level * alone, level
    return best_column, best_low, best_high, state


@kernel()
def _divide(
    sample: Sample, start: int, stop: int, codes: Ints, low: int, high: int, left: Floats, right: Floats
) -> int:
    """Moves the rows with a code from `low` to `high` to the front, tallies both sides, and returns where they meet."""
    rows, slots, amounts, weights = sample
    for slot in range(len(left)):
        left[slot] = right[slot] = 0
    middle, left_weight, right_weight = np.uint64(start), 0.0, 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        row, slot, amount, weight = rows[at], slots[at], amounts[at], weights[at]
        goes_left = (low <= codes[row]) & (codes[row] <= high)
        left[slot] += amount * goes_left
        right[slot] += amount * (not goes_left)
        left_weight, right_weight = left_weight + weight * goes_left, right_weight + weight * (not goes_left)
        rows[at], slots[at], amounts[at], weights[at] = rows[middle], slots[middle], amounts[middle], weights[middle]
        rows[middle], slots[middle], amounts[middle], weights[middle] = row, slot, amount, weight
        middle += np.uint64(goes_left)
    left[-1], right[-1] = left_weight, right_weight
    return int(np.int64(middle))
