"""Extremely randomised trees. A cut lies between two random rows, so nothing is ever sorted or binned."""

import numpy as np

from featsift_sdk import Bools, Floats, Ints
from featsift_sdk.jit import kernel

LEAF = -1
TRIED_ROWS = 300  # a large node's tries are compared on about so many of its rows
MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's 64-bit generator


@kernel()
def grow(
    columns: Floats,  # (c, n)
    is_category: Bools,  # a category is cut into one code and the rest
    slots: Ints,  # (n,)
    targets: Floats,  # (n, 2): a row's weighted amount in its slot, and its weight
    trees: int,
    tries: int,  # random cuts tried at a node
    smallest: int,  # a node with fewer rows is a leaf
    state: np.uint64,
    nodes: Ints,  # out, (2 n trees, 2): a column and the first of two children, or LEAF and a leaf. Roots come first
    cuts: Floats,  # out, (2 n trees,)
    leaves: Floats,  # out, (n trees, slots + 1): the mean weighted amounts, then the mean weight
    orders: Ints,  # scratch, (2, n)
    sums: Floats,  # scratch, (2, slots)
    stack: Ints,  # scratch, (2 n, 3)
) -> None:
    """The best try is the one that most lowers the weighted squared error, which for classes is Gini's rule."""
    count, width = columns.shape[1], sums.shape[1]
    rows, spare, whole, left = orders[0], orders[1], sums[0], sums[1]
    node_count, leaf_count = trees, 0
    for row in range(count):
        rows[row] = row
    for tree in range(trees):
        stack[0, 0], stack[0, 1], stack[0, 2], depth = tree, 0, count, 1
        while depth:
            depth -= 1
            node, start, stop = stack[depth, 0], stack[depth, 1], stack[depth, 2]
            here, size = rows[start:stop], int(stop - start)
            mixed = width == 1
            for row in here:
                mixed = mixed or slots[row] != slots[here[0]]
                if mixed:
                    break
            stride = 1 + size // TRIED_ROWS
            weight = _add_up(here, stride, slots, targets, whole)
            best, best_column, best_cut, tried = -1.0, LEAF, np.float32(0), 0
            for _ in range(4 * tries if mixed and size >= smallest else 0):
                state = state * MULTIPLIER + INCREMENT
                column = np.int64(state >> np.uint64(40)) * len(columns) >> 24
                state = state * MULTIPLIER + INCREMENT
                values = columns[column]
                one = other = values[here[np.int64(state >> np.uint64(44)) * size >> 20]]
                place = int((np.int64(state >> np.uint64(24)) & 0xFFFFF) * size >> 20)
                for _ in range(size):
                    other = values[here[place]]
                    if other != one:
                        break
                    place = place + 1 if place + 1 < size else 0
                if other == one:
                    continue
                low, high = (one, other) if one < other else (other, one)
                cut = np.float32(low + (high - low) * ((np.int64(state >> np.uint64(16)) & 255) / 256))
                cut = one if is_category[column] else cut if cut < high else low
                floor = cut if is_category[column] else np.float32(-np.inf)
                for slot in range(width):
                    left[slot] = 0.0
                left_weight = 0.0
                for at in range(0, size, stride):
                    row = here[np.uint64(at)]
                    goes_left = (values[row] <= cut) & (values[row] >= floor)
                    left[slots[row]] += goes_left * targets[row, 0]
                    left_weight += goes_left * targets[row, 1]
                on_left = on_right = 0.0
                for slot in range(width):
                    on_left += left[slot] * left[slot]
                    on_right += (whole[slot] - left[slot]) * (whole[slot] - left[slot])
                gain = on_left / (left_weight + 1e-12) + on_right / (weight - left_weight + 1e-12)
                if gain > best:
                    best, best_column, best_cut = gain, int(column), cut
                tried += 1
                if tried == tries:
                    break
            nodes[node, 0], cuts[node] = best_column, best_cut
            if best_column == LEAF:
                if stride > 1:
                    weight = _add_up(here, 1, slots, targets, whole)
                for slot in range(width):
                    leaves[leaf_count, slot] = whole[slot] / size
                leaves[leaf_count, width], nodes[node, 1] = weight / size, leaf_count
                leaf_count += 1
                continue
            # Each row is written to both sides, and one side moves on: no branch to mispredict.
            values, lefts, rights = columns[best_column], 0, 0
            floor = best_cut if is_category[best_column] else np.float32(-np.inf)
            for row in here:
                goes_left = (values[row] <= best_cut) & (values[row] >= floor)
                here[lefts] = spare[rights] = row
                lefts += goes_left
                rights += 1 - goes_left
            for at in range(rights):
                here[lefts + at] = spare[at]
            nodes[node, 1] = node_count
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = node_count, start, start + lefts
            stack[depth + 1, 0], stack[depth + 1, 1], stack[depth + 1, 2] = node_count + 1, start + lefts, stop
            node_count, depth = node_count + 2, depth + 2


@kernel(inline="always")
def _add_up(rows: Ints, stride: int, slots: Ints, targets: Floats, sums: Floats) -> float:
    for slot in range(len(sums)):
        sums[slot] = 0.0
    weight = 0.0
    for place in range(0, len(rows), stride):
        sums[slots[rows[place]]] += targets[rows[place], 0]
        weight += targets[rows[place], 1]
    return weight


@kernel()
def descend(
    rows: Floats, is_category: Bools, trees: int, nodes: Ints, cuts: Floats, leaves: Floats, out: Floats
) -> None:
    """Add to `out`, (q, slots + 1), the leaf that each of `rows`, (q, c), reaches in each tree."""
    for tree in range(trees):
        for row in range(len(rows)):
            node = tree
            while nodes[node, 0] != LEAF:
                value, cut = rows[row, nodes[node, 0]], cuts[node]
                node = nodes[node, 1] + ((value > cut) | (is_category[nodes[node, 0]] & (value < cut)))
            for slot in range(leaves.shape[1]):
                out[row, slot] += leaves[nodes[node, 1], slot]
