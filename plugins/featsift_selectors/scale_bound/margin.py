"""The leave-one-out margin: how much nearer a row is to its own class, were it not in it, than to any other."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk import Floats
from featsift_selectors.scale_bound.shapes import Shapes

SOFTNESS = 0.3  # of the typical gap
OUT_OF_REACH = 1e300


@dataclass(frozen=True)
class LeftOut:
    """Each row against its class without it."""

    shapes: Shapes
    deviations: Floats  # (columns, rows)
    spreads: Floats  # (columns, rows)
    weights: Floats  # (rows,): each class weighs the same, but a class of one has nobody to be near

    @classmethod
    def of(cls, shapes: Shapes) -> "LeftOut":
        """The closed form is exact for p = 2, and near enough for other powers."""
        classes, power, ranges = shapes.classes, shapes.power, shapes.ranges[:, None]
        sizes, is_category = shapes.sizes[classes], shapes.limits == 1
        others = np.maximum(sizes - 1, 1)
        deviations = np.minimum(np.abs(shapes.values - shapes.centres.take(classes, axis=1)) / ranges, 1)
        stretch = np.where(is_category[:, None], 1, sizes / others)  # a mean moves away from the row that leaves
        totals = sizes * (shapes.spreads / ranges).take(classes, axis=1) ** power
        spreads = (np.maximum(totals - deviations**power * stretch ** (power - 1), 0) / others) ** (1 / power)
        # A mode that led by one row then ties, and one that tied loses.
        lost = np.maximum(1 - shapes.leads[is_category] / 2, 0) ** (1 / power)
        deviations[is_category] = np.maximum(deviations[is_category], lost.take(classes, axis=1))
        weights = (sizes > 1) / np.bincount(classes)[classes]
        return cls(shapes, deviations * stretch * ranges, spreads * ranges, weights / max(weights.sum(), 1))

    def own_terms(self, floors: Floats) -> tuple[Floats, Floats]:
        """(columns, rows): the terms of the distance to the own class, and its offsets."""
        scales, power = np.maximum(self.spreads, floors[:, None]), self.shapes.power
        return (self.deviations / scales) ** power, power * np.log(scales / floors[:, None])

    def only_others(self) -> Floats:
        """(classes, rows) sums to start from, in which a row's own class is never the nearest."""
        return np.where(np.arange(len(self.shapes.sizes))[:, None] == self.shapes.classes, OUT_OF_REACH, 0.0)

    def margin(self, gaps: Floats) -> Floats:
        """From 0 to 1, for each line of (nearest other class − own class). A gap of 0 earns what a guess does.

        Gaps count in units of a typical one, or lower floors and more columns would win by size alone.
        """
        sizes = np.abs(gaps)
        unit = SOFTNESS * (np.sqrt(sizes) @ self.weights) ** 2
        sizes += unit[..., None] + 1e-9
        return np.asarray((0.5 + 0.5 * gaps / sizes) ** np.log2(len(self.shapes.sizes)) @ self.weights)
