"""Relief's neighbours. Each kernel turns the distances from the rows that start at `first` into pulls, in place.

A pull is what a difference from that row adds to a column's score: negative for a classmate, 0 for a far row.
The rows' `weights` sum to 1. A row at an infinite distance counts for nothing.
"""

import math

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

FAR = np.float32(1e38)


@kernel()
def pull_nearest(
    distances: Floats,
    first: int,
    classes: Ints,
    weights: Floats,
    by_class: tuple[Ints, Ints, Floats],
    count: int,
    share_ties: bool,
) -> None:
    """The `count` nearest of each class. Rows that tie for the last places share them, or the first ones take them."""
    members, starts, priors = by_class  # class c has the rows members[starts[c] : starts[c + 1]]
    nearest, listed = np.empty(count, np.float32), np.empty(len(members), np.uint32)
    parts = np.empty(len(members), np.float32)
    for q in range(len(distances)):
        line, own = distances[q], classes[first + q]
        line[first + q] = np.inf
        for c in range(len(priors)):
            for place in range(count):
                nearest[place] = FAR
            # One pass keeps the smallest distances in order, and lists each row that was ever among them.
            found, edge = 0, FAR
            for row in members[starts[c] : starts[c + 1]]:
                distance, line[row] = line[row], 0
                if distance <= edge:
                    listed[found], parts[found] = row, distance
                    found, below = found + 1, np.float32(0)
                    for place in range(count):
                        # The lesser of this one and the greater of the one below and the newcomer.
                        held, raised = nearest[place], below if below > distance else distance
                        edge = nearest[place] = held if held < raised else raised
                        below = held
            places, tied, total = count, 0, 0.0
            for at in range(found):
                places -= parts[at] < edge
                tied += parts[at] == edge
            for at in range(found):
                part = 1.0 * (parts[at] < edge)
                if parts[at] == edge:
                    part = places / tied if share_ties else 1.0 * (places > 0)
                    places -= not share_ties
                parts[at] = part * weights[listed[at]]
                total += parts[at]
            pull = weights[first + q] * (-1.0 if c == own else priors[c] / (1 - priors[own])) / max(total, 1e-300)
            for at in range(found):
                line[listed[at]] = parts[at] * pull


@kernel(fastmath={"reassoc", "nsz"})
def pull_near(distances: Floats, first: int, classes: Ints, weights: Floats) -> None:
    """The rows that are nearer than the mean distance less half its deviation."""
    for q in range(len(distances)):
        line, own = distances[q][: len(classes)], classes[first + q]
        line[first + q] = np.inf
        others, mean, square, hits, misses = 1e-300, 0.0, 0.0, 0.0, 0.0
        for row in range(len(line)):
            weight, distance = weights[row] * (line[row] < FAR), min(line[row], FAR)
            others += weight
            mean += weight * distance
            square += weight * distance * distance
        mean /= others
        # Rounding must not decide for a row that lies on the edge, as all do when they are equally far.
        edge = (mean - math.sqrt(max(square / others - mean * mean, 0.0)) / 2) * (1 - 1e-12)
        for row in range(len(line)):
            near = weights[row] * (line[row] < edge)
            hits += near * (classes[row] == own)
            misses += near * (classes[row] != own)
        hit, miss = -weights[first + q] / max(hits, 1e-300), weights[first + q] / max(misses, 1e-300)
        for row in range(len(line)):
            line[row] = weights[row] * (line[row] < edge) * (hit if classes[row] == own else miss)
