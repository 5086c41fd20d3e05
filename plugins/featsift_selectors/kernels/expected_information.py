"""The information that two labellings of the rows share by chance: its mean over all shuffles of one."""

import math

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

LARGE_MEAN = 8  # from here a series is right to 0.001 bits a cell
MOST_TERMS = 40


@kernel()
def expected_by_size(sizes: Ints, other_sizes: Ints, repeats: Ints, rows: int) -> Floats:
    """For a level of each of `sizes`, its part of rows × the expected information, in bits.

    The other labelling has `repeats[j]` levels of `other_sizes[j]` rows. A cell's count is hypergeometric.
    """
    out = np.empty(len(sizes))
    for place in range(len(sizes)):
        a, total = float(sizes[place]), 0.0
        for other in range(len(other_sizes)):
            b = float(other_sizes[other])
            mean = a * b / rows
            if mean > LARGE_MEAN:
                spread = (rows - a) * (rows - b) / (rows * (rows - 1.0))
                skew = (1 - 2 * a / rows) * (1 - 2 * b / rows)
                total += repeats[other] * spread * (0.5 + (spread / 4 - skew / 6) / mean)
                continue
            count, odds, all_odds, moment = max(0.0, a + b - rows), 1.0, 0.0, 0.0
            for _ in range(MOST_TERMS):
                all_odds += odds
                moment += odds * count * math.log(max(count, 1.0))
                odds *= (a - count) * (b - count) / ((count + 1) * (rows - a - b + count + 1))
                count += 1
                if odds < 1e-9 * all_odds:
                    break
            total += repeats[other] * (moment / all_odds - mean * math.log(mean))
        out[place] = total / math.log(2)
    return out
