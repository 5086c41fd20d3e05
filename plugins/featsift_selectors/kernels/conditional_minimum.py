"""CMIM's step. A minimum can only fall, so a column meets the picks only while it could still be the best."""

import math

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel
from featsift_selectors.kernels.counting import conditional_concentration


@kernel()
def best_minimum(
    columns: tuple[Ints, Floats, Ints, Floats, Ints, Ints],
    picks: tuple[Ints, Floats, Floats],
    chance: tuple[Ints, Ints, float],
    table: tuple[Ints, Ints, Ints, int],
    weights: Floats | None,
    terms: Floats,
    counts: Ints,
) -> int:
    """The column with the highest minimum, over the picks W, of I(X;Y|W). A tie goes to the lower priority."""
    # Columns by falling relevance; then each one's minimum over the first `met` picks, and the pick that set it.
    turns, relevance, priority, minimum, met, closest = columns
    # Each pick's own conditional concentration (NaN until found here), and what a level of each size adds by chance.
    picked, known, expected = picks
    size_places, starts, margin = chance
    codes, levels, classes, class_count = table
    cells = np.empty(len(classes), np.uint32)
    for step in range(len(picked)):
        if known[step] != known[step]:
            own, count = codes[picked[step]], levels[picked[step]]
            known[step] = conditional_concentration(
                own, count, own, count, classes, class_count, weights, terms, counts, cells
            )
    best, highest = -1, -1e300
    for x in turns:
        if relevance[x] < highest:
            break
        while minimum[x] > highest or (minimum[x] == highest and priority[x] < priority[best]):
            step = met[x]
            if step == len(picked):
                best, highest = x, minimum[x]
                break
            w, luck = picked[step], 0.0
            found = conditional_concentration(
                codes[x], levels[x], codes[w], levels[w], classes, class_count, weights, terms, counts, cells
            )
            for level in range(starts[x], starts[x + 1]):
                luck += expected[step, size_places[level]]
            gain = (found - known[step] - (luck + margin * math.sqrt(max(luck, 0.0)))) / len(classes)
            if gain < minimum[x]:
                minimum[x], closest[x] = gain, w
            met[x] += 1
    return best
