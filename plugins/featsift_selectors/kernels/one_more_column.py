"""What two models would say with one more column. The inner loops run over the columns, so they use SIMD."""

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

ONE, HALF, LARGEST, STEP = np.float32(1), np.float32(0.5), np.float32(30), np.float32(1 / 64)


@kernel(fastmath={"contract", "nnan"})
def odds_against(
    residuals: Floats,  # (n, p)
    means: Floats,  # (classes, p), of the residuals
    precisions: Floats,  # (p,)
    logits: Floats,  # (n, classes), less the row's own
    classes: Ints,
    out: Floats,  # (n, p)
) -> None:
    """Add up the other classes' odds, with (1 + x/64)^64 for exp(x)."""
    for row in range(len(residuals)):
        residual, own, odds = residuals[row], means[classes[row]], out[row]
        for rival in range(len(means)):
            if rival != classes[row]:
                logit, mean = logits[row, rival], means[rival]
                for f in range(len(odds)):
                    x = logit + (mean[f] - own[f]) * (residual[f] - HALF * (mean[f] + own[f])) * precisions[f]
                    power = ONE + min(max(x, -LARGEST), LARGEST) * STEP
                    for _ in range(6):
                        power *= power
                    odds[f] += power


@kernel(fastmath={"contract"})
def votes(
    values: Floats,  # (n, p)
    pools: Ints,  # (n, voters)
    gaps: Floats,  # (n, voters): squared distances so far, less the nearest
    widths: Floats,  # (n,)
    classes: Ints,
    weights: Floats,
    out: Floats,  # (2, n, p): the votes of other classes, and of the row's own
) -> None:
    """A voter at squared distance d counts (1 + d / (8 width))^-8, which is about exp(-d / width)."""
    for row in range(len(values)):
        here, sharpness = values[row], np.float32(0.125) / widths[row]
        for place in range(pools.shape[1]):
            voter = pools[row, place]
            there, tally = values[voter], out[1 if classes[voter] == classes[row] else 0, row]
            start, weight = ONE + gaps[row, place] * sharpness, weights[voter]
            for f in range(len(tally)):
                vote = ONE / (start + (here[f] - there[f]) * (here[f] - there[f]) * sharpness)
                for _ in range(3):
                    vote *= vote
                tally[f] += vote * weight
