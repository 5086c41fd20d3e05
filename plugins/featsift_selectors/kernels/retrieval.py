"""How near the front a query's classmates come, when rows at equal distance share their ranks' weights.

Distances become integer keys that sort as they do, and whose last bit says whether the row is a classmate.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel
from featsift_selectors.kernels.lanes import WIDTH, as_bits, bit_count, largest, lesser, load, spread, store

TIE = 64  # keys this close, a few parts in a million, are one distance that rounding has split
FAR = 2**31 - 4 * TIE  # the key of the query itself
SHALLOW = 28  # up to this depth, the least keys of the lanes give a tight bound on the nearest rows


def retrieval_scores(distances: Floats, first: int, classes: Ints, depths: Ints) -> Floats:
    """From 0 to 1 for each of the queries `first`, `first` + 1, ... whose (q, n) distances are given, and used up.

    `classes` and `depths` are (n,) int32. A query of depth 0 scores 0.
    """
    keys = np.require(distances, np.float32, ["C", "W"]).view(np.int32)
    scores = np.zeros(len(keys))
    _to_keys(keys, first, classes)
    if len(classes) >= WIDTH and depths.max() <= SHALLOW:
        _score_nearest(keys, depths[first:], np.empty((3, len(classes) + WIDTH), np.int32), scores)
    else:
        keys.sort(axis=1)
        _score_sorted(keys, depths[first:], scores)
    return scores


@kernel()
def _to_keys(keys: Ints, first: int, classes: Ints) -> None:
    for query in range(len(keys)):
        own = classes[first + query]
        for row in range(len(classes)):
            bits = keys[query, row]
            keys[query, row] = (bits ^ (bits >> 31 & 0x7FFFFFFF)) & -2 | (classes[row] == own)
        keys[query, first + query] = FAR


@kernel(inline="always")
def _shared_weight(nearer: int, reached: int, depth: int) -> float:
    """The mean of the weights depth, depth − 1, ... 1, 0, 0, ... over the ranks from `nearer` + 1 to `reached`."""
    top, bottom = depth - nearer if depth > nearer else 0, depth - reached if depth > reached else 0
    return (top * (top + 1) - bottom * (bottom + 1)) / (2 * (reached - nearer))


@kernel()
def _score_sorted(keys: Ints, depths: Ints, scores: Floats) -> None:
    """A plain sum, which vectorises; then the ties, which are mostly few, put right."""
    count = keys.shape[1]
    for query in range(len(keys)):
        depth, plain = depths[query], 0
        for rank in range(depth):
            plain += (keys[query, rank] & 1) * (depth - rank)
        earned, end = float(plain), 0
        for rank in range(depth):
            if keys[query, np.uint64(rank + 1)] - keys[query, rank] <= TIE and rank >= end:
                end, mates = rank, 0
                while end < count and keys[query, end] <= keys[query, rank] + TIE:
                    mates += keys[query, end] & 1
                    earned -= (keys[query, end] & 1) * (depth - end if depth > end else 0)
                    end += 1
                earned += mates * _shared_weight(rank, end, depth)
        if depth:
            scores[query] = 2 * earned / (depth * (depth + 1.0))


@kernel()
def _score_nearest(keys: Ints, depths: Ints, scratch: Ints, scores: Floats) -> None:
    """No sort: bound the nearest rows, gather the few under the bound, and rank those by counting, 32 at a time."""
    count = keys.shape[1]
    near, nearer, reached = scratch[0], scratch[1], scratch[2]
    for query in range(len(keys)):
        depth, start = depths[query], query * count
        if not depth:
            continue

        # At least `depth` rows lie within the depth-th smallest of the lanes' least keys.
        least = load(keys, start)
        for at in range(WIDTH, count - WIDTH + 1, WIDTH):
            least = lesser(least, load(keys, start + at))
        store(near, 0, least)
        below = spread(0)
        for lane in range(WIDTH):
            below = below + (spread(near[lane]) < least)
        kept = below < spread(depth)
        bound = largest(least * kept - spread(FAR) * (spread(1) - kept))

        # Places are written four at a time, needed or not: a branch for each would be mispredicted.
        within = 0
        for at in range(0, count, WIDTH):
            overlap = at + WIDTH - count if at + WIDTH > count else 0
            lanes = as_bits(load(keys, start + at - overlap) < spread(bound + TIE + 1)) >> overlap
            written, within = within, within + bit_count(lanes)
            while True:
                for step in range(4):
                    near[np.uint64(written + step)] = at + trailing_zeros(lanes)
                    lanes &= lanes - 1
                written += 4
                if not lanes:
                    break

        # Rows tied at the bound may be most of the table, so they are counted but not ranked.
        gathered = tied_mates = 0
        for place in range(within):
            key = keys[query, np.uint32(near[place])]
            near[np.uint64(gathered)] = key
            gathered += key < bound - TIE
            tied_mates += (key >= bound - TIE) & key

        for at in range(0, gathered, WIDTH):
            low, high = load(near, at) - spread(TIE), load(near, at) + spread(TIE + 1)
            before = through = spread(0)
            for other in range(gathered):
                rival = spread(near[other])
                before, through = before + (rival < low), through + (rival < high)
            store(nearer, at, before)
            store(reached, at, through)
        earned = tied_mates * _shared_weight(gathered, within, depth)
        for place in range(gathered):
            earned += (near[place] & 1) * _shared_weight(nearer[place], reached[place], depth)
        scores[query] = 2 * earned / (depth * (depth + 1.0))
