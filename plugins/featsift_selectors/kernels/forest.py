"""Trees on binned columns, grown only to learn how much each column's splits lower the impurity."""

import numpy as np

from featsift_sdk import Bools, Floats, Ints
from featsift_sdk.jit import kernel

MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's 64-bit generator
SMALLEST_SPLIT = 6  # rows; the splits of smaller nodes are the most costly, and are mostly noise


@kernel(fastmath={"reassoc", "contract", "nsz"})
def add_gains(
    columns: tuple[Ints, Ints, Bools],
    sample: tuple[Ints, Ints, Floats, Floats],
    tries: int,
    state: np.uint64,
    out: Floats,
) -> None:
    """Grows one tree, and adds each split's fall in weighted squared error to its column. For classes that is Gini's.

    A row of `sample` puts its amount in its slot: its weight in its class's, or its weighted target in slot 0.
    The sample is reordered so that each node's rows lie together, and a node counts only the slots that it holds.
    """
    codes, levels, is_category = columns
    rows, slots, amounts, weights = sample
    most_slots = most_levels = 1
    for slot in slots:
        most_slots = max(most_slots, slot + 1)
    for count in levels:
        most_levels = max(most_levels, count)
    sums, level_weights = np.zeros((most_levels, most_slots)), np.zeros(most_levels)
    whole, left, renamed = np.zeros(most_slots), np.zeros(most_slots), np.empty(most_slots, np.uint32)
    stack, depth = np.empty((len(rows) + 1, 2), np.int64), 1
    stack[0, 0], stack[0, 1] = 0, len(rows)
    while depth:
        depth -= 1
        start, stop = stack[depth, 0], stack[depth, 1]
        for slot in range(most_slots):
            renamed[slot], whole[slot] = most_slots, 0
        width, weight, mixed = 0, 0.0, False
        for at in range(np.uint64(start), np.uint64(stop)):
            if renamed[slots[at]] == most_slots:
                renamed[slots[at]] = width
                width += 1
            slots[at] = renamed[slots[at]]
            whole[slots[at]] += amounts[at]
            weight += weights[at]
            mixed |= slots[at] != 0 or amounts[at] * weights[start] != amounts[start] * weights[at]
        if not mixed or stop - start < SMALLEST_SPLIT:
            continue
        before = 0.0
        for slot in range(width):
            before += whole[slot] * whole[slot] / weight
        best, best_column, best_low, best_high = before * (1 + 1e-9), -1, 0, 0
        for attempt in range(4 * tries):
            if attempt >= tries and best_column >= 0:
                break
            state = state * MULTIPLIER + INCREMENT
            column = np.int64(state >> np.uint64(33)) * len(levels) >> 31
            for at in range(np.uint64(start), np.uint64(stop)):
                code = codes[column, rows[at]]
                sums[code, slots[at]] += amounts[at]
                level_weights[code] += weights[at]
            # The left side is the codes up to one, or for a category also one code alone.
            for alone in range(int(is_category[column]), -1, -1):
                left_weight = 0.0
                for level in range(levels[column]):
                    if level_weights[level] == 0:
                        continue
                    carried = 1.0 * (left_weight > 0 and not alone)
                    left_weight = left_weight * carried + level_weights[level]
                    on_left = on_right = 0.0
                    for slot in range(width):
                        left[slot] = left[slot] * carried + sums[level, slot]
                        on_left += left[slot] * left[slot]
                        on_right += (whole[slot] - left[slot]) * (whole[slot] - left[slot])
                        sums[level, slot] *= alone
                    level_weights[level] *= alone
                    right_weight = weight - left_weight
                    # Compared without dividing, which is done only for a better split.
                    after = on_left * right_weight + on_right * left_weight
                    if after > best * left_weight * right_weight and right_weight > 1e-9 * weight:
                        best, best_column = after / (left_weight * right_weight), column
                        best_low, best_high = level * alone, level
        if best_column < 0:
            continue
        out[best_column] += best - before
        middle = start
        for at in range(start, stop):
            goes_left = best_low <= codes[best_column, rows[at]] <= best_high
            rows[at], rows[middle], slots[at], slots[middle] = rows[middle], rows[at], slots[middle], slots[at]
            amounts[at], amounts[middle] = amounts[middle], amounts[at]
            weights[at], weights[middle] = weights[middle], weights[at]
            middle += goes_left
        stack[depth, 0], stack[depth, 1], stack[depth + 1, 0], stack[depth + 1, 1] = start, middle, middle, stop
        depth += 2
