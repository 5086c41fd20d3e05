"""Learning the floors: raise each as far as the near rows of other classes stay far enough away."""

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_selectors.scale_bound.params import Params, by_column, matching
from featsift_selectors.scale_bound.shapes import Shapes, summed_terms

FAR = 3  # K from which a row guards another class's distance
CHANCE = 2  # an F ratio up to this says nothing of the classes
LOWEST_WEIGHT = 0.1
LOWEST_START = 1e-3  # of the cap, for a column that is constant within each class


def bounds(shapes: Shapes, params: Params) -> tuple[Floats, Floats]:
    """Each floor's start and cap. `params` leave nothing to choose."""
    assert params.cap is not None
    # A higher floor is a lower weight: the share of a column's class differences that chance cannot explain.
    weights = np.maximum(1 - CHANCE / np.maximum(shapes.contrasts, CHANCE), LOWEST_WEIGHT) if params.discount else 1.0
    shares = np.minimum(params.cap / np.sqrt(weights), max(params.cap, 1))
    caps = by_column(params.caps, shapes.names, shares) * shapes.ranges
    if params.start == "range":
        return params.alpha * caps, caps
    assert params.multiple is not None
    return np.clip(params.multiple * shapes.pooled / np.sqrt(weights), LOWEST_START * caps, caps), caps


def near_pairs(shapes: Shapes, floors: Floats, most: int) -> tuple[Ints, Floats]:
    """(3, pairs): a row, a class that it is far from, and its own; and (2, pairs): D to the power for those two."""
    powers = summed_terms(shapes.values, shapes.centres, shapes.scales(floors), shapes.limits, shapes.power)
    powers /= max(len(floors), 1)
    own = powers[shapes.classes, np.arange(len(shapes.classes))]
    far = [np.flatnonzero(line >= FAR**shapes.power * np.maximum(own, 1)) for line in powers]
    nearest = [rows[np.argsort(line[rows], kind="stable")[:most]] for line, rows in zip(powers, far, strict=True)]
    rows, others = np.concatenate(nearest), np.repeat(np.arange(len(powers)), list(map(len, nearest)))
    return np.array([rows, others, shapes.classes[rows]], np.uint32), np.array([powers[others, rows], own[rows]])


def learn_floors(shapes: Shapes, params: Params) -> Floats:
    from featsift_selectors.kernels.floors import raise_floors

    floors, caps = bounds(shapes, params)
    pairs, powers = near_pairs(shapes, floors, params.near_rows)
    distances = np.vstack([powers, powers])
    raise_floors(
        shapes.values, shapes.centres, shapes.spreads, shapes.limits, shapes.power, pairs, distances, caps, floors
    )
    for group in params.shared_floors:
        if members := sorted({column for pattern in group for column in matching(pattern, shapes.names)}):
            floors[members] = np.mean(floors[members]) if params.shared_by == "mean" else np.median(floors[members])
    return floors
