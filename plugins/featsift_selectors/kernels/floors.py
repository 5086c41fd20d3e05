"""Raising the floors of `scale-bound`, one column at a time."""

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel


@kernel(fastmath={"contract", "nnan", "nsz"})
def raise_floors(
    values: Floats,
    centres: Floats,
    spreads: Floats,
    limits: Floats,
    power: float,
    pairs: Ints,
    distances: Floats,
    caps: Floats,
    floors: Floats,
) -> None:
    """Goes round the columns, raising each floor by a quarter until it meets its cap. A refusal lowers the cap to it.

    `values` is (columns, rows); `centres` and `spreads` are (columns, classes). `pairs` is (3, pairs) uint32: a row,
    another class and its own. `distances` is (4, pairs): D to the power for those two classes, then room for a step's.
    A step changes one term of each, so it costs one pass over the pairs.
    """
    changes, rising = np.empty(centres.shape[1]), True
    while rising:
        rising = False
        for column in range(len(floors)):
            old, new, limit = floors[column], min(1.25 * floors[column], caps[column]), limits[column]
            if new <= old:
                continue
            inverse, matters = 1 / old, False
            for code in range(len(changes)):
                spread = spreads[column, code]
                changes[code] = ((old / max(spread, new)) ** power - (old / max(spread, old)) ** power) / len(floors)
                matters |= spread < new
            if matters:
                for pair in range(pairs.shape[1]):
                    value, other, own = values[column, pairs[0, pair]], pairs[1, pair], pairs[2, pair]
                    far = min(abs(value - centres[column, other]), limit) * inverse
                    near = min(abs(value - centres[column, own]), limit) * inverse
                    far, near = (far * far, near * near) if power == 2 else (far**power, near**power)
                    distances[2, pair] = distances[0, pair] + far * changes[other]
                    distances[3, pair] = distances[1, pair] + near * changes[own]
                if _any_pair_refuses(distances, power):
                    caps[column] = old
                    continue
                for side in range(2):
                    for pair in range(pairs.shape[1]):
                        distances[side, pair] = distances[side + 2, pair]
            floors[column], rising = new, True


@kernel(fastmath={"contract", "nnan", "nsz"})
def _any_pair_refuses(distances: Floats, power: float) -> bool:
    """K2 < 4 and K2 < (1 − (0.1·K1)⁴)·K1, in powers of K, so that p = 2 needs no root."""
    refusals, safe = 0, 4.0**power
    for pair in range(distances.shape[1]):
        before = distances[0, pair] / max(distances[1, pair], 1.0)
        after = distances[2, pair] / max(distances[3, pair], 1.0)
        if power == 2:
            share = max(1 - 1e-4 * before * before, 0.0)
            refusals += after < min(safe, share * share * before)
        elif after < min(safe, before):
            refusals += after < max(1 - 1e-4 * before ** (4 / power), 0.0) ** power * before
    return refusals > 0
