"""The vote of a query's nearest rows.

A query's distances are dealt into lanes. Each lane's least is quick to find, and few lanes need a second look.
"""

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

LANES = 256
FAR = np.float32(3e38)


@kernel()
def add_votes(
    distances: Floats,  # (q, n) float32: squared, less the query's own squared length
    lengths: Floats,  # (q,): those squared lengths
    slots: Ints,  # (n,)
    amounts: Floats,  # (n, 2): a row's weighted amount in its slot, and its weight
    nearest: Floats,  # scratch, (neighbours,)
    least: Floats,  # scratch, (min(n, LANES),)
    out: Floats,  # (q, slots + 1): the amounts, then the weight
) -> None:
    """A row counts by how far it lies within the reach, which is a little beyond the last neighbour."""
    count, lanes = distances.shape[1], len(least)
    for query in range(len(distances)):
        line = distances[query]
        for lane in range(lanes):
            least[lane] = line[lane]
        for start in range(lanes, count, lanes):
            stretch = line[start : start + lanes]
            for lane in range(len(stretch)):
                least[lane] = stretch[lane] if stretch[lane] < least[lane] else least[lane]
        for place in range(len(nearest)):
            nearest[place] = FAR
        for distance in least:
            _offer(distance, nearest)
        for lane in range(lanes):
            if least[lane] < nearest[-1]:
                is_offered = True  # the lane's least, once
                for row in range(lane, count, lanes):
                    if is_offered and line[np.uint64(row)] == least[lane]:
                        is_offered = False
                    else:
                        _offer(line[np.uint64(row)], nearest)

        # Rows tied with the last neighbour all vote, whatever the rounding.
        reach = nearest[-1] + 0.02 * abs(nearest[-1] + lengths[query]) + 1e-4 * (1 + lengths[query])
        weight = 0.0
        for lane in range(lanes):
            for row in range(lane, count if least[lane] < reach else 0, lanes):
                say = reach - line[np.uint64(row)]
                if say > 0:
                    out[query, slots[row]] += say * amounts[row, 0]
                    weight += say * amounts[row, 1]
        out[query, -1] = weight


@kernel(inline="always")
def _offer(distance: float, nearest: Floats) -> None:
    """`nearest` keeps the smallest, in order."""
    place = len(nearest) - 1
    if distance < nearest[place]:
        while place and distance < nearest[place - 1]:
            nearest[place] = nearest[place - 1]
            place -= 1
        nearest[place] = distance
